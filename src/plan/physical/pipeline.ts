// The physical plan. A pipeline's threads each take rows from its source, push them through its steps, and give them
// to its sink. Where rows must meet, one pipeline ends and the next reads what it left: that is an exchange.

import type { LogStyle } from '../../core/log-style.js';
import type { Path } from '../../core/path.js';
import { columnField } from '../catalog.js';
import type { Column } from '../columns.js';
import { isEventItself } from '../columns.js';
import type { ConditionReads } from '../contrast.js';
import type { Expectation } from '../expect/checks.js';
import type { ColumnId } from '../expression.js';
import { type Expr, keyField } from '../expression.js';
import type { Sample } from '../sample.js';
import type { StreamingNode } from '../streaming-nodes.js';
import type {
  Aggregate,
  Definition,
  EventTime,
  Join,
  MatchContext,
  OrderKey,
  Over,
  OverCall,
  Scan,
  Tree,
  Unnest,
} from '../tree.js';
import { spineOf } from '../walk.js';

/** A query set, serialized so that it is cheap to send. A thread unpacks a query only once an event may match it. */
export interface PackedSet {
  readonly tags: boolean;
  readonly paths: readonly Path[];
  /** Whether some query must see the events in order, so that the scan runs on one thread. */
  readonly isSerial: boolean;
  readonly anchorsJson: string;
  /** The texts that any of its queries searches for. */
  readonly sought: readonly string[];
  readonly namedKeys: readonly string[];
  readonly watched: readonly Expectation[];
  readonly members: Uint8Array;
  readonly memberEnds: Uint32Array;
  /** The queries that have further pipelines after the scan's. */
  readonly collecting: readonly number[];
}

/** A node without its inputs, as an operator needs it. */
export type Own<Node> = Omit<Node, 'input' | 'left' | 'right'>;

/** How records are written as rows. */
export interface RowShape {
  readonly key:
    | { readonly kind: 'none' }
    | { readonly kind: 'group'; readonly parts: readonly Expr[] }
    /** Rows with equal `partitions` share a hash and lie together, but the partitions are in no order. */
    | { readonly kind: 'sort'; readonly partitions?: readonly Expr[]; readonly parts: readonly OrderKey[] }
    | { readonly kind: 'join'; readonly parts: readonly Expr[]; readonly keepsUnmatchable: boolean };
  readonly values: readonly Expr[];
  /** Whether each task gets its records in order. If not, each record carries its position in the input. */
  readonly isOrdered: boolean;
}

export interface JoinPlan {
  readonly join: Own<Join>;
  /** The pipeline that has partitioned the right side, and what its rows hold. */
  readonly right: Pipeline;
  readonly rightValues: readonly Expr[];
  readonly leftValues: readonly Expr[];
  /** The name of the right side in messages. */
  readonly rightName: string;
}

export interface AggregatePlan {
  readonly aggregate: Own<Aggregate>;
  /** The columns that are read from it. */
  readonly columns: readonly number[];
  /** Whether windows are put together from panes, in order, on the main thread. If not, a window is one more key. */
  readonly hasPanes: boolean;
  /** Whether a window can close before the input ends. */
  readonly closesEarly: boolean;
}

export interface CarriedCall {
  readonly name: string;
  readonly distinct: boolean;
  /** The indexes of its arguments among the row's values. `count(*)` has none. */
  readonly values: readonly number[];
}

export interface SessionPlan {
  readonly gapMs: number;
  /** The columns of each session's start and end, in epoch ms. */
  readonly bounds: readonly [ColumnId, ColumnId];
  readonly keys: readonly ColumnId[];
  /** One for each aggregation. */
  readonly calls: readonly CarriedCall[];
  readonly results: Aggregate['results'];
}

export interface WindowCall extends OverCall, CarriedCall {
  /** The index of the value by which a `range` frame measures distance. `sign` is -1 if the order is descending. */
  readonly measure: { readonly value: number; readonly sign: number };
}

