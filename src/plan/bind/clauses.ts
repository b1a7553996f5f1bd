// Lowers the clauses of one query, each with the names that it can see.

import { QueryError, type Span } from '../../core/errors.js';
import { toNumber } from '../../core/number.js';
import { flatName, keyPath, type Path } from '../../core/path.js';
import type { Expression, Name, OverClause, Query } from '../../syntax/tree.js';
import { columnField, isColumnIn } from '../catalog.js';
import { hasAggregate, isPlainField, textAt } from '../column-names.js';
import type { Heading } from '../columns.js';
import { type ColumnId, call, constant, type Expr, followedBy, identityOf, partsOf } from '../expression.js';
import type { Call } from '../lower/calls.js';
import { orderKeyOf } from '../lower/comparisons.js';
import { type Clause, Lowerer } from '../lower/lowerer.js';
import { exprText, pathText } from '../print.js';
import { type PlannedSample, planSample } from '../sample.js';
import type { OrderKey, Windowing } from '../tree.js';
import { typed, typeOf } from '../types.js';
import { allParts } from '../walk.js';
import { type Binding, DeferredColumns, type Relation } from './binding.js';
import { fieldsIn, withoutNullPairs } from './equalities.js';
import { Grouping } from './grouping.js';
import { fieldOf, filteredField, isOuterName, qualified, sideNamed } from './names.js';
import {
  attachWindowFunction,
  lowerWindowFunction,
  readsOf,
  typeOfWindowFunction,
  type WindowFunction,
} from './over.js';
import { withShortNames } from './row-columns.js';
import { type Item, SelectList } from './select-list.js';
import { bindSubquery } from './subqueries.js';
import { bindWindow, newWindowColumns } from './windows.js';

export const LAG_HINT = 'use it in an outer query: select lag(n) from (...)';

export class Clauses {
  readonly deferred = new DeferredColumns();
  readonly grouping: Grouping;
  /** One for each expression of `group by`. */
  readonly groupKeys: readonly Expr[];
  readonly sample?: PlannedSample;
  /** The bounds of the window that each row shows, by name. */
  readonly bounds = new Map<string, Expr>();
  readonly items: readonly Item[];
  readonly where?: Expr;
  readonly window?: Windowing;
  readonly anomalous?: Expr;
  readonly having?: Expr;
  readonly qualify?: Expr;
  readonly orderBy: readonly OrderKey[];
  readonly distinctOn?: readonly Expr[];
  readonly lags: Expr[] = [];
  lagSpan?: Span;
  readonly windowFunctions = new Map<string, Expr>();
  private readonly select: SelectList;
  private readonly isOfGroups: boolean;
  private readonly places = new Map<string, { readonly text: string; readonly span: Span }>();
  private readonly boundIds = new Set<ColumnId>();
  /** The columns that depend on other rows: those of `lag()`, `anomaly` and window functions. */
  private readonly contextual = new Set<ColumnId>();

  constructor(
    private readonly query: Query,
    private readonly relation: Relation,
    private readonly binding: Binding,
  ) {
    const { catalog, lowering, options } = binding;
    this.isOfGroups = query.groupBy.length > 0 || query.groupByAll !== undefined || hasAggregate(query.select);
    this.sample = query.sample && planSample(query.sample);
    this.grouping = new Grouping(lowering.text, catalog, this.sample?.scale, (expr) => this.textOf(expr));
    const windowColumns = query.window && newWindowColumns(catalog);
    if (windowColumns && query.window?.kind === 'time' && (query.window.on || options.arrivalBounds)) {
      this.bounds
        .set('window_start', typed(columnField(windowColumns.start), 'time'))
        .set('window_end', typed(columnField(windowColumns.end), 'time'));
      this.boundIds.add(windowColumns.start).add(windowColumns.end);
    }
    this.select = new SelectList(
      query.select,
      lowering.text,
      (node) => this.selected(node),
      ({ path, span }) => qualified(path, span, relation.sides, binding)?.rest ?? path,
    );
    this.items = withShortNames(this.select.items, relation, binding);
    for (const [i, item] of this.items.entries()) {
      if (item !== this.select.items[i] && item.name && item.value) this.select.define(item.name, item.value);
    }
    for (const [name, bound] of this.bounds) this.select.define(name, bound);

    const whereField: Clause['field'] = (path, span, isOptional) => this.whereField(path, span, isOptional);
    this.where = query.where && this.lowerer('where', { field: whereField }).condition(this.withSqlNulls(query.where));
    this.window = query.window && windowColumns && bindWindow(query.window, windowColumns, this.lowerer('window'));
    this.anomalous = this.anomaly();
    this.having = query.having && this.rowLowerer('having', false).condition(query.having);
    this.qualify = query.qualify && this.rowLowerer('qualify').condition(query.qualify);
    this.orderBy = query.orderBy.flatMap(({ expression, ...order }) => {
      const values = this.allColumns({ expression, ...order }) ?? [
        this.counted(expression) ?? this.rowLowerer('order by').value(expression),
      ];
      return values.map((value) => ({ value: orderKeyOf(value), ...order }));
    });
    this.distinctOn = query.distinctOn?.map((node) => this.counted(node) ?? this.rowLowerer('distinct on').value(node));
    this.groupKeys = query.groupByAll ? this.keysOfAll() : query.groupBy.map((node) => this.groupKey(node));
    for (const key of this.groupKeys) this.grouping.addKey(key);
  }

