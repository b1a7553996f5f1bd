// Gives each scanned event its time, or that of the event before it, and keeps those within --since and --until.
//
// The event before may belong to another thread's task. So each task publishes its last time for the next task of its
// input, which waits for that only if its own first event has no time. Threads run their tasks in order, so the earliest
// unfinished task never waits.
import { setDouble } from '../batch/arena.js';
import type { Batch, Emit } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import type { Evaluate } from '../compile/scope.js';
import { RunError } from '../core/errors.js';
import { compareInstants, Instant, isInTimeRange } from '../core/instant.js';
import { inZones } from '../core/query-zones.js';
import { isRepeatedLater, UTC } from '../core/zone.js';
import { columnField } from '../plan/catalog.js';
import type { Own } from '../plan/physical/pipeline.js';
import type { EventTime } from '../plan/tree.js';
import { type FieldFinder, timeFinder, timeInPrefix } from '../view/field-finder.js';
import { emitPassing } from './filter.js';
import type { TaskReport, TimesSeen } from './operator.js';

/** The time of the events that come before an input's first time. */
const BEFORE_ANY_TIME = -Number.MAX_SAFE_INTEGER;
/** A waiting thread gets no messages, so it needs a timeout in case the other thread has died. */
const LONGEST_WAIT_MS = 120_000;

/** The last times of a task and of the one before it. Each buffer has a flag that it is set, then ms and nanoseconds. */
export interface LastTimes {
  readonly previous: SharedArrayBuffer | undefined;
  readonly own: SharedArrayBuffer;
}

export function lastTimesAfter(earlier: LastTimes | undefined): LastTimes {
  return { previous: earlier?.own, own: new SharedArrayBuffer(3 * Float64Array.BYTES_PER_ELEMENT) };
}

export function noTimes(): TimesSeen {
  return { events: 0, kept: 0, earliest: Infinity, latest: -Infinity };
}

export function mergeTimes(a: TimesSeen, b: TimesSeen): TimesSeen {
  return {
    events: a.events + b.events,
    kept: a.kept + b.kept,
    earliest: Math.min(a.earliest, b.earliest),
    latest: Math.max(a.latest, b.latest),
    ambiguous: a.ambiguous ?? b.ambiguous,
  };
}

export class EventTimes {
  private readonly finder: FieldFinder<Instant>;
  private readonly prefixOf: Evaluate<number>;
  private readonly slots: readonly number[] | undefined;
  /** The time of the task's latest event. It is valid once `hasTime` is true. */
  private readonly time = new Instant();
  private hasTime = false;
  private previous: SharedArrayBuffer | undefined;
  private seen = noTimes();

  /** `skippedTime` gives the last time among the events that the scan skipped before a record, if there is one. */
  constructor(
    private readonly layout: Layout,
    private readonly plan: Own<EventTime>,
    private readonly skippedTime: (record: number) => Instant | null,
  ) {
    if (!layout.eventSlots) throw new TypeError('times are read only from scanned events');
    this.finder = timeFinder(layout.eventSlots, layout.reader, layout.context.settings.named);
    this.prefixOf = layout.origin('prefix');
    this.slots = plan.columns?.map((id) => layout.addSlot(columnField(id)));
  }

  /** Runs a task's reading, and publishes its last time. The next task is woken even if this one fails. */
  during({ previous, own }: LastTimes, read: () => void): void {
    this.previous = previous;
    this.hasTime = false;
    try {
      read();
      if (!this.hasTime) this.inherit();
      new Float64Array(own).set([this.time.ms, this.time.nanos], 1);
    } finally {
      Atomics.store(new Int32Array(own), 0, 1);
      Atomics.notify(new Int32Array(own), 0);
    }
  }

  push(batch: Batch, emit: Emit): boolean {
    return emitPassing(batch, this.layout.heap.words, this.passes, emit);
  }

  private readonly passes = (record: number): boolean => {
    const { time, slots } = this;
    if (!this.advance(this.finder.find(record) ?? timeInPrefix(this.prefixOf(record)) ?? this.skippedTime(record)))
      return false;
    if (!slots) return true;
    if (this.seen.ambiguous === undefined && this.isAmbiguous(record)) this.seen.ambiguous = time.ms;
    setDouble(this.layout.heap, record + slots[0], time.ms);
    setDouble(this.layout.heap, record + slots[1], time.nanos);
    return true;
  };

  /** A time has no offset of its own if it reads differently in another input zone. */
  private isAmbiguous(record: number): boolean {
    const { zones } = this.layout.context;
    const { ms } = this.time;
    if (zones.inputZone === UTC || !isInTimeRange(ms) || !isRepeatedLater(zones.inputZone, ms)) return false;
    if (this.finder.find(record) === null) return false;
    const { candidate, slot } = this.finder;
    if (candidate?.second !== undefined) return false;
    const elsewhere = inZones({ ...zones, inputZone: () => 1 }, () =>
      candidate ? candidate.read(this.layout.reader.value(slot)) : this.finder.find(record),
    );
    return elsewhere instanceof Instant && elsewhere.ms !== ms;
  }

  /** Moves on to an event with this time or with none, and gives whether it is within the range. */
  advance(own: Instant | null): boolean {
    const { time, seen } = this;
    const { since, until } = this.plan;
    seen.events++;
    if (own) {
      time.ms = own.ms;
      time.nanos = own.nanos;
      this.hasTime = true;
      if (own.ms < seen.earliest) seen.earliest = own.ms;
      if (own.ms > seen.latest) seen.latest = own.ms;
    } else if (!this.hasTime) this.inherit();
    if ((since && compareInstants(time, since) < 0) || (until && compareInstants(time, until) > 0)) return false;
    seen.kept++;
    return true;
  }

  /** Whether later operators need each event's time, as `--sort` does. */
  get isCarried(): boolean {
    return this.slots !== undefined;
  }

  /** Moves on past events whose times are known only as a whole. `span` is absent if none of them has one. */
  pass(span: { earliest: number; latest: number; last: readonly number[] } | undefined, mayBeInRange: boolean): void {
    const { seen, time } = this;
    seen.events++;
    seen.kept += Number(mayBeInRange);
    if (!span) return;
    [time.ms, time.nanos] = span.last;
    this.hasTime = true;
    seen.earliest = Math.min(seen.earliest, span.earliest);
    seen.latest = Math.max(seen.latest, span.latest);
  }

  private inherit(): void {
    const { previous, time } = this;
    if (previous && Atomics.wait(new Int32Array(previous), 0, 0, LONGEST_WAIT_MS) === 'timed-out')
      throw new RunError('a worker thread stopped answering');
    [, time.ms, time.nanos] = previous ? new Float64Array(previous) : [0, BEFORE_ANY_TIME, 0];
    this.hasTime = true;
  }

  report(report: TaskReport): void {
    if (this.seen.events > 0) report.times = this.seen;
    this.seen = noTimes();
  }
}
