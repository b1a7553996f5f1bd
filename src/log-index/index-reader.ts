// Gives the pieces of a file that has an index: its blocks, and then whatever was appended since.

import type { FileIndex, IndexedFile } from '../input/file-index.js';
import type { Piece } from '../input/piece.js';
import type { Blocks, BlockToRead, StoredBlock } from '../input/stored-blocks.js';
import type { FilePlanner } from './file-planner.js';
import type { OpenIndex } from './open-index.js';

/** A task reads this many blocks from their columns, or one from its text. */
const BLOCKS_A_TASK = 4;

export class IndexReader implements FileIndex {
  private readonly open = new Set<OpenIndex>();

  constructor(private readonly planner: FilePlanner) {}

  async *read(file: IndexedFile): AsyncGenerator<Piece> {
    const { input } = file;
    const plan = await this.planner.plan(file);
    if (!plan || 'reason' in plan) {
      if (plan?.isFault)
        yield { kind: 'note', input, message: `its index was not used, since ${plan.reason}; mql --index rebuilds it` };
      return yield* file.scan();
    }
    const { index, blocks, streamed } = plan;
    const { contents, log } = index;
    this.open.add(index);
    if (contents.isCuttable) {
      yield* this.piecesOf(file, blocks, log);
      const { end } = blocks[blocks.length - 1].block;
      if (end < log.size) yield* file.scan(end);
      else file.release();
    } else {
      if (streamed > 0) yield* scanUpTo(file, blocks[streamed - 1].block.end);
      file.release();
      input.table = contents.table;
      let from = streamed;
      for (const [before, aside] of contents.asides) {
        yield* this.piecesOf(file, blocks.slice(from, before));
        yield { ...aside, input };
        from = before;
      }
      yield* this.piecesOf(file, blocks.slice(from));
    }
    yield { kind: 'close', input, close: () => this.release(index) };
  }

  async replaces(file: IndexedFile): Promise<boolean> {
    const plan = await this.planner.plan(file);
    if (!plan || 'reason' in plan) return false;
    plan.index.close();
    return plan.streamed === 0;
  }

  private *piecesOf({ input }: IndexedFile, all: readonly BlockToRead[], log?: Blocks['log']): Generator<Piece> {
    const { needs } = this.planner.judge;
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

/** Scans a file that cannot be cut from its start, and stops at the end of a block. */
async function* scanUpTo(file: IndexedFile, end: StoredBlock['end']): AsyncGenerator<Piece> {
  for await (const piece of file.scan()) {
    const room = piece.kind === 'lines' ? end - piece.offset : Infinity;
    if (piece.kind === 'lines' && piece.sharedBuffer.length >= room) {
      return yield { ...piece, sharedBuffer: { ...piece.sharedBuffer, length: room } };
    }
    yield piece;
  }
}
