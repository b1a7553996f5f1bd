// The first phase of an aggregate. Each thread adds its rows to its own groups, and flushes those to runs.

import { type Batch, RowNumbering, slotList } from '../../batch/batch.js';
import type { Context } from '../../batch/context.js';
import type { Layout } from '../../batch/layout.js';
import type { Page, Run } from '../../batch/runs.js';
import type { HashSlice } from '../../batch/slices.js';
import { SlotWriter } from '../../batch/slot-writer.js';
import type { Evaluate } from '../../compile/scope.js';
import { RunError } from '../../core/errors.js';
import { isNull } from '../../core/value.js';
import { signatureOf } from '../../functions/aggregates/signatures.js';
import { EVERY_ROW, IS_PANE, PANE_BYTES } from '../../kernel/row-layout.js';
import { type Expr, followedBy } from '../../plan/expression.js';
import type { AggregatePlan } from '../../plan/physical/pipeline.js';
import type { Aggregation } from '../../plan/tree.js';
import { argumentsOf } from '../../plan/walk.js';
import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Collected, Sink } from '../operator.js';
import { hasPaneKey, PaneFinder } from '../windows/geometry.js';
import { type AggregateInputs, Groups } from './groups.js';
import { ELEMENT_ARGUMENTS, loopInput, type MultiValueInput, savedStateInput } from './looping.js';

/** Indexes into a saved group, which is `[window, keys, states]`. For example, `part(entry, 1, 0)` is its first key. */
function part(entry: Expr, ...indexes: number[]): Expr {
  return followedBy(
    entry,
    indexes.map((index) => ({ kind: 'index', index })),
  );
}

const BATCHES_BETWEEN_TRIALS = 64;

export class AggregateSink implements Sink {
  private readonly context: Context;
  private readonly groups: Groups;
  private readonly slots: SlotWriter;
  private readonly keys: number;
  private readonly numbering: RowNumbering;
  private readonly panes: PaneFinder | undefined;
  /** The accumulators that take one value from each record, and those that take any number. */
  private readonly plain: number[] = [];
  private readonly looping: MultiValueInput[] = [];
  /** Reads the state just past the last one that a saved group should have. A valid group has none there. */
  private readonly surplus: Evaluate<number> | undefined;
  /** Counts down to the next trial of `findRepeatedGroups`, which pays only if most keys of a batch repeat. */
  private batchesBeforeSharing = 0;
  private readonly runs: Run[] = [];
  private readonly distinctRuns: Run[] = [];

  constructor(
    private readonly input: Layout,
    private readonly plan: AggregatePlan,
    isOrdered: boolean,
  ) {
    const { heap, context } = input;
    const { window, keys, aggregations, loads } = plan.aggregate;
    const slots = new SlotWriter(input);
    this.context = context;
    this.slots = slots;
    this.numbering = new RowNumbering(heap, !isOrdered);
    this.panes = window && hasPaneKey(plan) ? new PaneFinder(input, slots, window, loads && part(loads, 0)) : undefined;
    const keySlots = keys.map(({ value }, i) => slots.unspeltSlotOf(loads ? part(loads, 1, i) : value));
    this.keys = this.panes ? slotList(heap, [this.panes.offset, ...keySlots], [IS_PANE]) : slotList(heap, keySlots);
    const isPlain = (aggregation: Aggregation) => !loads && aggregation.loops.length === 0;
    const argumentSlots = aggregations.map((aggregation) =>
      isPlain(aggregation) ? this.slotsOf(aggregation) : ELEMENT_ARGUMENTS,
    );
    this.groups = new Groups(context, plan, argumentSlots);
    for (const [i, aggregation] of aggregations.entries()) {
      if (isPlain(aggregation)) {
        this.plain.push(i);
        continue;
      }
      const looping = loads
        ? savedStateInput(input, this.groups, i, aggregation, part(loads, 2, i))
        : loopInput(input, this.groups, i, aggregation);
      this.looping.push(looping);
    }
    this.surplus = loads && input.compiler.value('saved state', part(loads, 2, aggregations.length));
    if (this.looping.length > 0 || keys.length === 0) this.batchesBeforeSharing = Infinity;
    slots.compile('aggregate');
  }

