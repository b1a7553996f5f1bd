// Several sums of one value plus a constant need only one of them, and a count.

import { type Catalog, columnField } from '../catalog.js';
import { type ColumnId, constant, type Expr, identityOf } from '../expression.js';
import { takesOnlyNumbers } from '../lower/arithmetic.js';
import type { Aggregate, AggregateResult, Definition, Node, Tree } from '../tree.js';
import { mapNodes } from '../walk.js';

/** Fewer would not repay the count and the projection that the rule adds. */
const FEWEST_SUMS = 4;

/** `sum(value + shift)` */
interface ShiftedSum {
  readonly result: AggregateResult;
  readonly shift: number;
}

function shiftedSums({ results, aggregations }: Aggregate): ShiftedSum[][] {
  const byValue = new Map<string, ShiftedSum[]>();
  for (const result of results) {
    const { args, loops, distinct } = aggregations[result.aggregation];
    const [sum] = args;
    if (result.aggregate !== 'sum' || distinct || loops.length > 0 || sum.kind !== 'arithmetic') continue;
    const [value, given] = sum.operands;
    const shift = given.kind === 'constant' ? given.value : undefined;
    if (sum.operators.join() !== '+' || !takesOnlyNumbers(sum, 0) || !Number.isSafeInteger(shift)) continue;
    const sums = byValue.get(identityOf(value)) ?? [];
    sums.push({ result, shift: Number(shift) });
    byValue.set(identityOf(value), sums);
  }
  return [...byValue.values()].filter((sums) => sums.length >= FEWEST_SUMS);
}

function plusMultiple(sum: ColumnId, count: ColumnId, factor: number): Expr {
  const product: Expr = { kind: 'arithmetic', operands: [columnField(count), constant(factor)], operators: ['*'] };
  return { kind: 'arithmetic', operands: [columnField(sum), product], operators: ['+'] };
}

function derived(node: Aggregate, catalog: Catalog): Node {
  const aggregations = [...node.aggregations];
  const results = new Set(node.results);
  const definitions: Definition[] = [];
  for (const sums of shiftedSums(node)) {
    // The least constant rounds a fraction the least.
    const [base, ...others] = sums.sort((a, b) => Math.abs(a.shift) - Math.abs(b.shift));
    const aggregation = aggregations.push({ ...aggregations[base.result.aggregation], aggregate: 'count' }) - 1;
    const count = catalog.add('count');
    results.add({ id: count, aggregate: 'count', aggregation });
    for (const { result, shift } of others) {
      results.delete(result);
      definitions.push({ id: result.id, value: plusMultiple(base.result.id, count, shift - base.shift) });
    }
  }
  if (definitions.length === 0) return node;
  const used = [...new Set([...results].map(({ aggregation }) => aggregation))];
  const input: Aggregate = {
    ...node,
    aggregations: used.map((place) => aggregations[place]),
    results: [...results].map((result) => ({ ...result, aggregation: used.indexOf(result.aggregation) })),
  };
  return { kind: 'project', input, definitions };
}

/** A saved state has every accumulator of the query as it was written. */
export function deriveSums({ root, columns }: Tree, catalog: Catalog): Tree {
  const derive = (node: Node) =>
    node.kind === 'aggregate' && node.saves === undefined && !node.loads ? derived(node, catalog) : node;
  return { root: mapNodes(root, derive), columns };
}
