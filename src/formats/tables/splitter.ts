// Reads a table from its start, and holds all that one row can change for later ones: the header and the decimal marks.

import { isUtf8 } from 'node:buffer';
import { LF } from '../../core/ascii.js';
import { counted, RunError } from '../../core/errors.js';
import { COLUMN_BYTES, COLUMN_MARK, NO_MARK, UNSETTLED } from '../../kernel/formats/layout.js';
import { LONGEST_HEAD, type PieceReceiver, type SplitSettings, tooLong } from '../format.js';
import { afterFirstLineEnd, afterLastLineEnd } from '../lines/line-ends.js';
import { LOOKBACK, Rewriter } from '../rewriter.js';
import { type BlockResult, storeColumns, type TableSchema } from './block.js';
import { DecimalSniffer, type Lookahead } from './decimal-sniffer.js';
import { readHeader, type TableHeader } from './header.js';
import { needsMark } from './numbers.js';
import { cellJson, rowAt, type TableRow, unpaddedNumber } from './parser.js';

const TOTAL_ROW = /[\r\n]"?(?:grand )?totals?:?"?[,;\t][^\r\n]*[\r\n][\r\n,;\t]*$/i;

export class TableSplitter extends Rewriter {
  /** The schema is undefined until the kernel can read rows. It is replaced whenever a decimal mark is settled. */
  schema: TableSchema | undefined;
  private header: TableHeader | undefined;
  /** `labels` are those of `TableSchema`, and `columns` is the address of the kernel's copy of the schema. */
  private labels: string[] = [];
  private columns = 0;
  private readonly sniffer = new DecimalSniffer();
  private isQuiet = false;
  private hasWarnedOfWait = false;
  private hasRepeatedHeader = false;

  constructor(
    settings: SplitSettings,
    emit: PieceReceiver,
    private readonly delimiters: readonly string[],
  ) {
    super(settings, emit, false);
  }

  override push(bytes: Buffer): void {
    this.sniffer.push(bytes);
    super.push(bytes);
  }

  /** Takes rows that another thread has rewritten. `read` gives a part of the input that they stand for. */
  pushRewritten({ output, bytes, lines }: BlockResult, read: (from: number, to: number) => Buffer): void {
    if (this.sniffer.wantsMore) this.sniffer.push(read(0, bytes));
    this.emitRewritten(output, bytes, lines, read(Math.max(0, bytes - LOOKBACK), bytes));
  }

  override flush(): void {
    this.isQuiet = true;
    super.flush();
    this.isQuiet = false;
  }

  override end(): void {
    if (this.heap.bytes[this.text.end - 1] !== LF) this.text.appendByte(LF);
    super.end();
  }

  protected finish(): void {
    if (TOTAL_ROW.test(this.text.view().toString('latin1')))
      this.emit({ kind: 'note', message: 'the last row looks like a total, and is read as an event like the others' });
    this.heap.kernel.release(this.columns);
  }

  protected step(bytes: Buffer, isLast: boolean): boolean {
    let end = this.at + afterLastLineEnd(bytes.subarray(this.at));
    const { header, settings } = this;
    const isOverLimit = bytes.length - this.at > settings.maxLine;
    if (end === this.at && isOverLimit) throw new RunError(`line ${this.line} is ${tooLong(settings.maxLine)}`);
    if (end === this.at) return false;
    const isText = isUtf8(bytes.subarray(this.at, end));
    if (!isText) end = this.endOfUtf8(bytes, end);
    if (!header)
      return this.takeHeader(bytes.subarray(0, end), isLast || !isText) || (!isText && this.refuseEncoding());
    const copy = (cursor: number, out: number) =>
      this.heap.kernel.copyRows(cursor, out, this.columns, this.labels.length, header.dialect.delimiter.charCodeAt(0));
    while (this.at < end) {
      const copied = header.dialect.isPadded ? 0 : this.copyRecords(copy, end, false);
      if (copied > 0) this.movePastRecords(copied);
      else {
        const mayGoOn = !isText || (!isLast && end - this.at <= settings.maxLine);
        const row = rowAt(bytes, this.at, end, header.dialect, mayGoOn);
        if (!row) return !isText && this.refuseEncoding();
        const more = isLast || !isText ? 'never' : this.isQuiet ? 'later' : 'soon';
        const { at, dropped } = this;
        const ahead = (): Lookahead => ({
          bytes: bytes.subarray(at, end),
          offset: dropped + at,
          more,
          maxLine: settings.maxLine,
        });
        this.holdsWholeRecords = !this.takeRow(row, header, ahead);
        if (this.holdsWholeRecords) return false;
      }
      this.emitIfFull();
    }
    return true;
  }

  /** Finds the first line that is not UTF-8, so that the rows before it can be emitted before the error. */
  private endOfUtf8(bytes: Buffer, end: number): number {
    for (let start = this.at; ; ) {
      const line = bytes.subarray(start, start + afterFirstLineEnd(bytes.subarray(start, end)));
      if (!isUtf8(line)) return start > this.at ? start : this.refuseEncoding();
      start += line.length;
    }
  }

