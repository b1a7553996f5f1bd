// Tells arithmetic on numbers from that on times, as far as that is known before reading.

import { QueryError, type Span } from '../../core/errors.js';
import { parseInterval } from '../../core/interval.js';
import { toNumber } from '../../core/number.js';
import { ARITHMETIC, type Operation, subtractNumbers } from '../../functions/arithmetic.js';
import type { ArithmeticOperator } from '../../syntax/tree.js';
import type { Rewrite } from '../expression.js';
import { call, type Expr, typeOf } from '../expression.js';
import { checkNumber, isTextTime } from './checks.js';
import { unitOf } from './units.js';

type Arithmetic = Expr & { readonly kind: 'arithmetic' };

/** Seconds, in 1973. Whoever writes `ts - 60` does not mean the first minute of 1970. */
const LEAST_WRITTEN_EPOCH = 1e8;

function isSmallConstant(expr: Expr): boolean {
  const number = expr.kind === 'constant' ? toNumber(expr.value) : null;
  return number !== null && Math.abs(Number(number)) < LEAST_WRITTEN_EPOCH;
}

/** Whether the operation at this place takes numbers alone, and no time. */
export function takesOnlyNumbers({ operands, operators }: Arithmetic, place: number): boolean {
  if (operators[place] !== '+' && operators[place] !== '-') return true;
  return isSmallConstant(operands[place + 1]) || (place === 0 && isSmallConstant(operands[0]));
}

/** Whether it is `a - b` of operands that may be times. */
export function maySubtractTimes(expr: Arithmetic): boolean {
  return expr.operators.join() === '-' && !takesOnlyNumbers(expr, 0);
}

export function operationsOf(expr: Arithmetic): Operation[] {
  return expr.operators.map((operator, i) =>
    operator === '-' && takesOnlyNumbers(expr, i) ? subtractNumbers : ARITHMETIC[operator],
  );
}

export function isInterval(expr: Expr): boolean {
  if (expr.kind !== 'constant') return unitOf(expr) === 'interval';
  return typeof expr.value === 'string' && parseInterval(expr.value) !== null;
}

/** `left + right` or `left - right`, if it is known to move a time. */
function moved(left: Expr, operator: '+' | '-', right: Expr, span: Span): Expr | undefined {
  if (isInterval(right)) {
    if (isInterval(left) || unitOf(left) === 'milliseconds') {
      throw new QueryError(
        'a duration can only move a time',
        span,
        "to add durations, write duration(x) + duration('5m')",
      );
    }
    return call(`time ${operator}`, left, right);
  }
  if (operator === '+' && isInterval(left)) return call('time +', right, left);
  const mayBeTime = isTextTime(left) || typeOf(left) === 'any';
  return mayBeTime && unitOf(right) === 'milliseconds' ? call(`${operator} milliseconds`, left, right) : undefined;
}

/** A run of operators of one precedence, checked. `spans` has a span for each operand. */
export function arithmeticOf(
  operands: readonly Expr[],
  operators: readonly ArithmeticOperator[],
  spans: readonly Span[],
  rewrite: Rewrite,
): Expr {
  let run: { operands: Expr[]; operators: ArithmeticOperator[] } = { operands: [operands[0]], operators: [] };
  const soFar = (): Expr => (run.operators.length === 0 ? run.operands[0] : { kind: 'arithmetic', ...run });
  operators.forEach((operator, i) => {
    const right = operands[i + 1];
    const adds = operator === '+' || operator === '-';
    const mayMove = adds && (isInterval(right) || unitOf(right) === 'milliseconds' || isInterval(run.operands[0]));
    const time =
      mayMove && moved(run.operators.length === 0 ? soFar() : rewrite(soFar()), operator, right, spans[i + 1]);
    if (time) {
      run = { operands: [rewrite(time)], operators: [] };
      return;
    }
    const left = run.operands[0];
    // A time goes with another time or an epoch under -, and with a field that may hold a duration under either.
    const goesWith = (other: Expr) => adds && !isSmallConstant(other) && (operator === '-' || typeOf(other) === 'any');
    if (run.operators.length === 0 && !(isTextTime(left) && goesWith(right))) checkNumber(left, spans[i]);
    if (!(isTextTime(right) && goesWith(soFar()))) checkNumber(right, spans[i + 1]);
    run.operands.push(right);
    run.operators.push(operator);
  });
  return run.operators.length === 0 ? soFar() : rewrite(soFar());
}
