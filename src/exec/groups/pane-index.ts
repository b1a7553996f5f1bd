import { allGroups } from './group-rows.js';
import { type Groups, type GroupTable, release } from './group-table.js';
import { NO_TIME, type PaneGeometry } from './panes.js';

/** Wide windows merge blocks of this many panes, blocks of such blocks, and so on, each made only once. */
const BLOCK = 16;

export function panesOf(groups: Groups): Map<number, number[]> {
  const panes = new Map<number, number[]>();
  for (let group = 0; group < groups.count; group++) {
    const pane = groups.keys.tag(group);
    const members = panes.get(pane);
    if (members) members.push(group);
    else panes.set(pane, [group]);
  }
  return panes;
}

export function ascending(numbers: Iterable<number>): Float64Array {
  return Float64Array.from(numbers).sort();
}

/** Each window's groups, and the table that holds them until the next window is asked for. */
export function* windowsOf(
  table: GroupTable,
  windows: Iterable<number>,
  { width, shift }: PaneGeometry,
): Generator<{ window: number; holder: GroupTable; groups: Int32Array }> {
  const index = new PaneIndex(table);
  for (const window of windows) {
    const first = window * shift;
    const merged = width > 1 && window !== NO_TIME ? index.merged(first, first + width) : undefined;
    const groups = merged ? allGroups(merged) : Int32Array.from(index.groupsIn(first));
    yield { window, holder: merged ?? table, groups };
    if (merged) release(merged);
  }
  index.release();
}

/** A table's groups by pane, and the merging of runs of panes. */
class PaneIndex {
  readonly panes: Float64Array;
  private readonly groupsByPane: Map<number, number[]>;
  private readonly blockTable: GroupTable;
  private readonly blocks = new Map<string, readonly number[]>();

  constructor(readonly table: GroupTable) {
    this.groupsByPane = panesOf(table);
    this.panes = ascending(this.groupsByPane.keys());
    this.blockTable = table.emptyTwin();
  }

  groupsIn(pane: number): readonly number[] {
    return this.groupsByPane.get(pane) ?? [];
  }

  /** A new table with the panes from `first` up to but not including `end` merged. */
  merged(first: number, end: number): GroupTable {
    const into = this.table.emptyTwin();
    this.mergeRun(into, 0, first, end, Infinity);
    return into;
  }

  private mergeRun(into: GroupTable, tag: number, first: number, end: number, below: number, made?: Set<number>): void {
    for (let pane = first; pane < end; ) {
      let size = 1;
      while (size * BLOCK < below && pane % (size * BLOCK) === 0 && pane + size * BLOCK <= end) size *= BLOCK;
      const from = size === 1 ? this.table : this.blockTable;
      for (const group of size === 1 ? this.groupsIn(pane) : this.block(pane, size)) {
        const merged = into.merge(tag, from, group);
        made?.add(merged);
      }
      pane += size;
    }
  }

  private block(first: number, size: number): readonly number[] {
    const name = `${first} ${size}`;
    const known = this.blocks.get(name);
    if (known) return known;
    if (!this.hasPaneIn(first, first + size)) return [];
    const made = new Set<number>();
    const groups: number[] = [];
    this.mergeRun(this.blockTable, this.blocks.set(name, groups).size, first, first + size, size, made);
    for (const group of made) groups.push(group);
    return groups;
  }

  private hasPaneIn(first: number, end: number): boolean {
    let [low, high] = [0, this.panes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.panes[middle] < first) low = middle + 1;
      else high = middle;
    }
    return low < this.panes.length && this.panes[low] < end;
  }

  release(): void {
    release(this.blockTable);
  }
}
