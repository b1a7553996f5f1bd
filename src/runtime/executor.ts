// Runs a physical plan. Each pipeline's work comes from what the pipelines before it have left.

import type { Run } from '../batch/runs.js';
import { bytesOf, hashSlices, keySlices } from '../batch/slices.js';
import { inZones } from '../core/query-zones.js';
import { interleave } from '../input/waiting.js';
import type { Arrival } from '../operators/join/streams.js';
import type { Collected } from '../operators/operator.js';
import type { BuildSize } from '../plan/physical/open-pipeline.js';
import type { Pipeline, SourcePlan } from '../plan/physical/pipeline.js';
import { type Assignment, type Command, type Commands, type Flow, stepsOf, type Tick, type Upstream } from './flow.js';
import type { PipelineSpec } from './messages.js';
import { Scheduler, type SchedulerContext } from './scheduler.js';
import type { Stop } from './signals.js';
import type { Built } from './thread.js';
import type { Work } from './work.js';

type SourceOf<Kind> = SourcePlan & { readonly kind: Kind };

export interface Execution extends SchedulerContext {
  /** What each join's right side left, by the id of its pipeline. */
  readonly rightSides: Map<string, readonly Collected[]>;
  scan(pipeline: Pipeline, scheduler: Scheduler, stop: Stop, outer: Stop): Flow;
  /** The clock, less the time spent waiting for the reader of the output. */
  readingTime(): number;
  isInterrupted(): boolean;
  /** Called at each tick that reaches an aggregate which waits for the end. */
  onWaiting?(aggregate: Pipeline): Promise<void>;
}

function runsOf(collected: readonly Collected[]): Run[] {
  return collected.flatMap(({ runs }) => runs);
}

/** Each slice is cut only when it is asked for, since a limit may need just the first. */
function* keyWorks(runs: readonly Run[], mostBytes: number): Generator<Work> {
  for (const input of keySlices(runs, mostBytes)) yield { kind: 'keys', input };
}

function countsRows({ sink, isSerial }: Pipeline): boolean {
  return sink.kind === 'set' ? isSerial : sink.kind === 'aggregate' && sink.aggregate.window?.kind === 'count';
}

export class Executor {
  /** The pipelines that are run elsewhere, such as by a query set's shared scan, by id. */
  readonly given = new Map<string, Upstream>();
  private readonly schedulers = new Map<string, Scheduler>();

  constructor(private readonly execution: Execution) {}

  private get mostBytes(): number {
    return this.execution.pool.main.context.settings.limits.table;
  }

  private specOf(pipeline: Pipeline): PipelineSpec {
    const probed = pipeline.steps.flatMap((step) => (step.kind === 'probe' ? [step.right.id] : []));
    const pagesOf = (id: string) =>
      runsOf(this.execution.rightSides.get(id) ?? []).map(({ holder, start, end }) => ({ holder, start, end }));
    return { pipeline, broadcasts: Object.fromEntries(probed.map((id) => [id, pagesOf(id)])) };
  }

  built(pipeline: Pipeline): Built {
    return this.execution.pool.main.define(this.specOf(pipeline));
  }

  private schedulerOf(pipeline: Pipeline): Scheduler {
    const scheduler = this.schedulers.get(pipeline.id) ?? new Scheduler(this.specOf(pipeline), this.execution);
    this.schedulers.set(pipeline.id, scheduler);
    return scheduler;
  }

  upstream(pipeline: Pipeline): Upstream {
    const collect = () => this.execution.pool.collect({ pipeline: pipeline.id });
    return this.given.get(pipeline.id) ?? { flow: (stop) => this.flow(pipeline, stop), collect };
  }

