// The runs of plain keys under which a path's value may lie. Each gets a slot, in a scan and in the rows after it.
import { keysFrom } from './follow.js';
import type { Path } from './path.js';

export interface Form {
  readonly keys: readonly string[];
  /** The parts of a dotted name that are left to find inside the value under those keys. */
  readonly rest: readonly string[];
}

/**
 * The forms of a path's start, in the order to try them, and the steps after that start. A name of n parts has
 * 2^(n-1) spellings, so a form goes only as far as its first dotted key.
 */
export function formsOf(path: Path): { forms: Form[]; after: Path } {
  const before: string[] = [];
  for (const step of path) {
    if (step.kind !== 'key') break;
    before.push(step.key);
  }
  const next = path.at(before.length);
  if (next?.kind !== 'dotted') return { forms: [{ keys: before, rest: [] }], after: path.slice(before.length) };
  const { parts } = next;
  const forms = parts.flatMap((_, from) =>
    keysFrom(parts, from)
      .map((key, i): Form => ({ keys: [...before, ...parts.slice(0, from), key], rest: parts.slice(from + i + 1) }))
      .slice(from === parts.length - 1 ? 0 : 1)
      .reverse(),
  );
  return { forms, after: path.slice(before.length + 1) };
}
