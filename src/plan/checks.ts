// What is wrong whatever the data.

import { QueryError, type Span } from '../core/errors.js';
import { spelledNumber } from '../core/number.js';
import type { Path } from '../core/path.js';
import { Instant, readIsoTime, readTextTime } from '../core/time.js';
import type { StaticType } from '../functions/signature.js';
import { type Expr, typeOf } from './expression.js';

const MAX_NAME_PARTS = 64;
const MAX_PATH_STEPS = 1000;
const MAX_WILDCARDS = 64;

const TYPE_NAMES: Readonly<Record<StaticType, string>> = {
  any: 'a value',
  null: 'null',
  boolean: 'true or false',
  number: 'a number',
  string: 'text',
  time: 'a time',
  list: 'a list',
  object: 'an object',
};

const instant = new Instant();

export function isIsoConstant(expr: Expr): boolean {
  return expr.kind === 'constant' && typeof expr.value === 'string' && readIsoTime(expr.value, instant);
}

export function isTextTime(expr: Expr): boolean {
  if (expr.kind !== 'constant') return typeOf(expr) === 'time';
  return typeof expr.value === 'string' && readTextTime(expr.value, instant);
}

export function checkCondition(expr: Expr, span: Span): Expr {
  const type = typeOf(expr);
  if (type === 'boolean' || type === 'any' || type === 'null') return expr;
  const [advice, forText] =
    expr.kind === 'constant'
      ? ['to test for several values, write a in (x, y)', "to search every event's text, write raw() ==+ '...'"]
      : ['compare it with something', 'to join text, write concat(a, b)'];
  const hint = type === 'string' ? `${advice}; ${forText}` : advice;
  throw new QueryError(`a condition is needed here, but this is ${TYPE_NAMES[type]}`, span, hint);
}

export function checkNumber(expr: Expr, span: Span): Expr {
  const type = isTextTime(expr) ? 'time' : typeOf(expr);
  const isPlainText = expr.kind === 'constant' && typeof expr.value === 'string' && spelledNumber(expr.value) === null;
  if (type === 'any' || type === 'null' || type === 'number' || (type === 'string' && !isPlainText)) return expr;
  const hints: Partial<Record<StaticType, string>> = {
    time: "use ago('15m') for an earlier time, or epoch_ms(...) for a number",
    string: 'concat(...) joins text; a field is named without quotes, or in backticks',
    boolean: 'count_if(...) counts where a condition holds; if(..., 1, 0) makes it a number',
  };
  throw new QueryError(`a number is needed here, but this is ${TYPE_NAMES[type]}`, span, hints[type]);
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
