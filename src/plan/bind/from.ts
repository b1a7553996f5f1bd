// Binds `from`, with its joins, unions and `unnest`, which together give a query's input rows.

import { didYouMean, QueryError, type Span } from '../../core/errors.js';
import { flatName, keyPath, leadingKeys, type Path } from '../../core/path.js';
import { commonType } from '../../functions/types.js';
import { checkJoinCount } from '../../syntax/limits.js';
import { everythingFrom } from '../../syntax/read/sources.js';
import type { Expression, From, Name, Query } from '../../syntax/tree.js';
import { columnField, Projection } from '../catalog.js';
import { overlaps } from '../column-names.js';
import { type Column, copiedBy, type Heading, isSpread, namedColumn, spelledOut, starOf } from '../columns.js';
import { constant, EVENT, type Expr, type Field, identityOf } from '../expression.js';
import { pathText } from '../print.js';
import type { Node, OverCall, TableRef } from '../tree.js';
import type { Binding, Bound, Relation, Side } from './binding.js';
import type { FieldSyntax } from './equalities.js';
import { mantisJoin } from './join-rows.js';
import { JoinBinder } from './joins.js';
import { combined, fieldIn, schemaOfNames, schemaOfScan } from './schema.js';
import { isJoinList } from './source-list.js';
import { unnested } from './unnest.js';

type Rows = Omit<Relation, 'sides' | 'field'> & Pick<Side, 'seek'>;

/** A query's events, and what is left of its `where` once its joins have taken their keys from it. */
export function bindEvents(query: Query, binding: Binding): { relation: Relation; where?: Expression } {
  const from = query.from && withListsJoined(query.from, query, binding);
  const isOfSources = ({ path }: FieldSyntax) =>
    query.joins.length === 0 &&
    query.unnests.every(({ alias }) => alias !== undefined && !leadingKeys(path).includes(alias));
  const bindOne = (source: From, isJoined: boolean) => bindSource(source, binding, isJoined);
  let { relation, where } =
    from?.kind === 'join'
      ? new JoinBinder(binding, bindOne).bind(from, query.where, isOfSources)
      : {
          relation: from ? bindOne(from, false) : singleSource(scan({ kind: 'named', names: [] }, binding), []),
          where: query.where,
        };
  for (const join of query.joins)
    relation = mantisJoin(relation, bindOne({ kind: 'name', ...join.source }, true), join, binding);
  for (const unnest of query.unnests) relation = unnested(relation, unnest, binding);
  return { relation, where };
}

/** Turns `a, b` into a cross join where the query means it as one. */
function withListsJoined(from: From, query: Query, binding: Binding): From {
  if (from.kind === 'join') return { ...from, left: withListsJoined(from.left, query, binding) };
  if (from.kind !== 'list') return from;
  const { sources } = from;
  const isJoin =
    sources.some((source) => source.kind === 'name' && binding.named.has(source.name)) ||
    isJoinList(
      from,
      query,
      sources.flatMap((source) => bindSource(source, binding, false).sides),
      binding,
    );
  if (!isJoin) return from;
  checkJoinCount(sources.map(({ span }) => span));
  return sources
    .slice(1)
    .reduce((left: From, right): From => ({ kind: 'join', type: 'inner', left, right, span: right.span }), sources[0]);
}

function bindSource(from: From, binding: Binding, isJoined: boolean): Relation {
  const named = (rows: Rows, names: readonly string[], isAliased = false) =>
    from.alias ? singleSource(rows, [from.alias.name], true) : singleSource(rows, names, isAliased);
  const subquery = (bound: Bound) => rowsOf(renamed(bound, from.columns), binding);
  const definition = from.kind === 'name' ? binding.named.get(from.name) : undefined;
  if (from.columns && !definition && (from.kind === 'name' || from.kind === 'file')) throw noColumnOrder(from.columns);
  switch (from.kind) {
    case 'name': {
      if (!definition) return named(scan({ kind: 'named', names: [from.name] }, binding, isJoined), [from.name]);
      binding.found.readEntries.add(definition.entry);
      const { query, columns } = definition.entry;
      return named(subquery(renamed(binding.bind(query, definition.binding), columns)), [from.name], true);
    }
    case 'file': {
      if (!binding.options.allowsFiles) {
        const hint = 'only a query on the command line may; give the input a name, and write that after from';
        throw new QueryError('this query cannot name a file', from.span, hint);
      }
      const stem = from.path.replace(/^.*[\\/]/s, '').replace(/\..*$/s, '');
      return named(scan({ kind: 'file', path: from.path }, binding), [stem]);
    }
    case 'list': {
      const names = from.sources.flatMap((source) => (source.kind === 'name' ? source.name : []));
      if (names.length === from.sources.length) return singleSource(scan({ kind: 'named', names }, binding), []);
      return singleSource(subquery(bindUnion(from.sources.map(everythingFrom), from.span, binding)), []);
    }
    case 'query':
      return named(subquery(binding.bind(from.query, binding)), []);
    case 'union':
      return named(subquery(bindUnion(from.queries, from.span, binding)), []);
    case 'elements':
      throw new QueryError(
        'unnest() needs a source before it',
        from.span,
        'write from log cross join unnest(tags) as t(tag)',
      );
    case 'join':
      throw new TypeError('a join is no single source');
  }
}

function noColumnOrder([first]: readonly Name[]): QueryError {
  const hint = 'select each under its name: (select x as a, y as b from ...)';
  return new QueryError('the fields of events have no order, so a list of names cannot rename them', first.span, hint);
}

