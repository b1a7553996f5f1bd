// Drops the columns and aggregates that nothing reads.
import type { ColumnId, Expr } from '../expression.js';
import type { Aggregate, Node, Tree } from '../tree.js';
import { columnsRead, exprsOf, exprsOfColumns, exprsOfDefinition, mapInputs, mapNodes } from '../walk.js';

/** Takes out the operators that the binder left with nothing to do. */
export function withoutIdleNodes(root: Node): Node {
  return mapNodes(root, (node) => {
    if (node.kind === 'project' && node.definitions.length === 0) return node.input;
    if (node.kind === 'over' && node.calls.length === 0) return node.input;
    if (node.kind !== 'project' || node.input.kind !== 'project') return node;
    return { ...node.input, definitions: [...node.input.definitions, ...node.definitions] };
  });
}

export function dropUnused({ root, columns }: Tree): Tree {
  // An id is used once in a plan, and is read only above where it is made, so one set serves the whole walk.
  const needed = new Set<ColumnId>();
  const need = (exprs: readonly Expr[]) => {
    for (const id of columnsRead(exprs)) needed.add(id);
  };
  const trimmed = (node: Node): Node => {
    switch (node.kind) {
      case 'project': {
        const kept = node.definitions.toReversed().filter((definition) => {
          if (needed.has(definition.id)) need(exprsOfDefinition(definition));
          return needed.has(definition.id);
        });
        return { ...node, definitions: kept.reverse() };
      }
      case 'over':
        return { ...node, calls: node.calls.filter(({ id }) => needed.has(id)) };
      case 'aggregate':
        return trimmedAggregate(node, needed);
      case 'union': {
        const isKept = (_: unknown, i: number) => needed.has(node.columns[i]);
        const inputs = node.inputs.map(({ input, values }) => ({ input, values: values.filter(isKept) }));
        return { ...node, columns: node.columns.filter(isKept), inputs };
      }
      default:
        return node;
    }
  };
  const visit = (node: Node): Node => {
    const own = trimmed(node);
    if (own.kind !== 'over' || own.calls.length > 0) need(exprsOf(own));
    return mapInputs(own, visit);
  };
  need(exprsOfColumns(columns));
  return { root: withoutIdleNodes(visit(root)), columns };
}

function trimmedAggregate(node: Aggregate, needed: ReadonlySet<ColumnId>): Aggregate {
  // A saved group has every accumulator.
  if (node.saves !== undefined || node.loads) return node;
  const results = node.results.filter(({ id }) => needed.has(id));
  const kept = [...node.aggregations.keys()].filter((i) => results.some(({ aggregation }) => aggregation === i));
  if (kept.length + node.keys.length === 0) return node;
  return {
    ...node,
    aggregations: kept.map((i) => node.aggregations[i]),
    results: results.map((result) => ({ ...result, aggregation: kept.indexOf(result.aggregation) })),
  };
}
