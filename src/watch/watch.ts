// Watches records in the kernel's memory. Where it can, it has the kernel pass over values that need no decoding.

import { slotList } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import { closureOf } from '../compile/closures.js';
import { type Evaluate, type Scope, scopeOver } from '../compile/scope.js';
import { OPEN_LIST } from '../core/ascii.js';
import { toJson } from '../core/json.js';
import { type AnyNeedle, keyNeedle } from '../core/needle.js';
import { MISSING, NULL, NUMBER, SEEN_SHAPES_BITS } from '../kernel/layout.js';
import { baseOf } from '../plan/catalog.js';
import type { Expectation } from '../plan/expect/checks.js';
import { coversAllEvents, isOfValues, keyOf, lastKeyOf } from '../plan/expect/expectations.js';
import { resultsOf } from '../plan/expect/requirements.js';
import { type Expr, type Field, upToIndex } from '../plan/expression.js';
import { isSpeltPlainly, MAX_NEEDLES } from '../plan/prefilter/needles.js';
import { fixedOffset, type Locate } from '../scan/locate.js';
import { MemberScanner } from '../scan/member-scanner.js';
import { type Findings, mergeTally } from './findings.js';
import { Monitor, meets } from './monitor.js';

const LONGEST_LINE_END = 2;

/** Looks at the records from `first` to `end`. */
type BatchCheck = (first: number, end: number) => void;

/** A text that holds all these events. One search of it is much quicker than one of each. */
function textAround({ heap, recordBytes }: Layout, first: number, end: number): string {
  const runs: string[] = [];
  for (let record = first, from = heap.startOf(first); record < end; record += recordBytes) {
    const to = heap.startOf(record) + heap.lengthOf(record);
    const next = record + recordBytes < end ? heap.startOf(record + recordBytes) : -1;
    if (next >= to && next - to <= LONGEST_LINE_END) continue;
    runs.push(heap.bytes.latin1Slice(from, to));
    from = next;
  }
  return runs.join('');
}

/** Looks for a field. Until it is found, it samples the rows, so that a message can name what was meant. */
function presenceCheck(monitor: Monitor<number>, field: Field, layout: Layout, scope: Scope<number>): BatchCheck {
  // An index past a list's end is no mistake in the name.
  const find = layout.access.locate(upToIndex(field));
  const base = field.column === undefined ? undefined : closureOf(baseOf(field), scope);
  const { check } = monitor.expectation;
  // Most sources of a join rightly lack a bare name, so their text is not searched for other spellings of it.
  const searchesText = !base && !(check.kind === 'present' && check.inAnySource);
  return (first, end) => {
    const { heap, reader, recordBytes } = layout;
    let record = first;
    while (record < end && heap.kindAt(find(record)) === MISSING) record += recordBytes;
    if (monitor.note(record < end ? null : undefined)) return;
    if (!monitor.wantsSample && !(searchesText && monitor.keyPattern?.test(textAround(layout, first, end)))) return;
    for (record = first; record < end; record += recordBytes)
      monitor.sample(base ? toJson(base(record) ?? null) : reader.text(record, 'utf8'));
  };
}

/** Checks one value of each shape, and assumes that others of that shape pass too. So messages say "at least". */
function shapeCheck(monitor: Monitor<number>, field: Field, layout: Layout): BatchCheck {
  const { heap, reader } = layout;
  const { check } = monitor.expectation;
  const find: Locate = layout.access.locate(field);
  const offset = layout.offsetOf(field);
  const passesNumbers = meets(check, 1) === true;
  let seenShapes = 0;
  /** `first` is the slot of `record`. */
  const lookAtSlots = (record: number, first: number, end: number, step: number) => {
    seenShapes ||= heap.kernel.allocateZeroed(4 << SEEN_SHAPES_BITS);
    for (let slot = first; slot < end; slot += step) {
      const lastSkipped = passesNumbers && monitor.tally.isMet ? NUMBER : NULL;
      slot = heap.kernel.nextUnseenShape(seenShapes, slot, end, step, lastSkipped, Number(check.kind === 'one order'));
      if (slot >= end) break;
      monitor.weight = layout.weightOf(record + slot - first);
      if (monitor.note(reader.value(slot)) !== false || check.kind !== 'readable')
        heap.kernel.markShapeSeen(seenShapes, slot);
    }
  };
  return (first, end) => {
    if (offset !== undefined) return lookAtSlots(first, first + offset, end, layout.recordBytes);
    for (let record = first; record < end; record += layout.recordBytes) {
      const slot = find(record);
      lookAtSlots(record, slot, slot + 1, 1);
    }
  };
}

