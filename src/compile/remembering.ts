import { entryOf } from '../functions/table.js';
import { type Expr, type Field, identityOf, partsOf, typeOf } from '../plan/expression.js';

/** The one field that decides an expression's value, if results are worth remembering by that field's text. */
export function fieldToRememberBy(expr: Expr): Field | undefined {
  if (typeOf(expr) === 'list' || typeOf(expr) === 'object') return undefined;
  const parts = partsOf(expr);
  if (parts.some((part) => hasOtherInput(part) || readsNumberOrTime(part))) return undefined;
  const fields = parts.filter((part) => part.kind === 'field');
  return new Set(fields.map(identityOf)).size === 1 ? fields[0] : undefined;
}

function hasOtherInput(expr: Expr): boolean {
  if (expr.kind === 'call') return entryOf(expr.name).volatile === true;
  return ['origin', 'element', 'any', 'list'].includes(expr.kind);
}

/** These seldom repeat, and are read without making a string. */
function readsNumberOrTime(expr: Expr): boolean {
  if (expr.kind !== 'call') return false;
  const { readsTime, timeAt = 0, parameters } = entryOf(expr.name);
  return expr.args[timeAt]?.kind === 'field' && (readsTime === true || parameters[0] === 'number');
}
