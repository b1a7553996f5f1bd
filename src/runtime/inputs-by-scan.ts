// The inputs of each scan in a query, and where each reports what it meets.

import { RunError, UsageError } from '../core/errors.js';
import type { ListedInput } from '../input/file-index.js';
import { Inputs } from '../input/inputs.js';
import { type InputSpec, nameOf, openInput, statsOf } from '../input/open.js';
import { eachChunk } from '../input/streams/chunks.js';
import { identityOf } from '../plan/expression.js';
import type { Scan, TableRef } from '../plan/tree.js';
import { namedKeysOf, readsInput } from '../plan/walk.js';
import { Heap } from '../scan/heap.js';
import { TemporaryFile } from '../system/files.js';
import { causeText } from '../system/system-error.js';
import { ScanMetrics } from './metrics.js';
import type { RunOptions } from './options.js';
import type { Signals } from './signals.js';
import { canBeReread, specsOf } from './sources.js';

export interface ScanInputs {
  readonly inputs: Inputs;
  readonly metrics: ScanMetrics;
  readonly isShard: boolean;
  /** The options that this scan reads its inputs with. */
  readonly options: RunOptions;
}

/** --follow, --input and --tail are about the main input. A joined file is read whole, in the format that it has. */
const LOOKUP = { follow: false, format: undefined, tail: undefined };

/** Copies an input, decompressed, until it ends or `signal` aborts. Throws a RunError that names the input. */
export async function copyInput(spec: InputSpec, file: TemporaryFile, signal?: AbortSignal): Promise<void> {
  try {
    const opened = await openInput(spec, statsOf(spec), new Heap());
    const chunks = opened.kind === 'chunks' ? opened.chunks : opened.chunksFrom(0);
    signal?.addEventListener('abort', () => chunks.close());
    for await (const chunk of eachChunk(chunks)) if (!signal?.aborted) file.append(chunk);
  } catch (error) {
    throw new RunError(`${nameOf(spec)}: ${causeText(error)}`);
  }
}

export class InputsByScan {
  isCopying = false;
  private readonly byScan = new Map<Scan, ScanInputs>();
  private readonly copies: TemporaryFile[] = [];

  /** `metrics` belongs to the first scan, but also collects the failures and times of the other scans. */
  constructor(
    private readonly scans: readonly Scan[],
    private readonly leading: readonly Scan[],
    private readonly input: readonly InputSpec[],
    private readonly options: RunOptions,
    private readonly metrics: ScanMetrics,
  ) {}

  get hasStream(): boolean {
    return [...this.byScan.values()].some(({ inputs }) => inputs.hasStream);
  }

  get hasCopies(): boolean {
    return this.copies.length > 0;
  }

  /** Undefined if some input is a stream. */
  get totalBytes(): number | undefined {
    const total = [...this.byScan.values()].reduce((sum, { inputs }) => sum + (inputs.totalBytes ?? Number.NaN), 0);
    return Number.isNaN(total) ? undefined : total;
  }

  get files(): ListedInput[] {
    return [...this.byScan.values()].flatMap(({ inputs }) => inputs.files);
  }

  isLive(source: TableRef): boolean {
    return this.scans.some((scan) => identityOf(scan.source) === identityOf(source) && this.of(scan).inputs.hasStream);
  }

  of(scan: Scan): ScanInputs {
    const found = this.byScan.get(scan);
    if (!found) throw new TypeError('a scan has no inputs');
    return found;
  }

  /** A pipe that the query reads twice is first copied to a temporary file. */
  async open(signals: Signals, isInterrupted: () => boolean): Promise<void> {
    const { scans, options } = this;
    const { replayOf = (spec) => spec } = options;
    const lists = scans.map(({ source }) => specsOf(source, this.input, options.sources));
    const copies = new Map<InputSpec, InputSpec>();
    for (const spec of scans.length > 1 ? new Set(lists.flat()) : []) {
      if (lists.filter((list) => list.includes(spec)).length === 1) continue;
      if (options.follow)
        throw new UsageError('the query reads its input twice, so it cannot follow it', 'leave --follow out');
      if (!canBeReread(spec)) copies.set(spec, await this.copy(replayOf(spec), signals, isInterrupted));
    }
    const mainSources = new Set(this.leading.map(({ source }) => identityOf(source)));
    if (options.follow && mainSources.size > 1) {
      throw new UsageError(
        'a union reads each query to its end before the next, so it cannot follow them',
        'name the files as inputs, or their sources as in: from a, b',
      );
    }
    const seen = new Set<string>();
    for (const [i, scan] of scans.entries()) {
      const { source } = scan;
      const isInput = readsInput(source, options.sources);
      const name = isInput ? '' : identityOf(source);
      const isMain = isInput || mainSources.has(identityOf(source));
      const together = source.kind === 'named' && source.names.length > 1;
      const shard = i === 0 ? options.shard : undefined;
      const own = { namedKeys: namedKeysOf(scan), ...options, ...(!isMain && LOOKUP), together, shard };
      const inputs = new Inputs(
        lists[i].map((spec) => copies.get(spec) ?? replayOf(spec)),
        own,
      );
      const metrics = i === 0 ? this.metrics : this.metricsOfOther(seen.has(name));
      this.byScan.set(scan, { inputs, metrics, isShard: shard !== undefined, options: own });
      seen.add(name);
    }
  }

  /** An input's bad lines are reported once, however often it is read. */
  private metricsOfOther(isRepeat: boolean): ScanMetrics {
    const { observer, strict = false } = this.options;
    const fail = (message: string) => this.metrics.fail(message);
    const own = isRepeat ? { fail } : { warn: observer?.warn, badLine: observer?.badLine, fail };
    const metrics = new ScanMetrics(own, strict, this.metrics.sought, this.metrics.times);
    this.metrics.others.push(metrics);
    return metrics;
  }

  private async copy(spec: InputSpec, signals: Signals, isInterrupted: () => boolean): Promise<InputSpec> {
    const file = new TemporaryFile();
    this.copies.push(file);
    const stop = new AbortController();
    let hasEnded = false;
    copyInput(spec, file, stop.signal).then(
      () => {
        hasEnded = true;
        signals.notify();
      },
      (error) => stop.signal.aborted || signals.fail(error),
    );
    try {
      this.isCopying = true;
      await signals.until(() => hasEnded || isInterrupted());
    } finally {
      this.isCopying = false;
      stop.abort();
    }
    return { kind: 'rows', descriptor: file.descriptor, size: file.length, copyOf: nameOf(spec) };
  }

  /** Gives the closing messages. `isWhole` is false for a shard. */
  conclude(isWhole: boolean): void {
    for (const { metrics } of this.byScan.values()) if (metrics !== this.metrics) metrics.close(true);
    this.metrics.close(isWhole);
  }

  /** Closes the files. Call it only once every thread has stopped reading them. */
  close(): void {
    for (const { inputs } of this.byScan.values()) inputs.close();
    for (const file of this.copies) file.close();
  }
}
