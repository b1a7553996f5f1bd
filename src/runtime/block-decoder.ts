// Decodes the blocks of an index. It skips a block, or makes its events from columns, or fetches the lines of those
// that pass, or scans the block's text: whichever is the least work that gives the same events as a scan.

import type { Layout } from '../batch/layout.js';
import type { Instant } from '../core/instant.js';
import type { Blocks, BlockToRead, Extent } from '../input/stored-blocks.js';
import { HAS_TEMPLATES } from '../kernel/columns/layout.js';
import { UNTYPED_LINES } from '../kernel/formats/layout.js';
import { RECORD_WEIGHT } from '../kernel/layout.js';
import { BlockReader, DAMAGE_NOTE, DamagedIndex } from '../log-index/block-reader.js';
import type { BlockJudge } from '../log-index/planning/file-planner.js';
import { type Condition, IndexNeeds, isOfEventField, type ScanPlan } from '../log-index/planning/needs.js';
import { Pruner } from '../log-index/planning/pruning.js';
import type { Reads } from '../log-index/planning/reads.js';
import { BlockRows, type Rows } from '../log-index/reading/block-rows.js';
import { LineFetcher } from '../log-index/reading/line-fetcher.js';
import { Narrower } from '../log-index/reading/narrowing.js';
import { Tally } from '../log-index/reading/tally.js';
import type { TaskReport } from '../operators/operator.js';
import type { EventVisitor } from '../operators/scan.js';
import { fieldsOfRequirement } from '../plan/expect/expectations.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import { LineDecoder } from './line-decoder.js';
import { type IndexCounts, noIndexCounts } from './messages.js';
import type { PieceWork } from './work.js';

/** Where the lines of a block's events can be fetched from. */
interface LineSource {
  readonly log: NonNullable<Blocks['log']>;
  readonly steps: Extent;
}

