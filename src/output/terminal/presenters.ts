import { Chalk, type ChalkInstance } from 'chalk';
import { UsageError } from '../../core/errors.js';
import { linesOf } from '../../formats/lines/line-ends.js';
import type { Decorate, Presenter } from '../presenter.js';
import { writeOut, written } from '../standard.js';
import { drawBars } from './bars.js';
import { type ChartOptions, readChartData } from './chart-data.js';
import { colourJson } from './colour.js';
import { renderFieldList } from './field-list.js';
import type { LiveView } from './live.js';
import { renderPairedBars } from './paired-bars.js';
import { drawTable, renderTable, StreamingTable, type TableOptions } from './table.js';
import { joinLines } from './text.js';
import { drawTimeSeries } from './time-series.js';
import { wrapLogLine } from './wrap.js';

/** Rows from a stream wait this long for others to share their column widths. */
const HOLD_MS = 700;
/** A live table keeps this many rows; older ones are printed above it. A live chart forgets them. */
const MOST_LIVE_ROWS = 20_000;
/** A chart holds all its rows, since they settle its scales. */
const MOST_CHART_ROWS = 100_000;
/** The header and its rule. */
const TABLE_HEAD_LINES = 2;

export interface Screen {
  readonly isTerminal: boolean;
  readonly hasColour: boolean;
  /** Whether the input arrives over time. */
  readonly isLive: boolean;
  /** Given where a frame can be redrawn as the input arrives. */
  readonly openView?: () => LiveView;
}

function chalkFor({ hasColour }: Pick<Screen, 'hasColour'>): ChalkInstance {
  return new Chalk({ level: hasColour ? 1 : 0 });
}

function columnsOf({ isTerminal }: Screen): number | undefined {
  return (isTerminal && process.stdout.columns) || undefined;
}

export function colouring(screen: Pick<Screen, 'hasColour'>): Decorate {
  const chalk = chalkFor(screen);
  return (line) => colourJson(line, chalk);
}

export const wrapping: Decorate = (line) => wrapLogLine(line, process.stdout.columns);

type Draw = (lines: readonly string[], size: { width?: number; height?: number }) => string;

/** Gathers rows and draws them at the end; on a terminal, also in place while a stream runs. */
function redrawing(
  screen: Screen,
  draw: Draw,
  live: { draw: Draw; overflow(lines: string[]): void },
  check?: (rowCount: number) => void,
): Presenter {
  const view = screen.openView?.();
  const lines: string[] = [];
  let shown: readonly string[] = lines;
  let due = Date.now() + HOLD_MS / 2;
  let isStale = false;
  const idle = () => {
    if (!view || !isStale || Date.now() < due) return;
    if (lines.length > 2 * MOST_LIVE_ROWS) {
      view.clear();
      live.overflow(lines.splice(0, lines.length - MOST_LIVE_ROWS));
    }
    const started = Date.now();
    view.show((size) => (shown === lines ? live.draw : draw)(shown, size));
    isStale = false;
    due = Date.now() + Math.max(100, 10 * (Date.now() - started));
  };
  return {
    write(rows) {
      for (const line of linesOf(rows)) lines.push(line);
      if (!view) check?.(lines.length);
      [shown, isStale] = [lines, true];
    },
    preview:
      view &&
      ((rows) => {
        [shown, isStale] = [linesOf(rows), true];
        idle();
      }),
    idle,
    clear() {
      view?.clear();
      isStale = shown.length > 0;
    },
    end() {
      view?.close();
      check?.(lines.length);
      writeOut(draw(lines, { width: columnsOf(screen) }));
    },
  };
}

export function tablePresenter(
  screen: Screen,
  columns: readonly string[] | undefined,
  isAggregate: boolean,
): Presenter {
  const chalk = chalkFor(screen);
  const draw: Draw = (lines, size) => renderTable(lines, { columns, chalk, ...size });
  if (screen.isLive && !(isAggregate && screen.isTerminal))
    return streamingTable(new StreamingTable({ columns, chalk, width: columnsOf(screen) }), draw, screen);
  if (!screen.openView) return finalTable(() => ({ columns, chalk, width: columnsOf(screen) }));
  return redrawing(screen, draw, {
    draw: (lines, size) => draw(lines.slice(-Math.max(1, (size.height ?? Infinity) - TABLE_HEAD_LINES)), size),
    overflow: (lines) => writeOut(draw(lines, { width: columnsOf(screen) })),
  });
}

/** Keeps the rows as bytes until the end, when the widths are known, and then draws a batch at a time. */
function finalTable(optionsAtEnd: () => TableOptions): Presenter {
  const chunks: Buffer[] = [];
  function* batches() {
    for (const chunk of chunks) yield linesOf(chunk);
  }
  return {
    write: (rows) => void chunks.push(Buffer.from(rows)),
    async end() {
      for (const lines of drawTable(batches, optionsAtEnd())) {
        writeOut(joinLines(lines));
        await written();
      }
    },
  };
}

/** Draws one table if the stream ends within HOLD_MS, and otherwise writes rows as they arrive. */
function streamingTable(table: StreamingTable, draw: Draw, screen: Screen): Presenter {
  let held: string[] = [];
  let heldSince = 0;
  let isStreaming = false;
  const idle = () => {
    if (held.length === 0 || (!isStreaming && Date.now() - heldSince < HOLD_MS)) return;
    writeOut(table.add(held));
    [held, isStreaming] = [[], true];
  };
  return {
    write(rows) {
      heldSince ||= Date.now();
      for (const line of linesOf(rows)) held.push(line);
      if (isStreaming) idle();
    },
    idle,
    end: () => (isStreaming ? idle() : writeOut(draw(held, { width: columnsOf(screen) }))),
  };
}

export function surveyPresenter(screen: Screen, isContrast: boolean): Presenter {
  const chalk = chalkFor(screen);
  const draw: Draw = (lines, { width }) => (isContrast ? renderPairedBars : renderFieldList)(lines, { chalk, width });
  return redrawing(screen, draw, { draw, overflow() {} });
}

export function chartPresenter(screen: Screen, options: Pick<ChartOptions, 'keyColumns' | 'stepMs'>): Presenter {
  const chalk = chalkFor(screen);
  const draw: Draw = (lines, size) => renderChart(lines, { ...options, chalk, ...size });
  return redrawing(screen, draw, { draw, overflow() {} }, checkChartSize);
}

function checkChartSize(rowCount: number): void {
  if (rowCount <= MOST_CHART_ROWS) return;
  throw new UsageError(
    `cannot chart more than ${MOST_CHART_ROWS} rows`,
    'keep the largest groups, as in "order by 2 desc limit 20", or use longer windows',
  );
}

/** Rows as bars, or as a time series if they have times. Throws a UsageError for rows that cannot be charted. */
export function renderChart(lines: readonly string[], options: ChartOptions): string {
  if (lines.length === 0) return '';
  const data = readChartData(lines, options.keyColumns);
  const drawn = data.time === undefined ? drawBars(data, options) : drawTimeSeries(data, data.time, options);
  // On a screen too small for any chart, the notes at the end say what is missing.
  return joinLines(drawn.slice(Math.max(0, drawn.length - (options.height ?? drawn.length))));
}
