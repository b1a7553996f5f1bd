// Plans the condition of `--contrast`.

import { flatName } from '../core/path.js';
import { EVENT_FUNCTIONS } from '../functions/event-fields.js';
import { namedColumn } from './columns.js';
import { type GivenSources, type ResolvedEventOptions, withEventOptions } from './event-options.js';
import { constant, type Expr, isEventField, mapParts } from './expression.js';
import { withoutIdleNodes } from './optimize/prune.js';
import type { QueryPlan } from './planner.js';
import { soughtTexts } from './prefilter/texts.js';
import { filterOverScan } from './single-event.js';
import { scansOf } from './walk.js';

/** What a condition reads. A contrast leaves that out, since it differs by definition. */
export interface ConditionReads {
  /** The dotted names of fields, without their steps into lists. */
  readonly names: readonly string[];
  /** Calls such as `severity()`, which read whichever field the log has for it. */
  readonly calls: readonly string[];
  /** The texts that it searches for, in lower case. */
  readonly texts: readonly string[];
}

/** Takes a plan from `planCondition`. The new plan keeps every event, and its one column is the condition. */
export function planContrast(
  plan: QueryPlan,
  options: ResolvedEventOptions,
  sources: GivenSources,
): { plan: QueryPlan; contrast: ConditionReads } {
  const { written } = plan;
  const condition = filterOverScan(withoutIdleNodes(written.root)).where ?? constant(true);
  const tree = { root: scansOf(written.root)[0], columns: [namedColumn('matches', condition)] };
  const narrowed = withEventOptions({ ...plan, ...tree, written: { ...written, ...tree } }, options, sources);
  return { plan: { ...narrowed, written }, contrast: readsOf(condition) };
}

function readsOf(condition: Expr): ConditionReads {
  const names: string[] = [];
  const calls: string[] = [];
  const visit = (expr: Expr): Expr => {
    if (isEventField(expr) && expr.path.length > 0)
      names.push(flatName(expr.path.filter(({ kind }) => kind === 'key' || kind === 'dotted')));
    const entry = Object.entries(EVENT_FUNCTIONS).find(([name]) => expr.kind === 'call' && name === expr.name)?.[1];
    if (!entry || expr.kind !== 'call') return mapParts(expr, visit);
    calls.push(`${expr.name}()`);
    // The arguments are all the fields that loggers use, and then the one that the user named.
    for (const named of expr.args.slice(entry.search.fields.length)) visit(named);
    return expr;
  };
  visit(condition);
  return { names, calls, texts: soughtTexts(condition).flatMap((text) => (text ? [text.toLowerCase()] : [])) };
}
