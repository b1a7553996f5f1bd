// The pipelines of --sort, and of -A, -B and -C.
import { columnField } from '../catalog.js';
import type { Expr } from '../expression.js';
import type { MatchContext, TimeSort } from '../tree.js';
import { type Needs, reading, without } from './needs.js';
import {
  ascending,
  type OpenPipeline,
  type PipelinePlanner,
  type Planning,
  startPipeline,
  withStep,
} from './open-pipeline.js';

const FILE: Expr = { kind: 'origin', name: 'file' };

export function* planTimeSort(planner: PipelinePlanner, node: TimeSort, above: Needs): Planning<OpenPipeline> {
  const { exchanges } = planner;
  const { values, most, clock } = above;
  const time = node.columns.map((id) => columnField(id));
  const timed = [...values, ...time];
  const open = yield* planner.planNode(node.input, { values: timed, clock });
  if (!node.isLive) return exchanges.sorted(open, time.map(ascending), values, { top: most, isNearlyOrdered: true });
  const rows = { kind: 'rows', inputs: [exchanges.gather(open, { kind: 'none' }, timed)], values: timed } as const;
  return startPipeline(rows, { steps: [{ kind: 'merge', time, values }], isSerial: true });
}

/** Every thread drops the events that are far from a match, and one thread then picks among the rest. */
export function* planContext(planner: PipelinePlanner, node: MatchContext, above: Needs): Planning<OpenPipeline> {
  const { input, ...context } = node;
  const values = without(above.values, new Set([node.gap]));
  const carried = reading(values, node.isPerInput ? [FILE] : []);
  const open = yield* planner.planNode(input, {
    values: reading(carried, [node.condition]),
    clock: above.clock,
  });
  const near = withStep(open, { ...context, kind: 'near' });
  return withStep(planner.exchanges.serial(near, reading(carried, [columnField(node.gap)])), { ...context, values });
}
