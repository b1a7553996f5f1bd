import { randomSeed } from '../compile/sampling.js';
import { UsageError } from '../core/errors.js';
import { Pipeline } from '../exec/pipeline.js';
import { needsOneThread, type Program } from '../exec/program.js';
import type { JoinWork } from '../exec/stages/join.js';
import { Envelopes } from '../input/envelope.js';
import { Inputs } from '../input/inputs.js';
import type { InputSpec } from '../input/open.js';
import { interleave } from '../input/waiting.js';
import { partsOfStage } from '../plan/reads.js';
import { type JoinStage, selectStage } from '../plan/stages.js';
import { canPreview } from '../plan/threads.js';
import { copyBytes } from '../scan/heap.js';
import { backendFor } from './backend.js';
import type { Job } from './job.js';
import { Ledger } from './ledger.js';
import { MainThread } from './main-thread.js';
import { withMemoryExplained } from './memory.js';
import { DEFAULT_LATENESS_MS, DEFAULT_MAX_LINE, defaultThreads, type RunOptions, TUNING } from './options.js';
import { type Item, type Schedule, Scheduler } from './scheduler.js';

const PREVIEW_MS = 200;

/** One program over some inputs, once. */
export class Run {
  readonly ledger: Ledger;
  readonly inputs: Inputs;
  /** Set once the run has started. */
  main: MainThread | undefined;
  isInterrupted = false;
  private scheduler: Scheduler | undefined;
  private readonly closing = new AbortController();
  private readonly clock: () => number;

  constructor(
    readonly program: Program,
    specs: readonly InputSpec[],
    private readonly options: RunOptions,
  ) {
    this.ledger = new Ledger(options.observer ?? {}, options.strict ?? false);
    this.inputs = new Inputs(specs, options);
    this.clock = options.clock ?? Date.now;
  }

  /** Stops reading, so that the output ends with the result so far. */
  interrupt(): void {
    this.isInterrupted = true;
    if (!this.scheduler) return;
    this.scheduler.isStopping = true;
    this.scheduler.bell.ring();
  }

  /** The result, in chunks of whole rows. Each chunk lasts until the next is asked for. */
  async *output(): AsyncGenerator<Uint8Array> {
    const { options, closing } = this;
    const abort = () => this.scheduler?.fail(options.signal?.reason);
    let timer: NodeJS.Timeout | undefined;
    try {
      options.signal?.throwIfAborted();
      options.signal?.addEventListener('abort', abort);
      const joined = new Map(this.joinStages().map((stage) => [stage.source, this.joinedRun(stage)]));
      const schedule = await this.prepare(joined);
      const { main, job, tuning } = schedule;
      const scheduler = new Scheduler(schedule);
      this.scheduler = scheduler;
      scheduler.isStopping = this.isInterrupted;
      options.signal?.throwIfAborted();
      const tick = () => {
        scheduler.isTickDue = true;
        scheduler.bell.ring();
      };
      if (job.settings.hasStream) timer = setInterval(tick, tuning.tickMs).unref();
      const feeds = main.joins.flatMap((join) =>
        job.settings.lookups.has(join.stage.source) ? [] : [this.feed(join, joined.get(join.stage.source))],
      );
      const items = this.items(schedule, scheduler);
      yield* scheduler.run(feeds.length > 0 ? interleave([items, ...feeds]) : items);
      clearInterval(timer);
      main.context.time = this.clock();
      if (options.keepsGroups) main.back.groupCollectors[0].collect();
      for (const chunk of options.keepsGroups ? [] : main.drain(main.back.finish())) {
        options.signal?.throwIfAborted();
        yield chunk;
      }
      for (const run of joined.values()) this.ledger.failures.push(...run.ledger.failures);
      this.reportDoubts(main);
    } catch (error) {
      throw withMemoryExplained(error);
    } finally {
      clearInterval(timer);
      options.signal?.removeEventListener('abort', abort);
      closing.abort();
      await this.scheduler?.pool.close();
      this.inputs.close();
      this.main?.close();
    }
  }

  private joinStages(): JoinStage[] {
    return this.program.kind === 'query' ? this.program.stages.filter((stage) => stage.kind === 'join') : [];
  }

  private joinedRun({ source }: JoinStage): Run {
    const { sources, signal, observer, shard: _, loadGroups: __, keepsGroups: ___, ...shared } = this.options;
    const spec = sources?.get(source);
    if (!spec)
      throw new UsageError(`the joined source '${source}' has no input`, `give it with --source ${source}=FILE`);
    const stop = signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal;
    const own = { warn: observer?.warn, fail: observer?.fail, badLine: observer?.badLine };
    return new Run({ kind: 'query', stages: [selectStage({})] }, [spec], {
      ...shared,
      follow: false,
      format: undefined,
      tail: undefined,
      signal: stop,
      observer: own,
    });
  }

