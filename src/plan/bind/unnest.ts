// Binds `unnest`: the clause, and SQL's `cross join unnest(list) as t(element)`.

import { QueryError } from '../../core/errors.js';
import { keyPath, leadingKeys, type Path } from '../../core/path.js';
import { elementType, type Type } from '../../functions/types.js';
import type { From, UnnestClause } from '../../syntax/tree.js';
import { columnField, inside, Projection } from '../catalog.js';
import { restAfter } from '../column-names.js';
import { namedColumn, starOf } from '../columns.js';
import type { Field } from '../expression.js';
import { Lowerer } from '../lower/lowerer.js';
import type { Node } from '../tree.js';
import { typeOf } from '../types.js';
import type { Binding, Relation, Side } from './binding.js';
import { clauseOver } from './names.js';
import { combined, fieldIn, schemaOfNames, UNKNOWN_SCHEMA } from './schema.js';

export function unnested(parent: Relation, { list, alias }: UnnestClause, binding: Binding): Relation {
  const { catalog, lowering } = binding;
  const element = catalog.add(alias ?? 'element', alias === undefined ? 'view' : undefined);
  const values = new Lowerer(lowering, clauseOver('unnest', parent, binding)).value(list);
  const named: Field[] = [];
  const noteInElement = (path: Path | undefined) => void (path?.length && named.push(columnField(element, path)));
  const node: Node = { kind: 'unnest', input: parent.node, list: values, element, wraps: alias === undefined, named };
  const projection = new Projection(node, catalog);
  const made = (event: Field, rest: Pick<Relation, 'field' | 'note' | 'sides' | 'schema'>): Relation => ({
    ...rest,
    node: projection.node,
    event,
    origin: (name) => (name === 'raw' ? projection.define('raw()', { text: event }) : parent.origin(name)),
    searched: () => [projection.define('raw()', { text: event })],
  });
  if (alias === undefined) {
    const event = columnField(element);
    // The element replaces the event, so each source is kept in a column of its own, where `log.x` can still read it.
    const sides = parent.sides.map((side) => ({
      ...side,
      object: projection.define(side.names[0] ?? 'source', { value: side.object }),
    }));
    return made(event, { sides, schema: UNKNOWN_SCHEMA, field: (path) => inside(event, path), note: noteInElement });
  }
  const member = namedColumn(alias, columnField(element), true);
  const holder = projection.define('unnested', { row: [member] }, 'view');
  const event = projection.define('row', { row: [starOf(parent.event, [keyPath(alias)]), member] }, 'view');
  const schema = schemaOfNames([{ name: alias, type: elementType(typeOf(values)) }]);
  const isElement = (path: Path) => leadingKeys(path).includes(alias);
  return made(event, {
    sides: parent.sides,
    schema: {
      ...combined([schema, parent.schema]),
      typeOf: (path) => (isElement(path) ? schema : parent.schema).typeOf(path),
    },
    field: (path) =>
      path.length === 0 ? event : isElement(path) ? fieldIn({ object: holder, schema }, path) : parent.field(path),
    note: (path) => (isElement(path) ? noteInElement(restAfter(alias, path)) : parent.note(path)),
  });
}

/** Binds `cross join unnest(list)` as a source with one column. `over` builds the node that gives a row for each element. */
export function lateralElements(
  { list, alias, columns, span }: From & { kind: 'elements' },
  binding: Binding,
): { readonly side: Side; over(parent: Relation): Node } {
  const name = columns?.[0].name ?? alias?.name;
  if (name === undefined || (columns?.length ?? 1) > 1)
    throw new QueryError(
      'unnest() gives one column, which needs a name',
      columns?.[1]?.span ?? span,
      'write unnest(tags) as t(tag)',
    );
  const { catalog, lowering } = binding;
  const [element, holder] = [catalog.add(name), catalog.add(alias?.name ?? name)];
  const named: Field[] = [];
  // The column's type is set when `over` binds the list, which happens before any clause reads the column.
  const heading = { name, path: keyPath(name), isGroupKey: false, type: 'any' as Type };
  const side: Side = {
    names: columns && alias ? [alias.name] : [],
    isAliased: true,
    object: columnField(holder),
    qualifier: alias?.name,
    schema: schemaOfNames([heading]),
    headings: [heading],
    note(path) {
      const rest = restAfter(name, path);
      if (rest?.length) named.push(columnField(element, rest));
    },
  };
  const over = (parent: Relation): Node => {
    const values = new Lowerer(lowering, clauseOver('unnest', parent, binding)).value(list);
    heading.type = elementType(typeOf(values));
    const input: Node = { kind: 'unnest', input: parent.node, list: values, element, wraps: false, named };
    return {
      kind: 'project',
      input,
      definitions: [{ id: holder, row: [namedColumn(name, columnField(element), true)] }],
    };
  };
  return { side, over };
}
