import { readSync } from 'node:fs';
import type { Evaluate } from '../compile/scope.js';
import { CR, LF } from '../core/ascii.js';
import { RunError } from '../core/errors.js';
import { Instant } from '../core/instant.js';
import type { AnyNeedle } from '../core/needle.js';
import { tooLong } from '../formats/format.js';
import { PatternScanner } from '../formats/patterns/scanner.js';
import { bytesOf } from '../formats/shared-buffer.js';
import { excerptFinder } from '../functions/search.js';
import { type LinesSink, RangeReader, type ReadAt } from '../input/files/range-reader.js';
import type { ByteRange, Input } from '../input/piece.js';
import { OBJECT_LINES, PATTERN_LINES } from '../kernel/formats/layout.js';
import type { LinePlaces } from '../log-index/building/block-builder.js';
import type { EventPosition } from '../operators/filter.js';
import type { TaskReport } from '../operators/operator.js';
import type { Decoder, EventVisitor } from '../operators/scan.js';
import type { NamedFields, Origin } from '../plan/expression.js';
import { needlesOf } from '../plan/prefilter/needles.js';
import type { Predicate } from '../plan/prefilter/predicate.js';
import { copyBytes, type Heap } from '../scan/heap.js';
import type { LineVisitor } from '../scan/line-scanner.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { causeText } from '../system/system-error.js';
import { type FieldFinder, timeFinder, timeInPrefix } from '../view/field-finder.js';
import type { Watcher } from '../watch/watch.js';
import { MOST_REPORTED, type ScanCounts, type ScanSettings } from './messages.js';
import { bytesOfPiece, type PieceWork } from './work.js';

/** Decodes lines of text. It reads a piece into the kernel's memory, part by part, and skips lines by needles. */
export class LineDecoder implements Decoder<PieceWork>, LineVisitor, LinesSink, LinePlaces {
  readonly tree: PatternScanner;
  readonly reader: SlotReader;
  readonly position: EventPosition = {
    input: () => this.work.piece.input.index,
    offset: (record) => this.tree.placeOf(record) + this.offsetShift,
  };
  readonly isUntyped = (record: number): boolean => this.hasNoTypes(record);
  stopped = false;
  private madeReader: RangeReader | undefined;
  private timeSearch: LastTimeSearch | undefined;
  private needles: readonly AnyNeedle[] | undefined;
  protected work!: PieceWork;
  protected visitor!: EventVisitor;
  /** Added to an address in the current part, gives the offset in the input. */
  private offsetShift = 0;
  /** The lines of the current part that lie before this address need not be searched for a time again. */
  private searchedTo = 0;
  private taskCounts: ScanCounts | undefined;
  private causesGiven = 0;
  private readonly excerptOf: ((line: string) => string | undefined) | undefined;

  constructor(
    protected readonly heap: Heap,
    protected readonly settings: ScanSettings,
    wantedKeys?: ReadonlySet<string>,
    private readonly named?: NamedFields,
  ) {
    this.tree = new PatternScanner(heap, wantedKeys);
    this.reader = this.tree.reader;
    this.excerptOf = settings.sought.length > 0 ? excerptFinder(settings.sought) : undefined;
    this.tree.configure(settings.maxLine, settings.anyPrefix, settings.compiledShapeBytes);
  }

  origin(name: Origin): Evaluate<number> {
    if (name === 'file') return () => this.work.piece.input.name;
    if (name === 'line') return (record) => this.lineNumberOf(record);
    if (name === 'original') return (record) => this.originalOf(record);
    return (record) => this.tree.prefixOf(record);
  }

  protected hasNoTypes(record: number): boolean {
    return this.tree.isUntyped(record);
  }

  shiftToPiece(): number {
    const { piece } = this.work;
    return this.offsetShift - (piece.kind === 'range' ? piece.start : piece.kind === 'lines' ? piece.offset : 0);
  }

  pieceBytes(): number {
    return bytesOfPiece(this.work.piece);
  }

  private originalOf(record: number): string {
    const { piece } = this.work;
    if (piece.kind === 'lines' && piece.inputBytes !== undefined)
      throw new RunError(
        `${piece.input.name}: -o original needs a log of lines, not a table, a batch, an array or pretty-printed JSON`,
        'use -o ndjson or -o csv',
      );
    return this.tree.originalOf(record);
  }

  private lineNumberOf(record: number): number {
    const { piece, linesBefore } = this.work;
    const index = this.counts.lines + this.tree.lineIndexOf(record);
    const known = piece.kind === 'lines' ? piece.lineNumbers?.[index - (piece.linesLeftOut ?? 0)] : undefined;
    return known ?? linesBefore + index + 1;
  }

