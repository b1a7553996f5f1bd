import { QueryError } from '../core/errors.js';
import { expressionOf } from './expressions.js';
import { Failure } from './failure.js';
import { checkNesting, checkSize } from './limits.js';
import { Outline, withOutline } from './outline.js';
import { queryOf } from './queries.js';
import { shapeOf } from './shape.js';
import { syntaxError } from './syntax-error.js';
import { tokenize } from './tokens.js';
import type { Query } from './tree.js';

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
  const outline = new Outline(text, tokens, { expression: expressionOf, query: queryOf });
  const shape = shapeOf(outline.symbols);
  if ('failure' in shape) throw syntaxError(new Failure(outline, shape.index, shape.failure));
  return withOutline(outline, () => queryOf(shape.root.children[0]));
}
