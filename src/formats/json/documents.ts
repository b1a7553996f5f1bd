// Rewrites multi-line JSON as one record a line, and reports what it has to leave out.

import { CLOSE_LIST, COMMA, CR, LF, OPEN_LIST, OPEN_OBJECT, RECORD_SEPARATOR, SPACE, TAB } from '../../core/ascii.js';
import { withoutColour } from '../../scan/prefix.js';
import type { BadLinesCause } from '../bad-lines.js';
import { type PieceReceiver, type SplitSettings, type Splitter, tooLong } from '../format.js';
import { afterFirstLineEnd } from '../lines/line-ends.js';
import { Rewriter } from '../rewriter.js';
import {
  bracketsEnd,
  causeOf,
  findResume,
  goesOnAt,
  isCutAt,
  lastLineEnd,
  lineEndAt,
  type Margin,
  marginAt,
  resumePattern,
  withComma,
} from './recovery.js';
import { firstKeyAt, nextRecord } from './resync.js';
import { type Extent, extentAt } from './value-extent.js';

const BETWEEN_RECORDS = [SPACE, LF, COMMA, CR, TAB, 0, RECORD_SEPARATOR];

export class DocumentSplitter extends Rewriter {
  protected isInArray = false;
  private hasStarted = false;
  /** The margin of the first record in the current array, or of the first one outside an array. */
  protected margin: Margin | undefined;
  /** The first key of the first valid record. After damage, it helps to recognise the next record. */
  private firstKey: string | undefined;
  protected isFirstRecord = true;
  /** This is set while damaged text is skipped. `resume` matches its end, and `report` is its unsent message. */
  protected skipping: { readonly resume: RegExp; report?: BadLinesCause } | undefined;

  constructor(
    settings: SplitSettings,
    emit: PieceReceiver,
    /** Whether a line of other text between the records is handed on, to be an event. */
    private readonly takesText: boolean,
  ) {
    super(settings, emit, true);
  }

  protected finish(): void {
    if (this.isInArray)
      this.emit({ kind: 'bad lines', cause: 'cut off before the array ends', line: this.line, lines: 1 });
  }

