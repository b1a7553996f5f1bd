// Makes one block of an index from the events of each task. The block is the task's output, and its summary is in the result.

import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import { MINUTE_MS } from '../../core/calendar.js';
import { compareInstants, Instant } from '../../core/instant.js';
import { readTime } from '../../core/time.js';
import { unescaped } from '../../functions/search.js';
import type { BlockSummary, BlockTimes, Extent } from '../../input/stored-blocks.js';
import { COLUMN_HEADER_BYTES, ENTRY_VALUES, PAGE_BYTES } from '../../kernel/columns/layout.js';
import { PATTERN_LINES, TEXT_LINES } from '../../kernel/formats/layout.js';
import type { Sink, TaskOutput, TaskReport } from '../../operators/operator.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import type { LineScanner } from '../../scan/line-scanner.js';
import { withoutColour } from '../../scan/prefix.js';
import { type FieldFinder, type FoundLevel, levelFinder, timeFinder, timeInPrefix } from '../../view/field-finder.js';
import { ABSENT, ColumnFinder, UNKNOWN } from '../column-finder.js';

/** What the scan has counted in the task. */
type Counts = Pick<BlockSummary, 'lines' | 'badLines' | 'reported'> & {
  readonly formatsMet?: number;
  readonly badBytes: readonly Uint8Array[];
};

/** Where the builder learns how the task's events lie in the log. */
export interface LinePlaces {
  readonly tree: LineScanner;
  /** Added to an address in the scanned text, gives the offset in the piece. */
  shiftToPiece(): number;
  pieceBytes(): number;
}

/** A block takes at most this share of its lines' bytes, and its filter of n-grams at most the second. */
const SHARE = 0.24;
const FILTER_SHARE = 0.05;
/** A block of a few lines may take this much all the same, as any file does on a disk. */
const LEAST_BUDGET = 4096;
const LONGEST_STEP = 0xffff;
/** Before this time, zones had offsets that were not whole minutes. */
const WHOLE_MINUTES_FROM = Date.UTC(1973, 0);

