// Reads a small part of a large input, for answers that must come at once.

import { formatOf } from '../../formats/index.js';
import { bytesAt, isCompressed, statPath } from '../../input/files/identity.js';
import { expandOperands, inspectFile } from '../../input/files/operands.js';
import { currentName } from '../../input/files/rotation.js';
import { type InputSpec, isLive, nameOf, type Opened, type OpenFile, openInput, statsOf } from '../../input/open.js';
import { eachChunk } from '../../input/streams/chunks.js';
import type { RunOptions } from '../../runtime/options.js';
import { Heap } from '../../scan/heap.js';

export interface SizedInput {
  readonly spec: InputSpec;
  readonly size: number;
  readonly isCompressed: boolean;
}

export interface Sample {
  readonly files: readonly SizedInput[];
  /** The input is so small that `spread` is all of it. */
  readonly isWhole: boolean;
  /** Lines from evenly spaced places in the files that can be read from the middle. */
  readonly spread: readonly InputSpec[];
  /** The part of those files that `spread` holds, from 0 to 1. */
  readonly share: number;
  /** From how many places `spread` was read. */
  readonly places: number;
  /** The starts of some of the other files: compressed ones, tables and multi-line JSON. */
  readonly starts: readonly InputSpec[];
}

/** An input that costs no more than scanning this many bytes is read whole. */
export const SMALL_BYTES = 16 * 2 ** 20;
const SAMPLE_BYTES = 4 * 2 ** 20;
/** Opening a file takes about as long as scanning this many bytes. */
const OPENING_BYTES = 32 * 1024;
const USUAL_COMPRESSION = 8;
/** Both are powers of two. Among many files there are fewer places, since each then costs an opening. */
const PLACES = 1024;
const PLACES_IN_MANY_FILES = 128;
const STARTS_BYTES = 2 ** 20;
const HEAD_BYTES = 64 * 1024;
const MOST_STARTS = 4;
const LONGEST_LINE = 2 ** 20;
/** On a slow disk, no further round of places is begun after this long. */
const READING_MS = 100;
const LEAST_PLACES = 16;
const NEWLINE = 0x0a;

/** The inputs that can be read more than once, with their sizes. */
export function sized(inputs: readonly InputSpec[], options: RunOptions): SizedInput[] {
  return expandOperands(inputs, options).flatMap((spec): SizedInput[] => {
    if (spec.kind === 'rows') return [{ spec, size: spec.size, isCompressed: false }];
    if (spec.kind !== 'file' || isLive(spec)) return [];
    const listed = spec.listed ?? inspectFile(statPath(spec.path)).listed;
    const size = listed?.fingerprint.size ?? 0;
    return [{ spec: { ...spec, listed }, size, isCompressed: listed ? isCompressed(listed.fingerprint) : false }];
  });
}

export const likelyTextBytes = ({ size, isCompressed }: SizedInput) => (isCompressed ? USUAL_COMPRESSION : 1) * size;

/** What reading these files is likely to cost, in bytes scanned. */
export const costOf = (files: readonly SizedInput[]) =>
  files.reduce((sum, file) => sum + OPENING_BYTES + likelyTextBytes(file), 0);

export async function sampleOf(inputs: readonly InputSpec[], options: RunOptions): Promise<Sample> {
  const files = sized(inputs, options);
  const compressed = files.filter((file) => file.isCompressed);
  if (compressed.length === 0 && costOf(files) <= SMALL_BYTES)
    return { files, isWhole: true, spread: files.map(({ spec }) => spec), share: 1, places: Infinity, starts: [] };
  const open = opener(options);
  const plain = files.filter((file) => !file.isCompressed && file.size > 0);
  const { spread, share, places, uncut } = await spreadOver(plain, open);
  const others = [...compressed, ...uncut];
  const chosen = others.filter((_, i) => i % Math.ceil(others.length / MOST_STARTS) === 0);
  const startBytes = Math.floor(STARTS_BYTES / chosen.length);
  const starts = await Promise.all(
    chosen.map(async (file) => standIn(file, await startOf(await open(file), startBytes))),
  );
  return { files, isWhole: false, spread, share, places, starts };
}

/** Gives undefined for a file that cannot be read, which the first question will report. */
type Open = (file: SizedInput) => Promise<Opened | undefined>;

let heap: Heap | undefined;

function opener(options: RunOptions): Open {
  return ({ spec }) => {
    const format = formatOf(spec.kind === 'file' ? currentName(spec.path) : '', options);
    heap ??= new Heap();
    return openInput(spec, statsOf(spec), heap, format).catch(() => undefined);
  };
}

