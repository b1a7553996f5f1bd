// Guesses at why a query found less than its writer hoped. They are made only from what the run has noted anyway.

import { nearest } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { flatName, type Path } from '../core/path.js';
import { elementsOf, isList, isObject, keysOf, type Value } from '../core/value.js';
import type { Run } from '../engine/run.js';
import type { StageRun } from '../exec/stage-run.js';
import { textsOf } from '../functions/operators.js';
import { type Expr, type Field, identityOf, partsOf } from '../plan/expression.js';
import { pathText } from '../plan/print.js';
import { filterOf, isCollecting, type Plan, type Stage } from '../plan/stages.js';
import { canPreview } from '../plan/threads.js';
import { CAST_HINT } from '../syntax/habits.js';
import { parseQuery } from '../syntax/parse.js';
import { quote } from '../syntax/quoting.js';
import type { Expression } from '../syntax/tree.js';

const MOST_PATHS = 5000;
const MOST_DEPTH = 8;
const CAST = /::(?:(?:big)?int|integer|float|double|numeric|decimal|text|varchar|date|timestamp(?:tz)?)$/i;
const DATE = /^\d{4}-\d\d-\d\d$/;
const WANTS_TEXT = /^(?:==|contains$|starts_with$|ends_with$)/;

function addPaths(value: Value, path: Path, paths: Map<string, Path>): void {
  if (path.length > 0) paths.set(flatName(path), path);
  if (path.length >= MOST_DEPTH || paths.size >= MOST_PATHS) return;
  if (isObject(value)) for (const key of keysOf(value)) addPaths(value[key], [...path, { kind: 'key', key }], paths);
  else if (isList(value)) addPaths(elementsOf(value)[0], [...path, { kind: 'each' }], paths);
}

function nearestPath(name: string, sample: readonly string[]): Path | undefined {
  const paths = new Map<string, Path>();
  for (const event of sample) addPaths(parseJson(event), [], paths);
  const names = [...paths.keys()];
  const lastPart = `.${name.toLowerCase().split('.').at(-1)}`;
  return paths.get(nearest(name, names) ?? names.find((known) => `.${known.toLowerCase()}`.endsWith(lastPart)) ?? '');
}

/** Whether the field stands where text usually does: on the right of a comparison with another field. */
function standsAsText(field: Field, where: Expr | undefined): boolean {
  const isThisField = (expr: Expr | undefined) => identityOf(expr ?? null) === identityOf(field);
  const compares = (part: Expr) =>
    part.kind === 'call' && WANTS_TEXT.test(part.name) && part.args[0].kind !== 'constant' && isThisField(part.args[1]);
  return where !== undefined && partsOf(where).some(compares);
}

function fieldHint(field: Field, { watch, stage }: StageRun, hasReadAll: boolean): string {
  const name = flatName(field.path);
  const start = `no event ${hasReadAll ? '' : 'so far '}had the field ${pathText(field.path)}`;
  if (CAST.test(name)) return `${start}; :: is part of the name, so to convert a value ${CAST_HINT}`;
  const terms = name.split('-');
  const isField = (term: string) => /^\d+$/.test(term) || flatName(nearestPath(term, watch.sample) ?? []) === term;
  if (terms.length > 1 && terms.every(isField)) return `${start}; a subtraction needs spaces: ${terms.join(' - ')}`;
  const meant = nearestPath(name, watch.sample);
  const { where } = filterOf(stage);
  if (standsAsText(field, where)) {
    const other = meant ? `, or did you mean ${pathText(meant)}?` : '';
    return `${start}; if it is text, quote it as '${name}' and put the whole query in double quotes, so that the shell keeps them${other}`;
  }
  if (meant) return `${start}; did you mean ${pathText(meant)}?`;
  const isWholeCondition = identityOf(where ?? null) === identityOf(field);
  const search = isWholeCondition ? `, and raw() ==+ ${quote(name)} searches the events' text` : '';
  return `${start}; --describe lists the fields${search}`;
}