  get isGrouped(): boolean {
    return this.grouping.keys.length + this.grouping.aggregations.length > 0 || this.query.groupByAll !== undefined;
  }

  /**
   * The window's index column, if `order by`, `limit` and `distinct` apply within each window. They apply across
   * windows where each has one row, as a session has, or an aggregate without `group by`.
   */
  get per(): ColumnId | undefined {
    const hasOneRow = this.isGrouped && (this.grouping.keys.length === 0 || this.window?.kind === 'session');
    return hasOneRow ? undefined : this.window?.index;
  }

  textOf(expr: Expr): string {
    return this.places.get(identityOf(expr))?.text ?? exprText(expr);
  }

  spanOf(expr: Expr): Span | undefined {
    return this.places.get(identityOf(expr))?.span;
  }

  private placed(expr: Expr, text: string, span: Span): Expr {
    if (!this.places.has(identityOf(expr))) this.places.set(identityOf(expr), { text, span });
    return expr;
  }

  private inputField(path: Path, span: Span, isOptional?: boolean): Expr {
    const text = isOptional ? textAt(this.binding.lowering.text, span) : pathText(path);
    const { relation, binding } = this;
    const field = fieldOf(relation, path, span, binding, isOptional);
    if (field.kind === 'case' && qualified(path, span, relation.sides, binding))
      this.grouping.equate(field, field.otherwise);
    return this.placed(field, text, span);
  }

  /** In a subquery, `t.k = outer.k` becomes a join key, so null must match nothing in it, as in SQL. */
  private withSqlNulls(where: Expression): Expression {
    const { relation, binding } = this;
    const readsOuter = (operand: Expression) =>
      fieldsIn(operand)?.some(({ path, span }) => isOuterName(path, span, relation, binding)) ?? false;
    return binding.outer ? withoutNullPairs(where, (a, b) => readsOuter(a) || readsOuter(b)) : where;
  }

  lowerer(name: string, clause: Partial<Clause> = {}): Lowerer {
    const { relation, deferred, binding } = this;
    const field: Clause['field'] =
      clause.field ?? ((path, span, isOptional) => this.inputField(path, span, isOptional));
    return new Lowerer(binding.lowering, {
      name,
      field,
      origin: (origin, span) => this.placed(this.relation.origin(origin), `${origin}()`, span),
      searched: (span) => relation.searched().map((text) => this.placed(text, 'raw()', span)),
      subquery: (node, operand) => bindSubquery(node, operand, { relation, field }, deferred, binding),
      ...clause,
    });
  }

  /** The rules for the clauses that may use aggregates and window functions, such as `select` and `having`. */
  private summaryClause(field: Clause['field']): Pick<Clause, 'field' | 'isOfGroups' | 'aggregate' | 'over'> {
    const { isOfGroups } = this;
    const aggregate = (node: Call) => this.grouping.aggregate(node, this.lowerer('another aggregate'));
    const over = (node: Call, window: OverClause) =>
      this.windowFunction(node, window, this.lowerer('another window function', { field, isOfGroups, aggregate }));
    return { field, isOfGroups, aggregate, over };
  }

