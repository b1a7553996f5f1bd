// Reads JSON that holds batches. It steps into a batch's lists as they stream in, so only a record must fit in memory.

import { CLOSE_LIST, CLOSE_OBJECT, COMMA, OPEN_LIST, OPEN_OBJECT } from '../../core/ascii.js';
import type { BatchKind, BatchLevel } from '../../core/batch-kinds.js';
import { parseJson, toJson } from '../../core/json.js';
import { type PieceReceiver, type SplitSettings, tooLong } from '../format.js';
import { batchAt, isAwaited, type JsonText, memberAt, membersFrom } from './batch-detection.js';
import { afterSeparators, DocumentSplitter } from './documents.js';
import { plainRecord, plainShared } from './otlp.js';
import { marginAt } from './recovery.js';
import { afterSpace } from './resync.js';

/** An object of a batch that reading has entered. */
interface OpenObject {
  readonly level: BatchLevel;
  place: 'before list' | 'in list' | 'after list';
  /** The JSON of the value that its records share, once that is known. */
  shared?: string;
}

export class BatchSplitter extends DocumentSplitter {
  private kind: BatchKind | undefined;
  /** The outermost comes first. It is empty between batches. */
  private open: OpenObject[] = [];
  /** Whether the batch is itself an element of an array. */
  private isBatchInArray = false;

  constructor(
    settings: SplitSettings,
    emit: PieceReceiver,
    takesText: boolean,
    private readonly kinds: readonly BatchKind[],
  ) {
    super(settings, emit, takesText);
  }

  protected override finish(): void {
    if (this.open.length === 0) super.finish();
    else this.emit({ kind: 'bad lines', cause: 'cut off before the batch ends', line: this.line, lines: 1 });
  }

  protected override step(bytes: Buffer, isLast: boolean): boolean {
    if (this.skipping) {
      const hasMoved = super.step(bytes, isLast);
      // Skipping has run to the end of the input, or to another array.
      if (this.open.length > 0 && !this.isInArray) this.open = [];
      return hasMoved;
    }
    const at = afterSeparators(bytes, this.at);
    if (at > this.at) return this.moveTo(at);
    const text: JsonText = { bytes, isLast, valueAt: (start) => this.valueAt(start) };
    const inner = this.open.at(-1);
    if (bytes[at] === OPEN_OBJECT) return this.takeObject(text, inner);
    if (inner && inner.place !== 'in list') return this.takeMember(text, inner);
    if (!inner || bytes[at] !== CLOSE_LIST) return super.step(bytes, isLast);
    inner.place = 'after list';
    return this.moveTo(at + 1);
  }

  private takeObject(text: JsonText, inner: OpenObject | undefined): boolean {
    const { at } = this;
    const batch = batchAt(text, at, this.kinds);
    if (batch === 'awaited') return false;
    const isAtLeft = (margin = marginAt(text.bytes, at)) => margin?.indent === 0 && margin.lead === '';
    // An object at the far left is no longer part of a batch whose records stood elsewhere.
    const hasLeft = () => !this.isFirstRecord && !(this.margin && isAtLeft(this.margin)) && isAtLeft();
    if (inner && (batch || inner.place !== 'in list' || hasLeft())) return this.leaveCutBatch();
    if (batch) {
      this.kind = batch.kind;
      this.isBatchInArray = this.isInArray;
      this.isInArray = true;
    }
    const level = batch || inner ? this.kind?.levels[this.open.length] : undefined;
    if (!level) return super.step(text.bytes, text.isLast);
    this.open.push({ level, place: 'before list' });
    return this.moveTo(at + 1);
  }

  private leaveCutBatch(): true {
    this.addBadLines(this.at, { cause: 'the batch before this is cut off', line: this.line }, 1);
    this.leaveBatch();
    return true;
  }

  private leaveBatch(): void {
    this.open = [];
    this.isInArray = this.isBatchInArray;
    this.isFirstRecord = true;
  }

  private takeMember(text: JsonText, inner: OpenObject): boolean {
    const { bytes, isLast } = text;
    const { at } = this;
    const { maxLine } = this.settings;
    if (bytes[at] === CLOSE_OBJECT) {
      this.open.pop();
      if (this.open.length === 0) this.leaveBatch();
      return this.moveTo(at + 1);
    }
    const member = memberAt(text, at);
    if (isAwaited(text, at, maxLine)) return false;
    if (!isLast && (member?.start ?? afterSpace(bytes, text.valueAt(at).stop)) === bytes.length) return false;
    if (member?.key === inner.level.list && bytes[member.start] === OPEN_LIST)
      return this.enterList(text, inner, member.start);
    if (member && isAwaited(text, member.start, maxLine)) return false;
    const value = member && text.valueAt(member.start);
    // The wrapper has nothing but its list, so a further member is reported.
    if (!member || !value?.isValid || this.open.length === 1) {
      this.leaveBatch();
      return super.step(bytes, isLast);
    }
    if (value.stop === bytes.length && !isLast) return false;
    if (member.key === inner.level.shared) {
      if (inner.place === 'after list' && inner.shared === undefined)
        this.emit({
          kind: 'note',
          message: `records lack their ${member.key}, which follows a list ${tooLong(maxLine)}`,
        });
      inner.shared = this.sharedAt(text, member.key, member.start);
    }
    return this.moveTo(value.stop);
  }

  private enterList(text: JsonText, inner: OpenObject, start: number): boolean {
    const { shared } = inner.level;
    // Where keys are sorted, `scope` follows `logRecords`, so the rest of the object is searched first.
    if (shared && inner.shared === undefined) {
      const { bytes, isLast } = text;
      const { maxLine } = this.settings;
      let last = start;
      for (const member of membersFrom(text, this.at)) {
        last = member.start;
        if (member.key === shared && last - start <= maxLine) inner.shared = this.sharedAt(text, shared, last);
      }
      const mayWait = !isLast && bytes.length - start <= maxLine;
      const next = afterSpace(bytes, text.valueAt(last).stop);
      const isOpen = next === bytes.length || bytes[next] === COMMA || isAwaited(text, last, maxLine);
      if (inner.shared === undefined && mayWait && isOpen) return false;
    }
    inner.place = 'in list';
    this.isFirstRecord = true;
    return this.moveTo(start + 1);
  }

  private sharedAt({ bytes, valueAt }: JsonText, key: string, start: number): string | undefined {
    const { isValid, stop } = valueAt(start);
    return isValid ? toJson(plainShared(key, parseJson(bytes.toString('utf8', start, stop)))) : undefined;
  }

  /** Any object may be the next batch, so they are copied one by one. */
  protected override copyDocuments(bytes: Buffer): number {
    if (this.open.length === 0 || !this.kind?.isOtlp) return super.copyDocuments(bytes, true);
    const { isValid, stop } = this.valueAt(this.at);
    if (!isValid) return 0;
    let line = toJson(plainRecord(parseJson(bytes.toString('utf8', this.at, stop)))).slice(0, -1);
    for (const { level, shared = '{}' } of this.open) if (level.shared) line += `,"${level.shared}":${shared}`;
    this.out.appendText(`${line}}\n`);
    return stop;
  }
}
