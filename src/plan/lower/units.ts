// Results that mean more than their type says: a level, which orders by rank, and a number of milliseconds.

import type { Unit } from '../../functions/signature.js';
import { entryOf } from '../../functions/table.js';
import { call, type Expr, typeOf } from '../expression.js';

/** Functions that give one of their arguments, or much the same, and the first argument that may be given. */
const CHOOSERS = new Map(
  Object.entries({ coalesce: 0, ifnull: 0, nullif: 0, least: 0, greatest: 0, abs: 0, round: 0, if: 1 }),
);
const PICKS = ['min', 'max', 'min_by', 'max_by', 'first', 'last'];
const KEEPS_MILLISECONDS = /^(?:sum|avg|average|stddev|median|(?:approx_)?percentile|quantile|p\d+)$/;

function sharedUnit(choices: readonly Expr[]): Unit | undefined {
  const units = new Set(choices.filter((choice) => choice.kind !== 'constant').map(unitOf));
  return units.size === 1 ? [...units][0] : undefined;
}

export function unitOf(expr: Expr): Unit | undefined {
  switch (expr.kind) {
    case 'call': {
      const first = CHOOSERS.get(expr.name);
      return first === undefined ? entryOf(expr.name).unit : sharedUnit(expr.args.slice(first));
    }
    case 'case':
      return sharedUnit([...expr.branches.map(({ result }) => result), expr.otherwise]);
    case 'arithmetic': {
      const { operands, operators } = expr;
      if (operators.join() === '-' && operands.some((operand) => typeOf(operand) === 'time')) return 'milliseconds';
      const adds = operators.every((operator) => operator === '+' || operator === '-');
      return adds && sharedUnit(operands) === 'milliseconds' ? 'milliseconds' : undefined;
    }
    default:
      return undefined;
  }
}

/** What a value is sorted by. */
export function orderKeyOf(expr: Expr): Expr {
  return unitOf(expr) === 'severity' ? call('severity rank', expr) : expr;
}

/** The aggregate to run in place of one that must order levels by rank. */
export function rankedAggregate(name: string, args: readonly Expr[]): { name: string; args: readonly Expr[] } {
  const key = name === 'min' || name === 'max' ? args[0] : name === 'min_by' || name === 'max_by' ? args[1] : undefined;
  if (!key || unitOf(key) !== 'severity') return { name, args };
  return { name: `${name.slice(0, 3)}_by`, args: [args[0], orderKeyOf(key)] };
}

/** An aggregate's result, with the unit of its argument if it keeps that. */
export function withUnitOfAggregate(name: string, [argument]: readonly Expr[], result: Expr): Expr {
  const unit = argument && unitOf(argument);
  const isKept = PICKS.includes(name) || (unit === 'milliseconds' && KEEPS_MILLISECONDS.test(name));
  return isKept && (unit === 'severity' || unit === 'milliseconds') ? call(`as ${unit}`, result) : result;
}
