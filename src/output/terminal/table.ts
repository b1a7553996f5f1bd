import type { ChalkInstance } from 'chalk';
import { checkColumnCount } from '../../core/columns.js';
import { UsageError } from '../../core/errors.js';
import { type Cells, readCells } from './cells.js';
import { note } from './colour.js';
import { COLUMN_GAP, fitColumns, TableColumn, totalWidth } from './columns.js';
import { countText, ELLIPSIS, joinLines, widthOf } from './text.js';

export interface TableOptions {
  /** The query's own column names, for their order and for a header over no rows. */
  readonly columns?: readonly string[];
  readonly width?: number;
  readonly height?: number;
  readonly chalk: ChalkInstance;
}

interface TableLayout {
  readonly shown: readonly { readonly column: TableColumn; readonly width: number }[];
  readonly leftOut: readonly TableColumn[];
  /** Whether a cell that is wider than its column is cut. */
  readonly cuts: boolean;
}

// In a long table that may not cut, a huge cell pushes its own row out of line instead of padding every other.
const PADDING_PER_COLUMN = 1 << 24;
const ALWAYS_ALIGNED_WIDTH = 64;
const LARGEST_TABLE = 500_000_000;
const LEAST_HEIGHT_WITH_RULE = 5;
const MOST_STREAMED_COLUMNS = 1000;
const ROOM_TO_GROW = 1.25;

/** The columns met so far. */
class ColumnSet {
  readonly byName = new Map<string, TableColumn>();

  constructor(private readonly named: readonly string[] = []) {
    for (const name of named) this.columnFor(name);
  }

  measure(row: Cells): void {
    for (const [name, cell] of row) this.columnFor(name).measure(cell);
  }

  layOut(room: number | undefined, rowCount: number): TableLayout {
    const columns = this.inOrder();
    const mostPadding = Math.max(ALWAYS_ALIGNED_WIDTH, Math.floor(PADDING_PER_COLUMN / (rowCount + 1)));
    const widths =
      room === undefined ? columns.map(({ width }) => Math.min(width, mostPadding)) : fitColumns(columns, room);
    const shown = widths.map((width, at) => ({ column: columns[at], width }));
    return { shown, leftOut: columns.slice(shown.length), cuts: room !== undefined };
  }

  columnFor(name: string): TableColumn {
    let column = this.byName.get(name);
    if (!column) {
      column = new TableColumn(name);
      this.byName.set(name, column);
    }
    return column;
  }

  /** A named column that holds objects gives its place to their members, as `req` does to `req.method`. */
  inOrder(): TableColumn[] {
    const members = new Map(this.named.map((name): [string, TableColumn[]] => [name, []]));
    const others: TableColumn[] = [];
    for (const [name, column] of this.byName) {
      if (members.has(name)) continue;
      const parent = this.named.find((named) => name.startsWith(`${named}.`));
      ((parent !== undefined && members.get(parent)) || others).push(column);
    }
    const named = [...members].flatMap(([name, children]) => {
      const own = this.columnFor(name);
      return own.isEmpty && children.length > 0 ? children : [own, ...children];
    });
    return named.concat(others);
  }
}

/** The rows of a table in batches, so that a large one need never be held as strings all at once. */
export type Batches = () => Iterable<readonly string[]>;

function measured(batches: Batches, named: readonly string[] | undefined): { columns: ColumnSet; rowCount: number } {
  const columns = new ColumnSet(named);
  let rowCount = 0;
  for (const lines of batches()) {
    for (const line of lines) {
      columns.measure(readCells(line));
      checkColumnCount(columns.byName.size);
    }
    rowCount += lines.length;
  }
  return { columns, rowCount };
}

/** The columns that a table of these rows has, in order. */
export function columnNames(batches: Batches, named: readonly string[] | undefined): string[] {
  const columns = new ColumnSet(named);
  for (const lines of batches()) {
    for (const line of lines) {
      for (const name of readCells(line).keys()) columns.columnFor(name).isEmpty = false;
      checkColumnCount(columns.byName.size);
    }
  }
  return columns.inOrder().map(({ name }) => name);
}

