import { closeSync, fstatSync, open, openSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { RunError } from '../core/errors.js';
import type { Heap } from '../scan/heap.js';
import { type Chunks, eachChunk, fileChunks, iterableChunks, streamChunks, withHead } from './chunks.js';
import { decompress } from './decompress.js';
import { compressionOf, MAGIC_BYTES, refusalOf } from './encoding.js';
import { chooseFraming, LONGEST_HEAD } from './framing.js';
import { PipeChunks } from './pipe.js';

const STDIN = 0;
const FIRST_LOOK_BYTES = 4096;

export type ByteStream = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

export type InputSpec =
  | {
      readonly kind: 'file';
      readonly path: string;
      /** It was found in a directory or by a glob, rather than named. */
      readonly isFound?: boolean;
      /** It is a directory or a glob, and stands for the files that appear there later. */
      readonly isWatched?: boolean;
    }
  | { readonly kind: 'stdin' }
  /** Lines that an earlier run wrote to a temporary file, which its maker closes. */
  | { readonly kind: 'rows'; readonly descriptor: number; readonly size: number }
  /** `isLive` is false for bytes that are all there already. */
  | { readonly kind: 'stream'; readonly bytes: ByteStream; readonly isLive: boolean };

export type Opened =
  /** A regular file of lines, which can be cut anywhere. */
  | { readonly kind: 'ranges'; readonly descriptor: number; readonly size: number; close(): void }
  | { readonly kind: 'chunks'; readonly chunks: Chunks; readonly isCompressed: boolean };

export function nameOf(spec: InputSpec): string {
  return spec.kind === 'file' ? spec.path : spec.kind === 'stdin' ? '(stdin)' : '(stream)';
}

/** Undefined for what cannot be looked at; opening it will say why. */
export function statsOf(spec: InputSpec): Stats | undefined {
  try {
    return spec.kind === 'file'
      ? statSync(spec.path)
      : spec.kind === 'stream'
        ? undefined
        : fstatSync(spec.kind === 'rows' ? spec.descriptor : STDIN);
  } catch {
    return undefined;
  }
}

export function isLive(spec: InputSpec, stats: Stats | undefined): boolean {
  return spec.kind === 'stream' ? spec.isLive : stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

export async function openInput(spec: InputSpec, stats: Stats | undefined, heap: Heap): Promise<Opened> {
  if (spec.kind === 'stream') return openChunks(iterableChunks(spec.bytes));
  if (spec.kind === 'rows') return { ...spec, kind: 'ranges', close() {} };
  if (spec.kind === 'stdin') {
    if (isPipe(stats)) return openChunks(new PipeChunks(STDIN));
    if (!stats?.isFile()) return openChunks(streamChunks(process.stdin));
    return isAtStart(STDIN) ? openFile(STDIN, stats.size, heap) : openChunks(fileChunks(STDIN, null, () => {}));
  }
  if (!isPipe(stats)) return openFile(openSync(spec.path, 'r'), stats?.isFile() ? stats.size : 0, heap);
  const descriptor = /^\/dev\/(?:stdin|fd\/0)$/.test(spec.path) ? STDIN : await promisify(open)(spec.path, 'r');
  return openChunks(new PipeChunks(descriptor));
}

function isPipe(stats: Stats | undefined): boolean {
  return stats !== undefined && (stats.isFIFO() || stats.isSocket());
}

// An earlier command may have read part of a redirected file. Node cannot ask where a descriptor stands; Linux can tell.
function isAtStart(descriptor: number): boolean {
  try {
    return /^pos:\s*0$/m.test(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'latin1'));
  } catch {
    return false;
  }
}

function openFile(descriptor: number, size: number, heap: Heap): Opened | Promise<Opened> {
  const close = () => descriptor === STDIN || closeSync(descriptor);
  // Files that the system makes up as they are read have no size.
  if (size === 0) return openChunks(fileChunks(descriptor, null, close));
  try {
    for (let length = FIRST_LOOK_BYTES; ; length *= 16) {
      const buffer = Buffer.allocUnsafe(Math.min(length, size));
      const head = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0));
      const compression = compressionOf(head);
      if (compression)
        return {
          kind: 'chunks',
          chunks: decompress(compression, fileChunks(descriptor, 0, close), descriptor),
          isCompressed: true,
        };
      const refusal = refusalOf(head);
      if (refusal) throw new RunError(refusal);
      const framing = chooseFraming(heap, head, head.length < length && head.length < LONGEST_HEAD ? 'never' : 'soon');
      if (framing === 'lines') return { kind: 'ranges', descriptor, size, close };
      if (framing) return { kind: 'chunks', chunks: fileChunks(descriptor, 0, close), isCompressed: false };
    }
  } catch (error) {
    close();
    throw error;
  }
}

/** Looks at the first bytes when they are first asked for, so that opening never waits for a silent stream. */
function openChunks(raw: Chunks): Opened {
  let chunks: Chunks | undefined;
  const start = async () => {
    let head = Buffer.alloc(0);
    for await (const chunk of eachChunk(raw)) {
      head = Buffer.concat([head, chunk]);
      if (head.length >= MAGIC_BYTES || head.includes('}')) break;
    }
    const compression = compressionOf(head);
    chunks = compression ? decompress(compression, withHead(head, raw)) : withHead(head, raw);
    return chunks.next();
  };
  return {
    kind: 'chunks',
    chunks: { next: () => (chunks ? chunks.next() : start()), close: () => (chunks ?? raw).close() },
    isCompressed: false,
  };
}
