// Binds `from`, its joins and `unnest`: all that makes a query's events.

import { didYouMean, QueryError } from '../../core/errors.js';
import { leadingKeys } from '../../core/follow.js';
import { flatName, keyPath, type Path } from '../../core/path.js';
import { checkJoinCount } from '../../syntax/limits.js';
import type { From, Name, Query, Unnest } from '../../syntax/tree.js';
import { mentions } from '../../syntax/tree.js';
import { columnField, inside, Projection } from '../catalog.js';
import { copiedBy, type Heading, namedColumn, starOf } from '../columns.js';
import { constant, EVENT, type Field, identityOf } from '../expression.js';
import { overlaps, restAfter } from '../keys.js';
import { Lowerer } from '../lower/lowerer.js';
import { pathText } from '../print.js';
import type { Node, OverCall, Source } from '../tree.js';
import type { Binding, Bound, Relation, Side } from './binding.js';
import { mantisJoin, sqlJoin } from './joins.js';
import { clauseOver } from './names.js';
import { bindUnion } from './union.js';

type Rows = Omit<Relation, 'sides' | 'field'> & Pick<Side, 'seek'>;

export function bindEvents(query: Query, binding: Binding): Relation {
  let relation = query.from
    ? bindFrom(query.from, query, binding)
    : alone(scan({ kind: 'named', names: [] }), [], false);
  for (const join of query.joins) {
    const { source } = join;
    const right = bindFrom({ kind: 'sources', sources: [source], span: source.span }, query, binding, true);
    relation = mantisJoin(relation, right, join, binding);
  }
  for (const unnest of query.unnests) relation = unnested(relation, unnest, binding);
  return relation;
}

function bindFrom(from: From, query: Query, binding: Binding, isJoined = false): Relation {
  const named = (rows: Rows, names: readonly string[], qualifies = false) =>
    from.alias ? alone(rows, [from.alias.name], true) : alone(rows, names, qualifies);
  switch (from.kind) {
    case 'sources': {
      const names = from.sources.map(({ name }) => name);
      const entry = from.sources.find(({ name }) => binding.named.has(name));
      const definition = entry && binding.named.get(entry.name);
      // Mantis has no `with`, and never names a source in a field, so such a list is SQL's.
      if (names.length > 1 && (definition || qualifiesByEach(query, names)))
        return bindFrom(crossJoinOf(from.sources), query, binding);
      if (!definition) return named(scan({ kind: 'named', names }, isJoined), names);
      return named(rowsOf(binding.bind(definition.query, definition.binding), binding), names, true);
    }
    case 'file': {
      if (!binding.options.allowsFiles) {
        const hint = 'only a query on the command line may; give the input a name, and write that after from';
        throw new QueryError('this query cannot name a file', from.span, hint);
      }
      const stem = from.path.replace(/^.*[\\/]/s, '').replace(/\..*$/s, '');
      return named(scan({ kind: 'file', path: from.path }), [stem]);
    }
    case 'query':
      return named(rowsOf(binding.bind(from.query, binding), binding), []);
    case 'union':
      return named(rowsOf(bindUnion(from.queries, from.span, binding), binding), []);
    case 'join':
      return sqlJoin(
        bindFrom(from.left, query, binding),
        bindFrom(from.right, query, binding, true),
        from,
        query.where,
        binding,
      );
  }
}

function qualifiesByEach({ where }: Query, names: readonly string[]): boolean {
  const isQualifiedBy = (name: string, [first]: Path) => first?.kind === 'dotted' && first.parts[0] === name;
  return names.every((name) => mentions(where, (found) => found.kind === 'field' && isQualifiedBy(name, found.path)));
}

function crossJoinOf(sources: readonly Name[]): From {
  checkJoinCount(sources.map(({ span }) => span));
  return sources
    .map((source): From => ({ kind: 'sources', sources: [source], span: source.span }))
    .reduce((left, right) => ({ kind: 'join', type: 'inner', left, right, span: right.span }));
}

function alone(rows: Rows, names: readonly string[], qualifies: boolean): Relation {
  const { event, note, seek, headings } = rows;
  return {
    ...rows,
    sides: [{ names, qualifies, object: event, note, seek, headings }],
    field: (path) => inside(event, path),
  };
}

function scan(source: Source, isJoined = false): Rows {
  const [named, sought]: Field[][] = [[], []];
  return {
    node: { kind: 'scan', source, isJoined, needles: [], named, sought },
    event: EVENT,
    origin: (name) => ({ kind: 'origin', name }),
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

/** A query's rows as events, just as a second mql would read them from a pipe. */
function rowsOf(bound: Bound, binding: Binding): Rows {
  const { root, columns, starred, headings = starred, note } = bound;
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
    origin(name) {
      if (name === 'raw') return projection.define('raw()', { text: event });
      if (name !== 'line') return constant(null);
      const frame = { unit: 'rows', from: 'unbounded', to: 0, isTimed: false } as const;
      calls[0] ??= { id: catalog.add('line()'), name: 'row_number', args: [], distinct: false, frame };
      return columnField(calls[0].id);
    },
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

function unnested(parent: Relation, { list, alias }: Unnest, binding: Binding): Relation {
  const { catalog, lowering } = binding;
  const element = catalog.add(alias ?? 'element', alias === undefined ? 'view' : undefined);
  const values = new Lowerer(lowering, clauseOver('unnest', parent, binding)).value(list);
  const named: Field[] = [];
  const noteInElement = (path: Path | undefined) => void (path?.length && named.push(columnField(element, path)));
  const node: Node = { kind: 'unnest', input: parent.node, list: values, element, wraps: alias === undefined, named };
  const projection = new Projection(node, catalog);
  const made = (event: Field, rest: Pick<Relation, 'field' | 'note' | 'sides'>): Relation => ({
    ...rest,
    node: projection.node,
    event,
    origin: (name) => (name === 'raw' ? projection.define('raw()', { text: event }) : parent.origin(name)),
  });
  if (alias === undefined) {
    const event = columnField(element);
    // A source is then no view of the event.
    const sides = parent.sides.map((side) => ({
      ...side,
      object: projection.define(side.names[0] ?? 'source', { value: side.object }),
    }));
    return made(event, { sides, field: (path) => inside(event, path), note: noteInElement });
  }
  const member = namedColumn(alias, columnField(element), true);
  const holder = projection.define('unnested', { row: [member] }, 'view');
  const event = projection.define('row', { row: [starOf(parent.event, [keyPath(alias)]), member] }, 'view');
  const isElement = (path: Path) => leadingKeys(path).includes(alias);
  return made(event, {
    sides: parent.sides,
    field: (path) => (path.length === 0 ? event : isElement(path) ? inside(holder, path) : parent.field(path)),
    note: (path) => (isElement(path) ? noteInElement(restAfter(alias, path)) : parent.note(path)),
  });
}
