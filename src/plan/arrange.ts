// Arranges a query's lowered clauses into stages.

import { call, type Expr, hiddenKey, identityOf, keyField } from './expression.js';
import type { Grouping } from './grouping.js';
import {
  type AggregateStage,
  type Column,
  type Filter,
  type GroupOutput,
  hiding,
  isCollecting,
  NO_FILTER,
  namedColumn,
  type SelectStage,
  type Stage,
  selectStage,
  WHOLE_EVENT,
  type Window,
} from './stages.js';

export type Rows = Pick<SelectStage, 'computed' | 'columns' | 'having' | 'distinct' | 'orderBy' | 'limit'>;

const LATE: Expr = { kind: 'origin', name: 'late' };

/** A late row is marked, and `having` does not hide it. */
function afterWindows(rows: Rows, window: Window | undefined, perWindow: boolean): SelectStage {
  if (window?.kind !== 'event') return selectStage({ ...rows, perWindow });
  const having: Expr | undefined = rows.having && { kind: 'or', operands: [LATE, rows.having] };
  const hasOwnLate = rows.columns.some((column) => column.kind === 'named' && column.name === 'late');
  const late = rows.columns.some((column) => column.kind === 'star') ? call('coalesce', LATE, keyField('late')) : LATE;
  const columns = hasOwnLate ? rows.columns : [...rows.columns, namedColumn('late', late)];
  return selectStage({ ...rows, columns, having, perWindow });
}

export function arrangeGroups(filter: Filter, window: Window | undefined, grouping: Grouping, rows: Rows): Stage[] {
  const { keys, gatherings, outputs } = grouping;
  const aggregate: AggregateStage = { kind: 'aggregate', ...filter, window, keys, gatherings, outputs };
  const select = afterWindows(rows, window, window !== undefined && keys.length > 0);
  const direct = directOutputs(outputs, select);
  return direct ? [{ ...aggregate, outputs: direct }] : [aggregate, select];
}

/** The groups' rows are the result already if the columns only name keys and aggregates. */
function directOutputs(outputs: readonly GroupOutput[], select: SelectStage): GroupOutput[] | undefined {
  if (isCollecting(select) || select.having || select.computed.length > 0) return undefined;
  const byField = new Map(outputs.map((output) => [identityOf(keyField(output.name)), output]));
  const direct = select.columns.flatMap((column) => {
    const output = column.kind === 'named' && byField.get(identityOf(column.value));
    return output ? [{ ...output, name: column.name }] : [];
  });
  return direct.length === select.columns.length ? direct : undefined;
}

export function arrangeEvents(filter: Filter, window: Window | undefined, rows: Rows): Stage[] {
  const plain = selectStage({ ...filter, ...rows });
  const overlaps = window && window.kind !== 'count' && window.sizeMs !== window.shiftMs;
  const showsBounds = rows.columns.some((column) => column.kind === 'named' && column.name === 'window_start');
  if (!window || !(showsBounds || overlaps || isCollecting(plain))) return [plain];

  const gathering = {
    aggregate: 'list',
    args: [{ kind: 'origin', name: 'bytes' } as const],
    loops: [],
    distinct: false,
    text: 'events',
  };
  const windows: AggregateStage = {
    kind: 'aggregate',
    ...filter,
    window,
    keys: [],
    gatherings: [gathering],
    outputs: 'events',
  };
  const lags = rows.computed.filter((expr) => expr.kind === 'call' && expr.name === 'lag');
  if (lags.length === 0) return [windows, afterWindows(rows, window, true)];

  // lag() follows the input's order, so it is worked out before windows reorder or repeat the events.
  const keys = lags.map((_, i) => hiddenKey(`lag ${i}`));
  const saved = keys.map((key, index) => namedColumn(key, { kind: 'computed', index }));
  const lagging = selectStage({ ...filter, computed: lags, columns: [...WHOLE_EVENT, ...saved] });
  const computed = rows.computed.map((expr, i) => (i < lags.length ? keyField(keys[i]) : expr));
  const hide = (column: Column) => hiding(column, keys);
  const later = { ...rows, computed, columns: rows.columns.map(hide), distinct: rows.distinct?.map(hide) };
  return [lagging, { ...windows, ...NO_FILTER }, afterWindows(later, window, true)];
}