/** Renames a subquery's first columns, as `(...) as t(a, b)` asks. */
function renamed(bound: Bound, names: readonly Name[] | undefined): Bound {
  if (!names) return bound;
  const given = bound.headings ?? bound.starred;
  if (!given) throw noColumnOrder(names);
  if (names.length > given.length)
    throw new QueryError(
      `the query has ${given.length} columns, and ${names.length} names are given`,
      names[given.length].span,
    );
  const headings = given.map((heading, i) => {
    const { name } = names[i] ?? heading;
    return { ...heading, name, path: keyPath(name) };
  });
  const columns = spelledOut(bound.columns, given).map((column, i) => withName(column, headings[i]?.name));
  return { root: bound.root, columns, headings, schema: schemaOfNames(headings) };
}

function singleSource(rows: Rows, names: readonly string[], isAliased = false): Relation {
  const { event, note, seek, searched, headings, schema } = rows;
  return {
    ...rows,
    sides: [{ names, isAliased, object: event, note, seek, searched, headings, schema }],
    field: (path) => fieldIn({ object: event, schema }, path),
  };
}

function scan(source: TableRef, { samples }: Binding, isJoined = false): Rows {
  const [named, sought]: Field[][] = [[], []];
  const guards: Expr[] = [];
  return {
    node: { kind: 'scan', source, isJoined, named, sought, guards },
    event: EVENT,
    schema: schemaOfScan(source, samples, guards),
    origin: (name) => ({ kind: 'origin', name }),
    searched: () => [{ kind: 'origin', name: 'raw' }],
    note: addingOnce(named),
    seek: addingOnce(sought),
  };
}

function addingOnce(fields: Field[]): (path: Path) => void {
  const known = new Set<string>();
  return (path) => {
    if (!known.has(identityOf(path))) fields.push({ kind: 'field', path });
    known.add(identityOf(path));
  };
}

/** Presents a subquery's rows as events, whose fields have the types of its columns. */
function rowsOf(bound: Bound, binding: Binding): Rows {
  const { root, columns, starred, headings = starred, note, schema } = bound;
  const { catalog } = binding;
  const projection = new Projection(root, catalog);
  const copied = copiedBy(columns);
  const isObject = copied?.kind === 'field' && copied.path.length === 0 && catalog.roleOf(copied) === 'view';
  const event = projection.define('row', isObject ? { value: copied } : { row: columns }, 'view');
  const calls: OverCall[] = [];
  const numbered: Node = { kind: 'over', input: projection.node, partitionBy: [], orderBy: [], calls };
  return {
    node: numbered,
    event,
    headings,
    schema,
    origin(name) {
      if (name === 'raw') return projection.define('raw()', { text: event });
      if (name !== 'line') return constant(null);
      const frame = { unit: 'rows', from: 'unbounded', to: 0, isTimed: false } as const;
      calls[0] ??= { id: catalog.add('line()'), name: 'row_number', args: [], distinct: false, frame };
      return columnField(calls[0].id);
    },
    searched: () =>
      bound.searched?.().map((value) => projection.define('raw()', { value })) ?? [
        projection.define('raw()', { text: event }),
      ],
    note: (path) => (headings ? checkHeading(path, headings, binding) : note?.(path)),
  };
}

function checkHeading(path: Path, headings: readonly Heading[], { found }: Binding): void {
  const names = headings.map(({ name }) => name);
  const name = flatName(path);
  if ([...names, 'late', 'partial'].some((other) => overlaps(name, other))) return;
  const advice = didYouMean(name, names) ?? `it has ${names.join(', ')}`;
  found.hints.add(`the subquery has no column ${pathText(path)}; ${advice}`);
}

/** A union pairs columns by position, under the first query's names. Rows whose columns are unknown stay as they are. */
function bindUnion(queries: readonly Query[], span: Span, binding: Binding): Bound {
  const { catalog } = binding;
  const parts = queries
    .map((query) => binding.bind(query, binding))
    .map((part) => ({ ...part, headings: part.headings ?? part.starred }));
  const first = parts[0].headings;
  const layouts = parts.flatMap(({ headings }) => (headings ? [identityOf(headings.map(({ path }) => path))] : []));
  // If any column is renamed, all are written flat, so that a heading has one place in every row.
  const isRenamed = new Set(layouts).size > 1;
  const inputs = parts.map(({ root, columns, headings }, i) => {
    if (first && headings && headings.length !== first.length) {
      throw new QueryError(
        `the queries of a union need the same number of columns, but these have ${first.length} and ${headings.length}`,
        queries[i].select[0]?.span ?? span,
        'select null for a column that one of them lacks',
      );
    }
    const projection = new Projection(root, catalog);
    const row =
      isRenamed && first && headings
        ? spelledOut(columns, headings).map((column, at) => withName(column, first[at]?.name))
        : columns;
    return { input: projection.node, values: [projection.define('row', { row })] };
  });
  const id = catalog.add('row', 'view');
  const headings = first?.map(({ name, path }, at) => ({
    name,
    path: isRenamed ? keyPath(name) : path,
    isGroupKey: false,
    type: commonType(parts.map((part) => part.headings?.[at].type ?? 'any')),
  }));
  const isNamed = parts.every((part) => part.headings);
  return {
    root: { kind: 'union', columns: [id], inputs },
    columns: [starOf(columnField(id))],
    headings: isNamed ? headings : undefined,
    schema: isNamed && headings ? schemaOfNames(headings) : combined(parts.map(({ schema }) => schema)),
  };
}

function withName(column: Column, name: string | undefined): Column {
  if (name === undefined || isSpread(column)) return column;
  return namedColumn(name, column.value, column.kind === 'named' && column.keepsNull);
}
