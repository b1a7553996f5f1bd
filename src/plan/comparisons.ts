// Chooses the operators behind a comparison, from what is known of its sides.

import { QueryError, type Span } from '../core/errors.js';
import { isList } from '../core/value.js';
import { isOrdering, timed } from '../functions/operators.js';
import { isIsoConstant } from './checks.js';
import { call, constant, type Expr, partsOf, typeOf } from './expression.js';
import type { Rewrite } from './rules.js';

export type ListOperator = 'in' | '==+' | '==*';

const MAX_REPEATED_PARTS = 100_000;
const TIMES_AS_NUMBERS = ['tick', 'epoch_ms'];

function isTime(side: Expr, other: Expr): boolean {
  if (isIsoConstant(side) || typeOf(side) === 'time') return true;
  return side.kind === 'call' && TIMES_AS_NUMBERS.includes(side.name) && typeOf(other) !== 'number';
}

/** Builds the comparisons of one query. */
export class Comparisons {
  private repeatedParts = 0;

  constructor(private readonly rewrite: Rewrite) {}

  compare(operator: string, left: Expr, right: Expr): Expr {
    const asInstants = (operator === '==' || isOrdering(operator)) && (isTime(left, right) || isTime(right, left));
    return this.rewrite(call(asInstants ? timed(operator) : operator, left, right));
  }

  between(subject: Expr, low: Expr, high: Expr, span: Span): Expr {
    this.noteRepeats(subject, 1, span);
    const operands = [this.compare('>=', subject, low), this.compare('<=', subject, high)];
    return this.rewrite({ kind: 'and', operands });
  }

  /** Constant items make one lookup, and each other item a comparison of its own. */
  among(operator: ListOperator, subject: Expr, written: readonly Expr[], span: Span): Expr {
    const items = written.flatMap((item) =>
      item.kind === 'constant' && isList(item.value) ? item.value.map(constant) : [item],
    );
    const standsAlone = (item: Expr) =>
      item.kind !== 'constant' || (operator === 'in' && (isIsoConstant(item) || typeOf(subject) === 'time'));
    const alone = items.filter(standsAlone);
    this.noteRepeats(subject, alone.length, span);
    const operands = alone.map((item) => this.compare(operator === 'in' ? '==' : operator, subject, item));
    const values = items.flatMap((item) => (item.kind === 'constant' && !standsAlone(item) ? [item.value] : []));
    if (values.length > 0 || operands.length === 0)
      operands.unshift(this.rewrite(call(operator, subject, constant(values))));
    return operands.length === 1 ? operands[0] : this.rewrite({ kind: 'or', operands });
  }

  /** A test that repeats its subject would grow exponentially if it stood within the subjects of others. */
  private noteRepeats(subject: Expr, repeats: number, span: Span): void {
    if (repeats > 0) this.repeatedParts += repeats * (partsOf(subject).length - 1);
    if (this.repeatedParts <= MAX_REPEATED_PARTS) return;
    const hint = 'name the value in a subquery: from (select ... as x)';
    throw new QueryError('the value is too large to repeat in each of these comparisons', span, hint);
  }
}
