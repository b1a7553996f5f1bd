// Stores the blocks that the threads make of each file, after those of its earlier index that still hold.

import { closeSync } from 'node:fs';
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

/** Every query reads these, so a file with more is not worth an index. */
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
  isVerbatim: boolean;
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
    const { store, options, totals } = this;
    const { input, path, listed } = file;
    const { size } = listed.fingerprint;
    const earlier = await this.earlierIndex(file);
    const kept = earlier ? blocksThatHold(earlier.contents, earlier.stored.hasGrown) : [];
    if (earlier && !earlier.stored.hasGrown) {
      earlier.close();
      file.release();
      store.refresh(path);
      [totals.files, totals.bytes] = [totals.files + 1, totals.bytes + size];
      return this.observer.kept(size);
    }
    const descriptor = earlier?.log.descriptor ?? openSame(path, listed.identity);
    if (descriptor === undefined)
      return yield { kind: 'failure', input, message: 'was moved before it could be indexed' };
    const close = () => (earlier ? earlier.close() : closeSync(descriptor));
    const from = kept.at(-1)?.end ?? 0;
    if (earlier && from > 0) {
      input.lineKinds = (input.lineKinds & ~TEXT_LINES) | (earlier.contents.hasText ? TEXT_LINES : 0);
      input.textUnless = undefined;
    }
    const draft = store.create({ path, descriptor, size }, earlier?.stored);
    const build = { draft, blocks: [...kept], isVerbatim: true, hasFailed: false, close };
    this.builds.set(input, build);
    this.observer.kept(from);
    const asides: Contents['asides'][number][] = [];
    let [count, isCuttable, wereDocuments] = [kept.length, true, false];
    for await (const piece of file.scan(from)) {
      if (piece.kind === 'range' || piece.kind === 'lines') count++;
      isCuttable &&= piece.kind === 'range' || piece.kind === 'close';
      wereDocuments ||= piece.kind === 'lines' && piece.wereDocuments;
      build.hasFailed ||= piece.kind === 'failure' || piece.input !== input;
      const own =
        piece.kind === 'bad lines' || piece.kind === 'note' ? [piece] : piece.kind === 'lines' ? piece.badLines : [];
      for (const aside of own ?? [])
        if (asides.length <= MOST_ASIDES) asides.push([count, { ...aside, ...{ input: undefined, bytes: undefined } }]);
      yield piece;
    }
    if (asides.length > MOST_ASIDES) {
      build.hasFailed = true;
      yield { kind: 'failure', input, message: `was not indexed, since more than ${MOST_ASIDES} records are damaged` };
    }
    const commit = () => {
      const { blocks, isVerbatim } = build;
      if (build.hasFailed || blocks.length < count) return this.end(input);
      const contents: Contents = {
        ...{ reading: readingOf(file, options), timing: timingOf(options), writtenAt: listed.writtenAt },
        ...{ hasText: (input.lineKinds & TEXT_LINES) !== 0, endsInLine: file.endedInLine(), table: input.table },
        ...{ isCuttable, isVerbatim, wereDocuments, blocks, asides },
      };
      const segments = [...new Set(blocks.map(({ segment }) => segment))];
      const isStored = draft.commit(Buffer.from(JSON.stringify(contents)), segments);
      this.end(input);
      if (!isStored) return this.observer.failed(`${input.name}: changed while it was indexed`);
      [totals.files, totals.bytes, totals.newBytes] = [
        totals.files + 1,
        totals.bytes + size,
        totals.newBytes + size - from,
      ];
    };
    yield { kind: 'close', input, close: commit };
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

  /** Takes the block of each piece, in input order. It has none if the piece could not be read. */
  add(piece: Piece, bytes: number, built: BuiltBlock | undefined): void {
    const build = this.builds.get(piece.input);
    if (!build || !built || build.hasFailed) return;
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
