// Decides, for one scan, whether a file's index can be used, and what to do with each of its blocks.

import type { IndexedFile, ListedInput } from '../../input/file-index.js';
import { isCompressed } from '../../input/files/identity.js';
import type { Piece } from '../../input/piece.js';
import type { BlockToRead, StoredBlock } from '../../input/stored-blocks.js';
import { TEXT_LINES } from '../../kernel/formats/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { type BlockReader, DamagedIndex } from '../block-reader.js';
import { blocksThatHold, type Contents, changesRecords, type ReadingOptions, timingOf } from '../contents.js';
import { type OpenIndex, OTHER_OPTIONS, openIndex, type Unused } from '../open-index.js';
import type { StoreReader } from '../store/index-store.js';
import type { IndexNeeds } from './needs.js';
import type { Pruner } from './pruning.js';

/** The parts that tell what a block can add to one pipeline. */
export interface BlockJudge {
  readonly needs: IndexNeeds;
  readonly reader: BlockReader;
  readonly pruner: Pruner;
}

export interface IndexReading extends ReadingOptions {
  /** Bad lines must be read as they are, or searched for a text. */
  readonly wantsBadLines: boolean;
  readonly searchesBadLines: boolean;
  /** Lines may be skipped only if it is known which of them are events. */
  readonly exactCounts?: boolean;
  /** All the scan's files. */
  readonly files: readonly ListedInput[];
  /** The fields that the query expects, and that no earlier scan has found for it. */
  readonly expected: IndexNeeds['expected'];
  /** Settles whether the file's plain lines are events, where its start decides that. */
  settleText(piece: Piece): void;
}

/** Whoever gets it closes the index. */
export interface FilePlan {
  readonly index: OpenIndex;
  readonly blocks: readonly BlockToRead[];
  /** So many of the first blocks are scanned as one stream, since the log cannot be read from the middle. */
  readonly streamed: number;
}

/** What holds for all the blocks of one file. */
interface FileFacts {
  readonly file: IndexedFile;
  readonly index: OpenIndex;
  readonly hasTimes: boolean;
  /** Lines may be skipped without knowing which of them are events. */
  readonly mayPassOverLines: boolean;
}

/** How a block's lines, as this query takes them, compare with the events that the build stored. */
interface Agreement {
  /** Some of the stored events are bad lines to the query. */
  readonly refusesText: boolean;
  /** Some lines are events to only one of the two. */
  readonly differs: boolean;
  /** The stored times hold all the same. */
  readonly keepsTimes: boolean;
}

/** Opening an index takes longer than scanning a small file, which adds up over many files. */
const SMALL_FILE_BYTES = 64 * 1024;
const MANY_FILES = 200;

export const DAMAGED: Unused = { reason: 'it is damaged', isFault: true };
export const NEEDS_LINES: Unused = { reason: 'the query needs the text of the lines' };

export class FilePlanner {
  /** The fields that the query expects, and that no index has shown yet. */
  private unseen: IndexNeeds['expected'];
  /** How many of the scan's files have been searched for them. */
  private searched = 0;
  private readonly scratch: ByteBuffer;

  constructor(
    private readonly store: StoreReader,
    readonly judge: BlockJudge,
    private readonly options: IndexReading,
  ) {
    this.unseen = options.expected;
    this.scratch = new ByteBuffer(judge.reader.heap);
  }

  /** Gives undefined if the file has no index. */
  async plan(file: IndexedFile): Promise<FilePlan | Unused | undefined> {
    const { fingerprint, identity } = file.listed;
    if (this.options.files.length > MANY_FILES && fingerprint.size < SMALL_FILE_BYTES && !isCompressed(fingerprint))
      return this.store.has(identity) ? { reason: 'so small a file is quicker to scan' } : undefined;
    const index = openIndex(this.store, file, this.options);
    if (!index || 'reason' in index) return index;
    let plan: FilePlan | Unused | undefined;
    try {
      plan = (await this.disagreement(file, index)) ?? this.planBlocks(file, index);
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      plan = DAMAGED;
    } finally {
      if (!plan || 'reason' in plan) index.close();
    }
    return plan;
  }

  /** Judges by the first block that is read. It only decides whether workers start at once. */
  likelyBytesToScan(blocks: readonly BlockToRead[]): number {
    const read = blocks.filter(({ isRuledOut }) => !isRuledOut);
    const hasColumns = read.length > 0 && this.hasColumns(read[0]);
    const scanned = hasColumns ? read.filter(({ needsText }) => needsText) : read;
    return scanned.reduce((sum, { block }) => sum + block.end - block.start, 0);
  }

