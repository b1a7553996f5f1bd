// Follows a file by name. Each file that has had the name is read by its own descriptor, oldest first, so lines
// that a writer adds after a rename are still read.

import { closeSync, fstatSync, openSync, statSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import type { FrameSettings } from './framer.js';
import { identityOf } from './operands.js';
import type { Input, Piece } from './piece.js';
import { Tail } from './tail.js';
import { Bell } from './waiting.js';

const POLL_MS = 20;
/** A file that has lost the name is let go once its successor is in use and it has been silent this long. */
const GRACE_MS = 30_000;
const MOST_TAILS = 8;
const READ_BYTES = 256 * 1024;

export async function* followFile(
  path: string,
  input: Input,
  settings: FrameSettings,
  closed: AbortSignal,
): AsyncGenerator<Piece> {
  const tails = [new Tail(openSync(path, 'r'), input, settings)];
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const bell = new Bell();
  let named: string | undefined = tails[0].identity;
  const look = () => {
    try {
      named = identityOf(statSync(path, { bigint: true }));
      if (!tails.some((tail) => tail.identity === named)) tails.push(new Tail(openSync(path, 'r'), input, settings));
    } catch {
      // Between a rename and the new file's making, nothing has the name.
      named = undefined;
    }
    bell.ring();
  };
  const timer = setInterval(look, POLL_MS);
  const watcher = watchFolder(path, look);
  closed.addEventListener('abort', () => {
    clearInterval(timer);
    watcher?.close();
    for (const tail of tails.splice(0)) closeSync(tail.descriptor);
    bell.ring();
  });
  while (!closed.aborted) {
    // Newest first: whatever a writer put in an older file before these sizes is then read before the newer ones.
    const sizes = tails.toReversed().map((tail) => ({ tail, size: fstatSync(tail.descriptor).size }));
    for (const { tail, size } of sizes.reverse()) {
      yield* tail.readUpTo(size, buffer);
      if (tail.identity !== named && !closed.aborted) yield* tail.endWholeLine();
    }
    while (
      tails.length > 1 &&
      (tails.length > MOST_TAILS || (tails[1].position > 0 && Date.now() - tails[0].lastGrowth > GRACE_MS))
    ) {
      const [oldest] = tails;
      yield* oldest.readUpTo(fstatSync(oldest.descriptor).size, buffer);
      yield* oldest.end();
      closeSync(oldest.descriptor);
      tails.shift();
    }
    await bell.wait();
  }
}

/** Notices a new file at once, where polling could miss one that is itself rotated soon. Polling serves without it. */
function watchFolder(path: string, look: () => void): { close(): void } | undefined {
  try {
    return watch(dirname(path), (event) => event === 'rename' && look()).on('error', () => {});
  } catch {
    return undefined;
  }
}
