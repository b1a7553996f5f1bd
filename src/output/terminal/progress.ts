import { formatBytes, formatDuration } from './units.js';

const QUIET_START_MS = 1000;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;
const SEPARATOR = '  ';
const ERASE_TO_END = '\u001b[K';

/** One line that says how far the reading has come. It writes only to a terminal. */
export class Progress {
  private nextDrawAt = QUIET_START_MS;
  private isShown = false;

  /** `startedAt` is a reading of performance.now(), which counts from the start of the process. */
  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly startedAt = 0,
  ) {}

  update(doneBytes: number, totalBytes: number | undefined): void {
    const now = performance.now() - this.startedAt;
    if (now < this.nextDrawAt || !this.stream.isTTY) return;
    this.nextDrawAt = now + REDRAW_MS;
    const line = describe(doneBytes, totalBytes, now, (this.stream.columns || 80) - 1);
    this.stream.write(`\r${line}${ERASE_TO_END}`);
    this.isShown = true;
  }

  clear(): void {
    if (this.isShown) this.stream.write(`\r${ERASE_TO_END}`);
    this.isShown = false;
  }
}

function describe(done: number, total: number | undefined, elapsedMs: number, width: number): string {
  const bytesPerMs = done / Math.max(1, elapsedMs);
  const rate = `${formatBytes(bytesPerMs * 1000)}/s`;
  // A file that grows while it is read has no known end.
  if (!total || done > total) return fitting([formatBytes(done), rate], width);

  const share = done / total;
  const parts = [`${Math.floor(100 * share)}%`.padStart(4), `${formatBytes(done)} of ${formatBytes(total)}`, rate];
  if (done > 0 && done < total) {
    parts.push(`${formatDuration(1000 * Math.ceil((total - done) / bytesPerMs / 1000))} left`);
  }
  const bar = '━'.repeat(Math.floor(BAR_WIDTH * share)).padEnd(BAR_WIDTH, '─');
  const withBar = [bar, ...parts].join(SEPARATOR);
  return withBar.length <= width ? withBar : fitting(parts, width);
}

function fitting(parts: readonly string[], width: number): string {
  const line = parts.join(SEPARATOR);
  return line.length <= width || parts.length === 0 ? line : fitting(parts.slice(0, -1), width);
}
