import { isCollecting, type Stage } from '../plan/stages.js';
import { divide } from '../plan/threads.js';
import type { Context } from './context.js';
import { AggregateWork } from './groups/aggregate-work.js';
import { GroupCollector } from './groups/group-collector.js';
import { type Front, type InputScan, Lane } from './lane.js';
import { Outlet, type Paced, runToEnd, type Sink } from './outlet.js';
import type { Collector } from './site.js';
import type { StageRun } from './stage-run.js';
import { DescribeWork } from './stages/describe.js';
import { DescribeCollector } from './stages/describe-collector.js';
import { RowCollector } from './stages/row-collector.js';

/** The part of a run that stays on the main thread, after the fronts of all threads. */
export interface Back extends Sink {
  /** The main thread's own front. */
  readonly front: Front;
  /** Whether the fronts' rows are the result as they stand. */
  readonly passesThrough: boolean;
  /** Whether the fronts keep state of their own, which must be collected. */
  readonly gathers: boolean;
  /** No further input could change the result. */
  readonly isDone: boolean;
  collectPacked(packed: unknown): void;
  /** Writes the rows that are due. `hasAll` says that every other thread has just given up what it gathered. */
  advance(hasAll: boolean): Paced;
  finish(): Paced;
  /** Every stage that runs on this thread, and every collector of groups. */
  readonly runs: readonly StageRun[];
  readonly groupCollectors: readonly GroupCollector[];
}

/** The stages that each thread runs on its part of the input. */
export function frontStages(stages: readonly Stage[]): readonly Stage[] {
  const { shared } = divide(stages);
  return shared > 0 ? stages.slice(0, shared) : untilCollecting(stages);
}

function untilCollecting(stages: readonly Stage[]): readonly Stage[] {
  return stages.slice(0, stages.findIndex(isCollecting) + 1 || stages.length);
}

function collectorOf({ stage, work }: StageRun, context: Context, next: Sink): Collector | undefined {
  if (stage.kind === 'aggregate' && work instanceof AggregateWork)
    return new GroupCollector(stage, work, context, next);
  if (stage.kind === 'describe' && work instanceof DescribeWork)
    return new DescribeCollector(stage, work, context, next);
  return stage.kind === 'select' && isCollecting(stage) ? new RowCollector(stage, context, next) : undefined;
}

/** How the first stage of a pipeline gets its events, if not from an earlier stage. */
export interface Inlet extends InputScan {
  /** Takes the front's rows, to put them in order with other threads' before they come back through `write`. */
  readonly rows?: Sink;
  readonly isOnlyThread: boolean;
}

/** A lane, the collector of its last stage, and the pipeline of the stages after that. */
export class Pipeline implements Back {
  readonly front: Lane;
  readonly collector: Collector | undefined;
  private readonly rest: Pipeline | undefined;
  private readonly next: Sink;
  private readonly laterStages: readonly Stage[];
  private previewing: { readonly outlet: Outlet; readonly rest: Pipeline | undefined } | undefined;

  constructor(
    stages: readonly Stage[],
    private readonly context: Context,
    results: Sink,
    private readonly inlet?: Inlet,
  ) {
    const own = inlet?.rows ? frontStages(stages) : untilCollecting(stages);
    this.laterStages = stages.slice(own.length);
    this.rest = this.laterStages.length > 0 ? new Pipeline(this.laterStages, context, results) : undefined;
    this.next = this.rest?.asNextStage() ?? results;
    this.front = new Lane(own, context, inlet?.rows ?? this, inlet);
    this.collector = collectorOf(this.front.last, context, this.next);
  }

  private asNextStage(): Sink {
    const { first } = this.front;
    return {
      write: (start, end) => first.write(start, end),
      endWindow: () => {
        if (first.stage.kind !== 'select' || !first.stage.perWindow || !this.collector) return;
        this.front.flush();
        runToEnd(this.collector.finish());
        this.collector.reset();
        first.work.reset?.();
      },
    };
  }

  get passesThrough(): boolean {
    return !this.collector && !this.rest;
  }

  get gathers(): boolean {
    return this.front.last.work.takePacked !== undefined;
  }

  get isDone(): boolean {
    return (this.collector?.isDone || this.rest?.isDone) ?? false;
  }

  get runs(): StageRun[] {
    return [...this.front.runs, ...(this.rest?.runs ?? [])];
  }

  get groupCollectors(): GroupCollector[] {
    return [
      ...(this.collector instanceof GroupCollector ? [this.collector] : []),
      ...(this.rest?.groupCollectors ?? []),
    ];
  }

  write(start: number, end: number): void {
    (this.collector ?? this.next).write(start, end);
  }

  collectPacked(packed: unknown): void {
    this.collector?.collectPacked(packed);
  }

  *advance(hasAll: boolean): Paced {
    const { collector, rest } = this;
    if (!this.inlet?.rows) this.front.flush();
    if (
      collector instanceof GroupCollector &&
      collector.closesEarly &&
      (hasAll || (this.inlet?.isOnlyThread ?? true))
    ) {
      collector.collect();
      yield* this.untilDone(collector.advance());
    }
    if (rest) yield* rest.advance(true);
  }

  *finish(): Paced {
    const { collector, rest } = this;
    if (!this.inlet?.rows) this.front.flush();
    if (collector && !rest?.isDone) {
      collector.collect();
      yield* this.untilDone(collector.finish());
    }
    if (rest) yield* rest.finish();
  }

  private *untilDone(work: Paced): Paced {
    for (const _ of work) {
      if (this.rest?.isDone) return;
      yield;
    }
  }

  /** Writes what the result would be if the input ended now. Only for a plan that `canPreview`. */
  preview(sink: Sink): void {
    if (!(this.collector instanceof GroupCollector)) return;
    if (!this.previewing) {
      const rest = this.laterStages.length > 0 ? new Pipeline(this.laterStages, this.context, sink) : undefined;
      this.previewing = { rest, outlet: new Outlet(this.context.heap, rest?.asNextStage() ?? sink) };
    }
    const { outlet, rest } = this.previewing;
    this.collector.collect();
    runToEnd(this.collector.writeAll(outlet));
    if (rest) runToEnd(rest.finish());
    rest?.reset();
  }

  private reset(): void {
    for (const run of this.front.runs) run.work.reset?.();
    this.collector?.reset();
    this.rest?.reset();
  }
}
