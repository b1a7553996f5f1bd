import type { Node } from 'ohm-js';
import { QueryError } from '../core/errors.js';
import { aliasOf, type Clause } from './clauses.js';
import { expressionOf } from './expressions.js';
import { labelOf } from './literals.js';
import type { MqlActionDict } from './mql.ohm-bundle.js';
import { firstToken, ifPresent, isPresent, lastToken, listed, spanOf } from './outline.js';
import { fieldOf } from './paths.js';
import { twoNames } from './slips.js';
import type { Query, SelectItem, Unnest } from './tree.js';

export const itemActions: MqlActionDict<SelectItem> = {
  item_star(_star, _except, _open, first, _commas, rest, _close) {
    const except = isPresent(first) ? listed(first.child(0), rest.child(0)).map(fieldOf) : [];
    return { kind: 'star', except, span: spanOf(this) };
  },
  item_prefix(_event, _open, _caret, prefix, _close) {
    return { kind: 'prefix', prefix: labelOf(prefix), span: spanOf(this) };
  },
  item_column(expression, alias) {
    const column = { expression: expressionOf(expression), ...aliasOf(alias) };
    const bare = ifPresent(alias, firstToken);
    if (bare?.symbol === 'NAME' && column.expression.kind === 'field') {
      throw twoNames(lastToken(expression).text, bare.text, spanOf(alias.child(0)));
    }
    return { kind: 'column', ...column, span: spanOf(this) };
  },
};

function impliedStar(query: Node): SelectItem[] {
  const { start } = firstToken(query);
  return [{ kind: 'star', except: [], span: { start, end: start } }];
}

function withClauses(head: Clause & Pick<Query, 'select'>, clauses: Node): Query {
  const unnests: Unnest[] = [];
  const query: Query = { with: [], distinct: false, joins: [], unnests, groupBy: [], orderBy: [], ...head };
  const seen = new Set(head.where ? ['where'] : []);
  for (const node of clauses.children) {
    const { symbol, start, end } = firstToken(node);
    if (seen.has(symbol)) throw repeatedClause(symbol, start, end);
    const clause: Clause = node.clause();
    if (clause.unnests) unnests.push(...clause.unnests);
    else {
      seen.add(symbol);
      Object.assign(query, clause);
    }
  }
  return query;
}

function repeatedClause(keyword: string, start: number, end: number): QueryError {
  const name = keyword === 'group' || keyword === 'order' ? `${keyword} by` : keyword;
  let hint = 'keep one, or put the first in a subquery: from (QUERY)';
  if (keyword === 'where' || keyword === 'having') hint = "join the conditions with 'and'";
  else if (keyword === 'from' || name !== keyword) hint = `list them in one, with commas: ${name} a, b`;
  return new QueryError(`a query has only one '${name}' clause`, { start, end }, hint);
}

export const queryActions: MqlActionDict<Query> = {
  statement: (query, _semicolon) => query.query(),
  query_select(_select, distinct, first, _commas, rest, clauses) {
    const select = listed(first, rest).map((item): SelectItem => item.item());
    return withClauses({ distinct: isPresent(distinct), select }, clauses);
  },
  query_clauses(clauses, _next) {
    return withClauses({ select: impliedStar(this) }, clauses);
  },
  query_condition(condition, clauses) {
    return withClauses({ select: impliedStar(this), where: expressionOf(condition) }, clauses);
  },
};
