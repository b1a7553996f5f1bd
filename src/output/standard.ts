import { fstatSync, statSync } from 'node:fs';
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

export function writeOut(output: Uint8Array | string): void {
  try {
    writeAll(STDOUT, typeof output === 'string' ? Buffer.from(output) : output);
  } catch (error) {
    throw hasCode(error, 'EPIPE') || hasCode(error, 'ECONNRESET')
      ? new ClosedPipe()
      : new RunError(`cannot write the output: ${causeText(error)}`);
  }
}

export function writeError(text: string): void {
  try {
    writeAll(STDERR, Buffer.from(text));
  } catch {
    // There is nowhere left to say so.
  }
}

export function linesOf(rows: Uint8Array, encoding: 'utf8' | 'latin1' = 'utf8'): string[] {
  const lines = Buffer.from(rows.buffer, rows.byteOffset, rows.length).toString(encoding).split('\n');
  lines.pop();
  return lines;
}
