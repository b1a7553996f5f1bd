import { leadingKeys } from '../core/follow.js';
import { keysOfStep, nameStep, type Path } from '../core/path.js';

/** Whether one flat name is the other, or lies inside it. */
export function overlaps(a: string, b: string): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}

/** The rest of a path whose first step can read this key. */
export function restAfter(key: string, [first, ...later]: Path): Path | undefined {
  const length = leadingKeys([first]).indexOf(key) + 1;
  if (length === 0) return undefined;
  const parts = keysOfStep(first).slice(length);
  return parts.length > 0 ? [nameStep(parts), ...later] : later;
}
