// Splits a plan for several machines: what each does with its shard, and what is done with all their states.

import { UsageError } from '../core/errors.js';
import { keyPath } from '../core/path.js';
import { type Expr, hiddenKey, identityOf, keyField, mapParts } from './expression.js';
import { carry, fieldsOf, partsOfStage } from './reads.js';
import {
  type Column,
  isCollecting,
  NO_FILTER,
  namedColumn,
  type SelectStage,
  type Stage,
  selectStage,
} from './stages.js';
import { reasonForOrder } from './threads.js';

export interface Split {
  /** A state holds the groups of an aggregate, or the events that could still be rows of the result. */
  readonly holds: 'groups' | 'events';
  /** From input to a state. */
  readonly emit: readonly Stage[];
  /** From states to a state. */
  readonly remerge: readonly Stage[];
  /** From states to the result. */
  readonly merge: readonly Stage[];
}

/** Throws unless each part of the input can be read apart from the others. */
export function checkSplittable(stages: readonly Stage[]): void {
  const end = stages.findIndex(isCollecting) + 1 || stages.length;
  for (const [i, stage] of stages.entries()) {
    const isArrival = stage.kind === 'aggregate' && stage.window?.kind === 'arrival';
    const reason = isArrival
      ? 'a window by arrival time hangs on when events come'
      : i < end
        ? reasonForOrder(stage, i === 0)
        : undefined;
    if (reason)
      throw new UsageError(
        `this query cannot be split: ${reason}`,
        isArrival ? 'window by event time: window 60 on ts' : undefined,
      );
    const isAnomaly =
      stage.kind === 'select' && stage.computed.some((expr) => expr.kind === 'call' && expr.name === 'anomaly mad');
    if (isAnomaly)
      throw new UsageError(
        'this query cannot be split: anomaly needs the rows before',
        'merge first, and pipe the rows to a second mql',
      );
  }
}

const UNFILTERED = { ...NO_FILTER, sample: undefined, where: undefined };

export function splitPlan(stages: readonly Stage[]): Split {
  checkSplittable(stages);
  const at = stages.findIndex(isCollecting);
  if (at < 0) return { holds: 'events', emit: stages, remerge: [selectStage({})], merge: [selectStage({})] };
  const [before, stage, after] = [stages.slice(0, at), stages[at], stages.slice(at + 1)];
  if (stage.kind !== 'select') {
    const isWindowed = stage.kind === 'aggregate' && stage.window?.kind === 'event';
    const merging = { ...stage, ...UNFILTERED, ...(isWindowed && { window: { ...stage.window, isSaved: true } }) };
    return { holds: 'groups', emit: [...before, stage], remerge: [merging], merge: [merging, ...after] };
  }
  const saved = new Map<string, Expr>();
  const merging: SelectStage = { ...withSavedOrigins(stage, saved), ...UNFILTERED, having: undefined };
  const fields = fieldsOf(merging);
  const kept = carry(fields, [...saved.keys()]);
  // Which of several equal rows is kept decides its place, unless the order reads only what they share.
  const shared = stage.distinct?.map((column) => identityOf('value' in column ? column.value : column));
  const limit =
    !shared || stage.orderBy.every(({ value }) => shared.includes(identityOf(value))) ? stage.limit : undefined;
  const columns = [...kept, ...[...saved].map(([key, origin]) => namedColumn(key, origin))];
  return {
    holds: 'events',
    emit: [...before, { ...stage, columns, limit }],
    remerge: [{ ...merging, columns: carry(fields), limit }],
    merge: [merging, ...after],
  };
}

/** The stage, reading `file()`, `prefix()` and `raw()` from keys that are saved with each event. */
function withSavedOrigins(stage: SelectStage, saved: Map<string, Expr>): SelectStage {
  // An event that is saved whole, with nothing added, is its own raw().
  const isOwnText = (part: Expr) => part.kind !== 'origin' || part.name === 'raw';
  if (partsOfStage({ ...stage, ...UNFILTERED, having: undefined }).every(isOwnText)) return stage;
  const replace = (expr: Expr): Expr => {
    if (expr.kind !== 'origin') return mapParts(expr, replace);
    saved.set(hiddenKey(`${expr.name}()`), expr);
    return keyField(hiddenKey(`${expr.name}()`));
  };
  const orderBy = stage.orderBy.map((key) => ({ ...key, value: replace(key.value) }));
  const named = stage.columns.map((column) =>
    column.kind === 'named' ? { ...column, value: replace(column.value) } : column,
  );
  const hidden = [...saved.keys()].map((key) => keyPath(key));
  const columns = named.map(
    (column): Column => (column.kind === 'star' ? { ...column, except: [...column.except, ...hidden] } : column),
  );
  return { ...stage, columns, orderBy, distinct: stage.distinct && columns };
}
