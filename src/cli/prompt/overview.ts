// The screen with which the prompt opens: the files, the range of times, and the events by level over time.

import { Chalk } from 'chalk';
import { DAY_MS, MINUTE_MS } from '../../core/calendar.js';
import { MqlError } from '../../core/errors.js';
import { inZones } from '../../core/query-zones.js';
import { SEVERITIES } from '../../core/severity.js';
import { member, type Value } from '../../core/value.js';
import { type InputSpec, nameOf } from '../../input/open.js';
import { isTerminal, STDOUT } from '../../output/standard.js';
import { escapeControls } from '../../output/terminal/escape.js';
import { renderChart } from '../../output/terminal/presenters.js';
import { alignLeft, countText, cutEnd, cutStart, ELLIPSIS, joinLines, widthOf } from '../../output/terminal/text.js';
import { ROUND_DURATIONS } from '../../output/terminal/time-axis.js';
import { formatBytes, formatDuration } from '../../output/terminal/units.js';
import { wantsColour } from '../presentation.js';
import type { Ask, AskOptions } from './ask.js';
import { levelled } from './levelling.js';
import { costOf, type Sample, type SizedInput, SMALL_BYTES } from './sample.js';

const WIDTH = 80;
const HEIGHT = 24;
/** The lines that are left for a greeting and the prompt. */
const PROMPT_LINES = 3;
const LEAST_CHART_LINES = 9;
const MOST_FILE_LINES = 3;
/** The columns of the chart that its value axis may take. */
const GUTTER = 12;
/** An exact count that takes longer than this gives way to the estimate. */
const EXACT_MS = 1000;
const SHORT_RANGE_MS = 15 * MINUTE_MS;
/** With fewer of the sample's places in each bar, one place more or less would look like a burst or a lull. */
const PLACES_A_BAR = 12;
const NO_LEVEL = 'no level';
const LEVELS = [...[...SEVERITIES].reverse(), NO_LEVEL];
/** The levels that share a plot. Each plot has its own scale, so that a few errors show beside many other events. */
const PLOTS = [LEVELS.slice(0, 2), LEVELS.slice(2, 3), LEVELS.slice(3)];

interface Count {
  /** The start of its step of time. */
  readonly time: number | undefined;
  readonly level: string;
  readonly events: number;
}

/** The earliest and latest time, rounded down to the unit. */
interface Range {
  readonly first: number;
  readonly last: number;
  readonly unitMs: number;
}

interface Census {
  readonly counts: readonly Count[];
  readonly stepMs: number;
  readonly range: Range | undefined;
  readonly hasFailed: boolean;
}

/** What the counts are of: all the input, lines spread over it, or the starts of files. */
type Basis = 'all' | 'spread' | 'starts';

/** Writes nothing more once the signal has come. */
export async function showOverview(
  ask: Ask,
  inputs: readonly InputSpec[],
  write: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const width = Math.min(WIDTH, process.stdout.columns || WIDTH);
  const height = Math.min(HEIGHT, process.stdout.rows || HEIGHT) - PROMPT_LINES;
  const fitted = (lines: readonly string[]) => joinLines(lines.map((line) => cutEnd(line, width)));
  try {
    const sample = await ask.sample(inputs);
    const files = await fileLines(ask, sample, inputs, width, signal);
    write(fitted(files));
    const bars = Math.max(2, width - GUTTER);
    const exact = sample.isWhole ? undefined : await exactCensus(ask, sample, bars, signal);
    const basis = exact || sample.isWhole ? 'all' : sample.spread.length > 0 ? 'spread' : 'starts';
    const part = basis === 'starts' ? sample.starts : sample.spread;
    const fewer = basis === 'spread' ? Math.max(2, Math.min(bars, sample.places / PLACES_A_BAR)) : bars;
    const census = exact ?? (await censusOf(ask, fewer, { inputs: part, signal }));
    const shown = (events: number) => (basis === 'spread' ? Number((events / sample.share).toPrecision(2)) : events);
    const summary = [...caveats(basis, sample, census), ...(await summaryLines(ask, census, basis, shown, width))];
    write(fitted(summary));
    const room = height - files.length - summary.length - 1;
    if (census.range?.first === census.range?.last || room < LEAST_CHART_LINES) return;
    const chalk = new Chalk({ level: wantsColour(ask.args.color, isTerminal(STDOUT)) ? 1 : 0 });
    const options = { chalk, width, height: room, keyColumns: ['time'], stepMs: census.stepMs };
    write(`\n${inZones(ask.zones, () => renderChart(chartRows(census, basis, shown), options))}`);
  } catch (error) {
    // The first question will meet the same fault, and report it.
    if (!signal.aborted && !(error instanceof MqlError)) throw error;
  }
}

