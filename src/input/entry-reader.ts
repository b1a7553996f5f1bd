import type { Stats } from 'node:fs';
import type { InputFormat, SplitSettings } from '../formats/format.js';
import { EntryCutter } from '../formats/lines/entries.js';
import { Joiner } from '../formats/lines/joiner.js';
import { PATTERN_LINES } from '../kernel/formats/layout.js';
import { causeText } from '../system/system-error.js';
import type { FileIndex, IndexedFile } from './file-index.js';
import { holds, isCompressed } from './files/identity.js';
import { FollowedLog } from './follow/followed-log.js';
import { LastEvents } from './last-events.js';
import { cutOf, type InputSpec, listedFileOf, type Opened, type OpenFile, openInput } from './open.js';
import type { Input, Piece } from './piece.js';
import type { StreamInput } from './streams/framer.js';
import { streamPieces, unfinishedLines } from './streams/stream-pieces.js';
import type { TextDefault } from './text-default.js';

export interface ReadSettings extends SplitSettings {
  /** The size of the next range. */
  rangeBytes(): number;
  readonly textDefault?: TextDefault;
  /** Gives the index through which whole files are read. It is asked once, before the first file. */
  indexFor?(textDefault: TextDefault | undefined): FileIndex | undefined;
}

export interface ReadOptions {
  /** Only so many events at the end of each input are read. */
  readonly tail?: number;
  readonly anyPrefix?: boolean;
  readonly follow?: boolean;
}

/** One input of a query. */
export interface Entry {
  readonly spec: InputSpec;
  /** A file that was listed has no stats here, since rotation may have given its name to another file by now. */
  readonly stats: Stats | undefined;
  readonly isFile: boolean;
  readonly input: Input;
  readonly format: InputFormat;
  /** The bytes that fall to this shard. */
  readonly range?: { readonly start: number; readonly end: number };
  /** Identifies the log: `app.log` and its rotated files (generations), such as `app.log.1`, share this value. */
  readonly log: string | number;
  opening?: Promise<Opened>;
  /** It was offered for decompression before its turn. */
  wasUpcoming?: boolean;
}

/** Opens an input, reads it in the way that suits it, and closes it. */
export class EntryReader {
  private readonly open = new Set<Opened>();
  /** For each log, the lines that its last file left unfinished. */
  private readonly joiners = new Map<Entry['log'], Joiner>();
  private readonly lastEvents: LastEvents | undefined;
  private readonly cutter: EntryCutter;
  private readonly index: FileIndex | undefined;

  constructor(
    private readonly settings: ReadSettings,
    private readonly options: ReadOptions,
    private readonly closed: AbortSignal,
  ) {
    const { tail, anyPrefix } = options;
    this.cutter = new EntryCutter(settings.heap, settings.maxLine, anyPrefix ?? false);
    if (tail !== undefined) this.lastEvents = new LastEvents(tail, { ...settings, anyPrefix });
    else if (!options.follow) this.index = settings.indexFor?.(settings.textDefault);
  }

  /** `next` is the input after `entry`. The `upcoming` inputs, from that one on, may be decompressed in the meantime. */
  async *read(entry: Entry, next: Entry | undefined, upcoming: () => readonly Entry[]): AsyncGenerator<Piece> {
    const { settings } = this;
    const { range, log, input } = entry;
    if (range && range.start === range.end) return;
    const joiner = this.joiners.get(log) ?? new Joiner(settings.maxLine);
    if (!this.options.follow) this.joiners.delete(log);
    const source = this.sourceOf(entry, next, joiner);
    try {
      const file = this.index && !joiner.isWaiting && this.indexedFile(entry, source, upcoming);
      if (file && this.index) yield* this.index.read(file);
      else yield* this.scan(entry, source, upcoming);
    } catch (error) {
      yield { kind: 'failure', input, message: causeText(error) };
      yield* unfinishedLines(source);
      await this.abandon(entry);
    }
    if (joiner.isWaiting) this.joiners.set(log, joiner);
    entry.opening = undefined;
  }

  private sourceOf(entry: Entry, next: Entry | undefined, joiner: Joiner): StreamInput {
    const { input, format, range, log } = entry;
    const isContinued = !range && next?.log === log && !this.index?.readsFilesAlone;
    return { input, format, settings: this.settingsFor(entry, joiner), isContinued };
  }

  private async *scan(
    entry: Entry,
    source: StreamInput,
    upcoming: () => readonly Entry[],
    from = 0,
  ): AsyncGenerator<Piece> {
    const opened = await this.opened(entry);
    if (opened.kind === 'ranges') return yield* this.readFile(entry, source, opened, from);
    if (opened.isCompressed) await this.openAhead(upcoming());
    const pieces = streamPieces(source, opened.chunks);
    const isFollowed = Boolean(this.options.follow && !opened.isCompressed);
    // A file that cannot be cut goes whole to the shard with its first byte.
    if (!entry.range?.start) yield* this.lastEvents?.ofStream(pieces, isFollowed) ?? pieces;
    this.release(opened);
  }

  private async openAhead(upcoming: readonly Entry[]): Promise<void> {
    const { index, settings } = this;
    for (const [i, later] of upcoming.entries()) {
      if (!later.isFile || later.range || later.wasUpcoming) continue;
      later.wasUpcoming = true;
      const file =
        index && this.indexedFile(later, this.sourceOf(later, upcoming[i + 1], new Joiner(settings.maxLine)), () => []);
      const isReplaced = file && isCompressed(file.listed.fingerprint) && (await index.replaces(file));
      if (!isReplaced) this.opened(later).catch(() => {});
    }
  }