export interface OverPlan {
  readonly values: readonly Expr[];
  readonly calls: readonly WindowCall[];
  readonly top?: number;
}

export type SourcePlan =
  | {
      readonly kind: 'scan';
      readonly scan: Scan;
      /** The fields and origins that the pipeline reads of each event. */
      readonly values: readonly Expr[];
      readonly watched: readonly Expectation[];
      readonly times?: Own<EventTime>;
      readonly tracksLines: boolean;
      /** An event's time, which shows that time has moved on even if the event fails a filter. */
      readonly clock?: Expr;
    }
  /** The rows that these pipelines gather, in order. */
  | { readonly kind: 'rows'; readonly inputs: readonly Pipeline[]; readonly values: readonly Expr[] }
  | {
      readonly kind: 'sorted';
      readonly input: Pipeline;
      readonly values: readonly Expr[];
      readonly isPerWindow: boolean;
    }
  | {
      readonly kind: 'unique';
      readonly input: Pipeline;
      readonly values: readonly Expr[];
      readonly isPerWindow: boolean;
    }
  | ({ readonly kind: 'groups'; readonly input: Pipeline } & AggregatePlan)
  | ({ readonly kind: 'windows'; readonly input: Pipeline } & AggregatePlan)
  | ({ readonly kind: 'partitioned join'; readonly input: Pipeline } & JoinPlan)
  | ({ readonly kind: 'stream join'; readonly input: Pipeline } & JoinPlan)
  | ({ readonly kind: 'over'; readonly input: Pipeline; readonly isPerWindow: boolean } & OverPlan)
  | ({ readonly kind: 'sessions'; readonly input: Pipeline } & SessionPlan)
  | { readonly kind: 'description'; readonly input: Pipeline; readonly survey: SurveyPlan };

/** What is made of all the events' fields: the rows of `--describe`, the columns of a csv, or the rows of `--contrast`. */
export type SurveyPlan =
  | { readonly kind: 'fields' | 'leaves' }
  | { readonly kind: 'contrast'; readonly condition: Expr; readonly reads: ConditionReads };

export type OperatorPlan =
  /** Most streaming nodes run as they stand in the tree. */
  | Exclude<StreamingNode, { kind: 'sample' | 'watch' | 'unnest' | 'event time' | 'time sort' | 'context' }>
  | { readonly kind: 'sample'; readonly sample: Sample; readonly isOfInput: boolean }
  | { readonly kind: 'project'; readonly definitions: readonly Definition[] }
  | { readonly kind: 'watch'; readonly watched: readonly Expectation[] }
  | (Own<Unnest> & { readonly values: readonly Expr[] })
  /** A join whose right side each thread holds whole. */
  | ({ readonly kind: 'probe' } & JoinPlan)
  /** Passes each key's first row at once. Unless `isExact`, some repeats get through, and a later step drops them. */
  | { readonly kind: 'distinct'; readonly shape: RowShape; readonly isExact: boolean }
  /** Window functions that need only the rows before. */
  | Own<Over>
  /** Holds live events back for a moment, to give them in order of `time`: milliseconds, then nanoseconds. */
  | { readonly kind: 'merge'; readonly time: readonly Expr[]; readonly values: readonly Expr[] }
  /** Drops the events that are surely too far from a match, ahead of a `context` step. */
  | (Omit<Own<MatchContext>, 'kind'> & { readonly kind: 'near' })
  | (Own<MatchContext> & { readonly values: readonly Expr[] });

/** Writes rows as csv, tsv or raw text. */
export interface DelimitedOutput {
  readonly kind: 'cells';
  readonly format: 'csv' | 'tsv' | 'raw';
  /** For each column, the paths that its value may be under. By default, the query's columns or each row's members. */
  readonly columns?: readonly (readonly Path[])[];
  /** Whether the members of an object have columns of their own, so that its own cell stays empty. */
  readonly flattens: boolean;
  readonly forTerminal: boolean;
}

