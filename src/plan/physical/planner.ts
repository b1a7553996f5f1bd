// Cuts a logical tree into pipelines. How a join runs depends on the size of its right side, so planning pauses at
// each join for that side to be read.

import { type Catalog, columnField, isColumnIn } from '../catalog.js';
import { type Heading, spelledOut } from '../columns.js';
import type { ConditionReads } from '../contrast.js';
import type { Expectation } from '../expect/checks.js';
import { exprsOfRequirement } from '../expect/expectations.js';
import { insertWatches } from '../expect/insert-watches.js';
import { type ColumnId, EVENT, type Expr, isEventField, isRaw, isStateful } from '../expression.js';
import { sourceName } from '../print.js';
import { descriptionOf } from '../streaming-nodes.js';
import type { Aggregate, Distinct, Join, Node, Scan, TableRef, Tree, Union } from '../tree.js';
import {
  allParts,
  columnsBelow,
  columnsMade,
  exprsOf,
  exprsOfColumns,
  exprsOfDefinition,
  isScanned,
  scansOf,
} from '../walk.js';
import { planContext, planTimeSort } from './event-options.js';
import { belowProject, type Needs, reading, without } from './needs.js';
import {
  ascending,
  Exchanges,
  type OpenPipeline,
  type PipelinePlanner,
  type Planning,
  startPipeline,
  withStep,
} from './open-pipeline.js';
import { planOver } from './over.js';
import type { AggregatePlan, JoinPlan, OutputFormat, Pipeline, RowShape, SurveyPlan } from './pipeline.js';
import { canSortEvents, planSessions, withEventTimes } from './sessions.js';

export interface PlannerSettings {
  readonly hasStream: boolean;
  isLive(input: TableRef): boolean;
  /** The largest right side of a join that is copied to every thread. */
  readonly broadcastBytes: number;
  /** For a query of a set: its own prefix for pipelines' ids, and whether the shared scan runs on one thread. */
  readonly member?: { readonly name: string; readonly isSerial: boolean };
}

/** Copying a larger right side to every thread takes longer than partitioning the left one. */
const LARGEST_QUICK_BROADCAST = 48 * 2 ** 20;

export function* planPipelines(
  /** No `watch` nodes are inserted if the tree has no catalog. */
  tree: Tree & { readonly catalog?: Catalog; readonly headings?: readonly Heading[] },
  format: OutputFormat,
  plannerSettings: PlannerSettings,
): Planning<Pipeline> {
  const { catalog, headings } = tree;
  const { root } = catalog ? insertWatches(tree, catalog) : tree;
  // A union's row may lack a column or nest it, and each cell must stay under its heading.
  const columns =
    format.kind === 'cells' && !format.columns && headings ? spelledOut(tree.columns, headings) : tree.columns;
  const planner = new Planner(catalog, plannerSettings);
  const exprs = exprsOfColumns(columns);
  const values = reading('surround' in format ? Object.values(format.surround).filter(Boolean) : [], exprs);
  const open = yield* planner.planNode(root, { values });
  return planner.exchanges.end(planner.exchanges.ordered(open, values), { kind: 'output', columns, format });
}

/** Plans the pipeline that gives a tree's whole events to a survey. A contrast's condition is the tree's one column. */
export function* planSurvey(
  tree: Tree & { readonly catalog: Catalog },
  reads: ConditionReads | undefined,
  plannerSettings: PlannerSettings,
): Planning<Pipeline> {
  const { root } = insertWatches(tree, tree.catalog);
  const planner = new Planner(tree.catalog, plannerSettings);
  const exprs = exprsOfColumns(tree.columns);
  const open = yield* planner.planNode(root, { values: reading([EVENT], exprs) });
  const survey: SurveyPlan = reads ? { kind: 'contrast', condition: exprs[0], reads } : { kind: 'fields' };
  return planner.exchanges.end(open, { kind: 'describe', survey });
}

/** The pipelines as they would be if every join's right side were empty. */
export function planAhead(planning: Planning<Pipeline>): Pipeline {
  for (;;) {
    const next = planning.next({ bytes: 0, rows: 0 });
    if (next.done) return next.value;
  }
}

