// Rewrites that keep an expression's meaning. Each sees a node whose parts are already rewritten.

import { follow } from '../core/follow.js';
import { isList, type Value } from '../core/value.js';
import { ARITHMETIC } from '../functions/arithmetic.js';
import { timed } from '../functions/operators.js';
import { literalForm } from '../functions/regex/index.js';
import { literalTest } from '../functions/regex/literal-test.js';
import { entryOf } from '../functions/table.js';
import { call, constant, constantsOf, type Expr, identityOf, partsOf, typeOf } from './expression.js';

type Rule = (expr: Expr) => Expr | undefined;

function foldConstants(expr: Expr): Expr | undefined {
  switch (expr.kind) {
    case 'call': {
      const entry = entryOf(expr.name);
      const values = entry.volatile ? undefined : valuesOf(expr.args);
      return values && constant(entry.bind(constantsOf(expr.args), Date)(...values) ?? null);
    }
    case 'arithmetic': {
      const values = valuesOf(expr.operands);
      return values && constant(values.reduce((left, right, i) => ARITHMETIC[expr.operators[i - 1]](left, right)));
    }
    case 'access':
      return expr.target.kind === 'constant' ? constant(follow(expr.path)(expr.target.value)) : undefined;
    case 'not':
      return expr.operand.kind === 'constant' ? constant(expr.operand.value !== true) : undefined;
    case 'and':
    case 'or': {
      const decisive = expr.kind === 'or';
      const open = expr.operands.filter((operand) => operand.kind !== 'constant');
      if (open.length === expr.operands.length) return undefined;
      const decided = expr.operands.some(
        (operand) => operand.kind === 'constant' && (operand.value === true) === decisive,
      );
      return decided || open.length === 0 ? constant(decided === decisive) : junction(expr.kind, open);
    }
    default:
      return undefined;
  }
}

function valuesOf(exprs: readonly Expr[]): Value[] | undefined {
  const values = exprs.flatMap((expr) => (expr.kind === 'constant' ? [expr.value] : []));
  return values.length === exprs.length ? values : undefined;
}

function junction(kind: 'and' | 'or', operands: readonly Expr[]): Expr {
  return operands.length === 1 && typeOf(operands[0]) === 'boolean' ? operands[0] : { kind, operands };
}

function flatten(expr: Expr): Expr | undefined {
  if (expr.kind === 'not') return expr.operand.kind === 'not' ? junction('and', [expr.operand.operand]) : undefined;
  if (expr.kind !== 'and' && expr.kind !== 'or') return undefined;
  if (!expr.operands.some((operand) => operand.kind === expr.kind)) return undefined;
  const operands = expr.operands.flatMap((part) =>
    part.kind === expr.kind && 'operands' in part ? part.operands : [part],
  );
  return { ...expr, operands };
}

const MIRRORED = new Map(
  Object.entries({ '==': '==', '<': '>', '<=': '>=', '>': '<', '>=': '<=' }).flatMap(([operator, mirrored]) => [
    [operator, mirrored],
    [timed(operator), timed(mirrored)],
  ]),
);

function constantOnTheRight(expr: Expr): Expr | undefined {
  if (expr.kind !== 'call') return undefined;
  const mirrored = MIRRORED.get(expr.name);
  const [left, right] = expr.args;
  return mirrored && left.kind === 'constant' && right.kind !== 'constant' ? call(mirrored, right, left) : undefined;
}

/** The subject and the constants of `x == c` or `x in (c, ...)`. */
export function membership(expr: Expr): { subject: Expr; items: readonly Value[] } | undefined {
  if (expr.kind !== 'call' || expr.args[1]?.kind !== 'constant') return undefined;
  const [subject, { value }] = [expr.args[0], expr.args[1]];
  if (expr.name === '==') return { subject, items: [value] };
  return expr.name === 'in' && isList(value) ? { subject, items: value } : undefined;
}

function equalitiesToSet(expr: Expr): Expr | undefined {
  if (expr.kind !== 'or') return undefined;
  const sets = new Map<string, { first: Expr; subject: Expr; lists: (readonly Value[])[] }>();
  const others: Expr[] = [];
  for (const operand of expr.operands) {
    const test = membership(operand);
    if (!test) {
      others.push(operand);
      continue;
    }
    const identity = identityOf(test.subject);
    const set = sets.get(identity) ?? { first: operand, subject: test.subject, lists: [] };
    set.lists.push(test.items);
    sets.set(identity, set);
  }
  if (sets.size + others.length === expr.operands.length) return undefined;
  const tests = [...sets.values()].map(({ first, subject, lists }) =>
    lists.length === 1 ? first : call('in', subject, constant(lists.flat())),
  );
  return junction('or', [...tests, ...others]);
}

function patternToSubstrings(expr: Expr): Expr | undefined {
  if (expr.kind !== 'call' || (expr.name !== '==~' && expr.name !== '=~')) return undefined;
  const [subject, pattern] = expr.args;
  const form =
    pattern.kind === 'constant' && literalForm(String(pattern.value), expr.name === '==~' ? 'whole' : 'anywhere');
  if (!form || !literalTest(form)) return undefined;
  if (form.kind === 'pieces') return call('pieces', subject, constant([form.prefix, ...form.middle, form.suffix]));
  return call(form.kind === 'oneOf' ? '==*' : '==+', subject, constant(form.texts));
}

const CALL_COSTS: Readonly<Record<string, number>> = {
  '==': 1,
  '<': 2,
  '<=': 2,
  '>': 2,
  '>=': 2,
  in: 3,
  has: 1,
  '!': 1,
};
const USUAL_CALL_COST = 8;
const PATTERN_COST = 30;
const LOOP_COST = 50;

function ownCost(expr: Expr): number {
  if (expr.kind === 'any' || expr.kind === 'list' || expr.kind === 'access') return LOOP_COST;
  if (expr.kind !== 'call') return expr.kind === 'constant' ? 0 : 1;
  return entryOf(expr.name).parameters.includes('pattern') ? PATTERN_COST : (CALL_COSTS[expr.name] ?? USUAL_CALL_COST);
}

function cheapConditionsFirst(expr: Expr): Expr | undefined {
  if (expr.kind !== 'and' && expr.kind !== 'or') return undefined;
  const costed = expr.operands.map((operand) => ({
    operand,
    cost: partsOf(operand).reduce((sum, part) => sum + ownCost(part), 0),
  }));
  const operands = costed.sort((a, b) => a.cost - b.cost).map(({ operand }) => operand);
  return operands.some((operand, i) => operand !== expr.operands[i]) ? { ...expr, operands } : undefined;
}

const RULES: readonly (readonly [string, Rule])[] = [
  ['flatten', flatten],
  ['fold constants', foldConstants],
  ['constant on the right', constantOnTheRight],
  ['equalities to a set', equalitiesToSet],
  ['pattern to substrings', patternToSubstrings],
  ['cheap conditions first', cheapConditionsFirst],
];

export type Rewrite = (node: Expr) => Expr;

/** Applies each rule to one node, and notes in `fired` those that changed it. */
export function rewriter(fired: Set<string>): Rewrite {
  return (node) =>
    RULES.reduce((expr, [name, rule]) => {
      const rewritten = rule(expr);
      if (rewritten) fired.add(name);
      return rewritten ?? expr;
    }, node);
}
