// Gives the pieces of a file that has an index: its blocks, and then whatever was appended since.

import { closeSync } from 'node:fs';
import type { FileIndex, IndexedFile } from '../input/file-index.js';
import { openSame } from '../input/files/identity.js';
import type { Piece } from '../input/piece.js';
import type { Blocks, BlockToRead, StoredBlock } from '../input/stored-blocks.js';
import { TEXT_LINES } from '../kernel/formats/layout.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import { type BlockReader, DAMAGE_NOTE, DamagedIndex } from './block-reader.js';
import {
  blocksThatHold,
  type Contents,
  changesRecords,
  keepsItsYears,
  type ReadingOptions,
  readingOf,
  timingOf,
} from './contents.js';
import type { IndexNeeds } from './needs.js';
import type { Pruner } from './pruning.js';
import type { IndexStore, Stored } from './store/index-store.js';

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
  /** Settles whether the file's plain lines are events, where its start decides that. */
  settleText(piece: Piece): void;
}

/** A task reads this many blocks from their columns, or one from its text. */
const BLOCKS_A_TASK = 6;

/** A log and its index, both open. */
export interface OpenIndex {
  readonly log: NonNullable<Blocks['log']>;
  readonly stored: Stored;
  readonly contents: Contents;
  close(): void;
}

/** Gives a note instead if the index is damaged, and undefined if the file has none that still holds. */
export function openIndex(
  store: IndexStore,
  file: IndexedFile,
  options: ReadingOptions,
): OpenIndex | string | undefined {
  const { path, listed } = file;
  let descriptor: number | undefined;
  try {
    descriptor = store.has(listed.identity) ? openSame(path, listed.identity) : undefined;
  } catch {
    // The scan will report why the file cannot be opened.
  }
  if (descriptor === undefined) return undefined;
  const log = { descriptor, size: listed.fingerprint.size };
  const stored = store.open({ path, ...log });
  if (!stored || 'problem' in stored) {
    closeSync(descriptor);
    return stored && `its index was not used, since ${stored.problem}; mql --index rebuilds it`;
  }
  const close = () => {
    stored.close();
    closeSync(log.descriptor);
  };
  const contents: Contents = JSON.parse(stored.contents.toString());
  const holds =
    contents.reading === readingOf(file, options) &&
    keepsItsYears(contents, listed.writtenAt) &&
    (contents.isCuttable || !stored.hasGrown);
  if (holds) return { log, stored, contents, close };
  close();
  return undefined;
}

export class IndexReader implements FileIndex {
  private readonly open = new Set<OpenIndex>();
  /** The fields that the query expects, and that no index has shown yet. */
  private unseen: IndexNeeds['expected'];
  private readonly scratch: ByteBuffer;

  constructor(
    private readonly stores: readonly IndexStore[],
    private readonly judge: BlockJudge,
    private readonly options: IndexReading,
  ) {
    this.unseen = judge.needs.expected;
    this.scratch = new ByteBuffer(judge.reader.heap);
  }

  async *read(file: IndexedFile): AsyncGenerator<Piece> {
    const { input } = file;
    const { index, blocks, note } = await this.plan(file);
    if (note) yield { kind: 'note', input, message: note };
    if (!index || !blocks) return yield* file.scan();
    const { contents, log } = index;
    const close = () => {
      this.release(index);
      file.release();
    };
    if (contents.isCuttable) {
      yield* this.piecesOf(file, blocks, log);
      const { end } = blocks[blocks.length - 1].block;
      if (end < log.size) yield* file.scan(end);
    } else {
      const scanned = blocks.findLastIndex((toRead) => !toRead.isRuledOut && toRead.needsText) + 1;
      if (scanned > 0) yield* scanUpTo(file, blocks[scanned - 1].block.end);
      input.table = contents.table;
      let from = scanned;
      for (const [before, aside] of contents.asides) {
        yield* this.piecesOf(file, blocks.slice(from, before));
        yield { ...aside, input };
        from = before;
      }
      yield* this.piecesOf(file, blocks.slice(from));
    }
    yield { kind: 'close', input, close };
  }

  /** Decides what to do with each block of the file. Gives no blocks if the file must be scanned. */
  async plan(file: IndexedFile): Promise<{ index?: OpenIndex; blocks?: BlockToRead[]; note?: string }> {
    let index: OpenIndex | string | undefined;
    for (const store of this.stores)
      if (typeof index !== 'object') index = openIndex(store, file, this.options) ?? index;
    if (typeof index !== 'object') return { note: index };
    this.open.add(index);
    let [blocks, note]: [BlockToRead[]?, string?] = [];
    try {
      blocks = (await this.agrees(file, index)) ? this.judged(file, index) : undefined;
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      note = DAMAGE_NOTE;
    }
    if (!blocks) this.release(index);
    return { index, blocks, note };
  }

  /** Whether this query would cut the file into the same lines as the build did. */
  private async agrees(file: IndexedFile, { contents, log }: OpenIndex): Promise<boolean> {
    const { options } = this;
    if (contents.isCuttable) {
      const opened = await file.open();
      options.settleText({ kind: 'range', input: file.input, ...log, start: 0, end: log.size });
      return opened.kind === 'ranges' && opened.isCuttable;
    }
    const hasBadLines = contents.asides.some(([, { kind }]) => kind === 'bad lines');
    const needsThem = options.wantsBadLines || options.searchesBadLines || mayTakeBadLines(file, contents);
    const hasOtherRecords = !contents.isVerbatim && changesRecords(options);
    return !(hasBadLines && needsThem) && !hasOtherRecords && !(contents.endsInLine && file.isContinued);
  }