function indexOf(per: ColumnId | undefined): Expr[] {
  return per === undefined ? [] : [columnField(per)];
}

class Planner implements PipelinePlanner {
  readonly exchanges: Exchanges;
  /** Without a catalog, new columns count down from zero. */
  private lastSpareColumn = 0;

  constructor(
    private readonly catalog: Catalog | undefined,
    private readonly plannerSettings: PlannerSettings,
  ) {
    this.exchanges = new Exchanges(plannerSettings.member?.name ?? '');
  }

  newColumn(name: string): ColumnId {
    return this.catalog?.add(name) ?? --this.lastSpareColumn;
  }

  isLive(node: Node): boolean {
    return scansOf(node).some(({ source }) => this.plannerSettings.isLive(source));
  }

  *planNode(node: Node, above: Needs): Planning<OpenPipeline> {
    const { exchanges } = this;
    // The node's input must give these values, less any columns that the node makes itself.
    const values = reading(above.values, [...exprsOf(node), ...indexOf('per' in node ? node.per : undefined)]);
    const needs = { ...above, values, most: undefined };
    switch (node.kind) {
      case 'scan':
        return this.scan(node, above, []);
      case 'watch': {
        const { input, expectations: watched } = node;
        // A scan runs the watch above it itself, since that decides which lines its needles may skip.
        if (input.kind === 'scan') return this.scan(input, above, watched);
        const below = { ...above, values: reading(values, watched.flatMap(exprsOfRequirement)) };
        return withStep(yield* this.planNode(input, below), { kind: 'watch', watched });
      }
      case 'event time': {
        const { input, ...times } = node;
        const open = yield* this.planNode(input, { ...needs, values: without(values, new Set(node.columns)) });
        // The scan runs this node too, since only it knows the times in the lines that it skips.
        if (open.source.kind !== 'scan' || open.steps.length > 0) throw new TypeError('only a scan gives times');
        return { ...open, source: { ...open.source, times } };
      }
      case 'time sort':
        return yield* planTimeSort(this, node, above);
      case 'context':
        return yield* planContext(this, node, above);
      case 'sample': {
        const { sample } = node;
        const isOfInput = isScanned(node.input);
        const open = yield* this.planNode(node.input, needs);
        const countsRows = sample.kind === 'rate' || (sample.kind === 'random' && !isOfInput);
        return withStep(countsRows ? exchanges.serial(open, values) : open, { kind: 'sample', sample, isOfInput });
      }
      case 'project': {
        const { definitions, needs: below } = belowProject(node.definitions, above);
        const parts = allParts(definitions.flatMap(exprsOfDefinition));
        const remembers = parts.some(isStateful);
        const open = yield* this.planNode(node.input, below);
        if (definitions.length === 0) return open;
        const input = remembers ? exchanges.serial(open, below.values, above.most) : open;
        return withStep(input, { kind: 'project', definitions });
      }
      case 'unnest': {
        const { input, named, ...unnest } = node;
        const own = new Set([node.element]);
        const below = { ...needs, values: without(values, own) };
        const open = exchanges.ordered(yield* this.planNode(input, below), below.values);
        return withStep(open, { ...unnest, values: without(above.values, own) });
      }
      case 'join':
        return yield* this.join(node, above);
      case 'aggregate': {
        const { window, aggregations } = node;
        if (window?.kind !== 'session') return yield* this.aggregate(node, above);
        if (!this.isLive(node) && canSortEvents(node)) return yield* planSessions(this, node, window, above);
        return yield* this.aggregate({ ...node, aggregations: withEventTimes(aggregations, window) }, above);
      }
      case 'sort': {
        const open = yield* this.planNode(node.input, { values });
        const keys = [...indexOf(node.per).map(ascending), ...node.keys];
        const isPerWindow = node.per !== undefined;
        return exchanges.sorted(open, keys, above.values, { top: isPerWindow ? undefined : node.top, isPerWindow });
      }
      case 'distinct':
        return yield* this.distinct(node, above.values, needs);
      case 'limit': {
        const { input, ...limit } = node;
        const ends = node.per === undefined && node.count !== undefined;
        const most = ends ? node.offset + (node.count ?? 0) : undefined;
        const open = yield* this.planNode(input, { ...needs, most, stopsEarly: ends || above.stopsEarly });
        return withStep(exchanges.serial(open, values, most), limit);
      }
      case 'over':
        return yield* planOver(this, node, above, needs);
      case 'union':
        return yield* this.union(node, above);
      default: {
        const { input, ...step } = node;
        const below = { ...needs, values: without(values, new Set(columnsMade(node))) };
        const open = yield* this.planNode(input, below);
        const needsOrder = descriptionOf(step).reasonForOrder?.(step) !== undefined;
        return withStep(needsOrder ? exchanges.serial(open, below.values) : open, step);
      }
    }
  }

