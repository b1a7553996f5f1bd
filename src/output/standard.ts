import { fstatSync, statSync, write } from 'node:fs';
import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { writeAll } from '../system/files.js';
import { causeText, hasCode } from '../system/system-error.js';

const tty = lazyModule<typeof import('node:tty')>('node:tty');

export const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** The reader has gone, as `head` does once it has enough. */
export class ClosedPipe extends Error {}

// Node's tty module takes milliseconds to load, so pipes, files and the null device are told apart without it.
export function isTerminal(descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  return (
    stats.isCharacterDevice() &&
    stats.rdev !== statSync('/dev/null', { throwIfNoEntry: false })?.rdev &&
    tty().isatty(descriptor)
  );
}

/** Takes the output without blocking, so that the process can still hear a signal. */
export interface Diversion {
  /** Is not called again until it has finished. */
  write(bytes: Uint8Array): Promise<void>;
  /** Gives true if it keeps a message to write later. */
  hold?(message: string): boolean;
}

let diversion: Diversion | undefined;
let writing: Promise<void> = Promise.resolve();

export function divert(to: Diversion | undefined): void {
  diversion = to;
  writing = Promise.resolve();
}

/** While the output is diverted, the bytes must stay as they are until `written` settles. */
export function writeOut(output: Uint8Array | string): void {
  const bytes = typeof output === 'string' ? Buffer.from(output) : output;
  const to = diversion;
  if (!to) {
    writeNow(bytes);
    return;
  }
  writing = writing.then(() => to.write(bytes));
  // Whoever waits for `written` gets the error.
  writing.catch(() => {});
}

export function written(): Promise<void> {
  return writing;
}

function explained(error: unknown): Error {
  return hasCode(error, 'EPIPE') || hasCode(error, 'ECONNRESET')
    ? new ClosedPipe()
    : new RunError(`cannot write the output: ${causeText(error)}`);
}

export function writeNow(bytes: Uint8Array): void {
  try {
    writeAll(STDOUT, bytes);
  } catch (error) {
    throw explained(error);
  }
}

/** For a pipe, whose reader may pause. A file never blocks, and Ctrl-C itself frees a stopped terminal. */
export function inBackground(): Diversion | undefined {
  const stats = fstatSync(STDOUT);
  if (!stats.isFIFO() && !stats.isSocket()) return undefined;
  const writeAllOf = (bytes: Uint8Array, done: () => void, failed: (error: Error) => void) =>
    write(STDOUT, bytes, (error, count) => {
      // Another program may have made the pipe non-blocking.
      if (hasCode(error, 'EAGAIN')) setTimeout(writeAllOf, 1, bytes, done, failed);
      else if (error) failed(explained(error));
      else if (count < bytes.length) writeAllOf(bytes.subarray(count), done, failed);
      else done();
    });
  return { write: (bytes) => new Promise((resolve, reject) => writeAllOf(bytes, resolve, reject)) };
}

export function writeError(text: string): void {
  if (diversion?.hold?.(text)) return;
  try {
    writeAll(STDERR, Buffer.from(text));
  } catch {
    // There is nowhere left to say so.
  }
}
