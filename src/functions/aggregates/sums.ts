import { finiteOrNull, type Numeric, narrowed } from '../../core/number.js';
import { elementsOf } from '../../core/value.js';
import { type Accumulator, firstCell, numberOrSkip, type State } from './state.js';

export function countOf(state: State, group: number): number {
  return state.cells[firstCell(state, group)];
}

export const COUNT: Accumulator = {
  cellsPerGroup: 1,
  add(state, group) {
    state.cells[firstCell(state, group)]++;
  },
  merge(state, group, from, fromGroup) {
    state.cells[firstCell(state, group)] += from.cells[firstCell(from, fromGroup)];
  },
  save: countOf,
  load(state, group, saved) {
    state.cells[firstCell(state, group)] = Number(saved);
  },
};

/** Adds to a sum that is held in two cells, the second for what rounding lost from the first. */
function addCompensated(cells: Float64Array, at: number, x: number): void {
  const before = cells[at];
  const sum = before + x;
  const taken = sum - before;
  cells[at] = sum;
  cells[at + 1] += before - (sum - taken) + (x - taken);
}

// A sum's cells. Integers stay apart from fractions, and move to a bigint when they outgrow a double.
const SUM_CELLS = 4;
const WHOLE = 1;
const FRACTION = 2;

function addWhole(state: State, group: number, integer: Numeric): void {
  const at = firstCell(state, group) + WHOLE;
  const sum = typeof integer === 'number' ? state.cells[at] + integer : Number.NaN;
  if (Math.abs(sum) <= Number.MAX_SAFE_INTEGER) state.cells[at] = sum;
  else state.values[group] = overflowOf(state, group) + BigInt(integer);
}

function overflowOf(state: State, group: number): bigint {
  const overflow = state.values[group];
  return typeof overflow === 'bigint' ? overflow : 0n;
}

function wholeSum(state: State, group: number): Numeric {
  const whole = state.cells[firstCell(state, group) + WHOLE];
  return state.values[group] === undefined ? whole : narrowed(overflowOf(state, group) + BigInt(whole));
}

export const SUM: Accumulator = {
  cellsPerGroup: SUM_CELLS,
  add(state, group, value) {
    const number = numberOrSkip(state, value);
    if (number === null) return;
    state.cells[firstCell(state, group)]++;
    if (typeof number === 'bigint' || Number.isSafeInteger(number)) addWhole(state, group, number);
    else addCompensated(state.cells, firstCell(state, group) + FRACTION, number);
  },
  merge(state, group, from, fromGroup) {
    state.cells[firstCell(state, group)] += from.cells[firstCell(from, fromGroup)];
    addWhole(state, group, wholeSum(from, fromGroup));
    mergeCompensated(
      state.cells,
      firstCell(state, group) + FRACTION,
      from.cells,
      firstCell(from, fromGroup) + FRACTION,
    );
  },
  save(state, group) {
    const [count, , fraction, lost] = state.cells.subarray(firstCell(state, group));
    return [count, wholeSum(state, group), fraction, lost];
  },
  load(state, group, saved) {
    const [count, whole, fraction, lost] = elementsOf(saved);
    state.cells.set([count, 0, fraction, lost].map(savedDouble), firstCell(state, group));
    addWhole(state, group, typeof whole === 'bigint' ? whole : Number(whole));
  },
};

/** JSON writes an overflowed sum as null. */
function savedDouble(saved: unknown): number {
  return saved === null ? Number.NaN : Number(saved);
}

function mergeCompensated(cells: Float64Array, at: number, from: Float64Array, fromAt: number): void {
  addCompensated(cells, at, from[fromAt]);
  cells[at + 1] += from[fromAt + 1];
}

export function sumOf(state: State, group: number): Numeric | null {
  const whole = wholeSum(state, group);
  const fraction = state.cells[firstCell(state, group) + FRACTION];
  const lost = state.cells[firstCell(state, group) + FRACTION + 1];
  if (fraction === 0 && lost === 0) return whole;
  total[0] = fraction;
  total[1] = lost;
  addCompensated(total, 0, Number(whole));
  return finiteOrNull(total[0] + total[1]);
}

export function averageOf(state: State, group: number): Numeric | null {
  const count = countOf(state, group);
  const sum = sumOf(state, group);
  if (count === 0 || sum === null) return null;
  return typeof sum === 'bigint' && sum % BigInt(count) === 0n
    ? narrowed(sum / BigInt(count))
    : finiteOrNull(Number(sum) / count);
}

const total = new Float64Array(2);

// The sums of values and of squares have twice a double's precision, so the order of merging does not show.
const SPREAD_CELLS = 5;
const VALUES = 1;
const SQUARES = 3;

/** Adds a * b, with the part that rounding would lose (Dekker's product). */
function addProduct(cells: Float64Array, at: number, a: number, b: number): void {
  const product = a * b;
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  addCompensated(cells, at, product);
  cells[at + 1] += aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function highHalf(x: number): number {
  const spread = x * 134217729;
  return spread - (spread - x);
}

export const SPREAD: Accumulator = {
  cellsPerGroup: SPREAD_CELLS,
  add(state, group, value) {
    const number = numberOrSkip(state, value);
    if (number === null) return;
    const at = firstCell(state, group);
    const x = Number(number);
    state.cells[at]++;
    addCompensated(state.cells, at + VALUES, x);
    addProduct(state.cells, at + SQUARES, x, x);
  },
  merge(state, group, from, fromGroup) {
    const at = firstCell(state, group);
    const fromAt = firstCell(from, fromGroup);
    state.cells[at] += from.cells[fromAt];
    mergeCompensated(state.cells, at + VALUES, from.cells, fromAt + VALUES);
    mergeCompensated(state.cells, at + SQUARES, from.cells, fromAt + SQUARES);
  },
  save: (state, group) => [...state.cells.subarray(firstCell(state, group)).subarray(0, SPREAD_CELLS)],
  load(state, group, saved) {
    state.cells.set(elementsOf(saved).slice(0, SPREAD_CELLS).map(savedDouble), firstCell(state, group));
  },
};

/** Below this share of the sum of squares, a spread is rounding error. */
const NOISE = 1e-28;

export function sampleDeviationOf(state: State, group: number): number | null {
  const [count, sum, sumLost, squares, squaresLost] = state.cells.subarray(firstCell(state, group));
  if (count < 2) return null;
  total.fill(0);
  addProduct(total, 0, count, squares);
  addProduct(total, 0, -sum, sum);
  addProduct(total, 0, count, squaresLost);
  addProduct(total, 0, -2 * sum, sumLost);
  addProduct(total, 0, -sumLost, sumLost);
  const spread = total[0] + total[1];
  return spread <= NOISE * count * squares && Number.isFinite(spread)
    ? 0
    : finiteOrNull(Math.sqrt(spread / (count * (count - 1))));
}
