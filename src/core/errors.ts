import { distance } from 'fastest-levenshtein';

/** A range of the query's text, in UTF-16 units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Anything that mql can explain to its user: what went wrong and, where known, what to do. */
export class MqlError extends Error {
  override name = 'MqlError';

  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** A query that does not parse or type-check. */
export class QueryError extends MqlError {
  override name = 'QueryError';
  /** The text that `span` points into. */
  query?: string;

  constructor(
    message: string,
    readonly span?: Span,
    hint?: string,
  ) {
    super(message, hint);
  }
}

/** Options that are wrong, alone or together. */
export class UsageError extends MqlError {
  override name = 'UsageError';
}

/** Input, output or memory failed while a query ran. */
export class RunError extends MqlError {
  override name = 'RunError';
}

/** The candidate that `name` is most likely a slip for. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(name.length > 2 ? 2 : 1, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < bestDistance && edits < name.length) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const found = nearest(name, candidates);
  return found === undefined ? undefined : `did you mean '${found}'?`;
}
