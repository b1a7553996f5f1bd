// Reads a log that is a table. Its directives name the columns, and may name others at any line.

import { isUtf8 } from 'node:buffer';
import { CR, LF } from '../../core/ascii.js';
import { counted, RunError } from '../../core/errors.js';
import { PLAIN_NUMBER } from '../../core/number.js';
import {
  BOOLEAN_CELLS,
  LIST_CELLS,
  NUMBER_CELLS,
  TEXT_CELLS,
  TIME_CELLS,
  UNTYPED_CELLS,
} from '../../kernel/formats/layout.js';
import { type Head, type PieceReceiver, type SplitSettings, tooLong } from '../format.js';
import { afterFirstLineEnd, afterLastLineEnd } from '../lines/line-ends.js';
import { Rewriter } from '../rewriter.js';
import { storeColumns } from './block.js';
import { namesOf } from './header.js';
import { type CellType, LOG_DIALECTS, type LogDialect, ZEEK_TYPES } from './log-dialects.js';
import { rowAt, spellsNumber } from './parser.js';

/** A dialect must show within this many bytes. */
const HEADER_BYTES = 4096;
const BEFORE_HEADER = /^(?:\xef\xbb\xbf|\s)*/;
const LIST_TYPE = /^(?:set|vector|table)\[(.*)\]$/;
const CELL_KINDS = { untyped: UNTYPED_CELLS, text: TEXT_CELLS, number: NUMBER_CELLS, boolean: BOOLEAN_CELLS };
const QUOTED_CELL = /(?:^|[ \t,])"/;

