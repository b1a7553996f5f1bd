import { type Cells, drawableNumber } from './cells.js';
import type { ChartData, ChartOptions } from './chart-data.js';
import { splitAtZero } from './chart-data.js';
import { note, type Paint, seriesPaint } from './colour.js';
import { COLUMN_GAP, fitColumns, TableColumn, totalWidth } from './columns.js';
import { escapeControls } from './escape.js';
import { countText, ELLIPSIS, spaces } from './text.js';

export const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];
export const FULL_BLOCK = '█';
const RIGHT_HALF_BLOCK = '▐';
const SHORTEST_BAR = 8;
const LONGEST_BAR = 60;
const UNBOUNDED_BARS_WIDTH = 48;

/** A line for each row: its labels, then each measure's value and bar. Each measure has its own scale. */
export function drawBars(given: ChartData, options: ChartOptions): string[] {
  const data = labelled(given);
  const { height = Number.POSITIVE_INFINITY } = options;
  const drawn = drawRows(data, Math.max(0, height - 1), options);
  return drawn.length <= height ? drawn : drawRows(data, Math.max(0, height - 2), options);
}

// Without keys, one row's measures (p50, p90, p99) are compared with each other, and many rows are numbered.
function labelled(data: ChartData): ChartData {
  const { rows, labels, measures } = data;
  if (labels.length > 0) return data;
  if (rows.length > 1) {
    const label = measures.includes('#') ? '' : '#';
    return { ...data, labels: [label], rows: rows.map((row, at) => new Map(row).set(label, String(at + 1))) };
  }
  const asRow = (name: string) =>
    new Map(Object.entries({ column: JSON.stringify(name), value: rows[0].get(name) ?? 'null' }));
  return { ...data, labels: ['column'], measures: ['value'], rows: measures.map(asRow) };
}

function drawRows(data: ChartData, rowCount: number, options: ChartOptions): string[] {
  const { chalk } = options;
  const rows = data.rows.slice(0, rowCount);
  const labels = data.labels.map((name) => measured(name, rows));
  const measures = data.measures.map((name) => measured(name, rows));
  const { labelWidths, valueWidths, barWidth } = layOut(labels, measures, options.width);
  const bars = valueWidths.map((_, at) => barScale(data.rows, measures[at].name, barWidth, seriesPaint(at, chalk)));

  const line = (draw: (column: TableColumn, width: number) => string, bar: (at: number) => string) =>
    [
      ...labelWidths.map((width, at) => draw(labels[at], width)),
      ...valueWidths.map((width, at) => `${draw(measures[at], width)} ${bar(at)}`),
    ].join(COLUMN_GAP);
  const header = line(
    (column, width) => column.drawTitle(width, chalk),
    () => spaces(barWidth),
  );
  const body = rows.map((row) =>
    line(
      (column, width) => column.drawCell(row.get(column.name) ?? 'null', width, chalk),
      (at) => bars[at](row),
    ),
  );

  const leftOut = [...data.labels.slice(labelWidths.length), ...data.measures.slice(bars.length), ...data.unused];
  const omissions = [
    ...(rows.length < data.rows.length ? [countText(data.rows.length - rows.length, 'more row')] : []),
    ...(leftOut.length > 0 ? [`not drawn: ${escapeControls(leftOut.join(', '))}`] : []),
  ];
  return [header, ...body, ...(omissions.length > 0 ? [note(`${ELLIPSIS} ${omissions.join(', ')}`, options)] : [])];
}

function measured(name: string, rows: readonly Cells[]): TableColumn {
  const column = new TableColumn(name);
  for (const row of rows) column.measure(row.get(name) ?? 'null');
  return column;
}

function layOut(labels: readonly TableColumn[], measures: readonly TableColumn[], room: number | undefined) {
  const fullLabels = labels.map(({ width }) => width);
  if (room === undefined) {
    const barWidth = Math.max(SHORTEST_BAR, Math.floor(UNBOUNDED_BARS_WIDTH / measures.length));
    return { labelWidths: fullLabels, valueWidths: measures.map(({ width }) => width), barWidth };
  }
  const leastLabels = Math.min(totalWidth(fullLabels), Math.floor(room / 3));
  const beside = (widths: readonly number[], bar: number) => totalWidth([0, ...widths.map((width) => width + 1 + bar)]);

  const valueWidths = fitColumns(measures, Math.max(1, room - leastLabels - beside([0], SHORTEST_BAR / 2)));
  while (valueWidths.length > 1 && leastLabels + beside(valueWidths, SHORTEST_BAR) > room) valueWidths.pop();
  const fairBar = Math.max(SHORTEST_BAR, Math.floor(room / 4 / valueWidths.length));
  const labelWidths = fitColumns(labels, Math.max(leastLabels, room - beside(valueWidths, fairBar)));
  const spare = room - totalWidth(labelWidths) - beside(valueWidths, 0);
  const barWidth = Math.max(0, Math.min(LONGEST_BAR, Math.floor(spare / valueWidths.length)));
  return { labelWidths, valueWidths, barWidth };
}

/** Draws a row's bar in `width` columns, leftwards from zero if negative. Only zero and null have none. */
function barScale(rows: readonly Cells[], name: string, width: number, paint: Paint): (row: Cells) => string {
  const valueIn = (row: Cells) => drawableNumber(row.get(name)) ?? 0;
  const lowest = rows.reduce((least, row) => Math.min(least, valueIn(row)), 0);
  const highest = rows.reduce((most, row) => Math.max(most, valueIn(row)), 0);
  const { negative, positive, lengthOf } = splitAtZero(lowest, highest, width);
  return (row) => {
    const value = valueIn(row);
    if (value === 0 || width < 2) return spaces(width);
    if (value < 0) {
      const halves = Math.max(1, Math.round(2 * lengthOf(value)));
      const bar = RIGHT_HALF_BLOCK.repeat(halves % 2) + FULL_BLOCK.repeat(halves >> 1);
      return spaces(negative - bar.length) + paint(bar) + spaces(positive);
    }
    const eighths = Math.max(1, Math.round(8 * lengthOf(value)));
    const bar = FULL_BLOCK.repeat(eighths >> 3) + EIGHTHS[eighths % 8];
    return spaces(negative) + paint(bar) + spaces(positive - bar.length);
  };
}