export interface LogFormat {
  readonly kind: 'log';
  readonly style: LogStyle;
  readonly surround: LogSurround;
}

/** Writes each row's cells with their names, for a table or chart to lay out. */
export interface TableFormat {
  readonly kind: 'table';
  /** The columns whose objects stay one cell, as a chart's group keys do. */
  readonly unflattened?: readonly string[];
  /** Given if times are rewritten for people to read. `isZoned` says that the user named a zone. */
  readonly times?: { readonly isZoned: boolean };
}

/** Writes each entry as the input has it. */
export interface OriginalFormat {
  readonly kind: 'original';
  readonly surround: { readonly bytes: Expr } & Pick<LogSurround, 'gap'>;
}

/** With `label`, each row is written as that query's in a set. */
export type OutputFormat =
  { readonly kind: 'ndjson'; readonly label?: string } | DelimitedOutput | OriginalFormat | LogFormat | TableFormat;

export type SinkPlan =
  | { readonly kind: 'output'; readonly columns: readonly Column[]; readonly format: OutputFormat }
  /** Hands each task's rows to the main thread. No more than `most` are needed in all. */
  | { readonly kind: 'gather'; readonly shape: RowShape; readonly most?: number }
  | { readonly kind: 'sort'; readonly shape: RowShape; readonly top?: number; readonly isNearlyOrdered?: boolean }
  | { readonly kind: 'partition' | 'unique'; readonly shape: RowShape }
  | ({ readonly kind: 'aggregate'; readonly isOrdered: boolean } & AggregatePlan)
  /** Partitions, but may leave out rows past the first `top` of their partition. */
  | { readonly kind: 'top rows'; readonly shape: RowShape; readonly top: number }
  | { readonly kind: 'describe'; readonly survey: SurveyPlan }
  /** Makes a block of an index from each task's events. */
  | { readonly kind: 'index' }
  | { readonly kind: 'set'; readonly set: PackedSet };

export interface Pipeline {
  /** Identifies the pipeline, and is the same on every thread. */
  readonly id: string;
  readonly source: SourcePlan;
  readonly steps: readonly OperatorPlan[];
  readonly sink: SinkPlan;
  /** Whether one thread must see all its rows, in order. */
  readonly isSerial: boolean;
}

export function upstreamsOf({ source }: Pipeline): readonly Pipeline[] {
  return source.kind === 'scan' ? [] : source.kind === 'rows' ? source.inputs : [source.input];
}

/** Lists this pipeline and all that feed it, joins' right sides included, each after those that it reads. */
export function pipelinesOf(pipeline: Pipeline): Pipeline[] {
  const rights = [pipeline.source, ...pipeline.steps].flatMap((part) => ('right' in part ? [part.right] : []));
  return [...[...rights, ...upstreamsOf(pipeline)].flatMap(pipelinesOf), pipeline];
}

/** What a log line shows of a row's event, beside the row itself. */
export interface LogSurround {
  readonly file?: Expr;
  readonly prefix?: Expr;
  /** A container's time, which is no part of the event's own text. */
  readonly time?: Expr;
  /** 1 if events were left out before this one. */
  readonly gap?: Expr;
}

export function surroundOf({ root, columns }: Tree, showsFiles: boolean): LogSurround {
  const [first, ...rest] = spineOf(root);
  if (first.kind !== 'scan' || rest.some(({ kind }) => kind === 'aggregate')) return {};
  // A gap is shown only if no node above the context drops or reorders rows.
  const last = rest.findLast(({ kind }) => kind !== 'project' && kind !== 'limit');
  return {
    file: showsFiles ? { kind: 'origin', name: 'file' } : undefined,
    prefix: { kind: 'origin', name: 'prefix' },
    time: isEventItself(columns) ? keyField('time') : undefined,
    gap: last?.kind === 'context' ? columnField(last.gap) : undefined,
  };
}
