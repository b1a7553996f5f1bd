// From the command's arguments to what is to be run, and on what.

import { existsSync, readFileSync } from 'node:fs';
import { MqlError, QueryError, UsageError } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { keyPath } from '../core/path.js';
import { member, type Value } from '../core/value.js';
import { inputsOf } from '../engine/sources.js';
import { DESCRIBE_COLUMNS } from '../exec/stages/field-facts.js';
import { type InputSpec, statsOf } from '../input/open.js';
import { STDIN } from '../output/standard.js';
import { planQuery } from '../plan/index.js';
import { planMember, planSet, type SetMember, type SetPlan } from '../plan/set.js';
import type { Plan } from '../plan/stages.js';
import { causeText } from '../system/system-error.js';
import { type Arguments, specOf } from './arguments.js';
import { EXAMPLES } from './option-table.js';

export type Request = { readonly inputs: readonly InputSpec[] } & (
  | { readonly kind: 'query'; readonly text: string; readonly plan: Plan }
  | { readonly kind: 'set'; readonly set: SetPlan }
);

const STANDARD_INPUT = [specOf('-')];

export function requestOf(args: Arguments): Request {
  const { operands, params, sources } = args;
  if (args.queries !== undefined) {
    return { kind: 'set', set: readSet(args.queries, args), inputs: orStandardInput(operands.map(specOf)) };
  }
  const isQueryAnOperand = !args.describe && args.queryFile === undefined;
  const files = operands.slice(isQueryAnOperand ? 1 : 0).map(specOf);
  const text = isQueryAnOperand ? queryOperand(operands) : args.queryFile === undefined ? '' : readText(args.queryFile);
  const plan = args.describe
    ? describePlan(operands)
    : planQuery(text, { params, arrivalBounds: args.output === 'chart' });
  const inputs = args.merge ? orStandardInput(files) : inputsOf(plan, files, STANDARD_INPUT, sources);
  return { kind: 'query', text, plan, inputs };
}

function orStandardInput(files: readonly InputSpec[]): readonly InputSpec[] {
  return files.length > 0 ? files : STANDARD_INPUT;
}

function describePlan([first, ...rest]: readonly string[]): Plan {
  if (first !== undefined && /[ =<>]/.test(first) && !first.includes('/') && !existsSync(first)) {
    throw new UsageError(
      `--describe takes no query, and there is no file '${first}'`,
      `to describe a query's rows: ${['mql', shellWord(first), ...rest.map(shellWord)].join(' ')} | mql --describe`,
    );
  }
  const headings = DESCRIBE_COLUMNS.map((name) => ({ name, path: keyPath(name), isGroupKey: false }));
  return { sources: [], stages: [{ kind: 'describe', leavesOnly: false }], rules: [], headings };
}

/** As it must be typed for a shell to pass it on unchanged. */
function shellWord(text: string): string {
  if (/^[\w./-]+$/.test(text)) return text;
  // An interactive shell expands `!` even between double quotes, unless `=` or a space follows it.
  if (/![^= ]/.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  return `"${text.replace(/["$`\\]/g, '\\$&')}"`;
}

function isFile(path: string): boolean {
  return statsOf({ kind: 'file', path })?.isFile() ?? false;
}

function queryOperand([query, ...rest]: readonly string[]): string {
  if (query === undefined)
    throw new UsageError('no query was given', `for example: ${EXAMPLES[1][0]}; mql --help shows more`);
  // A bare word is also a field that may be true, so it is taken for a file only when nothing else could be meant.
  if (isFile(query) && (/[./]/.test(query) || rest.some((operand) => /\s/.test(operand)))) {
    throw new UsageError(
      `'${query}' is a file, but the query comes first`,
      `try mql "select *" ${shellWord(query)}, or mql --describe ${shellWord(query)}; -f reads a query from a file`,
    );
  }
  const isUnquoted =
    /^(?:select|where)$/i.test(query) ||
    rest.some((operand) => /^(?:==?|!=|=~|where|and|in|like)$/.test(operand) && !existsSync(operand));
  if (isUnquoted && rest.length > 0) {
    const words = [query, ...rest];
    const end = Math.max(1, words.findLastIndex((word) => !isFile(word)) + 1);
    const command = [words.slice(0, end).join(' '), ...words.slice(end)].map(shellWord).join(' ');
    throw new UsageError('the query came as several arguments', `put it in double quotes: mql ${command}`);
  }
  return query;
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
