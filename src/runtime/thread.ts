import type { Emit, TaskInfo } from '../batch/batch.js';
import { Context } from '../batch/context.js';
import type { Layout } from '../batch/layout.js';
import { RowDecoder } from '../batch/rows.js';
import type { Backend } from '../compile/compiler.js';
import { inZones } from '../core/query-zones.js';
import { appendTo, type SharedBuffer } from '../formats/shared-buffer.js';
import type { BlockResult, BlockTask } from '../formats/tables/block.js';
import { BlockRewriter } from '../input/tables/block-rewriter.js';
import { BlockBuilder } from '../log-index/building/block-builder.js';
import { GroupSource } from '../operators/aggregate/final.js';
import type { Remainder } from '../operators/backlog.js';
import { Chain, sinkOf } from '../operators/chain.js';
import { DescriptionSource } from '../operators/describe/description.js';
import { UniqueSource } from '../operators/distinct.js';
import { GatheredSource } from '../operators/gather.js';
import { PartitionedJoin } from '../operators/join/partitioned.js';
import { StreamJoin } from '../operators/join/streams.js';
import type { Collected, Source, TaskOutput } from '../operators/operator.js';
import { OverSource } from '../operators/over/source.js';
import { ScanOperator } from '../operators/scan.js';
import { SetSink } from '../operators/sets/set.js';
import { SortedSource } from '../operators/sort.js';
import { SessionSource } from '../operators/windows/pane-sessions.js';
import type { PaneSource } from '../operators/windows/pane-source.js';
import { SortedSessions } from '../operators/windows/sorted-sessions.js';
import { WindowSource } from '../operators/windows/windows.js';
import { wantedKeysOf } from '../plan/physical/needs.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import { checkMemory } from '../system/memory-guard.js';
import { BlockDecoder } from './block-decoder.js';
import { LineDecoder } from './line-decoder.js';
import type { CollectRequest, Job, PipelineSpec, Task, TaskResult } from './messages.js';
import { type PieceWork, read, type SourceByWork } from './work.js';

/** A task's further output goes to a temporary file once it has this many pages. */
const MOST_HELD_PAGES = 64;
/** A task that is taken up again gives its output in parts of this size. */
const PART_BYTES = 2 ** 20;

/** Whether its tasks write output. A partitioned join may itself make more rows than a backlog could hold. */
function mayPause({ source, sink }: Pipeline): boolean {
  return (sink.kind === 'output' || sink.kind === 'gather') && source.kind !== 'partitioned join';
}

/** A pipeline's source. Exactly one of these is set. */
interface Sources extends SourceByWork {
  readonly piece?: ScanOperator<PieceWork, LineDecoder>;
  readonly arrival?: StreamJoin;
  /** The executor drives it by steps. */
  readonly panes?: PaneSource;
}

/** A pipeline as one thread runs it. */
export interface Built extends Sources {
  readonly source: Omit<Source<never>, 'read'>;
  readonly chain: Chain;
  readonly emit: Emit;
}

const BATCHES_BETWEEN_CHECKS = 8;

/** A serial pipeline may remember something of each row, and one task can have enough rows to fill a small heap. */
function guarded(emit: Emit): Emit {
  let batches = 0;
  return (batch) => {
    if (++batches % BATCHES_BETWEEN_CHECKS === 0) checkMemory();
    return emit(batch);
  };
}

/** One thread's share of a run. The main thread and the workers each have one. */
export class Thread implements TaskOutput {
  readonly context: Context;
  private readonly pipelines = new Map<string, Built>();
  private blocks: BlockRewriter | undefined;
  private result!: TaskResult;

  constructor(
    private readonly job: Job,
    backend: Backend,
    readonly number: number,
    memory?: WebAssembly.Memory,
  ) {
    this.context = new Context(backend, job.settings, number, memory);
  }

  define(spec: PipelineSpec): Built {
    return this.pipelines.get(spec.pipeline.id) ?? inZones(this.context.zones, () => this.build(spec));
  }

  private build({ pipeline, broadcasts }: PipelineSpec): Built {
    const { id, steps, sink } = pipeline;
    const sources = this.sourceOf(pipeline);
    const [source]: Built['source'][] = Object.values(sources);
    const places = sources.piece?.decoder.position;
    const makeSink = (input: Layout) => {
      if (sink.kind === 'set') return new SetSink(input, sink.set, this, places);
      if (sink.kind !== 'index') return sinkOf(sink, input, this);
      if (!sources.piece) throw new TypeError('an index is made of scanned events');
      return new BlockBuilder(input, sources.piece.decoder, this);
    };
    const canPause = mayPause(pipeline);
    const chain = new Chain(source.layout, steps, makeSink, { id, output: this, places, broadcasts, canPause });
    const built = { ...sources, source, chain, emit: pipeline.isSerial ? guarded(chain.emit) : chain.emit };
    this.pipelines.set(id, built);
    return built;
  }

