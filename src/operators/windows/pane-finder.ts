import { setDouble } from '../../batch/arena.js';
import type { Layout } from '../../batch/layout.js';
import type { SlotWriter } from '../../batch/slot-writer.js';
import type { Value } from '../../core/value.js';
import { call, type Expr } from '../../plan/expression.js';
import type { AggregatePlan } from '../../plan/physical/pipeline.js';
import type { Windowing } from '../../plan/tree.js';
import { NO_PANE, PaneGeometry } from './geometry.js';

/** A file has no arrival times, so by those it is one window. */
export function hasPaneKey({ aggregate, hasPanes }: AggregatePlan): boolean {
  return hasPanes || aggregate.window?.kind === 'event';
}

/** Fills a slot with each row's pane, and notes how far the rows have come. */
export class PaneFinder {
  readonly offset: number;
  /** When the batch at hand arrived. */
  time = 0;
  private readonly reached: Float64Array;

  /** `saved` gives the window of a saved group. */
  constructor({ heap, context }: Layout, slots: SlotWriter, window: Windowing, saved: Expr | undefined) {
    const { paneSize } = new PaneGeometry(window, saved !== undefined);
    const reached = Float64Array.of(window.kind === 'count' ? 0 : -Infinity);
    const paneOf = (value: Value): number => {
      if (window.kind === 'count') return Math.floor(reached[0]++ / paneSize);
      if (window.kind === 'arrival') return Math.floor((this.time - context.settings.startedAt) / paneSize);
      if (typeof value !== 'number') return NO_PANE;
      if (saved) return value;
      // An event from ahead of the clock says nothing of how far time has come.
      if (value > reached[0] && value <= this.time) reached[0] = value;
      return Math.floor(value / paneSize);
    };
    const time = saved ?? ('on' in window ? call('epoch_ms', window.on) : undefined);
    this.offset = slots.slotBy('find the pane', time, (slot, value) => setDouble(heap, slot, paneOf(value)));
    this.reached = reached;
  }

  /** The latest event time, or how many rows there have been. */
  get progress(): number {
    return this.reached[0];
  }
}
