// The logical plan: a tree of operators over rows, which are in a definite order at every node.
//
// A row has the fields of one scanned event (a Field without `column`, and its origins) and any number of columns
// (a Field with `column`). A node's own columns join those that its input has, except that `aggregate` and `union`
// hide all below them, and that a join shows only the columns of its right side and not that side's event.

import type { Column } from './columns.js';
import type { ColumnId, Expr, Field, Loop } from './expression.js';
import type { Predicate } from './prefilter/predicate.js';
import type { StreamingNode, TimeRange } from './streaming-nodes.js';

export type TableRef =
  /** The names after `from` or `join`; none for the command's own input. */
  | { readonly kind: 'named'; readonly names: readonly string[] }
  | { readonly kind: 'file'; readonly path: string }
  /** One empty event, for a query that reads no event, such as `select 500 as slow`. */
  | { readonly kind: 'one row' };

export interface Scan {
  readonly kind: 'scan';
  readonly source: TableRef;
  /** Its source stands after `join`, and not after `from`. */
  readonly isJoined?: boolean;
  /** Only the events that satisfy it can add to the result, so the scan may skip the others. */
  readonly predicate?: Predicate;
  /** The fields that the user named, so that a hint can tell of one that no event had. */
  readonly named: readonly Field[];
  /** The bare names of a join, which another source may have instead. */
  readonly sought?: readonly Field[];
  /**
   * Conditions that come before the query's own: those of `--where`, and those that fail the run if an event has a bare
   * name that the binder assigned to another source.
   */
  readonly guards?: readonly Expr[];
}

/** A new scan of the command's own input. */
export function inputScan(): Scan {
  return { kind: 'scan', source: { kind: 'named', names: [] }, named: [] };
}

/** A node of streaming-nodes.ts, with its input. */
export type Streaming = StreamingNode & { readonly input: Node };
export type Filter = Streaming & { readonly kind: 'filter' };
export type Unnest = Streaming & { readonly kind: 'unnest' };
export type EventTime = Streaming & { readonly kind: 'event time' };
export type TimeSort = Streaming & { readonly kind: 'time sort' };
export type MatchContext = Streaming & { readonly kind: 'context' };
export type Limit = Streaming & { readonly kind: 'limit' };

/** A field that a column may be a copy of. In a join, the bare name `ms` has one for each source that may hold it. */
export interface CopyCandidate {
  readonly when: Expr;
  readonly value: Field;
}

/** Defines one column. A copied field keeps its JSON spelling, and a missing one stays missing. */
export type Definition = { readonly id: ColumnId } & (
  | { readonly value: Expr }
  /** An object built as a query's row is. */
  | { readonly row: readonly Column[] }
  /** A copy of the first field whose condition holds, or else missing: a bare name in a join. */
  | { readonly candidates: readonly CopyCandidate[] }
  /** The field's JSON text as it is spelt, as a string: `raw()` of a made event. */
  | { readonly text: Field }
);

/** Adds columns, each of which may read those before it. Only here may `lag()` and `anomaly` stand. */
export interface Project {
  readonly kind: 'project';
  readonly input: Node;
  readonly definitions: readonly Definition[];
}

/**
 * Rows come in the order of the left side, and each one's partners in that of the right; under `full`, right rows
 * without a partner come last. Keys compare as under `==`, except that null matches nothing. A side that is absent
 * from a row reads as missing.
 */
export interface Join {
  readonly kind: 'join';
  readonly left: Node;
  readonly right: Node;
  readonly keys: readonly { readonly left: Expr; readonly right: Expr }[];
  /** What a pair must also satisfy. It may read both sides. */
  readonly condition?: Expr;
  readonly type:
    | { readonly kind: 'inner' | 'left' | 'full' }
    /** Every left row once, with a column that says whether it has a partner: `in (select ...)` and `exists`. */
    | { readonly kind: 'mark'; readonly column: ColumnId }
    /** A scalar subquery: as `left`, but a second partner fails the run or, under `limit 1`, is left out. */
    | { readonly kind: 'single'; readonly takesFirst?: boolean }
    /**
     * Each left row keeps only its last partner. The right side is sorted so that rows passing `condition` come first.
     */
    | { readonly kind: 'asof'; readonly isLeft: boolean }
    /** Mantis's join: the first partner only, which between streams must arrive within this time. */
    | { readonly kind: 'first'; readonly withinMs: number };
}

