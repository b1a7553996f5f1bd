import { ROW_HEADER_BYTES } from '../../kernel/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import type { Context, SpillFile } from '../context.js';
import type { Outlet, Paced } from '../outlet.js';
import { keepFirst, rowEnd, textStart } from './keyed-rows.js';

const ROWS_A_STEP = 256;
const READ_BYTES = 64 * 1024;
/** What sorting needs for each row, beside the row itself. */
const SORTING_BYTES = 32;
const SLACK_ROWS = 4096;

/** Sorts keyed rows, stably. Past its share of memory it writes sorted runs to a temporary file, and merges them. */
export class Sorter {
  private readonly heap: Heap;
  private readonly rows: ByteBuffer;
  private readonly spare: ByteBuffer;
  private count = 0;
  private file: SpillFile | undefined;
  private runs: { start: number; end: number }[] = [];

  constructor(
    private readonly context: Context,
    private readonly limit: number,
  ) {
    this.heap = context.heap;
    this.rows = new ByteBuffer(this.heap);
    this.spare = new ByteBuffer(this.heap);
  }

  add(start: number, end: number, count: number): void {
    this.rows.appendRange(start, end);
    this.count += count;
    if (this.count > 2 * this.limit + SLACK_ROWS) {
      keepFirst(this.rows, this.count, this.limit, this.spare);
      this.count = this.limit;
    }
    if (this.rows.length + SORTING_BYTES * this.count > this.context.settings.sortBytes) this.spill();
  }

  private spill(): void {
    this.file ??= this.context.openSpillFile();
    const start = this.file.length;
    this.spare.truncate(0);
    for (const _ of this.sortInto(this.spare, false)) {
      this.file.append(this.spare.view());
      this.spare.truncate(0);
    }
    this.runs.push({ start, end: this.file.length });
  }

  private *sortInto(out: ByteBuffer, textOnly: boolean): Paced {
    const { kernel } = this.heap;
    const sorted = kernel.sortRows(this.rows.start, this.count);
    const kept = Math.min(this.count, this.limit);
    for (let done = 0; done < kept; done += ROWS_A_STEP) {
      kernel.appendRows(out.address, sorted + 4 * done, Math.min(ROWS_A_STEP, kept - done), Number(textOnly));
      yield;
    }
    kernel.release(sorted);
    this.rows.truncate(0);
    this.count = 0;
  }

  /** Writes the rows' text in order, and is then empty. */
  *drain(outlet: Outlet): Paced {
    if (this.file) this.spill();
    for (const _ of this.file ? this.merge(this.file, outlet) : this.sortInto(outlet, true)) {
      if (!outlet.isFull) continue;
      outlet.flush();
      yield;
    }
    this.file?.close();
    this.file = undefined;
    this.runs = [];
  }

  private *merge(file: SpillFile, out: ByteBuffer): Paced {
    const { heap } = this;
    const all = this.runs.map((run, order) => new Run(heap, file, run.start, run.end, order));
    const precedes = (a: Run, b: Run) => (heap.kernel.compareRows(a.row, b.row) || a.order - b.order) < 0;
    const queue = all.filter((run) => run.advance()).sort((a, b) => (precedes(a, b) ? -1 : 1));
    for (let written = 0; queue.length > 0 && written < this.limit; written++) {
      const [first] = queue;
      out.appendRange(textStart(heap, first.row), rowEnd(heap, first.row));
      if (!first.advance()) queue[0] = queue[queue.length - 1];
      if (first.row === 0) queue.pop();
      siftDown(queue, precedes);
      if (written % ROWS_A_STEP === 0) yield;
    }
    for (const run of all) run.buffer.release();
  }
}

function siftDown(queue: Run[], precedes: (a: Run, b: Run) => boolean): void {
  for (let parent = 0, child = 1; child < queue.length; parent = child, child = 2 * child + 1) {
    if (child + 1 < queue.length && precedes(queue[child + 1], queue[child])) child++;
    const run = queue[parent];
    if (precedes(run, queue[child])) return;
    queue[parent] = queue[child];
    queue[child] = run;
  }
}

/** Reads one sorted run back, a row at a time. */
class Run {
  readonly buffer: ByteBuffer;
  /** The row at hand; 0 before the first and after the last. */
  row = 0;

  constructor(
    private readonly heap: Heap,
    private readonly file: SpillFile,
    /** Of the row at hand. */
    private position: number,
    private readonly end: number,
    readonly order: number,
  ) {
    this.buffer = new ByteBuffer(heap);
  }

  advance(): boolean {
    const { heap, buffer } = this;
    const next = this.row === 0 ? buffer.end : rowEnd(heap, this.row);
    if (this.row !== 0) this.position += next - this.row;
    this.row = this.position < this.end ? next : 0;
    if (this.row === 0) return false;
    if (this.row + ROW_HEADER_BYTES > buffer.end) this.refill(READ_BYTES);
    if (rowEnd(heap, this.row) > buffer.end) this.refill(Math.max(READ_BYTES, rowEnd(heap, this.row) - this.row));
    return true;
  }

  private refill(size: number): void {
    const { buffer } = this;
    buffer.truncate(0);
    this.row = buffer.reserve(size);
    buffer.end += this.file.read(this.heap.bytes.subarray(this.row, this.row + size), this.position);
  }
}
