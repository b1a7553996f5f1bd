import { ROW_DISTINCT_LENGTH, ROW_HEADER_BYTES } from '../../kernel/layout.js';
import type { SelectStage } from '../../plan/stages.js';
import type { Heap } from '../../scan/heap.js';
import { KeyTable } from '../../scan/key-table.js';
import type { Context } from '../context.js';
import { Outlet, type Paced, type Sink } from '../outlet.js';
import { partLength, rowEnd, textStart } from '../rows/keyed-rows.js';
import { Sorter } from '../rows/sorter.js';
import type { Collector } from '../site.js';
import { isKeyed, isNew } from './select.js';

/** Applies `distinct`, `order by` and `limit` to the rows of all threads. */
export class RowCollector implements Collector {
  private readonly heap: Heap;
  private readonly outlet: Outlet;
  private readonly limit: number;
  private readonly sorter: Sorter | undefined;
  private seen: KeyTable | undefined;
  private written = 0;

  constructor(
    private readonly stage: SelectStage,
    context: Context,
    next: Sink,
  ) {
    this.heap = context.heap;
    this.outlet = new Outlet(this.heap, next);
    this.limit = stage.limit ?? Infinity;
    this.sorter = stage.orderBy.length > 0 ? new Sorter(context, this.limit) : undefined;
    this.reset();
  }

  get isDone(): boolean {
    return this.written >= this.limit && !this.stage.perWindow;
  }

  write(start: number, end: number): void {
    if (this.written >= this.limit) return;
    if (isKeyed(this.stage)) this.takeKeyed(start, end);
    else this.takeLines(start, end);
    this.outlet.flush();
  }

  private takeLines(start: number, end: number): void {
    let cut = start;
    for (; cut < end && this.written < this.limit; this.written++) cut = this.heap.kernel.lineEnd(cut) + 1;
    this.outlet.appendRange(start, cut);
  }

  private takeKeyed(start: number, end: number): void {
    const { heap, seen, sorter } = this;
    let count = 0;
    for (let row = start; row < end && this.written < this.limit; row = rowEnd(heap, row)) {
      count++;
      const key = row + ROW_HEADER_BYTES;
      if (!seen || !isNew(seen, key, key + partLength(heap, row, ROW_DISTINCT_LENGTH))) continue;
      if (sorter) sorter.add(row, rowEnd(heap, row), 1);
      else {
        this.outlet.appendRange(textStart(heap, row), rowEnd(heap, row));
        this.written++;
      }
    }
    if (!seen) sorter?.add(start, end, count);
  }

  collect(): void {}

  collectPacked(): void {}

  *advance(): Paced {}

  *finish(): Paced {
    if (this.sorter) yield* this.sorter.drain(this.outlet);
    this.outlet.flush();
  }

  reset(): void {
    this.written = 0;
    this.seen?.release();
    this.seen = this.stage.distinct && new KeyTable(this.heap);
  }
}
