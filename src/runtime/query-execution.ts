import { limitsOf } from '../batch/context.js';
import { randomSeed } from '../compile/sampling.js';
import { counted } from '../core/errors.js';
import { inZones } from '../core/query-zones.js';
import { checkLinePattern } from '../formats/patterns/scanner.js';
import type { InputSpec } from '../input/open.js';
import { defaultFolder, usableFolders } from '../log-index/store/folder.js';
import type { TaskReport } from '../operators/operator.js';
import type { IndexExplanation } from '../plan/explanation/log-index.js';
import { pipelinesOf } from '../plan/physical/pipeline.js';
import { planAhead } from '../plan/physical/planner.js';
import { canPreview } from '../plan/streaming.js';
import { leadingScansOf } from '../plan/walk.js';
import { availableMemory } from '../system/machine.js';
import { backendFor } from './backend.js';
import { type Execution, Executor } from './executor.js';
import { chunksOf, type Flow } from './flow.js';
import type { Indexing } from './indexing.js';
import { InputsByScan } from './inputs-by-scan.js';
import { withMemoryExplained } from './memory.js';
import type { Job } from './messages.js';
import { type RunReport, ScanMetrics } from './metrics.js';
import {
  DEFAULT_LATENESS_MS,
  DEFAULT_MAX_LINE,
  defaultThreads,
  type RunOptions,
  TUNING,
  type Tuning,
} from './options.js';
import { ThreadPool } from './pool.js';
import { Preview } from './preview.js';
import { type Program, planProgram, scansOfProgram, soughtBy } from './program.js';
import { ScanDriver, type Scanning } from './scanning.js';
import { Session } from './session.js';
import { setFlow } from './set-flow.js';
import { Signals, Stop } from './signals.js';

/** By default a run may use this part of the machine's memory. */
const MEMORY_SHARE = 0.5;
/** Below this input size, a thread gets a fixed memory budget, since asking the system would take noticeable time. */
const SMALL_INPUT_BYTES = 2 ** 20;
const SMALL_SHARE = 128 * 2 ** 20;

/** In a set of more queries than this, each runs too seldom for generated code to repay its making. */
const MOST_GENERATED_QUERIES = 64;

/** One run of a program over its inputs. */
export class QueryExecution {
  isInterrupted = false;
  private readonly metrics: ScanMetrics;
  private readonly scanInputs: InputsByScan;
  private readonly signals = new Signals();
  private readonly session: Session;
  private readonly clock: () => number;
  private readonly tuning: Tuning;
  private readonly pools: ThreadPool[] = [];
  private readonly repeats = new Map<string, Map<string, number>>();
  /** Ctrl-C ended the copying of a pipe, so the query still reads all that was copied. */
  private finishesCopy = false;
  /** How long the reader of the output has kept the run waiting. */
  private blockedMs = 0;
  private blockedSince: number | undefined;

  /** `input` is what the query reads where it names no source that has an input of its own. */
  constructor(
    readonly program: Program,
    input: readonly InputSpec[],
    private readonly options: RunOptions,
  ) {
    for (const pattern of options.parse ?? []) checkLinePattern(pattern);
    this.metrics = new ScanMetrics(options.observer ?? {}, options.strict ?? false, soughtBy(program));
    const scans = scansOfProgram(program);
    const leading = program.kind === 'query' ? leadingScansOf(program.plan.root) : scans;
    const reading = program.kind === 'set' ? { ...options, namedKeys: new Set(program.set.namedKeys) } : options;
    this.scanInputs = new InputsByScan(scans, leading, input, reading, this.metrics);
    this.session = options.session ?? new Session();
    this.clock = options.clock ?? Date.now;
    this.tuning = { ...TUNING, ...options.tuning };
  }

  get report(): RunReport {
    return this.metrics;
  }

  get hasStream(): boolean {
    return this.scanInputs.hasStream;
  }

  /** A pipe that the query reads twice has not ended yet. */
  get isCopying(): boolean {
    return this.scanInputs.isCopying;
  }

  /** Stops reading, so that the output ends with the result so far. */
  interrupt(): void {
    this.isInterrupted = true;
    this.signals.notify();
  }

