// Binds one query: stacks its operators in the order that its clauses run.

import { QueryError } from '../../core/errors.js';
import { flatName, leadingKeys } from '../../core/path.js';
import type { Query } from '../../syntax/tree.js';
import { columnField, inside, Projection } from '../catalog.js';
import { defaultName, textAt } from '../column-names.js';
import { type Column, copiedBy, isSpread, namedColumn } from '../columns.js';
import { conjunctsOf, filtered } from '../conditions.js';
import {
  type ColumnId,
  call,
  constant,
  type Expr,
  identityOf,
  isEventField,
  isStateful,
  type MapExpr,
  partsOf,
} from '../expression.js';
import { membership } from '../lower/rules.js';
import { Packing } from '../packing.js';
import type { Aggregate, Node, OrderKey, Windowing } from '../tree.js';
import { typed, typeOf } from '../types.js';
import { allParts, exprsOf, exprsOfColumns, mapColumn, replacing, spineOf, windowColumns } from '../walk.js';
import type { Binding, Bound, Relation } from './binding.js';
import { Clauses, LAG_HINT } from './clauses.js';
import { bindEvents } from './from.js';
import { eventColumns, schemaOfColumns } from './row-columns.js';
import { headingsOf, type Item, withoutRepeats } from './select-list.js';
import { lateColumns, windowOfEvents } from './windows.js';

/** An entry of `with` is planned anew for each use, so a short text could ask for very many. */
const MOST_QUERIES = 1000;

/** The expressions that are computed for each output row, which is an event or a group. */
interface Rows {
  readonly columns: readonly Column[];
  readonly anomalous?: Expr;
  readonly having?: Expr;
  readonly qualify?: Expr;
  readonly orderBy: readonly OrderKey[];
  readonly distinctOn?: readonly Expr[];
}

export function bindQuery(query: Query, outer: Binding): Bound {
  if (++outer.found.queries > MOST_QUERIES)
    throw new QueryError(`a query may read at most ${MOST_QUERIES} subqueries, counting each use of a name from with`);
  let binding = outer;
  for (const entry of query.with) {
    const named = new Map(binding.named).set(entry.name, { entry, binding: inner(binding) });
    binding = { ...binding, named };
  }
  const isOutermost = outer.found.queries === 1;
  const { relation, where } = bindEvents(query, inner(binding));
  const nested = { ...binding, bind: (other: Query, around: Binding) => bindQuery(other, inner(around)) };
  const bound = new QueryBinder({ ...query, where }, relation, nested).bind();
  const unread = query.with.findLast((entry) => !outer.found.readEntries.has(entry));
  if (unread)
    outer.found.hints.add(`nothing reads the query named ${unread.name}; write from ${unread.name} to get its rows`);
  return query.from ? bound : withoutEvents(bound, isOutermost);
}

/**
 * As in SQL, a query without `from` that reads no event has one row. Only an outermost `select` of constants keeps a row
 * for each event, as in Mantis.
 */
function withoutEvents(bound: Bound, isOutermost: boolean): Bound {
  const spine = spineOf(bound.root);
  const [scan] = spine;
  if (scan.kind !== 'scan' || (isOutermost && !spine.some(({ kind }) => kind === 'join'))) return bound;
  const parts = allParts([...spine.flatMap(exprsOf), ...exprsOfColumns(bound.columns)]);
  const readsEvents = parts.some((part) => part.kind === 'origin' || isEventField(part) || isStateful(part));
  const countsEvents = spine.some(({ kind }) => kind === 'aggregate' || kind === 'over' || kind === 'sample');
  return readsEvents || countsEvents
    ? bound
    : { ...bound, root: replacing(bound.root, scan, { ...scan, source: { kind: 'one row' } }) };
}

/** Only the outermost query's rows are shown or charted. */
function inner(binding: Binding): Binding {
  return { ...binding, options: { ...binding.options, arrivalBounds: false, showsGroupKeys: false } };
}

