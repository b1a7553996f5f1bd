// A pipeline is a source, some operators and a sink. Each thread builds its own copy, source first. An operator or sink
// must ask its input's layout for every slot in its constructor, since the first batch fixes the layout. A batch
// belongs to whoever emitted it and is overwritten once `emit` returns, so a part must copy the rows that it keeps.

import type { Batch, Emit, TaskInfo } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import type { Page, Run } from '../batch/runs.js';
import type { HashSlice } from '../batch/slices.js';
import type { Findings } from '../watch/findings.js';
import type { Found } from '../watch/found.js';
import type { ContrastCounts, Sides } from './contrast/counts.js';
import type { Description } from './describe/field-facts.js';

/** What --since, --until and --sort met in an input. Of the lines that a scan skips, only a sample counts. */
export interface TimesSeen {
  events: number;
  /** How many were within the range. */
  kept: number;
  /** Epoch ms. The earliest is after the latest if no event had a time. */
  earliest: number;
  latest: number;
  /** A sorted time that has no offset, and that the input zone's clock shows twice. */
  ambiguous?: number;
}

/** What operators have noticed during one task. */
export interface TaskReport {
  /** How many events passed the filters of a scan. */
  matches: number;
  findings?: Findings;
  found?: Found;
  /** How many events a contrast had on each side. */
  sides?: Sides;
  times?: TimesSeen;
  /**
   * How many rows of a Mantis join's right side repeat a key. Threads that count the same rows give the same `part`.
   */
  repeats?: { readonly source: string; readonly part: string; readonly count: number }[];
}

/** Work that pauses now and then, so that what it has written can be taken away before it writes more. */
export type Resumable = Generator<void, void, void>;

interface PipelinePart {
  /** Called after each task, on the thread that ran it, to add what the part noticed to the report. */
  report?(report: TaskReport, task: TaskInfo): void;
  /** Called after the pipeline has run, to clear the part's state so that the pipeline can run again. */
  reset?(): void;
}

export interface Source<Work> extends PipelinePart {
  readonly layout: Layout;
  /** Called once for each task, to emit its rows. It only borrows `work`. Returns false if `emit` wanted no more. */
  read(work: Work, task: TaskInfo, emit: Emit): boolean;
}

export interface Operator extends PipelinePart {
  /** The layout of the batches that the operator emits. It is the input's, unless the operator makes new records. */
  readonly layout: Layout;
  /**
   * Called for each input batch, which it may shorten in place. It emits before it returns, and returns false once it
   * wants no more input.
   */
  push(batch: Batch, emit: Emit): boolean;
  /** Emits the rows whose wait is over. Called at each tick, only in a serial pipeline that reads gathered rows. */
  advance?(task: TaskInfo, emit: Emit): Resumable;
  /** Emits the rows that it has held back. Called only in a serial pipeline, after its last task. */
  finish?(task: TaskInfo, emit: Emit): Resumable;
}

/** An operator that may turn one row into any number of rows, as `unnest` and a join do. */
export interface Multiplier extends Operator {
  /**
   * Yields the output for one input batch. A batch may be empty, and is overwritten when the next is asked for. Every
   * thread must cut the output into the same batches, because one thread may resume another's work.
   */
  multiply(batch: Batch): Iterable<Batch>;
}

/** A multiplier's batch points to about this much text at most, because later operators copy the text for each row. */
export const MULTIPLIED_BYTES = 2 ** 20;

export function emitEach(batches: Iterable<Batch>, emit: Emit): boolean {
  for (const batch of batches) if (batch.count > 0 && !emit(batch)) return false;
  return true;
}

/** What a sink has gathered on one thread since `collect` was last called. The caller must release the runs. */
export interface Collected {
  readonly runs: readonly Run[];
  /** The argument values of aggregates such as `count(distinct user)`. */
  readonly distinctRuns?: readonly Run[];
  /** The latest event time that a window has seen or, for a count window, the number of events. */
  readonly progress?: number;
  /**
   * For one side of a partitioned join, how many bits the two parts of its rows' positions need. See `RowNumbering`.
   */
  readonly bits?: readonly [number, number];
  /** What `--contrast` has counted of this thread's events. */
  readonly contrast?: ContrastCounts;
  /** The summary that `--describe` has made of this thread's events. */
  readonly description?: Description;
}

export interface Sink extends PipelinePart {
  /** Called for each batch. The sink must copy what it keeps. Returns false once it wants no more input. */
  push(batch: Batch): boolean;
  /** Called after each task, before `report`, to write what the sink has buffered to the task's output. */
  flush?(): void;
  /**
   * Writes the rows that the sink has held back. Called only in a serial pipeline, after its operators have finished.
   */
  finish?(task: TaskInfo): Resumable;
  /**
   * Hands over what the sink has gathered. Called between tasks, perhaps many times, and once for each query of a set.
   */
  collect?(query?: number): Collected;
  /** Called on an aggregate after `collect`, to add the distinct values in one range of hashes to their groups. */
  addDistinct?(slice: HashSlice): void;
  /** Called on an aggregate after a preview, to merge back a copy of the groups that `collect` gave. */
  absorb?(pages: readonly Page[]): void;
}

/** Receives the current task's output. `write` copies whole rows or lines, so the caller may then reuse its buffer. */
export interface TaskOutput {
  write(start: number, end: number): void;
}
