// A format says how an input's bytes are cut into lines that any thread can scan, and which kinds of line are events.
// The kernel decodes every kind of line into the same records.

import type { Heap } from '../scan/heap.js';
import type { BadLines } from './bad-lines.js';
import type { Entries } from './lines/entries.js';
import type { Joiner } from './lines/joiner.js';
import type { BufferPool, Lines } from './shared-buffer.js';
import type { BlockResult, BlockTask } from './tables/block.js';

export interface InputFormat {
  /** The kinds of line that are events, as bits from `kernel/formats/layout.ts`, such as `LOGFMT_LINES`. */
  readonly lineKinds: number;
  /** Whether Docker or Kubernetes may have split this format's long lines into partial lines. */
  readonly hasPartialLines: boolean;
  /**
   * Detects how the events are laid out. It is called with an ever longer head until it returns a framing, and must not
   * keep `head.bytes`. It throws a `RunError` if the input cannot be read, as for UTF-16.
   */
  framingOf(head: Head): Framing | undefined;
}

/** If this many bytes do not show an input's framing, the likelier framing is used. */
export const LONGEST_HEAD = 1024 * 1024;

/** The start of an input. */
export interface Head {
  readonly heap: Heap;
  readonly bytes: Buffer;
  /** `soon` means that more bytes are ready, `later` that a stream has gone quiet, and `never` that it has ended. */
  readonly more: 'soon' | 'later' | 'never';
}

/** How an input's events are laid out: one a line, as multi-line JSON, or as the rows of a table. */
export interface Framing {
  /** The format's name, if this is a table. Its rows reach the scan as JSON. */
  readonly table?: string;
  /** Whether events are lines, so that reading may start at any line. */
  readonly hasLines: boolean;
  /** Is called once for each pass over an input. A file that threads read in ranges needs no splitter. */
  splitter(settings: SplitSettings, emit: PieceReceiver): Splitter;
}

export interface SplitSettings {
  readonly heap: Heap;
  readonly bufferPool: BufferPool;
  /** How many bytes to gather before emitting a chunk of lines. */
  chunkBytes(): number;
  readonly maxLine: number;
  /** How many threads the query may use. */
  threads(): number;
  /** Rewrites a table's rows on whichever thread is free. */
  readonly rewriteBlock?: (task: BlockTask) => Promise<BlockResult>;
  /** Whether the query asks where each multi-line record started. */
  readonly tracksLines: boolean;
  /** The only keys that the query reads, if they are known. A table's other columns may then be left out. */
  readonly wantedKeys?: ReadonlySet<string>;
  /** Joins a container's partial lines, also across a log's rotated files. Without it, they are not joined. */
  readonly joiner?: Joiner;
  /** Keeps a text entry's lines in one chunk. It is absent if the format has no such entries. */
  readonly entries?: Entries;
}

/**
 * Cuts one input into chunks of whole lines, and emits them in order during these calls. The events must not depend on
 * how the bytes were divided among the calls of `push`. Any method may throw a `RunError`, which ends the input.
 */
export interface Splitter {
  /** Is called with all the input's bytes in order, the head included. The caller may reuse `bytes` afterwards. */
  push(bytes: Buffer): void;
  /** Is called when a live input goes quiet. It emits the complete records without waiting for a full chunk. */
  flush(isAtRest?: boolean): void;
  /** Whether it holds an entry that may go on. A later `flush` emits it, or one that is told that no more is expected. */
  readonly isWaiting?: boolean;
  /** Is called once, after the last `push`. It emits what is left and frees the splitter's memory. */
  end(): void;
}

/** Receives a splitter's output. The receiver owns the buffer of `Lines`, and returns it to the pool after the scan. */
export type PieceReceiver = (piece: Lines | BadLines | Note) => void;

export interface Note {
  readonly kind: 'note';
  readonly message: string;
}

export function tooLong(maxLine: number): string {
  const size = maxLine % 2 ** 20 === 0 ? `${maxLine / 2 ** 20} MiB` : `${maxLine} bytes`;
  return `longer than the limit of ${size}; --max-line raises it`;
}
