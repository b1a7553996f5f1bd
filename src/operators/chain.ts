// Builds a pipeline's steps and sink on one thread, and links them.

import type { Emit, TaskInfo } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import type { Page } from '../batch/runs.js';
import type { Expr } from '../plan/expression.js';
import type { OperatorPlan, SinkPlan } from '../plan/physical/pipeline.js';
import { checkCancelled } from '../system/cancellation.js';
import { AggregateSink } from './aggregate/partial.js';
import { Backlog, type Remainder } from './backlog.js';
import { ContrastSink } from './contrast/sink.js';
import { DelayedSort } from './delayed-sort.js';
import { DescribeSink } from './describe/describe.js';
import { LeafSink } from './describe/leaves.js';
import { StreamingDistinct, UniqueSink } from './distinct.js';
import { type EventPosition, FilterOperator, sampleTest } from './filter.js';
import { GatherSink } from './gather.js';
import { JoinHashTable, Prober } from './join/prober.js';
import { LimitOperator } from './limit.js';
import { ContextRows, NearMatches } from './match-context.js';
import type { Multiplier, Operator, Resumable, Sink, TaskOutput, TaskReport } from './operator.js';
import { OutputSink } from './output/output.js';
import { RunningOver } from './over/running.js';
import { TopRowsSink } from './over/sink.js';
import { PartitionSink } from './partition.js';
import { ProjectOperator } from './project.js';
import { SortSink } from './sort.js';
import { UnnestOperator } from './unnest.js';
import { Watching } from './watching.js';

/** What a pipeline's operators need beside their plans. */
export interface PipelineContext {
  readonly id: string;
  readonly output: TaskOutput;
  /** Tells where each event lies in the input. It is set only if the pipeline starts with a scan. */
  readonly places?: EventPosition;
  /** The right side of each join that is probed, by the id of the pipeline that read it. */
  readonly broadcasts?: Readonly<Record<string, readonly Page[]>>;
  /** Whether the steps that multiply rows get backlogs. The chain's owner must then call `drain`. */
  readonly canPause?: boolean;
}

function operatorOf(step: OperatorPlan, input: Layout, context: PipelineContext, index: number): Operator | Backlog {
  const { id, places, broadcasts, canPause } = context;
  const resumable = (values: readonly Expr[], make: (input: Layout) => Multiplier) =>
    canPause ? new Backlog(input, values, make) : make(input);
  switch (step.kind) {
    case 'filter':
      return new FilterOperator(input, input.compiler.test('where', step.condition));
    case 'sample':
      return new FilterOperator(input, sampleTest(input, step.sample, step.isOfInput ? places : undefined));
    case 'project':
      return new ProjectOperator(input, step.definitions);
    case 'watch':
      return new Watching(input, step.watched, `${id} ${index}`);
    case 'unnest':
      return resumable([step.list, ...step.values], (own) => new UnnestOperator(own, step));
    case 'probe': {
      const { keys, type } = step.join;
      const partners = new JoinHashTable(input.heap).load(broadcasts?.[step.right.id] ?? []);
      const make = (own: Layout) => {
        const prober = new Prober(own, step, partners, false);
        prober.noteRepeats('whole');
        return prober;
      };
      const multiplies = partners.repeats > 0 && type.kind !== 'first' && type.kind !== 'mark';
      return multiplies ? resumable([...keys.map(({ left }) => left), ...step.leftValues], make) : make(input);
    }
    case 'distinct':
      return new StreamingDistinct(input, step.shape, step.isExact);
    case 'over':
      return new RunningOver(input, step);
    case 'limit':
      return new LimitOperator(input, step);
    case 'merge':
      return new DelayedSort(input, step);
    case 'near':
      return new NearMatches(input, step);
    case 'context':
      return new ContextRows(input, step);
  }
}

export function sinkOf(sink: Exclude<SinkPlan, { kind: 'set' | 'index' }>, input: Layout, output: TaskOutput): Sink {
  switch (sink.kind) {
    case 'output':
      return new OutputSink(input, sink.columns, sink.format, output);
    case 'gather':
      return new GatherSink(input, sink.shape, output, sink.most);
    case 'sort':
      return new SortSink(input, sink.shape, sink.top, sink.isNearlyOrdered);
    case 'partition':
      return new PartitionSink(input, sink.shape);
    case 'top rows':
      return new TopRowsSink(input, sink.shape, sink.top);
    case 'unique':
      return new UniqueSink(input, sink.shape);
    case 'aggregate':
      return new AggregateSink(input, sink, sink.isOrdered);
    case 'describe':
      if (sink.survey.kind === 'contrast') return new ContrastSink(input, sink.survey.condition);
      return sink.survey.kind === 'leaves' ? new LeafSink(input) : new DescribeSink(input);
  }
}

