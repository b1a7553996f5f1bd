import type { FailedMatchResult } from 'ohm-js';
import { QueryError } from '../core/errors.js';
import type { Outline } from './outline.js';

export function syntaxError(outline: Outline, match: FailedMatchResult): QueryError {
  const found = outline.tokens[outline.indexAt(match.getRightmostFailurePosition())];
  const end = outline.text.length;
  if (!found) return new QueryError('the query ends too soon', { start: end, end });
  return new QueryError(`unexpected '${found.text}'`, { start: found.start, end: found.end });
}
