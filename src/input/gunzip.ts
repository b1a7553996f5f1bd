// zlib drops the output of a call that fails. So after damage the archive is read again, in ever smaller slices
// around the fault, until every byte before it has come out. A stream is read again from its backlog; what no longer
// fits there goes through a second inflater, which stays behind the fault and can take over.

import type { Gunzip } from 'node:zlib';
import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { hasCode } from '../system/system-error.js';
import { Backlog, type BacklogLimits } from './backlog.js';
import { type Chunks, eachChunk, feed, fileChunks, iterableChunks, ReadAhead } from './chunks.js';

const zlib = lazyModule<typeof import('node:zlib')>('node:zlib');

const INFLATE_BYTES = 2 * 1024 * 1024;
const SLICE_BYTES = [1024, 1];
const BACKLOG: BacklogLimits = { partBytes: 16 * 1024 * 1024, mostFiles: 16 };

class Damage extends RunError {
  constructor(
    cause: string,
    /** How much of the archive is known to be sound. */
    readonly soundBytes: number,
  ) {
    super(`the gzip data is damaged (${cause})`);
  }
}

const newInflater = () => zlib().createGunzip({ chunkSize: INFLATE_BYTES });

function inflate(compressed: Chunks, inflater: Gunzip): Chunks {
  const explain = (error: Error) =>
    hasCode(error, 'Z_BUF_ERROR')
      ? new RunError('the gzip data is cut off')
      : new Damage(error.message, inflater.bytesWritten);
  const chunks = new ReadAhead(inflater, { explain });
  let given = inflater.bytesWritten;
  // zlib stops without a word at a zero byte after a member.
  const checkRest = (chunk: Buffer) => {
    given += chunk.length;
    const unread = Math.min(chunk.length, given - inflater.bytesWritten);
    if (!inflater.destroyed && chunk.subarray(chunk.length - unread).some((byte) => byte !== 0)) {
      throw new RunError('other data follows the gzip data');
    }
  };
  const ended = new Promise((resolve) => inflater.on('end', resolve));
  feed(compressed, inflater, checkRest).then(
    () => ended.then(() => chunks.end()),
    (error) => chunks.end(error),
  );
  return chunks;
}

async function* slicedFrom(chunks: AsyncIterable<Buffer>, start: number, size: number): AsyncGenerator<Buffer> {
  let whole = start;
  for await (const chunk of chunks) {
    if (whole > 0) yield chunk.subarray(0, whole);
    for (let at = whole; at < chunk.length; at += size) yield chunk.subarray(at, at + size);
    whole = Math.max(0, whole - chunk.length);
  }
}

/** Inflates the start of an archive only to be ready for its rest. */
class Understudy {
  readonly inflater = newInflater();
  inflatedBytes = 0;
  private work: Promise<void> = Promise.resolve();

  constructor() {
    this.inflater.on('data', (chunk: Buffer) => {
      this.inflatedBytes += chunk.length;
    });
  }

  /** Waits only for the bytes before these, so that both inflaters work at once. */
  async follow(sound: AsyncIterable<Buffer>): Promise<void> {
    await this.work;
    this.work = this.write(sound);
    this.work.catch(() => {});
  }

  async takeOver(): Promise<void> {
    await this.work;
    this.inflater.removeAllListeners('data');
  }

  private async write(chunks: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of chunks) await new Promise((written) => this.inflater.write(chunk, written));
  }
}

/** `descriptor` is that of a regular file which `compressed` reads from its start. */
export function gunzip(compressed: Chunks, descriptor?: number, limits = BACKLOG): Chunks {
  const backlog = new Backlog(limits);
  let understudy: Understudy | undefined;
  // A chunk is asked for only once all before it have been inflated, so whatever overflows is sound.
  const keeping = async () => {
    const overflow = backlog.makeRoom();
    if (overflow) {
      understudy ??= new Understudy();
      await understudy.follow(overflow);
    }
    const chunk = await compressed.next();
    if (chunk) backlog.add(chunk);
    return chunk;
  };
  const slices = [...SLICE_BYTES];
  let inflated = inflate(descriptor === undefined ? { next: keeping, close() {} } : compressed, newInflater());
  let given = 0;
  let repeated = 0;

  const readAgain = async (soundBytes: number, size: number) => {
    const archive = descriptor === undefined ? backlog.bytes() : eachChunk(fileChunks(descriptor, 0, () => {}));
    await understudy?.takeOver();
    const inflater = understudy?.inflater ?? newInflater();
    inflated = inflate(iterableChunks(slicedFrom(archive, soundBytes - inflater.bytesWritten, size)), inflater);
    repeated = given - (understudy?.inflatedBytes ?? 0);
  };
  const next = async (): Promise<Buffer | undefined> => {
    for (;;) {
      try {
        const chunk = await inflated.next();
        const fresh = chunk?.subarray(repeated);
        repeated = Math.max(0, repeated - (chunk?.length ?? 0));
        given += fresh?.length ?? 0;
        if (fresh?.length !== 0) return fresh;
      } catch (error) {
        // The understudy can take over only once, so it goes straight to the smallest slices.
        const size = understudy ? slices.splice(0).at(-1) : slices.shift();
        if (!(error instanceof Damage) || !size) throw error;
        await readAgain(error.soundBytes, size);
      }
    }
  };
  const close = () => {
    slices.length = 0;
    inflated.close();
    understudy?.inflater.destroy();
    backlog.close();
    compressed.close();
  };
  return { next, close };
}