/** A plain line's time is in its prefix, and a line that starts like an object has none. */
const MAY_HAVE_TIME = /^(?!\{).*\d:\d\d/m;

const instant = new Instant();

export class BlockBuilder implements Sink {
  private readonly heap: Heap;
  private readonly timeFinder: FieldFinder<Instant>;
  private readonly levelFinder: FieldFinder<FoundLevel>;
  private readonly textOffset: number;
  private readonly keysAt = new Map<number, readonly string[]>();
  private readonly block: ByteBuffer;
  private readonly scratch: ByteBuffer;
  private finder: ColumnFinder | undefined;
  private isStarted = false;
  private rows = 0;
  /** These have a number for each event of the block. A time is NaN if the event has none. */
  private times = new Float64Array(1024);
  private levels = new Uint16Array(1024);
  private lineStarts = new Uint32Array(1024);
  private lastLineEnd = 0;
  private sharesLines = false;
  private readonly last = new Instant();
  /** Counts the events that have their time in each slot, by the slot's offset. */
  private timesAt: number[] = [];

  constructor(
    layout: Layout,
    private readonly places: LinePlaces,
    private readonly output: TaskOutput,
  ) {
    const { heap, reader, context } = layout;
    const offsetOf = (keys: readonly string[]) => {
      this.keysAt.set(places.tree.offsetOf(keys), keys);
      return places.tree.offsetOf(keys);
    };
    this.heap = heap;
    this.timeFinder = timeFinder({ heap, offsetOf }, reader, context.settings.named);
    this.levelFinder = levelFinder(places.tree, reader, context.settings.named);
    this.textOffset = places.tree.offsetOf(['text']);
    this.block = new ByteBuffer(heap);
    this.scratch = new ByteBuffer(heap);
  }

  private start(): void {
    const pages = Math.max(1, (FILTER_SHARE * this.places.pieceBytes()) / PAGE_BYTES);
    // The number of pages has many factors of two, so that the filter can be halved if few n-grams come.
    const unit = 2 ** Math.max(0, Math.floor(Math.log2(pages)) - 3);
    this.heap.kernel.startGrams(Math.floor(pages / unit) * unit);
    this.heap.kernel.startColumns();
    this.isStarted = true;
    this.rows = 0;
    this.sharesLines = false;
    this.timesAt = [];
  }

  push({ records, count }: Batch): boolean {
    if (!this.isStarted) this.start();
    if (this.rows + count > this.times.length) this.grow(2 * (this.rows + count));
    this.heap.kernel.shredEvents(records, count, this.textOffset);
    const { tree } = this.places;
    const shift = this.places.shiftToPiece();
    for (let i = 0; i < count; i++) {
      const record = this.heap.words[(records >> 2) + i];
      const row = this.rows++;
      this.times[row] = this.timeOf(record);
      this.levels[row] = 1 + (this.levelFinder.find(record)?.rank ?? -1);
      this.lineStarts[row] = tree.lineStartOf(record) + shift;
      this.sharesLines ||= row > 0 && this.lineStarts[row] <= this.lastLineEnd;
      this.lastLineEnd = tree.lineEndOf(record) + shift;
    }
    return true;
  }

  private grow(size: number): void {
    const { times, levels, lineStarts } = this;
    this.times = new Float64Array(size);
    this.levels = new Uint16Array(size);
    this.lineStarts = new Uint32Array(size);
    this.times.set(times);
    this.levels.set(levels);
    this.lineStarts.set(lineStarts);
  }

  private timeOf(record: number): number {
    const { timeFinder: finder, last, timesAt } = this;
    const { tree } = this.places;
    const own = finder.find(record);
    const time = own ?? timeInPrefix(tree.prefixOf(record));
    if (!time) return Number.NaN;
    last.ms = time.ms;
    last.nanos = time.nanos;
    // A logger's time may be read otherwise than a query reads the same field.
    const offset = finder.slot - record;
    const isInRecord = own && offset > 0 && offset < tree.recordBytes;
    if (isInRecord && readTime(tree.reader.time(finder.slot), instant) && compareInstants(instant, last) === 0)
      timesAt[offset] = (timesAt[offset] ?? 0) + 1;
    return last.ms;
  }

  report(report: TaskReport & { counts?: Counts; block?: BlockSummary }): void {
    const { counts } = report;
    if (!counts) return;
    if (!this.isStarted) this.start();
    this.isStarted = false;
    report.block = this.writeBlock(counts);
    this.output.write(this.block.start, this.block.end);
  }

  /** The columns come after the parts that every block has, since they get only the room that those leave. */
  private writeBlock(counts: Counts): BlockSummary {
    const { heap, block, scratch, rows } = this;
    const { kernel } = heap;
    const { lines, badLines, reported, formatsMet = 0 } = counts;
    const size = this.places.pieceBytes();
    for (const line of counts.badBytes) this.addBadLine(Buffer.from(line));
    const directoryBytes = kernel.encodeColumns();
    block.truncate(0);
    const filter = [0, kernel.writeGrams(block.address, (FILTER_SHARE * size) / PAGE_BYTES)] as const;
    const levels = this.levels.subarray(0, rows);
    const severities = this.appendCodes(levels);
    const times = this.summariseTimes();
    // Fetched alone, a plain line would join whichever text entry was fetched before it.
    const joinsLines = formatsMet & PATTERN_LINES && (badLines > 0 || formatsMet & TEXT_LINES);
    const lineSteps = this.sharesLines || joinsLines ? undefined : this.appendLineSteps();
    scratch.truncate(0);
    const budget = Math.max(LEAST_BUDGET, SHARE * size - block.length - directoryBytes);
    kernel.writeColumns(block.address, scratch.address, budget);
    const paths = this.timePaths();
    const directory = this.append(scratch.view());
    return {
      lines,
      events: rows,
      badLines,
      reported,
      formatsMet,
      filter,
      severities,
      lineSteps,
      directory,
      badLinesLackTimes: !counts.badBytes.some(mayHaveTime),
      levels: bitsOf(levels),
      times: times && { ...times, paths },
      length: block.length,
      checksum: kernel.checksum(block.start, block.length, 0),
    };
  }

  /** Another query may take a bad line for the event `{"text":...}`, or search it. */
  private addBadLine(line: Buffer): void {
    const { scratch } = this;
    scratch.truncate(0);
    scratch.appendText('text ');
    scratch.appendBytes(line);
    if (line.includes('\\') || line.includes('\x1b')) scratch.appendText(withoutColour(unescaped(line.toString())));
    this.heap.kernel.addGrams(scratch.start, scratch.end, 1);
  }

  private append(...parts: readonly (Uint8Array | Uint16Array | Uint32Array)[]): Extent {
    const { block } = this;
    const offset = block.length;
    for (const { buffer, byteOffset, byteLength } of parts)
      block.appendBytes(new Uint8Array(buffer, byteOffset, byteLength));
    const length = block.length - offset;
    return [offset, length, this.heap.kernel.checksum(block.start + offset, length, 0)];
  }

  /** Appends a column that has codes and no values. */
  private appendCodes(codes: Uint16Array): Extent {
    let most = 0;
    for (let i = 0; i < codes.length; i++) if (codes[i] > most) most = codes[i];
    const header = new Uint32Array(COLUMN_HEADER_BYTES >> 2);
    header.set([most, 0, most < 256 ? 1 : 2]);
    return this.append(header, most < 256 ? new Uint8Array(codes) : codes);
  }

  private appendLineSteps(): Extent | undefined {
    const { lineStarts, rows } = this;
    const steps = new Uint16Array(rows + 1);
    for (let row = 0, before = 0; row <= rows && rows > 0; row++) {
      const start = row < rows ? lineStarts[row] : this.lastLineEnd;
      if (start - before > LONGEST_STEP) return undefined;
      steps[row] = start - before;
      before = start;
    }
    return this.append(steps);
  }

  private summariseTimes(): Omit<BlockTimes, 'paths'> | undefined {
    const { times, rows, last } = this;
    let events = 0;
    let earliest = Infinity;
    let latest = -Infinity;
    for (let row = 0; row < rows; row++) {
      if (Number.isNaN(times[row])) continue;
      events++;
      earliest = Math.min(earliest, times[row]);
      latest = Math.max(latest, times[row]);
    }
    if (events === 0) return undefined;
    const first = Math.floor(earliest / MINUTE_MS);
    let minutes: Extent | undefined;
    if (earliest >= WHOLE_MINUTES_FROM && latest / MINUTE_MS - first < LONGEST_STEP - 1) {
      const codes = new Uint16Array(rows);
      // NaN is stored as 0, the code of a missing value.
      for (let row = 0; row < rows; row++) codes[row] = 1 + Math.floor(times[row] / MINUTE_MS) - first;
      minutes = this.appendCodes(codes);
    }
    return { events, startsWithTime: !Number.isNaN(times[0]), earliest, latest, last: [last.ms, last.nanos], minutes };
  }

  /** Gives the paths whose every value is the time of its event. The directory must be in `scratch`. */
  private timePaths(): string[] {
    const { scratch, heap, timesAt } = this;
    this.finder ??= new ColumnFinder(this.places.tree);
    this.finder.search(scratch.start, scratch.end);
    const paths: string[] = [];
    for (const [offset, keys] of this.keysAt) {
      if (!timesAt[offset]) continue;
      const entry = this.finder.entryAt(offset);
      if (entry === ABSENT || entry === UNKNOWN) continue;
      if (heap.view.getUint32(entry + ENTRY_VALUES, true) === timesAt[offset]) paths.push(JSON.stringify(keys));
    }
    return paths;
  }
}

function mayHaveTime(badLine: Uint8Array): boolean {
  return MAY_HAVE_TIME.test(withoutColour(Buffer.from(badLine).toString('latin1')));
}

function bitsOf(codes: Uint16Array): number {
  let bits = 0;
  for (let i = 0; i < codes.length; i++) bits |= 1 << codes[i];
  return bits;
}
