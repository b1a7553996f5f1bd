import { elementsOf, type Value } from '../../core/value.js';
import { compareValues } from '../compare.js';
import { gather, LIST_CELLS, lengthOf, push } from './number-lists.js';
import { type Accumulator, numberOrSkip, type State } from './state.js';

function bigIntegersOf(state: State, group: number): Value[] {
  state.values[group] ??= [];
  // Only this file writes these values, always as arrays.
  return state.values[group] as Value[];
}

function everyNumber(state: State, group: number): Value[] {
  return [...gather(state, group).subarray(0, lengthOf(state, group)), ...elementsOf(state.values[group])];
}

export const NUMBERS: Accumulator = {
  cellsPerGroup: LIST_CELLS,
  add(state, group, value) {
    const number = numberOrSkip(state, value);
    if (typeof number === 'number') push(state, group, number);
    else if (number !== null) bigIntegersOf(state, group).push(number);
  },
  merge(state, group, from, fromGroup) {
    const numbers = gather(from, fromGroup);
    for (let i = 0, length = lengthOf(from, fromGroup); i < length; i++) push(state, group, numbers[i]);
    if (from.values[fromGroup]) NUMBERS.load(state, group, from.values[fromGroup], 0);
  },
  save: everyNumber,
  load(state, group, saved) {
    for (const number of elementsOf(saved)) NUMBERS.add(state, group, number, 0, null);
  },
};

const PERCENT_DIGITS = 1e12;

/** ceil(percent / 100 * count), in integers: doubles would put p7 of 100 values at rank 8. */
function nearestRank(percent: number, count: number): number {
  if (Number.isInteger(percent)) return Math.max(1, Math.floor((percent * count + 99) / 100));
  const whole = BigInt(100 * PERCENT_DIGITS);
  return Math.max(1, Number((BigInt(Math.round(percent * PERCENT_DIGITS)) * BigInt(count) + whole - 1n) / whole));
}

export function percentileOf(state: State, group: number, percent: number): Value {
  if (state.values[group]) {
    const sorted = everyNumber(state, group).sort(compareValues);
    return sorted[nearestRank(percent, sorted.length) - 1];
  }
  const count = lengthOf(state, group);
  if (count === 0) return null;
  const numbers = gather(state, group);
  const index = nearestRank(percent, count) - 1;
  selectInPlace(numbers, 0, count - 1, index);
  return numbers[index];
}

const SAMPLE_ABOVE = 600;

/** Moves the number that sorting would put at `index` there. The pivot comes from a sample, after Floyd and Rivest. */
function selectInPlace(numbers: Float64Array, first: number, last: number, index: number): void {
  let low = first;
  let high = last;
  while (low < high) {
    const size = high - low + 1;
    if (size > SAMPLE_ABOVE) {
      const sample = Math.floor(size ** (2 / 3));
      const start = index - Math.floor(((index - low) * sample) / size);
      const end = Math.min(high, start + sample);
      for (let i = start; i <= end; i++) swap(numbers, i, low + Math.floor(Math.random() * size));
      selectInPlace(numbers, start, end, index);
    } else {
      swap(numbers, index, low + (size >> 1));
    }
    const pivot = numbers[index];
    let up = low;
    let down = high;
    while (up <= down) {
      while (numbers[up] < pivot) up++;
      while (numbers[down] > pivot) down--;
      if (up <= down) swap(numbers, up++, down--);
    }
    if (down < index) low = up;
    if (index < up) high = down;
  }
}

function swap(numbers: Float64Array, a: number, b: number): void {
  const held = numbers[a];
  numbers[a] = numbers[b];
  numbers[b] = held;
}
