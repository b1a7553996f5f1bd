import type { Compiler } from '../compile/compiler.js';
import type { Context } from './context.js';
import type { Outlet, Paced } from './outlet.js';
import type { SlotAccess } from './slot-access.js';

/** What a stage's work is built from. */
export interface Site {
  readonly context: Context;
  readonly access: SlotAccess;
  readonly compiler: Compiler<number>;
  readonly outlet: Outlet;
  /** Grows with each event's place in the input, the same on any number of threads. */
  readonly place: { position: number };
}

/** The half of a stage that runs on each thread, for each event that passed its filter. */
export interface Work {
  readonly accept: (record: number) => void;
  /** The records that it was given are about to be overwritten. */
  endBatch?(): void;
  /** Shown the last event of each batch, whether or not it passed. */
  afterBatch?(record: number): void;
  /** Called before its rows are handed on. */
  beforeFlush?(): void;
  /** It wants no more events. */
  isDone?(): boolean;
  /** Gives up what it has gathered, for another thread's collector. */
  takePacked?(): unknown;
  reset?(): void;
}

/** The half of a stage that runs in one place, and brings together what every thread's work made. */
export interface Collector {
  /** Rows that the work wrote, in input order. */
  write(start: number, end: number): void;
  /** Takes what this thread's work has gathered. */
  collect(): void;
  collectPacked(packed: unknown): void;
  /** Writes the rows that are due by `context.time`. */
  advance(): Paced;
  /** Writes all the rest. */
  finish(): Paced;
  /** No further input could change its rows. */
  readonly isDone: boolean;
  reset(): void;
}
