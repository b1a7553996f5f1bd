import { Arena, copySlot } from '../../batch/arena.js';
import { type Batch, type Emit, slotList, type TaskInfo } from '../../batch/batch.js';
import { Layout } from '../../batch/layout.js';
import { partnerOfRecord, rowEnd } from '../../batch/row-access.js';
import { RowTable } from '../../batch/row-table.js';
import type { Page } from '../../batch/runs.js';
import { bytesOf, type HashRange, readHashes } from '../../batch/slices.js';
import { SlotCopier, SlotWriter } from '../../batch/slot-writer.js';
import type { Test } from '../../compile/scope.js';
import { RunError } from '../../core/errors.js';
import { SLOT_BYTES } from '../../kernel/layout.js';
import {
  ENDS_EACH_ROW,
  FIRST_PARTNER,
  FOUND_BYTES,
  INNER_JOIN,
  MAX_BATCH,
  OUTER_JOIN,
} from '../../kernel/row-layout.js';
import { columnField } from '../../plan/catalog.js';
import type { JoinPlan } from '../../plan/physical/pipeline.js';
import type { Join } from '../../plan/tree.js';
import { checkCancelled } from '../../system/cancellation.js';
import { emitPassing } from '../filter.js';
import { emitEach, MULTIPLIED_BYTES, type Multiplier, type TaskReport } from '../operator.js';

// The index of a word in the Probe structure of kernel/hash/join.ts.
const PROBE_ORDINAL_BITS = 5;
const POSITION_BITS = 62;

const takesOnePartner = (type: Join['type']) =>
  type.kind === 'mark' || type.kind === 'first' || (type.kind === 'single' && type.takesFirst === true);

/** Whether a left row without a partner gives a row. */
const keepsUnmatched = (type: Join['type']) =>
  type.kind === 'asof' ? type.isLeft : type.kind !== 'inner' && type.kind !== 'first';

/** The build side of a hash join. It holds all the right rows, or those of one partition. */
export class JoinHashTable extends RowTable {
  /** How many rows repeat a key. */
  repeats = 0;
  /** The bytes of the largest row, if any key is repeated. */
  widest = 0;
  private readonly chains = new Map<number, number[]>();

  /** Replaces the table's rows with those of `pages` or, given `part`, with those in that range of hashes. */
  load(pages: readonly Page[], part?: HashRange): this {
    const { heap } = this;
    this.truncate(0);
    this.chains.clear();
    if (!part) this.reserve(bytesOf(pages));
    for (const page of pages) readHashes(page, part, this);
    this.repeats = heap.kernel.indexPartners(this.address, heap.kernel.countRows(this.start, this.end));
    this.widest = 0;
    for (let row = this.start; this.repeats > 0 && row < this.end; row = rowEnd(heap, row))
      this.widest = Math.max(this.widest, rowEnd(heap, row) - row);
    return this;
  }

  /** The rows that share a key with this first one, in order. */
  chainFrom(first: number): readonly number[] {
    let chain = this.chains.get(first);
    if (chain) return chain;
    chain = [];
    for (let row = first; row !== 0; row = this.heap.kernel.nextPartner(row)) chain.push(row);
    this.chains.set(first, chain);
    return chain;
  }
}

/** The probe side of a hash join. It pairs each left record with its partners, the right rows that have its key. */
export class Prober implements Multiplier {
  readonly layout: Layout;
  private readonly copier: SlotCopier;
  private readonly slots: SlotWriter;
  private readonly arenas: readonly Arena[];
  private readonly probe: number;
  /**
   * Filters the kernel's pairs, for a join that has a further condition or must know whether a left row was matched.
   */
  private readonly pairFilter: Test<number> | undefined;
  private readonly holds: Test<number> | undefined;
  private readonly nearest: NearestPartners | undefined;
  /** Whether the left row at hand has had a partner. */
  private isMatched = false;
  private repeats: NonNullable<TaskReport['repeats']> = [];

