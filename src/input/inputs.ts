import type { Stats } from 'node:fs';
import { type FormatOptions, formatOf } from '../formats/index.js';
import { type Entry, EntryReader, type ReadOptions, type ReadSettings } from './entry-reader.js';
import { expandOperands } from './files/operands.js';
import { currentName } from './files/rotation.js';
import { type Shard, shardRanges } from './files/shard.js';
import { Arrivals, isRotated } from './follow/arrivals.js';
import { type InputSpec, isLive, nameOf, statsOf } from './open.js';
import type { Piece } from './piece.js';
import { Interleaving } from './waiting.js';

export interface InputOptions extends FormatOptions, ReadOptions {
  readonly shard?: Shard;
  /** Streams are read side by side, as named sources are, instead of one after another. */
  readonly together?: boolean;
}

/** All the inputs of a run, read as pieces. Few are open at a time, however many there are. */
export class Inputs {
  readonly hasStream: boolean;
  /** Undefined if some input is a stream. */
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
      follow: options.follow,
      note: (_, path, reason) => this.skipped.push({ path, reason }),
    });
    const stats = specs.map(statsOf);
    const sizes = stats.map((found) => (found?.isFile() ? found.size : 0));
    const ranges = options.shard && shardRanges(sizes, options.shard);
    const modifiedAt = new Map(specs.map((spec, i) => [nameOf(spec), stats[i]?.mtimeMs ?? 0]));
    this.entries = specs.map((spec, index) => {
      const hasEnded = spec.kind === 'file' && spec.isFound && isRotated(spec.path, modifiedAt);
      return this.entryOf(spec, stats[index], index, Boolean(options.follow && !hasEnded), ranges?.[index]);
    });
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
    const range = stats?.isFile() ? share : undefined;
    const log = spec.kind === 'file' ? currentName(spec.path) : index;
    const format = formatOf(`${log}`, spec.kind === 'rows' && !spec.copyOf ? { format: 'json' } : this.options);
    const input = {
      name: nameOf(spec),
      index,
      isLive: isFollowed || isLive(spec, stats),
      lineKinds: format.lineKinds,
      startsAt: range?.start || undefined,
    };
    return { spec, stats, input, format, range, log };
  }

  async *pieces(settings: ReadSettings): AsyncGenerator<Piece> {
    const { follow, together } = this.options;
    const reader = new EntryReader(settings, this.options, this.closing.signal);
    this.reader = reader;
    for (const { path, reason } of this.skipped)
      yield { kind: 'note', input: { ...this.entries[0].input, name: path }, message: reason };
    const isSideBySide = ({ input }: Entry) => input.isLive && (follow || together);
    const inTurn = this.entries.filter((entry) => !isSideBySide(entry));
    for (const [i, entry] of inTurn.entries()) {
      if (this.closing.signal.aborted) return;
      yield* reader.read(entry, this.entries[entry.input.index + 1], () => inTurn.slice(i + 1, i + settings.atOnce()));
    }
    const streams = new Interleaving<Piece>();
    const arrivals = new Arrivals(new Set(this.entries.map(({ input }) => input.name)));
    const entries = this.entries.filter(isSideBySide);
    for (const entry of entries) arrivals.followed.add(entry.input.name);
    const start = (entry: Entry) => streams.add(this.readAlongside(entry, reader, arrivals, start));
    for (const entry of entries) start(entry);
    yield* streams.items();
  }

  private async *readAlongside(
    entry: Entry,
    reader: EntryReader,
    arrivals: Arrivals,
    start: (entry: Entry) => void,
  ): AsyncGenerator<Piece> {
    const { spec, input } = entry;
    if (spec.kind !== 'file' || !spec.isWatched) {
      yield* reader.read(entry, undefined, () => []);
      arrivals.followed.delete(input.name);
      return;
    }
    for await (const { path, reason } of arrivals.under(spec.path, this.closing.signal)) {
      const found = { kind: 'file', path, isFound: true } as const;
      if (reason) yield { kind: 'note', input: { ...input, name: path }, message: reason };
      else {
        const arrival = { ...this.entryOf(found, statsOf(found), this.entries.length, true), isNew: true };
        this.entries.push(arrival);
        arrivals.followed.add(path);
        start(arrival);
      }
    }
  }

  /** Lets go of everything that is still open. No thread may be reading a range. */
  close(): void {
    this.closing.abort();
    this.reader?.close();
  }
}