  private selected(node: Expression): Expr {
    return this.lowerer('select', {
      ...this.summaryClause(
        (path, span, isOptional) =>
          (path.length === 1 && this.bounds.get(flatName(path))) || this.inputField(path, span, isOptional),
      ),
      lag: (lag) => {
        if (this.readsBound([lag]))
          throw new QueryError(
            'lag() runs before windows are made, so it cannot read their bounds',
            node.span,
            LAG_HINT,
          );
        this.lagSpan = node.span;
        const column = this.stateful(`lag ${this.lags.length}`, lag);
        this.lags.push(column);
        return column;
      },
    }).value(node);
  }

  /** A lowerer for the clauses after `select`, where a selected column hides an input field of the same name. */
  private rowLowerer(name: string, allowsOver = true): Lowerer {
    const clause = this.summaryClause((path, span, isOptional) =>
      isOptional ? this.inputField(path, span, true) : (this.select.resolve(path) ?? this.spreadField(path, span)),
    );
    return this.lowerer(name, allowsOver ? clause : { ...clause, over: undefined });
  }

  /** Resolves a name in the output row. In `select req.* order by ms`, `ms` is `req.ms` if present, else the input's. */
  private spreadField(path: Path, span: Span): Expr {
    const lowerer = this.lowerer('select');
    const name = flatName(path.slice(0, 1));
    const stars = this.query.select
      .filter((item) => item.kind === 'star')
      .filter(
        ({ of, except }) =>
          !except.some((field) => flatName(field.path) === name) &&
          (!of || (lowerer.groupNames(of)?.includes(name) ?? true)),
      );
    const values = stars.map(({ of }) =>
      of && isPlainField(of) && sideNamed(flatName(of.path), this.relation.sides) ? undefined : of,
    );
    const isSelected = this.items.some((item) => item.name === flatName(path));
    if (isSelected || path.length === 0 || !values.some(Boolean)) return this.inputField(path, span);
    const own = this.inputField(path, span, true);
    return values.reduceRight((otherwise: Expr, of) => {
      const result = of ? followedBy(lowerer.spread(of), path) : own;
      // A pattern's group is a column even where the pattern does not match.
      if (of && lowerer.groupNames(of)) return result;
      return { kind: 'case', branches: [{ when: call('has', result), result }], otherwise };
    }, own);
  }

  private readsBound(exprs: readonly Expr[]): boolean {
    return allParts(exprs).some((part) => isColumnIn(part, this.boundIds));
  }

  private stateful(name: string, expr: Expr): Expr {
    const id = this.binding.catalog.add(name);
    this.contextual.add(id);
    this.deferred.add(id, [expr], (input, [value]) => ({ kind: 'project', input, definitions: [{ id, value }] }));
    return typed(columnField(id), typeOf(expr));
  }

  private windowFunction(node: Call, over: OverClause, lowerer: Lowerer): Expr {
    const lowered = lowerWindowFunction(node, over, lowerer);
    const known = this.windowFunctions.get(identityOf(lowered));
    if (known) return typed(known, typeOfWindowFunction(lowered));
    const id = this.binding.catalog.add(node.name);
    this.contextual.add(id);
    this.deferred.add(id, readsOf(lowered), (input, reads) =>
      attachWindowFunction(input, id, lowered, reads, this.spansWindows(lowered, reads) ? undefined : this.per),
    );
    this.windowFunctions.set(identityOf(lowered), columnField(id));
    return typed(columnField(id), typeOfWindowFunction(lowered));
  }

  /**
   * Whether a window function runs across time windows, and not within each. It does if it sorts by a window's bound,
   * as `lag(n) over (order by window_start)` does, or if it partitions by every group key.
   */
  private spansWindows({ partitionBy, orderBy }: WindowFunction, reads: readonly Expr[]): boolean {
    const partitioned = reads.slice(0, partitionBy.length).map(identityOf);
    const hasEveryKey = this.grouping.keys.every(({ id }) => partitioned.includes(identityOf(columnField(id))));
    return this.readsBound(orderBy.map(({ value }) => value)) || (this.isGrouped && hasEveryKey);
  }

  private whereField(path: Path, span: Span, isOptional?: boolean): Expr {
    const alias = this.select.aliasAt(path);
    if (isOptional) return this.inputField(path, span, isOptional);
    if (!alias || alias.readsItself)
      return this.placed(filteredField(this.relation, path, span, this.binding), pathText(path), span);
    const isWindowed = partsOf(this.select.resolve(path) ?? constant(null)).some((part) =>
      [...this.windowFunctions.values()].some((column) => identityOf(column) === identityOf(part)),
    );
    const expression = textAt(this.binding.lowering.text, alias.expression.span);
    throw new QueryError(
      `'${alias.name}' is an alias, and where runs before select`,
      span,
      isWindowed ? 'test it in qualify' : `test it in having, or write ${expression} here`,
    );
  }