class QueryBinder {
  private readonly clauses: Clauses;
  private readonly projection: Projection;
  private node: Node;

  constructor(
    private readonly query: Query,
    private readonly relation: Relation,
    private readonly binding: Binding,
  ) {
    this.clauses = new Clauses(query, relation, binding);
    this.projection = new Projection(relation.node, binding.catalog);
    this.node = this.projection.node;
  }

  bind(): Bound {
    const { clauses, query, relation, binding } = this;
    const { sample, where, window } = clauses;
    const own = clauses.isGrouped
      ? clauses.items.map((item) => this.groupColumn(item))
      : eventColumns(clauses.items, relation, this.projection, clauses.lowerer('select'), binding);
    if (sample) {
      const keyed = 'keys' in sample.sample ? { keys: sample.sample.keys.map(({ path }) => relation.field(path)) } : {};
      this.node = { kind: 'sample', input: this.node, sample: { ...sample.sample, ...keyed } };
    }
    this.filter(where);
    if (sample || where) binding.found.selections.push(this.node);

    const { anomalous, having, qualify, orderBy, distinctOn } = clauses;
    const listed = withoutRepeats([
      ...[...clauses.bounds].map(([name, bound]) => ({ column: namedColumn(name, bound, true) })),
      ...this.unselectedKeys().map((column) => ({ column })),
      ...own.map((column, i) => ({ column, span: query.select[i].span })),
      ...(anomalous ? [{ column: namedColumn('anomalous', anomalous) }] : []),
    ]);
    const marks = window && binding.options.hasStream !== false ? lateColumns(window, listed) : [];
    const written: Rows = { columns: [...listed, ...marks], anomalous, having, qualify, orderBy, distinctOn };
    const rows = clauses.isGrouped ? this.groups(written) : this.events(written);
    const shown = rows.columns.slice(0, listed.length);
    this.arrange(rows, shown);

    const passesFields = query.select.every((item) => item.kind === 'column' || (item.kind === 'star' && !item.of));
    const isUnion = query.from?.kind === 'union' && copiedBy(listed);
    // A sort keeps an event's fields but not its written line, so the texts go through it as columns.
    const searched = () => relation.searched().map((value) => this.projection.define('raw()', { value }));
    const keepsEvents = rows === written && identityOf(copiedBy(rows.columns) ?? null) === identityOf(relation.event);
    return {
      root: this.node,
      searched: keepsEvents ? searched : undefined,
      columns: rows.columns,
      headings: isUnion ? relation.headings : headingsOf(shown, (value) => clauses.grouping.isKey(value)),
      starred: copiedBy(listed) && clauses.starred,
      schema: schemaOfColumns(rows.columns, query.select, relation),
      note(path) {
        const isAdded = listed.some((column) => column.kind === 'named' && leadingKeys(path).includes(column.name));
        if (passesFields && !isAdded) relation.note(path);
      },
    };
  }

  /** With `distinct`, another column would change which rows there are. */
  private unselectedKeys(): Column[] {
    const { clauses, query, binding } = this;
    if (!binding.options.showsGroupKeys || query.distinct) return [];
    const selected = new Set(clauses.items.map(({ value }) => value && clauses.grouping.spellingOf(value)));
    const names = new Set([...clauses.bounds.keys(), ...clauses.items.map(({ name }) => name)]);
    return query.groupBy.flatMap((node, i) => {
      const key = clauses.groupKeys[i];
      if (selected.has(clauses.grouping.spellingOf(key))) return [];
      selected.add(clauses.grouping.spellingOf(key));
      let name = defaultName(node, binding.lowering.text);
      while (names.has(name)) name += ' (key)';
      names.add(name);
      return [namedColumn(name, key, true)];
    });
  }

  private filter(condition: Expr | undefined): void {
    if (condition) this.node = filtered(this.clauses.deferred.attach(this.node, [condition]), condition);
  }

