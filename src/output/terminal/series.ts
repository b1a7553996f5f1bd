import { type Cell, type Cells, drawableNumber, shownText } from './cells.js';
import { type ChartData, LATE, timeOf, WINDOW_START } from './chart-data.js';
import { escapeControls } from './escape.js';

export interface Point {
  readonly time: number;
  readonly value: number;
  readonly cell: Cell;
}

/** One measure of one group, over time. */
export interface Series {
  readonly title: string;
  readonly measure: string;
  readonly points: readonly Point[];
}

/** A series for each group and measure. Late rows get their own, since an average cannot be added to its window's. */
export function seriesOf({ rows, labels, measures }: ChartData, timeColumn: string): Series[] {
  const groups = new Map<string, Cells[]>();
  for (const row of rows) {
    if (timeOf(row.get(timeColumn)) === undefined) continue;
    const key = [isLate(row), ...labels.map((label) => row.get(label) ?? 'null')].join();
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  return [...groups.values()].flatMap((group) =>
    measures.map((measure) => {
      const [first] = group;
      const title = [...describeCells(first, labels), escapeControls(measure)].join(' ');
      const points = group.flatMap((row) => pointOf(row, timeColumn, measure) ?? []);
      return { title: isLate(first) ? `late: ${title}` : title, measure, points };
    }),
  );
}

function pointOf(row: Cells, timeColumn: string, measure: string): Point | undefined {
  const time = timeOf(row.get(timeColumn));
  const cell = row.get(measure);
  const value = drawableNumber(cell);
  return time === undefined || cell === undefined || value === undefined ? undefined : { time, value, cell };
}

export function isLate(row: Cells): boolean {
  return row.has(WINDOW_START) && row.get(LATE) === 'true';
}

/** `level=error` for each of these columns. */
export function describeCells(row: Cells, names: readonly string[]): string[] {
  return names.map((name) => `${escapeControls(name)}=${shownText(row.get(name) ?? 'null')}`);
}

/** The range of values, widened to hold zero. */
export function rangeOf(points: readonly Point[]): { lowest: number; highest: number } {
  return {
    lowest: points.reduce((least, { value }) => Math.min(least, value), 0),
    highest: points.reduce((most, { value }) => Math.max(most, value), 0),
  };
}

/** The `count` series that stray furthest from zero, each judged within its measure, in their given order. */
export function largestSeries(all: readonly Series[], count: number): readonly Series[] {
  const peaks = all.map(({ points }) => points.reduce((most, { value }) => Math.max(most, Math.abs(value)), 0));
  const tops = new Map<string, number>();
  for (const [at, { measure }] of all.entries()) tops.set(measure, Math.max(tops.get(measure) ?? 0, peaks[at]));
  const ranked = all.map((series, at) => ({ series, share: peaks[at] / (tops.get(series.measure) || 1) }));
  ranked.sort((a, b) => b.share - a.share);
  const kept = new Set(ranked.slice(0, count).map(({ series }) => series));
  return all.filter((series) => kept.has(series));
}