export class BlockDecoder extends LineDecoder {
  /** The main thread uses it too, to rule blocks out before they become tasks. */
  judge!: BlockJudge;
  private rows!: BlockRows;
  private narrower!: Narrower;
  private layout!: Layout;
  private fetcher: LineFetcher | undefined;
  /** While fetched lines stand for their classes, this is the address of the next one's weight. */
  private nextWeight: number | undefined;
  /** Each tally is kept under the path that it counts. */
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
    this.narrower = new Narrower(layout, needs.conditions, reader, this.rows);
    this.layout = layout;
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
    const start = process.uptime();
    for (const toRead of piece.blocks) if (!this.stopped) this.readBlock(toRead, piece.log);
    this.indexCounts.ms += 1000 * (process.uptime() - start);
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
  }

  /** Passes over a block whose lines may be other events than its columns show, as needles would. */
  private skipLines({ block, isRuledOut, inRange }: BlockToRead): boolean {
    if (!isRuledOut || this.visitor.watch.needs(() => 'any', false) || this.visitor.found?.isOpen) return false;
    this.counts.lines += block.lines;
    this.counts.events += block.events;
    this.counts.skipped += block.badLines;
    this.counts.formatsMet = (this.counts.formatsMet ?? 0) | block.formatsMet;
    this.visitor.times?.pass(block.times, inRange !== false);
    this.indexCounts.skipped++;
    return true;
  }

  /** Returns false, before it has given any event, if the block's text must be scanned. */
  private readColumns(toRead: BlockToRead, log: Blocks['log']): boolean {
    const { block, inRange } = toRead;
    const isRuledOut = toRead.isRuledOut || this.judge.pruner.isRuledOutByDirectory();
    const linesRead = isRuledOut ? this.skipEvents(toRead) : this.giveEvents(toRead, log);
    if (linesRead === undefined) return false;
    if (block.events > 0) this.visitor.times?.pass(block.times, inRange !== false);
    this.count(toRead, linesRead);
    return true;
  }

  /** Works as `giveEvents` does, for a block none of whose events can add to the result. */
  private skipEvents(toRead: BlockToRead): number | undefined {
    if (!this.showSkipped(undefined, toRead)) return undefined;
    this.indexCounts.skipped++;
    return toRead.block.lines;
  }

  /** Gives the visitor the events that may pass. Returns how many lines that covered, or undefined if it takes a scan. */
  private giveEvents(toRead: BlockToRead, log: Blocks['log']): number | undefined {
    const { block, inRange } = toRead;
    const { needs, reader } = this.judge;
    const { times } = this.visitor;
    if (log && this.isQuickerByNeedles()) return undefined;
    const readsTimes = times !== undefined && (inRange === undefined || times.isCarried);
    const paths = readsTimes ? [...needs.pipeline.paths, ...needs.timePaths] : needs.pipeline.paths;
    const hasColumns = !needs.pipeline.needsText && reader.canFill(paths);
    const weighted = readsTimes ? undefined : needs.weightedReads;

    const rows = this.rows.all();
    // An event without a time takes that of the one before it, which must then not be dropped.
    const mayDropEvents = !readsTimes || block.times?.events === block.events;
    const isWorthNarrowing = mayDropEvents && !(hasColumns && weighted && this.rows.hasFewClasses(weighted));
    const allPass = isWorthNarrowing && this.narrower.narrow(rows, hasColumns ? paths : undefined);
    if (rows.count === 0) return this.skipEvents(toRead);
    if (!hasColumns) return this.giveFromLog(rows, weighted, toRead, log);
    return this.showSkipped(rows, toRead) ? this.giveFromColumns(rows, paths, readsTimes, allPass) : undefined;
  }

  /**
   * Fetches the lines of these events, if they are few. A count by `severity()` or by minute has classes even where its
   * columns were too large to store, so it needs only one line of each class.
   */
  private giveFromLog(
    rows: Rows,
    weighted: Reads | undefined,
    toRead: BlockToRead,
    log: Blocks['log'],
  ): number | undefined {
    const { block } = toRead;
    const source = this.lineSourceOf(toRead, log);
    if (!source) return undefined;
    const isFew = ({ count }: Rows) => count * this.settings.fetchBytes < block.end - block.start;
    const collapsed = () => (weighted ? this.rows.collapse(rows, weighted) : rows);
    const classes = collapsed();
    if (!isFew(classes)) return undefined;
    const hasOthers = rows.count < block.events;
    if (!this.showSkipped(rows, toRead)) return undefined;
    // The other events were sorted into classes in the same lists, so these must be sorted again.
    return this.fetch(hasOthers ? collapsed() : classes, source);
  }

  /** Gives undefined if the events would not be the same when their lines are read alone. */
  private lineSourceOf({ block }: BlockToRead, log: Blocks['log']): LineSource | undefined {
    const inheritsTimes = this.visitor.times && block.times?.events !== block.events;
    if (!log || !block.lineSteps || this.judge.needs.needsPlaces || inheritsTimes) return undefined;
    return { log, steps: block.lineSteps };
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
    if (needs.watched.needsText || !reader.canFill(needs.watched.paths)) return false;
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
    const [{ offset, column }] = this.rows.open([path]);
    const tally = this.tallies.get(path) ?? new Tally(this.heap, offset, this.tallyBytes);
    this.tallies.set(path, tally);
    const repeats = tally.takeRepeats(rows, column);
    this.repeats += repeats;
    this.indexCounts.tallied += repeats;
  }

  /** Gives the pipeline's sink the repeats that have been tallied. They have passed its filters, and have been counted. */
  giveRepeats(visit: (first: number, end: number) => void): void {
    if (!this.judge.needs.aggregating?.countsRepeats) return;
    for (const tally of this.tallies.values()) tally.giveRepeats(this.rows, visit);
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
  private fetch(rows: Rows, { log, steps }: LineSource): number {
    this.fetcher ??= new LineFetcher(this.judge.reader);
    const { fetcher } = this;
    if (!fetcher.fetch(rows, steps, this.fileReader(log.descriptor), log.size))
      this.counts.failure ??= 'the file shrank while it was read';
    this.isInColumns = false;
    this.indexCounts.fetched += rows.count;
    if (!this.counts.failure) this.scanFetched(fetcher.lines.start, fetcher.lines.end, rows.weights);
    return this.linesUpTo(rows, rows.count);
  }

  private scanFetched(start: number, end: number, weights: number | undefined): void {
    if (weights === undefined) {
      this.scanUncounted(start, end);
      return;
    }
    this.indexCounts.weighted++;
    this.nextWeight = weights;
    this.layout.isWeighted = true;
    try {
      // The weights are given out in order, so no line may be skipped.
      this.tree.needles.without(() => this.scanUncounted(start, end));
    } finally {
      this.nextWeight = undefined;
      this.layout.isWeighted = false;
    }
  }

  override events(first: number, end: number): void {
    if (this.nextWeight !== undefined) {
      const { words } = this.heap;
      for (let record = first; record < end; record += this.tree.recordBytes) {
        words[(record + RECORD_WEIGHT) >> 2] = words[this.nextWeight >> 2];
        this.nextWeight += 4;
      }
    }
    super.events(first, end);
  }

  /** Adds what a scan of the block's first lines would have counted. */
  private count({ block }: BlockToRead, linesRead: number): void {
    const { counts } = this;
    const reported = block.reported.filter(({ index }) => index < linesRead);
    for (const bad of reported) counts.reported.push({ ...bad, index: counts.lines + bad.index });
    counts.badLines += reported.length < block.reported.length ? reported.length : block.badLines;
    counts.lines += linesRead;
    counts.events += linesRead < block.lines ? Math.min(block.events, linesRead) : block.events;
    counts.formatsMet = (counts.formatsMet ?? 0) | block.formatsMet;
  }
}
