import { type Action, computeActions } from '../../compile/compiler.js';
import { canonicalJson, parseJson } from '../../core/json.js';
import { ROW_DISTINCT_LENGTH, ROW_HEADER_BYTES, ROW_ORDER_LENGTH, ROW_TEXT_LENGTH } from '../../kernel/layout.js';
import { exprText } from '../../plan/print.js';
import type { Column, SelectStage } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { KeyTable } from '../../scan/key-table.js';
import { appendKeyPart } from '../rows/key-writer.js';
import { keepFirst, textStart } from '../rows/keyed-rows.js';
import { RowWriter } from '../rows/row-writer.js';
import { appendSortKey, leadingNumber } from '../rows/sort-key.js';
import type { Site, Work } from '../site.js';

export function isKeyed(stage: SelectStage): boolean {
  return stage.distinct !== undefined || stage.orderBy.length > 0;
}

export function selectWork(stage: SelectStage, site: Site): Work {
  const before = computeActions(stage.computed, site.compiler.scope);
  if (stage.having) before.push({ test: stage.having });
  return isKeyed(stage) ? new KeyedSelect(stage, site, before) : plainSelect(stage, site, before);
}

function plainSelect(
  { columns, limit = Infinity, perWindow }: SelectStage,
  site: Site,
  before: Action<number>[],
): Work {
  const writer = new RowWriter(columns, site);
  const { outlet } = site;
  let written = 0;
  const write = (record: number) => {
    if (written++ < limit) writer.writeLine(record, outlet);
  };
  return {
    accept: site.compiler.actions('select', [
      ...before,
      ...writer.actions,
      { note: 'write the row', args: [], run: write },
    ]),
    isDone: () => written >= limit && !perWindow,
    reset() {
      written = 0;
    },
  };
}

/**
 * Writes keyed rows. A thread sees its events in input order, so it can already drop a row that repeats one of its
 * own, or that is no better than `limit` of its own.
 */
class KeyedSelect implements Work {
  readonly accept: (record: number) => void;
  private seen: KeyTable | undefined;
  /** The keys of the row that a later one must come before to be among the best; empty until there are enough. */
  private readonly bar: ByteBuffer;
  private readonly spare: ByteBuffer;
  private readonly keepsBest: number;
  private barNumber = Number.NaN;
  private rows = 0;

  constructor(
    private readonly stage: SelectStage,
    private readonly site: Site,
    before: Action<number>[],
  ) {
    const { outlet: out, compiler, context } = site;
    const { heap } = context;
    this.bar = new ByteBuffer(heap);
    this.spare = new ByteBuffer(heap);
    this.seen = stage.distinct && new KeyTable(heap);
    this.keepsBest = stage.distinct || stage.orderBy.length === 0 ? Infinity : Math.max(1, stage.limit ?? Infinity);
    const writer = new RowWriter(stage.columns, site);
    const admits = before.length > 0 && compiler.actions('having', before);
    const writeDistinctKey = stage.distinct && compiler.actions('distinct', this.distinctActions(stage.distinct));
    const orderActions = stage.orderBy.map(({ value, descending }): Action<number> => {
      return { note: exprText(value), args: [value], run: (_, key) => appendSortKey(key, descending, out) };
    });
    const writeOrderKey = orderActions.length > 0 && compiler.actions('order by', orderActions);
    const write = { note: 'write the row', args: [], run: (record: number) => writer.writeLine(record, out) };
    const writeText = compiler.actions('select', [...writer.actions, write]);

    const isBehindBar = this.barTest();

    this.accept = (record) => {
      if ((admits && !admits(record)) || isBehindBar?.(record)) return;
      const row = out.length;
      out.end = out.reserve(ROW_HEADER_BYTES) + ROW_HEADER_BYTES;
      if (writeDistinctKey) writeDistinctKey(record);
      const order = out.length;
      if (this.seen && !isNew(this.seen, out.start + row + ROW_HEADER_BYTES, out.end)) return out.truncate(row);
      if (writeOrderKey) writeOrderKey(record);
      const text = out.length;
      heap.view.setInt32(out.start + row + ROW_DISTINCT_LENGTH, order - row - ROW_HEADER_BYTES, true);
      heap.view.setInt32(out.start + row + ROW_ORDER_LENGTH, text - order, true);
      if (this.bar.length > 0 && heap.kernel.compareRows(out.start + row, this.bar.start) >= 0)
        return out.truncate(row);
      writeText(record);
      heap.view.setInt32(out.start + row + ROW_TEXT_LENGTH, out.length - text, true);
      this.rows++;
    };
  }

  /** Turns most events away by their first key alone, if that is a field with a number. */
  private barTest(): ((record: number) => boolean) | undefined {
    const [first] = this.stage.orderBy;
    if (this.keepsBest === Infinity || first.value.kind !== 'field') return undefined;
    const find = this.site.access.locate(first.value);
    const { reader } = this.site.access.scanner;
    if (first.descending) return (record) => reader.double(find(record)) < this.barNumber;
    return (record) => reader.double(find(record)) > this.barNumber;
  }

  private distinctActions(columns: readonly Column[]): Action<number>[] {
    const { site, spare } = this;
    const values = columns.flatMap((column) => ('value' in column ? [column.value] : []));
    if (values.length === columns.length) return values.map((value) => appendKeyPart(value, site.outlet, site));
    const writer = new RowWriter(columns, site);
    const run = (record: number) => {
      spare.truncate(0);
      writer.writeObject(record, spare);
      site.outlet.appendText(canonicalJson(parseJson(spare.view().toString())));
    };
    return [...writer.actions, { note: 'key of the whole row', args: [], run }];
  }

  beforeFlush(): void {
    const { outlet } = this.site;
    if (this.rows >= this.keepsBest) {
      const lastOffset = keepFirst(outlet, this.rows, this.keepsBest, this.spare);
      const last = outlet.start + lastOffset;
      this.bar.truncate(0);
      this.bar.appendRange(last, textStart(outlet.heap, last));
      this.barNumber = leadingNumber(outlet.heap.view, last + ROW_HEADER_BYTES, this.stage.orderBy[0].descending);
    }
    this.rows = 0;
  }

  reset(): void {
    this.bar.truncate(0);
    this.barNumber = Number.NaN;
    this.seen?.release();
    this.seen = this.stage.distinct && new KeyTable(this.site.context.heap);
  }
}

export function isNew(seen: KeyTable, start: number, end: number): boolean {
  const { count } = seen;
  return seen.intern(0, start, end - start) === count;
}
