// Checks for mistakes that show in the query alone, before any input is read.

import { QueryError, type Refuse, type Span } from '../../core/errors.js';
import { Instant } from '../../core/instant.js';
import { spelledNumber } from '../../core/number.js';
import type { Path } from '../../core/path.js';
import { readIsoTime } from '../../core/time.js';
import { isTruthy } from '../../core/value.js';
import type { BaseType } from '../../functions/types.js';
import type { Expression, Query } from '../../syntax/tree.js';
import { call, constant, type Expr } from '../expression.js';
import { baseTypeOf, isTime, operandOf } from '../types.js';

const MAX_NAME_PARTS = 64;
const MAX_PATH_STEPS = 1000;
const MAX_WILDCARDS = 64;

const TYPE_NAMES: Readonly<Record<BaseType, string>> = {
  any: 'a value',
  null: 'null',
  boolean: 'true or false',
  number: 'a number',
  string: 'text',
  time: 'a time',
  list: 'a list',
  object: 'an object',
};

/** What a check needs to quote a part of the query, and to refuse it. */
export interface QueryText {
  readonly text: string;
  readonly refuse: Refuse;
}

const instant = new Instant();

export function isIsoConstant(expr: Expr): boolean {
  if (expr.kind !== 'constant') return false;
  return expr.value instanceof Date || (typeof expr.value === 'string' && readIsoTime(expr.value, instant));
}

export function isTextTime(expr: Expr): boolean {
  return isTime(operandOf(expr));
}

/** Turns any value into a condition. A string alone becomes a search of the texts that `searched` gives. */
export function checkCondition(expr: Expr, searched: () => Expr[]): Expr {
  if (baseTypeOf(expr) === 'boolean') return expr;
  if (expr.kind !== 'constant') return call('truthy', expr);
  if (typeof expr.value !== 'string') return constant(isTruthy(expr.value));
  const operands = searched().map((text) => call('mentions', text, constant([expr.value])));
  return operands.length === 1 ? operands[0] : { kind: 'or', operands };
}

/** Refuses a query that is another tool's filter: grep's `500`, or logfmt's `level=error`. */
export function checkBareCondition({ where }: Query, { text, refuse }: QueryText): void {
  if (!where || /\bwhere\b/i.test(text.slice(0, where.span.start))) return;
  const number = testsIn(where).find((test) => test.kind === 'literal' && typeof test.value === 'number');
  if (number) {
    const digits = text.slice(number.span.start, number.span.end);
    const hint = `to search for it, write '${digits}' in quotes; to test a field, write status == ${digits}`;
    refuse(new QueryError('a number alone is no condition', number.span, hint));
  }
  if (where.kind !== 'compare' || where.left.kind !== 'field' || where.right.kind !== 'field') return;
  const [, name, word] = /^([^\s=!<>]+)=([\p{L}_][^\s[]*)$/u.exec(text.slice(where.span.start, where.span.end)) ?? [];
  if (word === undefined) return;
  const hint = `for the text, write ${name} == '${word}'; for the field, write ${name} == ${word}`;
  refuse(new QueryError(`${name}=${word} would compare two fields`, where.span, hint));
}

function testsIn(node: Expression): Expression[] {
  // `a == 1 or 2` has a refusal of its own.
  if (node.kind === 'or' && node.operands.some(({ kind }) => kind === 'compare')) return [];
  if (node.kind === 'and' || node.kind === 'or') return node.operands.flatMap(testsIn);
  return node.kind === 'not' ? testsIn(node.operand) : [node];
}

/** In `a == 'x' or 'y'` the second string would be a search. Parentheses say that this is meant. */
function checkSecondValue(before: Expression, after: Expression, { text, refuse }: QueryText): void {
  const test = before.kind === 'and' ? before.operands[before.operands.length - 1] : before;
  const value = after.kind === 'and' ? after.operands[0] : after;
  const isString = (node: Expression) => node.kind === 'literal' && typeof node.value === 'string';
  if (test.kind !== 'compare' || !['==', '!='].includes(test.operator) || !isString(test.right)) return;
  if (!isString(value) || /[()]/.test(text.slice(test.right.span.end, value.span.start))) return;
  const [subject, first, second] = [test.left, test.right, value].map(({ span }) => text.slice(span.start, span.end));
  const among = `${subject} ${test.operator === '==' ? 'in' : 'not in'} (${first}, ${second})`;
  const hint = `for either value, write ${among}; for a search, write (${second})`;
  refuse(new QueryError(`${second} would be searched for in the whole event`, value.span, hint));
}

/** Refuses mistakes that would pass for conditions: `a == 1 or 2`, `a == 'x' or 'y'`, and SQL's `lower(a) || b`. */
export function checkAlternatives(nodes: readonly Expression[], tests: readonly Expr[], query: QueryText): void {
  const { text, refuse } = query;
  const number = nodes.find((node) => node.kind === 'literal' && typeof node.value === 'number');
  if (number && nodes.some((node) => node.kind === 'compare')) {
    const hint = 'to test for several values, write a in (x, y)';
    throw new QueryError('a condition is needed here, but this is a number', number.span, hint);
  }
  for (let i = 1; i < nodes.length; i++) checkSecondValue(nodes[i - 1], nodes[i], query);
  const values = tests.flatMap((test) => (test.kind === 'call' && test.name === 'truthy' ? test.args : []));
  const between = { start: nodes[0].span.end, end: nodes[1].span.start };
  const joinsText = values.length === tests.length && values.some((value) => baseTypeOf(value) === 'string');
  if (joinsText && text.slice(between.start, between.end).includes('||'))
    refuse(new QueryError("|| means 'or', and does not join text", between, 'write concat(a, b)'));
}

export function checkNumber(expr: Expr, span: Span, refuse: Refuse): Expr {
  const type = isTextTime(expr) ? 'time' : baseTypeOf(expr);
  const isPlainText = expr.kind === 'constant' && typeof expr.value === 'string' && spelledNumber(expr.value) === null;
  if (type === 'any' || type === 'null' || type === 'number' || (type === 'string' && !isPlainText)) return expr;
  const hints: Partial<Record<BaseType, string>> = {
    time: "move a time by a duration, as in now() - '15m'; epoch_ms(...) makes it a number",
    string: 'concat(...) joins text; a field is named without quotes, or in backticks',
    boolean: 'count_if(...) counts where a condition holds; if(..., 1, 0) makes it a number',
  };
  refuse(new QueryError(`a number is needed here, but this is ${TYPE_NAMES[type]}`, span, hints[type]));
  return expr;
}

export function checkPathSize(path: Path, span: Span): void {
  if (path.length > MAX_PATH_STEPS) throw new QueryError(`a path has at most ${MAX_PATH_STEPS} steps`, span);
  if (path.filter((step) => step.kind === 'each').length > MAX_WILDCARDS) {
    throw new QueryError(`a path has at most ${MAX_WILDCARDS} [*]`, span);
  }
  if (path.some((step) => step.kind === 'dotted' && step.parts.length > MAX_NAME_PARTS)) {
    throw new QueryError(`a dotted name has at most ${MAX_NAME_PARTS} parts`, span, "write it as e['a']['b']...");
  }
}
