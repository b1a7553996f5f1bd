import { readSync } from 'node:fs';
import type { Context } from '../exec/context.js';
import type { Front } from '../exec/lane.js';
import type { Sink } from '../exec/outlet.js';
import { appendTo, bytesOf, type Envelope } from '../input/envelope.js';
import { tooLong } from '../input/piece.js';
import { type LinesTaker, RangeReader, type ReadAt } from '../input/range-reader.js';
import { copyBytes } from '../scan/heap.js';
import type { LineScanner, LineVisitor } from '../scan/line-scanner.js';
import { causeText } from '../system/system-error.js';
import { MOST_REPORTED, type ScanSettings, type Task, type TaskResult } from './job.js';
import { heapBytes } from './memory.js';

/** The heap is measured after this much input, so a small run never pays for it. */
const BYTES_BETWEEN_MEASURES = 4 * 1024 * 1024;

function emptyResult(rows: Envelope): TaskResult {
  return {
    rows,
    lines: 0,
    events: 0,
    matches: 0,
    skipped: 0,
    badLines: 0,
    reported: [],
    badBytes: [],
    heapBytes: 0,
  };
}

/** Takes the rows that a thread's front writes, into the envelope of the task at hand. */
export class TaskRows implements Sink {
  envelope: Envelope | undefined;

  constructor(private readonly context: Context) {}

  write(start: number, end: number): void {
    if (this.envelope) appendTo(this.envelope, this.context.heap.bytes.subarray(start, end));
  }
}

/** Runs tasks on one thread: reads their lines, scans them, and gives the events to the thread's front. */
export class TaskRunner implements LineVisitor, LinesTaker {
  private readonly reader: RangeReader;
  private task!: Task;
  private result!: TaskResult;
  private hasStopped = false;
  private causesGiven = 0;
  private unmeasuredBytes = 0;

  constructor(
    private readonly settings: ScanSettings,
    private readonly context: Context,
    private readonly scanner: LineScanner,
    private readonly rows: TaskRows,
    private readonly front: Front,
  ) {
    this.reader = new RangeReader(context.heap, settings.partBytes, settings.maxLine);
    scanner.configure(settings.maxLine, settings.anyPrefix);
  }

  get stopped(): boolean {
    return this.hasStopped || this.front.stopped;
  }

  run(task: Task): TaskResult {
    const { piece } = task;
    const { context } = this;
    this.task = task;
    context.time = task.time;
    context.isLive = piece.input.isLive;
    context.heap.kernel.setCompact(Number(piece.kind === 'lines' && piece.wereDocuments));
    this.scanner.accept(piece.input.lineKinds);
    const result = this.collecting(task.rows, () => {
      this.result.lines = (piece.kind === 'lines' && piece.linesLeftOut) || 0;
      if (piece.kind === 'range')
        this.reader.read(this.fileReader(piece.descriptor), piece.start, piece.end, piece.size, this);
      else
        this.reader.read(memoryReader(bytesOf(piece.envelope)), 0, piece.envelope.length, piece.envelope.length, this);
    });
    context.heap.kernel.setCompact(0);
    if (this.unmeasuredBytes >= BYTES_BETWEEN_MEASURES) [result.heapBytes, this.unmeasuredBytes] = [heapBytes(), 0];
    return result;
  }

  /** Does something that makes the front write rows, and gives those. */
  collecting(rows: Envelope, action: () => void): TaskResult {
    const matchesBefore = this.front.matches;
    this.result = emptyResult(rows);
    this.rows.envelope = rows;
    action();
    this.front.flush();
    this.result.matches = this.front.matches - matchesBefore;
    this.result.findings = this.front.findings();
    return this.result;
  }

  private fileReader(descriptor: number): ReadAt {
    return (into, position) => {
      try {
        const count = readSync(descriptor, into, 0, into.length, position);
        if (count === 0 && into.length > 0) this.result.failure = 'the file shrank while it was read';
        return count;
      } catch (error) {
        this.result.failure = causeText(error);
        return 0;
      }
    };
  }

  lines(start: number, end: number, offset: number): boolean {
    const { result, scanner } = this;
    const { piece, position, linesBefore } = this.task;
    const before = result.lines;
    const lineNumbers = piece.kind === 'lines' ? piece.lineNumbers : undefined;
    const firstNumber = before - ((piece.kind === 'lines' && piece.linesLeftOut) || 0);
    this.context.source = {
      name: piece.input.name,
      index: piece.input.index,
      offsetShift: (piece.kind === 'lines' ? piece.offset : 0) + offset - start,
      lineAt: (index) => lineNumbers?.[firstNumber + index] ?? linesBefore + before + index + 1,
    };
    this.front.place.position = position + offset - (piece.kind === 'range' ? piece.start : 0);
    scanner.scan(start, end, this);
    result.lines += scanner.lines;
    result.skipped += scanner.skipped;
    this.unmeasuredBytes += end - start;
    return !this.stopped;
  }

  events(first: number, end: number): void {
    this.result.events += (end - first) / this.scanner.recordBytes;
    this.front.events(first, end);
  }

  badLine(record: number): void {
    const { scanner, settings, result } = this;
    const isTooLong = scanner.lineLengthOf(record) > settings.maxLine;
    if (settings.keepsBadLines) result.badBytes.push(scanner.bytesOf(record));
    this.report(result.lines + scanner.lineIndexOf(record), isTooLong, () => scanner.causeOf(record));
  }

  tooLong(): boolean {
    this.report(this.result.lines++, true, () => '');
    return !this.stopped;
  }

  // A thread's tasks come in input order, so the first few bad lines of all are among each thread's first few.
  private report(index: number, isTooLong: boolean, cause: () => string): void {
    const { result, settings } = this;
    result.badLines++;
    if (isTooLong) result.reported.push({ index, isTooLong, cause: tooLong(settings.maxLine) });
    else if (this.causesGiven++ < MOST_REPORTED) result.reported.push({ index, isTooLong, cause: cause() });
    this.hasStopped = settings.stopsAtBadLine;
  }
}

function memoryReader(bytes: Buffer): ReadAt {
  return (into, position) => {
    copyBytes(bytes.subarray(position, position + into.length), into, 0);
    return into.length;
  };
}
