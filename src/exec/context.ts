import type { Backend } from '../compile/compiler.js';
import type { Environment } from '../functions/signature.js';
import type { Heap } from '../scan/heap.js';

/** A temporary file. */
export interface SpillFile {
  readonly length: number;
  append(bytes: Uint8Array): void;
  read(into: Uint8Array, position: number): number;
  close(): void;
}

/** Where the bytes being scanned came from. */
export interface Source {
  readonly name: string | null;
  /** Its place among the inputs. */
  readonly index: number;
  /** Added to an address in the kernel's memory, gives the offset in the input. */
  readonly offsetShift: number;
  /** The number in the input of a scan's line. */
  lineAt(index: number): number;
}

export interface WindowBounds {
  readonly start: string | null;
  readonly end: string | null;
  readonly isLate: boolean;
}

/** The same on every thread of a run. */
export interface Settings {
  readonly seed: number;
  /** Epoch ms. */
  readonly startedAt: number;
  /** Whether every line must be checked, so that none may be skipped for want of a needle. */
  readonly checksEveryLine: boolean;
  /** Whether some input is a stream rather than a regular file. */
  readonly hasStream: boolean;
  readonly latenessMs: number;
  /** `order by` moves its rows to a temporary file beyond this size. */
  readonly sortBytes: number;
  /** The events of each joined source that is a regular file, as lines. */
  readonly lookups: ReadonlyMap<string, Uint8Array>;
}

/** What the stages on one thread share. */
export class Context implements Environment {
  /** When the bytes at hand arrived, in epoch ms. */
  time: number;
  /** Whether they came from a stream. */
  isLive = false;
  source: Source = { name: null, index: 0, offsetShift: 0, lineAt: (index) => index + 1 };
  /** The window whose rows are being written. */
  window: WindowBounds = { start: null, end: null, isLate: false };
  /** How many more expressions may remember their results, which bounds what thousands of queries hold. */
  spareMemos = 32;

  constructor(
    readonly heap: Heap,
    readonly backend: Backend,
    readonly settings: Settings,
    readonly openSpillFile: () => SpillFile,
  ) {
    this.time = settings.startedAt;
  }

  now(): number {
    return this.time;
  }
}
