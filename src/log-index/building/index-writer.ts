// Stores the blocks that the threads make of each file, after those of its earlier index that still hold.

import { closeSync } from 'node:fs';
import type { BadLines } from '../../formats/bad-lines.js';
import type { Note } from '../../formats/format.js';
import type { FileIndex, IndexedFile } from '../../input/file-index.js';
import { openSame } from '../../input/files/identity.js';
import type { Input, Piece } from '../../input/piece.js';
import type { BlockSummary, StoredBlock } from '../../input/stored-blocks.js';
import { TEXT_LINES } from '../../kernel/formats/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import { DamagedIndex, readChecked } from '../block-reader.js';
import { blocksThatHold, type Contents, type ReadingOptions, readingOf, timingOf } from '../contents.js';
import { type OpenIndex, openIndex } from '../open-index.js';
import type { Draft, IndexStore } from '../store/index-store.js';

/** Every query loads a file's stored notes and reports of bad lines, so a file with more is not indexed. */
const MOST_ASIDES = 10_000;

export interface BuiltBlock {
  readonly summary: BlockSummary;
  readonly bytes: Uint8Array;
}

export interface IndexTotals {
  files: number;
  /** The further files that hold nothing to index. */
  empty: number;
  /** The sizes of those files, and how much of them had to be read. */
  bytes: number;
  newBytes: number;
}

export interface WriterObserver {
  /** So many bytes of a log need no reading. */
  kept(bytes: number): void;
  failed(message: string): void;
}

/** The index of one file, while its blocks are made. */
interface Build {
  readonly draft: Draft;
  readonly blocks: StoredBlock[];
  /** How many blocks there will be once the threads have made all that have been read. */
  blocksRead: number;
  /** `Contents` describes these four. */
  readonly asides: Contents['asides'][number][];
  isCuttable: boolean;
  isVerbatim: boolean;
  wereDocuments: boolean;
  hasFailed: boolean;
  close(): void;
}

export class IndexWriter implements FileIndex {
  readonly readsFilesAlone = true;
  private readonly builds = new Map<Input, Build>();
  private readonly scratch: ByteBuffer;

  constructor(
    private readonly store: IndexStore,
    heap: Heap,
    private readonly options: ReadingOptions,
    private readonly totals: IndexTotals,
    private readonly observer: WriterObserver,
  ) {
    this.scratch = new ByteBuffer(heap);
  }

  async *read(file: IndexedFile): AsyncGenerator<Piece> {
    const { input } = file;
    const earlier = await this.earlierIndex(file);
    if (earlier && !earlier.stored.hasGrown) return this.keepWhole(file, earlier);
    const build = this.begin(file, earlier);
    if (!build) return yield { kind: 'failure', input, message: 'was moved before it could be indexed' };
    const from = build.blocks.at(-1)?.end ?? 0;
    this.observer.kept(from);
    for await (const piece of file.scan(from)) {
      notePiece(build, piece, input);
      yield piece;
    }
    if (build.asides.length > MOST_ASIDES) {
      build.hasFailed = true;
      yield { kind: 'failure', input, message: `was not indexed, since more than ${MOST_ASIDES} records are damaged` };
    }
    yield { kind: 'close', input, close: () => this.commit(file, build, from) };
  }

  private keepWhole(file: IndexedFile, earlier: OpenIndex): void {
    const { size } = file.listed.fingerprint;
    earlier.close();
    file.release();
    this.store.refresh(file.path);
    this.totals.files++;
    this.totals.bytes += size;
    this.observer.kept(size);
  }

  /** Starts with the blocks of the earlier index that still hold. Gives undefined if the file is no longer there. */
  private begin({ input, path, listed }: IndexedFile, earlier: OpenIndex | undefined): Build | undefined {
    const descriptor = earlier?.log.descriptor ?? openSame(path, listed.identity);
    if (descriptor === undefined) return undefined;
    const kept = earlier ? blocksThatHold(earlier.contents, earlier.stored.hasGrown) : [];
    // The new blocks must take plain lines as the kept ones did.
    if (earlier && kept.length > 0) {
      input.lineKinds = (input.lineKinds & ~TEXT_LINES) | (earlier.contents.hasText ? TEXT_LINES : 0);
      input.textUnless = undefined;
    }
    const build: Build = {
      draft: this.store.create({ path, descriptor, size: listed.fingerprint.size }, earlier?.stored),
      blocks: [...kept],
      blocksRead: kept.length,
      asides: [],
      isCuttable: true,
      isVerbatim: true,
      wereDocuments: false,
      hasFailed: false,
      close: () => (earlier ? earlier.close() : closeSync(descriptor)),
    };
    this.builds.set(input, build);
    return build;
  }

