// Resolves names against the rows of a join, and binds `using` and Mantis's join.

import { QueryError } from '../../core/errors.js';
import { flatName, keyPath, leadingKeys, type Path } from '../../core/path.js';
import type { FieldPath, MantisJoin } from '../../syntax/tree.js';
import { inside, Projection } from '../catalog.js';
import { type Column, starOf } from '../columns.js';
import { call, constant, type Expr, type Field } from '../expression.js';
import { checkPathSize } from '../lower/checks.js';
import { keyOfEquality } from '../lower/comparisons.js';
import type { Join, Node } from '../tree.js';
import type { Binding, Relation, Side } from './binding.js';
import type { JoinKey } from './equalities.js';
import { noteBare, qualified } from './names.js';
import { combined, fieldIn } from './schema.js';

/**
 * Puts each source's event in a column, since a join passes on only the columns of its right side. The optimiser later
 * drops the fields that nothing reads.
 */
export function asColumns(relation: Relation, { catalog }: Binding): Relation {
  const projection = new Projection(relation.node, catalog);
  const inColumns = (texts: readonly Expr[]) => texts.map((value) => projection.define('raw()', { value }));
  const sides = relation.sides.map(({ searched, ...side }) => ({
    ...side,
    searched: searched && (() => inColumns(searched())),
    object: projection.define(side.names[0] ?? 'source', { value: side.object }),
  }));
  return {
    ...relation,
    node: projection.node,
    sides,
    field: (path) => (sides.length === 1 ? fieldIn(sides[0], path) : relation.field(path)),
    origin: (name) => projection.define(`${name}()`, { value: relation.origin(name) }),
    searched: () => inColumns(relation.searched()),
  };
}

/** The relation over a join's output. `origin` gives `line()` and the like, which come from the first source. */
export function joinRelation(
  join: Node,
  sides: readonly Side[],
  origin: Relation['origin'],
  { catalog }: Binding,
): Relation {
  const projection = new Projection(join, catalog);
  const stars = sides.flatMap(({ object, qualifier, shared }): Column[] => {
    const rest = { ...starOf(object, shared?.paths), qualifier };
    if (!shared?.isOuter) return [rest];
    const row = shared.paths.map((path): Column => ({ kind: 'path', value: inside(object, path) }));
    return [starOf(projection.define('keys', { row })), rest];
  });
  const event = projection.define('row', { row: stars }, 'view');
  // Mantis merges two events key by key, at their top level.
  const byKey = sides.some((side) => side.keepsQualifier);
  const has = (object: Field, path: Path): Expr => {
    const operands = (byKey ? leadingKeys(path).map((key) => keyPath(key)) : [path]).map((part) =>
      call('has', inside(object, part)),
    );
    return operands.length === 1 ? operands[0] : { kind: 'or', operands };
  };
  const schema = combined(sides.map((side) => side.schema));
  return {
    node: projection.node,
    event,
    sides,
    schema,
    isJoin: !byKey,
    field(path) {
      if (path.length === 0) return event;
      // Every source that may have the name must carry it through the join.
      const possible = byKey ? sides : sides.filter(({ schema }) => schema.presence(path) !== 'absent');
      const read = possible.length > 0 ? possible : sides;
      const candidates = read.map(({ object }, i) => ({
        when: i < read.length - 1 ? has(object, path) : constant(true),
        value: object,
      }));
      return fieldIn(
        { object: projection.define(flatName(path), { candidates }, byKey ? 'view' : 'bare name'), schema },
        path,
      );
    },
    origin: (name) => (name === 'raw' ? projection.define('raw()', { text: event }) : origin(name)),
    searched: () => sides.flatMap((side) => side.searched?.() ?? projection.define('raw()', { text: side.object })),
    note: (path) => noteBare(path, sides),
  };
}

/** A key that both sides have under one name, as in `using (k)`. */
export function sharedKey({ path, span }: FieldPath, left: Relation, right: Relation, binding: Binding): JoinKey {
  checkPathSize(path, span);
  if (path.some((step) => step.kind === 'each'))
    throw new QueryError('a join key cannot have [*]', span, 'unnest the list in a subquery');
  const key = qualified(path, span, [...left.sides, ...right.sides], binding)?.rest ?? path;
  left.note(key);
  right.note(key);
  return keyOfEquality(left.field(key), right.field(key));
}

export function mantisJoin(
  first: Relation,
  second: Relation,
  { on, withinMs }: MantisJoin,
  binding: Binding,
): Relation {
  // Mantis's streams are never sampled, so their names always qualify.
  const [left, right] = [first, second].map((relation) => {
    const own = asColumns(relation, binding);
    return { ...own, sides: own.sides.map((side) => ({ ...side, isAliased: true, keepsQualifier: true })) };
  });
  const keys = [sharedKey(on, left, right, binding)];
  const join: Join = { kind: 'join', left: left.node, right: right.node, keys, type: { kind: 'first', withinMs } };
  return joinRelation(join, [...left.sides, ...right.sides], left.origin, binding);
}
