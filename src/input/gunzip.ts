// zlib drops the output of a call that fails. So after damage the archive is read again, in ever smaller slices
// around the fault, until every byte before it has come out.

import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { type Chunks, feed, fileChunks, iterableChunks, ReadAhead } from './chunks.js';
import { hasCode } from './system-error.js';

const zlib = lazyModule<typeof import('node:zlib')>('node:zlib');

const INFLATE_BYTES = 2 * 1024 * 1024;
const SLICE_BYTES = [1024, 1];
/** A stream cannot be read again, so this much of its start is kept. */
const MOST_KEPT_BYTES = 16 * 1024 * 1024;

class Damage extends RunError {
  constructor(
    cause: string,
    /** How much of the archive is known to be sound. */
    readonly soundBytes: number,
  ) {
    super(`the gzip data is damaged (${cause})`);
  }
}

function inflate(compressed: Chunks): Chunks {
  const inflater = zlib().createGunzip({ chunkSize: INFLATE_BYTES });
  const explain = (error: Error) =>
    hasCode(error, 'Z_BUF_ERROR')
      ? new RunError('the gzip data is cut off')
      : new Damage(error.message, inflater.bytesWritten);
  const chunks = new ReadAhead(inflater, { explain });
  let given = 0;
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

async function* slicedFrom(chunks: Chunks, start: number, size: number): AsyncGenerator<Buffer> {
  let whole = start;
  for (let chunk = await chunks.next(); chunk; chunk = await chunks.next()) {
    if (whole > 0) yield chunk.subarray(0, whole);
    for (let at = whole; at < chunk.length; at += size) yield chunk.subarray(at, at + size);
    whole = Math.max(0, whole - chunk.length);
  }
}

/** `descriptor` is that of a regular file which `compressed` reads from its start. */
export function gunzip(compressed: Chunks, descriptor?: number): Chunks {
  let kept: Buffer[] | undefined = descriptor === undefined ? [] : undefined;
  let keptBytes = 0;
  const keeping = async () => {
    const chunk = await compressed.next();
    keptBytes += chunk?.length ?? 0;
    if (keptBytes > MOST_KEPT_BYTES) kept = undefined;
    if (chunk) kept?.push(Buffer.from(chunk));
    return chunk;
  };
  const again = () => (descriptor === undefined ? kept && iterableChunks(kept) : fileChunks(descriptor, 0, () => {}));
  const slices = [...SLICE_BYTES];
  let inflated = inflate({ next: keeping, close() {} });
  let given = 0;
  let repeated = 0;

  const next = async (): Promise<Buffer | undefined> => {
    for (;;) {
      try {
        const chunk = await inflated.next();
        const fresh = chunk?.subarray(repeated);
        repeated = Math.max(0, repeated - (chunk?.length ?? 0));
        given += fresh?.length ?? 0;
        if (fresh?.length !== 0) return fresh;
      } catch (error) {
        const size = slices.shift();
        const archive = again();
        if (!(error instanceof Damage) || !size || !archive) throw error;
        inflated = inflate(iterableChunks(slicedFrom(archive, error.soundBytes, size)));
        repeated = given;
      }
    }
  };
  const close = () => {
    slices.length = 0;
    inflated.close();
    compressed.close();
  };
  return { next, close };
}
