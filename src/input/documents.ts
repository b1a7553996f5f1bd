// Rewrites multi-line input as one record a line, in flat memory, and finds its way back after damage.

import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COMMA,
  CR,
  LF,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  RECORD_SEPARATOR,
  SPACE,
  TAB,
} from '../scan/ascii.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import { readLine } from '../scan/general-reader.js';
import type { Heap } from '../scan/heap.js';
import { CURSOR_AT, CURSOR_BYTES, CURSOR_CAPACITY } from '../scan/layout.js';
import type { ChunkSettings } from './chunker.js';
import { appendTo } from './envelope.js';
import { type Damage, type Lines, tooLong } from './piece.js';

const BOM = [0xef, 0xbb, 0xbf];
const MANY = 1024;
/** Enough to hold the start of a record's line, which may be cut across two reads. */
const LOOKBACK = 256;
const CUT_TOKEN = /^(?:"(?:[^"\\\r\n]|\\.)*\\?|[\w.+-]*)$/;
const CAUSE_BYTES = 64 * 1024;

export class DocumentSplitter {
  private readonly text: ByteBuffer;
  private readonly out: ByteBuffer;
  private readonly cursor: number;
  /** The offset in `text` that reading has reached, and its line. */
  private at = 0;
  private line = 1;
  private lineNumbers: number[] = [];
  private offset = 0;
  /** A record that is not whole yet is tried again only once this much is there, which keeps the time linear. */
  private retryAt = 0;
  private isInArray = false;
  private hasStarted = false;
  private indent: number | undefined;
  /** While damage is being passed over: the report, until it is given. */
  private skipping: { damage?: Omit<Damage, 'kind' | 'lines'> } | undefined;

  constructor(
    private readonly heap: Heap,
    private readonly settings: ChunkSettings & { readonly tracksLines: boolean },
    private readonly give: (piece: Lines | Damage) => void,
  ) {
    this.text = new ByteBuffer(heap);
    this.out = new ByteBuffer(heap);
    this.cursor = heap.kernel.allocateZeroed(CURSOR_BYTES);
    heap.words[(this.cursor + CURSOR_CAPACITY) >> 2] = settings.tracksLines ? 1 : MANY;
  }

  push(bytes: Buffer): void {
    this.text.appendBytes(bytes);
    if (this.text.length >= this.retryAt) this.split(false);
    if (this.out.length >= this.settings.chunkBytes) this.giveRecords();
  }

  flush(): void {
    if (this.text.length < this.settings.chunkBytes) this.split(false);
    this.giveRecords();
  }

  end(): void {
    this.split(true);
    this.giveRecords();
    if (this.isInArray)
      this.give({ kind: 'damage', cause: 'cut off before the array ends', line: this.line, lines: 1 });
    this.text.release();
    this.out.release();
    this.heap.kernel.release(this.cursor);
  }

  private giveRecords(): void {
    if (this.out.length === 0) return;
    const envelope = this.settings.envelopes.take();
    appendTo(envelope, this.out.view());
    const lineNumbers = this.settings.tracksLines ? this.lineNumbers : undefined;
    this.give({ kind: 'lines', envelope, offset: this.offset, wereDocuments: true, lineNumbers });
    this.offset += this.out.length;
    this.out.truncate(0);
    this.lineNumbers = [];
  }

  private split(isLast: boolean): void {
    const { heap, text } = this;
    const end = text.reserve(16);
    heap.bytes.fill(0, end, end + 16);
    // A final CR may be half of a CRLF, which must not count as two lines.
    const bytes = text.view().subarray(0, text.length - Number(!isLast && heap.bytes[end - 1] === CR));
    while (this.at < bytes.length && (this.skipping ? this.skipDamage(bytes, isLast) : this.step(bytes, isLast)));
    const used = Math.max(0, this.at - LOOKBACK);
    heap.kernel.move(text.start, text.start + used, text.length - used);
    text.end -= used;
    this.at -= used;
    this.retryAt = this.at + Math.min(2 * (text.length - this.at), this.settings.maxLine + 1);
  }

  private moveTo(at: number): true {
    this.line += this.heap.kernel.countLineEnds(this.text.start + this.at, this.text.start + at);
    this.at = at;
    return true;
  }

