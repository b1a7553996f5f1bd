// Splits the condition of a join into keys, which can be hashed, and the rest.
import type { Path } from '../../core/path.js';
import type { Expression } from '../../syntax/tree.js';
import { inside } from '../catalog.js';
import { isExpression } from '../column-names.js';
import { allOf, isNotNull } from '../conditions.js';
import { call, constant, type Expr } from '../expression.js';
import { isOrigin } from '../lower/calls.js';
import { keyOfEquality } from '../lower/comparisons.js';
import { type Clause, Lowerer } from '../lower/lowerer.js';
import type { Join } from '../tree.js';
import type { Binding, Relation } from './binding.js';
import { clauseOver, noteBare, qualified } from './names.js';

export type Matching = Pick<Join, 'keys' | 'condition'>;

/** Whose fields an operand reads. */
type Reach = 'left' | 'right' | 'bare' | 'mixed' | 'none';

function conjuncts(node: Expression | undefined): Expression[] {
  return node?.kind === 'and' ? node.operands.flatMap(conjuncts) : node ? [node] : [];
}

/** A cross join has no `on`, and takes its keys from the equalities of `where` that name both sources. */
export function matching(
  on: Expression | undefined,
  where: Expression | undefined,
  left: Relation,
  right: Relation,
  binding: Binding,
): Matching {
  const sides = [...left.sides, ...right.sides];
  const reachOf = (operand: Expression): Reach => {
    const found = new Set<Reach>();
    const visit = (node: unknown): void => {
      if (typeof node !== 'object' || node === null) return;
      if (isExpression(node) && node.kind === 'field') {
        const side = qualified(node.path, node.span, sides, binding)?.side;
        found.add(!side ? 'bare' : left.sides.includes(side) ? 'left' : 'right');
      } else if (isExpression(node) && ('query' in node || (node.kind === 'call' && isOrigin(node.name))))
        found.add('mixed');
      else Object.values(node).forEach(visit);
      if ('path' in node && Array.isArray(node.path) && node.path.some((step) => step.kind === 'each'))
        found.add('mixed');
    };
    visit(operand);
    return found.size > 1 ? 'mixed' : ([...found][0] ?? 'none');
  };
  const tests = conjuncts(on ?? where).map((node) => {
    const operands = node.kind === 'compare' && node.operator === '==' ? [node.left, node.right] : [];
    const reaches = operands.map(reachOf);
    if (reaches[0] === 'right' || reaches[1] === 'left') {
      operands.reverse();
      reaches.reverse();
    }
    return { node, operands, reach: reaches.join(' ') };
  });
  // Where nothing else pairs the sides, a bare name in an equality reads the side that the other operand does not.
  const isExplicit = !on || tests.some(({ reach }) => reach === 'left right');
  const keyReaches = isExplicit ? ['left right'] : ['bare right', 'left bare', 'bare bare'];
  const lower = (node: Expression, relation: Relation) =>
    new Lowerer(binding.lowering, clauseOver('on', relation, binding)).value(node);
  const keys = tests.flatMap(({ node, operands: [a, b], reach }) => {
    if (!keyReaches.includes(reach)) return [];
    const found =
      reach === 'bare bare' && a.kind === 'field' && b.kind === 'field'
        ? eitherWay(a.path, b.path, left, right)
        : [keyOfEquality(lower(a, left), lower(b, right))];
    return node.kind === 'compare' && node.pairsNulls ? found.flatMap(pairingNulls) : found;
  });
  if (!on) return { keys };

  const lowerer = new Lowerer(binding.lowering, clauseOverPair(left, right, binding));
  // Null matches nothing, whether or not the equality could be hashed.
  const withoutNulls = (node: Expression): Expression => {
    if (node.kind === 'and' || node.kind === 'or') return { ...node, operands: node.operands.map(withoutNulls) };
    if (node.kind !== 'compare' || node.pairsNulls || (node.operator !== '==' && node.operator !== 'in')) return node;
    if (reachOf(node.left) === 'none' || reachOf(node.right) === 'none') return node;
    const { span } = node;
    const isPresent: Expression = { ...node, operator: '!=', right: { kind: 'literal', value: null, span } };
    return { kind: 'and', operands: [node, isPresent], span };
  };
  const others = tests.filter(({ reach }) => !keyReaches.includes(reach));
  return { keys, condition: allOf(others.map(({ node }) => lowerer.condition(withoutNulls(node)))) };
}

/** Keys that are never null, and agree where both values are. */
function pairingNulls({ left, right }: Matching['keys'][number]): Matching['keys'] {
  return [
    { left: call('coalesce', left, constant(0)), right: call('coalesce', right, constant(0)) },
    { left: isNotNull(left), right: isNotNull(right) },
  ];
}

/** `on a = b` pairs the left `a` with the right `b` or, where both of those are missing, the left `b` with the right `a`. */
function eitherWay(a: Path, b: Path, left: Relation, right: Relation): Matching['keys'] {
  return [
    { left: firstPresent([left.field(a), left.field(b)]), right: firstPresent([right.field(b), right.field(a)]) },
    { left: call('has', left.field(a)), right: call('has', right.field(b)) },
  ];
}

function firstPresent(fields: readonly Expr[]): Expr {
  const branches = fields.slice(0, -1).map((result) => ({ when: call('has', result), result }));
  return { kind: 'case', branches, otherwise: fields[fields.length - 1] };
}

function clauseOverPair(left: Relation, right: Relation, binding: Binding): Clause {
  const sides = [...left.sides, ...right.sides];
  return {
    name: 'on',
    origin: (name) => left.origin(name),
    field(path, span, isOptional) {
      const found = !isOptional && qualified(path, span, sides, binding);
      if (!found && !isOptional && path.length > 0) noteBare(path, sides);
      if (!found) return firstPresent(sides.map(({ object }) => inside(object, path)));
      found.side.note(found.rest);
      return inside(found.side.object, found.rest);
    },
  };
}