  private scan(scan: Scan, above: Needs, watched: readonly Expectation[]): OpenPipeline {
    const { clock } = above;
    // The scan makes `raw()` from the whole event. Later operators carry it, since only the scan has an entry's line.
    const values = [...above.values.filter((value) => !isRaw(value)), ...(above.values.some(isRaw) ? [EVENT] : [])];
    const isOfEvent = allParts(clock ? [clock] : []).every((part) => part.kind !== 'field' || isEventField(part));
    const tracksLines = values.some((value) => value.kind === 'origin' && value.name === 'line');
    const source = { kind: 'scan', scan, values, watched, tracksLines, clock: isOfEvent ? clock : undefined } as const;
    return startPipeline(source, { isSerial: tracksLines || (this.plannerSettings.member?.isSerial ?? false) });
  }

  private *aggregate(node: Aggregate, above: Needs): Planning<OpenPipeline> {
    const { input, ...aggregate } = node;
    const { window, loads, saves, aggregations } = node;
    const { exchanges, plannerSettings } = this;
    const isSaved = loads !== undefined || saves !== undefined;
    const closesEarly = window !== undefined && (window.kind === 'count' || (plannerSettings.hasStream && !isSaved));
    const overlaps = window?.kind === 'event' && window.sizeMs !== window.shiftMs && !loads;
    const fills = window !== undefined && 'fills' in window && window.fills;
    const values = reading([], exprsOf(node));
    const clock = closesEarly && 'on' in window ? window.on : undefined;
    let open = yield* this.planNode(input, { values, clock });
    // Elements and saved values are numbered as they come, so their rows must come in order.
    const numbersValues = loads !== undefined || aggregations.some(({ loops }) => loops.length > 0);
    if (window?.kind === 'count') open = exchanges.serial(open, values);
    else open = numbersValues ? exchanges.ordered(open, values) : exchanges.positioned(open, values, []);
    const read = columnsMade(node).filter((id) => above.values.some((value) => isColumnIn(value, new Set([id]))));
    const columns = window ? [...read, window.index] : read;
    const plan: AggregatePlan = {
      aggregate,
      columns,
      closesEarly,
      hasPanes: closesEarly || overlaps || window?.kind === 'session' || (fills && window.kind === 'event'),
    };
    const partial = exchanges.end(open, { kind: 'aggregate', isOrdered: !open.orderedBy, ...plan });
    if (plan.hasPanes) return startPipeline({ kind: 'windows', input: partial, ...plan }, { isSerial: true });
    const isOneRow = node.keys.length === 0 && window?.kind !== 'event';
    const orderedBy = isOneRow ? undefined : window?.kind === 'event' ? [columnField(window.index)] : [];
    return startPipeline({ kind: 'groups', input: partial, ...plan }, { orderedBy, isSerial: isOneRow });
  }

