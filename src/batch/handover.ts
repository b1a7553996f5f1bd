// An event without a time takes that of the one before it, which another thread may have read. So each task of a scan
// leaves its last time for the next task of its input. That one waits for it only if its own first event has no time.
// Threads run their tasks in order, so the earliest unfinished task never waits.
import { RunError } from '../core/errors.js';
import type { Instant } from '../core/instant.js';

/** Before any time. It is that of the events before an input's first time. */
export const BEFORE_ANY_TIME = -Number.MAX_SAFE_INTEGER;

/** Three doubles: in the first, a word that says that the others are set; then milliseconds and nanoseconds. */
const CELL_BYTES = 24;
/** A thread hears nothing while it waits, not even that another has died. */
const LONGEST_WAIT_MS = 120_000;

export interface Handover {
  readonly previous: SharedArrayBuffer | undefined;
  readonly own: SharedArrayBuffer;
}

/** Links the tasks of each input, as the main thread makes them. */
export class Handovers {
  private readonly last = new WeakMap<object, SharedArrayBuffer>();

  next(input: object): Handover {
    const handover = { previous: this.last.get(input), own: new SharedArrayBuffer(CELL_BYTES) };
    this.last.set(input, handover.own);
    return handover;
  }
}

export function takeOver({ previous }: Handover, into: Instant): void {
  if (previous && Atomics.wait(new Int32Array(previous), 0, 0, LONGEST_WAIT_MS) === 'timed-out')
    throw new RunError('a worker thread stopped answering');
  [, into.ms, into.nanos] = previous ? new Float64Array(previous) : [0, BEFORE_ANY_TIME, 0];
}

export function handOver({ own }: Handover, { ms, nanos }: Instant): void {
  new Float64Array(own).set([ms, nanos], 1);
}

/** To be called when the task has ended, even if it failed. */
export function endHandover({ own }: Handover): void {
  const isSet = new Int32Array(own);
  Atomics.store(isSet, 0, 1);
  Atomics.notify(isSet, 0);
}
