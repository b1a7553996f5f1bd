import type { Action } from '../../compile/compiler.js';
import { nestLoops } from '../../compile/loops.js';
import { isNull, type Value } from '../../core/value.js';
import { aggregateOf } from '../../functions/aggregates/index.js';
import { numberOrSkip } from '../../functions/aggregates/state.js';
import { NULL } from '../../kernel/layout.js';
import { call, type Expr } from '../../plan/expression.js';
import { exprText } from '../../plan/print.js';
import type { AggregateStage, Gathering, Window } from '../../plan/stages.js';
import { KeyQueue } from '../../scan/key-queue.js';
import { appendKeyPart } from '../rows/key-writer.js';
import type { Site, Work } from '../site.js';
import { GroupTable, type PackedGroups, release } from './group-table.js';
import { NO_TIME, PaneGeometry } from './panes.js';
import { POSITION_STEP } from './positions.js';

const BATCH = 256;

/** What one thread has gathered since it was last asked. */
export interface Gathered<Groups> {
  readonly groups: Groups;
  /** The latest event time seen, or how many events a count window has had. */
  readonly progress: number;
}

/** Adds each event to its group. The keys of a batch of events are looked up together, and then their values added. */
export class AggregateWork implements Work {
  readonly accept: (record: number) => void;
  afterBatch: ((record: number) => void) | undefined;
  private readonly gather: (record: number) => void;
  private readonly queue: KeyQueue;
  private table: GroupTable;
  private pane = 0;
  private group = -1;
  /** The pane of the last key queued, while its group can be used again without a lookup. */
  private lastPane = Number.NaN;
  /** The records of the events that wait for their groups; negative for one that is in the group of the one before. */
  private readonly waiting = new Int32Array(BATCH);
  private waitingCount = 0;
  private readonly progress = Float64Array.of(-Infinity);

  constructor(
    stage: AggregateStage,
    private readonly site: Site,
  ) {
    const { compiler, context } = site;
    this.table = new GroupTable(context.heap, stage.gatherings);
    this.queue = new KeyQueue(context.heap);
    this.accept = compiler.actions('group by', [
      ...(stage.window ? [this.paneAction(stage.window)] : []),
      ...this.groupActions(stage.keys),
    ]);
    this.gather = compiler.actions(
      'aggregate',
      stage.gatherings.map((gathering, i) => this.gatherAction(gathering, i)),
    );
  }

  private wait(record: number): void {
    this.waiting[this.waitingCount++] = record;
    if (this.waitingCount === BATCH) this.endBatch();
  }

  endBatch(): void {
    const { table, queue, waiting, waitingCount } = this;
    if (waitingCount === 0) return;
    const { place } = this.site;
    const { count } = queue;
    let id = queue.internInto(table.keys);
    const { words } = table.heap;
    table.prefetch(id, count);
    for (let i = 0; i < waitingCount; i++) {
      place.position += POSITION_STEP;
      if (waiting[i] > 0) this.group = table.meet(words[id++], place.position);
      this.gather(Math.abs(waiting[i]));
    }
    this.waitingCount = 0;
  }

  private paneAction(window: Window): Action<number> {
    const { paneSize } = new PaneGeometry(window);
    const { progress } = this;
    const { context, compiler } = this.site;
    const { startedAt } = context.settings;
    const paneOfTime = (ms: Value) => {
      if (typeof ms !== 'number') return NO_TIME;
      if (ms > progress[0]) progress[0] = ms;
      return Math.floor(ms / paneSize);
    };
    const time = window.kind === 'event' ? [call('epoch_ms', window.on)] : [];
    if (window.kind === 'count') progress[0] = 0;
    if (window.kind === 'event' && context.settings.hasStream) {
      // Events that fail `where` still show that time has moved on.
      const timeOf = compiler.value('window', time[0]);
      this.afterBatch = (record) => paneOfTime(timeOf(record));
    }
    const paneOf = {
      event: paneOfTime,
      count: () => Math.floor(progress[0]++ / paneSize),
      arrival: () => (context.settings.hasStream ? Math.floor((context.time - startedAt) / paneSize) : 0),
    }[window.kind];
    const run = (_: number, ms: Value) => {
      this.pane = paneOf(ms);
    };
    return { note: 'find the pane', args: time, run };
  }

  private groupActions(keys: readonly Expr[]): Action<number>[] {
    const { site, queue } = this;
    const [only] = keys;
    const note = `find the group ${keys.map(exprText).join(', ')}`;
    if (keys.length === 1 && only.kind === 'field') {
      const find = site.access.locate(only);
      const { reader } = site.access.scanner;
      const run = (record: number) => {
        queue.addSlot(this.pane, find(record), reader);
        this.wait(record);
      };
      return [{ note, args: [], run }];
    }
    if (keys.length <= 1) {
      let lastKey: Value;
      const run = (record: number, key: Value) => {
        const isSame = this.pane === this.lastPane && key === lastKey;
        if (!isSame) {
          this.lastPane = this.pane;
          lastKey = key;
          queue.addValue(this.pane, key);
        }
        this.wait(isSame ? -record : record);
      };
      return [{ note, args: keys, run }];
    }
    const close = (record: number) => {
      queue.close();
      this.wait(record);
    };
    const parts = keys.map((part) => appendKeyPart(part, queue.buffer, site));
    return [
      { note, args: [], run: () => queue.open(this.pane) },
      ...parts,
      { note: 'end the key', args: [], run: close },
    ];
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
    const { accumulator, parameters } = aggregateOf(aggregate);
    const { add } = accumulator;
    const { place } = this.site;
    const run = (_: number, value: Value, key: Value) => {
      if (!isNull(value)) add(this.table.states[index], this.group, value, place.position, key);
    };
    return { note: text, args, takesNumbers: parameters[0] === 'number', run };
  }

  private distinctAction({ aggregate, args, text: note }: Gathering, index: number): Action<number> {
    const { access } = this.site;
    const [arg] = args;
    const isNumeric = aggregateOf(aggregate).parameters[0] === 'number';
    if (arg.kind === 'field' && !isNumeric) {
      const find = access.locate(arg);
      const { heap, reader } = access.scanner;
      const run = (record: number) => {
        const slot = find(record);
        if (heap.kindAt(slot) > NULL) this.distinctQueue(index)?.addSlot(this.group, slot, reader);
      };
      return { note, args: [], run };
    }
    const run = (_: number, given: Value) => {
      const value = isNumeric && !isNull(given) ? numberOrSkip(this.table.states[index], given) : given;
      if (!isNull(value)) this.distinctQueue(index)?.addValue(this.group, value);
    };
    return { note, args, takesNumbers: isNumeric, run };
  }

  private distinctQueue(index: number): KeyQueue | undefined {
    return this.table.distinct[index]?.queueFor(this.table.states[index], this.group, this.site.place.position);
  }

  take(): Gathered<GroupTable> {
    const groups = this.table;
    for (const [i, values] of groups.distinct.entries()) values?.settle(groups.states[i]);
    this.table = groups.emptyTwin();
    this.lastPane = Number.NaN;
    return { groups, progress: this.progress[0] };
  }

  takePacked(): Gathered<PackedGroups> {
    const { groups, progress } = this.take();
    const packed = groups.pack();
    release(groups);
    return { groups: packed, progress };
  }
}
