// The types and the state that the parts of the binder share. The binder starts at `bindQuery`, in query.ts.

import type { Span } from '../../core/errors.js';
import type { Path } from '../../core/path.js';
import type { NamedQuery, Query } from '../../syntax/tree.js';
import type { Catalog } from '../catalog.js';
import type { Heading } from '../columns.js';
import type { ColumnId, Expr, Field, MapExpr, Origin } from '../expression.js';
import type { Lowering } from '../lower/lowerer.js';
import type { SourceSamples } from '../samples.js';
import type { Node, Tree } from '../tree.js';
import { columnsRead } from '../walk.js';
import type { Schema } from './schema.js';

export interface BindOptions {
  /** Gives the rows of arrival-time windows `window_start` and `window_end` too, which a chart needs. */
  readonly arrivalBounds?: boolean;
  /** Gives the rows a column for each key of `group by` that the query does not select. */
  readonly showsGroupKeys?: boolean;
  /** Lets `from 'path'` name a file. Set it only for a query that the user wrote. */
  readonly allowsFiles?: boolean;
  /**
   * Accepts a query that would be refused as misleading. `--merge` needs this, because a saved state opens only under
   * the query that made it, which an earlier release may have accepted.
   */
  readonly allowsMisleading?: boolean;
  /** False if every input is a regular file, so that no event is late. */
  readonly hasStream?: boolean;
  /** An option such as `--since` or `--shard` applies to the first source, so no join may start from another. */
  readonly keepsFirstSource?: boolean;
}

/** The `distinct`, `order by` and `limit` nodes of one query. `--emit-state` may split the plan here. */
export interface Cut {
  readonly event: Field;
  /** The topmost of those nodes. */
  readonly top: Node;
  readonly input: Node;
}

/** What the binder records about the whole plan while it binds each query and subquery. */
export interface BindNotes {
  readonly cuts: Cut[];
  /** The operators of each query's `sample` and `where`. */
  readonly selections: Node[];
  readonly hints: Set<string>;
  /** The entries of `with` that some `from` or `join` has read. */
  readonly readEntries: Set<NamedQuery>;
  queries: number;
}

export interface Bound extends Tree {
  /** Undefined when the columns depend on the events, as with `select *`. */
  readonly headings?: readonly Heading[];
  /** The columns of `select * from (...)`, if those of the subquery are known. */
  readonly starred?: readonly Heading[];
  /** Passes `Relation.note` on to this query's source, for a field that reaches the result through `*`. */
  readonly note?: (path: Path) => void;
  /** `Relation.searched`, if each row is a whole event of this query's source. */
  readonly searched?: () => Expr[];
  readonly schema: Schema;
}

/** The query around a subquery that stands in an expression. */
export interface OuterQuery {
  /** Set when a name that the outer query has was resolved to the subquery's source only because that source is empty. */
  mayBeRead?: boolean;
  readonly relation: Relation;
  readonly outer?: OuterQuery;
  /** Resolves a name in the outer query. */
  field(path: Path, span: Span): Expr;
  /** The values of the outer row that the subquery reads. Each has a placeholder column until the join is built. */
  readonly values: Map<ColumnId, { readonly value: Expr; readonly span: Span }>;
}

export interface Binding {
  readonly lowering: Lowering;
  readonly catalog: Catalog;
  readonly options: BindOptions;
  /** The entries of `with` that are in scope, each with the scope in which it was defined. */
  readonly named: ReadonlyMap<string, { readonly entry: NamedQuery; readonly binding: Binding }>;
  readonly outer?: OuterQuery;
  readonly samples: SourceSamples;
  readonly found: BindNotes;
  bind(query: Query, binding: Binding): Bound;
}

/** One source in `from`, with the names that qualify its fields. `from log l join users u` has two. */
export interface Side {
  readonly names: readonly string[];
  /** Whether the query named the source. If not, as in `from log`, `log.level` first means an event's own key `log`. */
  readonly isAliased: boolean;
  readonly schema: Schema;
  /** In a join of Mantis's, the column `b.field` keeps its `b`. */
  readonly keepsQualifier?: boolean;
  readonly object: Field;
  /** `*` writes a key that an earlier source has too as `qualifier.key`, or omits it if there is no qualifier. */
  readonly qualifier?: string;
  /** The keys of `using`, which `*` writes once. `isOuter` is set if a row may lack its left side, as in a full join. */
  readonly shared?: { readonly paths: readonly Path[]; readonly isOuter: boolean };
  readonly headings?: readonly Heading[];
  /** Like `Relation.note`, for a bare name that another source of the join may have instead. Only a scan has this method. */
  readonly seek?: (path: Path) => void;
  /** Like `Relation.searched`. Without it, a search looks in the text of `object`. */
  readonly searched?: () => Expr[];
  note(path: Path): void;
}

/** A plan node, with the rules by which a query's names read its rows. */
export interface Relation {
  readonly node: Node;
  readonly event: Field;
  readonly sides: readonly Side[];
  readonly schema: Schema;
  /** The rows come from an SQL join, so a bare name may belong to any of `sides`. */
  readonly isJoin?: boolean;
  readonly headings?: readonly Heading[];
  /** Resolves a bare name, which is one that no source qualifies: `ms`, and not `l.ms`. The result keeps the path. */
  field(path: Path): Field;
  origin(name: Origin): Expr;
  /** The texts that a search looks in: those of the events that a row is made of, as they were written. */
  searched(): Expr[];
  /** Records that the user named this field, so that a hint can say if no event has it. */
  note(path: Path): void;
}

/** Puts the operator that computes a column on top of `input`. `reads` are its expressions, rewritten to be valid there. */
type Attach = (input: Node, reads: readonly Expr[]) => Node;

/**
 * Columns that an expression cannot work out by itself: window functions, subqueries, `lag` and `anomaly`. Each one's
 * operator is put into the tree where the column is first needed.
 */
export class DeferredColumns {
  private readonly waiting = new Map<ColumnId, { readonly reads: readonly Expr[]; readonly attach: Attach }>();

  add(id: ColumnId, reads: readonly Expr[], attach: Attach): void {
    this.waiting.set(id, { reads, attach });
  }

  get ids(): ColumnId[] {
    return [...this.waiting.keys()];
  }

  /** Rewrites the waiting columns that `exprs` need, so that they read their inputs above an aggregate or a window. */
  move(exprs: readonly Expr[], map: MapExpr): void {
    const needed = new Set(columnsRead(exprs));
    for (const id of needed) {
      const entry = this.waiting.get(id);
      if (!entry) continue;
      const reads = entry.reads.map((read) => map(read));
      this.waiting.set(id, { ...entry, reads });
      for (const other of columnsRead(reads)) needed.add(other);
    }
  }

  attach(input: Node, exprs: readonly Expr[]): Node {
    let node = input;
    for (const id of columnsRead(exprs)) {
      const entry = this.waiting.get(id);
      this.waiting.delete(id);
      if (entry) node = entry.attach(this.attach(node, entry.reads), entry.reads);
    }
    return node;
  }
}
