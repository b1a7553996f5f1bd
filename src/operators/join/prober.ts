import { Arena, copySlot } from '../../batch/arena.js';
import { type Batch, type Emit, slotList, type Turn } from '../../batch/batch.js';
import { Layout } from '../../batch/layout.js';
import { RowTable } from '../../batch/row-table.js';
import type { Page } from '../../batch/runs.js';
import { rowEnd } from '../../batch/runs.js';
import { bytesOf, type HashRange, readHashes } from '../../batch/slices.js';
import { SlotWriter } from '../../batch/slot-writer.js';
import type { Test } from '../../compile/scope.js';
import { SLOT_BYTES } from '../../kernel/layout.js';
import {
  ENDS_EACH_ROW,
  FIRST_PARTNER,
  FOUND_BYTES,
  INNER_JOIN,
  MAX_BATCH,
  OUTER_JOIN,
  RECORD_PARTNER,
} from '../../kernel/row-layout.js';
import { columnField } from '../../plan/catalog.js';
import type { JoinPlan } from '../../plan/physical/pipeline.js';
import { Carrier } from '../carrier.js';
import { emitPassing } from '../filter.js';
import type { Operator, Report } from '../operator.js';

// Of kernel/hash/join.ts's Probe.
const PROBE_ORDINAL_BITS = 5;
const POSITION_BITS = 62;

/** Pairs left records with the right rows that it holds: all of them, or one partition's. */
export class Prober implements Operator {
  readonly layout: Layout;
  private readonly table: RowTable;
  private readonly slots: SlotWriter;
  private readonly arenas: readonly Arena[];
  private readonly probe: number;
  /** Decides which pairs stay, if the kernel's own choice is not final. */
  private readonly settle: Test<number> | undefined;
  private repeats: NonNullable<Report['repeats']> = [];

  /** With `hasKeyedRows`, the left records come from rows that hold their keys. */
  constructor(
    input: Layout,
    private readonly plan: JoinPlan,
    hasKeyedRows: boolean,
  ) {
    const { heap, context, reader } = input;
    const { join, leftValues, rightValues } = plan;
    const { kind } = join.type;
    this.layout = new Layout(context, reader);
    this.table = new RowTable(heap);
    this.slots = new SlotWriter(input);
    const carrier = new Carrier(this.slots, this.layout, leftValues);
    const keys = hasKeyedRows
      ? 0
      : slotList(
          heap,
          join.keys.map(({ left }) => this.slots.unspeltSlotOf(left)),
        );
    this.slots.compile('join keys');
    const rightSlots = slotList(
      heap,
      rightValues.map((value) => this.layout.addSlot(value)),
    );
    this.arenas = [new Arena(heap), new Arena(heap)];
    const needsSettling = join.condition !== undefined || kind === 'mark' || kind === 'full';
    this.settle = needsSettling ? this.settler() : undefined;
    const mode =
      (kind === 'inner' || kind === 'first' ? INNER_JOIN : OUTER_JOIN) |
      ((kind === 'first' || kind === 'mark') && !join.condition ? FIRST_PARTNER : 0) |
      (needsSettling ? ENDS_EACH_ROW : 0);
    const found = heap.kernel.allocateZeroed(FOUND_BYTES * (MAX_BATCH + 1));
    const lists = [keys, carrier.fromSlots, carrier.toSlots, rightSlots];
    this.probe = heap.storeWords([mode, ...lists, 0, 0, 0, 0, 0, ...this.arenas.map(({ address }) => address), found]);
  }

  /** Each left row's pairs end with one that has no partner, which stands for the row itself. */
  private settler(): Test<number> {
    const { layout } = this;
    const { heap } = layout;
    const { type, condition } = this.plan.join;
    const holds = condition && layout.compiler.test('join condition', condition);
    const mark = type.kind === 'mark' ? layout.addSlot(columnField(type.column)) : undefined;
    const truths = heap.kernel.allocate(2 * SLOT_BYTES);
    const arena = new Arena(heap);
    arena.set(truths, false);
    arena.set(truths + SLOT_BYTES, true);
    const takesOne = type.kind === 'mark' || type.kind === 'first';
    const keepsLone = type.kind !== 'inner' && type.kind !== 'first';
    let isMatched = false;
    return (record) => {
      const partner = heap.words[(record + RECORD_PARTNER) >> 2];
      if (partner !== 0) {
        if ((isMatched && takesOne) || (holds && !holds(record))) return false;
        isMatched = true;
        if (type.kind === 'full') heap.kernel.markMatched(partner);
        return mark === undefined;
      }
      const wasMatched = isMatched;
      isMatched = false;
      if (mark === undefined) return keepsLone && !wasMatched;
      copySlot(heap, record + mark, truths + (wasMatched ? SLOT_BYTES : 0));
      return true;
    };
  }

  /** Holds the right rows of these pages, or those in one range of their hashes. `name` is the same on any thread. */
  load(pages: readonly Page[], part: HashRange | undefined, name: string): void {
    const { table, plan } = this;
    const { kernel } = table.heap;
    table.truncate(0);
    if (!part) table.reserve(bytesOf(pages));
    for (const page of pages) readHashes(page, part, table);
    const count = kernel.indexPartners(table.address, kernel.countRows(table.start, table.end));
    if (count > 0 && plan.join.type.kind === 'first')
      this.repeats.push({ source: plan.rightName, part: `${plan.right.id} ${name}`, count });
  }

  /** Gives pairs positions, in the bits that the left side's leave unused. */
  numberPairs([ordinalBits, taskBits]: readonly [number, number]): void {
    const countBits = POSITION_BITS - ordinalBits - taskBits;
    this.layout.heap.words.set([ordinalBits, countBits], (this.probe >> 2) + PROBE_ORDINAL_BITS);
  }

  push(batch: Batch, emit: Emit): boolean {
    const { layout, probe, settle } = this;
    const { heap, records, recordBytes, capacity } = layout;
    this.slots.fill(batch);
    for (const arena of this.arenas) arena.empty();
    heap.kernel.findPartners(probe, this.table.address, batch.records, batch.count);
    for (;;) {
      const count = heap.kernel.nextPairs(probe, batch.records, batch.count, records, recordBytes, capacity);
      if (count === 0) return true;
      const pairs = layout.batchOf(records, count, batch.turn);
      if (!(settle ? emitPassing(pairs, heap.words, settle, emit) : emit(pairs))) return false;
    }
  }

  /** For a full join, once every left row has been pushed. */
  emitUnmatched(turn: Turn, emit: Emit): boolean {
    const { layout, table } = this;
    const { heap, records, recordBytes, capacity } = layout;
    for (let row = table.start; row < table.end; ) {
      let count = 0;
      for (; row < table.end && count < capacity; row = rowEnd(heap, row))
        count += heap.kernel.readUnmatched(this.probe, row, records + count * recordBytes);
      if (count > 0 && !emit(layout.batchOf(records, count, turn))) return false;
    }
    return true;
  }

  report(report: Report): void {
    if (this.repeats.length > 0) report.repeats = [...(report.repeats ?? []), ...this.repeats.splice(0)];
  }
}
