import type { Stats } from 'node:fs';
import type { ZoneOptions } from '../core/query-zones.js';
import { type FormatOptions, formatOf } from '../formats/index.js';
import { type Entry, EntryReader, type ReadOptions, type ReadSettings } from './entry-reader.js';
import type { ListedInput } from './file-index.js';
import { isAbsent, isCompressed, statPath } from './files/identity.js';
import { listingOf } from './files/moved.js';
import { expandOperands, inspectFile, refuseOutputs } from './files/operands.js';
import { currentName } from './files/rotation.js';
import type { FollowedLog } from './follow/followed-log.js';
import { Follower } from './follow/follower.js';
import { type InputSpec, isLive, listedFileOf, nameOf, statsOf } from './open.js';
import type { Input, Piece } from './piece.js';
import { TextDefault } from './text-default.js';
import { interleave } from './waiting.js';

export interface InputOptions extends FormatOptions, ReadOptions, ZoneOptions {
  readonly shard?: Shard;
  /** Streams are read side by side, as named sources are, instead of one after another. */
  readonly together?: boolean;
}

/** Reads all the inputs of a query as pieces. Few are open at a time, however many there are. */
export class Inputs {
  readonly hasStream: boolean;
  /** The total is undefined if an input is a stream, or under `--tail`. */
  readonly totalBytes: number | undefined;
  private readonly entries: Entry[];
  private readonly skipped: { readonly path: string; readonly reason: string }[] = [];
  private readonly closing = new AbortController();
  private reader: EntryReader | undefined;

  constructor(
    operands: readonly InputSpec[],
    private readonly options: InputOptions,
  ) {
    const specs = expandOperands(operands, {
      ...options,
      note: (_, path, reason) => this.skipped.push({ path, reason }),
    }).map(withListing);
    refuseOutputs(specs);
    const stats = specs.map((spec) => (listedOf(spec) ? undefined : statsOf(spec)));
    const sizes = specs.map((spec, i) => listedOf(spec)?.fingerprint.size ?? (stats[i]?.isFile() ? stats[i].size : 0));
    const ranges = options.shard && shardRanges(sizes, options.shard);
    this.entries = specs.map((spec, i) => this.entryOf(spec, stats[i], i, Boolean(options.follow), ranges?.[i]));
    this.hasStream = this.entries.some(({ input }) => input.isLive);
    const bytes = this.entries.map(({ range }, i) => (range ? range.end - range.start : sizes[i]));
    this.totalBytes =
      this.hasStream || options.tail !== undefined || specs.some((spec) => spec.kind === 'stream')
        ? undefined
        : bytes.reduce((sum, size) => sum + size, 0);
  }

  private entryOf(
    spec: InputSpec,
    stats: Stats | undefined,
    index: number,
    isFollowed: boolean,
    share?: Entry['range'],
  ): Entry {
    const isFile = Boolean(listedOf(spec) ?? stats?.isFile());
    const range = isFile ? share : undefined;
    const sampled = spec.kind === 'stream' ? spec.sampleOf : undefined;
    const path = spec.kind === 'file' ? spec.path : sampled?.path;
    const log = path === undefined ? index : currentName(path);
    const format = formatOf(`${log}`, spec.kind === 'rows' && !spec.copyOf ? { format: 'json' } : this.options);
    const { text, format: named } = this.options;
    const input = {
      name: nameOf(spec),
      index,
      isLive: isFollowed || isLive(spec),
      lineKinds: format.lineKinds,
      parse: this.options.parse,
      writtenAt: isFile && !isFollowed ? (listedOf(spec)?.writtenAt ?? stats?.mtimeMs) : sampled?.writtenAt,
      textUnless: typeof text === 'string' && named !== 'text' ? text : undefined,
      startsAt: range?.start || undefined,
    };
    return { spec, stats, isFile, input, format, range, log };
  }

  /** The regular files among the inputs. */
  get files(): ListedInput[] {
    return this.entries.flatMap(({ spec, input }) => {
      const file = listedFileOf(spec);
      return file ? { input, ...file } : [];
    });
  }

  pieces(settings: ReadSettings): AsyncGenerator<Piece> {
    const { text, anyPrefix } = this.options;
    if (typeof text !== 'string') return this.read(settings);
    const textDefault = new TextDefault(settings.heap, settings.maxLine, anyPrefix);
    return textDefault.settled(this.read({ ...settings, textDefault }));
  }

