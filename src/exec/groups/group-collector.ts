import { LF } from '../../core/ascii.js';
import { parseJson } from '../../core/json.js';
import { formatInstant } from '../../core/time.js';
import { elementsOf, type Value } from '../../core/value.js';
import type { AggregateStage } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Context } from '../context.js';
import { Outlet, type Paced, type Sink } from '../outlet.js';
import type { Collector } from '../site.js';
import type { AggregateWork, Gathered } from './aggregate-work.js';
import { allGroups, GroupRows } from './group-rows.js';
import { type Groups, GroupTable, type PackedGroups, release, unpack } from './group-table.js';
import { ascending, panesOf, windowsOf } from './pane-index.js';
import { NO_TIME } from './panes.js';
import { sortedBy } from './positions.js';
import { WindowSchedule } from './window-schedule.js';

/** Merges every thread's groups, and writes them out: at the end or, with windows, as each closes. */
export class GroupCollector implements Collector {
  readonly isDone = false;
  /** For each gathering, how many values were not numbers. */
  readonly skipped: number[];
  private table: GroupTable;
  /** What has come since windows were last looked at. */
  private fresh: GroupTable;
  private readonly rows: GroupRows;
  private readonly outlet: Outlet;
  private readonly schedule: WindowSchedule | undefined;
  private loaded = 0;

  constructor(
    readonly stage: AggregateStage,
    private readonly work: AggregateWork,
    private readonly context: Context,
    next: Sink,
  ) {
    this.table = new GroupTable(context.heap, stage.gatherings);
    this.fresh = this.table.emptyTwin();
    this.rows = new GroupRows(stage, context.heap);
    this.outlet = new Outlet(context.heap, next);
    this.schedule = stage.window && new WindowSchedule(stage.window, context);
    this.skipped = stage.gatherings.map(() => 0);
  }

  get closesEarly(): boolean {
    return this.schedule?.closesEarly ?? false;
  }

  write(): void {}

  collect(): void {
    this.absorb(this.work.take());
  }

  collectPacked(packed: unknown): void {
    // The same stage's work on another thread packed this.
    const { groups, progress } = packed as Gathered<PackedGroups>;
    this.absorb({ groups: unpack(this.context.heap, groups), progress });
  }

  private absorb({ groups, progress }: Gathered<Groups>): void {
    groups.states.forEach((state, i) => {
      this.skipped[i] += state.skipped;
    });
    if (this.schedule) this.schedule.progress = Math.max(this.schedule.progress, progress);
    this.fresh = combined(this.fresh, groups);
  }

  private settle(): void {
    this.table = combined(this.table, this.fresh);
    this.fresh = this.table.emptyTwin();
  }

  *advance(): Paced {
    if (this.schedule?.closesEarly) yield* this.closeWindows(this.schedule, false);
  }

  *finish(): Paced {
    const isOneWindow = this.stage.window?.kind === 'arrival' && !this.closesEarly;
    if (this.schedule && !isOneWindow) yield* this.closeWindows(this.schedule, true);
    else {
      yield* this.writeAll(this.outlet);
      this.outlet.sink.endWindow?.();
    }
  }

  /** Writes the rows as they stand, and keeps the groups. */
  *writeAll(out: Outlet): Paced {
    this.settle();
    // Over nothing, a query without groups still has its one row.
    const standIn = this.table.count === 0 && this.stage.keys.length === 0 ? this.table.emptyTwin() : undefined;
    standIn?.meet(standIn.keys.internValue(0, null), 0);
    const table = standIn ?? this.table;
    yield* this.rows.write(table, allGroups(table), out);
    if (standIn) release(standIn);
  }

