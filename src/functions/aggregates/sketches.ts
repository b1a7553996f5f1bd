import { nearestRank } from './percentiles.js';

/**
 * HyperLogLog's estimate, by the estimator of Ertl (2017), which has no bias at small counts and so needs no
 * correction tables. `ranks` are those of the registers that are not empty.
 */
export function distinctEstimate(ranks: Iterable<number>, registers: number): number {
  let [empty, harmonic] = [registers, 0];
  for (const rank of ranks) {
    empty--;
    harmonic += 2 ** -rank;
  }
  if (empty === registers) return 0;
  return Math.round((registers * registers) / (2 * Math.LN2) / (registers * sigma(empty / registers) + harmonic));
}

function sigma(share: number): number {
  let [sum, before] = [share, Number.NaN];
  for (let power = share, weight = 1; sum !== before; weight *= 2) {
    power *= power;
    before = sum;
    sum += power * weight;
  }
  return sum;
}

/** The greatest of the numbers that are within 0.8% of each other, and how many those are. */
export type Bin = readonly [greatest: number, count: number];

/** `bins` ascend. */
export function percentileEstimate(bins: readonly Bin[], percent: number): number | null {
  const total = bins.reduce((sum, [, count]) => sum + count, 0);
  let rank = nearestRank(percent, total);
  for (const [greatest, count] of bins) {
    rank -= count;
    if (rank <= 0) return greatest;
  }
  return null;
}