/** Goes through the batches twice: to measure the columns, and then to draw. Yields the lines of each batch. */
export function* drawTable(batches: Batches, options: TableOptions, rowsLeftOut = 0): Generator<string[]> {
  const { chalk } = options;
  const { columns, rowCount } = measured(batches, options.columns);
  const layout = columns.layOut(options.width, rowCount);
  if (layout.shown.length === 0) {
    if (rowCount + rowsLeftOut > 0) yield [note(countText(rowCount + rowsLeftOut, 'empty row'), options)];
    return;
  }
  if (rowCount * totalWidth(layout.shown.map(({ width }) => width)) > LARGEST_TABLE) {
    throw new UsageError('the result is too large for a table', 'select fewer columns, add a limit, or use -o csv');
  }
  yield drawHeader(layout, chalk).slice(0, headerHeightOf(options));
  for (const lines of batches()) yield lines.map((line) => drawRow(readCells(line), layout, chalk));
  yield drawOmissions(rowsLeftOut, layout, options);
}

function headerHeightOf({ height = Number.POSITIVE_INFINITY }: TableOptions): number {
  return Math.min(height - 1, height < LEAST_HEIGHT_WITH_RULE ? 1 : 2);
}

/** Rows as a table whose every line ends in a newline. It cuts only to meet `width` or `height`, and says where. */
export function renderTable(lines: readonly string[], options: TableOptions): string {
  const { height = Number.POSITIVE_INFINITY } = options;
  if (height < 1) return '';
  const draw = (rowCount: number) => {
    const shown = lines.slice(0, rowCount);
    return [...drawTable(() => [shown], options, lines.length - shown.length)].flat();
  };
  const room = height - headerHeightOf(options);
  const drawn = draw(room);
  return joinLines(drawn.length <= height ? drawn : draw(room - 1));
}

/** A table that is written as its rows arrive. The header comes again whenever the columns change. */
export class StreamingTable {
  private columns: ColumnSet;
  private shape = '';
  private leftOutCount = 0;

  constructor(private readonly options: TableOptions) {
    this.columns = new ColumnSet(options.columns);
  }

  /** The text to append for these rows. */
  add(lines: readonly string[]): string {
    if (lines.length === 0) return '';
    const { chalk, width } = this.options;
    const rows = this.read(lines);
    const layout = this.columns.layOut(width, rows.length);
    const shape = layout.shown.map(({ column, width }) => `${column.title} ${width}`).join('\n');
    const header = shape === this.shape ? [] : [...(this.shape ? [''] : []), ...drawHeader(layout, chalk)];
    const omissions = layout.leftOut.length === this.leftOutCount ? [] : drawOmissions(0, layout, this.options);
    const body = rows.map((row) => drawRow(row, layout, chalk));
    this.shape = shape;
    this.leftOutCount = layout.leftOut.length;
    return joinLines(header.concat(body, omissions));
  }

  private read(lines: readonly string[]): Cells[] {
    // The columns are reset past a limit, because new keys may never stop coming, as when the keys are ids.
    if (this.columns.byName.size > MOST_STREAMED_COLUMNS) this.columns = new ColumnSet(this.options.columns);
    const before = Array.from(this.columns.byName.values(), (column) => ({ ...column, column }));
    const rows = lines.map(readCells);
    for (const row of rows) this.columns.measure(row);
    // Text that has grown once will grow again; spare room saves a header for every extra character.
    for (const { column, width, isEmpty } of before) {
      if (!isEmpty && !column.isNumeric && column.width > width) column.width = Math.ceil(column.width * ROOM_TO_GROW);
    }
    return rows;
  }
}

function drawHeader({ shown, cuts }: TableLayout, chalk: ChalkInstance): string[] {
  const titles = shown.map(({ column, width }) =>
    column.drawTitle(cuts ? width : Math.max(width, widthOf(column.title)), chalk),
  );
  return [titles.join(COLUMN_GAP), chalk.dim(shown.map(({ width }) => '─'.repeat(width)).join(COLUMN_GAP))];
}

function drawRow(row: Cells, { shown, cuts }: TableLayout, chalk: ChalkInstance): string {
  return shown
    .map(({ column, width }) => column.drawCell(row.get(column.name), width, chalk, cuts ? width : column.width))
    .join(COLUMN_GAP);
}

function drawOmissions(rowCount: number, { leftOut }: TableLayout, options: TableOptions): string[] {
  const parts = rowCount > 0 ? [countText(rowCount, 'more row')] : [];
  if (leftOut.length > 0) {
    parts.push(`${countText(leftOut.length, 'more column')}: ${leftOut.map(({ title }) => title).join(', ')}`);
  }
  return parts.length > 0 ? [note(`${ELLIPSIS} ${parts.join(', ')}`, options)] : [];
}
