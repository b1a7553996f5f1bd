// From the command's arguments to what is to be run, and on what.

import { readFileSync } from 'node:fs';
import { MqlError, QueryError, UsageError } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { keyPath } from '../core/path.js';
import { member, type Value } from '../core/value.js';
import { inputsOf } from '../engine/sources.js';
import { DESCRIBE_COLUMNS } from '../exec/stages/field-facts.js';
import type { InputSpec } from '../input/open.js';
import { expandOperands } from '../input/operands.js';
import { STDIN } from '../output/standard.js';
import { testsWholeText } from '../plan/demands.js';
import type { Expr } from '../plan/expression.js';
import { planQuery } from '../plan/index.js';
import { planMember, planSet, type SetMember, type SetPlan } from '../plan/set.js';
import { filterOf, type Plan } from '../plan/stages.js';
import { causeText } from '../system/system-error.js';
import { type Arguments, specOf } from './arguments.js';
import { type Operands, refuseDescribedQuery, splitOperands } from './operands.js';

export type Request = {
  readonly inputs: readonly InputSpec[];
  /** Whether plain lines are events, unless an option says otherwise. */
  readonly wantsText: boolean;
} & (
  | { readonly kind: 'query'; readonly text: string; readonly plan: Plan }
  | { readonly kind: 'set'; readonly set: SetPlan }
);

const STANDARD_INPUT = [specOf('-')];

export function requestOf(args: Arguments, note: (message: string) => void): Request {
  const { params, sources, follow } = args;
  const { query, files: paths } = queryAndFiles(args, note);
  const files = expandOperands(paths.map(specOf), { follow, note });
  if (args.queries !== undefined) {
    const set = readSet(args.queries, args);
    const wantsText = set.members.flatMap(conditionsOf).some(testsWholeText);
    return { kind: 'set', set, inputs: orStandardInput(files), wantsText };
  }
  const text = query ?? 'select *';
  const plan = args.describe ? describePlan() : planQuery(text, { params, arrivalBounds: args.output === 'chart' });
  const inputs = args.merge ? orStandardInput(files) : inputsOf(plan, files, STANDARD_INPUT, sources);
  const wantsText = query === undefined ? !args.describe : conditionsOf(plan).some(testsWholeText);
  return { kind: 'query', text, plan, inputs, wantsText };
}

export function conditionsOf({ stages }: Pick<Plan, 'stages'>): Expr[] {
  return stages.flatMap((stage) => filterOf(stage).where ?? []);
}

function queryAndFiles(args: Arguments, note: (message: string) => void): Operands {
  const { operands, queryFile } = args;
  if (args.describe) refuseDescribedQuery(operands);
  if (args.describe || args.queries !== undefined) return { query: undefined, files: operands };
  if (queryFile !== undefined) return { query: readText(queryFile), files: operands };
  const split = splitOperands(operands, note);
  if (split.query === undefined && args.merge) throw new UsageError('--merge needs the query that the states are of');
  return split;
}

function orStandardInput(files: readonly InputSpec[]): readonly InputSpec[] {
  return files.length > 0 ? files : STANDARD_INPUT;
}

function describePlan(): Plan {
  const headings = DESCRIBE_COLUMNS.map((name) => ({ name, path: keyPath(name), isGroupKey: false }));
  return { sources: [], stages: [{ kind: 'describe', leavesOnly: false }], rules: [], headings };
}

function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path === '-' ? STDIN : path));
  } catch (error) {
    throw new UsageError(`${path}: ${causeText(error)}`);
  }
}

function entryOf(line: string): { id: Value; query: Value } {
  try {
    const entry = parseJson(line);
    return { id: member(entry, 'id'), query: member(entry, 'query') };
  } catch {
    return { id: undefined, query: undefined };
  }
}

function readSet(path: string, { params, tag = false }: Arguments): SetPlan {
  const members = new Map<string, SetMember>();
  for (const [index, line] of readText(path)
    .split(/\r\n?|\n/)
    .entries()) {
    if (line.trim() === '') continue;
    const place = `${path}:${index + 1}`;
    const { id, query } = entryOf(line);
    if (typeof id !== 'string' || typeof query !== 'string')
      throw new UsageError(`${place}: each line must be {"id":"...","query":"..."}`);
    if (members.has(id)) throw new QueryError(`${place}: the id '${id}' is used twice`);
    try {
      members.set(id, planMember(id, planQuery(query, { params }), tag));
    } catch (error) {
      if (error instanceof MqlError) error.message = `${place}: in query '${id}': ${error.message}`;
      throw error;
    }
  }
  if (members.size === 0) throw new UsageError(`${path}: holds no query`);
  return planSet([...members.values()], tag);
}
