// The scan contract. A scan is asked for columns and given a predicate, and gives batches. All that depends on how the
// events are stored lies behind the `Decoder` interface.
import type { Emit, TaskInfo } from '../batch/batch.js';
import type { Context } from '../batch/context.js';
import { Layout, type Scanned } from '../batch/layout.js';
import type { Evaluate } from '../compile/scope.js';
import type { Instant } from '../core/instant.js';
import { call } from '../plan/expression.js';
import type { SourcePlan } from '../plan/physical/pipeline.js';
import type { Predicate } from '../plan/prefilter/predicate.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { FoundWatcher } from '../watch/found.js';
import { Watcher } from '../watch/watch.js';
import { EventTimes, type LastTimes } from './event-times.js';
import type { EventPosition } from './filter.js';
import type { Sink, Source, TaskReport } from './operator.js';

/**
 * Turns pieces of input into records, on one thread. The columns that are asked for are the paths that have a slot in
 * its `tree` by the first `read`.
 */
export interface Decoder<Piece> extends Scanned {
  readonly reader: SlotReader;
  readonly position: EventPosition;
  /**
   * From now on it may skip the events that cannot satisfy the predicate, except those that the watch still needs.
   * It need not skip any: a filter tests every event that it gives. It may be called again, from within `read`.
   */
  pushDown(predicate: Predicate, watch: Watcher): void;
  /** Gives the piece's events to the visitor, in order, until that wants no more. */
  read(piece: Piece, visitor: EventVisitor): void;
  /** The last time among the events that it skipped just before this record of the current batch, or null. */
  skippedTime(record: number): Instant | null;
  /** Gives the events that it has only counted so far, since they repeat earlier ones and pass every filter. */
  giveRepeats?(visit: (first: number, end: number) => void): void;
  /** Adds its counts, such as of bad lines. Called after each `read`. */
  report(report: TaskReport): void;
}

export interface EventVisitor {
  /**
   * Takes records that lie one after another, and last only for the call. Gives false once it wants no more.
   * `areInRange` says that they are known to lie within `--since` and `--until`, so their times need no reading.
   */
  events(first: number, end: number, areInRange?: boolean): boolean;
  /** Shows the watch records that are left out of the result. */
  look(first: number, end: number): void;
  readonly watch: Pick<Watcher, 'isOpen' | 'needs' | 'settle'>;
  /** Present if the scan reads times. */
  readonly times?: Pick<EventTimes, 'isCarried' | 'pass'>;
  /** Present if the scan reads times. Takes the last time of skipped events that `skippedTime` can no longer give. */
  readonly skipped?: (time: Instant | null) => void;
  /** While this is open, it must also be shown the events that the decoder skips. */
  readonly found?: Pick<FoundWatcher, 'isOpen' | 'look'>;
}

export class ScanOperator<Piece extends { readonly lastTimes?: LastTimes }, Own extends Decoder<Piece>>
  implements Source<Piece>, EventVisitor
{
  readonly layout: Layout;
  readonly skipped: EventVisitor['skipped'];
  readonly found: FoundWatcher | undefined;
  /** The latest event time that was not ahead of the clock. */
  progress = -Infinity;
  readonly watch: Watcher;
  private readonly predicate: Predicate | undefined;
  readonly times: EventTimes | undefined;
  private readonly timeOf: Evaluate<number> | undefined;
  private hasSeenEvent = false;
  private wantsMore = true;
  private task!: TaskInfo;
  private emit!: Emit;

  constructor(
    context: Context,
    { scan, watched, times, clock }: SourcePlan & { kind: 'scan' },
    pipeline: string,
    readonly decoder: Own,
  ) {
    this.layout = new Layout(context, decoder.reader, decoder);
    const byInput = watched.filter(({ check }) => check.kind === 'found');
    this.watch = new Watcher(
      watched.filter((one) => !byInput.includes(one)),
      this.layout,
      pipeline,
    );
    this.found = byInput.length > 0 ? new FoundWatcher(byInput, this.layout, decoder.position.input) : undefined;
    this.times = times && new EventTimes(this.layout, times, (record) => decoder.skippedTime(record));
    this.skipped = this.times?.advance.bind(this.times);
    this.timeOf = clock && this.layout.compiler.value('window', call('epoch_ms', clock));
    this.predicate = clock || context.settings.checksEveryLine ? undefined : scan.predicate;
  }

  read(piece: Piece, task: TaskInfo, emit: Emit): boolean {
    [this.task, this.emit] = [task, emit];
    this.layout.allocate();
    const read = () => this.decoder.read(piece, this);
    if (this.times && piece.lastTimes) this.times.during(piece.lastTimes, read);
    else read();
    return this.wantsMore;
  }

  events(first: number, end: number, areInRange = false): boolean {
    const { layout, watch, predicate, task, emit } = this;
    const batch = layout.batchOf(first, (end - first) / layout.recordBytes, task);
    const needsFewerEvents = watch.look(first, end);
    this.found?.look(first, end);
    // Nothing is skipped before a first event, so that input with no event is told from input with no match.
    if (predicate && (needsFewerEvents || !this.hasSeenEvent)) this.decoder.pushDown(predicate, watch);
    this.hasSeenEvent = true;
    if (this.timeOf)
      this.progress = Math.max(this.progress, latestTime(this.timeOf, first, end, layout.recordBytes, task));
    this.wantsMore = this.times && !areInRange ? this.times.push(batch, emit) : emit(batch);
    return this.wantsMore;
  }

  /** Gives the sink the events that the decoder has held back, as weighted records. */
  flush(sink: Sink): void {
    const { layout } = this;
    this.decoder.giveRepeats?.((first, end) =>
      sink.push(layout.batchOf(first, (end - first) / layout.recordBytes, this.task)),
    );
  }

  look(first: number, end: number): void {
    if (this.watch.look(first, end) && this.predicate) this.decoder.pushDown(this.predicate, this.watch);
    this.found?.look(first, end);
  }

  report(report: TaskReport): void {
    this.watch.report(report);
    this.found?.report(report);
    this.times?.report(report);
    this.decoder.report(report);
  }
}

const MOST_LOOKS = 8;

/** The time of the last of some records that is not ahead of the clock. A log is nearly in order, so few are read. */
export function latestTime(timeOf: Evaluate<number>, first: number, end: number, step: number, task: TaskInfo): number {
  for (let record = end - step; record >= Math.max(first, end - MOST_LOOKS * step); record -= step) {
    const time = timeOf(record);
    if (typeof time === 'number' && time <= task.time) return time;
  }
  return -Infinity;
}