  private groupColumn({ syntax, name, value }: Item): Column {
    const { lagSpan } = this.clauses;
    if (lagSpan) throw new QueryError('lag() cannot stand in a query with aggregates', lagSpan, LAG_HINT);
    if (name !== undefined && value) return namedColumn(name, value, true);
    const { groupBy, groupByAll } = this.query;
    const keys = groupBy.map((node) => `${textAt(this.binding.lowering.text, node.span)}, `).join('');
    throw new QueryError(
      'a query with groups or aggregates must name its columns',
      syntax.span.end > syntax.span.start ? syntax.span : (groupBy[0]?.span ?? groupByAll),
      `for example: select ${keys}count(*)`,
    );
  }

  /** Rewrites the output expressions, and the deferred columns that they need, to read a new aggregate's or window's rows. */
  private moved(rows: Rows, map: MapExpr): Rows {
    const moved = {
      columns: rows.columns.map((column) => mapColumn(column, (expr) => typed(map(expr), typeOf(expr)))),
      anomalous: rows.anomalous,
      having: rows.having && map(rows.having),
      qualify: rows.qualify && map(rows.qualify),
      orderBy: rows.orderBy.map((key) => ({ ...key, value: map(key.value) })),
      distinctOn: rows.distinctOn?.map((key) => map(key)),
    };
    this.clauses.deferred.move(exprsOfRows(moved), map);
    return moved;
  }

  private laterColumns(window: Windowing | undefined): Set<ColumnId> {
    return new Set([...this.clauses.deferred.ids, ...(window ? windowColumns(window) : [])]);
  }

  private groups(rows: Rows): Rows {
    const { grouping, window, deferred } = this.clauses;
    const { keys, aggregations, results } = grouping;
    const aggregate: Aggregate = { kind: 'aggregate', input: this.node, window, keys, aggregations, results };
    this.node = { ...aggregate, input: deferred.attach(this.node, exprsOf(aggregate)) };
    const later = new Set([...this.laterColumns(window), ...(this.binding.outer?.values.keys() ?? [])]);
    return this.moved(rows, (expr) => grouping.perGroup(expr, later, (part) => this.ungrouped(part)));
  }

  private ungrouped(part: Expr): Expr {
    const { clauses } = this;
    // Once the sources have been sampled, the name may turn out to be a key after all.
    if (this.meansFirst(part) || this.binding.samples.missing.length > 0) return clauses.grouping.first(part);
    // A saved state may be of a query in which this was a label, as in `select "total", count(*)`.
    const start = clauses.spanOf(part)?.start ?? -1;
    if (this.binding.options.allowsMisleading && part.kind === 'field' && this.binding.lowering.text[start] === '"')
      return constant(flatName(part.path));
    const text = clauses.textOf(part);
    throw new QueryError(
      `${text} is neither grouped nor aggregated`,
      clauses.spanOf(part),
      text === 'count'
        ? 'write count(*), or name that column: count(*) as count'
        : `add it to group by, or pick a value: first(${text}), or max_by(${text}, KEY) for the event with the largest KEY`,
    );
  }

  /**
   * Whether an ungrouped field means `first(field)`, as it does under a window in Mantis. `select app, count(*) window
   * 5m on ts` is refused, because the row would show one app beside the count of all. It is accepted if `where` fixes
   * `app` to one value.
   */
  private meansFirst(part: Expr): boolean {
    const { window, grouping, where } = this.clauses;
    if (!window || !('on' in window) || grouping.keys.length > 0 || this.binding.options.allowsMisleading)
      return window !== undefined;
    const pinned = conjunctsOf(where).flatMap((test) => {
      const { subject, items } = membership(test) ?? {};
      return subject && items?.length === 1 ? [subject] : [];
    });
    return [...partsOf(window.on), ...pinned].some((other) => identityOf(other) === identityOf(part));
  }

