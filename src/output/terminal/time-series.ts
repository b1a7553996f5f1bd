import type { ChalkInstance } from 'chalk';
import { shownText } from './cells.js';
import {
  type ChartData,
  type ChartOptions,
  type Scale,
  splitAtZero,
  timeOf,
  WINDOW_END,
  WINDOW_START,
} from './chart-data.js';
import { note, type Paint, seriesPaint } from './colour.js';
import { escapeControls } from './escape.js';
import { describeCells, isLate, largestSeries, type Point, rangeOf, type Series, seriesOf } from './series.js';
import { countText, cutEnd, ELLIPSIS, spaces, widthOf } from './text.js';
import { inferStep, TimeAxis } from './time-axis.js';
import { formatDuration } from './units.js';

const DEFAULT_WIDTH = 80;
const TALLEST_PLOT = 10;
const SHORTEST_UNBOUNDED_PLOT = 3;
const PREFERRED_HEIGHT = 22;
// The axis, its labels and the legend.
const AXIS_HEIGHT = 3;
const RISING_EIGHTHS = ' ▁▂▃▄▅▆▇█';
const FALLING_HALVES = ' ▀█';
const ZERO = '_';
const NO_DATA = '·';

type Range = ReturnType<typeof rangeOf>;

/** A plot for each series, over one time axis. The plots of a measure share its scale. */
export function drawTimeSeries(data: ChartData, timeColumn: string, options: ChartOptions): string[] {
  const { chalk, width = DEFAULT_WIDTH } = options;
  const all = seriesOf(data, timeColumn);
  const ranges = data.measures.map((measure) =>
    rangeOf(all.flatMap((series) => (series.measure === measure ? series.points : []))),
  );
  const gutter = ranges.reduce((most, range) => Math.max(most, ...Object.values(range).map(scaleLabelWidth)), 1);
  const axis = axisOf(data, timeColumn, options.stepMs, Math.max(1, width - gutter - ' ┤'.length));
  const leastPlot = ranges.some(({ lowest, highest }) => lowest < 0 && highest > 0) ? 2 : 1;
  const remarks = remarksOn(data, timeColumn);
  const { count, plotHeight } = shareHeight(all.length, leastPlot, AXIS_HEIGHT + remarks.length, options.height);
  const shown = largestSeries(all, count);
  if (count < all.length) remarks.push(`${ELLIPSIS} ${countText(all.length - count, 'smaller series')} not drawn`);

  const plots = shown.flatMap((series, at) => {
    const range = ranges[data.measures.indexOf(series.measure)];
    const scale = splitAtZero(range.lowest, range.highest, plotHeight);
    const rows = drawPlot(slotRanges(series.points, axis), scale, axis.slotWidth, seriesPaint(at, chalk), chalk);
    const edges = drawValueAxis(range, scale, gutter);
    return [drawTitle(series, axis, options), ...rows.map((row, line) => chalk.dim(edges[line]) + row)];
  });
  const [line, labels] = axis.draw();
  const merges = shown.some(({ points }) => new Set(points.map(({ time }) => axis.slotOf(time))).size < points.length);
  const bar = `${merges ? 'peak of each' : 'bars of'} ${formatDuration(axis.slotMs)}`;
  const legend = `${bar} from ${axis.start}   ${ZERO} zero   ${NO_DATA} no data`;
  const footer = [`${spaces(gutter)} └${line}`, `${spaces(gutter + 2)}${labels}`.trimEnd(), legend, ...remarks];
  return plots.concat(footer.map((text) => note(text, options)));
}

function axisOf({ rows }: ChartData, timeColumn: string, stepMs: number | undefined, room: number): TimeAxis {
  const times = [...new Set(rows.flatMap((row) => timeOf(row.get(timeColumn)) ?? []))].sort((a, b) => a - b);
  const window = rows.find((row) => timeColumn === WINDOW_START && timeOf(row.get(WINDOW_START)) === times[0]);
  const windowMs = (timeOf(window?.get(WINDOW_END)) ?? times[0]) - times[0];
  return new TimeAxis(times, stepMs || inferStep(times, windowMs > 0 ? windowMs : undefined), room);
}

function remarksOn({ rows, labels, measures, unused }: ChartData, timeColumn: string): string[] {
  const remarks: string[] = [];
  const lateCount = rows.filter(isLate).length;
  if (lateCount > 0) remarks.push(`${countText(lateCount, 'late row')}, drawn apart as "late"`);
  const timeless = rows.filter((row) => timeOf(row.get(timeColumn)) === undefined);
  if (timeless.length > 0) {
    const examples = timeless.slice(0, 3).map((row) => describeCells(row, [...labels, ...measures]).join(' '));
    if (timeless.length > examples.length) examples.push(ELLIPSIS);
    remarks.push(`${countText(timeless.length, 'row')} with no time: ${examples.join(', ')}`);
  }
  if (unused.length > 0) remarks.push(`not drawn: ${escapeControls(unused.join(', '))}`);
  return remarks;
}

