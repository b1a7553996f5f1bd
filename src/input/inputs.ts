import type { Stats } from 'node:fs';
import type { FormatName } from '../formats/format.js';
import { causeText } from '../system/system-error.js';
import { followFile } from './follow.js';
import type { FrameSettings } from './framer.js';
import { type InputSpec, isLive, nameOf, type Opened, openInput, statsOf } from './open.js';
import type { Input, Piece } from './piece.js';
import { type Shard, shardRanges } from './shard.js';
import { streamPieces } from './stream-pieces.js';
import { interleave } from './waiting.js';

export interface ReadSettings extends FrameSettings {
  /** The size of the next range. */
  rangeBytes(): number;
  /** How many compressed files may be unpacked at a time. */
  atOnce(): number;
}

export interface InputOptions {
  /** By default, a `.csv` or `.tsv` file is that, and in any other each line is JSON or logfmt as it shows. */
  readonly format?: FormatName;
  /** A line that is no other event, and does not start like a JSON object, is the event `{"text":"..."}`. */
  readonly text?: boolean;
  /** Only so many events at the end of each input are read. */
  readonly tail?: number;
  readonly follow?: boolean;
  readonly shard?: Shard;
  /** Streams are read side by side, as named sources are, instead of one after another. */
  readonly together?: boolean;
}

interface Entry {
  readonly spec: InputSpec;
  readonly stats: Stats | undefined;
  readonly input: Input;
  /** The bytes that fall to this shard. */
  readonly range?: { readonly start: number; readonly end: number };
  opening?: Promise<Opened>;
}

/** All the inputs of a run, read as pieces. Few are open at a time, however many there are. */
export class Inputs {
  readonly hasStream: boolean;
  /** Undefined if some input is a stream. */
  readonly totalBytes: number | undefined;
  private readonly entries: Entry[];
  private readonly open = new Set<Opened>();
  private readonly closing = new AbortController();

  constructor(
    specs: readonly InputSpec[],
    private readonly options: InputOptions,
  ) {
    const stats = specs.map(statsOf);
    const sizes = stats.map((found) => (found?.isFile() ? found.size : 0));
    const ranges = options.shard && shardRanges(sizes, options.shard);
    this.entries = specs.map((spec, index) => {
      const range = stats[index]?.isFile() ? ranges?.[index] : undefined;
      const input = {
        name: nameOf(spec),
        index,
        isLive: options.follow || isLive(spec, stats[index]),
        startsAt: range?.start || undefined,
      };
      return { spec, stats: stats[index], input, range };
    });
    this.hasStream = this.entries.some(({ input }) => input.isLive);
    const bytes = this.entries.map(({ range }, i) => (range ? range.end - range.start : sizes[i]));
    this.totalBytes =
      this.hasStream || specs.some((spec) => spec.kind === 'stream')
        ? undefined
        : bytes.reduce((sum, size) => sum + size, 0);
  }

  async *pieces(settings: ReadSettings): AsyncGenerator<Piece> {
    const isSideBySide = ({ input }: Entry) => input.isLive && (this.options.follow || this.options.together);
    const inTurn = this.entries.filter((entry) => !isSideBySide(entry));
    for (const [i, entry] of inTurn.entries()) {
      if (this.closing.signal.aborted) return;
      yield* this.read(entry, settings, () => inTurn.slice(i + 1, i + settings.atOnce()));
    }
    yield* interleave(this.entries.filter(isSideBySide).map((entry) => this.read(entry, settings, () => [])));
  }

  private async *read(entry: Entry, settings: ReadSettings, upcoming: () => readonly Entry[]): AsyncGenerator<Piece> {
    const { spec, input, range, stats } = entry;
    if (range && range.start === range.end) return;
    try {
      const opened = await this.opened(entry, settings);
      const isCompressed = opened.kind === 'chunks' && opened.isCompressed;
      if (isCompressed)
        for (const next of upcoming())
          if (next.stats?.isFile() && !next.range) this.opened(next, settings).catch(() => {});
      if (this.options.follow && spec.kind === 'file' && stats?.isFile() && !isCompressed) {
        this.release(opened);
        yield* followFile(spec.path, input, settings, this.closing.signal);
      } else if (opened.kind === 'ranges') {
        const { descriptor, size } = opened;
        const { start, end } = range ?? { start: 0, end: size };
        for (let from = start, to = start; from < end; from = to) {
          to = Math.min(end, from + settings.rangeBytes());
          yield { kind: 'range', input, descriptor, start: from, end: to, size };
        }
        yield { kind: 'close', input, close: () => this.release(opened) };
      } else {
        // A file that cannot be cut goes whole to the shard with its first byte.
        if (!range?.start) yield* streamPieces(input, opened.chunks, settings);
        this.release(opened);
      }
    } catch (error) {
      yield { kind: 'failure', input, message: causeText(error) };
      await entry.opening?.then(
        (opened) => this.release(opened),
        () => {},
      );
    }
    entry.opening = undefined;
  }

  private opened(entry: Entry, { heap }: ReadSettings): Promise<Opened> {
    entry.opening ??= openInput(entry.spec, entry.stats, heap).then((opened) => {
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
