import { CURSOR_ROOT } from '../kernel/layout.js';
import type { PathTree } from '../scan/path-tree.js';

/** What `entryAt` gives for a path that no event of the block has, and for one of which the block knows nothing. */
export const ABSENT = 0;
export const UNKNOWN = -1;

/** Finds the paths of a tree in a block's directory. The tree must have all its paths by now. */
export class ColumnFinder {
  private readonly table: number;

  constructor(private readonly tree: PathTree) {
    this.table = tree.heap.kernel.allocate(tree.recordBytes >> 2);
  }

  search(start: number, end: number): void {
    const { tree, table } = this;
    tree.heap.words.fill(0, table >> 2, (table + (tree.recordBytes >> 2)) >> 2);
    tree.heap.kernel.findColumns(start, end, tree.get(CURSOR_ROOT), table);
  }

  /** The address of the entry of the path whose slot has this offset. */
  entryAt(offset: number): number {
    return this.tree.heap.words[(this.table + (offset >> 2)) >> 2];
  }
}
