import type { Stats } from 'node:fs';
import type { Format, SplitSettings } from '../formats/format.js';
import { type FormatOptions, formatOf } from '../formats/index.js';
import { Joiner } from '../formats/lines/joiner.js';
import { causeText } from '../system/system-error.js';
import { Arrivals, isRotated } from './arrivals.js';
import { followFile } from './follow.js';
import type { Source } from './framer.js';
import { LastEvents } from './last-events.js';
import { type InputSpec, isLive, nameOf, type Opened, type OpenFile, openInput, statsOf } from './open.js';
import { expandOperands } from './operands.js';
import type { Input, Piece } from './piece.js';
import { currentName } from './rotation.js';
import { type Shard, shardRanges } from './shard.js';
import { streamPieces, unfinishedLines } from './stream-pieces.js';
import { Interleaving } from './waiting.js';

export interface ReadSettings extends SplitSettings {
  /** The size of the next range. */
  rangeBytes(): number;
  /** How many compressed files may be unpacked at a time. */
  atOnce(): number;
}

export interface InputOptions extends FormatOptions {
  /** Only so many events at the end of each input are read. */
  readonly tail?: number;
  readonly anyPrefix?: boolean;
  readonly follow?: boolean;
  readonly shard?: Shard;
  /** Streams are read side by side, as named sources are, instead of one after another. */
  readonly together?: boolean;
}

interface Entry {
  readonly spec: InputSpec;
  readonly stats: Stats | undefined;
  readonly input: Input;
  readonly format: Format;
  /** The bytes that fall to this shard. */
  readonly range?: { readonly start: number; readonly end: number };
  /** The same for all generations of one log. */
  readonly log: string | number;
  /** It appeared during the run. */
  readonly isNew?: boolean;
  opening?: Promise<Opened>;
}

