// Decompression runs beside the scan: zlib on Node's thread pool, zstd in a process of its own.

import type { Writable } from 'node:stream';
import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { type Chunks, ReadAhead } from './chunks.js';
import type { Compression } from './encoding.js';

const zlib = lazyModule<typeof import('node:zlib')>('node:zlib');
const childProcess = lazyModule<typeof import('node:child_process')>('node:child_process');

const INFLATE_BYTES = 2 * 1024 * 1024;
const AHEAD_BYTES = 16 * 1024 * 1024;

/** `descriptor` is that of a regular file which `compressed` reads from its start. */
export function decompress(compression: Compression, compressed: Chunks, descriptor?: number): Chunks {
  return compression === 'gzip' ? gunzip(compressed) : unzstd(compressed, descriptor);
}

// Each write ends before the next begins, and before the end: zlib drops the output of a call that fails.
async function feed(from: Chunks, to: Writable, afterWrite?: (chunk: Buffer) => void): Promise<void> {
  for (let chunk = await from.next(); chunk && !to.destroyed; chunk = await from.next()) {
    await new Promise((written) => to.write(chunk, written));
    afterWrite?.(chunk);
  }
  to.end();
}

function gunzip(compressed: Chunks): Chunks {
  const inflater = zlib().createGunzip({ chunkSize: INFLATE_BYTES });
  inflater.prependListener('error', (error) => {
    const isCut = 'code' in error && error.code === 'Z_BUF_ERROR';
    error.message = isCut ? 'the gzip data is cut off' : `the gzip data is damaged (${error.message})`;
  });
  const chunks = new ReadAhead(inflater, AHEAD_BYTES, () => compressed.close());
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

function unzstd(compressed: Chunks, descriptor?: number): Chunks {
  // --long admits the large windows that `zstd --long` writes.
  const child = childProcess().spawn('zstd', ['-dcq', '--long=31'], { stdio: [descriptor ?? 'pipe', 'pipe', 'pipe'] });
  if (!child.stdout) throw new RunError('the zstd program could not be started');
  const chunks = new ReadAhead(child.stdout, AHEAD_BYTES, () => {
    child.kill();
    compressed.close();
  });
  let complaint = '';
  child.stderr?.on('data', (text) => {
    complaint += text;
  });
  child.on('error', (error) => {
    const isMissing = 'code' in error && error.code === 'ENOENT';
    chunks.end(isMissing ? new RunError('is compressed with zstd; install the zstd program to read it') : error);
  });
  child.on('close', (status) => {
    const reason = complaint.trim().replace(/^.*: */s, '') || 'the zstd program was stopped';
    chunks.end(status === 0 ? undefined : new RunError(`the zstd data is cut off or damaged (${reason})`));
  });
  if (child.stdin) {
    // If zstd stops reading, its status says why.
    child.stdin.on('error', () => {});
    feed(compressed, child.stdin).catch((error) => chunks.end(error));
  }
  return chunks;
}