  /** Consumes one token, a run of records or some damaged text. Returns false if that needs more input. */
  protected step(bytes: Buffer, isLast: boolean): boolean {
    if (this.skipping) return this.skipBadLines(this.skipping, bytes, isLast);
    const start = afterSeparators(bytes, this.at);
    if (start > this.at) return this.moveTo(start);
    const first = bytes[start];
    if (first === OPEN_OBJECT) return this.takeRecords(bytes) || this.skipInvalid(bytes, isLast);
    if (first === CLOSE_LIST && this.isInArray) return this.takeBracket();
    if (first === OPEN_LIST && !this.isInArray) {
      const inside = afterSeparators(bytes, start + 1);
      if (inside === bytes.length && !isLast) return false;
      // After the first record, a `[` that no `{` or `]` follows is probably text, as in `[INFO] started`.
      const opensArray = this.hasStarted || this.takesText ? /^[{\]]?$/ : /^[{\]"[\dtfn-]?$/;
      if (opensArray.test(bytes.toString('latin1', inside, inside + 1))) return this.takeBracket();
    }
    return (
      (this.takesText && !this.isInArray ? this.takeText(bytes, isLast) : undefined) ?? this.skipInvalid(bytes, isLast)
    );
  }

  /** Copies a line of text to the output. Returns false if it is incomplete, and undefined if it is too long. */
  private takeText(bytes: Buffer, isLast: boolean): boolean | undefined {
    const length = afterFirstLineEnd(bytes.subarray(this.at)) || bytes.length - this.at;
    const end = this.at + length;
    if (length > this.settings.maxLine) return undefined;
    if (!isLast && bytes[end - 1] !== LF && bytes[end - 1] !== CR) return false;
    const margin = marginAt(bytes, this.at);
    this.out.appendBytes(bytes.subarray(this.at - (margin?.lead === '' ? margin.indent : 0), end));
    if (bytes[end - 1] !== LF) this.out.appendByte(LF);
    return this.movePastRecords(end);
  }

  private takeBracket(): true {
    this.isInArray = !this.isInArray;
    this.isFirstRecord = true;
    this.margin = undefined;
    return this.moveTo(this.at + 1);
  }

  private takeRecords(bytes: Buffer): boolean {
    const { maxLine } = this.settings;
    if (this.isFirstRecord) this.margin = marginAt(bytes, this.at);
    this.isFirstRecord = false;
    const mayBeTooLong = bytes.length - this.at > maxLine;
    if (mayBeTooLong && this.valueAt(this.at).stop - this.at > maxLine) return false;
    const end = this.copyDocuments(bytes, mayBeTooLong);
    if (end === 0) return false;
    if (!this.hasStarted) this.firstKey = firstKeyAt(this.text.view(), this.at);
    this.hasStarted = true;
    return this.movePastRecords(end);
  }

  /** Writes the records from `at` on. Returns where they end, or 0 if the first is not valid. */
  protected copyDocuments(bytes: Buffer, isOnlyOne: boolean): number {
    return this.copyRecords(this.heap.kernel.copyDocuments, bytes.length, isOnlyOne);
  }

  protected valueAt(start: number): Extent {
    return extentAt(this.heap, this.text.start, start);
  }

  /** Starts to skip text that is not a valid object. Returns false if more input may still complete it. */
  private skipInvalid(bytes: Buffer, isLast: boolean): boolean {
    const { at, line } = this;
    const { maxLine } = this.settings;
    const { isValid, stop } = this.valueAt(at);
    const isObject = bytes[at] === OPEN_OBJECT;
    const mayWait = !isLast && bytes.length - at <= maxLine;
    const isCut = !(isValid && isObject) && isCutAt(bytes, stop);
    if (isCut && mayWait) return false;
    const marginHere = marginAt(bytes, at);
    const margin = isObject ? marginHere : undefined;
    const isTooLong = (isCut ? bytes.length : stop) - at > maxLine;
    const sharesLine = this.isInArray && (marginHere?.lead.startsWith('[') ?? true);
    const next = sharesLine && !isValid && !isCut && !isTooLong ? this.nextOnLine(bytes, isLast) : undefined;
    if (next === 'awaited') return false;
    // Among records that share a line, only their brackets show where the next one starts.
    const needsBalance = isObject && typeof next !== 'number';
    const valueEnd = isValid && (isObject || this.isInArray) ? stop : needsBalance ? bracketsEnd(bytes, at) : undefined;
    const balanced = valueEnd === undefined ? undefined : withComma(bytes, valueEnd);
    const isRefuted = next === 'none' && balanced !== undefined && goesOnAt(bytes, balanced);
    const end = typeof next === 'number' ? bytes.lastIndexOf(COMMA, next) : isRefuted ? undefined : balanced;
    if (end === bytes.length && mayWait) return false;
    const cause = isTooLong ? tooLong(maxLine) : causeOf(bytes, at, stop, isValid);
    const advice = isObject || isTooLong || this.isInArray ? '' : '; --text keeps such lines';
    const report = { cause: cause + advice, line, isTooLong };
    if (end !== undefined && end < bytes.length && (isValid || margin?.lead !== ''))
      this.skipTo(bytes, end, true, report);
    else {
      // One line may hold a whole array, so the count of bad lines would hide how much is lost.
      if (this.isInArray && !isCut && !marginAt(bytes, at)) report.cause += '; the rest of the line is skipped';
      this.skipping = { resume: resumePattern(margin ?? this.margin, this.isInArray, this.takesText), report };
    }
    return true;
  }

  private nextOnLine(bytes: Buffer, isLast: boolean): ReturnType<typeof nextRecord> {
    const horizon = this.at + this.settings.maxLine + 1;
    return nextRecord({
      bytes: bytes.subarray(0, horizon),
      start: this.at,
      rest: bytes.length >= horizon ? 'tooFar' : isLast ? 'none' : 'awaited',
      usualKey: this.firstKey,
      valueAt: (start) => this.valueAt(start),
    });
  }

  private skipBadLines(
    { resume, report }: { resume: RegExp; report?: BadLinesCause },
    bytes: Buffer,
    isLast: boolean,
  ): boolean {
    const { at, isEnd } = findResume(resume, bytes, this.at, isLast);
    const end = isEnd ? lastLineEnd(bytes, this.at, at) : at;
    if (!isEnd && end <= this.at) return false;
    this.skipTo(bytes, end, isEnd, report);
    this.skipping = isEnd ? undefined : { resume };
    // The skipped text may hold the array's `]`. If it does not, its own message has already reported the cut.
    if (isEnd && (at === bytes.length || bytes[at] === OPEN_LIST)) this.isInArray = false;
    return true;
  }

  /** Long damaged text is emitted in parts, and only the first part has the `report`. */
  private skipTo(bytes: Buffer, end: number, isEnd: boolean, report: BadLinesCause | undefined): void {
    const margin = report && marginAt(bytes, this.at);
    const start = this.at - (margin?.lead === '' ? margin.indent : 0);
    const firstLine = this.line;
    this.moveTo(end);
    this.addBadLines(start, report ?? {}, this.line - firstLine + (report ? 1 : 0), isEnd ? lineEndAt(bytes, end) : '');
  }
}

export function afterSeparators(bytes: Buffer, from: number): number {
  let at = from;
  for (;;) {
    if (BETWEEN_RECORDS.includes(bytes[at])) at++;
    else if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
    else return at;
  }
}

const ESCAPE = 0x1b;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape byte
const CUT_COLOUR = /\x1b(?:\[[\d;]{0,64})?$/;

/** Removes colour codes from the input, even a code that is split between two reads. */
export function withoutColours(splitter: Splitter): Splitter {
  let cut = '';
  return {
    push(bytes) {
      if (cut === '' && !bytes.includes(ESCAPE)) return splitter.push(bytes);
      const text = cut + bytes.toString('latin1');
      cut = CUT_COLOUR.exec(text)?.[0] ?? '';
      splitter.push(Buffer.from(withoutColour(text.slice(0, text.length - cut.length)), 'latin1'));
    },
    flush: () => splitter.flush(),
    end() {
      splitter.push(Buffer.from(cut, 'latin1'));
      splitter.end();
    },
  };
}
