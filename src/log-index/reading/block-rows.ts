// Makes records of a block's events from its columns, and narrows those events down before it does.
//
// Events with the same codes in some columns have the same values there, and form a class. So a filter is tried on one
// event of each class, and a count takes one event of each class with the size of the class as its weight. A million
// events of twenty apps are then twenty records. The filters and aggregates are the ordinary ones.

import { Arena } from '../../batch/arena.js';
import type { Layout } from '../../batch/layout.js';
import type { Test } from '../../compile/scope.js';
import type { Extent } from '../../input/stored-blocks.js';
import { HAS_TEMPLATES } from '../../kernel/columns/layout.js';
import { CONTAINER, KIND_BITS, RECORD_PREFIX_END, RECORD_PREFIX_START, RECORD_WEIGHT } from '../../kernel/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import type { PathTree } from '../../scan/path-tree.js';
import type { BlockReader } from '../block-reader.js';
import type { Pruner } from '../planning/pruning.js';
import { type CoarseUse, type PathList, PREFIX, type Reads, UNTYPED } from '../planning/reads.js';
import { Column } from './column.js';

/** The table of the classes' sizes should stay in a core's own cache. */
const MOST_CLASSES = 2 ** 17;
/** Passing one class through a pipeline costs about as much as dropping this many events beforehand. */
const EVENTS_A_CLASS = 64;

/** Some of a block's events, by their rising numbers. With `weights`, each stands for so many. */
export interface Rows {
  readonly list: number;
  count: number;
  readonly weights?: number;
}

/** A column is that of a path, by its number, or one of the two that have only codes. */
type ColumnName = number | 'minutes' | 'severities';

/** A column whose values are ready, and the offset of the slot that they go to. */
interface OpenColumn {
  readonly offset: number;
  readonly column: Column;
}

export class BlockRows {
  private readonly heap: Heap;
  /** Holds the offset of each path's slot. */
  private readonly offsets: readonly number[];
  private readonly columns = new Map<ColumnName, Column>();
  private readonly arena: Arena;
  private readonly lists: Readonly<Record<'kept' | 'others' | 'classes' | 'found' | 'firsts', ByteBuffer>>;
  private readonly emptyEvent: number;
  private sizes = 0;
  private areRecordsClear = false;

  /** Must be made before the layout's first batch, and once `paths` is complete. */
  constructor(
    private readonly layout: Layout,
    tree: PathTree,
    paths: PathList,
    private readonly reader: BlockReader,
    private readonly pruner: Pruner,
  ) {
    const { heap } = layout;
    this.heap = heap;
    this.offsets = paths.keys.map((keys, path) => (path <= UNTYPED ? tree.addSlot() : tree.offsetOf(keys)));
    this.arena = new Arena(heap);
    const list = () => new ByteBuffer(heap);
    this.lists = { kept: list(), others: list(), classes: list(), found: list(), firsts: list() };
    this.emptyEvent = heap.store(Buffer.from('{}\n'));
  }

  private get events(): number {
    return this.reader.current.block.events;
  }

  /** A scan of text has written over the records, or another block's columns have. */
  forgetRecords(): void {
    this.areRecordsClear = false;
  }

  isUntyped(record: number): boolean {
    return !this.heap.isMissingAt(record + this.offsets[UNTYPED]);
  }

  private room(list: keyof BlockRows['lists']): number {
    return this.lists[list].reserve(4 * this.events);
  }

  all(): Rows {
    const list = this.room('kept');
    this.heap.kernel.listSteps(list, this.events, 0, 1);
    return { list, count: this.events };
  }

  /** Lists the block's events that are not among these. */
  others(rows: Rows | undefined): Rows {
    const list = this.room('others');
    return { list, count: this.heap.kernel.listOtherRows(list, this.events, rows?.list ?? 0, rows?.count ?? 0) };
  }

  private columnAt(name: ColumnName, extent: Extent): Column {
    const { block } = this.reader.current;
    const column = this.columns.get(name) ?? new Column(this.heap);
    this.columns.set(name, column);
    if (column.block === block) return column;
    column.block = undefined;
    this.reader.read(extent, column.stored);
    column.radix = this.heap.kernel.readCodes(column.address, block.events);
    column.block = block;
    column.hasValues = false;
    return column;
  }

  /** Reads the columns of those paths that the block has. They must all be stored. */
  open(paths: readonly number[], unspelt: readonly number[] = []): OpenColumn[] {
    const opened: OpenColumn[] = [];
    for (const path of paths) {
      const entry = this.reader.entryOf(path);
      if (typeof entry === 'string' || !entry.extent) continue;
      const column = this.columnAt(path, entry.extent);
      if (!column.hasValues) this.heap.kernel.readValues(column.address, entry.extent[1], this.events);
      column.hasValues = true;
      column.hasTemplates = (entry.flags & HAS_TEMPLATES) !== 0;
      column.isUnspelt = unspelt.includes(path);
      opened.push({ offset: this.offsets[path], column });
    }
    return opened;
  }

