import type { BadLines } from '../formats/bad-lines.js';
import type { Note } from '../formats/format.js';
import type { TextUnless } from '../formats/index.js';
import type { PatternSettings } from '../formats/patterns/scanner.js';
import type { Lines } from '../formats/shared-buffer.js';
import type { Blocks } from './stored-blocks.js';

/** One file or stream, as messages and `file()` name it. */
export interface Input extends PatternSettings {
  readonly name: string;
  /** Its place among the inputs. */
  readonly index: number;
  /** Whether it arrives over time, rather than being a regular file. */
  isLive: boolean;
  /** The kinds of line that are its events: the bits of `kernel/formats/layout.ts`. */
  lineKinds: number;
  /** Set while the input's start may still take plain text out of `lineKinds`. */
  textUnless?: TextUnless;
  /** The format's name, once the input has proved to be a table. */
  table?: string;
  /** Where reading starts in it, if not at its start: line numbers count from there. */
  readonly startsAt?: number;
}

/** The lines of a regular file that start from `start` up to but not including `end`. Any thread can read them. */
export interface ByteRange {
  readonly kind: 'range';
  readonly descriptor: number;
  readonly start: number;
  readonly end: number;
  readonly size: number;
}

/** One item of what `Inputs` reads, in input order. The consumer returns the buffer of `Lines` to the pool. */
export type Piece = { readonly input: Input } & (
  | ByteRange
  | Lines
  | Blocks
  | BadLines
  /** Every range of this file has been given; it can be closed once they are read. */
  | { readonly kind: 'close'; close(): void }
  | { readonly kind: 'failure'; readonly message: string }
  | Note
);
