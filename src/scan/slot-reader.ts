import { parseJson } from '../core/json.js';
import { parseNumber } from '../core/number.js';
import type { Value } from '../core/value.js';
import { LETTER_F, LETTER_T } from './ascii.js';
import { ByteBuffer } from './byte-buffer.js';
import type { Heap } from './heap.js';
import { ASCII_STRING, CONTAINER, MISSING, NULL, NUMBER, OTHER_SCALAR, SLOT_NUMBER, UTF8_STRING } from './layout.js';

/** Small enough for V8's young generation, where a string that dies soon costs almost nothing. */
const WINDOW_BYTES = 8192;

/** Turns slots into values. */
export class SlotReader {
  // Making a string costs a call into Node, so ASCII strings are cut from one string of the bytes ahead.
  private window = '';
  private windowStart = 0;
  private windowEnd = 0;
  private readonly scratch: ByteBuffer;

  constructor(private readonly heap: Heap) {
    this.scratch = new ByteBuffer(heap);
  }

  /** To be called whenever the bytes that slots point to have changed. */
  forget(): void {
    this.windowStart = 0;
    this.windowEnd = 0;
  }

  value(slot: number): Value {
    const { heap } = this;
    const kind = heap.kindAt(slot);
    if (kind === NUMBER) return heap.doubles[(slot + SLOT_NUMBER) >> 3];
    if (kind !== ASCII_STRING) return kind === MISSING ? undefined : this.rarerValue(slot, kind);
    const start = heap.startOf(slot);
    return this.latin1(start + 1, start + heap.lengthOf(slot) - 1);
  }

  /** The value as a double, or NaN unless it is plainly one or a string that spells one. */
  double(slot: number): number {
    const { heap } = this;
    const kind = heap.kindAt(slot);
    if (kind === NUMBER) return heap.doubles[(slot + SLOT_NUMBER) >> 3];
    return kind === ASCII_STRING ? heap.kernel.spelledDouble(slot) : Number.NaN;
  }

  /** The value's JSON text, as it is written to the output. */
  text(slot: number, encoding: 'utf8' | 'latin1'): string {
    this.scratch.truncate(0);
    this.heap.kernel.appendValue(this.scratch.address, slot);
    return this.heap.bytes.toString(encoding, this.scratch.start, this.scratch.end);
  }

  latin1(start: number, end: number): string {
    if (end > this.windowEnd || start < this.windowStart) return this.outsideWindow(start, end);
    return this.window.substring(start - this.windowStart, end - this.windowStart);
  }

  private outsideWindow(start: number, end: number): string {
    const { bytes } = this.heap;
    if (start < this.windowStart || end - start > WINDOW_BYTES / 4) return bytes.latin1Slice(start, end);
    this.windowStart = start;
    this.windowEnd = Math.min(start + WINDOW_BYTES, bytes.length);
    this.window = bytes.latin1Slice(start, this.windowEnd);
    return this.window.substring(0, end - start);
  }

  private rarerValue(slot: number, kind: number): Value {
    if (kind === NULL) return null;
    const { heap, scratch } = this;
    const start = heap.startOf(slot);
    const end = start + heap.lengthOf(slot);
    if (kind === UTF8_STRING) return heap.bytes.utf8Slice(start + 1, end - 1);
    if (kind === CONTAINER) return parseJson(heap.bytes.utf8Slice(start, end));
    if (kind === OTHER_SCALAR) {
      const first = heap.bytes[start];
      return first === LETTER_T ? true : first === LETTER_F ? false : parseNumber(this.latin1(start, end));
    }
    scratch.truncate(0);
    const isWellFormed = heap.kernel.appendUnescaped(scratch.address, slot);
    return isWellFormed
      ? heap.bytes.utf8Slice(scratch.start, scratch.end)
      : JSON.parse(heap.bytes.utf8Slice(start, end));
  }
}
