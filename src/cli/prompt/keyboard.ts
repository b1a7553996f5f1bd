// Reads lines from the terminal, with editing, history and completion.
//
// The terminal stays in raw mode while a question runs, so Ctrl-C arrives as a key. As a signal it would also end the
// program that feeds the prompt, such as `kubectl logs -f`. Other keys wait here until the next line is read.

import { closeSync, constants, openSync, readSync } from 'node:fs';
import type { ConnectOpts, SocketConstructorOpts } from 'node:net';
import { type CompleterResult, createInterface, type Interface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { ReadStream, type WriteStream } from 'node:tty';
import { UsageError } from '../../core/errors.js';
import { isTerminal, STDIN, STDOUT } from '../../output/standard.js';
import { escapeControls } from '../../output/terminal/escape.js';
import { MOST_ENTRIES } from './history.js';

const CTRL_C = '\u0003';
const TAB = '\t';
const LINE_END = /\r\n?|\n/;
const BUFFER_BYTES = 2 ** 16;

export type Typed = { readonly kind: 'line'; readonly text: string } | { readonly kind: 'cancel' | 'end' };

function terminalDescriptor(): number {
  if (isTerminal(STDIN)) return STDIN;
  try {
    return openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+');
  } catch {
    throw new UsageError(
      'standard input holds the events, and there is no terminal to read questions from',
      'name the files, and -i reads one question a line from standard input',
    );
  }
}

export class Keyboard {
  /** Called at Ctrl-C while no line is being read. */
  onInterrupt: (() => void) | undefined;
  readonly screen: WriteStream = isTerminal(STDOUT) ? process.stdout : process.stderr;
  private readonly terminal: ReadStream;
  private readonly decoder = new StringDecoder();
  private waiting = '';
  private hasEnded = false;
  /** Whether the last key was a Tab that has been answered. */
  private hasCompleted = false;
  /** The line that is being read. `keys` is undefined once it has been given its Enter. */
  private reading: { readonly editor: Interface; keys: PassThrough | undefined } | undefined;

  constructor(private readonly complete: (line: string) => Promise<CompleterResult>) {
    const buffer = Buffer.alloc(BUFFER_BYTES);
    const callback = (length: number) => {
      this.receive(this.decoder.write(buffer.subarray(0, length)));
      return true;
    };
    // With `onread`, a paused stream really stops reading, and so takes no key from the pager.
    const options: SocketConstructorOpts & ConnectOpts = { onread: { buffer, callback } };
    this.terminal = new ReadStream(terminalDescriptor(), options);
    for (const event of ['end', 'error']) this.terminal.on(event, () => this.end());
    this.take();
  }

  /** The next line, if it has been pasted or typed already. */
  get nextLine(): string | undefined {
    return this.waiting.split(LINE_END, 1)[0] || undefined;
  }

  take(): void {
    if (!this.hasEnded) this.terminal.setRawMode(true).resume();
  }

  /** Leaves the terminal in its usual mode, for the pager or the shell. */
  release(): void {
    if (!this.hasEnded) this.terminal.setRawMode(false).pause();
  }

  /** Takes in the keys that have been pressed, at a moment when the event loop cannot turn. */
  poll(): void {
    if (!this.terminal.isRaw || process.platform === 'win32') return;
    const buffer = Buffer.alloc(BUFFER_BYTES);
    let descriptor: number | undefined;
    try {
      descriptor = openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK);
      this.receive(this.decoder.write(buffer.subarray(0, readSync(descriptor, buffer))));
    } catch {
      // The read fails if no key has been pressed.
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** `history` has the newest entry first. */
  read(label: (columns: number) => string, history: readonly string[]): Promise<Typed> {
    if (this.hasEnded) return Promise.resolve({ kind: 'end' });
    const { screen } = this;
    const keys = new PassThrough();
    const editor = createInterface({
      input: keys,
      output: screen,
      terminal: true,
      history: [...history],
      historySize: MOST_ENTRIES,
      completer: async (line: string, done: (error: null, result: CompleterResult) => void) => {
        const [matches, replaced] = await this.completions(line);
        if (this.reading?.editor !== editor) return;
        const before = editor.line;
        done(null, [matches, replaced]);
        // The editor lists the matches only at a second Tab, so a first one that adds nothing is repeated.
        if (!this.hasCompleted && matches.length > 1 && editor.line === before) keys.unshift(TAB);
        this.hasCompleted = true;
      },
    });
    const relabel = () => editor.setPrompt(label(screen.columns || 80));
    return new Promise((resolve) => {
      const finish = (typed: Typed, echo: string) => {
        if (this.reading?.editor !== editor) return;
        this.reading = undefined;
        screen.off('resize', relabel);
        if (!this.hasEnded) screen.write(echo);
        editor.close();
        resolve(typed);
      };
      editor.on('line', (text) => finish({ kind: 'line', text }, ''));
      editor.on('close', () => finish({ kind: 'end' }, '\n'));
      editor.on('SIGINT', () => {
        editor.write('', { ctrl: true, name: 'e' });
        finish({ kind: 'cancel' }, '^C\n');
      });
      editor.on('SIGTSTP', () => this.suspend(editor));
      screen.prependListener('resize', relabel);
      this.reading = { editor, keys };
      relabel();
      editor.prompt();
      this.feed();
    });
  }

  /** A match could command the terminal if it held a control character. */
  private async completions(line: string): Promise<CompleterResult> {
    const [matches, replaced] = await this.complete(line).catch((): CompleterResult => [[], line]);
    return [matches.filter((match) => escapeControls(match) === match), replaced];
  }

  private receive(keys: string): void {
    const interrupts = !this.reading && keys.includes(CTRL_C);
    this.waiting = interrupts ? keys.slice(keys.lastIndexOf(CTRL_C) + 1) : this.waiting + keys;
    if (interrupts) this.onInterrupt?.();
    this.feed();
  }

  /** The editor gets one line at a time, so that each pasted line shows after the answer to the one before it. */
  private feed(): void {
    const { reading, waiting } = this;
    if (!reading?.keys || waiting === '') return;
    const { keys } = reading;
    const end = new RegExp(`${LINE_END.source}|${CTRL_C}`).exec(waiting);
    this.waiting = end ? waiting.slice(end.index + end[0].length) : '';
    if (end) reading.keys = undefined;
    this.hasCompleted &&= waiting === TAB;
    // The editor takes a Tab for text unless it comes last.
    keys.write(end ? waiting.slice(0, end.index) + (end[0] === CTRL_C ? CTRL_C : '\r') : waiting.replace(/\t+$/, TAB));
  }

  /** Stops the whole job, as the terminal itself would at Ctrl-Z. This returns when the shell continues it. */
  private suspend(editor: Interface): void {
    this.release();
    process.kill(0, 'SIGTSTP');
    this.take();
    editor.prompt(true);
  }

  private end(): void {
    this.hasEnded = true;
    this.onInterrupt?.();
    this.reading?.editor.close();
  }
}