/** For each named field that no event has had, by a key that is the same at each call. */
export function fieldHints({ main, ledger, isInterrupted }: Run, isRunning: boolean): Map<string, string> {
  const hasReadAll = !isRunning && !isInterrupted && !main?.back.isDone;
  const hints = new Map<string, string>();
  for (const [i, run] of (main?.back.runs ?? []).entries()) {
    if (run.watch.sample.length === 0) continue;
    for (const index of ledger.unseen?.[i] ?? run.watch.unseen) {
      const field = run.watch.fields[index];
      hints.set(pathText(field.path), fieldHint(field, run, hasReadAll));
    }
  }
  return hints;
}

type Test = Expression & { readonly kind: 'compare' };

/** Only the tests whose wider match would let more events through. */
function testsIn(condition: Expression | undefined): Test[] {
  if (condition?.kind === 'and' || condition?.kind === 'or') return condition.operands.flatMap(testsIn);
  return condition?.kind === 'compare' ? [condition] : [];
}

function narrownessOf({ operator, right }: Test): string | undefined {
  const [text] = right.kind === 'regex' ? [right.source] : right.kind === 'literal' ? textsOf(right.value) : [];
  if (text === undefined) return undefined;
  if (operator === '==~' && !/^(?:\(\?\w+\))?(?:\^|\.\*).*(?:\$|\.\*)$/s.test(text)) {
    return `==~ must match the whole text; =~ /${text}/ looks anywhere in it`;
  }
  if ((operator === 'like' || operator === 'ilike') && !text.includes('%')) {
    const pattern = text.includes('*') ? text.replaceAll('*', '%') : `%${text}%`;
    return `${operator} must match the whole text, with % for any run: ${operator} ${quote(pattern)}`;
  }
  if (operator === '==' && DATE.test(text)) return 'a date alone is its midnight; select a day with >= and <';
  return undefined;
}

/** For a query that matched nothing. */
export function narrowTestHint(query: string): string | undefined {
  // Most queries are spared a second parse.
  if (!/==~|like|\d-\d\d['"]/i.test(query)) return undefined;
  const reason = testsIn(parseQuery(query).where).map(narrownessOf).find(Boolean);
  return reason && `nothing matched, and ${reason}`;
}

/** SQL's percentiles take a fraction, and few people want one between the 0.5th and the 1st. */
export function fractionHint({ stages }: Plan): string | undefined {
  const percent = stages
    .flatMap((stage) => (stage.kind === 'aggregate' && stage.outputs !== 'events' ? stage.outputs : []))
    .map((output) => (output.kind === 'aggregate' ? output.percent : 0))
    .find((given) => given >= 0.5 && given < 1);
  if (percent === undefined) return undefined;
  return `percentile takes a percentage, so ${percent} is near the minimum; did you mean ${Number((100 * percent).toPrecision(12))}?`;
}

export function arrivalWindowHint({ stages }: Plan, hasStream: boolean): string | undefined {
  const isArrival = stages.some((stage) => stage.kind === 'aggregate' && stage.window?.kind === 'arrival');
  return isArrival && !hasStream
    ? "a file has no arrival times, so it is one window; use the events' own time with on, as in: window 60 on ts"
    : undefined;
}

export function holdsBack(stage: Stage): boolean {
  return stage.kind === 'select' ? stage.orderBy.length > 0 : isCollecting(stage);
}

/** For someone who watches a stream, and has seen nothing yet. */
export function waitingHint({ stages }: Plan, isRedrawn: boolean): string | undefined {
  if (stages.some((stage) => stage.kind === 'aggregate' && stage.window))
    return "a window's rows come once it has closed; Ctrl-C shows what there is so far";
  return stages.some(holdsBack) && !(isRedrawn && canPreview(stages))
    ? 'the result comes at the end of the input; Ctrl-C shows what there is so far'
    : undefined;
}
