// Gives the pieces of a file that has an index: its blocks, and then whatever was appended since.

import type { BlockCosts, FileIndex, IndexedFile } from '../../input/file-index.js';
import type { Piece } from '../../input/piece.js';
import type { Blocks, BlockToRead, StoredBlock } from '../../input/stored-blocks.js';
import type { OpenIndex } from '../open-index.js';
import type { FilePlanner } from '../planning/file-planner.js';

/** A task should take about this long, so that the threads finish together. */
const TASK_MS = 6;
const MOST_BLOCKS_A_TASK = 8;
/** Once so many blocks in a row have had to be scanned, the index is unlikely to spare the next ones anything. */
const SCANS_BEFORE_GIVING_UP = 2;

export class IndexReader implements FileIndex {
  private readonly open = new Set<OpenIndex>();
  private blocksATask = 1;
  private scansInARow = 0;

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
      this.scansInARow = 0;
      const given = yield* this.piecesOf(file, blocks, { log, packing: 1 });
      const { end } = blocks[given - 1].block;
      if (end < log.size) yield* file.scan(end);
      else file.release();
    } else {
      if (streamed > 0) yield* scanUpTo(file, blocks[streamed - 1].block.end);
      file.release();
      input.table = contents.table;
      const packing = log.size / blocks[blocks.length - 1].block.end;
      let from = streamed;
      for (const [before, aside] of contents.asides) {
        yield* this.piecesOf(file, blocks.slice(from, before), { packing });
        yield { ...aside, input };
        from = before;
      }
      yield* this.piecesOf(file, blocks.slice(from), { packing });
    }
    yield { kind: 'close', input, close: () => this.release(index) };
  }

  async replaces(file: IndexedFile): Promise<boolean> {
    const plan = await this.planner.plan(file);
    if (!plan || 'reason' in plan) return false;
    plan.index.close();
    return plan.streamed === 0;
  }

  learn({ blocks }: Blocks, { ms, scanned }: BlockCosts): void {
    const read = blocks.filter(({ isRuledOut }) => !isRuledOut);
    if (read.length === 0) return;
    this.blocksATask = Math.max(1, Math.min(MOST_BLOCKS_A_TASK, Math.floor((TASK_MS * read.length) / ms)));
    const scannedUnplanned = scanned - read.filter(({ needsText }) => needsText).length;
    this.scansInARow = scanned < read.length ? 0 : this.scansInARow + scannedUnplanned;
  }

  /** Gives how many of the blocks it has given. The rest, which are only left if there is a `log`, are to be scanned. */
  private *piecesOf(
    { input }: IndexedFile,
    all: readonly BlockToRead[],
    { log, packing }: Pick<Blocks, 'log' | 'packing'>,
  ): Generator<Piece, number> {
    const lastRuledOut = all.findLastIndex(({ isRuledOut }) => isRuledOut);
    const lastWithColumns = all.findLastIndex(({ needsText }) => !needsText);
    let bytesToScan = log && this.planner.likelyBytesToScan(all);
    for (let first = 0, end = 0; first < all.length; first = end) {
      for (let load = 0; end < all.length && (load < this.blocksATask || all[end].isRuledOut); end++)
        load += loadOf(all[end]);
      // A scan cuts the log finer than blocks do, and shares it better among the threads.
      const givesUp =
        log && end > lastRuledOut && (end > lastWithColumns || this.scansInARow >= SCANS_BEFORE_GIVING_UP);
      yield {
        kind: 'blocks',
        input,
        blocks: all.slice(first, end),
        log,
        packing,
        bytesToScan,
        left: givesUp ? all.length - end : 0,
      };
      if (givesUp) return end;
      bytesToScan = undefined;
    }
    return all.length;
  }

  private release(index: OpenIndex): void {
    if (this.open.delete(index)) index.close();
  }

  close(): void {
    for (const index of this.open) this.release(index);
  }
}

/** Reading a block's text is as much work as a task should have, and skipping a block is next to none. */
function loadOf({ isRuledOut, needsText }: BlockToRead): number {
  if (isRuledOut) return 0;
  return needsText ? MOST_BLOCKS_A_TASK : 1;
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