/** One thread's operators and sink for a pipeline, linked so that each emits to the next. */
export class Chain {
  /** Takes the source's batches. */
  readonly emit: Emit;
  readonly sink: Sink;
  /** Whether some operator, such as a `limit`, wants no more rows. */
  isDone = false;
  private readonly operators: Operator[] = [];
  /** What each operator emits to. */
  private readonly emits: Emit[] = [];
  /** Each backlog with the index of its operator, in pipeline order. */
  private readonly backlogs: [number, Backlog][] = [];
  private matches = 0;

  constructor(
    private readonly input: Layout,
    steps: readonly OperatorPlan[],
    makeSink: (input: Layout) => Sink,
    pipelineContext: PipelineContext,
  ) {
    const { operators, emits } = this;
    for (const [i, step] of steps.entries()) {
      const part = operatorOf(step, operators.at(-1)?.layout ?? input, pipelineContext, i);
      if (part instanceof Backlog) this.backlogs.push([i, part]);
      operators.push(part instanceof Backlog ? part.multiplier : part);
    }
    const sink = makeSink(operators.at(-1)?.layout ?? input);
    const lastFilter = steps.findLastIndex(({ kind }) => kind === 'filter' || kind === 'sample' || kind === 'context');
    let emit: Emit = (batch) => sink.push(batch);
    for (let i = steps.length - 1; i >= 0; i--) {
      const [operator, next] = [operators[i], i === lastFilter ? this.counting(emit) : emit];
      emits[i] = next;
      const backlog = this.backlogs.find(([index]) => index === i)?.[1];
      emit = backlog ? (batch) => backlog.add(batch) : (batch) => operator.push(batch, next);
    }
    const first = lastFilter < 0 ? this.counting(emit) : emit;
    this.sink = sink;
    this.emit = (batch) => {
      checkCancelled();
      return this.noteDemand(first(batch));
    };
  }

  private counting(emit: Emit): Emit {
    return (batch) => {
      this.matches += this.input.eventsIn(batch);
      return emit(batch);
    };
  }

  /** Processes the backlogs, and pauses after each batch. `remainders` resumes the work of an earlier call. */
  *drain(task: TaskInfo, remainders: readonly Remainder[] = []): Resumable {
    try {
      for (const [i, remainder] of remainders.entries()) this.backlogs[i][1].load(remainder);
      this.noteDemand(yield* this.drainFrom(0, task));
    } finally {
      for (const [, backlog] of this.backlogs) backlog.clear();
    }
  }

  /** A later backlog's rows come first, since they were made of earlier rows. */
  private *drainFrom(depth: number, task: TaskInfo): Generator<void, boolean, void> {
    if (depth === this.backlogs.length) return true;
    const [index, backlog] = this.backlogs[depth];
    if (!(yield* this.drainFrom(depth + 1, task))) return false;
    for (const batch of backlog.batches(task)) {
      const wantsMore = batch.count === 0 || this.emits[index](batch);
      if (!(yield* this.drainFrom(depth + 1, task)) || !wantsMore) return false;
      yield;
    }
    return true;
  }

  /** Saves the unprocessed rows of each backlog. Call it only while `drain` is paused. */
  remainders(): Remainder[] {
    return this.backlogs.map(([, backlog]) => backlog.save());
  }

  /** Called at the end of each task, to flush the sink and fill in the task's report. */
  report(report: TaskReport, task: TaskInfo): void {
    this.sink.flush?.();
    report.matches += this.matches;
    this.matches = 0;
    for (const part of [...this.operators, this.sink]) part.report?.(report, task);
  }

  get holdsRows(): boolean {
    return [...this.operators, this.sink].some((part) => part.finish);
  }

  get advances(): boolean {
    return this.operators.some((operator) => operator.advance);
  }

  *advance(task: TaskInfo): Resumable {
    for (const [i, operator] of this.operators.entries()) {
      yield* operator.advance?.(task, (batch) => this.noteDemand(this.emits[i](batch))) ?? [];
      if (operator.advance) yield* this.pauseForBacklogs();
    }
  }

  /** Backlogs are drained between tasks, and later operators must have had their rows before they go on. */
  private *pauseForBacklogs(): Resumable {
    if (this.backlogs.length > 0) yield;
  }

  private noteDemand(wantsMore: boolean): boolean {
    this.isDone ||= !wantsMore;
    return !this.isDone;
  }

  *finish(task: TaskInfo): Resumable {
    for (const [i, operator] of this.operators.entries()) {
      yield* operator.finish?.(task, this.emits[i]) ?? [];
      if (operator.finish) yield* this.pauseForBacklogs();
    }
    yield* this.sink.finish?.(task) ?? [];
  }

  reset(): void {
    this.isDone = false;
    for (const part of [...this.operators, this.sink]) part.reset?.();
  }
}