async function fileLines(ask: Ask, sample: Sample, inputs: readonly InputSpec[], width: number, signal: AbortSignal) {
  const { files } = sample;
  if (files.length === 0) return inputs.slice(0, MOST_FILE_LINES).map((spec) => escapeControls(nameOf(spec)));
  const sizeOf = (some: readonly SizedInput[]) => formatBytes(some.reduce((sum, { size }) => sum + size, 0));
  const listed = files.length > MOST_FILE_LINES ? files.slice(0, MOST_FILE_LINES - 1) : files;
  const rows: [name: string, facts: string][] = [];
  for (const file of listed) {
    const formats = [...(await ask.formatsOf(file, signal)), ...(file.isCompressed ? ['compressed'] : [])];
    rows.push([escapeControls(nameOf(file.spec)), `${sizeOf([file]).padStart(7)}  ${formats.join(', ')}`]);
  }
  const rest = files.slice(listed.length);
  if (rest.length > 0) rows.push([`${ELLIPSIS} and ${countText(rest.length, 'more file')}`, sizeOf(rest).padStart(7)]);
  const widest = (column: number) => Math.max(...rows.map((row) => widthOf(row[column])));
  const room = Math.min(widest(0), Math.max(Math.floor(width / 2), width - widest(1) - 2));
  return rows.map(([name, facts]) => `${alignLeft(cutStart(name, room), room)}  ${facts}`.trimEnd());
}

/** Gives undefined if counting everything would keep the user waiting. */
async function exactCensus(ask: Ask, { files }: Sample, bars: number, signal: AbortSignal) {
  const inputs = files.map(({ spec }) => spec);
  // Opening very many files is too slow, even if all have an index.
  if (costOf(files.map((file) => ({ ...file, size: 0 }))) > SMALL_BYTES) return undefined;
  const scanned = new Set(ask.unindexed(inputs));
  if (costOf(files.filter(({ spec }) => scanned.has(spec))) > SMALL_BYTES) return undefined;
  const patience = AbortSignal.timeout(EXACT_MS);
  try {
    return await censusOf(ask, bars, { inputs, signal: AbortSignal.any([signal, patience]) });
  } catch (error) {
    if (patience.aborted) return undefined;
    throw error;
  }
}

function timeIn(row: Value, key: string): number | undefined {
  const ms = Date.parse(String(member(row, key)));
  return Number.isNaN(ms) ? undefined : ms;
}

/** An index has each event's minute at hand, so finer times are asked for only where the range is short. */
async function rangeOf(ask: Ask, how: AskOptions): Promise<Range | undefined> {
  const to = async (unitMs: number, time: string) => {
    const [row] = (await ask.query(`select min(${time}) as a, max(${time}) as z`, how)).rows;
    const [first, last] = [timeIn(row, 'a'), timeIn(row, 'z')];
    return first === undefined || last === undefined ? undefined : { first, last, unitMs };
  };
  const minutes = await to(MINUTE_MS, "bucket(time(), '1m')");
  return minutes && minutes.last - minutes.first < SHORT_RANGE_MS ? to(1, 'time()') : minutes;
}

async function censusOf(ask: Ask, bars: number, how: AskOptions): Promise<Census> {
  const range = await rangeOf(ask, how);
  const leastMs = range ? Math.max(range.unitMs, (range.last - range.first) / (bars - 1)) : MINUTE_MS;
  const stepMs = ROUND_DURATIONS.find((ms) => ms >= leastMs) ?? Math.ceil(leastMs / DAY_MS) * DAY_MS;
  const query = `select bucket(time(), '${stepMs}ms') as t, severity() as l, count(*) as n group by 1, 2`;
  const { rows, hasFailed } = await ask.query(query, how);
  const counts = rows.map((row) => ({
    time: timeIn(row, 't'),
    level: String(member(row, 'l') ?? NO_LEVEL),
    events: Number(member(row, 'n')),
  }));
  return { counts, stepMs, range, hasFailed };
}

const totalOf = (counts: readonly Count[]) => counts.reduce((sum, { events }) => sum + events, 0);

