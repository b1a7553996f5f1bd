// Builds a row from an event that is a JavaScript object.

import { follow } from '../core/follow.js';
import { memoByKey } from '../core/memo.js';
import { keysOfStep, type Path } from '../core/path.js';
import { isList, isNull, isObject, type JsonObject, keysOf, type Value } from '../core/value.js';
import type { Column } from '../plan/stages.js';
import type { Action, Compiler } from './compiler.js';
import { type Exclusion, exclusionOfElement, exclusionOfKey } from './exclusion.js';
import { covers, layOut, type Part } from './layout.js';

type Row = Record<string, Value>;

export function compileObjectRow(
  columns: readonly Column[],
  compiler: Compiler<Value>,
): (event: JsonObject) => JsonObject {
  const [first] = columns;
  if (columns.length === 1 && first.kind === 'star' && first.except.length === 0) return (event) => event;
  const values: Value[] = columns.map(() => undefined);
  const actions = columns.flatMap((column, i): Action<Value>[] => {
    const run = (_: Value, value: Value) => {
      values[i] = value;
    };
    return 'value' in column ? [{ note: `column ${i + 1}`, args: [column.value], run }] : [];
  });
  const evaluate = compiler.actions('select', actions);
  const layoutFor = layoutFinder(columns, values);
  return (event) => {
    evaluate(event);
    return build(layoutFor(event), event, values) ?? {};
  };
}

function layoutFinder(columns: readonly Column[], values: readonly Value[]): (event: JsonObject) => Part[] {
  const paths = columns.map((column): Path => (column.kind === 'path' ? column.value.path : []));
  const found = paths.map((path) => path.flatMap(keysOfStep));
  const dotted = paths.flatMap((path, column) =>
    path.some((step) => step.kind === 'dotted') ? [{ column, read: follow(path) }] : [],
  );
  const layoutOf = memoByKey((_: string) => layOut(columns, (column) => found[column]));
  let layout = layoutOf(JSON.stringify(found));
  return (event) => {
    for (const { column, read } of dotted) {
      if (isNull(values[column])) continue;
      const keys: string[] = [];
      read(event, keys);
      if (keys.length === found[column].length && keys.every((key, i) => key === found[column][i])) continue;
      found[column] = keys;
      layout = layoutOf(JSON.stringify(found));
    }
    return layout;
  };
}

function put(row: Row, key: string, value: Value): void {
  if (key !== '__proto__') row[key] = value;
  else Object.defineProperty(row, key, { value, enumerable: true, writable: true, configurable: true });
}

function build(parts: readonly Part[], event: JsonObject, values: readonly Value[]): Row | undefined {
  const row: Row = {};
  let isEmpty = true;
  for (const part of parts) {
    if (part.kind === 'spread') {
      const { spread } = part;
      for (const key of keysOf(event)) {
        if (!covers(spread, key) || Object.hasOwn(row, key) || (spread.kind === 'prefix' && isNull(event[key])))
          continue;
        const own = parts.find((other) => other.kind !== 'spread' && other.key === key);
        if (own && (own.kind !== 'column' || isNull(values[own.column]))) continue;
        put(row, key, spread.kind === 'star' ? without(event[key], exclusionOfKey(spread.except, key)) : event[key]);
        isEmpty = false;
      }
      continue;
    }
    const value = part.kind === 'column' ? values[part.column] : build(part.parts, event, values);
    if (isNull(value)) continue;
    put(row, part.key, value);
    isEmpty = false;
  }
  return isEmpty ? undefined : row;
}

function without(value: Value, exclusion: Exclusion): Value {
  if (typeof exclusion === 'string') return value;
  if (isList(value)) {
    return value.flatMap((element, i) => {
      const inner = exclusionOfElement(exclusion, i, value.length);
      return inner === 'drop' ? [] : [without(element, inner)];
    });
  }
  if (!isObject(value)) return value;
  const kept: Row = {};
  for (const key of keysOf(value)) {
    const inner = exclusionOfKey(exclusion, key);
    if (inner !== 'drop') put(kept, key, without(value[key], inner));
  }
  return kept;
}
