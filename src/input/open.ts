import { closeSync, fstatSync, opendirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { RunError } from '../core/errors.js';
import { MAGIC_BYTES } from '../formats/encoding.js';
import type { Framing, InputFormat, SplitSettings } from '../formats/format.js';
import { formatOf } from '../formats/index.js';
import { LINES } from '../formats/lines/chunker.js';
import { SAMPLE_BYTES, showsContainerLog } from '../formats/lines/joiner.js';
import type { Heap } from '../scan/heap.js';
import { shownPath, systemPath } from '../system/paths.js';
import { compressionOf, decompress } from './compression/decompress.js';
import { bytesAt, openPath } from './files/identity.js';
import { isStillThere, type Listed, openListed } from './files/moved.js';
import {
  type Chunks,
  deviceChunks,
  eachChunk,
  fileChunks,
  iterableChunks,
  streamChunks,
  withHead,
} from './streams/chunks.js';
import { PipeChunks } from './streams/pipe.js';

export const STDIN = 0;

export type ByteStream = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

export type InputSpec =
  | {
      readonly kind: 'file';
      readonly path: string;
      /** It was found in a directory or by a glob, rather than named. */
      readonly isFound?: boolean;
      /** It is a directory or a glob, and stands for the files that appear there later. */
      readonly isWatched?: boolean;
      /** The identity and fingerprint by which the file is found if it moves before it is opened. */
      readonly listed?: Listed;
    }
  | { readonly kind: 'stdin' }
  /** A temporary file, which its creator closes. It holds an earlier query's rows, or a copy of the input `copyOf`. */
  | {
      readonly kind: 'rows';
      readonly descriptor: number;
      readonly size: number;
      readonly copyOf?: string;
      /** How the index knows a copy, as the prompt builds one for it. */
      readonly listed?: Listed;
    }
  /** `isLive` is false for bytes that are all there already. */
  | {
      readonly kind: 'stream';
      readonly bytes: ByteStream;
      readonly isLive: boolean;
      readonly name?: string;
      /** The file that the bytes are taken from, whose name and age say how to read them. */
      readonly sampleOf?: { readonly path: string; readonly writtenAt?: number };
    };

/** A regular file that is not compressed. */
export interface OpenFile {
  readonly kind: 'ranges';
  readonly descriptor: number;
  readonly size: number;
  readonly framing: Framing;
  /** Whether each line can be read without the others, so that the file can be cut anywhere. */
  readonly isCuttable: boolean;
  /** Reads the file from an offset. The chunks end early if the file is closed. */
  chunksFrom(start: number): Chunks;
  close(): void;
}

export type Opened = OpenFile | { readonly kind: 'chunks'; readonly chunks: Chunks; readonly isCompressed: boolean };

/** Where a file of lines may be cut near `wanted`, so that no entry is split. `floor` is an earlier cut. */
export function cutOf(
  { descriptor, size }: OpenFile,
  { entries }: SplitSettings,
  floor: number,
  wanted: number,
): number {
  const read = (start: number, end: number) => bytesAt(descriptor, start, end - start);
  return entries?.cutter.cutNear(read, floor, wanted, size, entries.input) ?? wanted;
}

export function nameOf(spec: InputSpec): string {
  if (spec.kind === 'stream' && spec.name) return spec.name;
  if (spec.kind === 'rows' && spec.copyOf) return spec.copyOf;
  return spec.kind === 'file' ? shownPath(spec.path) : spec.kind === 'stdin' ? '(stdin)' : '(stream)';
}

export const pathOfDescriptor = (descriptor: number) => `/dev/fd/${descriptor}`;

/** The regular file behind an input, if an index may stand for it. */
export function listedFileOf(spec: InputSpec): { path: string; listed: Listed } | undefined {
  if ((spec.kind !== 'file' && spec.kind !== 'rows') || !spec.listed) return undefined;
  return { path: spec.kind === 'file' ? spec.path : pathOfDescriptor(spec.descriptor), listed: spec.listed };
}

/** Returns undefined if `stat` fails. Opening the input will report why. */
export function statsOf(spec: InputSpec): Stats | undefined {
  try {
    return spec.kind === 'file'
      ? statSync(systemPath(spec.path))
      : spec.kind === 'stream'
        ? undefined
        : fstatSync(spec.kind === 'rows' ? spec.descriptor : STDIN);
  } catch {
    return undefined;
  }
}

export function isLive(spec: InputSpec): boolean {
  // A file that was listed is a regular one, and there may be thousands to ask the system about.
  const stats = spec.kind === 'file' && spec.listed ? undefined : statsOf(spec);
  return spec.kind === 'stream' ? spec.isLive : stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Opens without blocking, so that a pipe with no writer does not keep a query from being stopped. */
export async function openInput(
  spec: InputSpec,
  stats: Stats | undefined,
  heap: Heap,
  format = formatOf('', { format: 'json' }),
): Promise<Opened> {
  if (spec.kind === 'stream') return openChunks(iterableChunks(spec.bytes));
  if (spec.kind === 'rows' && spec.copyOf) return openFile(spec.descriptor, spec.size, heap, format, () => {});
  if (spec.kind === 'rows') return asOpenFile(spec.descriptor, spec.size, LINES, true, () => {});
  if (spec.kind === 'stdin') {
    if (isPipe(stats)) return openChunks(new PipeChunks({ fd: STDIN }));
    if (!stats?.isFile()) return openChunks(streamChunks(process.stdin));
    return isAtStart(STDIN) ? openFile(STDIN, stats.size, heap, format) : openChunks(fileChunks(STDIN, null, () => {}));
  }
  if (stats?.isDirectory()) {
    opendirSync(systemPath(spec.path)).closeSync();
    throw new RunError('is a directory with no file to read');
  }
  if (isPipe(stats) && /^\/dev\/(?:stdin|fd\/0)$/.test(spec.path)) return openChunks(new PipeChunks({ fd: STDIN }));
  if (spec.listed?.fingerprint.size) {
    const descriptor = await openListed(spec.path, spec.listed);
    return openFile(descriptor, spec.listed.fingerprint.size, heap, format);
  }
  // A file that was empty when it was listed may have been rotated, so its name may lead to another file.
  if (spec.listed && !isStillThere(spec.path, spec.listed)) return openChunks(iterableChunks([]));
  const descriptor = openPath(spec.path);
  if (isPipe(stats)) return openChunks(new PipeChunks({ fd: descriptor }));
  return spec.listed || stats?.isFile()
    ? openFile(descriptor, stats?.size ?? 0, heap, format)
    : openChunks(deviceChunks(descriptor));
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

function openFile(
  descriptor: number,
  size: number,
  heap: Heap,
  format: InputFormat,
  close = (): unknown => descriptor === STDIN || closeSync(descriptor),
): Opened {
  // Files that the system makes up as they are read have no size.
  if (size === 0) return openChunks(fileChunks(descriptor, null, close));
  try {
    for (let length = SAMPLE_BYTES; ; length *= 16) {
      const bytes = bytesAt(descriptor, 0, Math.min(length, size));
      const compression = compressionOf(bytes);
      if (compression) {
        const chunks = decompress(compression, fileChunks(descriptor, 0, close), descriptor);
        return { kind: 'chunks', chunks, isCompressed: true };
      }
      const framing = format.framingOf({ heap, bytes, more: bytes.length < length ? 'never' : 'soon' });
      if (!framing) continue;
      const mayHavePartialLines = () =>
        showsContainerLog(bytes) ||
        (size > SAMPLE_BYTES && showsContainerLog(bytesAt(descriptor, size - SAMPLE_BYTES, SAMPLE_BYTES)));
      return asOpenFile(
        descriptor,
        size,
        framing,
        framing.hasLines && !(format.hasPartialLines && mayHavePartialLines()),
        close,
      );
    }
  } catch (error) {
    close();
    throw error;
  }
}

function asOpenFile(
  descriptor: number,
  size: number,
  framing: Framing,
  isCuttable: boolean,
  close: () => void,
): OpenFile {
  let reading: Chunks | undefined;
  let isOpen = true;
  return {
    kind: 'ranges',
    descriptor,
    size,
    framing,
    isCuttable,
    chunksFrom(start) {
      reading = fileChunks(descriptor, start, () => {}, isOpen ? size : 0);
      return reading;
    },
    close() {
      isOpen = false;
      reading?.close();
      close();
    },
  };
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
