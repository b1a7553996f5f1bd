// Long output on a terminal goes through $PAGER. Output that fits the screen never starts it.

import type { ChildProcessByStdio } from 'node:child_process';
import type { Writable } from 'node:stream';
import { lazyModule } from '../core/lazy.js';
import { linesOf } from '../formats/lines/line-ends.js';
import { ClosedPipe, type Diversion, writeError, writeNow } from './standard.js';
import { widthOf } from './terminal/text.js';

const childProcess = lazyModule<typeof import('node:child_process')>('node:child_process');

/** Rows that come slowly wait this long to see whether they will fill the screen. */
const HOLD_MS = 700;
/** The most bytes that one cell of the screen is assumed to take, colour codes included. */
const MOST_BYTES_A_CELL = 32;
const DEFAULT_PAGER = 'if command -v less >/dev/null; then less; else cat; fi';

/** The command to page with, if any. */
export function pagerCommand(): string | undefined {
  const { PAGER, TERM } = process.env;
  if (process.platform === 'win32' || !process.stdout.rows) return undefined;
  return PAGER === undefined ? (TERM === 'dumb' ? undefined : DEFAULT_PAGER) : PAGER.trim() || undefined;
}

export class Pager implements Diversion {
  onOpen: ((pid: number) => void) | undefined;
  /** Called if the reader leaves before the output has ended. */
  onQuit: (() => void) | undefined;
  private child: ChildProcessByStdio<Writable, null, null> | undefined;
  private exited: Promise<unknown> | undefined;
  private readonly held: Buffer[] = [];
  private readonly messages: string[] = [];
  private readonly holdsUntil = Date.now() + HOLD_MS;
  private shown = 0;
  private rowsLeft = process.stdout.rows - 1;

  constructor(
    private readonly command: string,
    /** Called before anything is written to the terminal. */
    private readonly clearScreen: () => void,
    /** If this throws, the pager is not started, and what it would have shown is dropped. */
    private readonly beforeOpen?: () => void,
  ) {}

  get isOpen(): boolean {
    return this.child !== undefined;
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (this.child) return this.feed(this.child, bytes);
    this.held.push(Buffer.from(bytes));
    this.rowsLeft -= rowsOf(bytes);
    if (this.rowsLeft >= 0) return;
    const all = Buffer.concat(this.held.splice(0));
    await this.feed(this.open(), all);
  }

  /** A message would be drawn over the pager's screen, so it waits for the end. */
  hold(message: string): boolean {
    if (this.child) this.messages.push(message);
    return this.isOpen;
  }

  /** Shows what has waited long enough. Should the screen fill later, the pager still gets all of it. */
  idle(): void {
    if (Date.now() >= this.holdsUntil) this.show();
  }

  /** What is written from now on goes straight to the terminal, unless the pager is open already. */
  forgo(): void {
    this.rowsLeft = Infinity;
  }

  /** Waits until the reader has left. */
  async close(): Promise<void> {
    this.onQuit = undefined;
    this.show();
    this.child?.stdin.end();
    await this.exited;
    this.child = undefined;
    process.off('SIGINT', this.endInput);
    writeError(this.messages.join(''));
  }

  private readonly endInput = () => this.child?.stdin.destroy();

  private show(): void {
    if (this.shown < this.held.length) this.clearScreen();
    while (this.shown < this.held.length) writeNow(this.held[this.shown++]);
  }

  private open() {
    this.clearScreen();
    this.beforeOpen?.();
    // The shell outlives Ctrl-C, to wait for the pager; and if that cannot be run, the output is not lost.
    const script = `trap : INT\n${this.command}\ncase $? in 126|127) cat;; esac`;
    // R passes colour on, K leaves on Ctrl-C, and F and X leave the last screen in view.
    const env = { ...process.env, LESS: `-R ${process.env.LESS ?? '-FKX'}` };
    const child = childProcess().spawn(script, { shell: true, env, stdio: ['pipe', 'inherit', 'inherit'] });
    child.stdin.on('error', () => {});
    this.exited = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then(() => this.onQuit?.());
    // If this process ended on Ctrl-C, the shell and the pager would both read the keyboard.
    process.on('SIGINT', this.endInput);
    this.child = child;
    if (child.pid !== undefined) this.onOpen?.(child.pid);
    return child;
  }

  private feed({ stdin }: { stdin: Writable }, bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) =>
      stdin.write(bytes, (error) => (error ? reject(new ClosedPipe()) : resolve())),
    );
  }
}

/** How many rows of the screen some lines take, as they wrap. */
function rowsOf(bytes: Uint8Array): number {
  const { columns, rows } = process.stdout;
  if (bytes.length > MOST_BYTES_A_CELL * columns * rows) return rows;
  return linesOf(bytes).reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / columns)), 0);
}
