import { type Numeric, toNumber } from '../../core/number.js';
import type { Value } from '../../core/value.js';

/** One aggregate's state for every group, in columns, so that it is cheap to grow and to send between threads. */
export interface State {
  /** The same number of cells for each group. Zeros are a group that has seen nothing. */
  cells: Float64Array;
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

export function startState(): State {
  return { cells: new Float64Array(0), values: [], pages: [], pagesEnd: 0, skipped: 0 };
}

export function makeRoom(state: State, cellCount: number): void {
  const cells = new Float64Array(cellCount);
  cells.set(state.cells);
  state.cells = cells;
}

/** The value as a finite number; anything else is counted as skipped. */
export function numberOrSkip(state: State, value: Value): Numeric | null {
  const number = toNumber(value);
  if (typeof number === 'bigint' || Number.isFinite(number)) return number;
  state.skipped++;
  return null;
}
