// Joins two relations, and says how names read the pairs.

import { QueryError } from '../../core/errors.js';
import { leadingKeys } from '../../core/follow.js';
import { flatName, keyPath, type Path } from '../../core/path.js';
import type { Expression, FieldPath, Join as MantisJoin, SqlJoin } from '../../syntax/tree.js';
import { inside, Projection } from '../catalog.js';
import { type Column, starOf } from '../columns.js';
import { call, constant, type Expr, type Field } from '../expression.js';
import { checkPathSize } from '../lower/checks.js';
import type { Join, Node } from '../tree.js';
import type { Binding, Relation, Side } from './binding.js';
import { type Matching, matching } from './join-keys.js';
import { noteBare, qualified } from './names.js';

/** A join shows only columns of its right side, so each source becomes one. Rules later keep just what is read. */
function asColumns(relation: Relation, { catalog }: Binding): Relation {
  const projection = new Projection(relation.node, catalog);
  const sides = relation.sides.map((side) => ({
    ...side,
    qualifies: true,
    object: projection.define(side.names[0] ?? 'source', { value: side.object }),
  }));
  return {
    ...relation,
    node: projection.node,
    sides,
    field: (path) => (sides.length === 1 ? inside(sides[0].object, path) : relation.field(path)),
    origin: (name) => projection.define(`${name}()`, { value: relation.origin(name) }),
  };
}

function paired(join: Node, sides: readonly Side[], left: Relation, { catalog }: Binding): Relation {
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
  return {
    node: projection.node,
    event,
    sides,
    field(path) {
      if (path.length === 0) return event;
      const choices = sides.map(({ object }, i) => ({
        when: i < sides.length - 1 ? has(object, path) : constant(true),
        value: object,
      }));
      return inside(projection.define(flatName(path), { choices }, byKey ? 'view' : 'choice'), path);
    },
    origin: (name) => (name === 'raw' ? projection.define('raw()', { text: event }) : left.origin(name)),
    note: (path) => noteBare(path, sides),
  };
}

function sharedKey({ path, span }: FieldPath, left: Relation, right: Relation, binding: Binding): Join['keys'][number] {
  checkPathSize(path, span);
  if (path.some((step) => step.kind === 'each'))
    throw new QueryError('a join key cannot have [*]', span, 'unnest the list in a subquery');
  const key = qualified(path, span, [...left.sides, ...right.sides], binding)?.rest ?? path;
  left.note(key);
  right.note(key);
  return { left: left.field(key), right: right.field(key) };
}

export function mantisJoin(
  first: Relation,
  second: Relation,
  { on, withinMs }: MantisJoin,
  binding: Binding,
): Relation {
  const [left, right] = [asColumns(first, binding), asColumns(second, binding)];
  const keys = [sharedKey(on, left, right, binding)];
  const join: Join = { kind: 'join', left: left.node, right: right.node, keys, type: { kind: 'first', withinMs } };
  const sides = [...left.sides, ...right.sides].map((side) => ({ ...side, keepsQualifier: true }));
  return paired(join, sides, left, binding);
}

export function sqlJoin(
  first: Relation,
  second: Relation,
  syntax: SqlJoin,
  where: Expression | undefined,
  binding: Binding,
): Relation {
  const [left, right] = [asColumns(first, binding), asColumns(second, binding)];
  const repeated = right.sides
    .flatMap(({ names }) => names)
    .find((name) => left.sides.some(({ names }) => names.includes(name)));
  if (repeated !== undefined)
    throw new QueryError(
      `two sources are named '${repeated}'`,
      syntax.right.span,
      `give each a name, as in from ${repeated} a join ${repeated} b`,
    );
  const { keys, condition }: Matching = syntax.using
    ? { keys: syntax.using.map((key) => sharedKey(key, left, right, binding)) }
    : matching(syntax.on, where, left, right, binding);
  const join: Join =
    syntax.type === 'right'
      ? {
          kind: 'join',
          left: right.node,
          right: left.node,
          keys: keys.map((key) => ({ left: key.right, right: key.left })),
          condition,
          type: { kind: 'left' },
        }
      : { kind: 'join', left: left.node, right: right.node, keys, condition, type: { kind: syntax.type } };
  const isOuter = syntax.type === 'right' || syntax.type === 'full';
  const shared = syntax.using && { paths: syntax.using.map(({ path }) => path), isOuter };
  const joined = right.sides.map((side) => ({ ...side, qualifier: side.names[0] ?? 'right', shared }));
  return paired(join, [...left.sides, ...joined], left, binding);
}