  pushDown(predicate: Predicate, watch: Watcher): void {
    this.needles ??= needlesOf(predicate);
    if (this.needles.length > 0) this.tree.needles.offer(watch.widen(this.needles));
  }

  protected get counts(): ScanCounts {
    this.taskCounts ??= { lines: 0, events: 0, skipped: 0, badLines: 0, reported: [], badBytes: [] };
    return this.taskCounts;
  }

  read(work: PieceWork, visitor: EventVisitor): void {
    const { piece } = work;
    const { heap } = this;
    this.begin(work, visitor);
    if (piece.kind === 'range') {
      if (work.startsShard) this.readTimeBefore(piece, this.rangeReader);
      this.readRange(piece);
    } else if (piece.kind === 'lines') {
      const { length } = piece.sharedBuffer;
      heap.kernel.setCompact(Number(piece.wereDocuments));
      this.rangeReader.read(memoryReader(bytesOf(piece.sharedBuffer)), 0, length, length, this);
      heap.kernel.setCompact(0);
    }
  }

  protected begin(work: PieceWork, visitor: EventVisitor): void {
    const { piece } = work;
    [this.work, this.visitor, this.causesGiven] = [work, visitor, 0];
    this.tree.accept(piece.input.lineKinds, piece.input);
    this.counts.lines = (piece.kind === 'lines' && piece.linesLeftOut) || 0;
  }

  private get rangeReader(): RangeReader {
    this.madeReader ??= new RangeReader(this.heap, this.settings.partBytes, this.settings.maxLine);
    return this.madeReader;
  }

  protected readRange({ descriptor, start, end, size }: ByteRange): void {
    this.rangeReader.read(this.fileReader(descriptor), start, end, size, this);
  }

  /** Scans whole lines that have been counted already, bad ones included. */
  protected scanUncounted(start: number, end: number): void {
    const { counts } = this;
    this.taskCounts = undefined;
    this.lines(start, end, 0);
    this.taskCounts = counts;
  }

  report(report: TaskReport & { counts?: ScanCounts }): void {
    report.counts = this.taskCounts;
    this.taskCounts = undefined;
  }

  protected fileReader(descriptor: number): ReadAt {
    return (into, position) => {
      try {
        const count = readSync(descriptor, into, 0, into.length, position);
        if (count === 0 && into.length > 0) this.counts.failure = 'the file shrank while it was read';
        return count;
      } catch (error) {
        this.counts.failure = causeText(error);
        return 0;
      }
    };
  }

  lines(start: number, end: number, offset: number): boolean {
    const { counts, tree: scanner } = this;
    const { piece } = this.work;
    this.offsetShift = (piece.kind === 'lines' ? piece.offset : 0) + offset - start;
    this.searchedTo = start;
    scanner.scan(start, end, this);
    counts.lines += scanner.lines;
    counts.skipped += scanner.skipped;
    if (scanner.skipped > 0) this.visitor.skipped?.(this.lastTimeIn(this.searchedTo, end));
    if (scanner.skipped > 0 && this.visitor.found?.isOpen) this.showAll(start, end, this.visitor.found);
    counts.formatsMet = (counts.formatsMet ?? 0) | scanner.formatsMet;
    return !this.stopped;
  }

  /** Scans the lines again without needles, for as long as the watcher needs events. */
  private showAll(start: number, end: number, watcher: NonNullable<EventVisitor['found']>): void {
    const visitor = {
      stopped: false,
      events(first: number, last: number) {
        watcher.look(first, last);
        visitor.stopped = !watcher.isOpen;
      },
      badLine() {},
    };
    this.tree.needles.without(() => this.tree.scan(start, end, visitor));
  }

  openEntryStart(start: number, end: number): number | undefined {
    return this.work.piece.input.lineKinds & PATTERN_LINES ? this.tree.openEntryStart(start, end) : end;
  }

  events(first: number, end: number): void {
    this.counts.events += (end - first) / this.tree.recordBytes;
    if (this.settings.namesFormats) this.noteJson(first, end);
    this.stopped ||= !this.visitor.events(first, end);
  }

  /** The kernel notes every kind of line but JSON, whose loop must stay as short as it can be. */
  private noteJson(first: number, end: number): void {
    const { counts, tree } = this;
    let record = first;
    while (record < end && tree.isUntyped(record)) record += tree.recordBytes;
    if (record < end) counts.formatsMet = (counts.formatsMet ?? 0) | OBJECT_LINES;
  }

