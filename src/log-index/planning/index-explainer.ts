// Tells `--explain` how a scan would use the index of each of its files. It takes the reader's place, and gives no piece.

import type { FileIndex, IndexedFile } from '../../input/file-index.js';
import type { Piece } from '../../input/piece.js';
import type { BlockToRead } from '../../input/stored-blocks.js';
import type { IndexExplanation } from '../../plan/explanation/log-index.js';
import { DamagedIndex } from '../block-reader.js';
import { DAMAGED, type FilePlan, type FilePlanner } from './file-planner.js';

const NO_INDEX = 'the file has none';

export class IndexExplainer implements FileIndex {
  constructor(
    private readonly planner: FilePlanner,
    private readonly files: IndexExplanation[],
  ) {}

  async *read(file: IndexedFile): AsyncGenerator<Piece> {
    const input = file.input.name;
    const plan = await this.planner.plan(file);
    file.release();
    if (!plan) this.files.push({ input, notUsed: NO_INDEX });
    else this.files.push({ input, ...('reason' in plan ? { notUsed: plan.reason } : this.explained(plan)) });
    yield* [];
  }

  private explained({ index, blocks, streamed }: FilePlan) {
    const counts = { blocks: blocks.length, skipped: 0, fromColumns: 0, fetched: 0, scanned: streamed };
    try {
      for (const toRead of blocks.slice(streamed)) counts[this.wayOf(toRead)]++;
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      return { notUsed: DAMAGED.reason };
    } finally {
      index.close();
    }
    const { end } = blocks[blocks.length - 1].block;
    return { ...counts, tailBytes: index.contents.isCuttable ? index.log.size - end : 0 };
  }

  /** Tells as much as is known before the block's columns are read. */
  private wayOf(toRead: BlockToRead) {
    const { needs, reader, pruner } = this.planner.judge;
    if (toRead.isRuledOut) return 'skipped';
    if (toRead.needsText) return 'scanned';
    reader.moveTo(toRead);
    if (pruner.isRuledOutByDirectory()) return 'skipped';
    if (!needs.pipeline.needsText && reader.canFill(needs.pipeline.paths)) return 'fromColumns';
    const { weightedReads } = needs;
    const hasClasses = toRead.hasTimes && weightedReads && reader.canFill(weightedReads.exact);
    const canNarrow = hasClasses || needs.conditions.some(({ reads }) => reader.canFill(reads.paths));
    return canNarrow && toRead.block.lineSteps && !needs.needsPlaces ? 'fetched' : 'scanned';
  }

  async replaces(): Promise<boolean> {
    return true;
  }

  close(): void {}
}