  private refuseEncoding(): never {
    this.emitRecords();
    throw new RunError(
      `line ${this.line} is not UTF-8; save the file as CSV UTF-8, or convert it, as with: iconv -f CP1252 -t UTF-8`,
    );
  }

  private takeHeader(bytes: Buffer, isLast: boolean): boolean {
    // A live stream's first row should not wait for others.
    const hasRow = this.isQuiet && this.heap.kernel.countLineEnds(this.text.start, this.text.start + bytes.length) > 1;
    const header = readHeader(bytes, this.delimiters, !isLast && !hasRow && bytes.length < LONGEST_HEAD);
    if (header === undefined || header === 'empty') return false;
    this.header = header;
    const { wantedKeys } = this.settings;
    // If the query names a key that is no column, all columns are kept, so that a hint can suggest one of them.
    const wanted = wantedKeys && [...wantedKeys].every((key) => header.names.includes(key)) ? wantedKeys : undefined;
    this.labels = header.names.map((name) => (wanted?.has(name) === false ? '' : `,${JSON.stringify(name)}:`));
    const { delimiter } = header.dialect;
    const texts = header.cells.flatMap((cell) => cell.replaceAll(delimiter, '"').split('"'));
    const [headerStart] = (texts.find((text) => text !== '') ?? '').split(/[\r\n]/);
    const schema = { delimiter, labels: this.labels, marks: this.labels.map(() => UNSETTLED), headerStart };
    this.columns = storeColumns(this.heap, schema);
    if (!header.dialect.isPadded) this.schema = schema;
    for (const message of header.notes) this.emit({ kind: 'note', message });
    return this.moveTo(header.end);
  }

  /** Writes a row as JSON, or skips it. Returns false if a number in it cannot be read until more rows have come. */
  private takeRow({ cells, isBlank, end }: TableRow, header: TableHeader, ahead: () => Lookahead): boolean {
    const width = this.labels.length;
    if (!cells) return this.skipRow(end, 'a quote is not closed');
    if (isBlank) return this.moveTo(end);
    const isFilled = (cell: string) => cell !== '';
    // Empty cells at the end of the header or the row do not count, so `1,2` fits the header `a,b,`.
    if (header.cells.slice(cells.length).some(isFilled) || cells.slice(width).some(isFilled))
      return this.skipRow(end, `a ragged row: it has ${counted(cells.length, 'cell')}, and the header ${width}`);
    if (width > 1 && header.cells.every((cell, i) => cell === (cells[i] ?? '').replace(/^\ufeff"?|"$/g, ''))) {
      if (!this.hasRepeatedHeader)
        this.emit({ kind: 'note', message: `line ${this.line} repeats the header; such lines are skipped` });
      this.hasRepeatedHeader = true;
      return this.moveTo(end);
    }
    let members = '';
    for (const [i, written] of cells.entries()) {
      if (written === '' || this.labels[i] === '') continue;
      const cell = unpaddedNumber(written);
      const mark = this.markFor(cell, i, header, ahead);
      if (mark === undefined) return false;
      members += this.labels[i] + cellJson(cell, mark);
    }
    this.out.appendText(`{${members.slice(1)}}\n`);
    return this.movePastRecords(end);
  }

  /** The column's decimal mark, which is settled if this cell needs it. Undefined if that takes more rows. */
  private markFor(cell: string, column: number, header: TableHeader, ahead: () => Lookahead): number | undefined {
    const word = (this.columns + COLUMN_BYTES * column + COLUMN_MARK) >> 2;
    const known = this.heap.words[word];
    if (known >= NO_MARK || !needsMark(cell, known)) return known;
    const mark = this.sniffer.markOf(cell, column, header, ahead());
    if (typeof mark === 'number') {
      this.heap.words[word] = mark;
      if (mark !== known) this.schema &&= { ...this.schema, marks: this.schema.marks.with(column, mark) };
      return mark;
    }
    const doubt = `line ${this.line}: no row shows whether the point in ${JSON.stringify(header.names[column])} is decimal or groups thousands, from ${cell} on`;
    const remedy = 'say which mark is decimal with a first line decimal=. or decimal=,';
    if (mark === 'unclear') {
      this.emitRecords();
      throw new RunError(`${doubt}; ${remedy}`);
    }
    if (this.isQuiet && !this.hasWarnedOfWait) this.emit({ kind: 'note', message: `${doubt}, so rows wait for one` });
    this.hasWarnedOfWait ||= this.isQuiet;
    return undefined;
  }

  private skipRow(end: number, cause: string): true {
    const { at, line } = this;
    this.moveTo(end);
    this.addBadLines(at, { cause, line }, this.line - line);
    return true;
  }
}