/** If these are all numbers, so is the expression. */
function termsOf(expr: Expr): Expr[] {
  return resultsOf(expr).flatMap((result) =>
    result.kind === 'arithmetic'
      ? result.operands.flatMap(termsOf)
      : result.kind === 'call' && (result.name === 'least' || result.name === 'greatest')
        ? result.args.flatMap(termsOf)
        : result,
  );
}

/** Once a check that numbers meet has been met, records in which its fields hold only numbers can be passed over. */
function skippingNumbers(monitor: Monitor<number>, layout: Layout, look: BatchCheck): BatchCheck {
  const { subject, check } = monitor.expectation;
  if (meets(check, 1, 1) !== true) return look;
  const results = [subject, ...(check.kind === 'paired' ? [check.other] : [])].flatMap(termsOf);
  const offsets = results.map((result) => (result.kind === 'field' ? layout.offsetOf(result) : undefined));
  if (!offsets.every((offset) => offset !== undefined)) return look;
  let slots = 0;
  return (first, end) => {
    const { heap, recordBytes } = layout;
    slots ||= slotList(heap, offsets);
    if (!monitor.tally.isMet || !heap.kernel.holdOnlyNumbers(first, end, recordBytes, slots)) look(first, end);
  };
}

/** As `skippingNumbers`, for fields of the elements of one list, as in `sum(items[*].qty)`. */
function skippingNumberLists(monitor: Monitor<number>, layout: Layout, look: BatchCheck): BatchCheck {
  const { subject, loops, check } = monitor.expectation;
  const [{ over, variable }] = loops;
  const wantsNumber = check.kind === 'readable' && check.readings.includes('number');
  if (!wantsNumber || loops.length > 1 || over.kind !== 'field') return look;
  const { heap } = layout;
  const scanner = new MemberScanner(heap);
  const offsets = termsOf(subject).map((term) =>
    term.kind === 'field' && term.variable === variable ? fixedOffset(scanner, term.path) : undefined,
  );
  if (!offsets.every((offset) => offset !== undefined)) return look;
  const find = layout.access.locate(over);
  const slots = slotList(heap, offsets);
  const holdsOnlyNumbers = (list: number) => {
    if (scanner.bracketOf(list) !== OPEN_LIST) return false;
    if (heap.kernel.isNumberList(heap.startOf(list))) return true;
    scanner.open(list);
    const { records, recordBytes } = scanner;
    for (let count = scanner.nextBatch(); count > 0; count = scanner.nextBatch())
      if (!heap.kernel.holdOnlyNumbers(records, records + count * recordBytes, recordBytes, slots)) return false;
    return true;
  };
  return (first, end) => {
    for (let record = first; record < end; record += layout.recordBytes)
      if (!monitor.tally.isMet || !holdsOnlyNumbers(find(record))) look(record, record + layout.recordBytes);
  };
}

function batchCheckOf(monitor: Monitor<number>, layout: Layout, scope: Scope<number>): BatchCheck {
  const { subject, loops, check } = monitor.expectation;
  const field = subject.kind === 'field' && loops.length === 0 && check.kind !== 'paired' ? subject : undefined;
  if (field && check.kind === 'present') return presenceCheck(monitor, field, layout, scope);
  const byShape = field && shapeCheck(monitor, field, layout);
  const skipping = loops.length > 0 ? skippingNumberLists : skippingNumbers;
  return skipping(monitor, layout, (first, end) => {
    const checksEach = !byShape && isOfValues(check);
    let record = first;
    for (; record < end && (checksEach || (monitor.isAtStart && monitor.isOpen)); record += layout.recordBytes) {
      monitor.weight = layout.weightOf(record);
      monitor.check(record);
    }
    if (record < end && monitor.isOpen) byShape?.(record, end);
  });
}

/** While this holds, no line with its field may be skipped. */
function needsEveryLine({ tally, expectation }: Monitor<number>): boolean {
  const { check, onlyWarns } = expectation;
  return (
    !tally.isMet && (check.kind === 'present' || (isOfValues(check) && !onlyWarns && coversAllEvents(expectation)))
  );
}

/** What an expression is known to give for some events: nothing, since they lack its fields, or only one kind of value. */
export type KnownValues = 'none' | 'numbers' | 'times' | 'any';