/** Enough of a file's start to tell its format. */
export async function headOf(file: SizedInput, options: RunOptions): Promise<InputSpec> {
  return standIn(file, await startOf(await opener(options)(file), HEAD_BYTES));
}

const close = (opened: Opened | undefined) => (opened?.kind === 'chunks' ? opened.chunks : opened)?.close();

function standIn({ spec }: SizedInput, bytes: Buffer): InputSpec {
  const sampleOf = spec.kind === 'file' ? { path: spec.path, writtenAt: spec.listed?.writtenAt } : undefined;
  return { kind: 'stream', bytes: [bytes], isLive: false, name: nameOf(spec), sampleOf };
}

/** The numbers below a power of two, in an order of which every start is evenly spread: 0, 4, 2, 6, 1, 5, 3, 7. */
function spreadOrder(count: number): number[] {
  const half = count > 1 ? spreadOrder(count / 2).map((number) => 2 * number) : undefined;
  return half ? [...half, ...half.map((number) => number + 1)] : [0];
}

/** Reads at even steps through the files, as if they were laid end to end. */
async function spreadOver(files: readonly SizedInput[], open: Open) {
  let total = 0;
  const ends = files.map(({ size }) => (total += size));
  const places = files.length > PLACES_IN_MANY_FILES ? PLACES_IN_MANY_FILES : PLACES;
  const width = Math.max(1, Math.floor(Math.min(SAMPLE_BYTES, total) / (places + 1)));
  const opened = new Map<SizedInput, Opened | undefined>();
  const parts: { file: SizedInput; lines: Buffer }[] = [];
  const stopsAt = Date.now() + READING_MS;
  let [covered, bytes, done] = [0, 0, 0];
  // Both ends come first, so that the range of times is known.
  const order = total > 0 ? [places, ...spreadOrder(places)] : [];
  try {
    for (const place of order) {
      // The places are evenly spaced only after a power of two of them, and the last one.
      const isEven = done > LEAST_PLACES && Number.isInteger(Math.log2(done - 1));
      if (isEven && (Date.now() > stopsAt || bytes > SAMPLE_BYTES)) break;
      done++;
      const at = Math.floor((place * (total - width)) / places);
      const i = ends.findIndex((end) => end > at);
      const [file, start] = [files[i], at - ends[i] + files[i].size];
      if (!opened.has(file)) opened.set(file, await open(file));
      const source = opened.get(file);
      covered += Math.min(width, file.size - start);
      if (source?.kind !== 'ranges' || !source.framing.hasLines) continue;
      parts[place] = { file, lines: linesStartingIn(source, start, start + width) };
      bytes += parts[place].lines.length;
    }
  } finally {
    for (const source of opened.values()) close(source);
  }
  const linesOf = (file: SizedInput) => parts.flatMap((part) => (part.file === file ? part.lines : []));
  const met = files.filter((file) => opened.get(file));
  const cut = new Set(parts.flatMap(({ file }) => file));
  return {
    spread: [...cut].map((file) => standIn(file, Buffer.concat(linesOf(file)))),
    share: covered / (total || 1),
    places: done,
    uncut: met.filter((file) => !cut.has(file)),
  };
}

/** A line counts where it starts, so a long one is no likelier to be taken than a short one. */
function linesStartingIn({ descriptor, size }: OpenFile, start: number, end: number): Buffer {
  const from = Math.max(0, start - 1);
  for (let beyond = 1024; beyond <= LONGEST_LINE; beyond *= 4) {
    const bytes = bytesAt(descriptor, from, end - from + beyond);
    const first = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
    if ((start > 0 && first === 0) || from + first >= end) break;
    const last = bytes.indexOf(NEWLINE, end - from - 1);
    if (last >= 0) return bytes.subarray(first, last + 1);
    if (from + bytes.length >= size) return bytes.subarray(first, bytes.lastIndexOf(NEWLINE) + 1);
  }
  return Buffer.alloc(0);
}

async function startOf(opened: Opened | undefined, most: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let length = 0;
  try {
    if (opened)
      for await (const chunk of eachChunk(opened.kind === 'chunks' ? opened.chunks : opened.chunksFrom(0))) {
        parts.push(Buffer.from(chunk));
        length += chunk.length;
        if (length >= most) break;
      }
  } catch {
    // What came before the damage still serves.
  } finally {
    close(opened);
  }
  const bytes = Buffer.concat(parts).subarray(0, most);
  return length < most ? bytes : bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1 || most);
}
