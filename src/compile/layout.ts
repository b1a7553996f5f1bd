// Where each column goes in a row. A path's place depends on the keys that it was found under.

import { visibleKey } from '../plan/expression.js';
import type { Column } from '../plan/stages.js';
import { exclusionOfKey } from './exclusion.js';

export type Spread = Column & { readonly kind: 'star' | 'prefix' };

export type Part =
  | { readonly kind: 'column'; readonly key: string; readonly column: number }
  | { readonly kind: 'object'; readonly key: string; readonly parts: readonly Part[] }
  | { readonly kind: 'spread'; readonly spread: Spread };

/** Whether `*` or a prefix writes the event's member of this key, or some of it. */
export function covers(spread: Spread, key: string): boolean {
  return spread.kind === 'prefix' ? key.startsWith(spread.prefix) : exclusionOfKey(spread.except, key) !== 'drop';
}

interface Node {
  column?: number;
  readonly children: Map<string, Node>;
}

/** `keysOf` gives the keys that a path column was found under. */
export function layOut(columns: readonly Column[], keysOf: (column: number) => readonly string[]): Part[] {
  const spreads = columns.filter((column) => column.kind === 'star' || column.kind === 'prefix');
  const root: Node = { children: new Map() };
  const order: (string | Spread)[] = [];
  columns.forEach((column, index) => {
    if (column.kind === 'star' || column.kind === 'prefix') {
      order.push(column);
      return;
    }
    const found = column.kind === 'named' ? [column.name] : keysOf(index);
    // A whole top-level field keeps its place before a later spread; anything else that a spread writes is left to it.
    const isWrittenBy = (spread: Spread) => covers(spread, found[0]) && (found.length > 1 || order.includes(spread));
    if (column.kind === 'path' && spreads.some(isWrittenBy)) return;
    const keys = column.kind === 'named' ? found : [visibleKey(found[0]), ...found.slice(1)];
    if (!root.children.has(keys[0])) order.push(keys[0]);
    let node = root;
    for (const key of keys) {
      const child: Node = node.children.get(key) ?? { children: new Map() };
      node.children.set(key, child);
      node = child;
    }
    node.column ??= index;
  });
  return order.map((entry) =>
    typeof entry === 'string' ? partOf(entry, root.children.get(entry)) : { kind: 'spread', spread: entry },
  );
}

// A selected object holds whatever is selected inside it.
function partOf(key: string, node: Node | undefined): Part {
  if (node?.column !== undefined) return { kind: 'column', key, column: node.column };
  return { kind: 'object', key, parts: [...(node?.children ?? [])].map(([inner, child]) => partOf(inner, child)) };
}
