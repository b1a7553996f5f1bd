// What the main thread and its workers say to each other.
import type { TaskInfo } from '../batch/batch.js';
import type { Settings } from '../batch/context.js';
import type { Run } from '../batch/runs.js';
import type { SharedBuffer } from '../formats/shared-buffer.js';
import type { BlockResult, BlockTask } from '../formats/tables/block.js';
import type { BlockSummary } from '../input/stored-blocks.js';
import type { Remainder } from '../operators/backlog.js';
import type { PipelineContext } from '../operators/chain.js';
import type { Collected, TaskReport } from '../operators/operator.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import type { CodeSettings } from './backend.js';
import type { Work } from './work.js';

export interface ScanSettings {
  readonly maxLine: number;
  readonly anyPrefix: boolean;
  readonly stopsAtBadLine: boolean;
  readonly keepsBadLines: boolean;
  readonly namesFormats?: boolean;
  /** Some input has an index, so a piece may be its blocks. */
  readonly readsIndex?: boolean;
  /** A bad line that holds one of these texts is always reported. */
  readonly sought: readonly string[];
  /** How much is read into the kernel's memory at a time. */
  readonly partBytes: number;
  readonly compiledShapeBytes: number;
  readonly fetchBytes: number;
}

/** What a thread needs to know of a run before its first task. */
export interface Job {
  readonly settings: Settings;
  readonly scan: ScanSettings;
  readonly code: CodeSettings;
}

export interface PipelineSpec extends Pick<PipelineContext, 'broadcasts'> {
  readonly pipeline: Pipeline;
}

export interface Task {
  readonly pipeline: string;
  readonly work: Work;
  readonly info: TaskInfo;
  /** An empty buffer for the task's output. */
  readonly output: SharedBuffer;
}

export interface BadLine {
  /** From 0, within the task. */
  readonly index: number;
  readonly cause: string;
  readonly isTooLong: boolean;
  /** The line's text, if it holds what the query searches for. */
  readonly excerpt?: string;
}

/** What one task of a scan met. */
export interface ScanCounts {
  lines: number;
  events: number;
  /** The lines that were skipped unparsed, since they held no needle. */
  skipped: number;
  badLines: number;
  /** The first few bad lines, and all that were too long or hold a searched text. */
  readonly reported: BadLine[];
  readonly badBytes: Uint8Array[];
  /** The kinds of line that were events, as bits. JSON is among them only with `namesFormats`. */
  formatsMet?: number;
  /** Why the input could not be read. */
  failure?: string;
  /** Something about the input that does not change the result. */
  note?: string;
  index?: IndexCounts;
}

/** How the blocks of an index were read. Those that are not counted otherwise had single events fetched from the log. */
export interface IndexCounts {
  blocks: number;
  skipped: number;
  fromColumns: number;
  /** Of those read from columns, the blocks in which one event stood for all its equals. */
  weighted: number;
  /** How many events were counted as repeats of a value, and never made. */
  tallied: number;
  scanned: number;
  /** How many events were fetched. */
  fetched: number;
  /** How long all this took, with the rest of the pipeline's work on those events. */
  ms: number;
}

export const noIndexCounts = (): IndexCounts => ({
  blocks: 0,
  skipped: 0,
  fromColumns: 0,
  weighted: 0,
  tallied: 0,
  scanned: 0,
  fetched: 0,
  ms: 0,
});

export interface TaskResult extends TaskReport {
  readonly output: SharedBuffer;
  /** Further output, which was too much for `output`. */
  readonly overflow: Run[];
  /** The task stopped because its output was full. The main thread does the rest, as that is taken. */
  remainders?: Remainder[];
  /** No later task is needed. */
  isDone: boolean;
  counts?: ScanCounts;
  /** What `--index` made of the task's events. */
  block?: BlockSummary;
}

export const MOST_REPORTED = 5;

/** Asks for what a pipeline's sink has gathered or, in a set, what one query has. */
export interface CollectRequest {
  readonly pipeline: string;
  readonly query?: number;
}

export type ToWorker =
  /** Starts a run. */
  | { readonly kind: 'job'; readonly job: Job; readonly thread: number; readonly kernel: WebAssembly.Module }
  | { readonly kind: 'define'; readonly spec: PipelineSpec }
  | { readonly kind: 'task'; readonly task: Task }
  | { readonly kind: 'block'; readonly task: BlockTask }
  | { readonly kind: 'collect'; readonly request: CollectRequest }
  | { readonly kind: 'reset'; readonly pipeline: string }
  | { readonly kind: 'release'; readonly runs: readonly number[] }
  /** Ends the run. The answer is the size that the worker's heap had reached. */
  | { readonly kind: 'end' }
  /** Follows once every thread has ended the run. `hasGarbage` if any of them has dropped its heap. */
  | { readonly kind: 'rest'; readonly keepsHeap: boolean; readonly hasGarbage: boolean };

export type FromWorker =
  | { readonly kind: 'ready' }
  | { readonly kind: 'answer'; readonly answer: TaskResult | BlockResult | Collected | number }
  | { readonly kind: 'error'; readonly message: string; readonly hint?: string };