  private hasColumns(toRead: BlockToRead): boolean {
    const { needs, reader } = this.judge;
    if (needs.pipeline.needsText) return false;
    reader.moveTo(toRead);
    try {
      return reader.canFill(needs.pipeline.paths);
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      // The block's own task reports the damage.
      return true;
    }
  }

  /** Gives the reason, if this query would not cut the file into the same lines as the build did. */
  private async disagreement(file: IndexedFile, { contents, log }: OpenIndex): Promise<Unused | undefined> {
    const { options } = this;
    if (contents.isCuttable) {
      const opened = await file.open();
      options.settleText({ kind: 'range', input: file.input, ...log, start: 0, end: log.size });
      return opened.kind === 'ranges' && opened.isCuttable ? undefined : OTHER_OPTIONS;
    }
    if (!contents.isVerbatim && changesRecords(options))
      return { reason: 'the query names a key that changes the events' };
    if (contents.endsInLine && file.isContinued) return { reason: 'its last line goes on in the next file' };
    // Without `--text`, it is the splitter of multi-line JSON that finds plain lines, and it numbers them otherwise.
    if (contents.wereDocuments && !options.text && contents.blocks.some(({ badLines }) => badLines > 0))
      return NEEDS_LINES;
    const hasBadLines = contents.asides.some(([, { kind }]) => kind === 'bad lines');
    const needsThem = options.wantsBadLines || options.searchesBadLines || mayTakeBadLines(file, contents);
    return hasBadLines && needsThem ? NEEDS_LINES : undefined;
  }

  private planBlocks(file: IndexedFile, index: OpenIndex): FilePlan | Unused {
    const { contents, stored } = index;
    const { wantsBadLines, exactCounts } = this.options;
    const hasTimes = contents.timing === timingOf(this.options);
    if (this.judge.needs.source.times && !hasTimes) return OTHER_OPTIONS;
    const holding = blocksThatHold(contents, stored.hasGrown);
    if (holding.length === 0) return { reason: 'its only block has grown' };
    // The message for a field that no event has is made from the events' text.
    if (!this.findsExpected(file, index)) return { reason: 'no index shows a field that the query names' };
    // A run fails if it meets bad lines and no event, so lines go uncounted only in a file that has events.
    const mayPassOverLines = !wantsBadLines && !exactCounts && holding.some(({ events }) => events > 0);
    const facts = { file, index, hasTimes, mayPassOverLines };
    const blocks: BlockToRead[] = [];
    let carried = -Infinity;
    for (const block of holding) {
      const agreement = this.agreementOn(block, facts);
      const toRead = this.planBlock(block, facts, agreement, carried);
      const checked = contents.isCuttable ? toRead : this.withoutLog(toRead);
      if (!checked) return NEEDS_LINES;
      blocks.push(checked);
      carried = agreement.keepsTimes ? (block.times?.last[0] ?? carried) : Number.NaN;
    }
    return withStreamedStart(index, blocks);
  }

  private agreementOn(block: StoredBlock, { file, index }: FileFacts): Agreement {
    const refusesText = mayRefuseText(file, block);
    const differs = refusesText || (block.badLines > 0 && mayTakeBadLines(file, index.contents));
    // The lines that only one of the two takes for events may have times, which later events would inherit.
    const keepsTimes = !differs || (!refusesText && block.badLinesLackTimes && !this.options.named?.time);
    return { refusesText, differs, keepsTimes };
  }

  /** Moves the reader to the block. `carried` is the last time before the block, or NaN if that is unknown. */
  private planBlock(block: StoredBlock, facts: FileFacts, agreement: Agreement, carried: number): BlockToRead {
    const { needs, reader, pruner } = this.judge;
    const { wantsBadLines, searchesBadLines, exactCounts } = this.options;
    const { index, hasTimes, mayPassOverLines } = facts;
    const { refusesText, differs, keepsTimes } = agreement;
    const { times } = needs.source;
    const descriptor = index.stored.descriptorOf(block.segment);
    reader.moveTo({ block, descriptor, hasTimes });

    const hasBadLines = block.badLines > 0;
    const isSearched = hasBadLines && searchesBadLines && (exactCounts || !pruner.lacksNeedles());
    const needsText = differs || isSearched || (hasBadLines && wantsBadLines);
    const inRange = times && keepsTimes ? pruner.placeInRange(carried, differs) : undefined;

    // A line that is too long fails the run, whether or not it could match.
    const mayPassOver = mayPassOverLines && !block.reported.some(({ isTooLong }) => isTooLong);
    // A block whose text is needed may still be skipped by time or by needles, if its lines need not be counted.
    const maySkip = !needsText || (mayPassOver && !refusesText && (!times || keepsTimes));
    const isOutOfRange = maySkip && inRange === false && !isSearched;
    // The summary speaks only for the stored events, so it cannot rule out a block whose text is needed.
    const isExcluded = isOutOfRange || (!needsText && pruner.isRuledOutBySummary());
    const lacksNeedles = maySkip && !isExcluded && pruner.lacksNeedles();
    return { block, descriptor, hasTimes, needsText, isRuledOut: isExcluded || lacksNeedles, lacksNeedles, inRange };
  }

