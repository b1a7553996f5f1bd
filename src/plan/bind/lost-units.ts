// A subquery gives `b - a` as a bare number. What would take that for something else is refused.
import { spelledDuration } from '../../core/duration.js';
import { QueryError } from '../../core/errors.js';
import { orderingOf } from '../../functions/orderings.js';
import { inside } from '../catalog.js';
import { type Expr, identityOf } from '../expression.js';
import { allParts } from '../walk.js';
import type { Relation } from './binding.js';
import type { Clauses } from './clauses.js';

export function refuseLostUnits(clauses: Clauses, relation: Relation): void {
  const calculations = new Map(
    relation.sides.flatMap(({ headings = [], object }) =>
      headings.flatMap(({ calculation, path }) =>
        calculation ? [[identityOf(inside(object, path)), calculation]] : [],
      ),
    ),
  );
  if (calculations.size === 0) return;
  const refuse = (subject: Expr, use: string, advice: string) =>
    new QueryError(
      `${clauses.textOf(subject)} is a plain number outside its subquery, so it cannot be ${use}`,
      clauses.spanOf(subject),
      `one time minus another is milliseconds: ${advice}`,
    );
  const { where, having, qualify, items, grouping } = clauses;
  const values = [...items, ...grouping.keys].map(({ value }) => value);
  const exprs = [where, having, qualify, ...values, ...grouping.aggregations.flatMap(({ args }) => args)];
  for (const part of allParts(exprs.filter((expr) => expr !== undefined))) {
    if (part.kind !== 'call') continue;
    const [first, second] = part.args;
    const isDuration = orderingOf(part.name)?.reading === 'duration' && second.kind === 'constant';
    if (isDuration && calculations.has(identityOf(first)))
      throw refuse(first, 'compared with a duration', `compare it with ${spelledDuration(String(second.value))}`);
    const isEpochPart = part.name === 'date_part' && first.kind === 'constant' && first.value === 'epoch';
    const measured = part.name === 'epoch' ? first : isEpochPart ? second : undefined;
    if (measured && calculations.get(identityOf(measured)) === 'difference')
      throw refuse(measured, 'given to epoch', 'divide it by 1000');
  }
}