  skippedTime(record: number): Instant | null {
    if (this.tree.skipped === 0) return null;
    const [start, end] = [this.searchedTo, this.tree.lineStartOf(record)];
    // An event that is not the first on its line follows one that was not skipped.
    if (this.heap.bytes[end - 1] !== LF && this.heap.bytes[end - 1] !== CR) return null;
    this.searchedTo = end;
    return this.lastTimeIn(start, end);
  }

  private lastTimeIn(start: number, end: number): Instant | null {
    this.timeSearch ??= new LastTimeSearch(this.heap, this.settings, this.named);
    return this.timeSearch.find(start, end, this.work.piece.input);
  }

  /** A shard's first events may take their time from the shard before, so the file is read backward until one shows. */
  private readTimeBefore({ descriptor, start, size }: ByteRange, reader: RangeReader): void {
    let hasTime = false;
    const lines = (from: number, to: number) => {
      const time = this.lastTimeIn(from, to);
      if (time) this.visitor.skipped?.(time);
      hasTime ||= time !== null;
      return true;
    };
    const { partBytes } = this.settings;
    for (let end = start; end > 0 && !hasTime; end -= partBytes)
      reader.read(this.fileReader(descriptor), Math.max(0, end - partBytes), end, size, { lines, tooLong: () => true });
  }

  badLine(record: number): void {
    const { tree: scanner, settings, counts } = this;
    const isTooLong = scanner.lineLengthOf(record) > settings.maxLine;
    if (settings.keepsBadLines) counts.badBytes.push(scanner.bytesOf(record));
    const excerpt = this.excerptOf?.(scanner.bytesOf(record).toString());
    this.noteBadLine(counts.lines + scanner.lineIndexOf(record), isTooLong, () => scanner.causeOf(record), excerpt);
  }

  tooLong(): boolean {
    this.noteBadLine(this.counts.lines++, true, () => '');
    return !this.stopped;
  }

  // The first few bad lines of all are among each task's first few.
  private noteBadLine(index: number, isTooLong: boolean, cause: () => string, excerpt?: string): void {
    const { counts, settings } = this;
    counts.badLines++;
    if (isTooLong) counts.reported.push({ index, isTooLong, cause: tooLong(settings.maxLine) });
    else if (this.causesGiven++ < MOST_REPORTED || excerpt)
      counts.reported.push({ index, isTooLong, cause: cause(), excerpt });
    this.stopped ||= settings.stopsAtBadLine;
  }
}

/** The last line usually has a time, so the search starts with about one line. */
const FIRST_SEARCH_BYTES = 512;

/** Finds the last time in some lines. It has a scanner of its own, so it can run in the middle of another scan. */
class LastTimeSearch implements LineVisitor {
  readonly stopped = false;
  private readonly scanner: PatternScanner;
  private readonly finder: FieldFinder<Instant>;
  private readonly time = new Instant();
  private isFound = false;

  constructor(heap: Heap, { maxLine, anyPrefix }: ScanSettings, named: NamedFields | undefined) {
    this.scanner = new PatternScanner(heap);
    this.scanner.configure(maxLine, anyPrefix);
    this.finder = timeFinder(this.scanner, this.scanner.reader, named);
  }

  /** Scans ever larger stretches, from the end backward. The time lasts until the next call. */
  find(start: number, end: number, input: Input): Instant | null {
    const { scanner } = this;
    scanner.accept(input.lineKinds, input);
    this.isFound = false;
    for (let to = end, bytes = FIRST_SEARCH_BYTES; to > start && !this.isFound; bytes *= 4) {
      let from = to - bytes > start ? scanner.heap.kernel.lineEnd(to - bytes) + 1 : start;
      while (from < to && scanner.heap.bytes[from] === LF) from++;
      // A line of an entry is no event, whatever it looks like.
      if (from < to && input.lineKinds & PATTERN_LINES) from = scanner.openEntryStart(start, from) ?? start;
      if (from < to) scanner.scan(from, to, this);
      to = from;
    }
    return this.isFound ? this.time : null;
  }

  events(first: number, end: number): void {
    const { scanner, time } = this;
    for (let record = end - scanner.recordBytes; record >= first; record -= scanner.recordBytes) {
      const own = this.finder.find(record) ?? timeInPrefix(scanner.prefixOf(record));
      if (!own) continue;
      [time.ms, time.nanos, this.isFound] = [own.ms, own.nanos, true];
      return;
    }
  }

  /** The main scan reports bad lines. */
  badLine(): void {}
}

function memoryReader(bytes: Buffer): ReadAt {
  return (into, position) => {
    copyBytes(bytes.subarray(position, position + into.length), into, 0);
    return into.length;
  };
}
