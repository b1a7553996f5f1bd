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

/**
 * Called for a query that could run but would mislead, as `level=error` would by comparing two fields. It usually
 * throws the error. If it returns, the query is taken as it is written.
 */
export type Refuse = (error: QueryError) => void;

export const throwRefusal: Refuse = (error) => {
  throw error;
};

/** Options that are wrong, alone or together. */
export class UsageError extends MqlError {
  override name = 'UsageError';
}

/** Input, output or memory failed while a query ran. */
export class RunError extends MqlError {
  override name = 'RunError';
}

/** The edit distance between two words, where swapping two neighbouring letters counts as one edit. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits < 2) return edits;
  let at = 0;
  while (a[at] === b[at]) at++;
  const isSwap = at + 1 < a.length && a[at] === b[at + 1] && a[at + 1] === b[at];
  return isSwap ? 1 + distance(a.slice(at + 2), b.slice(at + 2)) : edits;
}

/** The candidate that `name` is most likely a misspelling of, if one is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let fewest = (name.length <= 1 ? 0 : name.length <= 5 ? 1 : name.length <= 10 ? 2 : 3) + 1;
  for (const candidate of candidates) {
    const edits = editsBetween(name.toLowerCase(), candidate.toLowerCase());
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const found = nearest(name, candidates);
  return found === undefined ? undefined : `did you mean '${found}'?`;
}

/** As in `1 line` and `2 lines`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 || noun.endsWith('s') ? '' : 's'}`;
}
