import type { Action } from '../../compile/compiler.js';
import { nestLoops } from '../../compile/loops.js';
import { newInstant, readTime } from '../../core/time.js';
import { isNull, type Value } from '../../core/value.js';
import { aggregateOf } from '../../functions/aggregates/index.js';
import { numberOrSkip } from '../../functions/aggregates/state.js';
import type { Expr } from '../../plan/expression.js';
import { exprText } from '../../plan/print.js';
import type { AggregateStage, Gathering, Window } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { NULL } from '../../scan/layout.js';
import { appendKeyPart } from '../rows/key-writer.js';
import type { Site, Work } from '../site.js';
import { GroupTable, type PackedGroups, release } from './group-table.js';
import { NO_TIME, PaneGeometry } from './panes.js';
import { POSITION_STEP } from './positions.js';

/** What one thread has gathered since it was last asked. */
export interface Gathered<Groups> {
  readonly groups: Groups;
  /** The latest event time seen, or how many events a count window has had. */
  readonly progress: number;
}

/** Adds each event to its group. */
export class AggregateWork implements Work {
  readonly accept: (record: number) => void;
  afterBatch: ((record: number) => void) | undefined;
  private table: GroupTable;
  private pane = 0;
  private group = -1;
  /** The pane that `group` was found in, for finding it again without a lookup. */
  private groupPane = Number.NaN;

  private readonly progress = Float64Array.of(-Infinity);

  constructor(
    stage: AggregateStage,
    private readonly site: Site,
  ) {
    this.table = new GroupTable(site.context.heap, stage.gatherings);
    const { place } = site;
    const advance = () => {
      place.position += POSITION_STEP;
    };
    this.accept = site.compiler.actions('aggregate', [
      { note: 'count the event', args: [], run: advance },
      ...(stage.window ? [this.paneAction(stage.window)] : []),
      ...this.groupActions(stage.keys),
      ...stage.gatherings.map((gathering, i) => this.gatherAction(gathering, i)),
    ]);
  }

  private paneAction(window: Window): Action<number> {
    const { paneSize } = new PaneGeometry(window);
    const { progress } = this;
    const { context, compiler } = this.site;
    const { startedAt } = context.settings;
    const instant = newInstant();
    const paneOfTime = (time: Value) => {
      if (!readTime(time, instant)) return NO_TIME;
      if (instant.ms > progress[0]) progress[0] = instant.ms;
      return Math.floor(instant.ms / paneSize);
    };
    if (window.kind === 'count') progress[0] = 0;
    if (window.kind === 'event' && context.settings.hasStream) {
      // Events that fail `where` still show that time has moved on.
      const timeOf = compiler.value('window', window.on);
      this.afterBatch = (record) => paneOfTime(timeOf(record));
    }
    const paneOf = {
      event: paneOfTime,
      count: () => Math.floor(progress[0]++ / paneSize),
      arrival: () => (context.settings.hasStream ? Math.floor((context.time - startedAt) / paneSize) : 0),
    }[window.kind];
    const run = (_: number, time: Value) => {
      this.pane = paneOf(time);
    };
    return { note: 'find the pane', args: window.kind === 'event' ? [window.on] : [], run };
  }

  private enter(group: number): void {
    this.group = this.table.meet(group, this.site.place.position);
  }

  private groupActions(keys: readonly Expr[]): Action<number>[] {
    const { site } = this;
    const [only] = keys;
    const note = `find the group ${keys.map(exprText).join(', ')}`;
    if (keys.length === 1 && only.kind === 'field') {
      const find = site.access.locate(only);
      const { reader } = site.access.scanner;
      return [
        { note, args: [], run: (record) => this.enter(this.table.keys.internSlot(this.pane, find(record), reader)) },
      ];
    }
    if (keys.length <= 1) {
      let lastKey: Value;
      const run = (_: number, key: Value) => {
        if (this.pane === this.groupPane && key === lastKey) return;
        this.groupPane = this.pane;
        lastKey = key;
        this.enter(this.table.keys.internValue(this.pane, key));
      };
      return [{ note, args: keys, run }];
    }
    const key = new ByteBuffer(site.context.heap);
    const run = () => {
      this.enter(this.table.keys.intern(this.pane, key.start, key.length - 1));
      key.truncate(0);
    };
    return [...keys.map((part) => appendKeyPart(part, key, site)), { note, args: [], run }];
  }

  private gatherAction(gathering: Gathering, index: number): Action<number> {
    const action = gathering.distinct ? this.distinctAction(gathering, index) : this.addAction(gathering, index);
    if (gathering.loops.length === 0) return action;
    const { compiler, place } = this.site;
    const addOne = compiler.actions('aggregate loop', [action]);
    const visit = (record: number) => {
      addOne(record);
      place.position += POSITION_STEP;
      return false;
    };
    return {
      note: gathering.text,
      args: [],
      run: nestLoops(gathering.loops, visit, compiler.scope, (over) => compiler.value('loop', over)),
    };
  }

  private addAction({ aggregate, args, text }: Gathering, index: number): Action<number> {
    const { add } = aggregateOf(aggregate).accumulator;
    const { place } = this.site;
    const run = (_: number, value: Value, key: Value) => {
      if (!isNull(value)) add(this.table.states[index], this.group, value, place.position, key);
    };
    return { note: text, args, run };
  }

  private distinctAction({ aggregate, args, text: note }: Gathering, index: number): Action<number> {
    const { place, access } = this.site;
    const [arg] = args;
    const isNumeric = aggregateOf(aggregate).parameters[0] === 'number';
    if (arg.kind === 'field' && !isNumeric) {
      const find = access.locate(arg);
      const { heap, reader } = access.scanner;
      const run = (record: number) => {
        const slot = find(record);
        const values = this.table.distinct[index];
        if (heap.kindAt(slot) <= NULL) return;
        values?.note(
          this.table.states[index],
          this.group,
          values.keys.internSlot(this.group, slot, reader),
          place.position,
        );
      };
      return { note, args: [], run };
    }
    const run = (_: number, given: Value) => {
      const state = this.table.states[index];
      const values = this.table.distinct[index];
      const value = isNumeric && !isNull(given) ? numberOrSkip(state, given) : given;
      if (!isNull(value)) values?.note(state, this.group, values.keys.internValue(this.group, value), place.position);
    };
    return { note, args, run };
  }

  take(): Gathered<GroupTable> {
    const groups = this.table;
    this.table = groups.emptyTwin();
    this.groupPane = Number.NaN;
    return { groups, progress: this.progress[0] };
  }

  takePacked(): Gathered<PackedGroups> {
    const { groups, progress } = this.take();
    const packed = groups.pack();
    release(groups);
    return { groups: packed, progress };
  }
}