  private slotsOf(aggregation: Aggregation): AggregateInputs {
    const [value, second] = argumentsOf(aggregation);
    const countsRows = signatureOf(aggregation.aggregate).state === 'count' && !aggregation.distinct;
    if (countsRows && value.kind === 'constant' && !isNull(value.value)) return [EVERY_ROW];
    return [this.slots.unspeltSlotOf(value), second && this.slots.unspeltSlotOf(second)];
  }

  push(batch: Batch): boolean {
    const { groups, looping } = this;
    const { heap, address } = groups;
    const { records, count, task } = batch;
    // Accumulators are matched by their place, so one more would put the later ones into the wrong columns.
    if (count > 0 && this.surplus?.(heap.words[records >> 2]) !== undefined)
      throw new RunError(
        'a state has more accumulators than its query needs',
        'emit it again with this version of mql',
      );
    if (this.panes) this.panes.time = task.time;
    this.slots.fill(batch);
    groups.staging.empty();
    const found = this.findGroups(batch) >> 2;
    const add = this.input.isWeighted ? heap.kernel.addWeightedBatch : heap.kernel.addBatch;
    for (const accumulator of this.plain) add(address, accumulator, records, count);
    const rows = looping.length > 0 ? heap.words.slice(found, found + count) : [];
    for (const { elements, add } of looping) {
      elements.start(task);
      for (let i = 0; i < count; i++) add(heap.words[(records >> 2) + i], rows[i]);
      elements.flush(groups);
    }
    this.flushIfFull(count);
    return true;
  }

  /** Gives the address of a list of the records' groups, if a looping accumulator needs that. */
  private findGroups({ records, count, task }: Batch): number {
    const { heap, address } = this.groups;
    const numbering = this.numbering.during(task);
    if (!this.input.sharesTexts || this.batchesBeforeSharing-- > 0)
      return heap.kernel.findGroups(address, this.keys, records, count, numbering);
    const distinct = heap.kernel.findRepeatedGroups(address, this.keys, records, count, numbering);
    this.batchesBeforeSharing = 2 * distinct > count ? BATCHES_BETWEEN_TRIALS : 0;
    return 0;
  }

  /** The second phase of `count(distinct x)` and the like. It adds each value of the slice to its group once. */
  addDistinct(slice: HashSlice): void {
    const { groups } = this;
    groups.distinct.eachPart(slice, this.context.settings.limits.table, () => {
      groups.addDistinct();
      if (groups.table.shouldFlush(groups.distinct.count, this.context.settings.limits.table)) this.flushGroups();
      return true;
    });
    groups.distinct.clear(groups.distinct.count);
  }

  /** Merges back groups that were flushed by any thread. */
  absorb(pages: readonly Page[]): void {
    for (const page of pages) {
      this.groups.merge(page);
      this.flushIfFull(Infinity);
    }
  }

  private flushIfFull(lookups: number): void {
    const { table, distinct } = this.groups;
    const most = this.context.settings.limits.table;
    if (table.shouldFlush(lookups, most)) this.flushGroups();
    if (distinct.length > 0 && distinct.shouldFlush(lookups, most)) this.flushDistinct();
  }

  private flushGroups(): void {
    const { table } = this.groups;
    if (table.count > 0) this.runs.push(this.runOf(this.groups.serialize(), table.count));
    table.clear(table.count);
  }

  private flushDistinct(): void {
    const { distinct } = this.groups;
    const rows = this.context.heap.kernel.countRows(distinct.start, distinct.end);
    if (rows > 0) (this.plan.hasPanes ? this.runs : this.distinctRuns).push(this.runOf(distinct, rows));
    distinct.clear(distinct.count);
  }

  private runOf({ start, end }: ByteBuffer, rows: number): Run {
    const { runs } = this.context;
    return this.plan.hasPanes ? runs.sorted(start, end, rows, PANE_BYTES) : runs.partitioned(start, end, rows);
  }

  collect(): Collected {
    this.flushGroups();
    this.flushDistinct();
    this.groups.free();
    return { runs: this.runs.splice(0), distinctRuns: this.distinctRuns.splice(0), progress: this.panes?.progress };
  }
}
