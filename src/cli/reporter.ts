import { counted } from '../core/errors.js';
import { isTerminal, STDERR, writeError } from '../output/standard.js';
import type { Progress } from '../output/terminal/progress.js';
import { formatBytes, formatDuration } from '../output/terminal/units.js';
import type { RunReport } from '../runtime/metrics.js';
import { message } from './messages.js';

/** Everything that goes to standard error while a query runs. */
export class Reporter {
  /** Erases a live table or chart before a message is written. */
  clearScreen: (() => void) | undefined;
  private progressLine: Progress | undefined;
  private readonly hinted = new Set<string>();

  private readonly warned: Set<string> | undefined;

  /** When the query began, by performance.now(), if that was not at the start of the process. */
  private readonly startedAt: number;

  /** `warnsOnce` is for several queries of one input, each of which meets the same bad lines. */
  constructor(
    private readonly isQuiet: boolean,
    { warnsOnce = false, startedAt = 0 } = {},
  ) {
    this.startedAt = startedAt;
    this.warned = warnsOnce ? new Set() : undefined;
  }

  async enableProgress(): Promise<void> {
    if (this.isQuiet || !isTerminal(STDERR)) return;
    this.progressLine = new (await import('../output/terminal/progress.js')).Progress(process.stderr, this.startedAt);
  }

  progress(doneBytes: number, totalBytes: number | undefined): void {
    this.progressLine?.update(doneBytes, totalBytes);
  }

  clearProgress(): void {
    this.progressLine?.clear();
  }

  /** A terminal echoes Ctrl-C as `^C`, which would push the next line out of place. */
  eraseEchoedKey(): void {
    if (isTerminal(STDERR) && process.env.TERM !== 'dumb') writeError('\r\u001b[K');
  }

  readonly say = (text: string): void => {
    this.clearProgress();
    this.clearScreen?.();
    writeError(message(text));
  };

  readonly warn = (text: string): void => {
    if (!this.isQuiet && !this.warned?.has(text)) this.say(text);
    this.warned?.add(text);
  };

  /** Each hint is given once. */
  hint(text: string | undefined, key = text): void {
    if (key === undefined || this.hinted.has(key)) return;
    this.hinted.add(key);
    this.warn(`hint: ${text}`);
  }

  stats({ lines, events, matches, badLines, bytes, index }: RunReport, elapsedMs: number): void {
    const rate = formatBytes((1000 * bytes) / Math.max(elapsedMs, 1));
    const counts = `${lines} lines, ${events} events, ${matches} matches, ${badLines} bad lines, ${bytes} bytes`;
    this.say(`${counts} in ${formatDuration(elapsedMs)}, ${rate}/s`);
    if (index.blocks === 0) return;
    const { blocks, skipped, fromColumns, scanned, fetched } = index;
    const ways = `${skipped} skipped, ${fromColumns} read as columns, ${scanned} scanned`;
    const rest = `${counted(fetched, 'event')} fetched from ${blocks - skipped - fromColumns - scanned}`;
    this.say(`index: of ${counted(blocks, 'block')}, ${ways}, ${rest}`);
  }
}
