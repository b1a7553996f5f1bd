// `--where` keeps only some of the input's events, before any part of the query sees them.

import { QueryError } from '../core/errors.js';
import { identityOf } from './expression.js';
import { withoutIdleNodes } from './optimize/prune.js';
import { type PlanOptions, planTree, type QueryPlan } from './planner.js';
import { filterOverScan } from './single-event.js';
import type { Node, Scan } from './tree.js';
import { leadingScansOf, mapNodes, nodesOf, readsInput, scansOf } from './walk.js';

/** Plans a condition as the query `where CONDITION`. Throws unless each event passes or fails it by itself. */
export function planCondition(text: string, options: PlanOptions, purpose = 'narrow the input'): QueryPlan {
  const plan = planTree(/^\s*where\s/i.test(text) ? text : `where ${text}`, options);
  const { root, queries } = plan.written;
  const [scan, filter, ...more] = nodesOf(withoutIdleNodes(root));
  const readsOnlyInput = scan.kind === 'scan' && scan.source.kind === 'named' && scan.source.names.length === 0;
  if (queries === 1 && readsOnlyInput && (!filter || filter.kind === 'filter') && more.length === 0) return plan;
  throw new QueryError(
    `only a condition on one event can ${purpose}`,
    undefined,
    'a subquery, lag() or another clause belongs in the query itself',
  );
}

/**
 * Gives the conditions to every scan of the command's input, wherever it stands in the query. If the query reads only
 * sources that it names, they go to the one after `from`.
 */
export function narrowed(root: Node, conditions: readonly QueryPlan[], given?: ReadonlyMap<string, unknown>): Node {
  if (conditions.length === 0) return root;
  const ofInput = scansOf(root).filter(({ source }) => readsInput(source, given));
  const sources = new Set(
    (ofInput.length > 0 ? ofInput : leadingScansOf(root)).map(({ source }) => identityOf(source)),
  );
  const roots = conditions.map(({ written }) => withoutIdleNodes(written.root));
  const tests = roots.flatMap((own) => filterOverScan(own).where ?? []);
  const named = roots.flatMap((own) => scansOf(own)[0].named);
  const withTests = (scan: Scan): Scan => ({
    ...scan,
    guards: [...tests, ...(scan.guards ?? [])],
    named: [...new Map([...scan.named, ...named].map((field) => [identityOf(field), field])).values()],
  });
  return mapNodes(root, (node) =>
    node.kind === 'scan' && sources.has(identityOf(node.source)) ? withTests(node) : node,
  );
}
