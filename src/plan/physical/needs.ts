// What the operators above a node need of it, above all the values that its rows must carry.

import { formsOf, keyPath } from '../../core/path.js';
import { inlineColumn, inside, isColumnIn } from '../catalog.js';
import { fieldsOfRequirement } from '../expect/expectations.js';
import { type ColumnId, type Expr, type Field, identityOf, isEventField, isRaw, partsOf } from '../expression.js';
import type { Definition } from '../tree.js';
import { allParts, exprsOfDefinition } from '../walk.js';
import type { Pipeline, SinkPlan } from './pipeline.js';

export interface Needs {
  /** Origins, and fields whose paths are plain keys. */
  readonly values: readonly Expr[];
  /** A `limit` above needs only this many of the node's rows. */
  readonly most?: number;
  /** A `limit` above may end the run before the input does. */
  readonly stopsEarly?: boolean;
  /** The event time of a live window above. */
  readonly clock?: Expr;
}

/** Adds to `values` the fields and origins that the expressions read, without repeats. */
export function reading(values: readonly Expr[], exprs: readonly Expr[]): Expr[] {
  const read = allParts(exprs).flatMap((part): Expr[] => {
    if (part.kind === 'origin') return [part];
    if (part.kind !== 'field' || part.variable !== undefined) return [];
    const { column } = part;
    return formsOf(part.path).forms.map(({ keys }) => ({ kind: 'field', path: keyPath(...keys), column }));
  });
  return [...new Map([...values, ...read].map((value) => [identityOf(value), value])).values()];
}

export function without(values: readonly Expr[], columns: ReadonlySet<ColumnId>): Expr[] {
  return values.filter((value) => !isColumnIn(value, columns));
}

/** The definitions that are needed, and what is then needed of the projection's input. */
export function belowProject(all: readonly Definition[], above: Needs): { definitions: Definition[]; needs: Needs } {
  const definitions: Definition[] = [];
  let { values, clock } = above;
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
    if (source) clock &&= inlineColumn(clock, definition.id, source);
  }
  return { definitions, needs: { ...above, values, clock } };
}

export function takesWholeEvents({ kind }: SinkPlan): boolean {
  return kind === 'set' || kind === 'describe' || kind === 'index';
}

/** The outermost keys that a scan's pipeline reads. Undefined if it may read any, or depends on where events lie. */
export function wantedKeysOf({ source, steps, sink }: Pipeline): Set<string> | undefined {
  if (source.kind !== 'scan' || source.times || takesWholeEvents(sink)) return undefined;
  if (steps.some(({ kind }) => kind === 'sample')) return undefined;
  const parts = [
    ...source.values,
    ...(source.clock ? [source.clock] : []),
    ...source.watched.flatMap(fieldsOfRequirement),
  ].flatMap((expr) => partsOf(expr));
  if (parts.some(isRaw)) return undefined;
  const forms = parts.filter(isEventField).flatMap(({ path }) => formsOf(path).forms);
  return forms.every(({ keys }) => keys.length > 0) ? new Set(forms.map(({ keys }) => keys[0])) : undefined;
}
