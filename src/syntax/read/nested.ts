// Expressions hold queries and queries expressions. Their readers reach each other through the outline.
import { currentOutline, listed } from '../outline.js';
import type { Node } from '../parse-tree.js';
import type { Expression, Query } from '../tree.js';

export function expressionOf(node: Node): Expression {
  return currentOutline().readers.expression(node);
}

export function expressionsOf({ children: [first, _commas, rest] }: Node): Expression[] {
  return listed(first, rest).map(expressionOf);
}

/** The query of a `nested` or `subquery` node. */
export function subqueryOf(node: Node): Query {
  return node.rule === 'subquery' ? subqueryOf(node.children[0]) : currentOutline().readers.query(node.children[1]);
}