  private async prepare(joined: ReadonlyMap<string, Run>): Promise<Schedule> {
    const { options, program, inputs, clock, ledger } = this;
    const { observer = {}, codegen = true, dumpFolder } = options;
    const lookups = new Map<string, Uint8Array>();
    for (const [source, run] of joined) if (!run.inputs.hasStream) lookups.set(source, await wholeOutput(run));
    const hasLiveJoin = lookups.size < joined.size;
    const tuning = { ...TUNING, ...options.tuning };
    const settings = {
      seed: options.seed ?? randomSeed(),
      startedAt: clock(),
      checksEveryLine: Boolean(options.strict || options.exactCounts || observer.badLine),
      hasStream: inputs.hasStream || hasLiveJoin,
      latenessMs: options.latenessMs ?? DEFAULT_LATENESS_MS,
      sortBytes: tuning.sortBytes,
      lookups,
    };
    const scan = {
      maxLine: options.maxLine ?? DEFAULT_MAX_LINE,
      anyPrefix: options.anyPrefix ?? false,
      stopsAtBadLine: options.strict ?? false,
      keepsBadLines: observer.badLine !== undefined,
      partBytes: tuning.partBytes,
    };
    const backend = backendFor({ codegen, dumpFolder }, (message) => observer.warn?.(message));
    const job: Job = { program, settings, scan, code: { codegen, dumpFolder } };
    const isOnlyThread = hasLiveJoin || needsOneThread(program) || options.threads === 1;
    const main = new MainThread(job, backend, isOnlyThread);
    this.main = main;
    await options.loadGroups?.(main.back.groupCollectors[0]);
    return {
      job,
      main,
      ledger,
      observer,
      tuning,
      clock,
      envelopes: new Envelopes(),
      totalBytes: inputs.totalBytes,
      mostWorkers: () => (isOnlyThread ? 0 : (options.threads ?? defaultThreads()) - 1),
      advances: !options.keepsGroups,
      onTick: this.tickWork(main),
    };
  }

  private tickWork({ back, context }: MainThread): Schedule['onTick'] {
    if (back.groupCollectors.some((collector) => collector.closesEarly))
      return { isWanted: () => true, afterCollect() {} };
    const show = this.options.observer?.preview;
    if (!show || !(back instanceof Pipeline) || this.program.kind !== 'query' || !canPreview(this.program.stages))
      return undefined;
    let chunks: Buffer[] = [];
    const sink = { write: (start: number, end: number) => chunks.push(context.heap.copyOut(start, end)) };
    let due = Date.now() + PREVIEW_MS;
    let shownBytes = -1;
    return {
      isWanted: () => Date.now() >= due && this.ledger.bytes !== shownBytes,
      afterCollect: () => {
        const started = Date.now();
        chunks = [];
        back.preview(sink);
        show(Buffer.concat(chunks));
        shownBytes = this.ledger.bytes;
        // A large state is shown less often, so that showing it never takes most of the time.
        due = Date.now() + Math.max(PREVIEW_MS, 10 * (Date.now() - started));
      },
    };
  }

  private async *items(
    { main, envelopes, job }: Schedule,
    { rangeBytes, chunkBytes }: Scheduler,
  ): AsyncGenerator<Item> {
    const { program, options } = this;
    const tracksLines =
      program.kind === 'set'
        ? program.set.isOnlyThread
        : partsOfStage(program.stages[0]).some((part) => part.kind === 'origin' && part.name === 'line');
    const atOnce = () => options.threads ?? defaultThreads();
    yield* this.inputs.pieces({
      rangeBytes,
      chunkBytes,
      heap: main.context.heap,
      envelopes,
      maxLine: job.scan.maxLine,
      tracksLines,
      atOnce,
    });
    yield { kind: 'end' };
  }

  private async *feed(join: JoinWork, run: Run | undefined): AsyncGenerator<Item> {
    for await (const lines of run?.output() ?? []) yield { kind: 'joined', join, lines: Buffer.from(lines) };
    yield { kind: 'joined', join };
  }

  private reportDoubts({ back, joins }: MainThread): void {
    const { observer, shard } = this.options;
    for (const { stage, skipped } of back.groupCollectors) {
      for (const [i, count] of skipped.entries()) {
        if (count > 0)
          observer?.warn?.(
            `${stage.gatherings[i].text} skipped ${count} ${count === 1 ? 'value that is not a number' : 'values that are not numbers'}`,
          );
      }
    }
    for (const { stage, repeatedKeys } of joins) {
      if (repeatedKeys > 0)
        observer?.warn?.(
          `${stage.source} has ${repeatedKeys} repeated ${repeatedKeys === 1 ? 'key' : 'keys'}; the first event with each key joins`,
        );
    }
    this.ledger.close(shard === undefined);
  }
}

/** In memory that every thread can read. */
async function wholeOutput(run: Run): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  for await (const chunk of run.output()) chunks.push(Buffer.from(chunk));
  const whole = Buffer.from(new SharedArrayBuffer(chunks.reduce((sum, chunk) => sum + chunk.length, 0)));
  let at = 0;
  for (const chunk of chunks) {
    copyBytes(chunk, whole, at);
    at += chunk.length;
  }
  return whole;
}
