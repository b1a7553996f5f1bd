import type { Path, Step } from './path.js';
import { isList, isObject, member, type Value } from './value.js';

/** Reads a path, which has no `[*]`, from a value. With `keysFound`, notes there the keys that led to the value. */
export function follow(path: Path): (value: Value, keysFound?: string[]) => Value {
  const readers = path.map(stepReader);
  if (readers.length === 1) return readers[0];
  return (start, keysFound) => {
    let value = start;
    for (const read of readers) value = read(value, keysFound);
    return value;
  };
}

function stepReader(step: Step): (value: Value, keysFound?: string[]) => Value {
  switch (step.kind) {
    case 'key': {
      const { key } = step;
      return (value, keysFound) => {
        keysFound?.push(key);
        return member(value, key);
      };
    }
    case 'index':
      return (value, keysFound) => {
        keysFound?.push(String(step.index));
        return isList(value) ? value.at(step.index) : undefined;
      };
    case 'dotted': {
      const keys = step.parts.map((_, from) => keysFrom(step.parts, from));
      return (value, keysFound) => longestKeyFirst(keys, 0, value, keysFound);
    }
    case 'each':
      throw new TypeError('[*] is a loop, not a step to follow');
  }
}

/** The keys that a dotted name may have at `from`: that part alone, then with one more, and so on. */
export function keysFrom(parts: readonly string[], from: number): string[] {
  return parts.slice(from).map((_, i) => parts.slice(from, from + i + 1).join('.'));
}

function longestKeyFirst(keys: readonly string[][], from: number, value: Value, keysFound?: string[]): Value {
  if (from === keys.length) return value;
  if (!isObject(value)) return undefined;
  for (let length = keys[from].length; length > 0; length--) {
    const key = keys[from][length - 1];
    const inner = member(value, key);
    if (inner === undefined) continue;
    keysFound?.push(key);
    const found = longestKeyFirst(keys, from + length, inner, keysFound);
    if (found !== undefined) return found;
    keysFound?.pop();
  }
  return undefined;
}

/** The top-level keys that a path may start with. */
export function leadingKeys([first]: Path): string[] {
  return first?.kind === 'key' ? [first.key] : first?.kind === 'dotted' ? keysFrom(first.parts, 0) : [];
}
