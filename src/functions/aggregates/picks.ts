// Aggregates that keep one event's value: the first or last, or the one with the least or greatest key.

import { detached, elementsOf, isNull, type Value } from '../../core/value.js';
import { compareValues, placeOf } from '../compare.js';
import { type Accumulator, firstCell, type State } from './state.js';

// A group's cells: 1 + the pick's position (0 for none); its key and its value, or NaN where those are in `values`;
// and the rough place of whichever of the two is ranked, which settles most comparisons.
const CELLS = 4;
const KEY = 1;
const VALUE = 2;
const PLACE = 3;

function part(state: State, group: number, which: number): Value {
  const number = state.cells[firstCell(state, group) + which];
  return Number.isNaN(number) ? state.values[group * 2 + which - 1] : number;
}

function setPart(state: State, group: number, which: number, value: Value): void {
  state.cells[firstCell(state, group) + which] = typeof value === 'number' ? value : Number.NaN;
  if (typeof value !== 'number') state.values[group * 2 + which - 1] = detached(value);
}

/** `direction` is -1 to keep the least and 1 to keep the greatest. Of equal keys the earliest stays. */
function pick(by: 'value' | 'key' | 'position', direction: -1 | 1): Accumulator {
  const ranked = by === 'key' ? KEY : VALUE;
  const add: Accumulator['add'] = (state, group, value, position, key) => {
    const rival = by === 'key' ? key : value;
    if (isNull(rival)) return;
    const place = by === 'position' ? position : placeOf(rival);
    const at = firstCell(state, group);
    if (state.cells[at] > 0) {
      const heldPlace = state.cells[at + PLACE];
      const sign =
        place !== heldPlace
          ? place - heldPlace
          : by === 'position'
            ? 0
            : compareValues(rival, part(state, group, ranked));
      if (sign * direction < 0 || (sign === 0 && position + 1 >= state.cells[at])) return;
    }
    state.cells[at] = position + 1;
    state.cells[at + PLACE] = place;
    setPart(state, group, VALUE, value);
    if (by === 'key') setPart(state, group, KEY, key);
  };
  return {
    cellsPerGroup: CELLS,
    add,
    merge(state, group, from, fromGroup) {
      const position = from.cells[firstCell(from, fromGroup)] - 1;
      if (position >= 0) add(state, group, part(from, fromGroup, VALUE), position, part(from, fromGroup, KEY));
    },
    save(state, group) {
      const value = pickedValue(state, group);
      return value === null ? [] : by === 'key' ? [value, part(state, group, KEY)] : [value];
    },
    load(state, group, saved, position) {
      const [value, key] = elementsOf(saved);
      if (!isNull(value)) add(state, group, value, position, key);
    },
  };
}

export function pickedValue(state: State, group: number): Value {
  return state.cells[firstCell(state, group)] === 0 ? null : part(state, group, VALUE);
}

export const LEAST = pick('value', -1);
export const GREATEST = pick('value', 1);
export const LEAST_BY = pick('key', -1);
export const GREATEST_BY = pick('key', 1);
export const FIRST = pick('position', -1);
export const LAST = pick('position', 1);
