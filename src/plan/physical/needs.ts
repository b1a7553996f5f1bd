// What the operators above a node need of it: the values that its rows must carry, and what is to be watched.
import { keyPath } from '../../core/path.js';
import { formsOf } from '../../core/path-forms.js';
import { type Catalog, inside, isColumnIn } from '../catalog.js';
import { type Expectation, expectationsOf, fieldsOfExpectation, type Uses } from '../expect/expectations.js';
import {
  type ColumnId,
  EVENT,
  type Expr,
  type Field,
  followedBy,
  identityOf,
  keyField,
  mapParts,
} from '../expression.js';
import { exprText } from '../print.js';
import type { Definition, Node } from '../tree.js';
import { allParts, exprsOf, exprsOfDefinition } from '../walk.js';

export interface Needs {
  /** Origins, and fields whose paths are plain keys. */
  readonly values: readonly Expr[];
  readonly watched: readonly Expectation[];
  /** A `limit` above needs only so many of these very rows. */
  readonly most?: number;
  /** A `limit` above may end the run before the input does. */
  readonly stopsEarly?: boolean;
  /** The event time of a live window above. */
  readonly clock?: Expr;
}

/** These values, and those that the expressions read. */
export function reading(values: readonly Expr[], exprs: readonly Expr[]): Expr[] {
  const read = allParts(exprs).flatMap((part): Expr[] => {
    if (part.kind === 'origin') return [part.name === 'raw' ? EVENT : part];
    if (part.kind !== 'field' || part.variable !== undefined) return [];
    const { column } = part;
    return formsOf(part.path).forms.map(({ keys }) => ({ kind: 'field', path: keyPath(...keys), column }));
  });
  return [...new Map([...values, ...read].map((value) => [identityOf(value), value])).values()];
}

export function without(values: readonly Expr[], columns: ReadonlySet<ColumnId>): Expr[] {
  return values.filter((value) => !isColumnIn(value, columns));
}

export function usesOf(node: Node): Uses {
  switch (node.kind) {
    case 'scan':
      return { named: node.named, sought: node.sought, conditions: exprsOf(node) };
    case 'filter':
      return { conditions: [node.condition] };
    case 'sort':
      return { orderKeys: node.keys.map(({ value }) => value) };
    case 'over':
      return {
        values: exprsOf(node),
        aggregations: node.calls.map(({ name, args }) => ({ aggregate: name, args, loops: [] })),
      };
    case 'aggregate': {
      const { window, keys, aggregations, loads } = node;
      const times = window && 'on' in window ? [window.on] : [];
      return loads ? {} : { values: keys.map(({ value }) => value), aggregations, times };
    }
    default:
      return { values: exprsOf(node) };
  }
}

/** Columns are named in messages as the query named them. */
export function expectationsFor(uses: Uses, catalog: Catalog | undefined): Expectation[] {
  if (!catalog) return [];
  const named = (expr: Expr): Expr => {
    if (expr.kind !== 'field') return mapParts(expr, named);
    if (expr.column === undefined || expr.variable !== undefined) return expr;
    const isView = catalog.roleOf(expr) !== undefined && expr.path.length > 0;
    return inside(isView ? EVENT : keyField(catalog.nameOf(expr.column)), expr.path);
  };
  return expectationsOf(uses, (expr) => exprText(named(expr)));
}

export function readsAny(expectation: Expectation, columns: ReadonlySet<ColumnId>): boolean {
  return fieldsOfExpectation(expectation).some((field) => isColumnIn(field, columns));
}

export function readsOnly(expectation: Expectation, columns: ReadonlySet<ColumnId>): boolean {
  return fieldsOfExpectation(expectation).every((field) => field.variable !== undefined || isColumnIn(field, columns));
}

/** The definitions that are needed, and what is then needed of the projection's input. */
export function belowProject(all: readonly Definition[], above: Needs): { definitions: Definition[]; needs: Needs } {
  const definitions: Definition[] = [];
  let { values, watched, clock } = above;
  for (const definition of all.toReversed()) {
    const own = new Set([definition.id]);
    const asked = values.filter((value): value is Field => isColumnIn(value, own));
    if (asked.length === 0) continue;
    definitions.unshift(definition);
    const source = 'value' in definition ? definition.value : undefined;
    // A copy of a field is only another name for it, so paths inside it go on down to the scan.
    const read =
      source?.kind === 'field' ? asked.map(({ path }) => inside(source, path)) : exprsOfDefinition(definition);
    values = reading(without(values, own), read);
    const put = (expr: Expr): Expr =>
      source && expr.kind === 'field' && isColumnIn(expr, own) ? followedBy(source, expr.path) : mapParts(expr, put);
    clock &&= put(clock);
    watched = watched.flatMap((one) => {
      if (!readsAny(one, own)) return [one];
      if (source?.kind !== 'field' || one.check.kind === 'paired') return [];
      return [
        { ...one, subject: put(one.subject), loops: one.loops.map((loop) => ({ ...loop, over: put(loop.over) })) },
      ];
    });
  }
  const made = new Set(all.map(({ id }) => id));
  return { definitions, needs: { ...above, values, clock, watched: watched.filter((one) => !readsAny(one, made)) } };
}
