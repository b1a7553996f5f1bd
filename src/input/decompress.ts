// Decompression runs beside the scan: zlib on Node's thread pool, any other kind in its own program.

import { RunError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { magicOf } from '../formats/encoding.js';
import { hasCode } from '../system/system-error.js';
import { type Chunks, feed, ReadAhead } from './chunks.js';
import { gunzip } from './gunzip.js';

const childProcess = lazyModule<typeof import('node:child_process')>('node:child_process');

export interface Compression {
  /** Also that of its program. */
  readonly name: string;
  readonly magic: RegExp;
  /** Those that make the program unpack its standard input. */
  readonly args?: readonly string[];
}

const COMPRESSIONS: readonly Compression[] = [
  { name: 'gzip', magic: /^1f8b/ },
  // --long admits the large windows that `zstd --long` writes.
  { name: 'zstd', magic: /^28b52ffd|^5.2a4d18/, args: ['-dcq', '--long=31'] },
  { name: 'xz', magic: /^fd377a58/, args: ['-dc'] },
  { name: 'bzip2', magic: /^425a683[1-9]/, args: ['-dc'] },
  { name: 'lz4', magic: /^04224d18|^02214c18/, args: ['-dc'] },
];

export function compressionOf(head: Buffer): Compression | undefined {
  return COMPRESSIONS.find(({ magic }) => magic.test(magicOf(head)));
}

/** `descriptor` is that of a regular file which `compressed` reads from its start. */
export function decompress(compression: Compression, compressed: Chunks, descriptor?: number): Chunks {
  return compression.args ? throughProgram(compression, compressed, descriptor) : gunzip(compressed, descriptor);
}

function throughProgram({ name, args = [] }: Compression, compressed: Chunks, descriptor?: number): Chunks {
  const child = childProcess().spawn(name, args, { stdio: [descriptor ?? 'pipe', 'pipe', 'pipe'] });
  if (!child.stdout) throw new RunError(`the ${name} program could not be started`);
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
    chunks.end(
      hasCode(error, 'ENOENT')
        ? new RunError(`is compressed with ${name}; install the ${name} program to read it`)
        : error,
    );
  });
  child.on('close', (status) => {
    const reason = complaint.trim().replace(/^.*: */s, '') || `the ${name} program was stopped`;
    chunks.end(status === 0 ? undefined : new RunError(`the ${name} data is cut off or damaged (${reason})`));
  });
  if (child.stdin) {
    // If the program stops reading, its status says why.
    child.stdin.on('error', () => {});
    feed(compressed, child.stdin).catch((error) => chunks.end(error));
  }
  return chunks;
}
