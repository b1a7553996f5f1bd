// Sends a query's rows through the presenter, and perhaps a pager, until they end or the user presses Ctrl-C.

import { RunError } from '../core/errors.js';
import type { Pager } from '../output/pager.js';
import type { Presenter } from '../output/presenter.js';
import { whenReaderGoes } from '../output/reader-watch.js';
import { ClosedPipe, divert, inBackground, isTerminal, STDOUT, writeOut, written } from '../output/standard.js';
import type { RunOptions } from '../runtime/options.js';
import type { Arguments } from './arguments.js';
import { Interruption } from './interruption.js';
import type { Reporter } from './reporter.js';

export interface Rows {
  /** A chunk's memory is reused when the next chunk is requested. */
  readonly chunks: AsyncIterable<Uint8Array>;
  /** Whether Ctrl-C would bring out rows that are held back. */
  readonly areHeld: boolean;
  readonly hasStream: boolean;
  /** Stops the reading, so that the chunks end with the result so far. */
  interrupt(): void;
}

/** The prompt, in which a query runs. It outlives the query, so it deals with Ctrl-C itself. */
export interface Host {
  /** Its `signal` cancels the query. */
  readonly options: Pick<RunOptions, 'session' | 'signal' | 'index'>;
  /** Called before a pager takes the terminal. It throws if the query has just been cancelled. */
  releaseTerminal?(): void;
}

/** After this long, Ctrl-C prints the result so far. A large chunk or a paused stream turns that on sooner. */
const SHORT_RUN_MS = 250;
/** A result may take long to write if one chunk of it is large, or is many times the whole input. */
const LARGE_CHUNK_BYTES = 2 ** 19;
const SMALL_CHUNK_BYTES = 2 ** 12;
const LARGE_GROWTH = 32;

const nextLoopIteration = () => new Promise((resolve) => setImmediate(resolve));

async function pagerFor(
  { pager: isAllowed }: Arguments,
  clearScreen: () => void,
  host?: Host,
): Promise<Pager | undefined> {
  if (!isAllowed || !isTerminal(STDOUT)) return undefined;
  const { Pager, pagerCommand } = await import('../output/pager.js');
  const command = pagerCommand();
  return command === undefined ? undefined : new Pager(command, clearScreen, host?.releaseTerminal);
}

export class Delivery {
  hasRows = false;
  private pager: Pager | undefined;
  private interruption: Interruption | undefined;
  private hasStream = false;
  private doneBytes = 0;
  private stopsAt = Infinity;
  private isReaderGone = false;
  private isInterrupted = false;

  constructor(
    private readonly presenter: Presenter,
    private readonly args: Arguments,
    private readonly reporter: Reporter,
    private readonly host?: Host,
  ) {}

  /** To be called now and then while the input runs. */
  progress(doneBytes: number, totalBytes: number | undefined): void {
    // A stream that has paused may never end.
    if (this.hasStream && doneBytes === this.doneBytes) this.interruption?.listen();
    this.doneBytes = doneBytes;
    this.pager?.idle();
    if (!this.pager?.isOpen) this.reporter.progress(doneBytes, totalBytes);
    this.presenter.idle?.();
  }

  async deliver(rows: Rows): Promise<void> {
    const { presenter, args, reporter } = this;
    const pager = rows.hasStream ? undefined : await pagerFor(args, () => reporter.clearProgress(), this.host);
    this.pager = pager;
    const onReaderGone = () => {
      this.isReaderGone = true;
      rows.interrupt();
    };
    if (pager) {
      pager.onOpen = (pid) => this.interruption?.waitForPager(pid);
      pager.onQuit = onReaderGone;
    }
    if (rows.hasStream) whenReaderGoes(onReaderGone);
    // If no rows are held back, Ctrl-C simply kills the process. Otherwise writes go to the background, because a
    // signal listener cannot run while a write blocks.
    const listens = rows.areHeld || pager !== undefined;
    this.hasStream = rows.hasStream;
    if (listens && !this.host) this.interruption = new Interruption(SHORT_RUN_MS, () => this.interrupt(rows));
    divert(pager ?? (listens ? inBackground() : undefined));
    reporter.clearScreen = presenter.clear;
    let closed: ClosedPipe | undefined;
    try {
      await this.writeRows(rows, listens);
      reporter.clearProgress();
      // Drawing a large table cannot be interrupted, so Ctrl-C gets its usual effect back.
      if (!pager?.isOpen) await this.interruption?.stop();
      await presenter.end();
      await written();
    } catch (error) {
      if (!(error instanceof ClosedPipe)) throw error;
      closed = error;
    } finally {
      reporter.clearScreen = undefined;
      await closePager(pager, this.interruption);
    }
    // Ctrl-C also ends the reader, and the broken pipe may be noticed before the signal.
    if (closed && !this.isInterrupted) throw closed;
  }

  private interrupt(rows: Rows): void {
    this.isInterrupted = true;
    rows.interrupt();
    this.pager?.forgo();
    if (this.pager?.isOpen || !this.interruption) return;
    this.stopsAt = this.interruption.startDeadline();
    this.reporter.eraseEchoedKey();
  }

  private async writeRows({ chunks, hasStream }: Rows, listens: boolean): Promise<void> {
    const { presenter, reporter } = this;
    try {
      for await (const chunk of chunks) {
        this.hasRows = true;
        reporter.clearProgress();
        if (chunk.length >= Math.min(LARGE_CHUNK_BYTES, SMALL_CHUNK_BYTES + LARGE_GROWTH * this.doneBytes))
          this.interruption?.listen();
        presenter.write(chunk);
        if (listens) await Promise.all([written(), nextLoopIteration()]);
        if (Date.now() > this.stopsAt) break;
      }
      if (this.isReaderGone) throw new ClosedPipe();
    } catch (error) {
      reporter.clearProgress();
      presenter.clear?.();
      // Whoever reads `-o json` gets an array, even if the input failed before the first row.
      const mustClose = this.hasRows || (this.args.output === 'json' && error instanceof RunError);
      if (mustClose && !(error instanceof ClosedPipe) && !this.host?.options.signal?.aborted) await presenter.end();
      await written();
      throw error;
    }
    // Ctrl-C also ends the program that feeds this one, and its end of input may be noticed before the signal.
    if (listens && hasStream) await new Promise((resolve) => setTimeout(resolve, 1));
  }
}

async function closePager(pager: Pager | undefined, interruption?: Interruption): Promise<void> {
  await pager?.close();
  await interruption?.stop();
  divert(undefined);
}

/** Shows a finished text, such as the help, through the pager if it is long. */
export async function deliverText(text: string, args: Arguments, host?: Host): Promise<void> {
  const pager = await pagerFor(args, () => {}, host);
  divert(pager);
  try {
    writeOut(text);
    await written();
  } finally {
    await closePager(pager);
  }
}
