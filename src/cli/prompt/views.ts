// A view is a query with a name. A question that reads one gets it as an entry of `with`.

import { QueryError, UsageError } from '../../core/errors.js';
import { tokenize } from '../../syntax/lex/tokens.js';
import { parseQuery } from '../../syntax/parse.js';
import type { Query } from '../../syntax/tree.js';

export interface View {
  readonly name: string;
  /** It is on one line, and has been parsed by itself, so it is safe between parentheses. */
  readonly query: string;
}

export function checkViewName(name: string): void {
  const isName = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && tokenize(name)[0].symbol === 'NAME' && name !== 'stream';
  if (!isName) throw new UsageError(`'${name}' cannot name a view`, 'use letters, digits and _, and no keyword');
}

/** The names that stand after `from` or `join`, anywhere in a syntax tree. */
function sourceNames(node: unknown, names = new Set<unknown>()): Set<unknown> {
  if (typeof node !== 'object' || node === null) return names;
  if ('kind' in node && node.kind === 'name' && 'name' in node) names.add(node.name);
  if ('withinMs' in node && 'source' in node) sourceNames({ kind: 'name', ...Object(node.source) }, names);
  for (const part of Object.values(node)) sourceNames(part, names);
  return names;
}

/** Each view may read those before it, so the search runs from the last to the first. */
function viewsReadBy(query: Query, views: readonly View[]): View[] {
  const wanted = sourceNames(query);
  const read: View[] = [];
  for (const view of views.toReversed()) {
    if (!wanted.delete(view.name)) continue;
    read.unshift(view);
    sourceNames(parseQuery(view.query), wanted);
  }
  return read;
}

/** Gives the question with the views that it reads. Throws if the question by itself is no query. */
export function withViews(question: string, views: readonly View[]): string {
  const parsed = parseQuery(question);
  const read = viewsReadBy(parsed, views);
  if (read.length === 0) return question;
  const names = [...read, ...parsed.with].map(({ name }) => name);
  const entries = read.map(({ name, query }) => `${name} as (${query})`);
  const [first, second] = tokenize(question);
  const hasWith = first.role === '@with' && parsed.with.length > 0;
  if (new Set(names).size < names.length)
    throw new QueryError('a name after with is that of a view', undefined, 'choose another name');
  return hasWith
    ? `with ${entries.join(', ')}, ${question.slice(second.start)}`
    : `with ${entries.join(', ')} ${question}`;
}