  private sourceOf(pipeline: Pipeline): Sources {
    const { id, source } = pipeline;
    const { context } = this;
    switch (source.kind) {
      case 'scan': {
        const Decoder = this.job.scan.readsIndex ? BlockDecoder : LineDecoder;
        const decoder = new Decoder(context.heap, this.job.scan, wantedKeysOf(pipeline), context.settings.named);
        const piece = new ScanOperator<PieceWork, LineDecoder>(context, source, id, decoder);
        if (decoder instanceof BlockDecoder) decoder.prepare(piece.layout, pipeline, source);
        return { piece };
      }
      case 'rows':
        return { page: new GatheredSource(context, source.values) };
      case 'sorted':
        return { keys: new SortedSource(new RowDecoder(context, source.values)) };
      case 'unique':
        return { hashes: new UniqueSource(context, source.values) };
      case 'groups':
        return { hashes: new GroupSource(context, source) };
      case 'sessions':
        return { hashes: new SortedSessions(context, source) };
      case 'over':
        return { hashes: new OverSource(context, source) };
      case 'windows': {
        const { window } = source.aggregate;
        return {
          panes:
            window?.kind === 'session'
              ? new SessionSource(context, source, window.gapMs)
              : new WindowSource(context, source),
        };
      }
      case 'partitioned join':
        return { pairs: new PartitionedJoin(context, source) };
      case 'stream join':
        return { arrival: new StreamJoin(context, source) };
      case 'description':
        return { descriptions: new DescriptionSource(context, source.survey) };
    }
  }

  private built(pipeline: string): Built {
    const built = this.pipelines.get(pipeline);
    if (!built) throw new TypeError(`pipeline ${pipeline} is not defined`);
    return built;
  }

  run(task: Task): TaskResult {
    return inZones(this.context.zones, () => this.resultOf(task));
  }

  private resultOf({ pipeline, work, info, output }: Task): TaskResult {
    const built = this.built(pipeline);
    const { source, chain, emit } = built;
    const result = this.begin(output, info);
    if (work.kind === 'step') work.run(info);
    else if (work.kind === 'distinct values') chain.sink.addDistinct?.(work.input);
    else read(built, work, info, emit);
    for (const _ of chain.drain(info)) {
      if (output.length < this.context.settings.limits.run) continue;
      result.remainders = chain.remainders();
      break;
    }
    // The source may have read nothing on this thread.
    if (work.kind !== 'distinct values') source.report?.(result, info);
    chain.report(result, info);
    result.isDone = chain.isDone;
    return result;
  }

  private begin(output: SharedBuffer, info: TaskInfo): TaskResult {
    this.result = { output, overflow: [], matches: 0, isDone: false };
    this.context.time = info.time;
    return this.result;
  }

  /** Does the rest of a task, a part at a time. No other task of the pipeline may run here meanwhile. */
  *resume(
    { id, isSerial }: Pipeline,
    remainders: readonly Remainder[],
    info: TaskInfo,
    take: () => SharedBuffer,
  ): Generator<TaskResult> {
    const { chain } = this.built(id);
    // Later tasks may have run here, and their rows must not count against these in a limit or a distinct.
    if (!isSerial) chain.reset();
    const steps = chain.drain(info, remainders);
    try {
      for (let isOver = false; !isOver; ) {
        const result = this.begin(take(), info);
        while (!isOver && result.output.length < PART_BYTES && result.overflow.length === 0)
          isOver = inZones(this.context.zones, () => steps.next()).done === true;
        chain.report(result, info);
        result.isDone = chain.isDone;
        yield result;
      }
    } finally {
      steps.return();
    }
  }

  write(start: number, end: number): void {
    const { output, overflow } = this.result;
    const { heap, runs, settings } = this.context;
    if (output.length < settings.limits.run) appendTo(output, heap.bytes.subarray(start, end));
    else overflow.push(runs.copied(start, end, overflow.length < MOST_HELD_PAGES ? Infinity : 0));
  }

  collect({ pipeline, query }: CollectRequest): Collected {
    const { piece, chain } = this.built(pipeline);
    const collected = inZones(this.context.zones, () => {
      piece?.flush(chain.sink);
      return chain.sink.collect?.(query) ?? { runs: [] };
    });
    if (!piece || query !== undefined) return collected;
    return { ...collected, progress: Math.max(collected.progress ?? -Infinity, piece.progress) };
  }

  rewriteBlock(task: BlockTask): BlockResult {
    this.blocks ??= new BlockRewriter(this.context.heap);
    return this.blocks.rewrite(task);
  }

  reset(pipeline: string): void {
    const { source, chain } = this.built(pipeline);
    source.reset?.();
    chain.reset();
  }

  /** Closes its temporary files. */
  end(): void {
    this.context.runs.releaseIds();
    this.pipelines.clear();
  }
}
