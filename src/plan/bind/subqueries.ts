// A subquery in an expression is a join that adds one column.
import { QueryError } from '../../core/errors.js';
import { columnField, Projection } from '../catalog.js';
import { isSpread, spelledOut } from '../columns.js';
import { call, constant, type Expr, identityOf } from '../expression.js';
import { keyOfEquality } from '../lower/comparisons.js';
import type { Subquery } from '../lower/lowerer.js';
import type { Node } from '../tree.js';
import { allParts, spineOf } from '../walk.js';
import type { Binding, Relation } from './binding.js';
import type { Deferred } from './deferred.js';

export function bindSubquery(
  node: Subquery,
  operand: Expr | undefined,
  around: Relation,
  deferred: Deferred,
  binding: Binding,
): Expr {
  const { catalog } = binding;
  const outerNames = [...binding.outerNames, ...around.sides.flatMap(({ names }) => names)];
  const { root, columns, starred, headings = starred } = binding.bind(node.query, { ...binding, outerNames });
  refuseSelfComparison(root, node);
  const marked = (right: Node, key?: { left: Expr; right: Expr }): Expr => {
    const column = catalog.add(key ? 'in' : 'exists');
    deferred.add(column, key ? [key.left] : [], (left, [moved]) => {
      const keys = key ? [{ left: moved, right: key.right }] : [];
      return { kind: 'join', left, right, keys, type: { kind: 'mark', column } };
    });
    return call('==', columnField(column), constant(true));
  };
  if (node.kind === 'exists') return marked({ kind: 'limit', input: root, count: 1, offset: 0 });

  // The bounds of a window come first in its rows, although the query did not select them.
  const isSingle = node.query.select.length === 1 && (starred?.length ?? 1) === 1;
  const selected = headings && isSingle ? spelledOut(columns, headings)[headings.length - 1] : undefined;
  if (!selected || isSpread(selected))
    throw new QueryError('this subquery must select exactly one column', node.query.select[1]?.span ?? node.span);
  const projection = new Projection(root, catalog);
  const id = catalog.add('subquery');
  const key = operand && keyOfEquality(operand, selected.value);
  projection.add({ id, value: key?.right ?? selected.value });
  if (key) return marked(projection.node, { left: key.left, right: columnField(id) });
  deferred.add(id, [], (left) => ({ kind: 'join', left, right: projection.node, keys: [], type: { kind: 'single' } }));
  return columnField(id);
}

/** In `t.app = app` both names read the subquery's own source, which nobody who writes it means. */
function refuseSelfComparison(root: Node, { span }: Subquery): void {
  const isOfItself = (part: Expr) =>
    part.kind === 'call' &&
    part.name === '==' &&
    part.args[0].kind === 'field' &&
    identityOf(part.args[0]) === identityOf(part.args[1]);
  if (!allParts(spineOf(root).flatMap((node) => (node.kind === 'filter' ? [node.condition] : []))).some(isOfItself))
    return;
  throw new QueryError(
    'this subquery compares a field with itself: it cannot read the query around it',
    span,
    'use a join, or KEY in (select KEY ...)',
  );
}
