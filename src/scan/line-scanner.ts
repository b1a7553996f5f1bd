import { CR, LF } from '../core/ascii.js';
import {
  CURSOR_ANY_PREFIX,
  CURSOR_AT,
  CURSOR_IRREGULAR,
  CURSOR_LINES,
  CURSOR_MAX_LINE,
  CURSOR_SKIPPED,
  MISSING,
  RECORD_LINE_END,
  RECORD_LINE_INDEX,
  RECORD_LINE_START,
  RECORD_PREFIX_START,
  RECORD_SHAPE,
} from '../kernel/layout.js';
import { ByteBuffer } from './byte-buffer.js';
import { readLine } from './general-reader.js';
import type { Heap } from './heap.js';
import { NeedleSearch } from './needle-search.js';
import { PathTree } from './path-tree.js';
import { isKnownPrefix, withoutColour } from './prefix.js';
import { ShapeCache } from './shape-cache.js';
import { SlotReader } from './slot-reader.js';

/** A batch of records should stay in the first-level cache. */
const BATCH_BYTES = 16 * 1024;
const NO_LIMIT = 0x7fffffff;

export interface LineVisitor {
  /** Records of events, from the first up to but not including `end`. */
  events(first: number, end: number): void;
  badLine(record: number): void;
  readonly stopped: boolean;
}

/** Scans whole lines in the kernel's memory, and hands on their records in order. */
export class LineScanner extends PathTree {
  readonly reader: SlotReader;
  readonly needles = new NeedleSearch(this);
  private readonly shapes = new ShapeCache(this);
  /** How many scans have started. */
  scans = 0;
  private anyPrefix = false;
  /** The last one that was allowed. Any digit may stand for another in a prefix, as the time moves on. */
  private lastPrefix: ByteBuffer | undefined;

  constructor(heap: Heap) {
    super(heap);
    this.reader = new SlotReader(heap);
    this.set(CURSOR_MAX_LINE, NO_LIMIT);
  }

  configure(maxLine: number, anyPrefix: boolean): void {
    this.anyPrefix = anyPrefix;
    this.set(CURSOR_MAX_LINE, maxLine);
    this.set(CURSOR_ANY_PREFIX, Number(anyPrefix));
  }

  /** How many lines the last scan passed, and how many of them needles spared it. */
  get lines(): number {
    return this.get(CURSOR_LINES);
  }

  get skipped(): number {
    return this.get(CURSOR_SKIPPED);
  }

  /** The bytes must end with a line end, and the byte after them must not be an LF. */
  scan(start: number, end: number, visitor: LineVisitor): void {
    if (this.capacity === 0) this.allocateRecords(Math.ceil(BATCH_BYTES / this.recordBytes));
    this.scans++;
    this.reader.startScan(start, end);
    this.needles.beforeScan(start, end, this.shapes.pays);
    this.shapes.beforeScan(start, end, this.needles.isOn);
    while (this.get(CURSOR_AT) < end && !visitor.stopped) {
      const last = this.records + this.heap.kernel.scanLines(this.cursor) * this.recordBytes;
      if (this.get(CURSOR_IRREGULAR) > 0) this.visitAroundBadLines(last, visitor);
      else if (last > this.records) visitor.events(this.records, last);
    }
    this.needles.afterScan(end - start);
    this.shapes.afterScan(this.lines - this.skipped);
  }

  private visitAroundBadLines(end: number, visitor: LineVisitor): void {
    let first = this.records;
    for (let record = first; record < end; record += this.recordBytes) {
      if (this.heap.kindAt(record) !== MISSING && this.hasAllowedPrefix(record)) continue;
      if (record > first) visitor.events(first, record);
      if (!visitor.stopped) visitor.badLine(record);
      if (visitor.stopped) return;
      first = record + this.recordBytes;
    }
    if (end > first) visitor.events(first, end);
  }

  private hasAllowedPrefix(record: number): boolean {
    const start = this.fact(record, RECORD_PREFIX_START);
    const end = this.heap.startOf(record);
    if (start === end || this.anyPrefix) return true;
    this.lastPrefix ??= new ByteBuffer(this.heap);
    const last = this.lastPrefix;
    if (last.length === end - start && this.heap.kernel.sameButForDigits(last.start, start, end - start)) return true;
    if (!isKnownPrefix(this.reader.latin1(start, end))) return false;
    last.truncate(0);
    last.appendRange(start, end);
    return true;
  }

  private fact(record: number, offset: number): number {
    return this.heap.words[(record + offset) >> 2];
  }

  /** From 0, within the last scan. */
  lineIndexOf(record: number): number {
    return this.fact(record, RECORD_LINE_INDEX);
  }

  shapeOf(record: number): number {
    return this.fact(record, RECORD_SHAPE);
  }

  prefixOf(record: number): string | null {
    const start = this.fact(record, RECORD_PREFIX_START);
    const end = this.heap.startOf(record);
    return start === end ? null : withoutColour(this.heap.bytes.utf8Slice(start, end)).trim();
  }

  lineLengthOf(record: number): number {
    return this.fact(record, RECORD_LINE_END) - this.fact(record, RECORD_LINE_START);
  }

  /** A copy of the line, with its line end. */
  bytesOf(record: number): Buffer {
    const end = this.fact(record, RECORD_LINE_END);
    const isCrLf = this.heap.bytes[end] === CR && this.heap.bytes[end + 1] === LF;
    return this.heap.copyOut(this.fact(record, RECORD_LINE_START), end + (isCrLf ? 2 : 1));
  }

  causeOf(record: number): string {
    const text = this.heap.bytes.utf8Slice(this.fact(record, RECORD_PREFIX_START), this.fact(record, RECORD_LINE_END));
    const brace = text.indexOf('{');
    const reading = readLine(brace > 0 && isKnownPrefix(text.slice(0, brace)) ? text.slice(brace) : text);
    return 'cause' in reading ? reading.cause : 'not valid JSON';
  }
}