/** How many series to draw, and how tall. Each takes a line more for its title. */
function shareHeight(seriesCount: number, leastPlot: number, footerHeight: number, height: number | undefined) {
  const plotIn = (room: number, count: number) => Math.min(TALLEST_PLOT, Math.floor(room / count) - 1);
  if (height === undefined) {
    return { count: seriesCount, plotHeight: Math.max(SHORTEST_UNBOUNDED_PLOT, plotIn(PREFERRED_HEIGHT, seriesCount)) };
  }
  const room = height - footerHeight;
  if (plotIn(room, seriesCount) >= leastPlot) return { count: seriesCount, plotHeight: plotIn(room, seriesCount) };
  return { count: Math.max(0, Math.floor((room - 1) / (leastPlot + 1))), plotHeight: leastPlot };
}

function drawTitle({ title, points }: Series, axis: TimeAxis, options: ChartOptions): string {
  const { chalk, width = Number.POSITIVE_INFINITY } = options;
  const facts = points.length === 0 ? ['no values'] : summarise(points, axis);
  const name = cutEnd(title, Math.max(Math.ceil(width / 2), width - widthOf(facts[0]) - 2));
  // Facts that do not fit are dropped whole, so that no number is cut.
  while (facts.length > 0 && widthOf(`${name}  ${facts.join(', ')}`) > width) facts.pop();
  return `${chalk.bold(name)}  ${chalk.dim(facts.join(', '))}`;
}

function summarise(points: readonly Point[], axis: TimeAxis): string[] {
  const max = points.reduce((best, point) => (point.value > best.value ? point : best));
  const min = points.reduce((best, point) => (point.value < best.value ? point : best));
  const last = points.reduce((best, point) => (point.time >= best.time ? point : best));
  return [
    `max ${shownText(max.cell)} at ${axis.label(max.time)}`,
    `min ${shownText(min.cell)}`,
    `last ${shownText(last.cell)}`,
  ];
}

/** Each slot's extremes, so that merging steps hides no spike. A slot without points has none. */
function slotRanges(points: readonly Point[], axis: TimeAxis): (Range | undefined)[] {
  const slots = Array.from({ length: axis.slotCount }, (): Point[] => []);
  for (const point of points) slots[axis.slotOf(point.time)].push(point);
  return slots.map((slot) => (slot.length > 0 ? rangeOf(slot) : undefined));
}

function drawPlot(
  slots: readonly (Range | undefined)[],
  scale: Scale,
  slotWidth: number,
  paint: Paint,
  chalk: ChalkInstance,
): string[] {
  const barWidth = slotWidth > 2 ? slotWidth - 1 : slotWidth;
  return Array.from({ length: scale.positive + scale.negative }, (_, line) => {
    const isBaseline = line === Math.max(0, scale.positive - 1);
    const glyphs = slots.map((slot) => {
      if (!slot) return isBaseline ? NO_DATA : ' ';
      if (isBaseline && slot.lowest === slot.highest) return ZERO;
      return line < scale.positive
        ? glyphAt(slot.highest, scale.positive - 1 - line, scale)
        : glyphAt(slot.lowest, line - scale.positive, scale);
    });
    const row = glyphs.map((glyph) => glyph.repeat(barWidth).padEnd(slotWidth)).join('');
    return row.trimEnd().replace(/(·[· ]*)|[^·]+/g, (run, gap) => (gap ? chalk.dim(run) : paint(run)));
  });
}

/** The piece of a value's bar that lies `cell` lines from zero. Only zero has no bar at all. */
function glyphAt(value: number, cell: number, scale: Scale): string {
  const pieces = value < 0 ? FALLING_HALVES : RISING_EIGHTHS;
  const perCell = pieces.length - 1;
  const reach = value === 0 ? 0 : Math.max(1, Math.round(perCell * scale.lengthOf(value)));
  return pieces[Math.max(0, Math.min(perCell, reach - perCell * cell))];
}

/** The left edge of each line of a plot, with the extremes beside the lines that they reach. */
function drawValueAxis({ lowest, highest }: Range, scale: Scale, gutter: number): string[] {
  const labels = new Array<string>(scale.positive + scale.negative).fill('');
  const cells = (value: number) => labels.filter((_, cell) => glyphAt(value, cell, scale) !== ' ').length;
  labels[Math.max(0, scale.positive - 1)] = '0';
  if (highest > 0) labels[scale.positive - cells(highest)] = scaleLabel(highest);
  if (lowest < 0) labels[scale.positive + cells(lowest) - 1] = scaleLabel(lowest);
  return labels.map((label) => `${label.padStart(gutter)} ${label ? '┤' : '│'}`);
}

function scaleLabel(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return value.toExponential(2);
  return String(size >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

function scaleLabelWidth(value: number): number {
  return scaleLabel(value).length;
}