  private *distinct(node: Distinct, carried: readonly Expr[], needs: Needs): Planning<OpenPipeline> {
    const { exchanges, plannerSettings } = this;
    const parts = [...indexOf(node.per), ...node.keys];
    const isPerWindow = node.per !== undefined;
    const open = yield* this.planNode(node.input, needs);
    const shapeOf = (values: readonly Expr[], isOrdered = true): RowShape => ({
      key: { kind: 'group', parts },
      values,
      isOrdered,
    });
    const mustNotWait = needs.stopsEarly || plannerSettings.member !== undefined || this.isLive(node);
    if (mustNotWait && !isPerWindow && !open.orderedBy) {
      const thinned = open.isSerial
        ? open
        : withStep(open, { kind: 'distinct', shape: shapeOf(needs.values), isExact: false });
      return withStep(exchanges.serial(thinned, needs.values), {
        kind: 'distinct',
        shape: shapeOf(carried),
        isExact: true,
      });
    }
    const positioned = exchanges.positioned(open, needs.values, []);
    const input = exchanges.end(positioned, { kind: 'unique', shape: shapeOf(carried, !positioned.orderedBy) });
    const unique = startPipeline({ kind: 'unique', input, values: carried, isPerWindow }, { orderedBy: [] });
    return isPerWindow ? exchanges.ordered(unique, carried) : unique;
  }

  private *union(node: Union, above: Needs): Planning<OpenPipeline> {
    const isRead = node.columns.map((id) => above.values.some((value) => isColumnIn(value, new Set([id]))));
    const inputs: Pipeline[] = [];
    for (const { input, values: all } of node.inputs) {
      const exprs = all.filter((_, i) => isRead[i]);
      const values = reading([], exprs);
      const open = yield* this.planNode(input, { values, most: above.most, stopsEarly: above.stopsEarly });
      inputs.push(this.exchanges.gather(this.exchanges.ordered(open, values), { kind: 'none' }, exprs, above.most));
    }
    const values = node.columns.filter((_, i) => isRead[i]).map((id) => columnField(id));
    return startPipeline({ kind: 'rows', inputs, values });
  }

  private *join(node: Join, above: Needs): Planning<OpenPipeline> {
    const { left, right, ...join } = node;
    const { exchanges, plannerSettings } = this;
    const { kind } = join.type;
    const [rightColumns, own] = [columnsBelow(right), new Set(columnsMade(node))];
    const carried = without(reading(above.values, join.condition ? [join.condition] : []), own);
    const leftValues = without(carried, rightColumns);
    const rightValues = carried.filter((value) => isColumnIn(value, rightColumns));
    const [leftKeys, rightKeys] = [join.keys.map((key) => key.left), join.keys.map((key) => key.right)];
    const keyOf = (parts: readonly Expr[], keepsUnmatchable: boolean) =>
      ({ kind: 'join', parts, keepsUnmatchable }) as const;
    const shared = { join, leftValues, rightValues, rightName: sourceName(scansOf(right)[0].source) };

    const rightNeeds = { values: reading(rightValues, rightKeys) };
    const rightSide = exchanges.ordered(yield* this.planNode(right, rightNeeds), rightNeeds.values);
    const leftNeeds = { ...above, values: reading(leftValues, leftKeys), most: undefined };
    const leftSide = exchanges.ordered(yield* this.planNode(left, leftNeeds), leftNeeds.values);

    if (kind === 'first' && this.isLive(right)) {
      const input = exchanges.gather(leftSide, keyOf(leftKeys, false), leftValues);
      const plan = { ...shared, right: exchanges.gather(rightSide, keyOf(rightKeys, false), rightValues) };
      return startPipeline({ kind: 'stream join', input, ...plan }, { isSerial: true });
    }
    const shape = { key: keyOf(rightKeys, kind === 'full'), values: rightValues, isOrdered: true };
    const plan: JoinPlan = { ...shared, right: exchanges.end(rightSide, { kind: 'partition', shape }) };
    const { bytes } = yield plan.right;
    // A partitioned join gives no row until its left side has ended.
    const mustNotWait = above.stopsEarly || this.isLive(left) || join.keys.length === 0;
    const most = Math.min(plannerSettings.broadcastBytes, mustNotWait ? Infinity : LARGEST_QUICK_BROADCAST);
    if (kind !== 'full' && (bytes <= most || join.keys.length === 0))
      return withStep(leftSide, { kind: 'probe', ...plan });
    const leftShape = {
      key: keyOf(leftKeys, kind !== 'inner' && kind !== 'first'),
      values: leftValues,
      isOrdered: true,
    };
    const input = exchanges.end(leftSide, { kind: 'partition', shape: leftShape });
    return startPipeline({ kind: 'partitioned join', input, ...plan }, { orderedBy: [] });
  }
}
