// Follows a file by name. Each file that has had the name is read by its own descriptor, oldest first, so lines
// that a writer adds after a rename are still read.

import { closeSync, fstatSync, openSync, readSync, statSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { Framer, type FrameSettings } from './framer.js';
import type { Input, Piece } from './piece.js';
import { Bell } from './waiting.js';

const POLL_MS = 20;
/** A file that has lost the name is let go once its successor is in use and it has been silent this long. */
const GRACE_MS = 30_000;
const MOST_TAILS = 8;
const READ_BYTES = 256 * 1024;
/** The last bytes read are checked again, to notice a file that was truncated and has already grown back. */
const MARK_BYTES = 256;

class Tail {
  readonly identity: string;
  lastGrowth = Date.now();
  position = 0;
  private input: Input;
  private framer: Framer;
  private mark = Buffer.alloc(0);

  constructor(
    readonly descriptor: number,
    input: Input,
    private readonly settings: FrameSettings,
  ) {
    const { dev, ino } = fstatSync(descriptor, { bigint: true });
    this.identity = `${dev} ${ino}`;
    this.input = { ...input };
    this.framer = new Framer(this.input, settings);
  }

  *readUpTo(size: number, buffer: Buffer): Generator<Piece> {
    for (let count = 1; count > 0; ) {
      const { mark } = this;
      const wanted = mark.length + Math.max(0, Math.min(size - this.position, buffer.length - mark.length));
      count = readSync(this.descriptor, buffer, 0, wanted, this.position - mark.length) - mark.length;
      if (count < 0 || !mark.equals(buffer.subarray(0, mark.length))) {
        yield* this.restart();
        return;
      }
      if (count === 0) break;
      this.position += count;
      this.lastGrowth = Date.now();
      this.mark = Buffer.from(buffer.subarray(Math.max(0, mark.length + count - MARK_BYTES), mark.length + count));
      this.framer.push(buffer.subarray(mark.length, mark.length + count));
      yield* this.framer.take();
    }
    this.framer.flush();
    yield* this.framer.take();
  }

  private *restart(): Generator<Piece> {
    yield* this.end();
    yield { kind: 'note', input: this.input, message: 'the file was truncated; reading it again from its start' };
    this.input = { ...this.input };
    this.framer = new Framer(this.input, this.settings);
    this.position = 0;
    this.mark = Buffer.alloc(0);
  }

  end(): Piece[] {
    this.framer.end();
    return this.framer.take();
  }
}

export async function* followFile(
  path: string,
  input: Input,
  settings: FrameSettings,
  closed: AbortSignal,
): AsyncGenerator<Piece> {
  const tails = [new Tail(openSync(path, 'r'), input, settings)];
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const bell = new Bell();
  const look = () => {
    try {
      const { dev, ino } = statSync(path, { bigint: true });
      if (!tails.some((tail) => tail.identity === `${dev} ${ino}`))
        tails.push(new Tail(openSync(path, 'r'), input, settings));
    } catch {
      // Between a rename and the new file's making, nothing has the name.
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
    for (const { tail, size } of sizes.reverse()) yield* tail.readUpTo(size, buffer);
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
