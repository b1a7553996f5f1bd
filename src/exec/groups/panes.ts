// Time is cut into panes, the largest spans that no window's edge falls inside. An event is added to its one pane,
// and a window is the merge of its panes, so overlap does not multiply the work for each event.

import type { Window } from '../../plan/stages.js';

/** The pane of events without a usable time. */
export const NO_TIME = Infinity;

export class PaneGeometry {
  /** In ms or, for count windows, in events. */
  readonly paneSize: number;
  /** A window's size and shift, in panes. */
  readonly width: number;
  readonly shift: number;
  private readonly size: number;
  private readonly earliestWindow: number;

  constructor(window: Window) {
    const [size, shift] = window.kind === 'count' ? [window.size, window.size] : [window.sizeMs, window.shiftMs];
    const span = window.kind === 'event' && window.isSaved ? shift : size;
    this.size = size;
    this.paneSize = greatestCommonDivisor(span, shift);
    this.width = span / this.paneSize;
    this.shift = shift / this.paneSize;
    this.earliestWindow = window.kind === 'event' ? -Infinity : 0;
  }

  /** Windows are numbered by how many shifts from zero they start. */
  firstWindowOver(pane: number): number {
    return Math.max(this.earliestWindow, Math.ceil((pane - this.width + 1) / this.shift));
  }

  lastWindowOver(pane: number): number {
    return Math.floor(pane / this.shift);
  }

  startOf(window: number): number {
    return window * this.shift * this.paneSize;
  }

  endOf(window: number): number {
    return this.startOf(window) + this.size;
  }

  /** Each window that covers one of these ascending panes, once, in order. */
  *windowsOver(panes: Iterable<number>): Generator<number> {
    let next = -Infinity;
    for (const pane of panes) {
      if (pane === NO_TIME) return;
      for (next = Math.max(next, this.firstWindowOver(pane)); next <= this.lastWindowOver(pane); next++) yield next;
    }
  }
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
