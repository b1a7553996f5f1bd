// What stands after `from`: sources, files, subqueries and the joins between them.
import { QueryError } from '../../core/errors.js';
import { excerpt } from '../lex/quoting.js';
import { fileAsSource, isFileName } from '../lex/slips.js';
import { checkJoinCount } from '../limits.js';
import { currentOutline, firstToken, ifPresent, isPresent, spanOf, wordOf } from '../outline.js';
import type { Node } from '../parse-tree.js';
import type { From, Name, Query, SelectItem, SqlJoin } from '../tree.js';
import { nameOf } from './literals.js';
import { expressionOf, subqueryOf } from './nested.js';
import { fieldsOf } from './paths.js';

const OUTER_JOINS = ['left', 'right', 'full'] as const;
// Each of these would pass for an alias, and the join after it for an inner one.
const FOREIGN_JOINS = /^(?:outer|natural|semi|anti|asof|positional)$/i;

/** `select *`, as if it stood at this place. */
export function everything(start: number): Query {
  const select: SelectItem[] = [{ kind: 'star', except: [], span: { start, end: start } }];
  return { with: [], distinct: false, select, joins: [], unnests: [], groupBy: [], orderBy: [] };
}

export function everythingFrom(from: From): Query {
  return { ...everything(from.span.start), from };
}

export function sourceOf(label: Node): Name {
  const source = nameOf(label);
  const slip = fileAsSource(source.name, source.span);
  if (slip) throw slip;
  return source;
}

function aliasOf(node: Node): Name {
  const alias = nameOf(node);
  const isBeforeJoin = node.rule === 'tableAlias' && currentOutline().tokens[node.last + 1]?.symbol === 'join';
  if (!isBeforeJoin || !FOREIGN_JOINS.test(alias.name)) return alias;
  const hint = 'write join, left join, right join, full join or cross join; or test x [not] in (select ...)';
  throw new QueryError(`there is no '${alias.name} join'`, alias.span, hint);
}

function tableOf({ children: [source, optionalAlias] }: Node): From {
  const alias = ifPresent(optionalAlias, aliasOf);
  const common = { span: spanOf(source), ...(alias && { alias }) };
  if (source.rule === 'nested') return { kind: 'query', query: subqueryOf(source), ...common };
  const { symbol, text } = firstToken(source);
  const { name } = nameOf(source);
  const isFile = symbol === 'STRING' && (text[0] !== '"' || isFileName(name));
  return isFile ? { kind: 'file', path: name, ...common } : { kind: 'sources', sources: [sourceOf(source)], ...common };
}

function joined(left: From, right: From, how: Pick<SqlJoin, 'type' | 'on' | 'using'>): From {
  return { kind: 'join', left, right, ...how, span: { start: left.span.start, end: right.span.end } };
}

/** Mantis's `from a, b` reads both. Only SQL's, a cross join, can have an alias or a subquery. */
function listOf(nodes: readonly Node[]): From {
  const tables = nodes.map(tableOf);
  if (tables.length === 1) return tables[0];
  if (nodes.some(({ children: [source, alias] }) => isPresent(alias) || source.rule === 'nested')) {
    checkJoinCount(nodes.map((node) => spanOf(node)));
    return tables.reduce((left, right) => joined(left, right, { type: 'inner' }));
  }
  const span = spanOf(nodes[0], nodes[nodes.length - 1]);
  if (tables.some(({ kind }) => kind === 'file')) return { kind: 'union', queries: tables.map(everythingFrom), span };
  return { kind: 'sources', sources: tables.flatMap((table) => (table.kind === 'sources' ? table.sources : [])), span };
}

function joinOf(left: From, { children: [{ rule, children }] }: Node): From {
  if (rule === 'sqlJoin_cross') return joined(left, tableOf(children[2]), { type: 'inner' });
  const [words, table, _keyword, condition] = children;
  const type = OUTER_JOINS.find((side) => side === wordOf(words)) ?? 'inner';
  if (rule === 'sqlJoin_using') return joined(left, tableOf(table), { type, using: fieldsOf(condition) });
  if (wordOf(words) === 'cross') throw new QueryError("a cross join has no 'on'", spanOf(words));
  const on = expressionOf(condition);
  if (on.kind !== 'field') return joined(left, tableOf(table), { type, on });
  const key = excerpt(currentOutline().text.slice(on.span.start, on.span.end));
  throw new QueryError(`'on ${key}' compares nothing`, on.span, `write using (${key}), or on a.${key} = b.${key}`);
}

export function fromOf(tables: readonly Node[], joins: readonly Node[]): From {
  checkJoinCount(joins.map((node) => spanOf(node)));
  return joins.reduce(joinOf, listOf(tables));
}