  async *flow(pipeline: Pipeline, outer: Stop): Flow {
    const { pool, scan } = this.execution;
    const { chain } = this.built(pipeline);
    if (pipeline.steps.some((step) => step.kind === 'limit' && step.count === 0)) return;
    const scheduler = this.schedulerOf(pipeline);
    const stop = outer.child();
    scheduler.ticksAfterTasks = countsRows(pipeline);
    if (pipeline.source.kind === 'scan') yield* scan(pipeline, scheduler, stop, outer);
    else yield* scheduler.run(this.commands(pipeline, pipeline.source, stop), stop, outer);
    if (pipeline.isSerial && chain.holdsRows) {
      const steps = stepsOf((task) => {
        chain.isDone = false;
        return chain.finish(task);
      });
      yield* scheduler.run(steps, outer.child(), outer);
    }
    pool.reset(pipeline.id);
  }

  /** Reads a join's right side, and keeps it for the rest of the run. */
  async build(pipeline: Pipeline, stop: Stop): Promise<BuildSize> {
    for await (const _ of this.flow(pipeline, stop));
    const collected = await this.upstream(pipeline).collect();
    const runs = runsOf(collected);
    this.execution.rightSides.set(pipeline.id, collected);
    return { bytes: bytesOf(runs), rows: runs.reduce((sum, run) => sum + run.rows, 0) };
  }

  private async *commands(pipeline: Pipeline, source: Exclude<SourcePlan, { kind: 'scan' }>, stop: Stop): Commands {
    if (source.kind === 'stream join') return yield* this.arrivals(pipeline, source, stop);
    if (source.kind === 'windows') return yield* this.windows(pipeline, source, stop);
    if (source.kind === 'rows') {
      const { chain } = this.built(pipeline);
      for (const input of source.inputs) {
        for await (const item of stop.isSet ? [] : this.upstream(input).flow(stop)) {
          if (item.kind === 'tick' && chain.advances) yield* stepsOf((task) => chain.advance(task), item.time);
          yield item.kind === 'tick'
            ? item
            : { kind: 'work', work: { kind: 'page', input: item.page }, time: item.time, isLocal: true };
        }
      }
      return;
    }
    const upstream = this.upstream(source.input);
    for await (const item of upstream.flow(stop)) {
      if (item.kind !== 'tick') continue;
      if ('isPerWindow' in source && source.isPerWindow) yield* this.drain(pipeline, upstream, stop);
      if (source.kind === 'groups') await this.execution.onWaiting?.(source.input);
      yield item;
    }
    yield* this.drain(pipeline, upstream, stop);
  }

  /** The work that reads all that a sink has gathered so far. */
  private async *drain(pipeline: Pipeline, upstream: Upstream, stop: Stop): Commands {
    const { source } = pipeline;
    const collected = await upstream.collect();
    if (source.kind === 'groups') collected.push(...(await this.addDistinct(source.input, collected, stop)));
    const runs = runsOf(collected);
    const slices =
      source.kind === 'description' ? [await this.surveyWork(source, collected)] : this.slicesOf(source, collected);
    yield* this.worksOf(slices, stop);
    await this.schedulerOf(pipeline).idle();
    this.execution.pool.release(runs);
  }

  private async surveyWork({ survey }: SourceOf<'description'>, collected: readonly Collected[]): Promise<Work> {
    if (survey.kind !== 'contrast')
      return {
        kind: 'descriptions',
        input: { descriptions: collected.flatMap(({ description }) => description ?? []) },
      };
    const { contrastOf } = await import('../operators/contrast/differences.js');
    const { sides, rows } = contrastOf(
      collected.flatMap(({ contrast }) => contrast ?? []),
      survey.reads,
    );
    this.execution.note({ matches: 0, sides });
    return { kind: 'descriptions', input: { rows } };
  }

  private slicesOf(source: SourcePlan, collected: readonly Collected[]): Iterable<Work> {
    const runs = runsOf(collected);
    switch (source.kind) {
      case 'sorted':
        return keyWorks(runs, this.mostBytes);
      case 'partitioned join': {
        const most = (i: number) => Math.max(...collected.map(({ bits }) => bits?.[i] ?? 0));
        const right = runsOf(this.execution.rightSides.get(source.right.id) ?? []);
        return hashSlices([runs, right], this.mostBytes).map(
          (slice): Work => ({ kind: 'pairs', input: { ...slice, bits: [most(0), most(1)] } }),
        );
      }
      default: {
        const hasOneRow = source.kind === 'groups' && source.aggregate.keys.length === 0 && !source.aggregate.window;
        const standsIn = hasOneRow && source.aggregate.saves === undefined && runs.length === 0;
        const slices = standsIn ? [{ pages: [[]], low: 0, high: 0 }] : hashSlices([runs], this.mostBytes);
        return slices.map((input) => ({ kind: 'hashes', input }));
      }
    }
  }