/** Whether every value that the check would see is sure to meet it. */
function isSureToMeet({ subject, loops, check }: Expectation, known: (expr: Expr) => KnownValues): boolean {
  if (loops.length > 0) return false;
  if (check.kind === 'readable' && check.readings.includes('time') && known(subject) === 'times') return true;
  const terms = [subject, ...(check.kind === 'paired' ? [check.other] : [])].flatMap(termsOf);
  const isNumber = (term: Expr) => term.kind === 'constant' || ['numbers', 'none'].includes(known(term));
  return meets(check, 1, 1) === true && terms.every(isNumber);
}

/** Checks the expectations of one `watch` node, on one thread. */
export class Watcher {
  private readonly monitors: readonly Monitor<number>[];
  private open: readonly (readonly [Monitor<number>, BatchCheck])[];
  private pending: readonly Monitor<number>[];

  /** `place` tells the watches of one plan apart, and is the same on every thread. */
  constructor(
    expectations: readonly Expectation[],
    layout: Layout,
    private readonly place: string,
  ) {
    const scope = scopeOver(layout.access, layout.context);
    const distinct = new Map(expectations.toReversed().map((one) => [keyOf(one), one]));
    this.monitors = [...distinct.values()].reverse().map((one) => {
      const isComputed = isOfValues(one.check) && one.subject.kind !== 'field';
      const compile = (expr: Expr): Evaluate<number> => layout.compiler.value('watch', expr);
      return new Monitor(one, scope, isComputed ? compile : undefined);
    });
    this.open = this.monitors.map((monitor) => [monitor, batchCheckOf(monitor, layout, scope)]);
    this.pending = this.monitors.filter(needsEveryLine);
  }

  /** Checks these records. Gives true if fewer lines are now needed, so that the needles can be narrowed. */
  look(first: number, end: number): boolean {
    if (first >= end) return false;
    let hasClosed = false;
    for (const [monitor, look] of this.open) {
      look(first, end);
      hasClosed ||= !monitor.isOpen;
    }
    if (hasClosed) this.open = this.open.filter(([monitor]) => monitor.isOpen);
    if (this.pending.every(needsEveryLine)) return false;
    this.pending = this.pending.filter(needsEveryLine);
    return true;
  }

  get isOpen(): boolean {
    return this.open.length > 0;
  }

  /** Takes these expectations as met, since that is known without looking at any event. */
  settle(isMet: (expectation: Expectation) => boolean): void {
    for (const monitor of this.monitors) if (!monitor.tally.isMet && isMet(monitor.expectation)) monitor.note(null);
    this.open = this.open.filter(([monitor]) => monitor.isOpen);
    this.pending = this.pending.filter(needsEveryLine);
  }

  /**
   * Whether it must see some events that are about to be skipped. `seesAll` says that a scan of their text would show
   * it every one of them, and not only those that it needs for a verdict.
   */
  needs(known: (expr: Expr) => KnownValues, seesAll: boolean): boolean {
    return this.open.some(([monitor]) => {
      const { expectation, tally } = monitor;
      if (!monitor.isOpen || !(seesAll || needsEveryLine(monitor))) return false;
      if (tally.isMet && (!isOfValues(expectation.check) || isSureToMeet(expectation, known))) return false;
      return known(expectation.loops.at(0)?.over ?? expectation.subject) !== 'none';
    });
  }

  /** Widens lists of needles, so that no line is skipped that could change a verdict. */
  widen(needles: readonly AnyNeedle[]): AnyNeedle[] {
    const added = new Map<string, AnyNeedle[number]>();
    for (const { expectation } of this.pending) {
      const key = lastKeyOf(expectation);
      if (key === undefined || !isSpeltPlainly(key)) return [];
      const inAnyCase = { ...keyNeedle(key.replace(/[A-Z]/g, (letter) => letter.toLowerCase())), ignoresCase: true };
      if (expectation.check.kind === 'present') added.set(key, inAnyCase);
      else if (!added.has(key)) added.set(key, keyNeedle(key));
    }
    return needles.map((anyOf) => [...anyOf, ...added.values()]).filter((anyOf) => anyOf.length <= MAX_NEEDLES);
  }

  /** Adds what it has seen since it was last asked. */
  report(report: { findings?: Findings }): void {
    for (const monitor of this.monitors) {
      const tally = monitor.take();
      if (!tally) continue;
      const { check } = tally.expectation;
      // A bare name of a join is found once any source has it, so all its watches share one tally.
      const place = check.kind === 'present' && check.inAnySource ? '' : this.place;
      report.findings ??= new Map();
      mergeTally(report.findings, `${place} ${keyOf(tally.expectation)}`, tally);
    }
  }
}