function caveats(basis: Basis, { share, starts, files }: Sample, { hasFailed }: Census): string[] {
  if (basis === 'all') return hasFailed ? ['Some of the input could not be read, and is not counted.'] : [];
  const whose = files.length === 1 ? 'the file' : `${starts.length} of the ${countText(files.length, 'file')}`;
  if (basis === 'starts') return [`Only the start of ${whose} was read. What follows is of that part alone.`];
  return [
    `Estimated from a sample of ${Number((100 * share).toPrecision(1))}%, which can miss rare events and small changes.`,
    ...(starts.length > 0 ? ['It leaves out compressed files, tables and multi-line JSON.'] : []),
  ];
}

async function summaryLines(
  ask: Ask,
  { counts, range }: Census,
  basis: Basis,
  shown: (events: number) => number,
  width: number,
) {
  if (counts.length === 0) return [basis === 'all' ? 'No events.' : 'The sample has no events.'];
  const amount = (some: readonly Count[]) => shown(totalOf(some)).toLocaleString('en-US');
  const events = `${{ all: '', spread: 'About ', starts: 'The first ' }[basis]}${countText(shown(totalOf(counts)), 'event')}`;
  const byLevel = LEVELS.flatMap((level) => {
    const own = counts.filter((count) => count.level === level);
    return own.length === 0 ? [] : `${amount(own)} ${level === NO_LEVEL ? 'with no level' : level}`;
  });
  const hasLevels = counts.some(({ level }) => level !== NO_LEVEL);
  const lines = [hasLevels ? `${events}:` : `${events}, with no level found (--level names its field)`];
  for (const [i, part] of (hasLevels ? byLevel : []).entries()) {
    const text = i < byLevel.length - 1 ? `${part},` : part;
    if (`${lines.at(-1)} ${text}`.length > width) lines.push(' ');
    lines[lines.length - 1] += ` ${text}`;
  }
  if (!range) return [...lines, 'No times found (--time names their field)'];
  const [from, to] = [range.first, range.last].map((ms) => wallTime(ms, range, ask));
  const end = to.slice(from.slice(0, 10) === to.slice(0, 10) ? 11 : 0);
  const untimed = counts.filter(({ time }) => time === undefined);
  const span = `From ${from} to ${end} ${escapeControls(ask.args.zone ?? 'UTC')} (${formatDuration(range.last - range.first)})`;
  return [...lines, span, ...(untimed.length > 0 ? [`Without a time, and not drawn: ${amount(untimed)}`] : [])];
}

function wallTime(ms: number, { unitMs }: Range, { zones }: Ask): string {
  const text = new Date(ms + zones.zone(ms)).toISOString().replace('T', ' ');
  return text.slice(0, -(unitMs < MINUTE_MS ? '.000Z' : ':00.000Z').length);
}

/** Gives the rows as the presenters read them: names and values in turn, between tabs. */
function chartRows({ counts, stepMs }: Census, basis: Basis, shown: (events: number) => number): string[] {
  const timed = counts.filter(({ time }) => time !== undefined);
  const met = [...new Set(timed.map(({ time = 0 }) => time))].sort((a, b) => a - b);
  // A step that no sample fell in is unknown, and not zero.
  const times = met.flatMap((time, i) => {
    const steps = basis === 'spread' ? 1 : Math.max(1, Math.round(((met[i + 1] ?? time) - time) / stepMs));
    return Array.from({ length: steps }, (_, step) => time + step * stepMs);
  });
  const plots = PLOTS.map((levels) => levels.filter((level) => timed.some((count) => count.level === level)));
  const titleOf = (levels: readonly string[]) =>
    `${basis === 'spread' ? 'estimated ' : ''}${timed.every(({ level }) => level === NO_LEVEL) ? 'events' : levels.join(' + ')}`;
  const columns = plots
    .filter((levels) => levels.length > 0)
    .map((levels) => {
      const own = timed.filter(({ level }) => levels.includes(level));
      const totals = times.map((time) => totalOf(own.filter((count) => count.time === time)));
      return { title: titleOf(levels), totals: basis === 'spread' ? levelled(totals) : totals };
    });
  return times.map((time, i) => {
    const cells = columns.flatMap(({ title, totals }) => [title, shown(totals[i])]);
    return ['time', `"${new Date(time).toISOString()}"`, ...cells].join('\t');
  });
}
