// Decodes the blocks of an index. It skips a block, or makes its events from columns, or fetches the lines of those
// that pass, or scans the block's text: whichever is the least work that gives the same events as a scan.

import type { Layout } from '../batch/layout.js';
import type { Test } from '../compile/scope.js';
import { LF } from '../core/ascii.js';
import type { Instant } from '../core/instant.js';
import type { Blocks, BlockToRead, Extent } from '../input/stored-blocks.js';
import { HAS_TEMPLATES } from '../kernel/columns/layout.js';
import { UNTYPED_LINES } from '../kernel/formats/layout.js';
import { BlockReader, DAMAGE_NOTE, DamagedIndex } from '../log-index/block-reader.js';
import type { BlockJudge } from '../log-index/planning/file-planner.js';
import { type Condition, IndexNeeds, isOfEventField, type ScanPlan } from '../log-index/planning/needs.js';
import { Pruner } from '../log-index/planning/pruning.js';
import { BlockRows, type Rows } from '../log-index/reading/block-rows.js';
import { Tally } from '../log-index/reading/tally.js';
import type { TaskReport } from '../operators/operator.js';
import type { EventVisitor } from '../operators/scan.js';
import { fieldsOfRequirement } from '../plan/expect/expectations.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import { LineDecoder } from './line-decoder.js';
import { type IndexCounts, noIndexCounts } from './messages.js';
import type { PieceWork } from './work.js';

/** Reading on past this many bytes is quicker than a new read. */
const LONGEST_GAP = 4096;
/** Trying a test on each event pays only if it keeps less than this share of them. */
const SHARE_WORTH_TESTING = 0.5;

/** Tallying an event takes as long as scanning this many bytes. */
const TALLY_COST = 12;

export class BlockDecoder extends LineDecoder {
  /** The main thread uses it too, to rule blocks out before they become tasks. */
  judge!: BlockJudge;
  private rows!: BlockRows;
  private tests!: { readonly passes: Test<number>; tried: number; kept: number }[];
  private fetched: ByteBuffer | undefined;
  private steps: ByteBuffer | undefined;
  /** By the path that they count. */
  private readonly tallies = new Map<number, Tally>();
  private tallyBytes = 0;
  /** How many events the task has tallied instead of giving. */
  private repeats = 0;
  private isInColumns = false;
  private hasShownEvents = false;
  private mayUseNeedles = false;

  /** Must be called in the query's zones, before the layout's first batch. */
  prepare(layout: Layout, pipeline: Pipeline, source: ScanPlan): void {
    const needs = new IndexNeeds(layout, pipeline, source);
    const reader = new BlockReader(layout.heap, needs.paths);
    const pruner = new Pruner(reader, needs, source.watched.flatMap(fieldsOfRequirement));
    this.judge = { needs, reader, pruner };
    if (!pruner.isUseful) return;
    this.tallyBytes = layout.context.settings.limits.table / 2;
    this.mayUseNeedles = !layout.context.settings.checksEveryLine;
    this.rows = new BlockRows(layout, this.tree, needs.paths, reader, pruner);
    this.tests = needs.conditions.map(({ test }) => ({
      passes: layout.compiler.test('where', test),
      tried: 0,
      kept: 0,
    }));
  }

  protected override hasNoTypes(record: number): boolean {
    if (!this.isInColumns) return super.hasNoTypes(record);
    return (this.work.piece.input.lineKinds & UNTYPED_LINES) !== 0 || this.rows.isUntyped(record);
  }

  override skippedTime(record: number): Instant | null {
    return this.isInColumns ? null : super.skippedTime(record);
  }

  private get indexCounts(): IndexCounts {
    this.counts.index ??= noIndexCounts();
    return this.counts.index;
  }

  override read(work: PieceWork, visitor: EventVisitor): void {
    const { piece } = work;
    if (piece.kind === 'blocks') this.readBlocks(work, piece, visitor);
    else super.read(work, visitor);
  }

  private readBlocks(work: PieceWork, piece: Blocks, visitor: EventVisitor): void {
    this.begin(work, visitor);
    // The main thread has found these fields in the index.
    visitor.watch.settle(isOfEventField);
    this.rows.cost = 0;
    for (const toRead of piece.blocks) if (!this.stopped) this.readBlock(toRead, piece.log);
    this.indexCounts.cost += this.rows.cost;
    this.indexCounts.blocks += piece.left;
    this.indexCounts.scanned += piece.left;
  }

