// Plans one query: lowers each clause, then arranges the stages.

import { QueryError, type Span } from '../core/errors.js';
import { toNumber } from '../core/number.js';
import { flatName, type Path } from '../core/path.js';
import type { Expression, Query } from '../syntax/tree.js';
import { arrangeEvents, arrangeGroups, type Rows } from './arrange.js';
import { textAt } from './column-names.js';
import { call, constant, type Expr, type Field, isHiddenKey, isWindowBound, partsOf } from './expression.js';
import { Grouping } from './grouping.js';
import { type Clause, Lowerer, type Lowering } from './lower.js';
import { requiredNeedles } from './needles.js';
import { exprText } from './print.js';
import { leadingKeys, uniqueFields } from './reads.js';
import { Reshaping } from './reshape.js';
import { planSample } from './sample.js';
import { columnOf, headingsOf, type Item, SelectList, withoutRepeats } from './select-list.js';
import { type Column, type Filter, hiding, namedColumn, type Plan, type Stage, type Window } from './stages.js';

const LAG_HINT = 'use it in an outer query: select lag(n) from (...)';

export interface QuerySettings {
  /** Rows of arrival-time windows start with their bounds too, as a chart needs. */
  readonly arrivalBounds?: boolean;
}

export function planOneQuery(query: Query, shared: Lowering, settings: QuerySettings): Omit<Plan, 'rules'> {
  const inner = query.from?.kind === 'query' ? planOneQuery(query.from.query, shared, {}) : undefined;
  const { stages, headings } = new QueryPlanner(query, shared, settings).plan();
  const sources = query.from?.kind === 'sources' ? query.from.sources.map(({ name }) => name) : (inner?.sources ?? []);
  return { sources, stages: [...(inner?.stages ?? []), ...stages], headings };
}

class QueryPlanner {
  private readonly reshaping: Reshaping;
  private readonly grouping: Grouping;
  private readonly sample: ReturnType<typeof planSample> | undefined;
  private readonly select: SelectList;
  private readonly computed: Expr[] = [];
  private readonly named: Field[] = [];
  private readonly spans = new Map<string, Span>();
  private lagSpan: Span | undefined;

  constructor(
    private readonly query: Query,
    private readonly shared: Lowering,
    private readonly settings: QuerySettings,
  ) {
    this.sample = query.sample && planSample(query.sample);
    this.reshaping = new Reshaping(query, shared, query.window !== undefined);
    this.grouping = new Grouping(shared.text, this.sample?.scale);
    const bounds = new Map(this.bounds().map((name): [string, Expr] => [name, { kind: 'origin', name }]));
    this.select = new SelectList(query.select, shared.text, (node) =>
      this.lowerer('select', {
        field: (path, span) => (path.length === 1 && bounds.get(flatName(path))) || this.inputField(path, span),
        aggregate: (aggregate) => this.grouping.aggregate(aggregate, this.lowerer('another aggregate')),
        lag: (lag) => {
          if (partsOf(lag).some(isWindowBound)) {
            throw new QueryError(
              'lag() runs before windows are made, so it cannot read their bounds',
              node.span,
              LAG_HINT,
            );
          }
          this.lagSpan = node.span;
          return this.compute(lag);
        },
      }).value(node),
    );
    for (const [name, bound] of bounds) this.select.define(name, bound);
  }

  private bounds(): ('window_start' | 'window_end')[] {
    const { window } = this.query;
    return window?.kind === 'time' && (window.on || this.settings.arrivalBounds) ? ['window_start', 'window_end'] : [];
  }

  private compute(expr: Expr): Expr {
    return { kind: 'computed', index: this.computed.push(expr) - 1 };
  }

  private inputField(path: Path, span: Span): Expr {
    const field = this.reshaping.field(path, span);
    if (path.length > 0 && !leadingKeys(field.path).some(isHiddenKey)) this.named.push(field);
    if (!this.spans.has(exprText(field))) this.spans.set(exprText(field), span);
    return field;
  }

  private lowerer(name: string, clause: Partial<Clause> = {}): Lowerer {
    return new Lowerer(this.shared, {
      name,
      field: (path, span) => this.inputField(path, span),
      origin: (origin, span) => {
        const expr = this.reshaping.origin(origin);
        for (const part of partsOf(expr)) this.spans.set(exprText(part), span);
        return expr;
      },
      ...clause,
    });
  }

  /** For the clauses after `select`, where a name is first a column. */
  private rowLowerer(name: string): Lowerer {
    return this.lowerer(name, {
      field: (path, span) => this.select.resolve(path) ?? this.inputField(path, span),
      aggregate: (node) => this.grouping.aggregate(node, this.lowerer('another aggregate')),
    });
  }