  /**
   * Makes a task of each slice. If there is only one, the main thread runs it, so that no worker need compile the
   * pipeline.
   */
  private *worksOf(slices: Iterable<Work>, stop: Stop): Generator<Assignment> {
    let held: Assignment | undefined;
    for (const work of slices) {
      if (held) yield { ...held, isLocal: false };
      if (stop.isSet) return;
      held = { kind: 'work', work, isLocal: !held };
    }
    if (held) yield held;
  }

  /** Counts each distinct value once: all threads' values are merged by hash, and added to their groups. */
  private async addDistinct(aggregate: Pipeline, collected: readonly Collected[], stop: Stop): Promise<Collected[]> {
    const { pool } = this.execution;
    const runs = collected.flatMap(({ distinctRuns = [] }) => distinctRuns);
    if (runs.length === 0) return [];
    const works = this.worksOf(
      hashSlices([runs], this.mostBytes).map((input) => ({ kind: 'distinct values', input })),
      stop,
    );
    this.built(aggregate);
    for await (const _ of this.schedulerOf(aggregate).run(works, stop.child(), stop));
    pool.release(runs);
    return pool.collect({ pipeline: aggregate.id });
  }

  private async *windows(pipeline: Pipeline, { input, closesEarly }: SourceOf<'windows'>, stop: Stop): Commands {
    const { pool, clock } = this.execution;
    const { panes: source, chain } = this.built(pipeline);
    if (!source) throw new TypeError('windows are read from panes');
    const { mostBytes } = this;
    const upstream = this.upstream(input);
    let progress = -Infinity;
    /** At the end, windows are emitted as the panes come, so that few are held. */
    const take = async function* (time: number, isEnd: boolean): AsyncGenerator<Command> {
      const collected = await upstream.collect();
      progress = Math.max(progress, ...collected.map((one) => one.progress ?? -Infinity));
      for (const slice of keySlices(runsOf(collected), mostBytes)) {
        if (stop.isSet) break;
        const pane = inZones(pool.main.context.zones, () => source.take(slice, time));
        if (isEnd) yield* stepsOf((task) => source.emitBefore(pane, task, chain.emit));
      }
      pool.release(runsOf(collected));
    };
    for await (const item of upstream.flow(stop)) {
      if (item.kind !== 'tick') continue;
      if (closesEarly) {
        yield* take(item.time, false);
        yield* stepsOf((task) => source.emitDue({ ...item, progress }, task, chain.emit), item.time);
      }
      yield item;
    }
    yield* take(clock(), true);
    yield* stepsOf((task) => source.emitAll(task, chain.emit, !this.execution.isInterrupted()));
  }

  private async *arrivals(pipeline: Pipeline, { input, right }: SourceOf<'stream join'>, stop: Stop): Commands {
    const join = this.built(pipeline).arrival;
    const rightStop = stop.child();
    async function* sideOf(side: Arrival['side'], flow: Flow): AsyncGenerator<Omit<Arrival, 'time'> & { tick?: Tick }> {
      for await (const item of flow)
        yield item.kind === 'tick' ? { side: 'none', tick: item } : { side, rows: item.page };
      yield { side };
    }
    const sides = [sideOf('left', this.flow(input, stop)), sideOf('right', this.flow(right, rightStop))];
    let hasLeftEnded = false;
    for await (const { side, rows, tick } of interleave(sides)) {
      yield {
        kind: 'work',
        work: { kind: 'arrival', input: { side, rows, time: this.execution.readingTime() } },
        isLocal: true,
      };
      if (tick) yield tick;
      hasLeftEnded ||= side === 'left' && !rows;
      if (hasLeftEnded && !join?.isWaiting) rightStop.set();
    }
  }
}
