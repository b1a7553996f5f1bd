// What a log was like when it was indexed, and whether it still starts with the same bytes.

import { type BigIntStats, fstatSync, readSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { lazyModule } from '../../core/lazy.js';
import { identityOf, statPath } from '../../input/files/identity.js';
import { nameFrom, systemPath } from '../../system/paths.js';

const zlib = lazyModule<typeof import('node:zlib')>('node:zlib');

/** Up to this size every byte is summed. A larger log is sampled, since summing it would cost much of a scan. */
export const MOST_SUMMED_BYTES = 64 * 2 ** 20;
const CHUNK_BYTES = 256 * 1024;
const END_BYTES = 64 * 1024;
const SAMPLES = 256;
const SAMPLE_BYTES = 1024;
/** File times advance in steps: those of the kernel's clock, or of up to two seconds on old file systems. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000 + FINE_TICK_MS;

/** An open regular file. `size` is what this run reads of it, and it may have grown since. */
export interface Log {
  readonly path: string;
  readonly descriptor: number;
  readonly size: number;
}

/** The times are in nanoseconds, as text. */
export interface LogState {
  readonly path: string;
  readonly identity: string;
  readonly indexedBytes: number;
  readonly checksum: number;
  readonly size: number;
  readonly born: string;
  readonly modified: string;
  /** Null if the log had changed so lately that a further edit could have left its times as they were. */
  readonly changed: string | null;
}

export const statsOfLog = ({ descriptor }: Log) => fstatSync(descriptor, { bigint: true });

/** The absolute path without symbolic links, or undefined if there is no such file. */
export function realPath(path: string): string | undefined {
  try {
    return nameFrom(realpathSync.native(systemPath(path), 'buffer'));
  } catch {
    return undefined;
  }
}

function* summedRanges(size: number): Generator<[start: number, length: number]> {
  if (size <= MOST_SUMMED_BYTES) {
    for (let start = 0; start < size; start += CHUNK_BYTES) yield [start, Math.min(CHUNK_BYTES, size - start)];
    return;
  }
  yield [0, END_BYTES];
  for (let sample = 1; sample <= SAMPLES; sample++) yield [Math.floor((size * sample) / (SAMPLES + 1)), SAMPLE_BYTES];
  yield [size - END_BYTES, END_BYTES];
}

/** NaN, which equals nothing, if the bytes cannot all be read. The scan of the log then reports why. */
function checksumOf(descriptor: number, size: number): number {
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
  let checksum = 0;
  try {
    for (const [start, length] of summedRanges(size)) {
      if (readSync(descriptor, buffer, 0, length, start) < length) return Number.NaN;
      checksum = zlib().crc32(buffer.subarray(0, length), checksum);
    }
  } catch {
    return Number.NaN;
  }
  return checksum;
}

/** How long an edit could still get the same times as the last one did. */
function restOfTickMs({ ctimeNs, ctimeMs }: BigIntStats): number {
  const tick = ctimeNs % 1_000_000_000n === 0n ? COARSE_TICK_MS : FINE_TICK_MS;
  return Math.min(tick, Number(ctimeMs) + tick - Date.now());
}

export function stateOf(log: Log): LogState {
  const stats = statsOfLog(log);
  const restMs = restOfTickMs(stats);
  const isSampled = log.size > MOST_SUMMED_BYTES;
  // Samples could miss an edit within the tick, so a large log is not read before the tick is over.
  if (isSampled && restMs > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, restMs);
  return {
    path: realPath(log.path) ?? resolve(log.path),
    identity: identityOf(stats),
    indexedBytes: log.size,
    checksum: checksumOf(log.descriptor, log.size),
    size: Number(stats.size),
    born: String(stats.birthtimeNs),
    modified: String(stats.mtimeNs),
    changed: isSampled || restMs <= 0 ? String(stats.ctimeNs) : null,
  };
}

export function isAt(path: string, { identity }: LogState): boolean {
  const { stats } = statPath(path);
  return stats !== undefined && identityOf(stats) === identity;
}

/** Whether the log was truncated, or deleted and its inode given to another file. */
export function isReplaced(state: LogState, { size, birthtimeNs, ctimeNs }: BigIntStats): boolean {
  // Where the system keeps no time of birth, Node gives the time of the last change in its place.
  return size < state.size || (String(birthtimeNs) !== state.born && birthtimeNs !== ctimeNs);
}

/**
 * Whether the log still starts with the bytes that were indexed. `wasBeingRead` also rules out a log that was rewritten
 * with the same bytes, since its reader may have seen others in between.
 */
export function stillHolds(state: LogState, descriptor: number, stats: BigIntStats, wasBeingRead = false): boolean {
  if (isReplaced(state, stats)) return false;
  const isUnwritten = Number(stats.size) === state.size && String(stats.mtimeNs) === state.modified;
  if (isUnwritten && String(stats.ctimeNs) === state.changed) return true;
  const hasGrown = stats.size > state.size;
  const isPlausible =
    state.indexedBytes > MOST_SUMMED_BYTES
      ? hasGrown || (isUnwritten && !isAt(state.path, state))
      : hasGrown || isUnwritten || !wasBeingRead;
  return isPlausible && checksumOf(descriptor, state.indexedBytes) === state.checksum;
}
