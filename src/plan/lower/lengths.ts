// `epoch`, `hour` and their kin, of a length of time.

import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/calendar.js';
import type { ArithmeticOperator } from '../../syntax/tree.js';
import { call, constant, type Expr, partsOf } from '../expression.js';
import { isInterval, maySubtractTimes } from './arithmetic.js';
import { unitOf } from './units.js';

/** The parts of a length of time: the milliseconds in one, and how many of them make the next larger part. */
const PARTS_OF_A_LENGTH = new Map<string, readonly [size: number, count?: number]>([
  ['epoch_ms', [1]],
  ['epoch', [SECOND_MS]],
  ['second', [SECOND_MS, 60]],
  ['minute', [MINUTE_MS, 60]],
  ['hour', [HOUR_MS, 24]],
  ['day', [DAY_MS]],
]);

/** A part of one time minus another is a part of that length. Its milliseconds must not be read as an epoch. */
export function withPartOfLength(expr: Expr & { readonly kind: 'call' }): Expr {
  const [first, second] = expr.args;
  const isNamed = expr.name === 'date_part' && first.kind === 'constant';
  const name = isNamed ? String(first.value).toLowerCase().replace(/s$/, '') : expr.name;
  const [size, count] = PARTS_OF_A_LENGTH.get(name) ?? [];
  if (!size) return expr;
  const apply = (a: Expr, operator: ArithmeticOperator, b: Expr): Expr => ({
    kind: 'arithmetic',
    operands: [a, b],
    operators: [operator],
  });
  const partOf = (ms: Expr): Expr => {
    const exact = apply(ms, '/', constant(size));
    const units = name.startsWith('epoch') ? exact : call('trunc', exact);
    return count ? apply(units, '%', constant(count)) : units;
  };
  const length = isNamed ? second : first;
  if (unitOf(length) === 'milliseconds') return partOf(length);
  if (isInterval(length)) return partOf(call('duration', length));
  if (length.kind !== 'arithmetic' || !maySubtractTimes(length)) return expr;
  if (length.operands.some(isPartOfLength)) return expr;
  return call('coalesce', partOf(call('stated time since', ...length.operands)), expr);
}

/** Such a part repeats its operands, so nested ones would grow exponentially. */
function isPartOfLength(expr: Expr): boolean {
  return partsOf(expr).some((part) => part.kind === 'call' && part.name === 'stated time since');
}