  private async *read(settings: ReadSettings): AsyncGenerator<Piece> {
    const { follow, together } = this.options;
    const reader = new EntryReader(settings, this.options, this.closing.signal);
    this.reader = reader;
    for (const { path, reason } of this.skipped)
      yield { kind: 'note', input: { ...this.entries[0].input, name: path }, message: reason };
    const isStream = ({ spec }: Entry) => isLive(spec) || (follow && spec.kind !== 'file');
    const isSideBySide = (entry: Entry) => isStream(entry) && (follow || together);
    const inTurn = this.entries.filter((entry) => !isSideBySide(entry));
    const streams: AsyncIterator<Piece>[] = [];
    const readInTurn = (i: number) =>
      reader.read(inTurn[i], this.entries[inTurn[i].input.index + 1], () =>
        inTurn.slice(i + 1, i + settings.threads()),
      );
    if (follow && inTurn.length > 0) streams.push(yield* this.startFollowing(inTurn, reader));
    else for (let i = 0; i < inTurn.length && !this.closing.signal.aborted; i++) yield* readInTurn(i);
    if (this.closing.signal.aborted) return;
    for (const entry of this.entries.filter(isSideBySide)) streams.push(reader.read(entry, undefined, () => []));
    yield* interleave(streams);
  }

  /** Reads the earlier generations of the logs, and then gives the pieces of all that is yet to come. */
  private async *startFollowing(entries: Entry[], reader: EntryReader): AsyncGenerator<Piece, AsyncGenerator<Piece>> {
    const files = entries.flatMap((entry) => (entry.spec.kind === 'file' ? { entry, ...entry.spec } : []));
    let index = this.entries.length;
    const follower = new Follower({
      named: files.flatMap(({ path, isFound, isWatched }) => (isFound || isWatched ? [] : path)),
      watched: files.flatMap(({ path, isWatched }) => (isWatched ? path : [])),
      closed: this.closing.signal,
      zones: this.options,
      sourceOf: (path) => reader.followedSource(this.entryOf({ kind: 'file', path }, undefined, index++, true)),
    });
    const readings = new Map<Entry, FollowedLog | undefined>();
    for (const { entry, path, listed } of files) {
      if (!listed) continue;
      if (!isCompressed(listed.fingerprint)) readings.set(entry, await reader.readingOf(entry));
      follower.add(path, listed, readings.get(entry));
    }
    follower.start();
    for (const [i, { entry, path, isWatched, isFound, listed }] of files.entries()) {
      if (isWatched || this.closing.signal.aborted) continue;
      const [reading, next] = [readings.get(entry), files[i + 1]?.entry];
      if (!listed && !isFound && isAbsent(path))
        yield { kind: 'note', input: entry.input, message: 'there is no such file yet; waiting for it' };
      else if (!reading)
        yield* asHistory(
          entry.input,
          reader.read(entry, next, () => []),
        );
      else if (next?.log === entry.log) yield* asHistory(reading.source.input, follower.catchUp(reading));
    }
    return follower.pieces();
  }

  /** Closes every input that is still open. The caller must ensure that no thread is still reading a range. */
  close(): void {
    this.closing.abort();
    this.reader?.close();
  }
}

const listedOf = (spec: InputSpec) => (spec.kind === 'file' ? spec.listed : undefined);

/** Records a named file's identity, so that it is found again if it is rotated before it is opened. */
function withListing(spec: InputSpec): InputSpec {
  if (spec.kind === 'rows' && spec.copyOf) return { ...spec, listed: listingOf(spec.descriptor, spec.size) };
  if (spec.kind !== 'file' || spec.listed || spec.isWatched) return spec;
  return { ...spec, listed: inspectFile(statPath(spec.path)).listed };
}

/** Marks an input as not live while a log's rotated files are read, so that the clock closes no window meanwhile. */
async function* asHistory(input: Input, pieces: AsyncGenerator<Piece>): AsyncGenerator<Piece> {
  input.isLive = false;
  yield* pieces;
  input.isLive = true;
}

/** The `index`-th of `count` parts of the input, from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** A shard's bytes in each file, when the files are laid end to end and cut into equal parts. */
function shardRanges(sizes: readonly number[], { index, count }: Shard): { start: number; end: number }[] {
  const total = BigInt(sizes.reduce((sum, size) => sum + size, 0));
  const [from, to] = [index - 1, index].map((part) => Number((total * BigInt(part)) / BigInt(count)));
  let before = 0;
  return sizes.map((size) => {
    const within = (offset: number) => Math.max(0, Math.min(size, offset - before));
    const range = { start: within(from), end: within(to) };
    before += size;
    return range;
  });
}
