// What each stage reads from its input.

import { keysFrom } from '../core/follow.js';
import { keyPath, type Path } from '../core/path.js';
import { EVENT, type Expr, type Field, identityOf, isEventField, keyField, partsOf } from './expression.js';
import { type Column, type Filter, namedColumn, type Stage } from './stages.js';

function columnExprs(columns: readonly Column[]): Expr[] {
  return columns.map((column) => ('value' in column ? column.value : EVENT));
}

function filterExprs({ sample, where }: Filter): Expr[] {
  return [...(sample?.kind === 'sticky' ? sample.keys : []), ...(where ? [where] : [])];
}

function exprsOf(stage: Stage): readonly Expr[] {
  switch (stage.kind) {
    case 'select':
      return [
        ...filterExprs(stage),
        ...stage.computed,
        ...columnExprs([...stage.columns, ...(stage.distinct ?? [])]),
        ...(stage.having ? [stage.having] : []),
        ...stage.orderBy.map((key) => key.value),
      ];
    case 'aggregate':
      return [
        ...filterExprs(stage),
        ...(stage.window?.kind === 'event' ? [stage.window.on] : []),
        ...stage.keys,
        ...stage.gatherings.flatMap(({ args, loops }) => [...loops.map((loop) => loop.over), ...args]),
      ];
    case 'join':
      return [stage.on, ...columnExprs(stage.left)];
    case 'unnest':
      return [stage.list, ...columnExprs(stage.parent)];
    case 'cells':
      return stage.columns?.flat().map((path) => ({ kind: 'field', path })) ?? [EVENT];
    case 'describe':
      return [EVENT];
  }
}

export function partsOfStage(stage: Stage): Expr[] {
  const parts: Expr[] = [];
  for (const expr of exprsOf(stage)) partsOf(expr, parts);
  return parts;
}

export function isWholeEvent(field: Field): boolean {
  return field.path.length === 0;
}

export function uniqueFields(fields: readonly Field[]): Field[] {
  return [...new Map(fields.map((field) => [identityOf(field.path), field])).values()];
}

/** The fields that a stage reads. An empty path is the whole event. */
export function fieldsOf(stage: Stage): Field[] {
  const isWhole = (part: Expr) => part.kind === 'origin' && (part.name === 'raw' || part.name === 'bytes');
  return uniqueFields(
    partsOfStage(stage).flatMap((part) => (isEventField(part) ? [part] : isWhole(part) ? [EVENT] : [])),
  );
}

/** The top-level keys that a path may start with. */
export function leadingKeys([first]: Path): string[] {
  return first?.kind === 'key' ? [first.key] : first?.kind === 'dotted' ? keysFrom(first.parts, 0) : [];
}

/** The columns that hand these fields on to a later stage, less the keys that the handing stage writes itself. */
export function carry(fields: readonly Field[], written: readonly string[] = []): Column[] {
  if (fields.some(isWholeEvent)) {
    return [{ kind: 'star', except: written.map((key) => keyPath(key)) }];
  }
  const keys = new Set(fields.flatMap((field) => leadingKeys(field.path)));
  return [...keys].filter((key) => !written.includes(key)).map((key) => namedColumn(key, keyField(key), true));
}
