// Chooses how the result is shown.

import { UsageError } from '../core/errors.js';
import type { LogStyle } from '../core/log-style.js';
import { flatName, keyPath } from '../core/path.js';
import { inZones, type QueryZones, zonesOf } from '../core/query-zones.js';
import { EVENT_FUNCTIONS } from '../functions/event-fields.js';
import { expandOperands } from '../input/files/operands.js';
import { type InputSpec, nameOf } from '../input/open.js';
import { cellsPresenter, jsonPresenter, ndjsonPresenter, type Presenter } from '../output/presenter.js';
import { isTerminal, STDOUT } from '../output/standard.js';
import type { Screen } from '../output/terminal/presenters.js';
import { overlaps } from '../plan/column-names.js';
import { type Heading, isEventItself } from '../plan/columns.js';
import { conditionsOf } from '../plan/conditions.js';
import type { Expr } from '../plan/expression.js';
import type { LogFormat, OutputFormat, TableFormat } from '../plan/physical/pipeline.js';
import { surroundOf } from '../plan/physical/pipeline.js';
import type { QueryPlan } from '../plan/planner.js';
import { soughtTexts } from '../plan/prefilter/texts.js';
import type { Aggregate } from '../plan/tree.js';
import { spineOf } from '../plan/walk.js';
import type { RunOptions } from '../runtime/options.js';
import { sourcesOf } from '../view/log-style.js';
import { type Arguments, isSurvey, type OutputName } from './arguments.js';
import { namedCells, spooledCells } from './cells-output.js';
import type { Request } from './request.js';

export interface Presentation {
  readonly presenter: Presenter;
  /** The format in which the engine writes rows for the presenter. By default it writes JSON lines. */
  readonly format?: OutputFormat;
  /** Whether some output waits for the end of the input. */
  readonly waitsForEnd: boolean;
}

const terminal = () => import('../output/terminal/presenters.js');

/** The library that redraws is slow to load, so only a stream on a terminal gets it. */
async function withView(screen: Screen): Promise<Screen> {
  if (!screen.isTerminal || !screen.isLive) return screen;
  const { LiveView } = await import('../output/terminal/live.js');
  return { ...screen, openView: () => new LiveView(process.stdout) };
}

/** Runs a presenter in the query's zones. A chart needs that to label its time axis. */
function drawingIn(zones: QueryZones, presenter: Presenter): Presenter {
  return {
    ...presenter,
    write: (rows) => inZones(zones, () => presenter.write(rows)),
    preview: presenter.preview && ((rows) => inZones(zones, () => presenter.preview?.(rows))),
    idle: () => inZones(zones, () => presenter.idle?.()),
    end: () => inZones(zones, () => presenter.end()),
  };
}

export function wantsColour(when: Arguments['color'], toTerminal: boolean): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (when === 'always' || when === 'never') return when === 'always';
  if (FORCE_COLOR !== undefined) return FORCE_COLOR !== '0' && FORCE_COLOR !== 'false';
  return toTerminal && !NO_COLOR && TERM !== 'dumb';
}

function aggregatesOf(plan: QueryPlan | undefined): Aggregate[] {
  return (plan ? spineOf(plan.written.root) : []).filter((node) => node.kind === 'aggregate');
}

function isSummary(plan: QueryPlan | undefined): boolean {
  return aggregatesOf(plan).some(({ aggregations }) => !aggregations.some(({ aggregate }) => aggregate === 'events'));
}

/** The query's headings, plus the `late` and `partial` columns that an event-time window may add on a stream. */
function headingsOf(plan: QueryPlan | undefined): readonly Heading[] | undefined {
  const headings = plan?.headings;
  const names = headings ? plan.columns.flatMap((column) => (column.kind === 'named' ? [column.name] : [])) : [];
  const marks = ['late', 'partial'].filter(
    (mark) => names.includes(mark) && !headings?.some(({ name }) => name === mark),
  );
  return (
    headings && [
      ...headings,
      ...marks.map((name) => ({ name, path: keyPath(name), isGroupKey: false, type: 'any' as const })),
    ]
  );
}

