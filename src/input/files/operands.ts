// Directories and globs stand for the files that they hold.

import { type BigIntStats, fstatSync } from 'node:fs';
import { LF } from '../../core/ascii.js';
import { UsageError } from '../../core/errors.js';
import type { ZoneOptions } from '../../core/query-zones.js';
import { hasWideByteOrderMark, isTar } from '../../formats/encoding.js';
import { leadingNuls } from '../../formats/lines/line-ends.js';
import { shownPath, UNDECODED } from '../../system/paths.js';
import { compressionOf } from '../compression/decompress.js';
import { type InputSpec, nameOf, STDIN } from '../open.js';
import { firstTimeOf, gunzipped } from './first-time.js';
import { bytesAt, type FoundFile, identityOf, peek, statPath } from './identity.js';
import { filesUnder, GLOB_SIGN } from './listing.js';
import { type Listed, listingOf } from './moved.js';
import { inReadingOrder } from './rotation.js';

const HEAD_BYTES = 1024;

export interface ExpandOptions extends ZoneOptions {
  /** Directories and globs then stay in the list too, marked `isWatched`, for the files that are yet to come. */
  readonly follow?: boolean;
  /** Is called for each file that is skipped. */
  note?(message: string, path: string, reason: string): void;
}

/** The identities of the files that this process writes. To read one would repeat its rows, or never end. */
const outputs = new Set<string>();

export function markAsOutput(stats: BigIntStats | undefined): void {
  if (stats?.isFile()) outputs.add(identityOf(stats));
}

export function refuseOutputs(specs: readonly InputSpec[]): void {
  for (const spec of outputs.size > 0 ? specs : []) {
    if (spec.kind === 'file' ? spec.isFound : spec.kind !== 'stdin') continue;
    const stats = spec.kind === 'file' ? statPath(spec.path).stats : fstatSync(STDIN, { bigint: true });
    if (stats && outputs.has(identityOf(stats)))
      throw new UsageError(`${nameOf(spec)}: the input file is also the output`, 'write to another file');
  }
}

/** Whether a path is a directory, a glob, or a name that Node could not decode. A file's own name is none of these. */
export function standsForFiles(path: string): boolean {
  return statPath(path).stats?.isDirectory() ?? (GLOB_SIGN.test(path) || path.includes(UNDECODED));
}

/** Replaces each directory and glob with its files. One that has none stays, and fails when it is opened. */
export function expandOperands(specs: readonly InputSpec[], options: ExpandOptions = {}): InputSpec[] {
  const { follow, note } = options;
  const operands = specs.map((spec) =>
    spec.kind === 'file' && !spec.isWatched && !spec.isFound && standsForFiles(spec.path) ? spec.path : undefined,
  );
  if (operands.every((operand) => operand === undefined)) return [...specs];
  const named = specs.flatMap((spec, i) => (spec.kind === 'file' && !operands[i] && statPath(spec.path).stats) || []);
  const seen = new Set(named.map(identityOf));
  return specs.flatMap((spec, i): InputSpec[] => {
    const operand = operands[i];
    if (operand === undefined) return [spec];
    const found = inReadingOrder(filesUnder(operand), ({ path }) => firstTimeOf(path, options));
    const files = found.flatMap((file): InputSpec[] => {
      if (file.stats && seen.has(identityOf(file.stats))) return [];
      if (file.stats) seen.add(identityOf(file.stats));
      const { reason, listed } = inspectFile(file);
      if (reason) note?.(`${shownPath(file.path)}: ${reason}`, shownPath(file.path), reason);
      return reason ? [] : [{ kind: 'file', path: file.path, isFound: true, listed }];
    });
    if (follow) return [...files, { kind: 'file', path: operand, isWatched: true }];
    return files.length > 0 || found.some((file) => !inspectFile(file).reason) ? files : [spec];
  });
}

/** Returns the reason to skip a file, if there is one, and the identity and fingerprint by which to find it again. */
export function inspectFile({ path, stats }: FoundFile): { reason?: string; listed?: Listed } {
  if (!stats || stats.isDirectory()) return {};
  if (!stats.isFile()) return { reason: 'skipped, as it is not a regular file' };
  if (outputs.has(identityOf(stats))) return { reason: 'skipped, as it is the output' };
  const size = Number(stats.size);
  const read = (descriptor: number) => {
    const head = bytesAt(descriptor, 0, Math.min(size, HEAD_BYTES));
    return {
      reason: reasonInBytes(path, descriptor, size, head),
      listed: listingOf(descriptor, size, stats, head),
    };
  };
  return peek(path, read) ?? {};
}

function reasonInBytes(path: string, descriptor: number, size: number, head: Buffer): string | undefined {
  const isCompressed = compressionOf(head) !== undefined;
  const start = isCompressed ? gunzipped(head).subarray(0, HEAD_BYTES) : head;
  if (isTar(start) || (isCompressed && /\.(?:tgz|tar\.\w+)$/.test(path))) return 'skipped, as it is a tar archive';
  // A log that was truncated under its writer starts with a hole, but it ends as a line does.
  const hasHole = head.length > 0 && leadingNuls(head) === head.length;
  const isBinary = hasHole ? bytesAt(descriptor, size - 1, 1)[0] !== LF : startsAsBinary(start);
  return isBinary ? 'skipped, as it is binary' : undefined;
}

/** A dated line is text whatever follows it. nginx's error log, for one, quotes the raw bytes of a bad request. */
const STARTS_DATED = /^[\t -~]*\d\d:\d\d:\d\d/;

function startsAsBinary(head: Buffer): boolean {
  if (hasWideByteOrderMark(head)) return false;
  const text = head.toString('latin1', leadingNuls(head));
  if (STARTS_DATED.test(text)) return false;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text lacks
  const [isJson, controls] = [/^[\s\x1e]*[{[]\s*["{]/.test(text), text.match(/[\x01-\x06\x0e-\x1a]/g)?.length ?? 0];
  return !isJson && (text.includes('\0') || 32 * controls > text.length);
}
