import { filterOf, type Stage } from '../plan/stages.js';
import type { LineScanner } from '../scan/line-scanner.js';
import { type Findings, mergeFindings, noFindings } from '../watch/findings.js';
import type { Context } from './context.js';
import type { Sink } from './outlet.js';
import { StageRun } from './stage-run.js';

/** What a thread does with the events that it scans from the input. */
export interface Front {
  readonly place: { position: number };
  events(first: number, end: number): void;
  /** It wants no more events. */
  readonly stopped: boolean;
  /** Hands on all rows made so far. */
  flush(): void;
  readonly matches: number;
  /** What this thread's watches have seen since it was last asked. */
  findings(): Findings;
  takePacked(): unknown;
}

/** The scan of the input that a lane's first stage reads. Lanes that share a scan share its `place` too. */
export interface InputScan {
  readonly scanner: LineScanner;
  readonly place?: Front['place'];
}

/** A run of stages on one thread, each feeding the next. Only the last may be one that collects. */
export class Lane implements Front {
  readonly place: Front['place'];
  readonly runs: StageRun[] = [];
  readonly first: StageRun;
  readonly last: StageRun;

  constructor(stages: readonly Stage[], context: Context, sink: Sink, input?: InputScan) {
    this.place = input?.place ?? { position: 0 };
    for (let i = stages.length - 1; i >= 0; i--) {
      this.runs.unshift(
        new StageRun(stages[i], context, this.place, this.runs[0] ?? sink, i === 0 ? input?.scanner : undefined),
      );
    }
    this.first = this.runs[0];
    this.last = this.runs[this.runs.length - 1];
  }

  events(first: number, end: number): void {
    this.first.events(first, end);
  }

  /** Runs one event of a shared scan through to the lane's end. Tells whether it passed the first filter. */
  offer(record: number): boolean {
    if (!this.first.admits(record)) return false;
    this.first.work.accept(record);
    this.first.work.endBatch?.();
    this.flush();
    return true;
  }

  get stopped(): boolean {
    return this.last.stopped;
  }

  flush(): void {
    for (const run of this.runs) run.flush();
  }

  get matches(): number {
    return (this.runs.findLast((run) => filterOf(run.stage).where) ?? this.first).matches;
  }

  findings(): Findings {
    return this.runs.map((run) => run.watch.take()).reduce<Findings>(mergeFindings, noFindings());
  }

  takePacked(): unknown {
    return this.last.work.takePacked?.();
  }
}
