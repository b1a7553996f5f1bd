import type { Span } from '../../core/errors.js';
import { firstToken, isPresent, wordOf } from '../outline.js';
import { type Actions, act, type ParseNode } from '../parse-tree.js';
import type { Comparison, Expression } from '../tree.js';
import { valueOfToken } from './literals.js';
import { expressionOf, subqueryOf } from './nested.js';

/** The rest of a test, waiting for its left side and the span of the whole. */
export type PartialTest = (left: Expression, span: Span) => Expression;

const OTHER_SPELLINGS: Readonly<Record<string, Comparison>> = { '=': '==', '<>': '!=', '!~': '=~' };

export function comparison(operator: Comparison, left: Expression, right: Expression, span: Span): Expression {
  return { kind: 'compare', operator, left, right, span };
}

function negatedIf(negated: boolean, operand: Expression): Expression {
  return negated ? { kind: 'not', operand, span: operand.span } : operand;
}

function comparedWith(sign: ParseNode, right: ParseNode, negated: boolean): PartialTest {
  const spelling = firstToken(sign).text.toLowerCase();
  // The grammar lets only comparisons stand here.
  const operator = OTHER_SPELLINGS[spelling] ?? (spelling as Comparison);
  return (left, span) => negatedIf(negated, comparison(operator, left, expressionOf(right), span));
}

export function predicateOf(node: ParseNode): PartialTest {
  return act(predicateActions, node);
}

const predicateActions: Actions<PartialTest> = {
  predicate_compare: (sign, right) => comparedWith(sign, right, firstToken(sign).text === '!~'),
  predicate_anyOf: (sign, right) => comparedWith(sign, right, false),
  predicate_among: (not, _in, subquery) => (operand, span) =>
    negatedIf(isPresent(not), { kind: 'among', operand, query: subqueryOf(subquery), span }),
  predicate_distinct: (_is, not, _distinct, _from, right) => (left, span) => ({
    ...comparison(isPresent(not) ? '==' : '!=', left, expressionOf(right), span),
    ...(isPresent(not) && { pairsNulls: true }),
  }),
  predicate_in: (not, word, right) => comparedWith(word, right, isPresent(not)),
  predicate_like: (not, word, right) => comparedWith(word, right, isPresent(not)),
  predicate_is: (_is, not, constant) => (left, span) => {
    const right = valueOfToken(firstToken(constant));
    // As a `not`, `errors[*].code is not null` would hold for every event without errors.
    if (isPresent(not) && wordOf(constant) === 'null') return comparison('!=', left, right, span);
    return negatedIf(isPresent(not), comparison('==', left, right, span));
  },
  predicate_between: (not, _between, from, _and, to) => (operand, span) => {
    const low = expressionOf(from);
    const high = expressionOf(to);
    return negatedIf(isPresent(not), { kind: 'between', operand, low, high, span });
  },
};
