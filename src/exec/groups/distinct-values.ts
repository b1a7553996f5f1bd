import { parseJson } from '../../core/json.js';
import type { Value } from '../../core/value.js';
import { gather, lengthOf, push } from '../../functions/aggregates/number-lists.js';
import type { State } from '../../functions/aggregates/state.js';
import type { Heap } from '../../scan/heap.js';
import { KeyQueue } from '../../scan/key-queue.js';
import { type Keys, KeyTable } from '../../scan/key-table.js';
import { doubled, sortedBy } from './positions.js';

const BATCH = 256;
const FEW = 64;

/** The values of `distinct` inside an aggregate, each tagged with its group. A group's state lists their numbers. */
export interface DistinctView {
  readonly count: number;
  readonly keys: Keys;
  /** Where each value first stood. */
  readonly positions: Float64Array;
}

export class DistinctValues implements DistinctView {
  readonly keys: KeyTable;
  positions: Float64Array = new Float64Array(16);
  count = 0;

  /** Values that are yet to be interned, and the group and position of each. */
  private waiting:
    | { readonly queue: KeyQueue; readonly groups: Int32Array; readonly positions: Float64Array }
    | undefined;

  constructor(private readonly heap: Heap) {
    this.keys = new KeyTable(heap);
  }

  /** The queue to add one value of a group to, tagged with that group. It counts once `settle` has been called. */
  queueFor(state: State, group: number, position: number): KeyQueue {
    this.waiting ??= {
      queue: new KeyQueue(this.heap),
      groups: new Int32Array(BATCH),
      positions: new Float64Array(BATCH),
    };
    const { queue, groups, positions } = this.waiting;
    if (queue.count === BATCH) this.settle(state);
    groups[queue.count] = group;
    positions[queue.count] = position;
    return queue;
  }

  settle(state: State): void {
    if (!this.waiting?.queue.count) return;
    const { queue, groups, positions } = this.waiting;
    const { count } = queue;
    const ids = queue.internInto(this.keys);
    const { words } = this.heap;
    for (let i = 0; i < count; i++) this.note(state, groups[i], words[ids + i], positions[i]);
  }

  release(): void {
    this.keys.release();
    this.waiting?.queue.release();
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
    const length = lengthOf(fromState, fromGroup);
    for (let i = 0; i < length; i++) {
      const id = ids[i] | 0;
      if (length < FEW) this.note(state, group, this.keys.internFrom(group, from.keys, id), from.positions[id]);
      else this.queueFor(state, group, from.positions[id]).addFrom(group, from.keys, id);
    }
    this.settle(state);
  }

  /** Takes the values in the order that they lie in memory. `groupOf` gives this table's group for each of theirs. */
  mergeAll(state: State, groupOf: Int32Array, from: DistinctView): void {
    for (let id = 0; id < from.count; id++) {
      const group = groupOf[from.keys.tag(id)];
      this.queueFor(state, group, from.positions[id]).addFrom(group, from.keys, id);
    }
    this.settle(state);
  }

  /** A group's values in order of first appearance. */
  valuesOf(state: State, group: number): Value[] {
    const ids = Int32Array.from(gather(state, group).subarray(0, lengthOf(state, group)));
    return Array.from(sortedBy(ids, this.positions), (id) => parseJson(this.keys.text(id)));
  }
}
