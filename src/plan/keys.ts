import { keysFrom } from '../core/follow.js';
import { keysOfStep, nameStep, type Path } from '../core/path.js';

/** The top-level keys that a path may start with. */
export function leadingKeys([first]: Path): string[] {
  return first?.kind === 'key' ? [first.key] : first?.kind === 'dotted' ? keysFrom(first.parts, 0) : [];
}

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
