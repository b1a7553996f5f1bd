// Chooses how the result is shown.

import { UsageError } from '../core/errors.js';
import { keyPath } from '../core/path.js';
import type { RunOptions } from '../engine/options.js';
import { jsonPresenter, ndjsonPresenter, type Presenter } from '../output/presenter.js';
import { isTerminal, STDOUT } from '../output/standard.js';
import type { Screen } from '../output/terminal/presenters.js';
import type { Heading, Plan, Stage } from '../plan/stages.js';
import type { Arguments, Format } from './arguments.js';
import { namedCells, spooledCells } from './cells-output.js';
import { logStyleOf } from './log-view.js';
import { conditionsOf, type Request } from './request.js';

export interface Presentation {
  readonly presenter: Presenter;
  /** To follow the plan's own stages. */
  readonly stages: readonly Stage[];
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

function wantsColour(choice: Arguments['color'], toTerminal: boolean): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (choice === 'always' || choice === 'never') return choice === 'always';
  if (FORCE_COLOR !== undefined) return FORCE_COLOR !== '0' && FORCE_COLOR !== 'false';
  return toTerminal && !NO_COLOR && TERM !== 'dumb';
}

function isSummary(plan: Plan | undefined): boolean {
  return (
    plan?.stages.some(
      (stage) => stage.kind === 'describe' || (stage.kind === 'aggregate' && stage.outputs !== 'events'),
    ) ?? false
  );
}

function windowOf(plan: Plan | undefined) {
  return plan?.stages.findLast((stage) => stage.kind === 'aggregate')?.window;
}

/** A stream's event-time windows may add a mark to any row. */
function headingsOf(plan: Plan | undefined, isLive: boolean): readonly Heading[] | undefined {
  const last = plan?.stages.at(-1);
  const mayBeLate = isLive && last?.kind === 'select' && last.columns.length > (plan?.headings?.length ?? Infinity);
  return mayBeLate
    ? [...(plan?.headings ?? []), { name: 'late', path: keyPath('late'), isGroupKey: false }]
    : plan?.headings;
}

function defaultFormat(plan: Plan | undefined, toTerminal: boolean): Format {
  if (!toTerminal || !plan) return 'ndjson';
  return isSummary(plan) ? 'table' : plan.headings ? 'ndjson' : 'log';
}

export async function presentationOf(
  args: Arguments,
  request: Request,
  isLive: boolean,
  later: { readonly options: RunOptions; note(message: string): void },
): Promise<Presentation> {
  if (args.emitState) return { presenter: ndjsonPresenter(), stages: [], waitsForEnd: false };
  const plan = request.kind === 'query' ? request.plan : undefined;
  const toTerminal = isTerminal(STDOUT);
  const screen = { isTerminal: toTerminal, hasColour: wantsColour(args.color, toTerminal), isLive };
  const format = args.output ?? defaultFormat(plan, toTerminal);
  const names = plan?.headings?.map((heading) => heading.name);
  switch (format) {
    case 'log': {
      const { logLinesPresenter, logPresenter } = await import('../output/log.js');
      const keepsJson = args.output === undefined;
      const style = logStyleOf(plan ? conditionsOf(plan) : [], request.inputs, {
        hasColour: screen.hasColour,
        keepsJson,
      });
      const lines = logLinesPresenter(keepsJson ? (await terminal()).colouring(screen) : undefined);
      return { presenter: logPresenter(style, lines), stages: [], waitsForEnd: false };
    }
    case 'pretty':
    case 'ndjson':
    case 'json': {
      const decorate = toTerminal || screen.hasColour ? (await terminal()).colouring(screen) : undefined;
      const lines = format === 'json' ? jsonPresenter(decorate) : ndjsonPresenter(decorate);
      return {
        presenter: format === 'pretty' ? (await import('../output/log.js')).prettyPresenter(lines) : lines,
        stages: [],
        waitsForEnd: format === 'json',
      };
    }
    case 'table':
      if (args.describe)
        return { presenter: (await terminal()).fieldListPresenter(screen), stages: [], waitsForEnd: true };
      return {
        presenter: (await terminal()).tablePresenter(await withView(screen), names, isSummary(plan)),
        stages: [],
        waitsForEnd: true,
      };
    case 'chart': {
      const window = windowOf(plan);
      const isGrouped = plan?.stages.slice(-2).some((stage) => stage.kind === 'aggregate') && isSummary(plan);
      const keys = plan?.headings?.filter((heading) => heading.isGroupKey).map((heading) => heading.name);
      const options = {
        keyColumns: isGrouped ? keys : undefined,
        stepMs: window && window.kind !== 'count' ? window.shiftMs : undefined,
      };
      return {
        presenter: (await terminal()).chartPresenter(await withView(screen), options),
        stages: [],
        waitsForEnd: true,
      };
    }
    default: {
      const form = { format, forTerminal: toTerminal };
      const headings = headingsOf(plan, isLive);
      if (plan && (headings || format === 'raw')) {
        const { stage, presenter } = await namedCells(form, headings);
        return { presenter, stages: [stage], waitsForEnd: false };
      }
      if (args.follow)
        throw new UsageError(`${format} needs its columns named to write them while following`, 'list them in select');
      const note = isLive ? later.note : () => {};
      return { presenter: spooledCells(form, later.options, note), stages: [], waitsForEnd: true };
    }
  }
}