/** All the inputs of a run, read as pieces. Few are open at a time, however many there are. */
export class Inputs {
  readonly hasStream: boolean;
  /** Undefined if some input is a stream. */
  readonly totalBytes: number | undefined;
  private readonly entries: Entry[];
  private readonly skipped: { readonly path: string; readonly reason: string }[] = [];
  private readonly open = new Set<Opened>();
  private readonly closing = new AbortController();
  private readonly joiners = new Map<Entry['log'], Joiner>();
  private lastEvents: LastEvents | undefined;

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
    const names = new Set(specs.map(nameOf));
    this.entries = specs.map((spec, index) => {
      const hasEnded = spec.kind === 'file' && spec.isFound && isRotated(spec.path, (name) => names.has(name));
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
    const format = formatOf(`${log}`, spec.kind === 'rows' ? { format: 'json' } : this.options);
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
    const { follow, together, tail, anyPrefix } = this.options;
    if (tail !== undefined) this.lastEvents = new LastEvents(tail, { ...settings, anyPrefix });
    for (const { path, reason } of this.skipped)
      yield { kind: 'note', input: { ...this.entries[0].input, name: path }, message: reason };
    const isSideBySide = ({ input }: Entry) => input.isLive && (follow || together);
    const inTurn = this.entries.filter((entry) => !isSideBySide(entry));
    for (const [i, entry] of inTurn.entries()) {
      if (this.closing.signal.aborted) return;
      yield* this.read(entry, settings, () => inTurn.slice(i + 1, i + settings.atOnce()));
    }
    const streams = new Interleaving<Piece>();
    const arrivals = new Arrivals(new Set(this.entries.map(({ input }) => input.name)));
    const entries = this.entries.filter(isSideBySide);
    for (const entry of entries) arrivals.followed.add(entry.input.name);
    const start = (entry: Entry) => streams.add(this.readAlongside(entry, settings, arrivals, start));
    for (const entry of entries) start(entry);
    yield* streams.items();
  }

  private async *readAlongside(
    entry: Entry,
    settings: ReadSettings,
    arrivals: Arrivals,
    start: (entry: Entry) => void,
  ): AsyncGenerator<Piece> {
    const { spec, input } = entry;
    if (spec.kind !== 'file' || !spec.isWatched) {
      yield* this.read(entry, settings, () => []);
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

  private async *read(entry: Entry, settings: ReadSettings, upcoming: () => readonly Entry[]): AsyncGenerator<Piece> {
    const { input, format, range, log } = entry;
    if (range && range.start === range.end) return;
    const joiner = this.joiners.get(log) ?? new Joiner(settings.maxLine);
    this.joiners.delete(log);
    const isContinued = !this.lastEvents && !range && this.entries[input.index + 1]?.log === log;
    const source = {
      input,
      format,
      settings: { ...settings, joiner: format.hasPieces ? joiner : undefined },
      isContinued,
    };
    try {
      const opened = await this.opened(entry, settings);
      if (opened.kind === 'ranges') yield* this.readFile(entry, source, opened, settings);
      else if (input.isLive && entry.spec.kind === 'file' && entry.stats?.isFile() && !opened.isCompressed) {
        this.release(opened);
        yield* this.follow(entry, source);
      } else {
        for (const next of opened.isCompressed ? upcoming() : [])
          if (next.stats?.isFile() && !next.range) this.opened(next, settings).catch(() => {});
        const pieces = streamPieces(source, opened.chunks);
        const isFollowed = Boolean(this.options.follow && !opened.isCompressed);
        // A file that cannot be cut goes whole to the shard with its first byte.
        if (!range?.start) yield* this.lastEventsOf(entry)?.ofStream(pieces, isFollowed) ?? pieces;
        this.release(opened);
      }
    } catch (error) {
      yield { kind: 'failure', input, message: causeText(error) };
      yield* unfinishedLines(source);
      await entry.opening?.then(
        (opened) => this.release(opened),
        () => {},
      );
    }
    if (joiner.isWaiting) this.joiners.set(log, joiner);
    entry.opening = undefined;
  }

  private lastEventsOf(entry: Entry): LastEvents | undefined {
    return entry.isNew ? undefined : this.lastEvents;
  }

  private async *readFile(entry: Entry, whole: Source, file: OpenFile, settings: ReadSettings): AsyncGenerator<Piece> {
    const { spec, input, range } = entry;
    const { descriptor, size, layout } = file;
    const lastEvents = this.lastEventsOf(entry);
    if (file.isCuttable && !input.isLive && !lastEvents && !whole.settings.joiner?.isWaiting) {
      const { start, end } = range ?? { start: 0, end: size };
      for (let from = start, to = start; from < end; from = to) {
        to = Math.min(end, from + settings.rangeBytes());
        yield { kind: 'range', input, descriptor, start: from, end: to, size };
      }
      yield { kind: 'close', input, close: () => this.release(file) };
      return;
    }
    if (!range?.start) {
      if (whole.settings.joiner) whole.settings.joiner.mayHaveCri ||= !file.isCuttable;
      const { start, surplus } = (await lastEvents?.locate(whole, file)) ?? { start: 0, surplus: 0 };
      const source = start > 0 ? { ...whole, input: { ...input, startsAt: start }, layout } : whole;
      const isFollowed = input.isLive && spec.kind === 'file';
      if (isFollowed) this.release(file);
      const pieces = isFollowed ? this.follow(entry, source) : streamPieces(source, file.chunksFrom(start));
      yield* lastEvents?.after(surplus, pieces) ?? pieces;
    }
    this.release(file);
  }

  private follow({ spec, input }: Entry, source: Source): AsyncGenerator<Piece> {
    return followFile(input.name, source, { closed: this.closing.signal, endsWithFile: 'isFound' in spec });
  }

  private opened(entry: Entry, { heap }: ReadSettings): Promise<Opened> {
    entry.opening ??= openInput(entry.spec, entry.stats, heap, entry.format).then((opened) => {
      this.open.add(opened);
      if (this.closing.signal.aborted) this.release(opened);
      return opened;
    });
    return entry.opening;
  }

  private release(opened: Opened): void {
    if (!this.open.delete(opened)) return;
    if (opened.kind === 'ranges') opened.close();
    else opened.chunks.close();
  }

  /** Lets go of everything that is still open. No thread may be reading a range. */
  close(): void {
    this.closing.abort();
    for (const opened of this.open) this.release(opened);
  }
}
