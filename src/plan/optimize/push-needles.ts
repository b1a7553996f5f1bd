// Tells each scan what a line must hold to pass the filters above it.
import { keysOfStep } from '../../core/path.js';
import { allOf, conjunctsOf } from '../conditions.js';
import { type ColumnId, constant, type Expr, isEventField, partsOf } from '../expression.js';
import { requiredNeedles } from '../prefilter/needles.js';
import type { Node, Tree } from '../tree.js';
import { mapInputs } from '../walk.js';
import { seesEveryRow } from './push-filters.js';

/** The keys that unnest makes up for a member of an object, or for an element that is not an object. */
const MADE_KEYS = ['key', 'value'];

/** Whether a test reads only what is spelt in the line. `elements` are the columns that unnest took from it. */
function isOfLine(test: Expr, elements: ReadonlySet<ColumnId>): boolean {
  return partsOf(test).every((part) => {
    if (part.kind !== 'field' || part.column === undefined) return true;
    if (!elements.has(part.column)) return false;
    const last = part.path.flatMap(keysOfStep).at(-1);
    const isEquality = test.kind === 'call' && (test.name === '==' || test.name === 'in');
    return last === undefined ? isEquality : !MADE_KEYS.includes(last);
  });
}

/** A condition that holds wherever this one does. */
function weakened(condition: Expr, elements: ReadonlySet<ColumnId>): Expr {
  if (condition.kind === 'and' || condition.kind === 'or')
    return { ...condition, operands: condition.operands.map((operand) => weakened(operand, elements)) };
  return isOfLine(condition, elements) ? condition : constant(true);
}

/** `above` are the filters and unnests between this node and the first operator that needs every row. */
function withNeedles(node: Node, above: readonly Node[]): Node {
  if (node.kind === 'scan') {
    // Any event may give the next its time, or be the neighbour of a match.
    if (node.choice) return node;
    const elements = new Set<ColumnId>();
    const conditions: Expr[] = [];
    for (const other of above) {
      if (other.kind === 'filter') conditions.push(...conjunctsOf(weakened(other.condition, elements)));
      else if (
        other.kind === 'unnest' &&
        other.list.kind === 'field' &&
        (isEventField(other.list) || isOfLine(other.list, elements))
      )
        elements.add(other.element);
    }
    const condition = allOf(conditions);
    return { ...node, needles: condition ? requiredNeedles(condition) : [] };
  }
  if (node.kind === 'join') {
    const left = withNeedles(node.left, node.type.kind === 'full' ? [] : above);
    return { ...node, left, right: withNeedles(node.right, []) };
  }
  // A random sample of scanned events picks by where each stands, so it does not mind lines that are skipped.
  const isOpen =
    node.kind === 'filter' ||
    node.kind === 'unnest' ||
    (node.kind === 'project' && !seesEveryRow(node)) ||
    (node.kind === 'sample' &&
      (node.sample.kind === 'sticky' || (node.sample.kind === 'random' && node.input.kind === 'scan')));
  return mapInputs(node, (input) => withNeedles(input, isOpen ? [node, ...above] : []));
}

export function pushNeedles({ root, columns }: Tree): Tree {
  return { root: withNeedles(root, []), columns };
}
