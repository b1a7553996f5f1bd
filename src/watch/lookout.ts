// Watches scanned records for one expectation, at a cost that falls to next to nothing once its outcome is clear.
//
// When its examiner has seen enough, only the count of misses is open, which is given as "at least". So a value that
// is shaped like one that passed is taken to pass too, and is never decoded.

import type { FieldAccess, Scope } from '../compile/scope.js';
import { FAMILIAR_TABLE_BITS, MISSING, NULL, NUMBER } from '../kernel/layout.js';
import type { Expectation } from '../plan/expect/expectations.js';
import type { Field } from '../plan/expression.js';
import { upToIndex } from '../plan/expression.js';
import type { Heap } from '../scan/heap.js';
import type { Locate } from '../scan/locate.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { Examiner } from './examiner.js';

/** Records that lie one after another in a heap. */
export interface WatchedAccess extends FieldAccess<number> {
  readonly layout: {
    readonly heap: Heap;
    readonly reader: SlotReader;
    readonly recordBytes: number;
    offsetOf(field: Field): number | undefined;
  };
  locate(field: Field): Locate;
}

export class Lookout {
  readonly examiner: Examiner<number>;
  /** For a subject that is a plain field. */
  private readonly find: Locate | undefined;
  /** Where that lies in every record, if it has one place. */
  private readonly offset: number | undefined;
  private readonly passesNumbers: boolean;
  private familiar = 0;

  constructor(
    readonly expectation: Expectation,
    private readonly access: WatchedAccess,
    scope: Scope<number>,
  ) {
    const { subject, loops, check } = expectation;
    this.examiner = new Examiner(expectation, scope);
    const field = subject.kind === 'field' && loops.length === 0 ? subject : undefined;
    // An index past a list's end is no slip of the name.
    this.find = field && access.locate(check.kind === 'present' ? upToIndex(field) : field);
    this.offset = field && check.kind !== 'present' ? access.layout.offsetOf(field) : undefined;
    this.passesNumbers = this.examiner.judge(1) === true;
  }

  /** While this holds, no line with its field may be skipped. */
  get needsEveryLine(): boolean {
    return !this.examiner.isMet && (this.examiner.isDecisive || this.expectation.check.kind === 'present');
  }

  /** Once it has nothing left to learn from numbers: where its slot lies in a record. */
  get settledOffset(): number | undefined {
    const { examiner } = this;
    return this.passesNumbers && examiner.isMet && !examiner.wantsEvents ? this.offset : undefined;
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
    const { recordBytes } = this.access.layout;
    if (this.offset !== undefined) this.skimSlots(first + this.offset, end, recordBytes);
    else {
      for (let record = first; record < end; record += recordBytes) {
        const slot = find(record);
        this.skimSlots(slot, slot + 1, 1);
      }
    }
  }

  private skimSlots(first: number, end: number, step: number): void {
    const { heap, reader } = this.access.layout;
    const { examiner } = this;
    const { kind } = this.expectation.check;
    this.familiar ||= heap.kernel.allocateZeroed(4 << FAMILIAR_TABLE_BITS);
    for (let slot = first; slot < end; slot += step) {
      const lastSkipped = this.passesNumbers && examiner.isMet ? NUMBER : NULL;
      slot = heap.kernel.nextUnfamiliar(this.familiar, slot, end, step, lastSkipped, Number(kind === 'one order'));
      if (slot < end && (examiner.note(reader.value(slot)) !== false || kind !== 'readable'))
        heap.kernel.makeFamiliar(this.familiar, slot);
    }
  }
}
