// Keeps a chart of a sample from showing bursts that are only the luck of the draw.

/** Chance alone seldom gives a likelihood-ratio statistic this large, even as the best of a chart's stretches. */
const SIGNIFICANT = 16;

const sumOf = (counts: readonly number[]) => counts.reduce((sum, count) => sum + count, 0);
const surprise = (count: number, expected: number) => (count === 0 ? 0 : 2 * count * Math.log(count / expected));

/**
 * Gives their mean to each run of counts that differ no more than chance explains. It cuts out the stretch that stands
 * out most, and goes on in the three parts (circular binary segmentation).
 */
export function levelled(counts: readonly number[]): number[] {
  const total = sumOf(counts);
  const mean = total / counts.length;
  let best = { statistic: SIGNIFICANT, start: 0, end: 0 };
  for (let start = 1; start < counts.length; start++) {
    for (let end = start + 1, inside = 0; end <= counts.length; end++) {
      inside += counts[end - 1];
      const expected = mean * (end - start);
      const statistic = surprise(inside, expected) + surprise(total - inside, total - expected);
      if (statistic > best.statistic) best = { statistic, start, end };
    }
  }
  const { start, end } = best;
  if (end > 0) return [counts.slice(0, start), counts.slice(start, end), counts.slice(end)].flatMap(levelled);
  // A few lone events say too little to call them a steady rate.
  return counts.map((count) => (mean < 1 ? count : mean));
}