  private judged(file: IndexedFile, { contents, stored }: OpenIndex): BlockToRead[] | undefined {
    const { needs, reader, pruner } = this.judge;
    const { wantsBadLines, searchesBadLines } = this.options;
    const hasTimes = contents.timing === timingOf(this.options);
    const { times } = needs.source;
    if (times && !hasTimes) return undefined;
    const blocks: BlockToRead[] = [];
    let carried = -Infinity;
    for (const block of blocksThatHold(contents, stored.hasGrown)) {
      const descriptor = stored.descriptorOf(block.segment);
      reader.moveTo({ block, descriptor, hasTimes });
      if (this.unseen.length > 0) this.unseen = this.unseen.filter((paths) => !paths.some(this.isPresent));
      const hasBadLines = block.badLines > 0;
      const differs =
        (hasBadLines && mayTakeBadLines(file, contents)) ||
        ((block.formatsMet & TEXT_LINES) !== 0 && mayRefuseText(file));
      // The lines that only one of the two takes for events may have times, which later events would inherit.
      if (times && differs) return undefined;
      const needsText = differs || (hasBadLines && (wantsBadLines || searchesBadLines));
      const inRange = times && pruner.placeInRange(carried);
      const isRuledOut = needsText
        ? !wantsBadLines && !times && pruner.lacksNeedles()
        : inRange === false || pruner.isRuledOutBySummary() || pruner.lacksNeedles();
      const toRead = { block, descriptor, hasTimes, needsText, isRuledOut, inRange };
      const checked = contents.isCuttable ? toRead : this.withoutLog(toRead);
      if (!checked) return undefined;
      blocks.push(checked);
      carried = block.times?.last[0] ?? carried;
    }
    // The message for a field that no event has is made from the events' text.
    if (blocks.length === 0 || this.unseen.length > 0) return undefined;
    if (contents.isCuttable) return blocks;
    const isScanned = ({ isRuledOut, needsText }: BlockToRead) => needsText && !isRuledOut;
    const stopsEarly = contents.isVerbatim && contents.asides.length === 0 && !isScanned(blocks[blocks.length - 1]);
    return stopsEarly || !blocks.some(isScanned) ? blocks : undefined;
  }

  private readonly isPresent = (path: number): boolean => typeof this.judge.reader.entryOf(path) === 'object';

  /**
   * A log that cannot be read from the middle leaves a task nothing to fall back on. So this settles beforehand whether
   * a block needs its text, and checks every part that its task may read. Gives undefined if the whole log is needed.
   */
  private withoutLog(toRead: BlockToRead): BlockToRead | undefined {
    const { needs, reader, pruner } = this.judge;
    const { block } = toRead;
    const canFill = (paths: readonly number[]) => paths.every((path) => reader.canFill(path));
    if (toRead.needsText) return needs.source.watched.length === 0 ? toRead : undefined;
    if (needs.watched.needsText || !canFill(needs.watched.paths)) return undefined;
    const isRuledOut = toRead.isRuledOut || pruner.isRuledOutByDirectory();
    const paths = isRuledOut ? [] : [...needs.pipeline.paths, ...(needs.source.times ? needs.timePaths : [])];
    if (!isRuledOut && (needs.pipeline.needsText || !canFill(paths))) return { ...toRead, needsText: true };
    const entries = [...new Set([...paths, ...needs.watched.paths])].map((path) => reader.entryOf(path));
    const extents = entries.map((entry) => (typeof entry === 'object' ? entry.extent : undefined));
    for (const extent of [...extents, block.severities, block.times?.minutes])
      if (extent) reader.read(extent, this.scratch);
    return { ...toRead, isRuledOut };
  }

  private *piecesOf({ input }: IndexedFile, all: readonly BlockToRead[], log?: Blocks['log']): Generator<Piece> {
    const { needs } = this.judge;
    const isSlow = needs.pipeline.needsText && needs.conditions.length === 0;
    for (let first = 0, end = 0; first < all.length; first = end) {
      for (let load = 0; end < all.length && (load < BLOCKS_A_TASK || all[end].isRuledOut); end++)
        load += all[end].isRuledOut ? 0 : isSlow || all[end].needsText ? BLOCKS_A_TASK : 1;
      yield { kind: 'blocks', input, blocks: all.slice(first, end), log };
    }
  }

  private release(index: OpenIndex): void {
    if (this.open.delete(index)) index.close();
  }

  close(): void {
    for (const index of this.open) this.release(index);
  }
}

/** Whether the query may take for events the plain lines that the build counted as bad. */
function mayTakeBadLines({ input }: IndexedFile, { hasText }: Contents): boolean {
  return !hasText && (input.lineKinds & TEXT_LINES) !== 0;
}

function mayRefuseText({ input }: IndexedFile): boolean {
  return input.textUnless !== undefined || (input.lineKinds & TEXT_LINES) === 0;
}

/** Scans a file that cannot be cut from its start, and stops at the end of a block. */
async function* scanUpTo(file: IndexedFile, end: StoredBlock['end']): AsyncGenerator<Piece> {
  for await (const piece of file.scan()) {
    const room = piece.kind === 'lines' ? end - piece.offset : Infinity;
    if (piece.kind === 'lines' && piece.sharedBuffer.length >= room) {
      yield { ...piece, sharedBuffer: { ...piece.sharedBuffer, length: room } };
      return file.release();
    }
    yield piece;
  }
}
