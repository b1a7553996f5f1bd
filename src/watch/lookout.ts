// Watches scanned records for one expectation, at a cost that falls to next to nothing once its outcome is clear.
//
// When its examiner has seen enough, only the count of misses is open, which is given as "at least". So a value that
// is shaped like one that passed (its length, and the high bits of its bytes, which are alike for all digits) is taken
// to pass too, and is never decoded.

import type { FieldAccess, Scope } from '../compile/scope.js';
import { KIND_MASK, MISSING, NULL, NUMBER } from '../kernel/layout.js';
import type { Expectation } from '../plan/expectations.js';
import { type Field, isEventField } from '../plan/expression.js';
import type { Heap } from '../scan/heap.js';
import type { Locate } from '../scan/locate.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { Examiner } from './examiner.js';

/** Records that lie one after another in a heap. */
export interface WatchedAccess extends FieldAccess<number> {
  readonly layout: { readonly heap: Heap; readonly reader: SlotReader; readonly recordBytes: number };
  locate(field: Field): Locate;
}

const SHAPE_BITS = 8;
const HIGH_BITS = 0xf0f0f0f0 | 0;
/** A shape has this many of a value's first bytes, and its last four. */
const OPENING_BYTES = 12;
const SHORTEST_CLOCK_TIME = '"yyyy-MM-dd HH:mm:ss"'.length;

/** An index past a list's end is no slip of the name. */
export function upToIndex(field: Field): Field {
  const end = field.path.findIndex((step) => step.kind === 'index');
  return end < 0 ? field : { ...field, path: field.path.slice(0, end) };
}

function shapeOf({ bytes, view }: Heap, head: number, start: number, length: number): number {
  const last = start + length - 4;
  let shape = head + (length < 4 ? bytes[start + (length >> 1)] << 24 : view.getInt32(last, true) & HIGH_BITS);
  for (let at = start; at < last && at < start + OPENING_BYTES; at += 4)
    shape = Math.imul(shape ^ (shape >>> 15), 0x9e3779b1) ^ (view.getInt32(at, true) & HIGH_BITS);
  return Math.imul(shape ^ (shape >>> 15), 0x85ebca6b) | 1;
}

export class Lookout {
  readonly examiner: Examiner<number>;
  /** For a subject that is a plain field. */
  private readonly find: Locate | undefined;
  private readonly hasFixedSlot: boolean;
  private readonly passesNumbers: boolean;
  private shapes: Int32Array | undefined;

  constructor(
    readonly expectation: Expectation,
    private readonly access: WatchedAccess,
    scope: Scope<number>,
  ) {
    const { subject, loops, check } = expectation;
    this.examiner = new Examiner(expectation, scope);
    const field = subject.kind === 'field' && loops.length === 0 ? subject : undefined;
    this.find = field && access.locate(check.kind === 'present' ? upToIndex(field) : field);
    this.hasFixedSlot = field !== undefined && isEventField(field) && field.path.every((step) => step.kind === 'key');
    this.passesNumbers = this.examiner.judge(1) === true;
  }

  /** While this holds, no line with its field may be skipped. */
  get needsEveryLine(): boolean {
    return !this.examiner.isMet && (this.examiner.isDecisive || this.expectation.check.kind === 'present');
  }

  /** Once it has nothing left to learn from numbers: where its slot lies in a record, of which this is one. */
  offsetIfSettled(record: number): number | undefined {
    const { find, examiner } = this;
    const isSettled = this.hasFixedSlot && this.passesNumbers && examiner.isMet && !examiner.wantsEvents;
    const offset = find && isSettled ? find(record) - record : -1;
    return offset > 0 && offset < this.access.layout.recordBytes ? offset : undefined;
  }

  /** Gives false once further events could tell it nothing. */
  look(first: number, end: number): boolean {
    const { find, examiner } = this;
    const { kind } = this.expectation.check;
    const { heap, recordBytes } = this.access.layout;
    let record = first;
    if (find && kind === 'present') {
      while (record < end && heap.kindAt(find(record)) === MISSING) record += recordBytes;
      return !examiner.note(record < end ? null : undefined);
    }
    for (; record < end && examiner.wantsEvents; record += recordBytes) examiner.examine(record);
    const skims = find && (kind === 'readable' || kind === 'one order' || (kind === 'same type' && !examiner.isMet));
    if (skims && record < end) this.skim(record, end, find);
    return skims || examiner.wantsEvents;
  }

  private skim(first: number, end: number, find: Locate): void {
    const { heap, reader, recordBytes } = this.access.layout;
    const { hasFixedSlot, examiner } = this;
    const lastSkipped = this.passesNumbers && examiner.isMet ? NUMBER : NULL;
    const countsAll = this.expectation.check.kind === 'readable';
    const offset = find(first) - first;
    this.shapes ??= new Int32Array(1 << SHAPE_BITS);
    const { shapes } = this;
    // A log's times have one length and one year, so most need no hashing.
    let lastLongHead = 0;
    let lastLongOpening = 0;
    for (let record = first; record < end; record += recordBytes) {
      const slot = hasFixedSlot ? record + offset : find(record);
      const head = heap.words[slot >> 2];
      if ((head & KIND_MASK) <= lastSkipped) continue;
      const start = heap.startOf(slot);
      if (head === lastLongHead && heap.view.getInt32(start, true) === lastLongOpening) continue;
      const length = heap.lengthOf(slot);
      const shape = shapeOf(heap, head, start, length);
      const cell = shape >>> (32 - SHAPE_BITS);
      if (shapes[cell] !== shape && examiner.note(reader.value(slot)) === false && countsAll) continue;
      shapes[cell] = shape;
      if (length < SHORTEST_CLOCK_TIME) continue;
      lastLongHead = head;
      lastLongOpening = heap.view.getInt32(start, true);
    }
  }
}
