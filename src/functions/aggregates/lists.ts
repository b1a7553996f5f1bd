import { detached, elementsOf, type Value } from '../../core/value.js';
import { gather, LIST_CELLS, lengthOf, push } from './number-lists.js';
import type { Accumulator, State } from './state.js';

/** Each group's number list holds pairs: a position, and the value's place in `values`. */
export const VALUES: Accumulator = {
  cellsPerGroup: LIST_CELLS,
  add(state, group, value, position) {
    push(state, group, position);
    push(state, group, state.values.push(detached(value)) - 1);
  },
  merge(state, group, from, fromGroup) {
    const pairs = gather(from, fromGroup);
    for (let i = 0, length = lengthOf(from, fromGroup); i < length; i += 2) {
      push(state, group, pairs[i]);
      push(state, group, state.values.push(from.values[pairs[i + 1]]) - 1);
    }
  },
  save: listOf,
  load(state, group, saved, position) {
    for (const value of elementsOf(saved)) VALUES.add(state, group, value, position, null);
  },
};

/** The second of each of a group's pairs, in the order of their positions. */
function inInputOrder(state: State, group: number): number[] {
  const pairs = gather(state, group);
  const places: number[] = [];
  let isSorted = true;
  for (let i = 0, length = lengthOf(state, group); i < length; i += 2) {
    places.push(i);
    isSorted &&= i === 0 || pairs[i - 2] <= pairs[i];
  }
  if (!isSorted) places.sort((a, b) => pairs[a] - pairs[b]);
  return places.map((place) => pairs[place + 1]);
}

export function listOf(state: State, group: number): Value[] {
  return inInputOrder(state, group).map((place) => state.values[place]);
}