  /** Takes one token or a run of records. False if that needs more input. */
  private step(bytes: Buffer, isLast: boolean): boolean {
    const start = afterFiller(bytes, this.at);
    if (start > this.at) return this.moveTo(start);
    const first = bytes[start];
    if (first === OPEN_OBJECT) return this.takeRecords(bytes, isLast);
    if (first === CLOSE_LIST && this.isInArray) {
      this.isInArray = false;
      return this.moveTo(start + 1);
    }
    if (first === OPEN_LIST && !this.isInArray) {
      const inside = afterFiller(bytes, start + 1);
      if (inside === bytes.length && !isLast) return false;
      const isOwnValue = !this.hasStarted && /^["[\dtfn-]/.test(bytes.toString('latin1', inside, inside + 1));
      this.isInArray =
        inside === bytes.length || bytes[inside] === OPEN_OBJECT || bytes[inside] === CLOSE_LIST || isOwnValue;
      if (this.isInArray) return this.moveTo(start + 1);
    }
    return this.passOver(bytes, isLast);
  }

  private takeRecords(bytes: Buffer, isLast: boolean): boolean {
    const { heap, text, out } = this;
    heap.words[(this.cursor + CURSOR_AT) >> 2] = text.start + this.at;
    const count = heap.kernel.copyDocuments(this.cursor, out.address);
    if (count === 0) return this.passOver(bytes, isLast);
    this.hasStarted = true;
    this.indent = indentAt(bytes, this.at) ?? this.indent;
    if (this.settings.tracksLines) this.lineNumbers.push(this.line);
    return this.moveTo(heap.words[(this.cursor + CURSOR_AT) >> 2] - text.start);
  }

  /** Deals with what is not a whole object: waits for more, or skips it. */
  private passOver(bytes: Buffer, isLast: boolean): boolean {
    const { at, line } = this;
    const result = this.heap.kernel.documentEnd(this.text.start + at);
    const stop = Math.abs(result) - this.text.start;
    const isTooLong = bytes.length - at > this.settings.maxLine;
    const isCut = result > 0 ? stop >= bytes.length : isCutAt(bytes, stop);
    if (isCut && !isLast && !isTooLong) return false;
    const indent = indentAt(bytes, at);
    // Among records that share a line, only their brackets show where the next one starts.
    const sharesLine = indent === undefined && bytes[at] === OPEN_OBJECT;
    const end = result > 0 && this.isInArray ? stop : sharesLine ? bracketsEnd(bytes, at) : undefined;
    if (end === bytes.length && !isLast && !isTooLong) return false;
    const cause =
      isCut && isTooLong
        ? tooLong(this.settings.maxLine)
        : causeOf(bytes.subarray(at, result > 0 ? stop : stop + LOOKBACK));
    const damage = { cause, line, isTooLong: isCut && isTooLong };
    if (bytes[at] === OPEN_OBJECT) this.indent = indent ?? this.indent;
    if (end !== undefined && end < bytes.length) return this.report(bytes, end, damage);
    this.skipping = { damage };
    return true;
  }

  private skipDamage(bytes: Buffer, isLast: boolean): boolean {
    const damage = this.skipping?.damage;
    const indent = this.indent ?? (this.isInArray ? '*' : 0);
    const recordStart = new RegExp(
      `[\\r\\n][ \\t]${indent === '*' ? '*' : `{${indent}}`}(?:\\},? ?)?(?=\\{)|[\\r\\n](?=\\{|\\[\\s*\\{)`,
    );
    const window = bytes.toString('latin1', this.at, this.at + CAUSE_BYTES);
    const found = recordStart.exec(window);
    const reachesEnd = this.at + window.length === bytes.length;
    const end = found
      ? this.at + found.index + found[0].length
      : this.at + window.length - (isLast && reachesEnd ? 0 : LOOKBACK);
    if (end <= this.at) return false;
    this.skipping = found ? undefined : {};
    // The damage may hold the array's end, and if it does not, it has told of the cut already.
    if ((isLast && reachesEnd && !found) || (found && bytes[end] === OPEN_LIST)) this.isInArray = false;
    return this.report(bytes, end, damage ?? {});
  }

  private report(bytes: Buffer, end: number, damage: Omit<Damage, 'kind' | 'lines'>): true {
    const skipped = Buffer.from(bytes.subarray(this.at - (damage.cause ? (indentAt(bytes, this.at) ?? 0) : 0), end));
    const before = this.line;
    this.giveRecords();
    this.moveTo(end);
    const isEnded = !this.skipping;
    const text = isEnded
      ? Buffer.from(
          `${skipped.toString('latin1').replace(/[\r\n]?[ \t]*$/, (tail) => (tail[0] === '\r' ? '\r' : ''))}\n`,
          'latin1',
        )
      : skipped;
    this.give({ kind: 'damage', ...damage, lines: Math.max(damage.cause ? 1 : 0, this.line - before), bytes: text });
    return true;
  }
}

function afterFiller(bytes: Buffer, from: number): number {
  let at = from;
  for (; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === BOM[0] && bytes[at + 1] === BOM[1] && bytes[at + 2] === BOM[2]) at += 2;
    else if (
      byte !== SPACE &&
      byte !== LF &&
      byte !== COMMA &&
      byte !== CR &&
      byte !== TAB &&
      byte !== 0 &&
      byte !== RECORD_SEPARATOR
    )
      break;
  }
  return at;
}

/** How far in the text at `at` stands, if it starts its line. */
function indentAt(bytes: Buffer, at: number): number | undefined {
  let start = at;
  while (start > 0 && (bytes[start - 1] === SPACE || bytes[start - 1] === TAB)) start--;
  return start > 0 && (bytes[start - 1] === LF || bytes[start - 1] === CR) ? at - start : undefined;
}

/** Whether the token at a fault only lacks its end. */
function isCutAt(bytes: Buffer, fault: number): boolean {
  if (bytes.length - fault < CAUSE_BYTES)
    return CUT_TOKEN.test(bytes.toString('latin1', fault)) || bytes[fault] === BOM[0];
  return bytes[fault] === QUOTE && bracketsEnd(bytes, fault) === bytes.length;
}

/** The end of a value by its quotes and brackets alone; the text's end if it goes on, undefined if its line ends first. */
function bracketsEnd(bytes: Buffer, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === LF || byte === CR) return undefined;
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += Number(byte === BACKSLASH);
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
    if (depth === 0 && !isInString) return at + 1;
  }
  return bytes.length;
}

function causeOf(bytes: Buffer): string {
  const reading = readLine(bytes.toString());
  return 'cause' in reading
    ? reading.cause.replace(/ at column \d+/, '').replace(/^text stands before.*/, 'not JSON')
    : 'not valid JSON';
}