  private readBlock(toRead: BlockToRead, log: Blocks['log']): void {
    const { block } = toRead;
    let isRead = false;
    this.indexCounts.blocks++;
    this.judge.reader.moveTo(toRead);
    this.rows.forgetRecords();
    this.isInColumns = true;
    try {
      isRead = toRead.needsText ? this.skipLines(toRead) : this.readColumns(toRead, log);
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      this.counts.note = DAMAGE_NOTE;
    } finally {
      this.isInColumns = false;
    }
    if (isRead) return;
    // The main thread has checked all that a log without `log` needs, so its index can only have changed since.
    if (!log) this.counts.failure = 'its index changed while it was read';
    else this.readRange({ kind: 'range', ...log, start: block.start, end: block.end });
    this.hasShownEvents = true;
    this.indexCounts.scanned++;
    this.indexCounts.cost += block.end - block.start;
  }

  /** Passes over a block whose lines may be other events than its columns show, as needles would. */
  private skipLines({ block, isRuledOut, inRange }: BlockToRead): boolean {
    if (!isRuledOut || this.visitor.watch.needs(() => 'any', false) || this.visitor.found?.isOpen) return false;
    this.counts.lines += block.lines;
    this.counts.events += block.events;
    this.counts.skipped += block.badLines;
    this.visitor.times?.pass(block.times, inRange !== false);
    this.indexCounts.skipped++;
    return true;
  }

  /** Returns false, before it has given any event, if the block's text must be scanned. */
  private readColumns(toRead: BlockToRead, log: Blocks['log']): boolean {
    const { block, inRange } = toRead;
    const { needs, reader, pruner } = this.judge;
    const { times } = this.visitor;
    // Whether each event's time must be read, and whether it may then be that of another event.
    const readsTimes = times !== undefined && (inRange === undefined || times.isCarried);
    const areTimesOwn = block.times?.events === block.events;
    const paths = readsTimes ? [...needs.pipeline.paths, ...needs.timePaths] : needs.pipeline.paths;
    const isOut = toRead.isRuledOut || pruner.isRuledOutByDirectory();
    const hasColumns = !isOut && !needs.pipeline.needsText && paths.every((path) => reader.canFill(path));
    if (!isOut && log && this.isQuickerByNeedles()) return false;
    const rows = isOut ? undefined : this.rows.all();
    const weighted = hasColumns && !readsTimes && needs.aggregating?.isWeighted ? needs.aggregating : undefined;
    const isWorthNarrowing =
      rows && (!readsTimes || areTimesOwn) && !(weighted && this.rows.hasFewClasses(weighted.reads));
    const allPass = isWorthNarrowing ? this.narrow(rows, hasColumns ? paths : undefined) : false;
    const count = rows?.count ?? 0;
    const canFetch =
      log &&
      !needs.needsPlaces &&
      (!times || areTimesOwn) &&
      count * this.settings.fetchBytes < block.end - block.start;
    const steps = canFetch ? block.lineSteps : undefined;
    if ((count > 0 && !hasColumns && !steps) || !this.showSkipped(rows, toRead)) return false;
    let linesRead = block.lines;
    if (!rows || count === 0) this.indexCounts.skipped++;
    else if (hasColumns) linesRead = this.giveFromColumns(rows, paths, readsTimes, allPass);
    else if (steps && log) linesRead = this.fetch(rows, steps, log.descriptor);
    if (times && block.events > 0) times.pass(block.times, inRange !== false);
    this.count(toRead, linesRead);
    return true;
  }

  /** Needles spare most events a pattern's test, which columns would have to try on each, unless they have classes. */
  private isQuickerByNeedles(): boolean {
    const { needs, reader } = this.judge;
    const hasTemplates = (path: number) => {
      const entry = reader.entryOf(path);
      return typeof entry === 'object' && (entry.flags & HAS_TEMPLATES) !== 0;
    };
    const isSlow = ({ hasPattern, reads }: Condition) => hasPattern && reads.paths.some(hasTemplates);
    return this.mayUseNeedles && needs.conditions.some(isSlow);
  }