  /** With `hasKeyedRows`, the left records come from rows that hold their keys. */
  constructor(
    input: Layout,
    private readonly plan: JoinPlan,
    private readonly table: JoinHashTable,
    hasKeyedRows: boolean,
  ) {
    const { heap, context, reader } = input;
    const { join, leftValues, rightValues } = plan;
    const { kind } = join.type;
    this.layout = new Layout(context, reader);
    this.slots = new SlotWriter(input);
    const copier = new SlotCopier(this.slots, this.layout, leftValues);
    this.copier = copier;
    const keys = hasKeyedRows
      ? 0
      : slotList(
          heap,
          join.keys.map(({ left }) => this.slots.unspeltSlotOf(left)),
        );
    this.slots.compile('join keys');
    const rightSlots = this.layout.addSlotList(rightValues);
    this.arenas = [new Arena(heap), new Arena(heap)];
    const filtersPairs = join.condition !== undefined || kind === 'mark' || kind === 'full' || kind === 'single';
    this.holds = join.condition && this.layout.compiler.test('join condition', join.condition);
    this.pairFilter = filtersPairs ? this.makePairFilter() : undefined;
    const mode =
      (keepsUnmatched(join.type) ? OUTER_JOIN : INNER_JOIN) |
      (kind === 'asof' || (takesOnePartner(join.type) && !join.condition) ? FIRST_PARTNER : 0) |
      (filtersPairs ? ENDS_EACH_ROW : 0);
    const found = heap.kernel.allocateZeroed(FOUND_BYTES * (MAX_BATCH + 1));
    const lists = [keys, copier.fromSlots, copier.toSlots, rightSlots];
    this.probe = heap.storeWords([mode, ...lists, 0, 0, 0, 0, 0, ...this.arenas.map(({ address }) => address), found]);
    this.nearest =
      kind === 'asof' && this.holds
        ? new NearestPartners(this.layout, table, { probe: this.probe, copier, rightSlots }, this.holds)
        : undefined;
  }

  /**
   * The kernel ends each left row's pairs with one that has no partner. The filter keeps that one if the left row is to
   * be emitted alone, as an unmatched row of a left join is.
   */
  private makePairFilter(): Test<number> {
    const { layout, holds } = this;
    const { heap } = layout;
    const { type } = this.plan.join;
    const mark = type.kind === 'mark' ? layout.addSlot(columnField(type.column)) : undefined;
    const truths = heap.kernel.allocate(2 * SLOT_BYTES);
    const arena = new Arena(heap);
    arena.set(truths, false);
    arena.set(truths + SLOT_BYTES, true);
    const [takesOne, keepsLeft] = [takesOnePartner(type), keepsUnmatched(type)];
    return (record) => {
      const partner = partnerOfRecord(heap, record);
      if (partner !== 0) {
        if ((this.isMatched && takesOne) || (holds && !holds(record))) return false;
        if (this.isMatched && type.kind === 'single')
          throw new RunError(
            'a subquery that stands for one value gave several rows',
            'aggregate them, or add limit 1',
          );
        this.isMatched = true;
        if (type.kind === 'full') heap.kernel.markMatched(partner);
        return mark === undefined;
      }
      const wasMatched = this.isMatched;
      this.isMatched = false;
      if (mark === undefined) return keepsLeft && !wasMatched;
      copySlot(heap, record + mark, truths + (wasMatched ? SLOT_BYTES : 0));
      return true;
    };
  }

  /**
   * Notes the repeated keys, after the hash table is loaded. Threads that load the same rows must give the same `name`.
   */
  noteRepeats(name: string): void {
    const { plan } = this;
    const count = this.table.repeats;
    if (count > 0 && plan.join.type.kind === 'first')
      this.repeats.push({ source: plan.rightName, part: `${plan.right.id} ${name}`, count });
  }

