import { QueryError } from '../core/errors.js';
import { clauseActions } from './clauses.js';
import { expressionActions } from './expressions.js';
import { checkNesting, checkSize } from './limits.js';
import grammar, { type MqlSemantics } from './mql.ohm-bundle.js';
import { Outline, withOutline } from './outline.js';
import { stepActions } from './paths.js';
import { predicateActions } from './predicates.js';
import { itemActions, queryActions } from './queries.js';
import { syntaxError } from './syntax-error.js';
import { tokenize } from './tokens.js';
import type { Query } from './tree.js';

let semantics: MqlSemantics | undefined;

/** Throws a `QueryError` for text that is not a query. */
export function parseQuery(text: string): Query {
  try {
    return parse(text);
  } catch (thrown) {
    // The nesting limit leaves room on a fresh stack, but a caller may have used much of it.
    const error = thrown instanceof RangeError ? new QueryError('the query is nested too deep') : thrown;
    if (error instanceof QueryError) error.query = text;
    throw error;
  }
}

function parse(text: string): Query {
  checkSize(text);
  const tokens = tokenize(text);
  checkNesting(tokens);
  const outline = new Outline(text, tokens);
  const match = grammar.match(outline.symbols);
  if (match.failed()) throw syntaxError(outline, match);
  semantics ??= createSemantics();
  const root = semantics(match);
  return withOutline(outline, () => root.query());
}

function createSemantics(): MqlSemantics {
  return grammar
    .createSemantics()
    .addOperation('query', queryActions)
    .addOperation('item', itemActions)
    .addOperation('clause', clauseActions)
    .addOperation('expression', expressionActions)
    .addOperation('predicate', predicateActions)
    .addOperation('step', stepActions);
}