  /**
   * Drops the events that fail a condition, and gives whether every condition was tried. `filled` are the paths that
   * the events that are left will be given.
   */
  private narrow(rows: Rows, filled: readonly number[] | undefined): boolean {
    const { needs, reader } = this.judge;
    const left: number[] = [];
    let tried = 0;
    for (const [i, { reads }] of needs.conditions.entries()) {
      if (rows.count === 0 || !reads.paths.every((path) => reader.canFill(path))) continue;
      if (this.rows.keepClasses(rows, reads, this.tests[i].passes)) tried++;
      else left.push(i);
    }
    for (const i of left) {
      const [{ reads }, test] = [needs.conditions[i], this.tests[i]];
      const sparesWork =
        !filled || filled.some((path) => !reads.paths.includes(path) && reader.entryOf(path) !== 'absent');
      if (rows.count === 0 || !sparesWork || test.kept > SHARE_WORTH_TESTING * test.tried) {
        // The next block may be different.
        test.kept /= 2 ** (1 / 8);
        continue;
      }
      test.tried = rows.count;
      this.rows.keepEach(rows, reads, test.passes);
      test.kept = rows.count;
      tried++;
    }
    return tried === needs.conditions.length;
  }

  /** Shows the watch the other events, for as long as they could change its verdict. Returns false if it cannot. */
  private showSkipped(given: Rows | undefined, { lacksNeedles }: BlockToRead): boolean {
    const { needs, reader, pruner } = this.judge;
    const { visitor } = this;
    // A scan checks each line that holds its needles, since an unreadable value there may have cost it a match.
    const seesAll = !(lacksNeedles && pruner.hasTextNeedles && this.mayUseNeedles);
    const isWanted = () =>
      Boolean(visitor.found?.isOpen) ||
      (!this.hasShownEvents && visitor.watch.isOpen) ||
      visitor.watch.needs(pruner.valuesOf, seesAll);
    if (given?.count === reader.current.block.events || !isWanted()) return true;
    if (needs.watched.needsText || !needs.watched.paths.every((path) => reader.canFill(path))) return false;
    const opened = this.rows.open(needs.watched.paths);
    this.rows.eachBatch(this.rows.collapse(this.rows.others(given), needs.watched), opened, (first, end) => {
      visitor.look(first, end);
      this.hasShownEvents = true;
      return isWanted();
    });
    return true;
  }

  /** Gives about how many of the block's lines were read before the visitor wanted no more. */
  private giveFromColumns(rows: Rows, paths: readonly number[], readsTimes: boolean, allPass: boolean): number {
    const { aggregating } = this.judge.needs;
    const { visitor, tree } = this;
    const opened = this.rows.open(paths, readsTimes ? [] : aggregating?.reads.unspelt);
    const isWeighted = aggregating?.isWeighted && !readsTimes;
    const given = isWeighted ? this.rows.collapse(rows, aggregating.reads) : rows;
    if (isWeighted && given === rows && allPass && aggregating.ownPaths) this.tallyRepeats(rows, aggregating.ownPaths);
    let count = 0;
    this.indexCounts.fromColumns++;
    if (given !== rows) this.indexCounts.weighted++;
    this.rows.eachBatch(given, opened, (first, end) => {
      this.stopped ||= !visitor.events(first, end, !readsTimes);
      count += (end - first) / tree.recordBytes;
      return !this.stopped;
    });
    return this.linesUpTo(given, count);
  }

  /** Takes out the events whose value has come before, if the aggregate reads one column and no watch needs them. */
  private tallyRepeats(rows: Rows, paths: readonly number[]): void {
    const { reader, pruner } = this.judge;
    const [path, other] = paths.filter((one) => reader.entryOf(one) !== 'absent');
    if (path === undefined || other !== undefined || this.visitor.found?.isOpen) return;
    if (this.visitor.watch.needs(pruner.valuesOf, true)) return;
    const [[offset, column]] = this.rows.open([path]);
    const tally = this.tallies.get(path) ?? new Tally(this.heap, offset, this.tallyBytes);
    this.tallies.set(path, tally);
    const repeats = tally.takeRepeats(rows, column);
    this.repeats += repeats;
    this.indexCounts.tallied += repeats;
    this.indexCounts.cost += repeats * TALLY_COST;
  }