  private *closeWindows(schedule: WindowSchedule, all: boolean): Paced {
    const { geometry } = schedule;
    const late = schedule.touch(geometry.windowsOver(ascending(panesOf(this.fresh).keys())));
    if (late.length > 0) yield* this.writeWindows(this.fresh, late, schedule, true);
    this.settle();
    const due = schedule.close(all);
    if (due.length > 0 || all) yield* this.writeWindows(this.table, all ? [...due, NO_TIME] : due, schedule, false);
    if (!all && due.length + late.length > 0) this.forgetClosedPanes(schedule);
  }

  private *writeWindows(
    table: GroupTable,
    windows: Iterable<number>,
    { geometry }: WindowSchedule,
    isLate: boolean,
  ): Paced {
    const origin = this.stage.window?.kind === 'arrival' ? this.context.settings.startedAt : 0;
    const hasBounds = this.stage.window?.kind !== 'count';
    let written = 0;
    for (const { window, holder, groups } of windowsOf(table, windows, geometry)) {
      const isTimed = hasBounds && window !== NO_TIME;
      const start = isTimed ? formatInstant(origin + geometry.startOf(window)) : null;
      this.context.window = { start, end: isTimed ? formatInstant(origin + geometry.endOf(window)) : null, isLate };
      yield* this.rows.write(holder, groups, this.outlet);
      this.outlet.sink.endWindow?.();
      if (++written % 256 === 0) yield;
    }
  }

  private forgetClosedPanes(schedule: WindowSchedule): void {
    const kept = this.table.emptyTwin();
    const { geometry } = schedule;
    for (const [pane, groups] of panesOf(this.table)) {
      let isNeeded = pane === NO_TIME;
      for (
        let window = geometry.lastWindowOver(pane);
        !isNeeded && window >= geometry.firstWindowOver(pane);
        window--
      ) {
        isNeeded = schedule.isOpen(window);
      }
      if (isNeeded) for (const group of groups) kept.merge(pane, this.table, group);
    }
    release(this.table);
    this.table = kept;
  }

  reset(): void {
    this.settle();
    release(this.table);
    this.table = this.fresh.emptyTwin();
  }

  /** Each group as `[window, keys, states]`. Panes are merged first: a state has no positions to merge them by. */
  *savedGroups(): Generator<Value> {
    this.settle();
    const { table } = this;
    const geometry = this.schedule?.geometry;
    const parts = geometry
      ? windowsOf(table, [...geometry.windowsOver(ascending(panesOf(table).keys())), NO_TIME], geometry)
      : [{ window: 0, holder: table, groups: allGroups(table) }];
    const keyCount = this.stage.keys.length;
    for (const { window, holder, groups } of parts) {
      for (const group of sortedBy(groups, holder.firstSeen)) {
        const keys = keyCount === 0 ? [] : holder.keys.text(group).split('\n', keyCount).map(parseJson);
        yield [window === NO_TIME ? null : window, keys, holder.save(group)];
      }
    }
  }

  /** Merges saved groups of one state, as if their events came after all those so far. */
  loadGroups(saved: Iterable<Value>): void {
    const table = this.table.emptyTwin();
    const key = new ByteBuffer(this.context.heap);
    const nextPosition = () => ++this.loaded;
    for (const line of saved) {
      const [pane, parts, states] = elementsOf(line);
      key.truncate(0);
      for (const part of this.stage.keys.length === 0 ? [null] : elementsOf(parts)) {
        key.appendCanonical(part);
        key.appendByte(LF);
      }
      const group = table.keys.intern(
        pane === null ? NO_TIME : Number(pane),
        key.start,
        key.length - Number(this.stage.keys.length <= 1),
      );
      table.load(table.meet(group, nextPosition()), elementsOf(states), nextPosition);
    }
    key.release();
    this.absorb({ groups: table, progress: -Infinity });
  }
}

/** One table with the groups of both, which are used up. */
function combined(table: GroupTable, more: Groups): GroupTable {
  const [larger, smaller] = more instanceof GroupTable && more.count > table.count ? [more, table] : [table, more];
  larger.mergeAll(smaller);
  release(smaller);
  return larger;
}
