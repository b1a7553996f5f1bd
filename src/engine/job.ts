// What the main thread and its workers say to each other.

import type { Settings } from '../exec/context.js';
import type { Findings } from '../exec/field-watch.js';
import type { Program } from '../exec/program.js';
import type { Envelope } from '../input/envelope.js';
import type { Input, Lines, Range } from '../input/piece.js';
import type { CodeSettings } from './backend.js';

export interface ScanSettings {
  readonly maxLine: number;
  readonly anyPrefix: boolean;
  readonly stopsAtBadLine: boolean;
  readonly keepsBadLines: boolean;
  /** How much is read into the kernel's memory at a time. */
  readonly partBytes: number;
}

/** All that a thread needs to run any task of a run. */
export interface Job {
  readonly program: Program;
  readonly settings: Settings;
  readonly scan: ScanSettings;
  readonly code: CodeSettings;
}

export interface Task {
  readonly piece: (Range | Lines) & { readonly input: Input };
  /** How many bytes all earlier tasks had. */
  readonly position: number;
  /** How many lines of this input came before. Only right when one thread runs every task. */
  readonly linesBefore: number;
  readonly time: number;
  /** Empty, for the task's rows. */
  readonly rows: Envelope;
}

export interface BadLine {
  /** From 0, within the task. */
  readonly index: number;
  readonly cause: string;
  readonly isTooLong: boolean;
}

export interface TaskResult {
  readonly rows: Envelope;
  lines: number;
  events: number;
  matches: number;
  /** Lines that were not checked, for want of a needle. */
  skipped: number;
  badLines: number;
  /** The first few of them, and all that were too long. */
  readonly reported: BadLine[];
  readonly badBytes: Uint8Array[];
  /** Why the input could not be read. */
  failure?: string;
  findings?: Findings;
  heapBytes: number;
}

export const MOST_REPORTED = 5;

export type ToWorker =
  /** Always first. */
  | { readonly kind: 'job'; readonly job: Job; readonly kernel: WebAssembly.Module }
  | { readonly kind: 'task'; readonly task: Task }
  | { readonly kind: 'collect' };

export type FromWorker =
  | { readonly kind: 'ready' }
  | { readonly kind: 'result'; readonly result: TaskResult }
  | { readonly kind: 'collected'; readonly packed: unknown }
  | { readonly kind: 'error'; readonly message: string; readonly hint?: string };