  /** Gives the pipeline's sink the repeats that have been tallied. They have passed its filters, and have been counted. */
  giveRepeats(visit: (first: number, end: number) => void): void {
    for (const tally of this.judge.needs.aggregating?.countsRepeats ? this.tallies.values() : [])
      tally.giveRepeats(this.rows, visit);
  }

  override report(report: TaskReport): void {
    super.report(report);
    report.matches += this.repeats;
    this.repeats = 0;
  }

  private linesUpTo({ list }: Rows, count: number): number {
    return this.stopped ? this.heap.words[(list >> 2) + count - 1] + 1 : this.judge.reader.current.block.lines;
  }

  /** Reads the lines of these events from the log, and scans them. */
  private fetch(rows: Rows, extent: Extent, descriptor: number): number {
    const { heap } = this;
    const { reader } = this.judge;
    const { block } = reader.current;
    this.steps ??= new ByteBuffer(heap);
    this.fetched ??= new ByteBuffer(heap);
    const { steps, fetched } = this;
    reader.read(extent, steps);
    const spans = spansOf(
      heap.words.subarray(rows.list >> 2, (rows.list >> 2) + rows.count),
      new Uint16Array(heap.bytes.buffer, steps.start, block.events + 1),
    );
    const readAt = this.fileReader(descriptor);
    fetched.truncate(0);
    for (let first = 0, last = 0; first < spans.length; first = last) {
      for (last = first + 2; last < spans.length && spans[last] - spans[last - 1] <= LONGEST_GAP; ) last += 2;
      const length = spans[last - 1] - spans[first];
      const to = fetched.reserve(length + 2);
      if (readAt(heap.bytes.subarray(to, to + length), block.start + spans[first]) < length)
        this.counts.failure ??= 'the file shrank while it was read';
      for (let i = first; i < last; i += 2) {
        heap.kernel.move(fetched.end, to + spans[i] - spans[first], spans[i + 1] - spans[i]);
        fetched.end += spans[i + 1] - spans[i];
      }
    }
    // The block's last event comes without its line end, which is in the log unless the log ends there.
    const isLast = heap.words[(rows.list >> 2) + rows.count - 1] === block.events - 1;
    if (isLast) this.endLastLine(descriptor, block.start + spans[spans.length - 1]);
    heap.bytes[fetched.end] = 0;
    this.isInColumns = false;
    this.indexCounts.fetched += rows.count;
    this.indexCounts.cost += rows.count * this.settings.fetchBytes;
    if (!this.counts.failure) this.scanUncounted(fetched.start, fetched.end);
    return this.linesUpTo(rows, rows.count);
  }

  private endLastLine(descriptor: number, position: number): void {
    const { fetched, work } = this;
    const size = work.piece.kind === 'blocks' ? (work.piece.log?.size ?? 0) : 0;
    if (!fetched) return;
    const to = fetched.reserve(3);
    if (position < size) fetched.end += this.fileReader(descriptor)(this.heap.bytes.subarray(to, to + 1), position);
    if (fetched.end === to || this.heap.bytes[to] !== LF) fetched.appendByte(LF);
  }

  /** Adds what a scan of the block's first lines would have counted. */
  private count({ block }: BlockToRead, linesRead: number): void {
    const { counts } = this;
    const reported = block.reported.filter(({ index }) => index < linesRead);
    for (const bad of reported) counts.reported.push({ ...bad, index: counts.lines + bad.index });
    counts.badLines += reported.length < block.reported.length ? reported.length : block.badLines;
    counts.lines += linesRead;
    counts.events += Math.min(block.events, linesRead < block.lines ? linesRead : Infinity);
    counts.formatsMet = (counts.formatsMet ?? 0) | block.formatsMet;
  }
}

/** The start and the end of each listed event's lines within its block, one after another. */
function spansOf(rows: Int32Array, steps: Uint16Array): Int32Array {
  const spans = new Int32Array(2 * rows.length);
  for (let i = 0, row = 0, start = steps[0]; i < rows.length; i++) {
    while (row < rows[i]) start += steps[++row];
    spans[2 * i] = start;
    spans[2 * i + 1] = start + steps[row + 1];
  }
  return spans;
}
