// A plan is a chain of stages. Each reads events as lines of JSON and writes lines for the next, so every stage
// reads through the same kernel, and values keep their spelling from end to end.

import type { AnyNeedle } from '../core/needle.js';
import { keyPath, type Path } from '../core/path.js';
import { type Column, type Heading, namedColumn, WHOLE_EVENT } from './columns.js';
import type { Expr, Field, Loop } from './expression.js';
import type { Sample } from './sample.js';

export type { Column, Heading, Sample };
export { namedColumn, WHOLE_EVENT };

export interface Filter {
  readonly sample?: Sample;
  readonly where?: Expr;
  /** A line can match only if it holds a needle from each list. */
  readonly needles: readonly AnyNeedle[];
  /** The fields that the user named, so that a hint can tell of one that no event had. */
  readonly named: readonly Field[];
}

export interface OrderKey {
  readonly value: Expr;
  readonly descending: boolean;
}

export interface SelectStage extends Filter {
  readonly kind: 'select';
  /** Worked out once for each event that passes `where`, because they remember earlier events. */
  readonly computed: readonly Expr[];
  readonly columns: readonly Column[];
  readonly having?: Expr;
  /** The columns that `distinct` compares. */
  readonly distinct?: readonly Column[];
  readonly orderBy: readonly OrderKey[];
  readonly limit?: number;
  /** `distinct`, `order by` and `limit` start afresh with each window of the stage before. */
  readonly perWindow: boolean;
}

export type Window =
  | { readonly kind: 'count'; readonly size: number }
  | { readonly kind: 'arrival'; readonly sizeMs: number; readonly shiftMs: number }
  | {
      readonly kind: 'event';
      readonly sizeMs: number;
      readonly shiftMs: number;
      readonly on: Expr;
      /** The groups come from saved states, where each belongs to a whole window and not to a pane. */
      readonly isSaved?: boolean;
    };

/** One running state of an aggregate stage. With `loops`, each element's arguments are added. */
export interface Gathering {
  readonly aggregate: string;
  readonly args: readonly Expr[];
  readonly loops: readonly Loop[];
  readonly distinct: boolean;
  readonly text: string;
}

export type GroupOutput =
  | { readonly kind: 'key'; readonly name: string; readonly key: number }
  | {
      readonly kind: 'aggregate';
      readonly name: string;
      readonly aggregate: string;
      readonly gathering: number;
      readonly percent: number;
    };

export interface AggregateStage extends Filter {
  readonly kind: 'aggregate';
  readonly window?: Window;
  readonly keys: readonly Expr[];
  readonly gatherings: readonly Gathering[];
  /** `events` for a window without aggregates, whose one gathering is the list of its events. */
  readonly outputs: readonly GroupOutput[] | 'events';
}

export interface JoinStage {
  readonly kind: 'join';
  readonly source: string;
  readonly on: Field;
  readonly withinMs: number;
  /** The parts of each side that later stages need. */
  readonly left: readonly Column[];
  readonly right: readonly Column[];
}

export interface UnnestStage {
  readonly kind: 'unnest';
  readonly list: Expr;
  readonly alias?: string;
  /** The parts of the parent that later stages need. */
  readonly parent: readonly Column[];
}

/** Writes rows as csv, tsv or raw text. Without `columns`, each row's own values. */
export interface CellsStage {
  readonly kind: 'cells';
  readonly format: 'csv' | 'tsv' | 'raw';
  /** For each column, the paths that its value may be under. */
  readonly columns?: readonly (readonly Path[])[];
  /** Whether the members of an object have columns of their own, so that its own cell stays empty. */
  readonly flattens: boolean;
  readonly forTerminal: boolean;
}

/** Gives a row for each field of its input; with `leavesOnly`, only the path of each column that csv would have. */
export interface DescribeStage {
  readonly kind: 'describe';
  readonly leavesOnly: boolean;
}

export type Stage = SelectStage | AggregateStage | JoinStage | UnnestStage | CellsStage | DescribeStage;

export interface Plan {
  /** The names after `from`. */
  readonly sources: readonly string[];
  readonly stages: readonly Stage[];
  /** Undefined when the columns depend on the events, as with `select *`. */
  readonly headings?: readonly Heading[];
  /** The names of the rewriting rules that changed something. */
  readonly rules: readonly string[];
}

export const NO_FILTER: Filter = { sample: undefined, where: undefined, needles: [], named: [] };

export function filterOf(stage: Stage): Filter {
  if (stage.kind === 'select' || stage.kind === 'aggregate') return stage;
  const read = stage.kind === 'join' ? stage.on : stage.kind === 'unnest' ? stage.list : undefined;
  return read?.kind === 'field' ? { ...NO_FILTER, named: [read] } : NO_FILTER;
}

export function selectStage(parts: Partial<SelectStage>): SelectStage {
  return { kind: 'select', ...NO_FILTER, computed: [], columns: WHOLE_EVENT, orderBy: [], perWindow: false, ...parts };
}

/** The column, less these hidden keys. An empty prefix would match them as `*` does. */
export function hiding(column: Column, keys: readonly string[]): Column {
  const hidden = keys.map((key) => keyPath(key));
  if (column.kind === 'star') return { ...column, except: [...column.except, ...hidden] };
  return column.kind === 'prefix' && column.prefix === '' && keys.length > 0
    ? { kind: 'star', except: hidden }
    : column;
}

/** Whether a stage must see all rows, in order, in one place before it can write them. */
export function isCollecting(stage: Stage): boolean {
  if (stage.kind !== 'select') return stage.kind === 'aggregate' || stage.kind === 'describe';
  return stage.distinct !== undefined || stage.orderBy.length > 0 || stage.limit !== undefined;
}

/** The stages up to and including the first that collects. */
export function untilCollecting(stages: readonly Stage[]): readonly Stage[] {
  return stages.slice(0, stages.findIndex(isCollecting) + 1 || stages.length);
}
