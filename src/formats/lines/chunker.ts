import { CR, LF } from '../../core/ascii.js';
import { type Framing, type PieceReceiver, type SplitSettings, type Splitter, tooLong } from '../format.js';
import { appendTo, bytesOf, type Lines, type SharedBuffer } from '../shared-buffer.js';
import { EntryHolder } from './entries.js';
import { afterFirstLineEnd, afterLastLineEnd, leadingNuls } from './line-ends.js';

/** Thousands of followed files may be idle, so a buffer is held only while there are bytes to keep. */
const NO_BUFFER: SharedBuffer = { buffer: new SharedArrayBuffer(0), length: 0 };

/** Gathers a stream's bytes into chunks of whole lines and entries. */
class Chunker implements Splitter {
  private sharedBuffer = NO_BUFFER;
  /** How many of the buffer's bytes are whole lines. */
  private whole = 0;
  /** The offset in the stream of the buffer's first byte. */
  private offset = 0;
  private isSkipping = false;
  private endedOnReturn = false;
  private readonly holder: EntryHolder | undefined;

  constructor(
    private readonly settings: SplitSettings,
    private readonly emit: PieceReceiver,
  ) {
    this.holder = settings.entries && new EntryHolder(settings, settings.entries, emit);
  }

  get isWaiting(): boolean {
    return this.holder?.isWaiting ?? false;
  }

  push(chunk: Buffer): void {
    this.holder?.noteBytes();
    const bytes = this.withoutSkipped(chunk);
    const lineEnd = afterLastLineEnd(bytes);
    this.keep(bytes.subarray(0, lineEnd));
    if (lineEnd > 0) this.whole = this.sharedBuffer.length;
    if (this.whole >= this.settings.chunkBytes()) this.emitWhole();
    this.keep(bytes.subarray(lineEnd));
    if (this.sharedBuffer.length - this.whole <= this.settings.maxLine) return;
    this.flush(true);
    this.offset += this.sharedBuffer.length;
    this.sharedBuffer = NO_BUFFER;
    this.isSkipping = true;
    this.emit({ kind: 'bad lines', cause: tooLong(this.settings.maxLine), lines: 1, isTooLong: true });
  }

  private keep(bytes: Buffer): void {
    if (bytes.length === 0) return;
    if (this.sharedBuffer === NO_BUFFER) this.sharedBuffer = this.settings.bufferPool.take();
    appendTo(this.sharedBuffer, bytes);
  }

  /** Drops the rest of an overlong line, the LF of a CRLF that two reads split, and a read that holds only NULs. */
  private withoutSkipped(chunk: Buffer): Buffer {
    if (chunk.length === 0 || this.sharedBuffer.length > 0) return chunk;
    let skipped = this.endedOnReturn && chunk[0] === LF ? 1 : 0;
    if (this.isSkipping) {
      skipped = afterFirstLineEnd(chunk);
      this.isSkipping = skipped === 0;
      skipped ||= chunk.length;
    } else if (leadingNuls(chunk) === chunk.length) skipped = chunk.length;
    this.endedOnReturn = skipped === chunk.length && chunk[skipped - 1] === CR;
    this.offset += skipped;
    return chunk.subarray(skipped);
  }

  flush(isAtRest = false): void {
    this.emitWhole();
    if (isAtRest) this.holder?.release();
    else this.holder?.noteSilence(this.sharedBuffer.length > 0);
  }

  private emitWhole(): void {
    const { sharedBuffer, whole, offset } = this;
    if (whole === 0) return;
    const bytes = bytesOf(sharedBuffer);
    this.sharedBuffer = NO_BUFFER;
    this.keep(bytes.subarray(whole));
    this.endedOnReturn = whole === bytes.length && bytes[whole - 1] === CR;
    this.offset += whole;
    this.whole = 0;
    const lines: Lines = {
      kind: 'lines',
      sharedBuffer: { buffer: sharedBuffer.buffer, length: whole },
      offset,
      wereDocuments: false,
    };
    this.settings.joiner?.join(lines);
    if (this.holder) this.holder.add(lines, whole);
    else this.emit(lines);
  }

  end(): void {
    this.whole = this.sharedBuffer.length;
    this.flush(true);
  }
}

export const LINES: Framing = { hasLines: true, splitter: (settings, emit) => new Chunker(settings, emit) };