  /** Gives undefined for an input that no index can stand for. */
  private indexedFile(entry: Entry, source: StreamInput, upcoming: () => readonly Entry[]): IndexedFile | undefined {
    const { spec, input, range } = entry;
    const file = listedFileOf(spec);
    if (!file?.listed.fingerprint.size || range) return undefined;
    return {
      ...{ ...file, input, isContinued: source.isContinued ?? false },
      open: () => this.opened(entry),
      scan: (from) => this.scan(entry, source, upcoming, from),
      endedInLine: () => source.settings.joiner?.hasLeftLines ?? false,
      release: () => void this.abandon(entry),
    };
  }

  private async abandon({ opening }: Entry): Promise<void> {
    await opening?.then(
      (opened) => this.release(opened),
      () => {},
    );
  }

  private settingsFor({ format, input }: Entry, joiner: Joiner): SplitSettings {
    return {
      ...this.settings,
      joiner: format.hasPartialLines ? joiner : undefined,
      entries: input.lineKinds & PATTERN_LINES ? { cutter: this.cutter, input } : undefined,
    };
  }

  /** `resumed` is where an earlier range of the file ended. */
  private async *readFile(entry: Entry, whole: StreamInput, file: OpenFile, resumed = 0): AsyncGenerator<Piece> {
    const { spec, range } = entry;
    const { descriptor, size } = file;
    const { lastEvents } = this;
    if (file.isCuttable && !lastEvents && !whole.settings.joiner?.isWaiting) {
      const cutNear = (floor: number, wanted: number) => cutOf(file, whole.settings, floor, wanted);
      const [start, end] = range ? [cutNear(0, range.start), cutNear(0, range.end)] : [resumed, size];
      const input = range && start < range.start ? { ...entry.input, startsAt: start || undefined } : entry.input;
      for (let from = start, to = start; from < end; from = to) {
        if (from > start && spec.kind === 'file' && spec.listed && !holds(descriptor, spec.listed.fingerprint)) {
          yield { kind: 'close', input, close: () => this.release(file) };
          return yield* this.readCopy({ ...entry, range: { start: from, end }, opening: undefined }, whole);
        }
        // An entry may be longer than a range.
        for (let bytes = this.settings.rangeBytes(); to <= from; bytes *= 2)
          to = from + bytes < end ? Math.min(end, cutNear(from, from + bytes)) : end;
        yield { kind: 'range', input, descriptor, start: from, end: to, size };
      }
      yield { kind: 'close', input, close: () => this.release(file) };
      return;
    }
    if (!range?.start) {
      const { source, surplus } = await this.startIn(whole, file);
      const position = source.input.startsAt ?? 0;
      const framed = file.framing.hasLines ? source : { ...source, framing: file.framing };
      const pieces = streamPieces(framed, file.chunksFrom(position), { descriptor, position, end: size });
      yield* lastEvents?.after(surplus, pieces) ?? pieces;
    }
    this.release(file);
  }

  /** The rest of a file that was truncated while it was read is only in the copy that rotation made. */
  private async *readCopy(rest: Entry, whole: StreamInput): AsyncGenerator<Piece> {
    const copy = await this.opened(rest).catch(() => undefined);
    if (copy?.kind === 'ranges') return yield* this.readFile(rest, whole, copy);
    if (copy) this.release(copy);
    yield { kind: 'failure', input: rest.input, message: 'the file shrank while it was read' };
  }

  /** Where reading starts in a file, and how many events too many that gives. */
  private async startIn(whole: StreamInput, file: OpenFile): Promise<{ source: StreamInput; surplus: number }> {
    if (whole.settings.joiner) whole.settings.joiner.mayHaveCri ||= !file.isCuttable;
    const { start, surplus } = (await this.lastEvents?.locate(whole, file)) ?? { start: 0, surplus: 0 };
    if (start === 0) return { source: whole, surplus };
    // A line that the last generation left unfinished ends in the part that is skipped.
    whole.settings.joiner?.takeRest();
    return { source: { ...whole, input: { ...whole.input, startsAt: start }, framing: file.framing }, surplus };
  }

  /** Describes how to read a followed file. All the generations of a log share one joiner. */
  followedSource(entry: Entry): StreamInput {
    const { input, format, log } = entry;
    const joiner = this.joiners.get(log) ?? new Joiner(this.settings.maxLine);
    this.joiners.set(log, joiner);
    // The follower notes its place after each read, so it cannot leave rows with other threads.
    const settings = { ...this.settingsFor(entry, joiner), rewriteBlock: undefined };
    return { input, format, settings };
  }

  /** Prepares to follow a file. Returns undefined if it cannot be opened, which `read` will report. */
  async readingOf(entry: Entry): Promise<FollowedLog | undefined> {
    const whole = this.followedSource(entry);
    const opened = await this.opened(entry).catch(() => undefined);
    entry.opening = undefined;
    if (!opened) return undefined;
    try {
      if (opened.kind !== 'ranges') return new FollowedLog(whole, `${entry.log}`);
      const { source, surplus } = await this.startIn(whole, opened);
      const { lastEvents } = this;
      return new FollowedLog(source, `${entry.log}`, lastEvents && ((pieces) => lastEvents.after(surplus, pieces)));
    } finally {
      this.release(opened);
    }
  }

  private opened(entry: Entry): Promise<Opened> {
    entry.opening ??= openInput(entry.spec, entry.stats, this.settings.heap, entry.format).then((opened) => {
      this.open.add(opened);
      if (this.closed.aborted) this.release(opened);
      return opened;
    });
    return entry.opening;
  }

  private release(opened: Opened): void {
    if (!this.open.delete(opened)) return;
    if (opened.kind === 'ranges') opened.close();
    else opened.chunks.close();
  }

  close(): void {
    for (const opened of this.open) this.release(opened);
    this.index?.close();
  }
}