  /** Whether the index of this file, or of another, shows each field that the query expects. */
  private findsExpected(file: ListedInput, own: OpenIndex): boolean {
    const { store, options } = this;
    this.noteFields(file, own);
    while (this.unseen.length > 0 && this.searched < options.files.length) {
      const other = options.files[this.searched++];
      const index = other.input.index > file.input.index ? openIndex(store, other, options) : undefined;
      if (!index || 'reason' in index) continue;
      try {
        if (index.contents.isVerbatim || !changesRecords(options)) this.noteFields(other, index);
      } catch (error) {
        // The damage is reported when that file is read.
        if (!(error instanceof DamagedIndex)) throw error;
      } finally {
        index.close();
      }
    }
    return this.unseen.length === 0;
  }

  private noteFields(file: ListedInput, { contents, stored }: OpenIndex): void {
    const { needs, reader } = this.judge;
    for (const block of blocksThatHold(contents, stored.hasGrown)) {
      if (this.unseen.length === 0) return;
      reader.moveTo({ block, descriptor: stored.descriptorOf(block.segment), hasTimes: false });
      const isShown = (path: number) =>
        typeof reader.entryOf(path) === 'object' &&
        !(needs.paths.keys[path][0] === 'text' && mayRefuseText(file, block));
      this.unseen = this.unseen.filter(({ paths }) => !paths.some(isShown));
    }
  }

  /**
   * A log that cannot be read from the middle leaves a task nothing to fall back on. So this settles beforehand whether
   * a block needs its text, and checks every part that its task may read. Gives undefined if the whole log is needed.
   */
  private withoutLog(toRead: BlockToRead): BlockToRead | undefined {
    const { needs, reader, pruner } = this.judge;
    const { block } = toRead;
    if (toRead.needsText) return needs.source.watched.length === 0 ? toRead : undefined;
    if (needs.watched.needsText || !reader.canFill(needs.watched.paths)) return undefined;
    const isRuledOut = toRead.isRuledOut || pruner.isRuledOutByDirectory();
    const paths = isRuledOut ? [] : [...needs.pipeline.paths, ...(needs.source.times ? needs.timePaths : [])];
    if (!isRuledOut && (needs.pipeline.needsText || !reader.canFill(paths))) return { ...toRead, needsText: true };
    const entries = [...new Set([...paths, ...needs.watched.paths])].map((path) => reader.entryOf(path));
    const extents = entries.map((entry) => (typeof entry === 'object' ? entry.extent : undefined));
    for (const extent of [...extents, block.severities, block.times?.minutes])
      if (extent) reader.read(extent, this.scratch);
    return { ...toRead, isRuledOut };
  }
}

/** A log that cannot be read from the middle is scanned from its start up to the last block that needs its text. */
function withStreamedStart(index: OpenIndex, blocks: readonly BlockToRead[]): FilePlan | Unused {
  const { isCuttable, isVerbatim, asides } = index.contents;
  const streamed = isCuttable ? 0 : blocks.findLastIndex((one) => one.needsText && !one.isRuledOut) + 1;
  const stopsEarly = isVerbatim && asides.length === 0 && streamed < blocks.length;
  return streamed === 0 || stopsEarly ? { index, blocks, streamed } : NEEDS_LINES;
}

/** Whether the query may take for events the plain lines that the build counted as bad. */
function mayTakeBadLines({ input }: ListedInput, { hasText }: Contents): boolean {
  return !hasText && (input.lineKinds & TEXT_LINES) !== 0;
}

/** Whether the query may count as bad the plain lines that are among the block's events. */
function mayRefuseText({ input }: ListedInput, { formatsMet }: StoredBlock): boolean {
  return (formatsMet & TEXT_LINES) !== 0 && (input.textUnless !== undefined || (input.lineKinds & TEXT_LINES) === 0);
}