/** Whether the columns are a message with a time or a level, as in `select time, level, msg`. */
function readAsLog(headings: readonly Heading[]): boolean {
  const names = headings.map(({ path }) => flatName(path));
  const has = (part: keyof typeof EVENT_FUNCTIONS) =>
    EVENT_FUNCTIONS[part].search.candidates.some(
      ({ from, isCarried }) => from !== 'prefix' && !isCarried && names.includes(flatName(from)),
    );
  return has('message') && (has('time') || has('severity'));
}

function defaultFormat(plan: QueryPlan | undefined, toTerminal: boolean): OutputName {
  if (!toTerminal || !plan) return 'ndjson';
  return isSummary(plan) ? 'table' : plan.headings && !readAsLog(plan.headings) ? 'ndjson' : 'log';
}

const needsColumns = (format: OutputName) =>
  new UsageError(`${format} needs its columns named to write them while following`, 'list them in select');

export async function presentationOf(
  args: Arguments,
  request: Request,
  isLive: boolean,
  later: { readonly options: RunOptions; note(message: string): void },
): Promise<Presentation> {
  if (args.emitState) return { presenter: ndjsonPresenter(), waitsForEnd: false };
  const plan = request.kind === 'query' ? request.plan : undefined;
  const toTerminal = isTerminal(STDOUT);
  const screen = { isTerminal: toTerminal, hasColour: wantsColour(args.color, toTerminal), isLive };
  // A contrast's table is a chart already.
  const asked = args.contrast !== undefined && args.output === 'chart' ? 'table' : args.output;
  const format = asked ?? (isSurvey(args) && toTerminal ? 'table' : defaultFormat(plan, toTerminal));
  const names = plan?.headings?.map((heading) => heading.name);
  const writtenAs = async (rows: LogFormat | TableFormat, presenter: Presenter): Promise<Presentation> => {
    const waitsForEnd = rows.kind === 'table' && format !== 'logfmt';
    if (plan) return { presenter, format: rows, waitsForEnd };
    const { fromJson } = await import('../output/log.js');
    return { presenter: drawingIn(zonesOf(args), fromJson(rows, presenter, later.options.named)), waitsForEnd };
  };
  const timedCells: TableFormat = { kind: 'table', times: { isZoned: (args.zone ?? args.inputZone) !== undefined } };
  switch (format) {
    case 'log': {
      const { logLinesPresenter } = await import('../output/log.js');
      const keepsJson = args.output === undefined;
      // A directory or glob in `from` or `--source` has not yet been expanded.
      const files = expandOperands(request.inputs, { follow: args.follow });
      const wraps = toTerminal && process.stdout.columns > 0;
      const style = logStyleOf(plan ? conditionsOf(plan) : [], files, {
        hasColour: screen.hasColour,
        keepsJson,
        wraps,
      });
      const lines = logLinesPresenter(
        keepsJson ? (await terminal()).colouring(screen) : undefined,
        wraps ? (await terminal()).wrapping : undefined,
      );
      const hasEvents = plan && !isSurvey(args) && !args.merge;
      const surround = hasEvents ? surroundOf(plan, style.sources !== undefined) : {};
      return writtenAs({ kind: 'log', style, surround }, lines);
    }
    case 'original':
      return { presenter: cellsPresenter(toTerminal), format: originalFormat(plan, args), waitsForEnd: false };
    case 'pretty':
    case 'ndjson':
    case 'json': {
      const decorate = toTerminal || screen.hasColour ? (await terminal()).colouring(screen) : undefined;
      const lines = format === 'json' ? jsonPresenter(decorate) : ndjsonPresenter(decorate);
      return {
        presenter: format === 'pretty' ? (await import('../output/log.js')).prettyPresenter(lines) : lines,
        waitsForEnd: format === 'json',
      };
    }
    case 'table': {
      const { surveyPresenter, tablePresenter } = await terminal();
      if (isSurvey(args)) return writtenAs({ kind: 'table' }, surveyPresenter(screen, !args.describe));
      return writtenAs(timedCells, tablePresenter(await withView(screen), names, isSummary(plan)));
    }
    case 'markdown': {
      const { finalMarkdown, streamingMarkdown } = await import('../output/markdown.js');
      if (isSurvey(args)) return writtenAs({ kind: 'table' }, finalMarkdown(names));
      // In `select a, a.b`, the rows have one object for both columns.
      if (!names || names.some((name, i) => names.slice(0, i).some((other) => overlaps(name, other)))) {
        if (args.follow) throw needsColumns(format);
        return writtenAs(timedCells, finalMarkdown(names));
      }
      const marks = (headingsOf(plan) ?? []).slice(names.length).map(({ name }) => name);
      const presenter = streamingMarkdown(names, marks, isLive);
      return { presenter, format: { ...timedCells, unflattened: names }, waitsForEnd: false };
    }
    case 'logfmt':
      return writtenAs({ kind: 'table' }, (await import('../output/logfmt.js')).logfmtPresenter());
    case 'chart': {
      const window = aggregatesOf(plan).at(-1)?.window;
      const isGrouped = isSummary(plan);
      const keys = plan?.headings?.filter((heading) => heading.isGroupKey).map((heading) => heading.name);
      const options = {
        keyColumns: isGrouped ? keys : undefined,
        stepMs: window && 'shiftMs' in window ? window.shiftMs : undefined,
      };
      const presenter = (await terminal()).chartPresenter(await withView(screen), options);
      return writtenAs({ kind: 'table', unflattened: options.keyColumns }, drawingIn(zonesOf(args), presenter));
    }
    default: {
      const form = { format, forTerminal: toTerminal };
      const headings = headingsOf(plan);
      if (plan && (headings || format === 'raw')) {
        return { ...(await namedCells(form, headings, isSurvey(args))), waitsForEnd: false };
      }
      if (args.follow) throw needsColumns(format);
      const note = isLive ? later.note : () => {};
      return { presenter: spooledCells(form, later.options, note), waitsForEnd: true };
    }
  }
}

