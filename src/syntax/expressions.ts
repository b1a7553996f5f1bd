import type { Node } from 'ohm-js';
import { QueryError } from '../core/errors.js';
import { MAX_BYTES } from './limits.js';
import { numberOfToken, valueOfToken } from './literals.js';
import type { MqlActionDict } from './mql.ohm-bundle.js';
import { currentOutline, firstToken, ifPresent, isPresent, listed, spanOf } from './outline.js';
import { fieldOf, stepsOf } from './paths.js';
import { comparison, type Predicate } from './predicates.js';
import type { ArithmeticOperator, Expression } from './tree.js';

const MAX_REPEATED = 4 * MAX_BYTES;

export function expressionOf(node: Node): Expression {
  return node.expression();
}

function logical(kind: 'and' | 'or', whole: Node, first: Node, rest: Node): Expression {
  if (!isPresent(rest)) return expressionOf(first);
  return { kind, operands: listed(first, rest).map(expressionOf), span: spanOf(whole) };
}

function arithmetic(whole: Node, first: Node, signs: Node, rest: Node): Expression {
  if (!isPresent(rest)) return expressionOf(first);
  // The grammar lets only arithmetic signs stand here.
  const operators = signs.children.map((sign) => firstToken(sign).text as ArithmeticOperator);
  return { kind: 'arithmetic', operands: listed(first, rest).map(expressionOf), operators, span: spanOf(whole) };
}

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

function argumentsOf(optional: Node): { args: Expression[]; distinct: boolean; star: boolean } {
  const written = ifPresent(optional, (node) => node.child(0));
  if (written?.ctorName !== 'arguments_list') return { args: [], distinct: false, star: written !== undefined };
  const [distinct, first, _commas, rest] = written.children;
  return { args: listed(first, rest).map(expressionOf), distinct: isPresent(distinct), star: false };
}

export const expressionActions: MqlActionDict<Expression> = {
  alone: (primary, _next) => expressionOf(primary),
  disjunction(first, _or, rest) {
    return logical('or', this, first, rest);
  },
  conjunction(first, _and, rest) {
    return logical('and', this, first, rest);
  },
  test(nots, left, optionalPredicate) {
    const operand = expressionOf(left);
    const predicate = ifPresent(optionalPredicate, (node): Predicate => node.predicate());
    const test = predicate ? predicate(operand, spanOf(left, this)) : operand;
    return isPresent(nots) ? prefixed(nots.children, test, this) : test;
  },
  sum(first, signs, rest) {
    return arithmetic(this, first, signs, rest);
  },
  product(first, signs, rest) {
    return arithmetic(this, first, signs, rest);
  },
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
  value: (token) => valueOfToken(firstToken(token)),
  call(callee, _open, args, close, steps) {
    const name = firstToken(callee).text.toLowerCase();
    const span = spanOf(callee, close);
    const target: Expression = { kind: 'call', name, nameSpan: spanOf(callee), ...argumentsOf(args), span };
    return isPresent(steps) ? { kind: 'access', target, path: stepsOf(steps), span: spanOf(this) } : target;
  },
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