  /** Gives the columns whose codes settle all that is read, or undefined if the events have no such classes. */
  private codesFor({ exact, coarse }: Reads): Column[] | undefined {
    const { block } = this.reader.current;
    const extents = new Map<ColumnName, Extent>();
    const paths = [...exact];
    for (const use of coarse) {
      const codes = this.coarseCodes(use);
      if (codes === 'severities') extents.set(codes, block.severities);
      else if (codes === 'minutes' && block.times?.minutes) extents.set(codes, block.times.minutes);
      else if (codes !== 'none') paths.push(...use.paths);
    }
    for (const path of paths) {
      const entry = this.reader.entryOf(path);
      if (entry === 'absent') continue;
      if (entry === 'unknown' || !entry.extent || entry.flags & HAS_TEMPLATES) return undefined;
      extents.set(path, entry.extent);
    }
    const columns = [...extents].map(([name, extent]) => this.columnAt(name, extent)).filter((one) => !one.isConstant);
    return columns.reduce((classes, { radix }) => classes * radix, 1) <= MOST_CLASSES ? columns : undefined;
  }

  /** Tells which codes can take the place of a use's own columns. 'none' means that it is the same for all events. */
  private coarseCodes({ subject, paths, bound }: CoarseUse): 'minutes' | 'severities' | 'none' | undefined {
    const { block, hasTimes } = this.reader.current;
    const { times } = block;
    if (!hasTimes) return undefined;
    if (subject === 'severity') return 'severities';
    if (subject === 'time' && !times) return 'none';
    if (!times || (subject === 'field' && !this.holdsEveryTime(paths, times.events))) return undefined;
    if (bound === undefined) return 'minutes';
    if (bound >= times.earliest && bound <= times.latest) return undefined;
    return times.events === block.events ? 'none' : 'minutes';
  }

  private holdsEveryTime(paths: readonly number[], timed: number): boolean {
    const entries = paths.map((path) => this.reader.entryOf(path)).filter((entry) => entry !== 'absent');
    const [entry] = entries;
    return entries.length === 1 && entry !== 'unknown' && entry.values === timed && this.pruner.areTimes(paths);
  }

  /** Gives one event of each class, and leaves the classes' sizes in their table. */
  private classify({ list, count }: Rows, columns: readonly Column[]): Rows & { weights: number } {
    const { kernel } = this.heap;
    const classes = this.room('classes');
    const found = this.room('found');
    const firsts = this.room('firsts');
    this.sizes ||= kernel.allocateZeroed(4 * MOST_CLASSES);
    if (columns.length === 0) {
      const { words } = this.heap;
      words[firsts >> 2] = words[list >> 2];
      words[found >> 2] = 0;
      words[this.sizes >> 2] = count;
      return { list: firsts, count: 1, weights: found };
    }
    for (const [i, { codes, radix }] of columns.entries())
      kernel.combineCodes(classes, list, count, codes, i === 0 ? 0 : radix);
    return {
      list: firsts,
      count: kernel.countClasses(classes, list, count, this.sizes, found, firsts),
      weights: found,
    };
  }

  /** Whether all the block's events fall into so few classes that no test need be tried on them first. */
  hasFewClasses(reads: Reads): boolean {
    const classes = this.codesFor(reads)?.reduce((product, { radix }) => product * radix, 1) ?? Infinity;
    return classes * EVENTS_A_CLASS <= this.events;
  }

  /** Gives one weighted event for each class, or the same events if what is read has no classes. */
  collapse(rows: Rows, reads: Reads): Rows {
    const columns = rows.count > 1 ? this.codesFor(reads) : undefined;
    if (!columns) return rows;
    const firsts = this.classify(rows, columns);
    this.heap.kernel.takeClassSizes(firsts.weights, firsts.count, this.sizes);
    return firsts;
  }

  /** Keeps the events that pass a test, by their classes. Returns false, having done nothing, if it has none. */
  keepClasses(rows: Rows, reads: Reads, passes: Test<number>): boolean {
    const { heap } = this;
    const columns = this.codesFor(reads);
    if (!columns) return false;
    const opened = this.open(reads.paths);
    const firsts = this.classify(rows, columns);
    let failed = 0;
    this.testEach(firsts, opened, (record, i) => {
      if (passes(record)) return;
      heap.words[(this.sizes >> 2) + heap.words[(firsts.weights >> 2) + i]] = 0;
      failed++;
    });
    if (failed === firsts.count) rows.count = 0;
    else if (failed > 0) rows.count = heap.kernel.keepClasses(this.room('classes'), rows.list, rows.count, this.sizes);
    heap.kernel.takeClassSizes(firsts.weights, firsts.count, this.sizes);
    return true;
  }