/** Throws if the query's rows are not whole entries. */
export function originalFormat(plan: QueryPlan | undefined, args: Arguments): OutputFormat {
  if (!plan || isSurvey(args) || args.merge)
    throw new UsageError(
      '-o original writes the entries of a log, so it cannot go with --queries, --describe, --contrast or --merge',
    );
  const makesRows = spineOf(plan.root).some(({ kind }) => ['aggregate', 'join', 'union', 'unnest'].includes(kind));
  if (makesRows || !isEventItself(plan.columns))
    throw new UsageError(
      '-o original writes whole entries, and this query makes rows of its own',
      'use select *, with no aggregate, join, union, unnest or subquery',
    );
  return {
    kind: 'original',
    surround: { bytes: { kind: 'origin', name: 'original' }, gap: surroundOf(plan, false).gap },
  };
}

function logStyleOf(
  conditions: readonly Expr[],
  inputs: readonly InputSpec[],
  looks: Pick<LogStyle, 'hasColour' | 'keepsJson' | 'wraps'>,
): LogStyle {
  const hasSeveral = inputs.length > 1 || inputs.some((spec) => spec.kind === 'file' && spec.isWatched);
  // A watched directory gets a trailing slash, so that it counts as the common start of its files' names.
  const names = inputs.map((spec) =>
    spec.kind === 'file' && spec.isWatched ? spec.path.replace(/\/?$/, '/') : nameOf(spec),
  );
  return { ...looks, searched: conditions.flatMap(soughtTexts), sources: hasSeveral ? sourcesOf(names) : undefined };
}
