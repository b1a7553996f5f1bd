// Finds a path's slot. Keys get slots of their own in the record; an index takes a further scan of its list.

import { keysFrom } from '../core/follow.js';
import { nameStep, type Path } from '../core/path.js';
import type { Heap } from './heap.js';
import { MemberScanner } from './member-scanner.js';
import type { PathTree } from './path-tree.js';

/** Gives a slot, or 0, which reads as MISSING. With `keysFound`, notes there the keys that led to it. */
export type Locate = (record: number, keysFound?: string[]) => number;

/** The slot's offset in a record, if the path is only keys. */
export function fixedOffset(tree: PathTree, path: Path): number | undefined {
  const keys = leadingKeys(path);
  return keys.length === path.length ? tree.offsetOf(keys) : undefined;
}

function leadingKeys(path: Path): string[] {
  const keys: string[] = [];
  for (const step of path) {
    if (step.kind !== 'key') break;
    keys.push(step.key);
  }
  return keys;
}

export function locator(tree: PathTree, path: Path): Locate {
  const keys = leadingKeys(path);
  const next = path.at(keys.length);
  const head = next?.kind === 'dotted' ? dottedLocator(tree, keys, next.parts) : keysLocator(tree, keys);
  const rest = path.slice(keys.length + (next?.kind === 'dotted' ? 1 : 0));
  if (rest.length === 0) return head;
  const inside = insideLocator(tree.heap, rest);
  return (record, keysFound) => inside(head(record, keysFound), keysFound);
}

function keysLocator(tree: PathTree, keys: readonly string[]): Locate {
  const offset = tree.offsetOf(keys);
  return (record, keysFound) => {
    keysFound?.push(...keys);
    return record + offset;
  };
}

/** Follows a path from a slot instead of a record. */
function insideLocator(heap: Heap, path: Path): Locate {
  const scanner = new MemberScanner(heap);
  const [first] = path;
  const inner = locator(scanner, first.kind === 'index' ? path.slice(1) : path);
  return (slot, keysFound) => {
    if (first.kind === 'index') keysFound?.push(String(first.index));
    const record = first.kind === 'index' ? scanner.element(slot, first.index) : scanner.object(slot);
    return record === 0 ? 0 : inner(record, keysFound);
  };
}

interface Form {
  readonly keys: readonly string[];
  /** The parts left to find inside the value under those keys. */
  readonly rest: readonly string[];
  inside?: Locate;
}

// A name of n parts has 2^(n-1) forms. Only the run of plain keys up to the first dotted one gets slots, longest first.
function dottedLocator(tree: PathTree, before: readonly string[], parts: readonly string[]): Locate {
  const { heap } = tree;
  const forms = parts.flatMap((_, from) =>
    keysFrom(parts, from)
      .map((key, i): Form => ({ keys: [...before, ...parts.slice(0, from), key], rest: parts.slice(from + i + 1) }))
      .slice(from === parts.length - 1 ? 0 : 1)
      .reverse(),
  );
  const offsets = Int32Array.from(forms, (form) => tree.offsetOf(form.keys));
  const inForm = (form: Form, slot: number, keysFound?: string[]) => {
    keysFound?.push(...form.keys);
    if (form.rest.length === 0) return slot;
    form.inside ??= insideLocator(heap, [nameStep(form.rest)]);
    return form.inside(slot, keysFound);
  };
  return (record, keysFound) => {
    for (let i = 0; i < offsets.length; i++) {
      const slot = record + offsets[i];
      if (heap.words[slot >> 2] === 0) continue;
      if (keysFound === undefined && forms[i].rest.length === 0) return slot;
      const noted = keysFound?.length ?? 0;
      const found = inForm(forms[i], slot, keysFound);
      if (heap.words[found >> 2] !== 0) return found;
      if (keysFound) keysFound.length = noted;
    }
    return 0;
  };
}
