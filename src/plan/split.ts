// Splits a plan for several machines: what each does with its shard, and what is done with all their states.

import { UsageError } from '../core/errors.js';
import { type Expr, identityOf, keyField, mapParts, originKey } from './expression.js';
import { carry, fieldsOf, partsOfStage } from './reads.js';
import {
  hiding,
  isCollecting,
  NO_FILTER,
  namedColumn,
  type SelectStage,
  type Stage,
  selectStage,
  untilCollecting,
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
  const apart = untilCollecting(stages).length;
  for (const [i, stage] of stages.entries()) {
    if (stage.kind === 'aggregate' && stage.window?.kind === 'arrival')
      throw unsplittable('a window by arrival time hangs on when events come', 'window by event time: window 60 on ts');
    const reason = i < apart && reasonForOrder(stage, i === 0);
    if (reason) throw unsplittable(reason);
    if (partsOfStage(stage).some((part) => part.kind === 'call' && part.name === 'anomaly mad'))
      throw unsplittable('anomaly needs the rows before', 'merge first, and pipe the rows to a second mql');
  }
}

function unsplittable(reason: string, hint?: string): UsageError {
  return new UsageError(`this query cannot be split: ${reason}`, hint);
}

export function splitPlan(stages: readonly Stage[]): Split {
  checkSplittable(stages);
  const at = stages.findIndex(isCollecting);
  if (at < 0) return { holds: 'events', emit: stages, remerge: [selectStage({})], merge: [selectStage({})] };
  const [before, stage, after] = [stages.slice(0, at), stages[at], stages.slice(at + 1)];
  if (stage.kind !== 'select') {
    const isWindowed = stage.kind === 'aggregate' && stage.window?.kind === 'event';
    const merging = { ...stage, ...NO_FILTER, ...(isWindowed && { window: { ...stage.window, isSaved: true } }) };
    return { holds: 'groups', emit: [...before, stage], remerge: [merging], merge: [merging, ...after] };
  }
  const saved = new Map<string, Expr>();
  const merging: SelectStage = { ...withSavedOrigins(stage, saved), ...NO_FILTER, having: undefined };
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
  if (partsOfStage({ ...stage, ...NO_FILTER, having: undefined }).every(isOwnText)) return stage;
  const replace = (expr: Expr): Expr => {
    if (expr.kind !== 'origin') return mapParts(expr, replace);
    saved.set(originKey(expr.name), expr);
    return keyField(originKey(expr.name));
  };
  const orderBy = stage.orderBy.map((key) => ({ ...key, value: replace(key.value) }));
  const named = stage.columns.map((column) =>
    column.kind === 'named' ? { ...column, value: replace(column.value) } : column,
  );
  const columns = named.map((column) => hiding(column, [...saved.keys()]));
  return { ...stage, columns, orderBy, distinct: stage.distinct && columns };
}
