// Directories and globs stand for the files that they hold.

import { type BigIntStats, closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { LF } from '../../core/ascii.js';
import { lazyModule } from '../../core/lazy.js';
import { hasWideByteOrderMark } from '../../formats/encoding.js';
import { leadingNuls } from '../../formats/lines/line-ends.js';
import { compressionOf } from '../compression/decompress.js';
import type { InputSpec } from '../open.js';
import { inReadingOrder } from './rotation.js';

const tinyglobby = lazyModule<typeof import('tinyglobby')>('tinyglobby');
const zlib = lazyModule<typeof import('node:zlib')>('node:zlib');

const HEAD_BYTES = 1024;
const GLOB_SIGN = /[*?[{]/;

export interface Expansion {
  /** Directories and globs then stay in the list too, marked `isWatched`, for the files that are yet to come. */
  readonly follow?: boolean;
  /** Told of each file that is skipped. */
  note?(message: string, path: string, reason: string): void;
}

export interface Found {
  readonly path: string;
  /** Undefined for what cannot be looked at; opening it will say why. */
  readonly stats: BigIntStats | undefined;
}

export const identityOf = ({ dev, ino }: BigIntStats) => `${dev} ${ino}`;

function lookAt(path: string): Found {
  try {
    return { path, stats: statSync(path, { bigint: true }) };
  } catch {
    return { path, stats: undefined };
  }
}

/** Whether a path is a directory, or a glob. A file's name is never a glob, whatever signs it holds. */
export function standsForFiles(path: string): boolean {
  return lookAt(path).stats?.isDirectory() ?? GLOB_SIGN.test(path);
}

/** Replaces each directory and glob with its files. One that has none stays, and fails when it is opened. */
export function expandOperands(specs: readonly InputSpec[], { follow, note }: Expansion = {}): InputSpec[] {
  const operands = specs.map((spec) =>
    spec.kind === 'file' && !spec.isWatched && standsForFiles(spec.path) ? spec.path : undefined,
  );
  if (operands.every((operand) => operand === undefined)) return [...specs];
  const named = specs.flatMap((spec, i) => (spec.kind === 'file' && !operands[i] && lookAt(spec.path).stats) || []);
  const seen = new Set(named.map(identityOf));
  return specs.flatMap((spec, i): InputSpec[] => {
    const operand = operands[i];
    if (operand === undefined) return [spec];
    const found = filesUnder(operand);
    const files = found.flatMap((file): InputSpec[] => {
      if (file.stats && seen.has(identityOf(file.stats))) return [];
      if (file.stats) seen.add(identityOf(file.stats));
      const reason = reasonToSkip(file);
      if (reason) note?.(`${file.path}: ${reason}`, file.path, reason);
      return reason ? [] : [{ kind: 'file', path: file.path, isFound: true }];
    });
    if (follow) return [...files, { kind: 'file', path: operand, isWatched: true }];
    return files.length > 0 || found.some((file) => !reasonToSkip(file)) ? files : [spec];
  });
}

/** In reading order. Links are followed, and each directory is entered once. */
export function filesUnder(operand: string): Found[] {
  const found = new Map<string, Found>();
  const entered = new Set<string>();
  const visit = (path: string) => {
    const file = lookAt(path);
    if (!file.stats?.isDirectory()) return void found.set(path, file);
    if (entered.has(identityOf(file.stats))) return;
    entered.add(identityOf(file.stats));
    try {
      for (const name of readdirSync(path).sort()) visit(`${path.replace(/\/$/, '')}/${name}`);
    } catch {
      found.set(path, file);
    }
  };
  const options = { onlyFiles: false, expandDirectories: false, absolute: operand.startsWith('/') };
  for (const path of lookAt(operand).stats ? [operand] : tinyglobby().globSync(operand, options).sort()) visit(path);
  return inReadingOrder([...found.keys()]).flatMap((path) => found.get(path) ?? []);
}

export function reasonToSkip({ path, stats }: Found): string | undefined {
  if (!stats || stats.isDirectory()) return undefined;
  if (!stats.isFile()) return 'skipped, as it is not a regular file';
  return isBinary(path, Number(stats.size)) ? 'skipped, as it is binary' : undefined;
}

function isBinary(path: string, size: number): boolean {
  const head = bytesAt(path, 0);
  if (compressionOf(head)) return /\.(?:tgz|tar\.\w+)$/.test(path) || startsAsBinary(gunzipped(head));
  // A log that was truncated under its writer starts with a hole, but it ends as a line does.
  if (head.length > 0 && leadingNuls(head) === head.length) return bytesAt(path, size - 1)[0] !== LF;
  return startsAsBinary(head);
}

/** Empty for damaged data, which reading it will report, and for any other compression. */
function gunzipped(head: Buffer): Buffer {
  try {
    return zlib().gunzipSync(head, { finishFlush: zlib().constants.Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES);
  } catch {
    return head.subarray(0, 0);
  }
}

function startsAsBinary(head: Buffer): boolean {
  if (hasWideByteOrderMark(head)) return false;
  const text = head.toString('latin1', leadingNuls(head));
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text lacks
  const [isJson, controls] = [/^[\s\x1e]*[{[]\s*["{]/.test(text), text.match(/[\x01-\x06\x0e-\x1a]/g)?.length ?? 0];
  return !isJson && (text.includes('\0') || 32 * controls > text.length);
}

/** Empty if the file cannot be read, which opening it will report. */
export function bytesAt(path: string, position: number): Buffer {
  const bytes = Buffer.alloc(HEAD_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    return bytes.subarray(0, readSync(descriptor, bytes, 0, HEAD_BYTES, position));
  } catch {
    return bytes.subarray(0, 0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
