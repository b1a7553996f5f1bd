import { slotList } from '../batch/batch.js';
import { scopeOver } from '../compile/scope.js';
import { type AnyNeedle, keyNeedle } from '../core/needle.js';
import { keysOfStep } from '../core/path.js';
import type { Environment } from '../functions/signature.js';
import { type Expectation, fieldsOfExpectation, keyOf } from '../plan/expect/expectations.js';
import { upToIndex } from '../plan/expression.js';
import { isSpeltPlainly, MAX_NEEDLES } from '../plan/prefilter/needles.js';
import { type Findings, MOST_SAMPLED_EVENTS, noFindings } from './findings.js';
import { Lookout, type WatchedAccess } from './lookout.js';

const SAMPLE_BYTES = 256 * 1024;

/** A key that every line with a value for the expectation has. */
function keyOfEveryValue(expectation: Expectation): string | undefined {
  const steps = fieldsOfExpectation(expectation).flatMap((field) => upToIndex(field).path);
  return steps.flatMap(keysOfStep).at(-1);
}

/** One thread's watch over one kind of row. It must be shown every batch before any filter is. */
export class Watch {
  private readonly lookouts: readonly Lookout[];
  private active: readonly Lookout[];
  /** Those that only a value other than a number could interest, by their slots. The kernel checks for one. */
  private readonly settled: (readonly [offset: number, lookout: Lookout])[] = [];
  private settledSlots = 0;
  private sample: string[] = [];
  private sampled = { events: 0, bytes: 0 };

  /** `place` tells the watches of one plan apart, and is the same on every thread. */
  constructor(
    expectations: readonly Expectation[],
    private readonly access: WatchedAccess,
    environment: Environment,
    private readonly place: string | number = 0,
  ) {
    const scope = scopeOver(access, environment);
    this.lookouts = expectations.map((expectation) => new Lookout(expectation, access, scope));
    this.active = this.lookouts;
  }

  private get pending(): Lookout[] {
    return this.active.filter((lookout) => lookout.needsEveryLine);
  }

  /** Gives true if `widen` would now add less. */
  look(first: number, end: number): boolean {
    const { heap, recordBytes } = this.access.layout;
    if (this.settledSlots && !heap.kernel.holdOnlyNumbers(first, end, recordBytes, this.settledSlots))
      for (const [, lookout] of this.settled) lookout.look(first, end);
    return this.active.length > 0 && first < end && this.lookClosely(first, end);
  }

  private lookClosely(first: number, end: number): boolean {
    const { settled } = this;
    const { heap } = this.access.layout;
    const [before, settledBefore] = [this.pending, settled.length];
    this.active = this.active.filter((lookout) => {
      if (!lookout.look(first, end)) return false;
      const offset = lookout.settledOffset;
      if (offset !== undefined) settled.push([offset, lookout]);
      return offset === undefined;
    });
    if (settled.length > settledBefore) {
      heap.kernel.release(this.settledSlots);
      this.settledSlots = slotList(
        heap,
        settled.map(([offset]) => offset),
      );
    }
    if (before.some(({ needsEveryLine, expectation }) => needsEveryLine && expectation.check.kind === 'present'))
      this.keep(first, end);
    return before.some((lookout) => !lookout.needsEveryLine);
  }

  private keep(first: number, end: number): void {
    const { heap, reader, recordBytes } = this.access.layout;
    const { sampled } = this;
    for (let record = first; record < end; record += recordBytes) {
      if (sampled.bytes >= SAMPLE_BYTES || sampled.events++ >= MOST_SAMPLED_EVENTS) return;
      const length = heap.lengthOf(record);
      sampled.bytes += length;
      if (length > 0 && length < SAMPLE_BYTES) this.sample.push(reader.text(record, 'utf8'));
    }
  }

  /** Widens lists of needles, so that no line is skipped that could change a verdict. */
  widen(needles: readonly AnyNeedle[]): AnyNeedle[] {
    const keys = [...new Set(this.pending.map(({ expectation }) => keyOfEveryValue(expectation)))];
    const plainKeys = keys.filter((key) => key !== undefined).filter(isSpeltPlainly);
    if (plainKeys.length < keys.length) return [];
    return needles
      .map((anyOf) => [...anyOf, ...plainKeys.map((key) => keyNeedle(key))])
      .filter((anyOf) => anyOf.length <= MAX_NEEDLES);
  }

  /** What it has seen since it was last asked, if anything. */
  take(): Findings | undefined {
    const findings = { ...noFindings(), sample: this.sample };
    this.sample = [];
    for (const lookout of this.lookouts) {
      const tally = lookout.examiner.take();
      if (tally) findings.tallies.set(`${this.place} ${keyOf(lookout.expectation)}`, tally);
    }
    return findings.tallies.size > 0 || findings.sample.length > 0 ? findings : undefined;
  }
}