  /** The result, in chunks of whole rows. Each chunk lasts until the next is asked for. */
  async *output(): AsyncGenerator<Uint8Array> {
    const { signals, clock, scanInputs } = this;
    const { signal, shard, isPart = false } = this.options;
    const abort = () => signals.fail(signal?.reason);
    let isSettled = false;
    try {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', abort);
      await this.open();
      for await (const chunk of chunksOf(await this.start())) {
        this.blockedSince = clock();
        yield chunk;
        this.blockedMs += clock() - this.blockedSince;
        this.blockedSince = undefined;
      }
      signals.check();
      isSettled = !this.metrics.hasStoppedEarly && !scanInputs.hasStream && this.metrics.failures.length === 0;
      this.reportRepeats();
      this.metrics.hasStoppedEarly ||= isPart;
      if (this.program.kind !== 'index') scanInputs.conclude(shard === undefined);
    } catch (error) {
      throw withMemoryExplained(error);
    } finally {
      signal?.removeEventListener('abort', abort);
      await this.close(isSettled);
    }
  }

  /** Instead of running, tells how the inputs' indexes would be used. `replayOf` must put an empty input in each stream's place. */
  async explainIndex(): Promise<IndexExplanation[]> {
    const { program, scanInputs, tuning } = this;
    const files: IndexExplanation[] = [];
    try {
      await this.open();
      const indexing = await this.indexing();
      if (!indexing) return files;
      const job = this.job(true);
      const { main, bufferPool } = this.newPool(job, false);
      const planning = planProgram(program, { hasStream: false, isLive: () => false, broadcastBytes: 0 });
      const reading = {
        ...{ heap: main.context.heap, bufferPool, maxLine: job.scan.maxLine, tracksLines: false },
        ...{ rangeBytes: () => tuning.rangeBytes, chunkBytes: () => tuning.chunkBytes, threads: () => 1 },
      };
      for (const pipeline of pipelinesOf(inZones(main.context.zones, () => planAhead(planning)))) {
        if (pipeline.source.kind !== 'scan') continue;
        const own = scanInputs.of(pipeline.source.scan);
        for (const file of await indexing.explain({ main, pipeline, own, settings: job.scan }, reading))
          files.push(file);
      }
      return files;
    } finally {
      await this.close(false);
    }
  }

  private async close(isSettled: boolean): Promise<void> {
    this.signals.end();
    if (!this.options.session) await this.session.close();
    await Promise.all(this.pools.splice(0).map((pool) => pool.close(isSettled)));
    this.scanInputs.close();
  }

  private async open(): Promise<void> {
    const { scanInputs } = this;
    const tick = () => this.options.observer?.progress?.(0, undefined);
    const timer = setInterval(() => this.isCopying && tick(), this.tuning.tickMs).unref();
    await scanInputs.open(this.signals, () => this.isInterrupted).finally(() => clearInterval(timer));
    this.finishesCopy = this.isInterrupted && scanInputs.hasCopies && !scanInputs.hasStream;
    this.metrics.hasStoppedEarly ||= this.isInterrupted;
  }

  private threads(): number {
    return this.options.threads ?? defaultThreads();
  }

  private async indexing(): Promise<Indexing | undefined> {
    const { program, scanInputs } = this;
    const { index = {} } = this.options;
    const { files } = scanInputs;
    const totals = program.kind === 'index' ? program.totals : undefined;
    if (!index || files.length === 0) return undefined;
    const folders = totals ? [index.folder ?? defaultFolder()] : usableFolders(index);
    if (folders.length === 0) return undefined;
    const indexing = new (await import('./indexing.js')).Indexing(folders, this.metrics.findings, totals);
    return totals || indexing.coveredBytes(files) > 0 ? indexing : undefined;
  }

