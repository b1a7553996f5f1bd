import type { Node } from 'ohm-js';
import { QueryError, type Span } from '../core/errors.js';
import { MAX_BYTES } from './limits.js';
import { numberOfToken, valueOfToken } from './literals.js';
import type { MqlActionDict } from './mql.ohm-bundle.js';
import { currentOutline, firstToken, ifPresent, isPresent, listed, spanOf } from './outline.js';
import { fieldOf, stepsOf } from './paths.js';
import { comparison, type Predicate } from './predicates.js';
import { textJoinedByOr } from './slips.js';
import type { ArithmeticOperator, Expression } from './tree.js';

const MAX_REPEATED = 4 * MAX_BYTES;

export function expressionOf(node: Node): Expression {
  return node.expression();
}

/** Operands with a sign between each two. */
interface Chain {
  readonly nodes: readonly Node[];
  readonly signs: readonly string[];
}

type Join = (operands: Expression[], signs: readonly string[], span: Span) => Expression;

function chainOf(first: Node, signs: Node, rest: Node): Chain {
  return { nodes: listed(first, rest), signs: signs.children.map((sign) => firstToken(sign).symbol) };
}

/** Joins each run of tight signs, then those runs by the loose signs between them. */
function byPrecedence({ nodes, signs }: Chain, loose: readonly string[], join: Join): Expression {
  const joined = (operands: Expression[], between: readonly string[], first: number, last: number) =>
    operands.length === 1 ? operands[0] : join(operands, between, spanOf(nodes[first], nodes[last]));
  const runs: Expression[] = [];
  for (let first = 0, last = 0; last < nodes.length; last++) {
    if (last < signs.length && !loose.includes(signs[last])) continue;
    runs.push(joined(nodes.slice(first, last + 1).map(expressionOf), signs.slice(first, last), first, last));
    first = last + 1;
  }
  const looseSigns = signs.filter((sign) => loose.includes(sign));
  return joined(runs, looseSigns, 0, nodes.length - 1);
}

const joinLogical: Join = (operands, [sign], span) => ({ kind: sign === 'or' ? 'or' : 'and', operands, span });

/** `a || 'x'` or `'x' || a`. In `a == 'x' || 'y'` the writer meant `or`, and the planner names `in`. */
function joinsText(operands: readonly Expression[]): boolean {
  const at = operands.findIndex((operand) => operand.kind === 'literal' && typeof operand.value === 'string');
  return at === 0 || (at > 0 && ['field', 'call', 'access'].includes(operands[at - 1].kind));
}

const joinArithmetic: Join = (operands, signs, span) => {
  // The grammar lets only arithmetic signs stand here.
  return { kind: 'arithmetic', operands, operators: signs as readonly ArithmeticOperator[], span };
};

function prefixed(prefixes: readonly Node[], innermost: Expression, whole: Node): Expression {
  return prefixes.reduceRight<Expression>(
    (operand, prefix) => ({
      kind: firstToken(prefix).symbol === '-' ? 'negate' : 'not',
      operand,
      span: spanOf(prefix, whole),
    }),
    innermost,
  );
}

/** The conditions of `case SUBJECT when VALUE ...`. */
function equalities(subjectNode: Node, values: readonly Node[]): Expression[] {
  const outline = currentOutline();
  const repeatedBefore = outline.repeated;
  const subject = expressionOf(subjectNode);
  // Each branch repeats the subject, so cases within subjects would grow exponentially in later stages.
  const size = subject.span.end - subject.span.start + outline.repeated - repeatedBefore;
  outline.repeated += size * (values.length - 1);
  if (outline.repeated > MAX_REPEATED) {
    const hint = 'name the value in a subquery: from (select ... as x)';
    throw new QueryError("this value is too large to test in every 'when'", subject.span, hint);
  }
  return values.map((value) => comparison('==', subject, expressionOf(value), spanOf(subjectNode, value)));
}

interface Arguments {
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  readonly star: boolean;
}

function callOf(callee: Node, given: Arguments, close: Node, steps: Node): Expression {
  const name = firstToken(callee).text.toLowerCase();
  const target: Expression = { kind: 'call', name, nameSpan: spanOf(callee), ...given, span: spanOf(callee, close) };
  if (!isPresent(steps)) return target;
  return { kind: 'access', target, path: stepsOf(steps), span: spanOf(callee, steps.child(steps.numChildren - 1)) };
}

export const expressionActions: MqlActionDict<Expression> = {
  expression(first, signs, rest) {
    if (!isPresent(rest)) return expressionOf(first);
    const chain = byPrecedence(chainOf(first, signs, rest), ['or'], joinLogical);
    const bars = signs.children.find((sign) => firstToken(sign).text === '||');
    if (bars && chain.kind === 'or' && joinsText(chain.operands)) throw textJoinedByOr(spanOf(bars));
    return chain;
  },
  test(nots, left, optionalPredicate) {
    const operand = expressionOf(left);
    const predicate = ifPresent(optionalPredicate, (node): Predicate => node.predicate());
    const test = predicate ? predicate(operand, spanOf(left, this)) : operand;
    return isPresent(nots) ? prefixed(nots.children, test, this) : test;
  },
  arithmetic: (first, signs, rest) =>
    isPresent(rest) ? byPrecedence(chainOf(first, signs, rest), ['+', '-'], joinArithmetic) : expressionOf(first),
  unary(signs, operand) {
    if (!isPresent(signs)) return expressionOf(operand);
    const sign = signs.child(signs.numChildren - 1);
    const token = firstToken(operand);
    if (firstToken(sign).symbol !== '-' || token.symbol !== 'NUMBER') {
      return prefixed(signs.children, expressionOf(operand), this);
    }
    const negative: Expression = { kind: 'literal', value: numberOfToken(token, true), span: spanOf(sign, this) };
    return prefixed(signs.children.slice(0, -1), negative, this);
  },
  list(_open, first, _commas, rest, _close) {
    return { kind: 'list', items: listed(first, rest).map(expressionOf), span: spanOf(this) };
  },
  plain: (token, _next) => valueOfToken(firstToken(token)),
  primary: (inner) => (inner.isTerminal() ? valueOfToken(firstToken(inner)) : expressionOf(inner)),
  call_arguments(callee, _open, distinct, first, _commas, rest, close, steps) {
    const args = listed(first, rest).map(expressionOf);
    return callOf(callee, { args, distinct: isPresent(distinct), star: false }, close, steps);
  },
  call_bare: (callee, _open, star, close, steps) =>
    callOf(callee, { args: [], distinct: false, star: isPresent(star) }, close, steps),
  group: (_open, inner, _close) => expressionOf(inner),
  case(_case, subject, _when, values, _then, results, _else, fallback, _end) {
    const tests = ifPresent(subject, (node) => equalities(node, values.children)) ?? values.children.map(expressionOf);
    const branches = tests.map((when, index) => ({ when, result: expressionOf(results.child(index)) }));
    const otherwise = ifPresent(fallback, expressionOf);
    return { kind: 'case', branches, ...(otherwise && { otherwise }), span: spanOf(this) };
  },
  field(_head, _steps) {
    const { path, span } = fieldOf(this);
    return { kind: 'field', path, span };
  },
};
