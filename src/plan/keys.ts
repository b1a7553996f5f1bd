import { keysFrom } from '../core/follow.js';
import type { Path } from '../core/path.js';

/** The top-level keys that a path may start with. */
export function leadingKeys([first]: Path): string[] {
  return first?.kind === 'key' ? [first.key] : first?.kind === 'dotted' ? keysFrom(first.parts, 0) : [];
}

/** Whether one flat name is the other, or lies inside it. */
export function overlaps(a: string, b: string): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}
