// What an index says of a whole log, and for which ways of reading the log that holds.

import { BATCH_KINDS, wrapperKeyOf } from '../core/batch-kinds.js';
import type { BadLines } from '../formats/bad-lines.js';
import type { Note } from '../formats/format.js';
import type { ListedInput } from '../input/file-index.js';
import { currentName } from '../input/files/rotation.js';
import type { InputOptions } from '../input/inputs.js';
import type { StoredBlock } from '../input/stored-blocks.js';
import { KLOG_LINES, LOGCAT_LINES, SYSLOG_LINES, TEXT_LINES } from '../kernel/formats/layout.js';
import { identityOf, type NamedFields } from '../plan/expression.js';

export interface Contents {
  /** The results of `readingOf` and `timingOf` for the build. */
  readonly reading: string;
  readonly timing: string;
  /** Whether plain lines were events. */
  readonly hasText: boolean;
  /** When the log had last been written, which gives a year to times that have none. */
  readonly writtenAt: number;
  /** The log can be read from any block on. A compressed one or a table cannot. */
  readonly isCuttable: boolean;
  /** The blocks are the log's own lines, so a scan from its start can stop at the end of any block. */
  readonly isVerbatim: boolean;
  /** The events were cut out of multi-line JSON or batches. */
  readonly wereDocuments: boolean;
  readonly endsInLine: boolean;
  readonly table?: string;
  readonly blocks: readonly StoredBlock[];
  /** What the reader said between the blocks, each with the number of blocks before it. */
  readonly asides: readonly (readonly [blocksBefore: number, BadLines | Note])[];
}

export interface ReadingOptions extends InputOptions {
  readonly maxLine: number;
  readonly named?: NamedFields;
}

/** The options that decide what a file's events are, but for `--text`, which matters only in blocks with plain lines. */
export function readingOf({ input, path }: ListedInput, options: ReadingOptions): string {
  const { format, parse = [], anyPrefix = false, maxLine } = options;
  const ending = /\.[ct]sv$/i.exec(currentName(path))?.[0].toLowerCase();
  return identityOf([input.lineKinds & ~TEXT_LINES, format, ending, parse, anyPrefix, maxLine]);
}

/** The options that decide an event's time and level. */
export function timingOf({ zone = 'UTC', inputZone = zone, named }: ReadingOptions): string {
  return identityOf([inputZone, named?.time, named?.severity]);
}

/** A query that names a batch's own key, or a table's `text`, gets other events from such a file. */
export function changesRecords({ namedKeys }: ReadingOptions): boolean {
  return ['text', ...BATCH_KINDS.map(wrapperKeyOf)].some((key) => namedKeys?.has(key));
}

const YEARLESS_LINES = SYSLOG_LINES | KLOG_LINES | LOGCAT_LINES;
const NEARLY_A_YEAR_MS = 360 * 86_400_000;

/** A time without a year is the last such time before its log was written, so it moves if the log is written a year on. */
export function keepsItsYears({ blocks, writtenAt: before }: Contents, writtenAt: number): boolean {
  const stays = ({ formatsMet, times }: StoredBlock) =>
    !(formatsMet & YEARLESS_LINES) || (writtenAt > before && writtenAt - (times?.earliest ?? 0) < NEARLY_A_YEAR_MS);
  return writtenAt === before || blocks.every(stays);
}

/** The last line of a log that has grown may have grown too, so its block no longer counts. */
export function blocksThatHold({ blocks, isCuttable }: Contents, hasGrown: boolean): readonly StoredBlock[] {
  return !hasGrown ? blocks : isCuttable ? blocks.slice(0, -1) : [];
}
