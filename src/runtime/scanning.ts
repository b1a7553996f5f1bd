// Runs a pipeline that starts with a scan: cuts its input into tasks, and counts what they met.
import { bytesOf } from '../formats/shared-buffer.js';
import type { ReadSettings } from '../input/entry-reader.js';
import type { BlockCosts, FileIndex } from '../input/file-index.js';
import type { Input, Piece } from '../input/piece.js';
import type { Blocks } from '../input/stored-blocks.js';
import type { IndexWriter } from '../log-index/building/index-writer.js';
import { type LastTimes, lastTimesAfter } from '../operators/event-times.js';
import { wantedKeysOf } from '../plan/physical/needs.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import type { Command, Commands, Flow, Tick } from './flow.js';
import type { Indexing } from './indexing.js';
import type { ScanInputs } from './inputs-by-scan.js';
import type { ScanSettings } from './messages.js';
import type { RunObserver, Tuning } from './options.js';
import { TASKS_A_WORKER, type ThreadPool } from './pool.js';
import type { ScanClock, Scheduler } from './scheduler.js';
import type { Stop } from './signals.js';
import { bytesOfPiece, type PieceWork } from './work.js';

/** How many times the usual size a stream's task may be. */
const LARGE_TASK = 4;

/** A worker for an index starts later than one for a scan, so it takes more work to repay it. */
const WORTH_OF_BLOCKS = 1 / 3;
/** About this much text is scanned in a millisecond. */
const BYTES_A_MS = 1_200_000;
/** Until tasks have run this long, their code is too cold to tell how long the rest will take. */
const WARM_UP_MS = 8;
/** Sending a task to a worker costs the main thread about as much as running one of this length. */
const SHORT_TASK_MS = 0.4;

/** What the scans of a run share. */
export interface Scanning {
  readonly pool: ThreadPool;
  readonly clock: () => number;
  readonly tuning: Tuning;
  readonly observer: RunObserver;
  readonly settings: ScanSettings;
  /** It is present if the run builds an index, or if some input has one. */
  readonly indexing?: Indexing;
  /** The size of all scans' inputs together. It is undefined if one of them is a stream. */
  readonly totalBytes: number | undefined;
  doneBytes: number;
  threads(): number;
  isInterrupted(): boolean;
}

export class ScanDriver implements ScanClock {
  ticksDue = 0;
  private isLive = false;
  private position = 0;
  /** The bytes of text in the blocks that were given out, the bytes of file in those that are done, and how long those took. */
  private readonly blocks = { bytes: 0, doneBytes: 0, ms: 0 };
  /** A moving average of how long a task of blocks takes. Those of small files are too short to be worth sending. */
  private taskMs = SHORT_TASK_MS;
  /** How many bytes of the input may be read through an index. */
  private indexedBytes = 0;
  private indexFor: ReadSettings['indexFor'];
  private index: FileIndex | undefined;
  private writer: IndexWriter | undefined;
  /** For each input, the buffers through which its latest task passes on its last event time. */
  private readonly lastTimes = new WeakMap<Input, LastTimes>();

  constructor(
    private readonly pipeline: Pipeline,
    private readonly scheduler: Scheduler,
    private readonly own: ScanInputs,
    private readonly shared: Scanning,
  ) {}

  isInterrupted(): boolean {
    return this.shared.isInterrupted();
  }

  tick(): Tick {
    const { observer, clock, doneBytes, totalBytes } = this.shared;
    observer.progress?.(doneBytes, totalBytes);
    return { kind: 'tick', time: clock(), isLive: this.isLive };
  }

  async *run(stop: Stop, outer: Stop): Flow {
    const { pool, tuning, totalBytes } = this.shared;
    const fire = () => {
      this.ticksDue++;
      pool.signals.notify();
    };
    const timer = pool.main.context.settings.hasStream ? setInterval(fire, tuning.tickMs).unref() : undefined;
    const clear = () => clearInterval(timer);
    pool.signals.onEnd(clear);
    this.findIndex();
    this.growFor((totalBytes ?? 0) - this.indexedBytes);
    yield* this.scheduler.run(this.commands(stop), stop, outer, this);
    clear();
    this.own.inputs.close();
  }

  private findIndex(): void {
    const { shared, own, pipeline } = this;
    const { indexing, settings, pool } = shared;
    if (!indexing) return;
    const scan = { main: pool.main, pipeline, own, settings };
    this.writer = indexing.writer(scan, {
      kept: (bytes) => this.advance(bytes),
      failed: (message) => own.metrics.fail(message),
    });
    this.indexFor = this.writer ? () => this.writer : indexing.reader(scan);
    if (this.indexFor && !own.isShard) this.indexedBytes = indexing.coveredBytes(own.inputs.files);
  }

  private growFor(bytes: number): void {
    if (!this.pipeline.isSerial) this.shared.pool.growFor(bytes);
  }

  private advance(bytes: number): void {
    const { shared } = this;
    shared.doneBytes += bytes;
    shared.observer.progress?.(shared.doneBytes, shared.totalBytes);
  }

  /** Tasks shrink toward the end, so that the threads finish together. */
  private rangeBytes(): number {
    const { tuning, pool } = this.shared;
    if (this.writer) return tuning.blockBytes;
    const share = Math.floor(
      ((this.own.inputs.totalBytes ?? 0) - this.position) / (2 * TASKS_A_WORKER * (pool.size + 1)),
    );
    return Math.min(tuning.rangeBytes, Math.max(share, Math.ceil(tuning.rangeBytes / 2)));
  }

