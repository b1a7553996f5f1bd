import type { Window } from '../../plan/stages.js';
import type { Context } from '../context.js';
import { PaneGeometry } from './panes.js';

const MOST_REMEMBERED = 100_000;

/** Which windows are open, and when each closes. */
export class WindowSchedule {
  readonly geometry: PaneGeometry;
  /** For each open window, when it last had an event. */
  private readonly open = new Map<number, number>();
  private closed = new Set<number>();
  private closedBefore = new Set<number>();
  private lastClosed = -Infinity;
  /** The latest event time seen, or the number of events counted. */
  progress = -Infinity;

  constructor(
    private readonly window: Window,
    private readonly context: Context,
  ) {
    this.geometry = new PaneGeometry(window);
  }

  /** Whether a window can close before the input ends. */
  get closesEarly(): boolean {
    return this.window.kind === 'count' || this.context.settings.hasStream;
  }

  isOpen(window: number): boolean {
    return this.open.has(window);
  }

  /** Notes that these windows had events, and gives those among them that had closed. */
  touch(windows: Iterable<number>): number[] {
    const late: number[] = [];
    for (const window of windows) {
      if (this.hasClosed(window)) late.push(window);
      else this.open.set(window, this.context.time);
    }
    return late;
  }

  // A window that never had an event closes with the one after it. Going by the last to close, not the latest ever,
  // keeps a few events with a wrong clock from making all later ones late.
  private hasClosed(window: number): boolean {
    if (this.window.kind !== 'event' || this.open.has(window)) return false;
    return window < this.lastClosed || this.closed.has(window) || this.closedBefore.has(window);
  }

  /** Closes the windows that are due, or all of them, and gives them in order. */
  close(all: boolean): Float64Array {
    const due = [...this.open].filter(([window, lastEvent]) => all || this.isDue(window, lastEvent));
    const windows = Float64Array.from(due, ([window]) => window).sort();
    for (const window of windows) {
      this.open.delete(window);
      this.lastClosed = window;
      if (this.closed.size === MOST_REMEMBERED) [this.closedBefore, this.closed] = [this.closed, new Set()];
      if (this.window.kind === 'event') this.closed.add(window);
    }
    return windows;
  }

  private isDue(window: number, lastEvent: number): boolean {
    const end = this.geometry.endOf(window);
    const { time, isLive, settings } = this.context;
    switch (this.window.kind) {
      case 'count':
        return this.progress >= end;
      case 'arrival':
        return time - settings.startedAt >= end;
      case 'event':
        return isLive && this.progress >= end && time - lastEvent >= settings.latenessMs;
    }
  }
}