  private anomaly(): Expr | undefined {
    const { anomaly } = this.query;
    if (!anomaly) return undefined;
    const value = this.rowLowerer('anomaly').value(anomaly.value);
    const column = this.stateful(
      'anomalous',
      call('anomaly mad', value, constant(anomaly.alpha), constant(anomaly.beta)),
    );
    this.select.define('anomalous', column);
    return column;
  }

  /** The columns of a lone `*`, if they are known, as those of a union are. */
  get starred(): readonly Heading[] | undefined {
    const [first, second] = this.query.select;
    const isAll = first.kind === 'star' && !first.of && first.except.length === 0 && !second;
    return isAll ? this.relation.headings : undefined;
  }

  /** Resolves a key such as the `2` of `order by 2`, which may also count into the known columns of `*`. */
  private counted(node: Expression): Expr | undefined {
    const position = node.kind === 'literal' && typeof node.value === 'number' ? node.value : 0;
    const heading = this.starred?.[position - 1];
    return heading ? this.relation.field(heading.path) : this.select.counted(node);
  }

  /** The sort keys of `order by all`. If a column or an event's key is called `all`, the word means that one. */
  private allColumns({ expression: node, descending, nullsFirst }: Query['orderBy'][number]): Expr[] | undefined {
    const word = textAt(this.binding.lowering.text, node.span);
    const isName = (this.starred ?? this.items).some(({ name }) => name === word);
    if (word.toLowerCase() !== 'all' || isName || this.query.orderBy.length > 1) return undefined;
    if (this.starred) return this.starred.map(({ path }) => this.relation.field(path));
    return this.items.map(({ syntax, value }) => {
      if (value) return value;
      if (syntax.kind !== 'star' || syntax.of || syntax.except.length > 0 || this.relation.isJoin)
        throw new QueryError('order by all cannot tell the order of these columns', syntax.span, 'name the sort keys');
      const values = call('sort key', this.relation.event, constant(descending !== nullsFirst));
      return call('coalesce', this.inputField(keyPath(word), node.span, true), values);
    });
  }

  private isOfEvents(expr: Expr): boolean {
    return !partsOf(expr).some((part) => this.grouping.isResult(part) || isColumnIn(part, this.contextual));
  }

  private keysOfAll(): Expr[] {
    return this.items.flatMap(({ syntax, value }) => {
      const isKey = value && value.kind !== 'constant' && this.isOfEvents(value) && !this.readsBound([value]);
      return isKey ? [this.checkedKey(value, syntax.span)] : [];
    });
  }

  private groupKey(node: Expression): Expr {
    const field: Clause['field'] = (path, span, isOptional) => {
      const column = !isOptional && this.select.resolve(path);
      return column && (this.isOfEvents(column) || !this.select.aliasAt(path)?.readsItself)
        ? column
        : this.inputField(path, span, isOptional);
    };
    return this.checkedKey(this.select.counted(node) ?? this.lowerer('group by', { field }).value(node), node.span);
  }

  private checkedKey(key: Expr, span: Span): Expr {
    if (!this.isOfEvents(key)) throw new QueryError('an aggregate cannot stand in group by', span);
    if (key.kind === 'list')
      throw new QueryError(
        '[*] cannot stand in group by',
        span,
        'unnest the list first: unnest tags as tag group by tag',
      );
    if (this.readsBound([key]))
      throw new QueryError('rows are grouped by their window already', span, 'leave it out of group by');
    return key;
  }

  /** The number after `limit` or `offset`. */
  count(given: number | Name | undefined, noun: string): number | undefined {
    if (typeof given !== 'object') return given;
    const value = this.lowerer('limit').value({ kind: 'parameter', ...given });
    const count = value.kind === 'constant' ? Number(toNumber(value.value) ?? Number.NaN) : Number.NaN;
    if (Number.isInteger(count) && count >= 0) return count;
    throw new QueryError(`${noun} must be a whole number, 0 or more, and :${given.name} is not`, given.span);
  }
}