  /** A long stream gets larger tasks while the workers keep up, since each task's message then delays the reading. */
  private chunkBytes(): number {
    const { chunkBytes, blockBytes, bytesPerWorker } = this.shared.tuning;
    // Several chunks wait in memory at a time, and the pool would not keep one of a whole block's size.
    if (this.writer)
      return Math.ceil(Math.min(blockBytes / 2, this.shared.pool.main.context.settings.limits.table / 4));
    const isLong = this.position > 2 * bytesPerWorker;
    return (isLong && this.scheduler.pending < TASKS_A_WORKER ? LARGE_TASK : 1) * chunkBytes;
  }

  private async *commands(stop: Stop): Commands {
    const { pool, settings, threads } = this.shared;
    const { source, sink } = this.pipeline;
    const pieces = this.own.inputs.pieces({
      rangeBytes: () => this.rangeBytes(),
      chunkBytes: () => this.chunkBytes(),
      heap: pool.main.context.heap,
      bufferPool: pool.bufferPool,
      maxLine: settings.maxLine,
      indexFor: (textDefault) => {
        this.index = this.indexFor?.(textDefault);
        return this.index;
      },
      tracksLines: sink.kind === 'set' ? sink.set.isSerial : source.kind === 'scan' && source.tracksLines,
      wantedKeys: wantedKeysOf(this.pipeline),
      threads,
      rewriteBlock: (task) => pool.rewriteBlock(task),
    });
    for await (const piece of pieces) yield this.commandOf(piece, stop);
  }

  private commandOf(piece: Piece, stop: Stop): Command {
    const { metrics } = this.own;
    const { name } = piece.input;
    switch (piece.kind) {
      case 'range':
      case 'lines':
      case 'blocks':
        return this.workOf(piece, stop);
      case 'bad lines':
        return { kind: 'action', run: () => metrics.addUnscanned(piece.input, piece) };
      case 'failure':
        return { kind: 'action', run: () => metrics.fail(`${name}: ${piece.message}`) };
      case 'note':
        return { kind: 'action', run: () => metrics.warn(`${name}: ${piece.message}`) };
      case 'close':
        return { kind: 'action', run: piece.close };
    }
  }

  private workOf(piece: PieceWork['piece'], stop: Stop): Command {
    const { shared, blocks } = this;
    const { pool, totalBytes } = shared;
    const { metrics } = this.own;
    const bytes = bytesOfPiece(piece);
    const isOnlyTask = this.position === 0 && bytes === this.own.inputs.totalBytes;
    const isShort = piece.kind === 'blocks' && this.taskMs < SHORT_TASK_MS;
    this.position += bytes;
    if (piece.kind === 'blocks') {
      blocks.bytes += bytes;
      this.growFor(WORTH_OF_BLOCKS * (piece.bytesToScan ?? 0));
    }
    // A file that may have had an index is scanned after all, from here to its end.
    const ahead = piece.kind === 'range' && this.indexedBytes > 0 ? piece.size - piece.end : 0;
    // A stream's size is unknown, and one that has come this far is likely to go on.
    this.growFor((totalBytes === undefined ? 4 : 1) * (this.position - blocks.bytes) + ahead);
    const badLines = piece.kind === 'lines' ? piece.badLines : undefined;
    const { source } = this.pipeline;
    const lastTimes = source.kind === 'scan' && source.times && lastTimesAfter(this.lastTimes.get(piece.input));
    if (lastTimes) this.lastTimes.set(piece.input, lastTimes);
    const work: PieceWork = {
      ...(lastTimes && { lastTimes, startsShard: this.own.isShard && !lastTimes.previous }),
      piece: piece.kind === 'lines' ? { ...piece, badLines: undefined } : piece,
      // This is a getter because the earlier tasks' lines have been counted only by the time that this one starts.
      get linesBefore() {
        return metrics.linesBefore(piece.input);
      },
    };
    return {
      kind: 'work',
      work: { kind: 'piece', input: work },
      isLocal: (isOnlyTask || isShort) && shared.tuning.bytesPerWorker > 0,
      finished: ({ counts, matches, times, found, block, output }) => {
        if (block && !counts?.failure) this.writer?.add(piece, bytes, { summary: block, bytes: bytesOf(output) });
        if (counts?.index && piece.kind === 'blocks') this.learnFrom(piece, counts.index);
        if (piece.kind === 'lines') pool.bufferPool.giveBack(piece.sharedBuffer);
        this.isLive = piece.input.isLive;
        if (counts) metrics.addResult(piece.input, bytes, counts, matches, stop.isSet);
        for (const item of badLines ?? []) metrics.addUnscanned(piece.input, item);
        if (found) metrics.addFound(piece.input, found);
        metrics.isCutByTail ||= piece.kind === 'lines' && piece.linesLeftOut !== undefined;
        if (times) metrics.addTimes(piece.input, times);
        this.advance(bytes);
      },
    };
  }

  /** What blocks cost shows only as they are read, so workers are started for the time that the rest would take at this pace. */
  private learnFrom(piece: Blocks & PieceWork['piece'], costs: BlockCosts): void {
    const { blocks } = this;
    this.index?.learn?.(piece, costs);
    const fileBytes = bytesOfPiece(piece) * piece.packing;
    blocks.doneBytes += fileBytes;
    blocks.ms += costs.ms;
    this.taskMs += (costs.ms - this.taskMs) / 8;
    if (blocks.ms < WARM_UP_MS || this.taskMs < SHORT_TASK_MS) return;
    const rest = Math.max(this.indexedBytes - blocks.doneBytes, blocks.doneBytes / 2);
    const msAByte = Math.min(costs.ms / fileBytes, blocks.ms / blocks.doneBytes);
    this.growFor(WORTH_OF_BLOCKS * BYTES_A_MS * msAByte * rest);
  }
}
