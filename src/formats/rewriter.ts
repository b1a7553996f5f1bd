import { CR } from '../core/ascii.js';
import { CURSOR_AT, CURSOR_BYTES, CURSOR_CAPACITY, CURSOR_END } from '../kernel/layout.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import type { Heap } from '../scan/heap.js';
import { type BadLinesCause, BadLinesList } from './bad-lines.js';
import type { PieceReceiver, SplitSettings, Splitter } from './format.js';
import { appendTo, type SharedBuffer } from './shared-buffer.js';

/** This many consumed bytes are kept, so that a record's indentation is known even if an earlier read held it. */
export const LOOKBACK = 256;
/** The kernel reads this many bytes at a time, and stops at a zero. */
export const PADDING_BYTES = 16;
const RECORDS_PER_CALL = 1024;
/**
 * The first few bad records each end a chunk, so that `--strict` stops and messages appear between the right rows. A
 * chunk costs a buffer and a task, so later bad records are attached to the chunk around them.
 */
const BAD_RECORDS_IN_PLACE = 8;

/** Rewrites input whose records may span lines as one JSON object a line, in flat memory. */
export abstract class Rewriter implements Splitter {
  protected readonly heap: Heap;
  protected readonly text: ByteBuffer;
  protected readonly out: ByteBuffer;
  /** The offset in `text` that reading has reached, and its line. */
  protected at = 0;
  protected line = 1;
  /** How much of the input came before `text`. */
  protected dropped = 0;
  /** Whether complete records are waiting for later input. A flush then retries them, however many there are. */
  protected holdsWholeRecords = false;
  private readonly cursor: number;
  private lineNumbers: number[] = [];
  private badRecords = 0;
  private badLines: BadLinesList | undefined;
  private readonly badBytes: ByteBuffer;
  private offset = 0;
  /** How many pushed bytes have not yet been counted in the `inputBytes` of a chunk. */
  private uncounted = 0;
  /** An incomplete record is parsed again only when `text` is this long, which keeps the total time linear. */
  private retryAt = 0;

  constructor(
    protected readonly settings: SplitSettings,
    protected readonly emit: PieceReceiver,
    /** Whether the records' white space is to be left out of the output. */
    private readonly areDocuments: boolean,
  ) {
    this.heap = settings.heap;
    this.text = new ByteBuffer(this.heap);
    this.out = new ByteBuffer(this.heap);
    this.badBytes = new ByteBuffer(this.heap);
    this.cursor = this.heap.kernel.allocateZeroed(CURSOR_BYTES);
  }

  /**
   * Is called repeatedly to consume some of `bytes` from `at` on. It returns false if it needs more input. `bytes` is a
   * view of `text`, and is valid only during the call.
   */
  protected abstract step(bytes: Buffer, isLast: boolean): boolean;

  /** Is called once, after the last records are emitted and before `text` is freed. */
  protected abstract finish(): void;

  push(bytes: Buffer): void {
    this.text.appendBytes(bytes);
    this.uncounted += bytes.length;
    if (this.text.length >= this.retryAt) this.split(false);
    this.emitIfFull();
  }

  flush(): void {
    if (this.holdsWholeRecords || this.text.length < this.settings.chunkBytes()) this.split(false);
    this.emitRecords();
  }

  end(): void {
    this.split(true);
    this.emitRecords();
    this.finish();
    this.text.release();
    this.out.release();
    this.badBytes.release();
    this.heap.kernel.release(this.cursor);
  }

  /** Whether every byte so far has been read, so that the next byte starts a record. */
  get isBetweenRecords(): boolean {
    return this.at === this.text.length;
  }

  /** Emits the JSON that another thread made of the input's next `bytes` bytes, the last of which are `tail`. */
  protected emitRewritten(sharedBuffer: SharedBuffer, bytes: number, lines: number, tail: Buffer): void {
    this.emitRecords();
    const { offset, areDocuments: wereDocuments } = this;
    this.offset += sharedBuffer.length;
    this.emit({ kind: 'lines', sharedBuffer, offset, wereDocuments, inputBytes: bytes });
    this.text.appendBytes(tail);
    this.at = this.text.length;
    this.dropped += bytes - tail.length;
    this.line += lines;
    this.split(false);
  }

