import { parseJson } from '../../core/json.js';
import type { Value } from '../../core/value.js';
import { gather, lengthOf, push } from '../../functions/aggregates/number-lists.js';
import type { State } from '../../functions/aggregates/state.js';
import type { Heap } from '../../scan/heap.js';
import { type Keys, KeyTable } from '../../scan/key-table.js';
import { doubled, sortedBy } from './positions.js';

/** The values of `distinct` inside an aggregate, each tagged with its group. A group's state lists their numbers. */
export interface DistinctView {
  readonly keys: Keys;
  /** Where each value first stood. */
  readonly positions: Float64Array;
}

export class DistinctValues implements DistinctView {
  readonly keys: KeyTable;
  positions: Float64Array = new Float64Array(16);
  count = 0;

  constructor(heap: Heap) {
    this.keys = new KeyTable(heap);
  }

  /** Notes that the value just interned as `id` stands at a position. */
  note(state: State, group: number, id: number, position: number): void {
    if (id === this.count) {
      if (this.count++ === this.positions.length) this.positions = doubled(this.positions);
      this.positions[id] = position;
      push(state, group, id);
    } else if (position < this.positions[id]) {
      this.positions[id] = position;
    }
  }

  merge(state: State, group: number, from: DistinctView, fromState: State, fromGroup: number): void {
    const ids = gather(fromState, fromGroup);
    for (let i = 0, length = lengthOf(fromState, fromGroup); i < length; i++) {
      this.note(state, group, this.keys.internFrom(group, from.keys, ids[i]), from.positions[ids[i]]);
    }
  }

  /** A group's values in order of first appearance. */
  valuesOf(state: State, group: number): Value[] {
    const ids = Int32Array.from(gather(state, group).subarray(0, lengthOf(state, group)));
    return Array.from(sortedBy(ids, this.positions), (id) => parseJson(this.keys.text(id)));
  }
}
