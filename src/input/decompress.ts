// Decompression runs beside the scan: zlib on Node's thread pool, zstd in a process of its own.

import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { type Chunks, feed, ReadAhead } from './chunks.js';
import type { Compression } from './encoding.js';
import { gunzip } from './gunzip.js';

const childProcess = lazyModule<typeof import('node:child_process')>('node:child_process');

/** `descriptor` is that of a regular file which `compressed` reads from its start. */
export function decompress(compression: Compression, compressed: Chunks, descriptor?: number): Chunks {
  return compression === 'gzip' ? gunzip(compressed, descriptor) : unzstd(compressed, descriptor);
}

function unzstd(compressed: Chunks, descriptor?: number): Chunks {
  // --long admits the large windows that `zstd --long` writes.
  const child = childProcess().spawn('zstd', ['-dcq', '--long=31'], { stdio: [descriptor ?? 'pipe', 'pipe', 'pipe'] });
  if (!child.stdout) throw new RunError('the zstd program could not be started');
  const onClose = () => {
    child.kill();
    compressed.close();
  };
  const chunks = new ReadAhead(child.stdout, { onClose });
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