  plan(): { stages: Stage[]; headings: Plan['headings'] } {
    const { query, grouping, select } = this;
    const where =
      query.where &&
      this.lowerer('where', { field: (path, span) => this.whereField(path, span) }).condition(query.where);
    const window = this.window();
    const anomalous = this.anomaly();
    const having = query.having && this.rowLowerer('having').condition(query.having);
    const orderBy = query.orderBy.map(({ expression, descending }) => ({
      value: select.counted(expression) ?? this.rowLowerer('order by').value(expression),
      descending,
    }));
    const keys = query.groupBy.map((node) => this.groupKey(node));
    const isGrouped = keys.length > 0 || grouping.hasAggregates;
    for (const key of keys) grouping.addKey(key);

    const final = (expr: Expr) => (isGrouped ? grouping.perGroup(expr, (part) => this.ungrouped(part)) : expr);
    const columns = withoutRepeats([
      ...this.bounds().map((name) => ({ column: namedColumn(name, { kind: 'origin', name }, true) })),
      ...select.items.map((item) => ({
        column: isGrouped ? this.groupColumn(item, final) : hiding(columnOf(item), this.reshaping.hiddenKeys),
        span: item.syntax.span,
      })),
      ...(anomalous ? [{ column: namedColumn('anomalous', anomalous) }] : []),
    ]);
    const rows: Rows = {
      computed: this.computed.map(final),
      columns,
      having: having && final(having),
      distinct: query.distinct ? columns : undefined,
      orderBy: orderBy.map((key) => ({ ...key, value: final(key.value) })),
      limit: this.limit(),
    };
    const filter: Filter = {
      sample: this.sample?.sample,
      where,
      needles: where ? requiredNeedles(where) : [],
      named: uniqueFields(this.named),
    };
    const stages = isGrouped ? arrangeGroups(filter, window, grouping, rows) : arrangeEvents(filter, window, rows);
    return { stages: this.reshaping.before(stages), headings: headingsOf(columns, (value) => grouping.isKey(value)) };
  }

  private whereField(path: Path, span: Span): Expr {
    const alias = this.select.aliasAt(path);
    if (alias && !alias.readsItself) {
      const expression = textAt(this.shared.text, alias.expression.span);
      throw new QueryError(
        `'${alias.name}' is an alias, and where runs before select`,
        span,
        `test it in having, or write ${expression} here`,
      );
    }
    return this.inputField(path, span);
  }

  private window(): Window | undefined {
    const { window } = this.query;
    if (window?.kind !== 'time') return window && { kind: 'count', size: window.size };
    const { sizeMs, shiftMs, on, span } = window;
    if (!Number.isSafeInteger(sizeMs) || !Number.isSafeInteger(shiftMs)) {
      throw new QueryError("a window's size and shift are whole milliseconds", span);
    }
    return on
      ? { kind: 'event', sizeMs, shiftMs, on: this.lowerer('window').value(on) }
      : { kind: 'arrival', sizeMs, shiftMs };
  }

  private limit(): number | undefined {
    const { limit } = this.query;
    if (typeof limit !== 'object') return limit;
    const given = this.lowerer('limit').value({ kind: 'parameter', ...limit });
    const count = given.kind === 'constant' ? Number(toNumber(given.value) ?? Number.NaN) : Number.NaN;
    if (Number.isInteger(count) && count >= 0) return count;
    throw new QueryError(`a limit must be a whole number, 0 or more, and :${limit.name} is not`, limit.span);
  }

  private anomaly(): Expr | undefined {
    const { anomaly } = this.query;
    if (!anomaly) return undefined;
    const value = this.rowLowerer('anomaly').value(anomaly.value);
    const anomalous = this.compute(call('anomaly mad', value, constant(anomaly.alpha), constant(anomaly.beta)));
    this.select.define('anomalous', anomalous);
    return anomalous;
  }

  private groupKey(node: Expression): Expr {
    const isOfEvents = (expr: Expr) =>
      !partsOf(expr).some((part) => this.grouping.readsResult(part) || part.kind === 'computed');
    const field: Clause['field'] = (path, span) => {
      const column = this.select.resolve(path);
      return column && (isOfEvents(column) || !this.select.aliasAt(path)?.readsItself)
        ? column
        : this.inputField(path, span);
    };
    const key = this.select.counted(node) ?? this.lowerer('group by', { field }).value(node);
    if (!isOfEvents(key)) throw new QueryError('an aggregate cannot stand in group by', node.span);
    if (key.kind === 'list')
      throw new QueryError(
        '[*] cannot stand in group by',
        node.span,
        'unnest the list first: unnest tags as tag group by tag',
      );
    if (partsOf(key).some(isWindowBound)) {
      throw new QueryError('rows are grouped by their window already', node.span, 'leave it out of group by');
    }
    return key;
  }

  private groupColumn({ syntax, name, value }: Item, final: (expr: Expr) => Expr): Column {
    if (this.lagSpan) throw new QueryError('lag() cannot stand in a query with aggregates', this.lagSpan, LAG_HINT);
    if (name !== undefined && value) return namedColumn(name, final(value), true);
    const keys = this.query.groupBy.map((node) => `${textAt(this.shared.text, node.span)}, `).join('');
    const span = syntax.span.end > syntax.span.start ? syntax.span : this.query.groupBy[0]?.span;
    throw new QueryError(
      'a query with groups or aggregates must name its columns',
      span,
      `for example: select ${keys}count(*)`,
    );
  }

  private ungrouped(part: Expr): Expr {
    if (this.query.window) return this.grouping.first(part);
    const text = exprText(part);
    throw new QueryError(
      `${text} is neither grouped nor aggregated`,
      this.spans.get(text),
      `add it to group by, or pick a value: first(${text}), or max_by(${text}, KEY) for the event with the largest KEY`,
    );
  }
}
