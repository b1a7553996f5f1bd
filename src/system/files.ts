import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { causeText, hasCode } from './system-error.js';

const os = lazyModule<typeof import('node:os')>('node:os');

const RETRY_MS = 1;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** Blocks until all is written, which is what holds the input back when the reader is slow. */
export function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // Another program may have made a shared pipe or terminal non-blocking.
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(neverSignalled, 0, 0, RETRY_MS);
    }
  }
}

/** A file that has no name once it is open, so that it is gone however the process ends. */
export class TemporaryFile {
  readonly descriptor: number;
  length = 0;
  private isOpen = true;

  constructor() {
    this.descriptor = explained(() => {
      const folder = mkdtempSync(join(os().tmpdir(), 'mql-'));
      try {
        return openSync(join(folder, 'rows'), 'w+', 0o600);
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    });
  }

  append(bytes: Uint8Array): void {
    explained(() => writeAll(this.descriptor, bytes));
    this.length += bytes.length;
  }

  close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }
}

/** Any thread may read a temporary file, by its descriptor. */
export function readTemporary(descriptor: number, into: Uint8Array, position: number): number {
  return explained(() => readSync(descriptor, into, 0, into.length, position));
}

function explained<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new RunError(
      `cannot use a temporary file in ${os().tmpdir()}: ${causeText(error)}`,
      'TMPDIR names another folder',
    );
  }
}
