// Follows a file by name. Each file that has had the name is read by its own descriptor, oldest first, so lines
// that a writer adds after a rename are still read.

import { setMaxListeners } from 'node:events';
import { closeSync, fstatSync, openSync, statSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { identityOf } from '../files/operands.js';
import type { Piece } from '../piece.js';
import type { Source } from '../streams/framer.js';
import { unfinishedLines } from '../streams/stream-pieces.js';
import { Bell } from '../waiting.js';
import { fromItsStart, GrowingFile } from './growing-file.js';

const POLL_MS = 20;
/** A file that has lost the name is let go once its successor is in use and it has been silent this long. */
const GRACE_MS = 30_000;
const MOST_FILES = 8;
const READ_BYTES = 256 * 1024;

interface Following {
  readonly closed: AbortSignal;
  /** Following ends when the name has long been gone, as a pod's log goes with its pod. */
  readonly endsWithFile: boolean;
}

export async function* followFile(
  path: string,
  source: Source,
  { closed, endsWithFile }: Following,
): AsyncGenerator<Piece> {
  const files = [new GrowingFile(openSync(path, 'r'), source)];
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const bell = new Bell();
  let named: string | undefined = files[0].identity;
  let lastNamed = Date.now();
  const look = () => {
    try {
      named = identityOf(statSync(path, { bigint: true }));
      lastNamed = Date.now();
      if (!files.some((file) => file.identity === named))
        files.push(new GrowingFile(openSync(path, 'r'), fromItsStart(source)));
    } catch {
      // Between a rename and the new file's making, nothing has the name.
      named = undefined;
    }
    bell.ring();
  };
  const timer = setInterval(look, POLL_MS).unref();
  const watcher = watchFolder(path, look);
  const stop = () => {
    clearInterval(timer);
    watcher?.close();
    for (const file of files.splice(0)) closeSync(file.descriptor);
    bell.ring();
  };
  // Each followed file listens, however many there are.
  setMaxListeners(0, closed);
  closed.addEventListener('abort', stop);
  const isSilent = (file: GrowingFile) => Date.now() - file.lastGrowth > GRACE_MS;
  const mayLetOldestGo = () =>
    files.length > 1
      ? files.length > MOST_FILES || (files[1].position > 0 && isSilent(files[0]))
      : files.length === 1 && endsWithFile && !named && Date.now() - lastNamed > GRACE_MS && isSilent(files[0]);
  try {
    while (!closed.aborted && files.length > 0) {
      // Newest first: whatever a writer put in an older file before these sizes is then read before the newer ones.
      const sizes = files.toReversed().map((file) => ({ file, size: fstatSync(file.descriptor).size }));
      for (const { file, size } of sizes.reverse()) {
        yield* file.readUpTo(size, buffer);
        if (file.identity !== named && !closed.aborted) yield* file.endWholeLine();
      }
      while (mayLetOldestGo()) {
        const [oldest] = files;
        yield* oldest.readUpTo(fstatSync(oldest.descriptor).size, buffer);
        yield* oldest.end();
        if (files.shift()) closeSync(oldest.descriptor);
      }
      await bell.wait();
    }
    yield* unfinishedLines(source);
  } finally {
    closed.removeEventListener('abort', stop);
    stop();
  }
}

/** Notices a new file at once, where polling could miss one that is itself rotated soon. Polling serves without it. */
function watchFolder(path: string, look: () => void): { close(): void } | undefined {
  try {
    return watch(dirname(path), { persistent: false }, (event) => event === 'rename' && look()).on('error', () => {});
  } catch {
    return undefined;
  }
}
