// Watches for one expectation, at a cost that falls to next to nothing once its outcome is clear.
//
// The first events are all judged. So is every later one while no value has met a decisive expectation. After that
// only the count of misses is open, which is given as "at least": a value that is shaped like one that passed (its
// length, and the high bits of its first and last bytes, which are alike for all digits) is taken to pass too.

import { closureOf } from '../compile/closures.js';
import { nestLoops } from '../compile/loops.js';
import type { FieldAccess, Scope } from '../compile/scope.js';
import { toJson } from '../core/json.js';
import { detached, isList, isObject, type Value } from '../core/value.js';
import { KIND_MASK, MISSING, NULL, NUMBER } from '../kernel/layout.js';
import { type Expectation, isDecisive } from '../plan/expectations.js';
import { type Expr, type Field, isEventField } from '../plan/expression.js';
import type { Heap } from '../scan/heap.js';
import type { SlotReader } from '../scan/slot-reader.js';
import type { Example, Tally } from './findings.js';
import { type Judge, judgeOf } from './judges.js';

/** Records that lie one after another in a heap. */
export interface WatchedAccess extends FieldAccess<number> {
  readonly scanner: { readonly heap: Heap; readonly reader: SlotReader; readonly recordBytes: number };
  locate(field: Field): (record: number) => number;
}

const FIRST_EVENTS = 1024;
const SHAPE_BITS = 8;
const HIGH_BITS = 0xf0f0f0f0 | 0;
const LONGEST_EXAMPLE = 60;

function shortened(text: string): string {
  return detached(text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE).toWellFormed()}...` : text);
}

function exampleOf(value: Value, other: Value): Example {
  const texts = (other === undefined ? [value] : [value, other]).map((part) => shortened(toJson(part)));
  const small = typeof value === 'string' ? shortened(value) : isList(value) ? [] : isObject(value) ? {} : value;
  return { value: small, text: texts.join(' and ') };
}

/** An index past a list's end is no slip of the name. */
function upToIndex(field: Field): Field {
  const end = field.path.findIndex((step) => step.kind === 'index');
  return end < 0 ? field : { ...field, path: field.path.slice(0, end) };
}

export class Lookout {
  isMet = false;
  /** Until it is met, no line with its field may be skipped. */
  readonly needsEveryLine: boolean;
  private misses = 0;
  private example: Example | undefined;
  private hasNews = false;
  private events = 0;
  private readonly judge: Judge;
  private readonly passesNumbers: boolean;
  /** For a subject that is a plain field. */
  private readonly find: ((record: number) => number) | undefined;
  private readonly hasFixedSlot: boolean;
  private readonly examine: (record: number) => unknown;
  private shapes: Int32Array | undefined;

  constructor(
    readonly expectation: Expectation,
    private readonly access: WatchedAccess,
    scope: Scope<number>,
  ) {
    const { subject, loops, check } = expectation;
    this.judge = judgeOf(check);
    this.needsEveryLine = check.kind === 'present' || isDecisive(expectation);
    this.passesNumbers = check.kind !== 'paired' && this.judge(1) === true;
    const field = subject.kind === 'field' && loops.length === 0 && check.kind !== 'paired' ? subject : undefined;
    this.find = field && access.locate(check.kind === 'present' ? upToIndex(field) : field);
    this.hasFixedSlot = field !== undefined && isEventField(field) && field.path.every((step) => step.kind === 'key');
    const compile = (expr: Expr) => closureOf(expr, scope);
    const [value, other] = [
      field ? () => null : compile(subject),
      check.kind === 'paired' ? compile(check.other) : undefined,
    ];
    const examine = (record: number) => {
      this.note(value(record), other?.(record));
      return false;
    };
    this.examine = loops.length === 0 ? examine : nestLoops(loops, examine, scope, compile);
  }

  /** Gives false once further events could tell it nothing. */
  look(first: number, end: number): boolean {
    const { find } = this;
    const { kind } = this.expectation.check;
    const step = this.access.scanner.recordBytes;
    if (find && kind === 'present') return this.lookForField(first, end, step, find);
    const countsMisses = find !== undefined && (kind === 'readable' || kind === 'one order');
    const stopsWhenMet = kind === 'same type' || kind === 'found' || kind === 'same case';
    let record = first;
    for (; record < end && (this.events < FIRST_EVENTS || (this.needsEveryLine && !this.isMet)); record += step) {
      if (stopsWhenMet && this.isMet) return false;
      this.events++;
      if (find) this.note(this.access.scanner.reader.value(find(record)), undefined);
      else this.examine(record);
    }
    const goesOn = countsMisses || (find !== undefined && kind === 'same type' && !this.isMet);
    if (goesOn && record < end) this.skim(record, end, step, find);
    return goesOn || record === end;
  }

  private lookForField(first: number, end: number, step: number, find: (record: number) => number): boolean {
    const { heap } = this.access.scanner;
    for (let record = first; record < end && !this.isMet; record += step)
      this.isMet = heap.kindAt(find(record)) !== MISSING;
    this.hasNews ||= this.isMet || this.events++ === 0;
    return !this.isMet;
  }

  private skim(first: number, end: number, step: number, find: (record: number) => number): void {
    const { heap, reader } = this.access.scanner;
    const { hasFixedSlot } = this;
    const lastSkipped = this.passesNumbers && this.isMet ? NUMBER : NULL;
    const countsAll = this.expectation.check.kind === 'readable';
    const offset = find(first) - first;
    this.shapes ??= new Int32Array(1 << SHAPE_BITS);
    const { shapes } = this;
    for (let record = first; record < end; record += step) {
      const slot = hasFixedSlot ? record + offset : find(record);
      const head = heap.words[slot >> 2];
      if ((head & KIND_MASK) <= lastSkipped) continue;
      const start = heap.startOf(slot);
      const length = heap.lengthOf(slot);
      const opening = length < 4 ? heap.bytes[start] : heap.view.getInt32(start, true);
      const closing = length < 4 ? 0 : heap.view.getInt32(start + length - 4, true);
      const shape =
        Math.imul(Math.imul((opening & HIGH_BITS) | ((closing & HIGH_BITS) >>> 4), 0x9e3779b1) + head, 0x85ebca6b) | 1;
      if (shapes[shape >>> (32 - SHAPE_BITS)] === shape) continue;
      const verdict = this.note(reader.value(slot), undefined);
      if (verdict === true || !countsAll) shapes[shape >>> (32 - SHAPE_BITS)] = shape;
    }
  }

  private note(value: Value, other: Value): boolean | undefined {
    const verdict = this.judge(value, other);
    if (verdict === false) {
      this.misses++;
      this.example ??= exampleOf(value, other);
    }
    this.hasNews ||= verdict === false || (verdict === true && !this.isMet);
    this.isMet ||= verdict === true;
    return verdict;
  }

  /** What it has seen since it was last asked, if anything. */
  take(): Tally | undefined {
    if (!this.hasNews) return undefined;
    const { expectation, isMet, misses, example } = this;
    this.hasNews = false;
    this.misses = 0;
    return { expectation, isMet, misses, example };
  }
}