  /** Makes the kernel number each left row's pairs, in the bits that the left row's position leaves unused. */
  numberPairs([ordinalBits, taskBits]: readonly [number, number]): void {
    const countBits = POSITION_BITS - ordinalBits - taskBits;
    this.layout.heap.words.set([ordinalBits, countBits], (this.probe >> 2) + PROBE_ORDINAL_BITS);
  }

  push(batch: Batch, emit: Emit): boolean {
    return emitEach(this.multiply(batch), emit);
  }

  *multiply(batch: Batch): Generator<Batch, void, void> {
    const { layout, probe, pairFilter } = this;
    const { heap, records, recordBytes } = layout;
    this.slots.fill(batch);
    this.isMatched = false;
    for (const arena of this.arenas) arena.empty();
    const most = this.mostPairs(batch);
    heap.kernel.findPartners(probe, this.table.address, batch.records, batch.count);
    this.nearest?.choose(batch);
    for (;;) {
      const count = heap.kernel.nextPairs(probe, batch.records, batch.count, records, recordBytes, most);
      if (count === 0) return;
      checkCancelled();
      const pairs = layout.batchOf(records, count, batch.task);
      if (pairFilter) emitPassing(pairs, heap.words, pairFilter, () => true);
      if (this.isMatched && takesOnePartner(this.plan.join.type)) heap.kernel.skipPartners(probe);
      yield pairs;
    }
  }

  private mostPairs({ records, count }: Batch): number {
    const { heap, capacity } = this.layout;
    if (this.table.repeats === 0) return capacity;
    let widest = 0;
    for (let i = 0; i < count; i++) widest = Math.max(widest, this.copier.bytesOf(heap.words[(records >> 2) + i]));
    return Math.min(capacity, Math.ceil(MULTIPLIED_BYTES / (widest + this.table.widest)));
  }

  /** Emits the right rows that had no partner. A full join calls it after every left row has been pushed. */
  emitUnmatched(task: TaskInfo, emit: Emit): boolean {
    const { layout, table } = this;
    const { heap, records, recordBytes, capacity } = layout;
    for (let row = table.start; row < table.end; ) {
      let count = 0;
      for (; row < table.end && count < capacity; row = rowEnd(heap, row))
        count += heap.kernel.readUnmatched(this.probe, row, records + count * recordBytes);
      if (count > 0 && !emit(layout.batchOf(records, count, task))) return false;
    }
    return true;
  }

  report(report: TaskReport): void {
    if (this.repeats.length > 0) report.repeats = [...(report.repeats ?? []), ...this.repeats.splice(0)];
  }
}

/**
 * Finds the partner for an asof join. The rows that pass its condition come first, so a binary search finds the last.
 */
class NearestPartners {
  constructor(
    /** The layout of the pairs. Its first record serves as scratch space during the search. */
    private readonly layout: Layout,
    private readonly table: JoinHashTable,
    private readonly join: { readonly probe: number; readonly copier: SlotCopier; readonly rightSlots: number },
    private readonly holds: Test<number>,
  ) {}

  /** Replaces each left record's first partner with the nearest one. */
  choose({ records, count }: Batch): void {
    const { heap, records: pair } = this.layout;
    const { probe, copier, rightSlots } = this.join;
    for (let i = 0; i < count; i++) {
      const first = heap.kernel.firstPartner(probe, i);
      if (first === 0) continue;
      const chain = this.table.chainFrom(first);
      copier.copy(heap.words[(records >> 2) + i], pair, 1);
      let [low, high] = [0, chain.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        heap.kernel.readJoinRow(chain[middle], rightSlots, pair);
        if (this.holds(pair)) low = middle + 1;
        else high = middle;
      }
      // Keys such as "1.1" and "1.10" share a chain, and are no partners.
      while (low > 0 && !heap.kernel.startAtPartner(probe, i, chain[low - 1])) low--;
      if (low === 0) heap.kernel.startAtPartner(probe, i, 0);
    }
  }
}
