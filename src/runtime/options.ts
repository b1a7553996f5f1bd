import type { InputOptions } from '../input/inputs.js';
import type { InputSpec } from '../input/open.js';
import type { NamedFields } from '../plan/expression.js';
import { availableCores } from '../system/machine.js';
import type { CodeSettings } from './backend.js';
import type { Observer } from './metrics.js';
import type { Session } from './session.js';

const KIB = 1024;
const MIB = 1024 * KIB;

export const DEFAULT_MAX_LINE = 256 * MIB;
/** A slot holds a value's length in 29 bits, and V8 makes no longer string. */
export const LARGEST_MAX_LINE = 500 * MIB;
export const DEFAULT_LATENESS_MS = 10_000;
/** More threads than this add memory but little speed: the main thread cannot feed them. */
const MOST_DEFAULT_THREADS = 16;

export function defaultThreads(): number {
  return Math.min(availableCores(), MOST_DEFAULT_THREADS);
}

/** Sizes that change how fast a run is, and never its result. */
export interface Tuning {
  /** How many bytes one task reads of a file, and how many of a stream. */
  readonly rangeBytes: number;
  readonly chunkBytes: number;
  /** How many bytes of a log make one block of its index. */
  readonly blockBytes: number;
  /** Fetching one event that an index has found takes as long as scanning this many bytes. */
  readonly fetchBytes: number;
  /** What is scanned at a time, which should stay in the processor's cache. */
  readonly partBytes: number;
  /** A thread compiles a scanner for the shapes of its lines once it has read this many bytes with them. */
  readonly compiledShapeBytes: number;
  /** A worker is started for each such amount of input. At 0, all start at once and reading waits for them. */
  readonly bytesPerWorker: number;
  /** How often a stream's windows and joins look at the clock. */
  readonly tickMs: number;
}

export const TUNING: Tuning = {
  rangeBytes: 4 * MIB,
  chunkBytes: 900 * KIB,
  blockBytes: 16 * MIB,
  fetchBytes: 4 * KIB,
  partBytes: 256 * KIB,
  compiledShapeBytes: 12 * MIB,
  bytesPerWorker: 24 * MIB,
  tickMs: 25,
};

export interface RunOptions extends InputOptions, Partial<CodeSettings> {
  /** The caller refuses a large result, so by default the run gets only a small memory budget. */
  readonly wantsFewRows?: boolean;
  /** The inputs that the query knows by name. */
  readonly sources?: ReadonlyMap<string, InputSpec>;
  /** Gives back the start of a stream that was sampled for the plan. */
  readonly replayOf?: (spec: InputSpec) => InputSpec;
  /** By default the run has a session of its own, and leaves nothing behind. */
  readonly session?: Session;
  /** For `--since`, `--sort` and the log view. The query's own calls got them when it was planned. */
  readonly named?: NamedFields;
  readonly threads?: number;
  readonly strict?: boolean;
  /** Checks every line, so that the counts are exact. */
  readonly exactCounts?: boolean;
  readonly maxLine?: number;
  readonly seed?: number;
  readonly latenessMs?: number;
  readonly signal?: AbortSignal;
  readonly observer?: RunObserver;
  /** Gives the current time in epoch milliseconds. */
  readonly clock?: () => number;
  readonly tuning?: Partial<Tuning>;
  /** In bytes. Past it, groups, sorts and joins move to temporary files. */
  readonly memory?: number;
  /** Other runs read the rest of the input, so a value that the query needs may be there. */
  readonly isPart?: boolean;
  /**
   * `false` scans every log, even one that has an index. `folder` is where indexes are kept, if not in the user's cache.
   * An index in `temporaryFolder` is read in preference to one there.
   */
  readonly index?: false | { readonly folder?: string; readonly temporaryFolder?: string };
}

export interface RunObserver extends Observer {
  /** Called after each task, and on the clock while a stream runs. */
  progress?(doneBytes: number, totalBytes: number | undefined): void;
  /** While a stream runs, shown the rows that an aggregate would give if it ended now. */
  preview?(rows: Uint8Array): void;
}
