import type { ColumnId, Expr } from '../expression.js';
import type { ScanChoice } from '../tree.js';

export type Around = NonNullable<ScanChoice['around']>;

/** Keeps a scan's events within a range of time. With `columns`, it puts each one's ms and nanoseconds there. */
export interface TimesStep extends Pick<ScanChoice, 'since' | 'until'> {
  readonly kind: 'times';
  readonly columns?: readonly [ColumnId, ColumnId];
}

/** Holds live events back for a moment, to give them in order of these two values. */
export interface MergeStep {
  readonly kind: 'merge';
  readonly time: readonly Expr[];
  readonly values: readonly Expr[];
}

export interface NearStep {
  readonly kind: 'near';
  readonly condition: Expr;
  readonly around: Around;
  readonly gap: ColumnId;
}

export interface ContextStep {
  readonly kind: 'context';
  readonly around: Around;
  readonly gap: ColumnId;
  readonly values: readonly Expr[];
  /** Whether a match's neighbours are only those in its own input. */
  readonly isPerInput: boolean;
}

export type ChoiceStep = TimesStep | MergeStep | NearStep | ContextStep;