  private job(readsIndex: boolean): Job {
    const { options, scanInputs } = this;
    const { observer, memory, dumpFolder, zone, inputZone, windowZone, allowsMisleading } = options;
    const isSmall = memory === undefined && (scanInputs.totalBytes ?? Infinity) < SMALL_INPUT_BYTES;
    const mostShare = memory === undefined && options.wantsFewRows ? SMALL_SHARE : Infinity;
    const share = () => Math.min(mostShare, (memory ?? MEMORY_SHARE * availableMemory()) / this.threads());
    const settings = {
      zone,
      inputZone,
      windowZone,
      allowsMisleading,
      named: options.named,
      seed: options.seed ?? randomSeed(),
      startedAt: this.clock(),
      checksEveryLine: Boolean(options.strict || options.exactCounts || observer?.badLine),
      hasStream: scanInputs.hasStream,
      latenessMs: options.latenessMs ?? DEFAULT_LATENESS_MS,
      limits: limitsOf(isSmall ? SMALL_SHARE : share()),
    };
    const scan = {
      maxLine: options.maxLine ?? DEFAULT_MAX_LINE,
      anyPrefix: options.anyPrefix ?? false,
      stopsAtBadLine: options.strict ?? false,
      keepsBadLines: observer?.badLine !== undefined || this.program.kind === 'index',
      readsIndex,
      namesFormats: this.program.kind === 'describe',
      sought: this.metrics.sought,
      partBytes: this.tuning.partBytes,
      compiledShapeBytes: this.tuning.compiledShapeBytes,
      fetchBytes: this.tuning.fetchBytes,
    };
    const isLargeSet = this.program.kind === 'set' && this.program.set.memberEnds.length > MOST_GENERATED_QUERIES;
    return { settings, scan, code: { codegen: !isLargeSet && (options.codegen ?? true), dumpFolder } };
  }

  private newPool(job: Job, hasWorkers: boolean): ThreadPool {
    const backend = backendFor(job.code, (message) => hasWorkers && this.metrics.warn(message));
    const growth = {
      bytesPerWorker: this.tuning.bytesPerWorker,
      mostWorkers: () => (hasWorkers ? this.threads() - 1 : 0),
    };
    const pool = new ThreadPool(this.session, job, backend, this.signals, growth, -this.pools.length);
    this.pools.push(pool);
    return pool;
  }

  /** Reads the right sides of joins, and gives the flow of the last pipeline. */
  private async start(): Promise<Flow> {
    const { program, scanInputs, clock, metrics } = this;
    const { observer = {} } = this.options;
    const indexing = await this.indexing();
    const job = this.job(indexing !== undefined && program.kind !== 'index');
    const pool = this.newPool(job, true);
    const scanning: Scanning = {
      pool,
      clock,
      observer,
      tuning: this.tuning,
      settings: job.scan,
      indexing,
      totalBytes: scanInputs.totalBytes,
      doneBytes: 0,
      threads: () => this.threads(),
      isInterrupted: () => this.isInterrupted && !this.finishesCopy,
    };
    let preview: Preview | undefined;
    const execution: Execution = {
      pool,
      clock,
      rightSides: new Map(),
      note: (report) => this.note(report),
      readingTime: () => (this.blockedSince ?? clock()) - this.blockedMs,
      isInterrupted: () => this.isInterrupted,
      onWaiting: async (aggregate) => preview?.offer(aggregate, executor, scanning.doneBytes),
      async *scan(pipeline, scheduler, stop, outer) {
        if (pipeline.source.kind !== 'scan') return;
        yield* new ScanDriver(pipeline, scheduler, scanInputs.of(pipeline.source.scan), scanning).run(stop, outer);
        for (const own of [metrics, scanInputs.of(pipeline.source.scan).metrics])
          own.hasStoppedEarly ||= stop.isSet || scanning.isInterrupted();
      },
    };
    const executor = new Executor(execution);
    const stop = new Stop(this.signals);
    const { hasStream, limits } = job.settings;
    const isLive = scanInputs.isLive.bind(scanInputs);
    const planning = planProgram(program, { hasStream, isLive, broadcastBytes: limits.table });
    const planOn = (built = { bytes: 0, rows: 0 }) => inZones(pool.main.context.zones, () => planning.next(built));
    let next = planOn();
    while (!next.done) next = planOn(await executor.build(next.value, stop));
    const last = next.value;
    if (program.kind === 'set') return setFlow(last, program.set, executor, pool, stop);
    if (observer.preview && program.kind === 'query' && canPreview(program.plan))
      preview = new Preview(last, execution, () => this.newPool(job, false), observer.preview);
    return executor.flow(last, stop);
  }

  private note({ findings, sides, repeats = [] }: TaskReport): void {
    if (sides) [this.metrics.matches, this.metrics.unmatched] = sides;
    if (findings) this.metrics.addFindings(findings);
    for (const { source, part, count } of repeats)
      this.repeats.set(source, (this.repeats.get(source) ?? new Map()).set(part, count));
  }

  private reportRepeats(): void {
    for (const [source, parts] of this.repeats) {
      const count = [...parts.values()].reduce((sum, own) => sum + own, 0);
      this.metrics.warn(`${source} has ${counted(count, 'repeated key')}; the first event with each key joins`);
    }
  }
}
