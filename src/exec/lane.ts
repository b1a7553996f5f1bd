import type { Stage } from '../plan/stages.js';
import type { LineScanner } from '../scan/line-scanner.js';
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
  /** For each stage, which of its named fields this thread has not seen. */
  unseen(): number[][];
  takePacked(): unknown;
}

/** A run of stages on one thread, each feeding the next. Only the last may be one that collects. */
export class Lane implements Front {
  readonly place = { position: 0 };
  readonly runs: StageRun[] = [];
  readonly first: StageRun;
  readonly last: StageRun;

  constructor(stages: readonly Stage[], context: Context, sink: Sink, inputScanner?: LineScanner) {
    for (let i = stages.length - 1; i >= 0; i--) {
      this.runs.unshift(new StageRun(stages[i], context, this.place, this.runs[0] ?? sink, i === 0 ? inputScanner : undefined));
    }
    this.first = this.runs[0];
    this.last = this.runs[this.runs.length - 1];
  }

  events(first: number, end: number): void {
    this.first.events(first, end);
  }

  get stopped(): boolean {
    return this.last.stopped;
  }

  flush(): void {
    for (const run of this.runs) run.flush();
  }

  get matches(): number {
    return (this.runs.findLast((run) => 'where' in run.stage && run.stage.where) ?? this.first).matches;
  }

  unseen(): number[][] {
    return this.runs.map((run) => run.watch.unseen);
  }

  takePacked(): unknown {
    return this.last.work.takePacked?.();
  }
}
