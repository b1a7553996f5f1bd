import { elementsOf, type Value } from '../../core/value.js';
import { aggregateOf } from '../../functions/aggregates/index.js';
import { LIST_CELLS, lengthOf } from '../../functions/aggregates/number-lists.js';
import { type Accumulator, type State, startStates } from '../../functions/aggregates/state.js';
import { COUNT } from '../../functions/aggregates/sums.js';
import type { Gathering } from '../../plan/stages.js';
import type { Heap } from '../../scan/heap.js';
import { KeyQueue } from '../../scan/key-queue.js';
import { type Keys, KeyTable, UnpackedKeys } from '../../scan/key-table.js';
import { DistinctValues, type DistinctView } from './distinct-values.js';
import { doubled } from './positions.js';

const FIRST_CAPACITY = 4;
const MERGE_BATCH = 256;
const LARGEST_CACHED_TABLE = 4096;
/** Keeps the reads of `prefetch` from being optimised away. */
const prefetched = new Float64Array(1);

/** Groups that can be read and merged from. A key is canonical JSON (each with an LF, if several), tagged with its pane. */
export interface Groups {
  readonly count: number;
  readonly keys: Keys;
  readonly firstSeen: Float64Array;
  readonly states: readonly State[];
  readonly distinct: readonly (DistinctView | undefined)[];
}

/** Groups on their way to another thread. */
export interface PackedGroups {
  readonly count: number;
  readonly keys: Uint8Array[];
  readonly firstSeen: Float64Array;
  readonly states: readonly State[];
  readonly distinct: readonly ({ count: number; keys: Uint8Array[]; positions: Float64Array } | undefined)[];
}

export function unpack(heap: Heap, packed: PackedGroups): Groups {
  const distinct = packed.distinct.map(
    (values) => values && { ...values, keys: new UnpackedKeys(heap, values.keys, values.count) },
  );
  return { ...packed, keys: new UnpackedKeys(heap, packed.keys, packed.count), distinct };
}

export function release(groups: Groups): void {
  groups.keys.release();
  for (const values of groups.distinct) (values instanceof DistinctValues ? values : values?.keys)?.release();
}

/** The running state of every aggregate for every group. Threads, windows and saved states all merge through it. */
export class GroupTable implements Groups {
  count = 0;
  readonly keys: KeyTable;
  firstSeen: Float64Array = new Float64Array(FIRST_CAPACITY);
  readonly states: State[];
  readonly distinct: (DistinctValues | undefined)[];
  private readonly accumulators: Accumulator[];

  constructor(
    readonly heap: Heap,
    readonly gatherings: readonly Gathering[],
  ) {
    this.keys = new KeyTable(heap);
    this.accumulators = gatherings.map(({ aggregate }) => aggregateOf(aggregate).accumulator);
    const widths = gatherings.map(({ distinct }, i) => (distinct ? LIST_CELLS : this.accumulators[i].cellsPerGroup));
    this.states = startStates(widths, FIRST_CAPACITY);
    this.distinct = gatherings.map(({ distinct }) => (distinct ? new DistinctValues(heap) : undefined));
  }

  emptyTwin(): GroupTable {
    return new GroupTable(this.heap, this.gatherings);
  }

  private doubleCapacity(): void {
    this.firstSeen = doubled(this.firstSeen);
    let cells: Float64Array | undefined;
    for (const state of this.states) state.cells = cells ??= doubled(state.cells);
  }

  /** To be called with each key that is interned. Gives it back. */
  meet(group: number, position: number): number {
    if (group < this.count) return group;
    if (this.count++ === this.firstSeen.length) this.doubleCapacity();
    this.firstSeen[group] = position;
    return group;
  }

  /** Merges one group into the one with its key and this tag, and gives that. */
  merge(tag: number, from: Groups, fromGroup: number): number {
    const group = this.keys.internFrom(tag, from.keys, fromGroup);
    this.mergeAllButDistinct(group, from, fromGroup);
    for (let i = 0; i < this.states.length; i++) {
      const theirs = from.distinct[i];
      if (theirs) this.distinct[i]?.merge(this.states[i], group, theirs, from.states[i], fromGroup);
    }
    return group;
  }

  private mergeAllButDistinct(group: number, from: Groups, fromGroup: number): void {
    const position = from.firstSeen[fromGroup];
    this.meet(group, position);
    if (position < this.firstSeen[group]) this.firstSeen[group] = position;
    for (let i = 0; i < this.states.length; i++) {
      if (!from.distinct[i]) this.accumulators[i].merge(this.states[i], group, from.states[i], fromGroup);
    }
  }

  mergeAll(from: Groups): void {
    if (from.count === 0) return;
    const queue = new KeyQueue(this.heap);
    const groupOf = new Int32Array(from.count);
    for (let first = 0; first < from.count; first += MERGE_BATCH) {
      const count = Math.min(MERGE_BATCH, from.count - first);
      for (let group = first; group < first + count; group++) queue.addFrom(from.keys.tag(group), from.keys, group);
      const ids = queue.internInto(this.keys);
      this.prefetch(ids, count);
      for (let group = first; group < first + count; group++) {
        groupOf[group] = this.heap.words[ids + group - first];
        this.mergeAllButDistinct(groupOf[group], from, group);
      }
    }
    queue.release();
    from.distinct.forEach((theirs, i) => {
      if (theirs) this.distinct[i]?.mergeAll(this.states[i], groupOf, theirs);
    });
  }

  /** Reads the cells of the groups whose numbers stand at `ids` in `heap.words`, so that all their waits overlap. */
  prefetch(ids: number, count: number): void {
    if (this.count < LARGEST_CACHED_TABLE || this.states.length === 0) return;
    const { words } = this.heap;
    const [{ cells, stride }] = this.states;
    let sum = 0;
    for (let i = ids; i < ids + count; i++) {
      if (words[i] < this.count) sum += cells[words[i] * stride] + cells[words[i] * stride + stride - 1];
    }
    prefetched[0] = sum;
  }

  /** An aggregate's result for one group. */
  resultOf(aggregate: string, gathering: number, percent: number): (group: number) => Value {
    const { accumulator, finish } = aggregateOf(aggregate);
    const state = this.states[gathering];
    const distinct = this.distinct[gathering];
    if (!distinct) return (group) => finish(state, group, percent);
    if (accumulator === COUNT) return (group) => lengthOf(state, group);
    return (group) => {
      const [once] = startStates([accumulator.cellsPerGroup], 1);
      distinct.valuesOf(state, group).forEach((value, position) => {
        accumulator.add(once, 0, value, position, null);
      });
      return finish(once, 0, percent);
    };
  }

  save(group: number): Value[] {
    return this.states.map(
      (state, i) => this.distinct[i]?.valuesOf(state, group) ?? this.accumulators[i].save(state, group),
    );
  }

  /** Fills a new group from what `save` gave. `nextPosition` gives a later one at each call. */
  load(group: number, saved: readonly Value[], nextPosition: () => number): void {
    this.states.forEach((state, i) => {
      const distinct = this.distinct[i];
      if (!distinct) this.accumulators[i].load(state, group, saved[i], nextPosition());
      else
        for (const value of elementsOf(saved[i]))
          distinct.note(state, group, distinct.keys.internValue(group, value), nextPosition());
    });
  }

  pack(): PackedGroups {
    const distinct = this.distinct.map(
      (values) => values && { count: values.count, keys: values.keys.pack(), positions: values.positions },
    );
    return { count: this.count, keys: this.keys.pack(), firstSeen: this.firstSeen, states: this.states, distinct };
  }
}