  protected emitIfFull(): void {
    if (this.out.length + this.badBytes.length >= this.settings.chunkBytes()) this.emitRecords();
  }

  /** Records the text from `start` to `at`, with `lineEnd` added, as bad lines. */
  protected addBadLines(start: number, report: BadLinesCause, lines: number, lineEnd = ''): void {
    const { badBytes, text } = this;
    badBytes.appendRange(text.start + start, text.start + this.at);
    badBytes.appendText(lineEnd);
    this.badLines ??= new BadLinesList();
    this.badLines.add(this.out.length, report, lines, badBytes.length);
    if (this.badLines.isFull) this.emitRecords();
    if (this.badRecords++ >= BAD_RECORDS_IN_PLACE) return;
    const badLines = this.takeBadLines() ?? [];
    this.emitRecords();
    for (const item of badLines) this.emit(item);
  }

  private takeBadLines(): BadLinesList | undefined {
    const badLines = this.badLines?.close(this.badBytes);
    this.badLines = undefined;
    return badLines;
  }

  protected emitRecords(): void {
    const badLines = this.takeBadLines();
    if (this.out.length === 0 && !badLines) return;
    const sharedBuffer = this.settings.bufferPool.take();
    appendTo(sharedBuffer, this.out.view());
    const lineNumbers = this.settings.tracksLines ? this.lineNumbers : undefined;
    const inputBytes = this.uncounted - (this.text.length - this.at);
    const { offset, areDocuments: wereDocuments } = this;
    this.emit({ kind: 'lines', sharedBuffer, offset, wereDocuments, lineNumbers, inputBytes, badLines });
    this.uncounted -= inputBytes;
    this.offset += this.out.length;
    this.out.truncate(0);
    this.lineNumbers = [];
  }

  private split(isLast: boolean): void {
    const { heap, text } = this;
    const end = text.reserve(PADDING_BYTES);
    heap.bytes.fill(0, end, end + PADDING_BYTES);
    // A final CR may be half of a CRLF, which must not count as two lines.
    const bytes = text.view().subarray(0, text.length - Number(!isLast && heap.bytes[end - 1] === CR));
    while (this.at < bytes.length && this.step(bytes, isLast));
    const used = Math.max(0, this.at - LOOKBACK);
    heap.kernel.move(text.start, text.start + used, text.length - used);
    text.end -= used;
    this.at -= used;
    this.dropped += used;
    this.retryAt = this.at + Math.min(2 * (text.length - this.at), this.settings.maxLine + 1);
  }

  protected moveTo(at: number): true {
    this.line += this.heap.kernel.countLineEnds(this.text.start + this.at, this.text.start + at);
    this.at = at;
    return true;
  }

  /** Moves past the records that were just written. If the query asks for line numbers, there is only one. */
  protected movePastRecords(end: number): true {
    if (this.settings.tracksLines) this.lineNumbers.push(this.line);
    return this.moveTo(end);
  }

  /** Has the kernel rewrite the records before `end`. Returns where it stopped, or 0 if it wrote none. */
  protected copyRecords(copy: (cursor: number, out: number) => number, end: number, isOnlyOne: boolean): number {
    const { heap, cursor, text } = this;
    heap.words[(cursor + CURSOR_CAPACITY) >> 2] = isOnlyOne || this.settings.tracksLines ? 1 : RECORDS_PER_CALL;
    heap.words[(cursor + CURSOR_AT) >> 2] = text.start + this.at;
    heap.words[(cursor + CURSOR_END) >> 2] = text.start + end;
    return copy(cursor, this.out.address) === 0 ? 0 : heap.words[(cursor + CURSOR_AT) >> 2] - text.start;
  }
}
