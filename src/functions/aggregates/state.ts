import { type Numeric, toNumber } from '../../core/number.js';
import type { Value } from '../../core/value.js';

/** One aggregate's state for every group, in typed arrays, so that it is cheap to grow and to send between threads. */
export interface State {
  /**
   * A row of `stride` cells for each group. A query's aggregates share the rows, so that an event touches one place in
   * memory; this one's part starts at `offset`. Zeros are a group that has seen nothing.
   */
  cells: Float64Array;
  readonly stride: number;
  readonly offset: number;
  /** What does not fit in a cell. */
  readonly values: Value[];
  /** Lists of numbers; see number-lists.ts. */
  readonly pages: Float64Array[];
  pagesEnd: number;
  /** How many values were left out for not being numbers. */
  skipped: number;
}

/**
 * How values are gathered. `position` grows with an event's place in the input, which lets partial states merge
 * in any order. `add` is never given null.
 */
export interface Accumulator {
  readonly cellsPerGroup: number;
  add(state: State, group: number, value: Value, position: number, key: Value): void;
  merge(state: State, group: number, from: State, fromGroup: number): void;
  /** A group's state as JSON, in the form that docs/state-format.md fixes. */
  save(state: State, group: number): Value;
  /** Fills an empty group from that JSON, as if its events stood at `position`. */
  load(state: State, group: number, saved: Value, position: number): void;
}

/** The states of aggregates with these numbers of cells, with room for some groups. */
export function startStates(widths: readonly number[], capacity: number): State[] {
  const stride = widths.reduce((sum, width) => sum + width, 0);
  const cells = new Float64Array(stride * capacity);
  let end = 0;
  return widths.map((width) => {
    end += width;
    return { cells, stride, offset: end - width, values: [], pages: [], pagesEnd: 0, skipped: 0 };
  });
}

export function firstCell(state: State, group: number): number {
  return group * state.stride + state.offset;
}

/** The value as a finite number; anything else is counted as skipped. */
export function numberOrSkip(state: State, value: Value): Numeric | null {
  const number = toNumber(value);
  if (typeof number === 'bigint' || Number.isFinite(number)) return number;
  state.skipped++;
  return null;
}