  private events(rows: Rows): Rows {
    const { clauses, query, binding } = this;
    const { window, deferred } = clauses;
    // lag() follows the input's order, so it is worked out before windows reorder or repeat the events.
    this.node = deferred.attach(this.node, [...clauses.lags, ...(window && 'on' in window ? [window.on] : [])]);
    if (!window) return rows;
    if ('fills' in window && window.fills)
      throw new QueryError(
        'fill needs an aggregate, since an empty window has no events',
        query.window?.span,
        'for example: select count(*)',
      );
    const overlaps = 'shiftMs' in window && window.shiftMs !== window.sizeMs;
    const isArranged = query.distinct || rows.orderBy.length > 0 || (query.limit ?? query.offset) !== undefined;
    if (!overlaps && !isArranged && clauses.bounds.size + clauses.windowFunctions.size === 0) return rows;
    const later = this.laterColumns(window);
    const packing = new Packing(this.relation.event, binding.catalog, (id) => later.has(id));
    const moved = this.moved(rows, packing.move);
    this.node = windowOfEvents(this.node, window, packing, binding.catalog);
    return moved;
  }

  /** Adds the operators that follow grouping: `having`, window functions, `qualify`, `distinct`, `order by` and `limit`. */
  private arrange(rows: Rows, shown: readonly Column[]): void {
    const { clauses, query, binding } = this;
    const { deferred, per } = clauses;
    if (rows.anomalous) this.node = deferred.attach(this.node, [rows.anomalous]);
    this.filter(rows.having);
    this.node = deferred.attach(this.node, exprsOfRows(rows));
    this.filter(rows.qualify);

    const input = this.node;
    if (rows.distinctOn) this.firstOfEach(rows.distinctOn, rows.orderBy);
    else if (query.distinct) this.distinct(shown);
    if (rows.orderBy.length > 0) this.node = { kind: 'sort', input: this.node, keys: rows.orderBy, per };
    const [count, offset] = [clauses.count(query.limit, 'a limit'), clauses.count(query.offset, 'an offset') ?? 0];
    if (count !== undefined || offset > 0) this.node = { kind: 'limit', input: this.node, count, offset, per };
    if (this.node !== input) binding.found.cuts.push({ event: this.relation.event, top: this.node, input });
  }

  /** `distinct on` keeps the row of each key that sorts first. */
  private firstOfEach(keys: readonly Expr[], orderBy: readonly OrderKey[]): void {
    const { per } = this.clauses;
    const id = this.binding.catalog.add('row_number');
    const frame = { unit: 'range', from: 'unbounded', to: 0, isTimed: false } as const;
    const calls = [{ id, name: 'row_number', args: [], distinct: false, frame }];
    const numbered: Node = { kind: 'over', input: this.node, partitionBy: keys, orderBy, calls, per };
    this.node = filtered(numbered, call('==', columnField(id), constant(1)));
  }

  private distinct(columns: readonly Column[]): void {
    const { relation, clauses } = this;
    const projection = new Projection(this.node, this.binding.catalog);
    const values = columns.flatMap((column) => (isSpread(column) ? [] : [column.value]));
    // One query of a union may write a null where another leaves it out.
    const ofUnion = this.query.from?.kind === 'union' && copiedBy(columns) ? relation.headings : undefined;
    const keys =
      ofUnion?.map(({ path }) => inside(relation.event, path)) ??
      (values.length === columns.length ? values : [copiedBy(columns) ?? projection.define('row', { row: columns })]);
    this.node = { kind: 'distinct', input: projection.node, keys, per: clauses.per };
  }
}

function exprsOfRows({ columns, having, qualify, orderBy, distinctOn = [] }: Rows): Expr[] {
  const conditions = [having, qualify].filter((condition) => condition !== undefined);
  return [...exprsOfColumns(columns), ...orderBy.map(({ value }) => value), ...distinctOn, ...conditions];
}
