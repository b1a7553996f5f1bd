// Turns the items of `select` into the columns of a row.

import { flatName } from '../../core/path.js';
import type { SelectItem } from '../../syntax/tree.js';
import { inside, type Projection } from '../catalog.js';
import { isPlainField } from '../column-names.js';
import { type Column, namedColumn, starOf } from '../columns.js';
import type { Expr } from '../expression.js';
import { isWholeEvent } from '../expression.js';
import { checkPathSize } from '../lower/checks.js';
import type { Lowerer } from '../lower/lowerer.js';
import type { Binding, Relation } from './binding.js';
import { type Qualified, qualified, sideNamed } from './names.js';
import type { Item } from './select-list.js';

function sourceOf(item: SelectItem, relation: Relation, binding: Binding): Qualified | undefined {
  if (item.kind !== 'column' || item.alias !== undefined || !isPlainField(item.expression)) return undefined;
  return qualified(item.expression.path, item.expression.span, relation.sides, binding);
}

/** As in SQL, the column `u.name` is called `name`, unless another column is. */
export function withShortNames(items: readonly Item[], relation: Relation, binding: Binding): Item[] {
  const sources = items.map(({ syntax }) => sourceOf(syntax, relation, binding));
  const taken = new Set(items.flatMap(({ name }, i) => (sources[i] ? [] : [name])));
  return items.map((item, i) => {
    const source = sources[i];
    const name = source && !source.side.keepsQualifier ? flatName(source.rest) : undefined;
    if (name === undefined || taken.has(name)) return item;
    taken.add(name);
    return { ...item, name };
  });
}

/** The columns of a query without groups. `projection` lies just above the relation. */
export function eventColumns(
  items: readonly Item[],
  relation: Relation,
  projection: Projection,
  lowerer: Lowerer,
  binding: Binding,
): Column[] {
  const spreads = items.map(({ syntax }) => syntax).filter((syntax) => syntax.kind !== 'column');
  const spreadsEvent = spreads.some((syntax) => syntax.kind === 'prefix' || !syntax.of);
  return items.map(({ syntax, name = '', value }): Column => {
    if (syntax.kind === 'prefix') {
      const { prefix } = syntax;
      return isWholeEvent(relation.event) ? { kind: 'prefix', prefix } : { kind: 'prefix', prefix, of: relation.event };
    }
    if (syntax.kind === 'star') return starColumn(syntax, relation, lowerer);
    if (!value) throw new TypeError('a column has no value');
    if (syntax.alias !== undefined || !isPlainField(syntax.expression) || value.kind !== 'field')
      return namedColumn(name, value);
    const source = sourceOf(syntax, relation, binding);
    if (!source) return { kind: 'path', value: spreadsEvent ? inside(relation.event, value.path) : value };
    if (source.side.keepsQualifier) return { kind: 'path', value, under: [source.name] };
    if (spreads.length === 0 || relation.sides.length === 1)
      return name === flatName(source.rest) ? { kind: 'path', value } : namedColumn(name, value);
    // Only the row can tell whether a spread has a key of the same name.
    const holder = projection.define(name, { row: [{ kind: 'path', value }] });
    return { ...starOf(holder), qualifier: source.name };
  });
}

function starColumn({ of, except }: SelectItem & { kind: 'star' }, relation: Relation, lowerer: Lowerer): Column {
  for (const { path, span } of except) checkPathSize(path, span);
  const star = (object: Expr) =>
    starOf(
      object,
      except.map(({ path }) => path),
    );
  if (!of) return star(relation.event);
  const qualifier = isPlainField(of) ? flatName(of.path) : undefined;
  const side = qualifier === undefined ? undefined : sideNamed(qualifier, relation.sides);
  return { ...star(side?.object ?? lowerer.value(of)), qualifier };
}
