// Finds the ranges of a field's numbers that best tell the matching events from the others.

import { addSides, type Bin, type Sides } from './counts.js';
import { strengthOf } from './statistics.js';

/** The search tries every pair of about this many edges, and then moves each edge of the best pair bin by bin. */
const COARSE_EDGES = 64;
/** An edge goes out to the end of the numbers if that loses no more strength than chance often gives. */
const CHANCE_STRENGTH = 4;

export interface NumberRange {
  readonly least: number;
  readonly greatest: number;
  /** Whether no number lies below the range, and whether none lies above it. */
  readonly isLowest: boolean;
  readonly isHighest: boolean;
  readonly counts: Sides;
  /** The events that have a number at all. */
  readonly among: Sides;
  /** How many ranges there were to choose from. */
  readonly comparisons: number;
}

/**
 * Gives the best range, and then the best below it and the best above it, since a field may have two causes.
 * With `reachesTop`, it gives only the best range that has no upper edge.
 */
export function bestRanges(unordered: readonly Bin[], reachesTop: boolean): NumberRange[] {
  const bins = unordered.toSorted((a, b) => a.least - b.least);
  const best = bestRange(bins, reachesTop);
  if (!best || reachesTop) return best ? [best] : [];
  const lower = bestRange(
    bins.filter(({ least }) => least < best.least),
    false,
  );
  const higher = bestRange(
    bins.filter(({ least }) => least > best.greatest),
    false,
  );
  // A range that touches the best one is only its slope.
  return [best, ...(lower && !lower.isHighest ? [lower] : []), ...(higher && !higher.isLowest ? [higher] : [])];
}

function bestRange(bins: readonly Bin[], reachesTop: boolean): NumberRange | undefined {
  const end = bins.length;
  const below: Sides[] = [[0, 0]];
  for (const [i, { counts }] of bins.entries()) below.push(addSides([...below[i]], counts));
  const among = below[end];
  const strength = (from: number, to: number) =>
    strengthOf(below[to][0] - below[from][0], below[to][1] - below[from][1], among);
  let best = { from: 0, to: end, strength: 0 };
  const consider = (from: number, to: number) => {
    if (from >= to || (reachesTop && to < end)) return;
    if (strength(from, to) > best.strength) best = { from, to, strength: strength(from, to) };
  };
  const step = (edge: number) => Math.floor((COARSE_EDGES * below[edge][0]) / among[0]);
  const edges = [...below.keys()].filter((i) => i === 0 || i === end || step(i) > step(i - 1) || step(i + 1) > step(i));
  for (const from of edges) for (const to of edges) consider(from, to);
  if (best.strength === 0) return undefined;
  for (let from = 0; from < end; from++) consider(from, best.to);
  for (let to = 1; to <= end; to++) consider(best.from, to);
  let { from, to } = best;
  if (from > 0 && strength(from, end) > Math.max(best.strength - CHANCE_STRENGTH, 0.8 * best.strength)) to = end;
  else if (to < end && strength(0, to) > Math.max(best.strength - CHANCE_STRENGTH, 0.8 * best.strength)) from = 0;
  return {
    least: bins[from].least,
    greatest: bins[to - 1].greatest,
    isLowest: from === 0,
    isHighest: to === end,
    counts: [below[to][0] - below[from][0], below[to][1] - below[from][1]],
    among,
    comparisons: reachesTop ? end : (end * (end + 1)) / 2,
  };
}