  private commit(file: IndexedFile, build: Build, keptBytes: number): void {
    const { input, listed } = file;
    if (build.hasFailed || build.blocks.length < build.blocksRead) {
      this.end(input);
      return;
    }
    const segments = [...new Set(build.blocks.map(({ segment }) => segment))];
    const isStored = build.draft.commit(Buffer.from(JSON.stringify(this.contentsOf(file, build))), segments);
    this.end(input);
    if (!isStored) {
      this.observer.failed(`${input.name}: changed while it was indexed`);
      return;
    }
    this.totals.files++;
    this.totals.bytes += listed.fingerprint.size;
    this.totals.newBytes += listed.fingerprint.size - keptBytes;
  }

  private contentsOf(file: IndexedFile, { isCuttable, isVerbatim, wereDocuments, blocks, asides }: Build): Contents {
    return {
      reading: readingOf(file, this.options),
      timing: timingOf(this.options),
      writtenAt: file.listed.writtenAt,
      hasText: (file.input.lineKinds & TEXT_LINES) !== 0,
      endsInLine: file.endedInLine(),
      table: file.input.table,
      isCuttable,
      isVerbatim,
      wereDocuments,
      blocks,
      asides,
    };
  }

  async replaces(file: IndexedFile): Promise<boolean> {
    const index = openIndex(this.store, file, this.options);
    if (!index || 'reason' in index) return false;
    index.close();
    return true;
  }

  /** The file's index, if it is whole and was made with these options. */
  private async earlierIndex(file: IndexedFile): Promise<OpenIndex | undefined> {
    const index = openIndex(this.store, file, this.options);
    if (!index || 'reason' in index) return undefined;
    const { contents, stored } = index;
    const opened = stored.hasGrown ? await file.open().catch(() => undefined) : undefined;
    const canGoOn = !stored.hasGrown || (opened?.kind === 'ranges' && opened.isCuttable);
    if (canGoOn && contents.timing === timingOf(this.options) && this.isWhole(index)) return index;
    index.close();
    return undefined;
  }

  private isWhole({ contents, stored }: OpenIndex): boolean {
    try {
      for (const { segment, offset, length, checksum } of contents.blocks)
        readChecked(stored.descriptorOf(segment), offset, [0, length, checksum], this.scratch);
      return true;
    } catch (error) {
      if (error instanceof DamagedIndex) return false;
      throw error;
    }
  }

  /** Takes the block of each piece, in input order. If a piece could not be read, `commit` finds a block missing. */
  add(piece: Piece, bytes: number, built: BuiltBlock): void {
    const build = this.builds.get(piece.input);
    if (!build || build.hasFailed) return;
    const start = build.blocks.at(-1)?.end ?? 0;
    if (piece.kind === 'lines')
      build.isVerbatim &&= piece.offset === start && piece.inputBytes === undefined && !piece.wereDocuments;
    const { segment } = build.draft;
    build.blocks.push({
      ...built.summary,
      start,
      end: start + bytes,
      segment,
      offset: build.draft.append(built.bytes),
    });
  }

  private end(input: Input): void {
    this.builds.get(input)?.draft.abandon();
    this.builds.get(input)?.close();
    this.builds.delete(input);
  }

  close(): void {
    for (const input of this.builds.keys()) this.end(input);
  }
}

/** Records what a piece, on its way to the threads, shows of its file. */
function notePiece(build: Build, piece: Piece, input: Input): void {
  if (piece.kind === 'range' || piece.kind === 'lines') build.blocksRead++;
  build.isCuttable &&= piece.kind === 'range' || piece.kind === 'close';
  build.wereDocuments ||= piece.kind === 'lines' && piece.wereDocuments;
  build.hasFailed ||= piece.kind === 'failure' || piece.input !== input;
  for (const aside of asidesOf(piece)) {
    if (build.asides.length > MOST_ASIDES) return;
    // JSON leaves out what is undefined. A query supplies its own input, and reads the log if it needs the bytes.
    const stored = { ...aside, input: undefined, bytes: undefined };
    build.asides.push([build.blocksRead, stored]);
  }
}

function asidesOf(piece: Piece): Iterable<BadLines | Note> {
  if (piece.kind === 'bad lines' || piece.kind === 'note') return [piece];
  return piece.kind === 'lines' ? (piece.badLines ?? []) : [];
}