export type Windowing = (
  | { readonly kind: 'count'; readonly size: number }
  | { readonly kind: 'arrival'; readonly sizeMs: number; readonly shiftMs: number; readonly fills: boolean }
  | {
      readonly kind: 'event';
      readonly sizeMs: number;
      readonly shiftMs: number;
      readonly on: Expr;
      readonly fills: boolean;
      /** The range of --since and --until, which `fill` covers. */
      readonly range?: TimeRange;
    }
  | { readonly kind: 'session'; readonly gapMs: number; readonly on: Expr }
) & {
  /** A number that grows with the order of the windows. All rows of one window share it. */
  readonly index: ColumnId;
  /** ISO text, or null. */
  readonly start: ColumnId;
  readonly end: ColumnId;
  /** `true` or null. */
  readonly late: ColumnId;
  readonly partial: ColumnId;
};

/** One accumulator for each group. With `loops`, the arguments are added once for each element. */
export interface Aggregation {
  /** An entry of AGGREGATES. `events` is as `list`, but its values keep their spelling and late ones come alone. */
  readonly aggregate: string;
  readonly args: readonly Expr[];
  readonly loops: readonly Loop[];
  readonly distinct: boolean;
}

export interface AggregateResult {
  readonly id: ColumnId;
  readonly aggregate: string;
  readonly aggregation: number;
  /** The constant of a `percent`, `fraction` or `separator` parameter. */
  readonly setting?: number | string;
}

/** Rows come window by window, and within one in order of first appearance. Keys and results are spelt canonically. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: Node;
  readonly window?: Windowing;
  readonly keys: readonly { readonly id: ColumnId; readonly value: Expr }[];
  /** In the order that docs/state-format.md fixes. */
  readonly aggregations: readonly Aggregation[];
  readonly results: readonly AggregateResult[];
  /** Each input row is one saved group, `[window, keys, accumulators]`, in this value. No other expression is read. */
  readonly loads?: Expr;
  /** Gives each group in that form in this column, in place of its keys and results. */
  readonly saves?: ColumnId;
}

export interface OrderKey {
  readonly value: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** The `index` column of a window, within which an operator starts afresh. A late row's window counts as a new one. */
interface PerWindow {
  readonly per?: ColumnId;
}

/** A stable sort. With `top`, only that many rows are needed. */
export interface Sort extends PerWindow {
  readonly kind: 'sort';
  readonly input: Node;
  readonly keys: readonly OrderKey[];
  readonly top?: number;
}

/** Keeps the first row of those with equal keys. Keys are equal as group keys are. */
export interface Distinct extends PerWindow {
  readonly kind: 'distinct';
  readonly input: Node;
  readonly keys: readonly Expr[];
}

/** A distance from the current row, negative before it: in rows, or in the order key's units (ms for a time). */
export type FrameEdge = number | 'unbounded';

export interface OverCall {
  readonly id: ColumnId;
  /** `row_number`, `rank`, `dense_rank`, `lag`, `lead`, `first_value`, `last_value`, or an entry of AGGREGATES. */
  readonly name: string;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  readonly setting?: number | string;
  readonly frame: {
    readonly unit: 'rows' | 'range';
    readonly from: FrameEdge;
    readonly to: FrameEdge;
    /** The edges were written as durations, so the order key is read as a time. */
    readonly isTimed: boolean;
  };
}

/** Window functions that share a partitioning and an order. The rows keep their order. */
export interface Over extends PerWindow {
  readonly kind: 'over';
  readonly input: Node;
  readonly partitionBy: readonly Expr[];
  readonly orderBy: readonly OrderKey[];
  readonly calls: readonly OverCall[];
  /** Only rows whose `row_number` is at most this are needed, and no call looks ahead. */
  readonly top?: number;
}

/** The rows of each input in turn. */
export interface Union {
  readonly kind: 'union';
  readonly columns: readonly ColumnId[];
  /** Each input gives one value for each of `columns`. */
  readonly inputs: readonly { readonly input: Node; readonly values: readonly Expr[] }[];
}

export type Node = Scan | Streaming | Project | Join | Aggregate | Sort | Distinct | Over | Union;

/** A tree, and the row that is written for each row of its root. No node stands in it twice. */
export interface Tree {
  readonly root: Node;
  readonly columns: readonly Column[];
}
