import type { Envelope } from './envelope.js';

/** One file or stream, as messages and `file()` name it. */
export interface Input {
  readonly name: string;
  /** Its place among the inputs. */
  readonly index: number;
  /** Whether it arrives over time, rather than being a regular file. */
  readonly isLive: boolean;
  /** Where a shard starts in it, if not at its start: line numbers count from there. */
  readonly startsAt?: number;
}

/** The lines of a regular file that start from `start` up to but not including `end`. Any thread can read them. */
export interface Range {
  readonly kind: 'range';
  readonly descriptor: number;
  readonly start: number;
  readonly end: number;
  readonly size: number;
}

/** Whole lines in memory that threads share. */
export interface Lines {
  readonly kind: 'lines';
  readonly envelope: Envelope;
  /** Of the first byte, in the input. */
  readonly offset: number;
  /** They were multi-line records, whose white space is left out of the output. */
  readonly wereDocuments: boolean;
  /** For such records, where each started, if the query asks. */
  readonly lineNumbers?: readonly number[];
}

/** Input that was left out before any scan. Without `cause`, it only continues the damage before it. */
export interface Damage {
  readonly kind: 'damage';
  readonly cause?: string;
  /** By default, the line after the last one scanned. */
  readonly line?: number;
  readonly lines: number;
  readonly bytes?: Uint8Array;
  readonly isTooLong?: boolean;
}

/** What reading gives, in input order. */
export type Piece = { readonly input: Input } & (
  | Range
  | Lines
  | Damage
  /** Every range of this file has been given; it can be closed once they are read. */
  | { readonly kind: 'close'; close(): void }
  | { readonly kind: 'failure'; readonly message: string }
  | { readonly kind: 'note'; readonly message: string }
);

export function tooLong(maxLine: number): string {
  const size = maxLine % 2 ** 20 === 0 ? `${maxLine / 2 ** 20} MiB` : `${maxLine} bytes`;
  return `longer than the limit of ${size}; --max-line raises it`;
}
