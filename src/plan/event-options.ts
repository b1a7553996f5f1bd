// Turns --since, --until, --where, --sort, -A, -B and -C into plan nodes. They apply in that order, before the rest of the query.
import { UsageError } from '../core/errors.js';
import type { Catalog } from './catalog.js';
import { allOf, filtered } from './conditions.js';
import { type Expr, identityOf } from './expression.js';
import { narrowed } from './narrowing.js';
import { optimize } from './optimize/index.js';
import { withoutIdleNodes } from './optimize/prune.js';
import type { QueryPlan } from './planner.js';
import type { TimeRange } from './streaming-nodes.js';
import type { Aggregate, Node, Scan } from './tree.js';
import { unnestedBatchAt, withUnnestedTimes } from './unnested-times.js';
import { leadingScansOf, mapInputs, mapNodes, nodesOf, readsInput } from './walk.js';

/** The options with their times read, so that `15m` is an instant. */
export interface ResolvedEventOptions extends TimeRange {
  /** Each comes from `planCondition`. */
  readonly where?: readonly QueryPlan[];
  /** What `--time` names. */
  readonly namedTime?: Expr;
  /** Orders the events by time. A merge is for live inputs, and holds each event back only for a moment. */
  readonly order?: 'sort' | 'merge';
  /** How many events to keep around each one that passes the query's `where`. */
  readonly context?: { readonly before: number; readonly after: number };
}

/** The inputs that were given for named sources. Only the names matter. */
export type GivenSources = ReadonlyMap<string, unknown> | undefined;

export function hasEventOptions({ since, until, where, order, context }: ResolvedEventOptions): boolean {
  return (since ?? until ?? where ?? order ?? context) !== undefined;
}

export function withEventOptions(plan: QueryPlan, options: ResolvedEventOptions, given?: GivenSources): QueryPlan {
  if (!hasEventOptions(options)) return plan;
  const { root, columns, isRewritten } = plan.written;
  const catalog = plan.catalog.copy();
  const tree = { root: insertEventOptions(root, { ...options, namedTime: plan.named?.time }, catalog, given), columns };
  const hints = nodesOf(tree.root).some(isHalfNarrowed) ? [...plan.hints, HALF_NARROWED] : plan.hints;
  return { ...plan, ...optimize(tree, catalog, isRewritten ? new Set() : undefined), catalog, hints };
}

const HALF_NARROWED =
  'the range of times narrows only the first side of the full join, so a row of the other side has no partner if that partner is out of range; test time() in a subquery to narrow that side too';

function isHalfNarrowed(node: Node): boolean {
  if (node.kind !== 'join' || node.type.kind !== 'full') return false;
  const isRange = (one: Node) => one.kind === 'event time' && (one.since ?? one.until) !== undefined;
  return nodesOf(node.left).some(isRange) && !nodesOf(node.right).some((one) => isRange(one) || one.kind === 'filter');
}

/** Applies the options to every scan of the source after `from`, under any name, but not to joined sources. */
export function insertEventOptions(
  bound: Node,
  options: ResolvedEventOptions,
  catalog: Catalog,
  given: GivenSources,
): Node {
  const root = narrowed(withoutIdleNodes(bound), options.where ?? [], given);
  const leading = leadingScansOf(root);
  const sources = new Set(leading.map(({ source }) => identityOf(source)));
  const leadsWithInput = leading.some(({ source }) => readsInput(source, given));
  const isMainScan = (node: Node): node is Scan =>
    node.kind === 'scan' &&
    (sources.has(identityOf(node.source)) || (leadsWithInput && readsInput(node.source, given)));
  if (options.order && sources.size > 1)
    throw new UsageError(
      '--sort cannot order the parts of a union as one',
      'name the files as inputs, or use order by',
    );
  const filtersEvents = (node: Node) => node.kind === 'filter' && leading.some((scan) => scan === node.input);
  if (options.context && !nodesOf(root).some(filtersEvents)) {
    throw new UsageError(
      '-A, -B and -C need a condition on the events themselves',
      'give the query a where, with no join, unnest or sample before it',
    );
  }
  const visit = (node: Node): Node => {
    const batch = unnestedBatchAt(node);
    if (batch && isMainScan(batch.scan)) {
      if (options.order !== 'merge') return withUnnestedTimes(batch, options, options.order === 'sort');
      throw new UsageError(
        '--sort cannot order the records that a query unnests from a followed input',
        'leave out the unnest, since a known batch opens by itself, or leave out --sort',
      );
    }
    const [scan, where] = node.kind === 'filter' ? [node.input, node.condition] : [node];
    if (!isMainScan(scan)) return mapInputs(node, visit);
    return nodesOver(scan, where, leading.includes(scan) ? options : { ...options, context: undefined }, catalog);
  };
  return withFillRange(
    visit(root),
    options,
    (node) => node.kind === 'event time' || unnestedBatchAt(node) !== undefined,
  );
}

function nodesOver(scan: Scan, where: Expr | undefined, options: ResolvedEventOptions, catalog: Catalog): Node {
  const { since, until, order, context } = options;
  const columns = order && ([catalog.add('time'), catalog.add('nanoseconds')] as const);
  // The scan's guards become a filter, which must stand above the node that needs every event.
  let input: Node = { ...scan, guards: [] };
  if (since || until || order) input = { kind: 'event time', input, since, until, columns };
  input = filtered(input, allOf(scan.guards ?? []));
  if (!context) input = filtered(input, where);
  if (columns) input = { kind: 'time sort', input, columns, isLive: order === 'merge' };
  if (!context || !where) return input;
  return { kind: 'context', input, condition: where, ...context, isPerInput: !order, gap: catalog.add('gap') };
}

export function fillsWindows(node: Node): node is Aggregate & { readonly window: { readonly kind: 'event' } } {
  return node.kind === 'aggregate' && node.window?.kind === 'event' && node.window.fills;
}

/** Makes `fill` give windows for the whole range, in each aggregate above a node that `holdsFor` accepts. */
export function withFillRange(root: Node, { since, until }: TimeRange, holdsFor = (_: Node) => true): Node {
  if (!since && !until) return root;
  return mapNodes(root, (node) =>
    fillsWindows(node) && nodesOf(node).some(holdsFor)
      ? { ...node, window: { ...node.window, range: { since, until } } }
      : node,
  );
}