/** The dialect that an input starts with, 'none', or undefined if more input is needed to decide. */
export function dialectOf({ bytes, more }: Head): LogDialect | 'none' | undefined {
  const text = bytes.toString('latin1', 0, HEADER_BYTES).replace(BEFORE_HEADER, '');
  if (!/^[#a-z2]/.test(text)) return 'none';
  if (more !== 'never' && bytes.length < HEADER_BYTES) {
    // A stream that has gone quiet is kept waiting only in what is clearly a header.
    const mayWait = more === 'soon' || /^#(?:Software|Version|Date):/.test(text);
    if (mayWait && !/^(?:#.*[\r\n]+)*(?:[^#\r\n]|#[Ff]ields).*[\r\n]/.test(text)) return undefined;
  }
  return Object.values<LogDialect>(LOG_DIALECTS).find(({ start }) => start.test(text)) ?? 'none';
}

interface Column {
  readonly index: number;
  /** The JSON before the value, such as `,"name":`. */
  readonly label: string;
  readonly type: CellType;
  readonly isList: boolean;
  /** In the column of the time of day, the index of the date's column. Otherwise -1. */
  readonly date: number;
}

interface Columns {
  readonly width: number;
  readonly wanted: readonly Column[];
  readonly delimiter: string;
  /** The address of the kernel's copy, or 0 if the kernel cannot read these rows. */
  readonly address: number;
}

export class LogTableSplitter extends Rewriter {
  /** The directives so far, by their names in lower case. */
  private readonly stated: Map<string, string>;
  /** They are worked out at the first row after a directive. */
  private columns: Columns | undefined;

  constructor(
    settings: SplitSettings,
    emit: PieceReceiver,
    private readonly dialect: LogDialect,
    /** Whether each event also has its row as `text`. */
    private readonly keepsText: boolean,
  ) {
    // Rows count as documents, since the lines that are made of them are not the input's own.
    super(settings, emit, true);
    this.stated = new Map(Object.entries(dialect.defaults));
  }

  protected finish(): void {
    this.forgetColumns();
  }

  private forgetColumns(): void {
    if (this.columns?.address) this.heap.kernel.release(this.columns.address);
    this.columns = undefined;
  }

  protected step(bytes: Buffer, isLast: boolean): boolean {
    const end = this.at + afterLastLineEnd(bytes.subarray(this.at));
    do {
      if (!this.takePlainRows(end) && !this.takeLine(bytes, isLast)) return false;
      this.emitIfFull();
    } while (this.at < end);
    return true;
  }

  private takePlainRows(end: number): boolean {
    if (!this.columns?.address || end - this.at > this.settings.maxLine) return false;
    const { address, width, delimiter } = this.columns;
    const copy = (cursor: number, out: number) =>
      this.heap.kernel.copyLogRows(cursor, out, address, width, delimiter.charCodeAt(0));
    const copied = this.copyRecords(copy, end, false);
    return copied > 0 && this.movePastRecords(copied);
  }

  private takeLine(bytes: Buffer, isLast: boolean): boolean {
    const { at } = this;
    const { maxLine } = this.settings;
    const lineLength = afterFirstLineEnd(bytes.subarray(at));
    if ((lineLength || bytes.length - at) > maxLine) {
      this.emitRecords();
      throw new RunError(`line ${this.line} is ${tooLong(maxLine)}`);
    }
    if (lineLength === 0 && !isLast) return false;
    const end = lineLength === 0 ? bytes.length : at + lineLength;
    let last = end;
    while (last > at && (bytes[last - 1] === LF || bytes[last - 1] === CR)) last--;
    const written = bytes.toString('utf8', at, last);
    // IIS fills the rest of a block with NULs when it stops abruptly.
    const line = written.replace(/^[\0\ufeff]+/, '');
    if (line.trim() === '' || this.takeDirective(line)) return this.moveTo(end);
    const cause = this.takeRow(line);
    if (cause === undefined) this.movePastRecords(end);
    else {
      const report = { cause, line: this.line };
      this.moveTo(end);
      this.addBadLines(at, report, 1, last === end ? '\n' : '');
    }
    return true;
  }

  private takeDirective(line: string): boolean {
    const found = this.dialect.directive.exec(line);
    if (!found) return false;
    const name = found[1].toLowerCase() || (line.startsWith('#') ? 'remark' : 'fields');
    if (name === 'fields') this.stated.delete('types');
    this.stated.set(name, name === 'fields' || name === 'types' ? found[2].trim() : this.unescaped(found[2]));
    this.forgetColumns();
    return true;
  }

  private columnsOf(fields: string, firstRow: string): Columns {
    const delimiter = this.stated.get('separator') || (/[\t,]/.exec(fields)?.[0] ?? ' ');
    const { names } = namesOf(fields.split(delimiter === ' ' ? / +/ : delimiter));
    const types = this.stated.get('types')?.split(delimiter);
    const isUnder = (name: string, key: string) => name === key || name.startsWith(`${key}.`);
    const keys = [...(this.settings.wantedKeys ?? [])];
    // If the query names a key that is no column, all columns are kept, so that a hint can suggest one of them.
    const keepsAll = !this.settings.wantedKeys || keys.some((key) => !names.some((name) => isUnder(name, key)));
    const wanted = names.flatMap((name, index): Column | [] => {
      if (!keepsAll && !keys.some((key) => isUnder(name, key))) return [];
      const element = LIST_TYPE.exec(types?.[index] ?? '')?.[1];
      const untyped = this.dialect.numbers?.test(name) ? 'number' : 'untyped';
      const type = types?.[index] ? (ZEEK_TYPES[element ?? types[index]] ?? 'text') : untyped;
      const date = name === 'time' && !types ? names.indexOf('date') : -1;
      return { index, label: `,${JSON.stringify(name)}:`, type, isList: element !== undefined, date };
    });
    // CloudFront parts its names by spaces, and its cells by tabs.
    const columns = {
      width: names.length,
      wanted,
      delimiter: delimiter === ' ' && firstRow.includes('\t') ? '\t' : delimiter,
    };
    return { ...columns, address: this.isUsual(columns.delimiter) ? this.stored(columns) : 0 };
  }

  /** The kernel knows only the usual delimiters, marks for no value, and zone. */
  private isUsual(delimiter: string): boolean {
    const { stated } = this;
    const hasUsualMarks = stated.get('unset_field') === '-' && (stated.get('empty_field') ?? '(empty)') === '(empty)';
    return hasUsualMarks && /^[ \t,]$/.test(delimiter) && !stated.has('time format') && !this.keepsText;
  }

  private stored({ width, wanted, delimiter }: Omit<Columns, 'address'>): number {
    const [labels, marks] = [Array<string>(width).fill(''), Array<number>(width).fill(UNTYPED_CELLS)];
    for (const { index, label, type, isList, date } of wanted) {
      labels[index] = label;
      marks[index] = isList ? LIST_CELLS : date >= 0 ? TIME_CELLS + date : CELL_KINDS[type];
    }
    return storeColumns(this.heap, { delimiter, labels, marks, headerStart: '' });
  }

  /** Writes a row as JSON, or returns why it cannot be read. */
  private takeRow(line: string): string | undefined {
    const fields = this.stated.get('fields');
    if (fields === undefined) return 'no line before it names the columns';
    this.columns ??= this.columnsOf(fields, line);
    const { width, wanted } = this.columns;
    const cells = this.cellsOf(line, this.columns);
    if (cells.length !== width) return `a ragged row: it has ${counted(cells.length, 'cell')}, and the header ${width}`;
    const unset = this.stated.get('unset_field');
    let members = '';
    for (const column of wanted) {
      let cell = cells[column.index];
      if (cell === unset || cell === '') continue;
      // W3C's times are in UTC. The Windows firewall says that its own are not.
      if (column.date >= 0 && /^\d{4}-\d\d-\d\d$/.test(cells[column.date]))
        cell = `${cells[column.date]}T${cell}${this.stated.get('time format') === 'Local' ? '' : 'Z'}`;
      members += column.label + (column.isList ? this.listJson(cell, column.type) : this.cellJson(cell, column.type));
    }
    if (this.keepsText && !wanted.some(({ label }) => label === ',"text":'))
      members += `,"text":${JSON.stringify(line)}`;
    this.out.appendText(`{${members.slice(1)}}\n`);
    return undefined;
  }

  private cellsOf(line: string, { width, delimiter }: Columns): readonly string[] {
    const row = delimiter === ' ' ? line.trim() : line;
    const cells = row.split(delimiter);
    if (!this.dialect.hasQuotes || !row.includes('"') || !QUOTED_CELL.test(row)) return cells;
    const bytes = Buffer.from(`${row}\n`);
    const unquoted = rowAt(bytes, 0, bytes.length, { delimiter, isPadded: false }, false)?.cells;
    // IIS does not quote, so a client can put a stray quote into a cell.
    return unquoted?.length === width ? unquoted : cells;
  }

  private listJson(cell: string, type: CellType): string {
    if (cell === this.stated.get('empty_field')) return '[]';
    const unset = this.stated.get('unset_field');
    const elements = cell.split(this.stated.get('set_separator') || ',');
    return `[${elements.map((element) => (element === unset ? 'null' : this.cellJson(element, type)))}]`;
  }

  private cellJson(cell: string, type: CellType): string {
    if (type === 'number' ? spellsNumber(cell) : type === 'untyped' && PLAIN_NUMBER.test(cell)) return cell;
    if (type === 'boolean' && (cell === 'T' || cell === 'F')) return `${cell === 'T'}`;
    return cell === this.stated.get('empty_field') ? '""' : JSON.stringify(this.unescaped(cell));
  }

  /** Bytes that are not UTF-8 keep their escapes, so that none is lost. */
  private unescaped(cell: string): string {
    if (!this.dialect.hasEscapes || !cell.includes('\\')) return cell;
    return cell.replace(/\\\\|(?:\\x[\da-f]{2})+/gi, (escapes) => {
      if (escapes === '\\\\') return '\\';
      const bytes = Buffer.from(escapes.replaceAll('\\x', ''), 'hex');
      return isUtf8(bytes) ? bytes.toString() : escapes;
    });
  }
}