  /** Keeps the events that pass a test, trying each. */
  keepEach(rows: Rows, reads: Reads, passes: Test<number>): void {
    const { heap } = this;
    const first = rows.list >> 2;
    let kept = 0;
    this.testEach(rows, this.open(reads.paths, reads.unspelt), (record, i) => {
      if (passes(record)) heap.words[first + kept++] = heap.words[first + i];
    });
    rows.count = kept;
  }

  private testEach({ list, count }: Rows, opened: OpenColumn[], test: (record: number, i: number) => void): void {
    const { recordBytes } = this.layout;
    let i = 0;
    this.eachBatch({ list, count }, opened, (first, end) => {
      for (let record = first; record < end; record += recordBytes) test(record, i++);
      return true;
    });
  }

  /** Fills batches of records from the opened columns, for as long as `visit` gives true. */
  eachBatch(rows: Rows, opened: OpenColumn[], visit: (first: number, end: number) => boolean): void {
    const { heap, layout, arena } = this;
    const { records, recordBytes, capacity } = layout;
    const hasPrefix = opened.some(({ offset }) => offset === this.offsets[PREFIX]);
    if (!this.areRecordsClear) this.clearRecords();
    layout.isWeighted = rows.weights !== undefined;
    layout.sharesTexts = rows.weights === undefined;
    for (let done = 0, goesOn = true; goesOn && done < rows.count; done += capacity) {
      const count = Math.min(capacity, rows.count - done);
      const end = records + count * recordBytes;
      arena.empty();
      for (let i = 0; i < opened.length; i++) {
        const { offset, column } = opened[i];
        const first = records + offset;
        const list = rows.list + 4 * done;
        if (!column.isUnspelt || !heap.kernel.fillNumbersFromColumn(column.address, list, count, first, recordBytes))
          heap.kernel.fillFromColumn(column.address, list, count, first, recordBytes, arena.address);
      }
      if (hasPrefix) this.placePrefixes(records, end);
      if (rows.weights !== undefined)
        for (let i = 0; i < count; i++)
          heap.words[(records + i * recordBytes + RECORD_WEIGHT) >> 2] = heap.words[(rows.weights >> 2) + done + i];
      this.announceBatch();
      goesOn = visit(records, end);
    }
    layout.isWeighted = false;
    layout.sharesTexts = false;
  }

  /** Visits the weighted records that `fill` makes of `total` candidates, a batch's worth of those at a time. */
  eachWeightedBatch(
    total: number,
    visit: (first: number, end: number) => void,
    fill: (from: number, count: number, first: number, step: number, arena: number) => number,
  ): void {
    const { layout, arena } = this;
    const { records, recordBytes, capacity } = layout;
    this.clearRecords();
    layout.isWeighted = true;
    for (let from = 0; from < total; from += capacity) {
      arena.empty();
      const count = fill(from, Math.min(capacity, total - from), records, recordBytes, arena.address);
      this.announceBatch();
      if (count > 0) visit(records, records + count * recordBytes);
    }
    layout.isWeighted = false;
  }

  /** Whatever remembers a record's values must learn that the records have changed. */
  private announceBatch(): void {
    this.layout.reader.startScan(this.arena.start, this.arena.end);
    this.layout.batches++;
  }

  /** Every slot is then missing, and the event is an empty object, which nothing reads. */
  private clearRecords(): void {
    const { records, recordBytes, capacity } = this.layout;
    const { words } = this.heap;
    words.fill(0, records >> 2, (records + capacity * recordBytes) >> 2);
    for (let i = 0, at = records >> 2; i < capacity; i++, at += recordBytes >> 2) {
      words[at] = (2 << KIND_BITS) | CONTAINER;
      words[at + 1] = this.emptyEvent;
    }
    this.areRecordsClear = true;
  }

  private placePrefixes(first: number, end: number): void {
    const { heap } = this;
    for (let record = first; record < end; record += this.layout.recordBytes) {
      const slot = record + this.offsets[PREFIX];
      heap.words[(record + RECORD_PREFIX_START) >> 2] = heap.startOf(slot);
      heap.words[(record + RECORD_PREFIX_END) >> 2] = heap.startOf(slot) + heap.lengthOf(slot);
    }
  }
}
