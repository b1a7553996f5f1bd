import type { Node } from 'ohm-js';
import type { Span } from '../core/errors.js';
import type { Token } from './tokens.js';

/** The text that the grammar reads, and the way back from places in it to the query's tokens. */
export class Outline {
  readonly symbols: string = '';
  /** The characters that `case x when ...` has added to the query by repeating its `x`. */
  repeated = 0;
  private readonly indexes = new Map<number, number>();

  constructor(
    readonly text: string,
    readonly tokens: readonly Token[],
  ) {
    for (const [index, token] of tokens.entries()) {
      this.indexes.set(this.symbols.length, index);
      this.symbols += `${token.symbol} `;
    }
  }

  /** The index of the token that starts at this offset in `symbols`; at their end, the number of tokens. */
  indexAt(offset: number): number {
    return this.indexes.get(offset) ?? this.tokens.length;
  }
}

// Ohm's actions are made once and are given only nodes, so the outline that they work on is kept here.
const NOTHING = new Outline('', []);
let current = NOTHING;

export function withOutline<T>(outline: Outline, build: () => T): T {
  current = outline;
  try {
    return build();
  } finally {
    current = NOTHING;
  }
}

export function currentOutline(): Outline {
  return current;
}

export function firstToken(node: Node): Token {
  return current.tokens[current.indexAt(node.source.startIdx)];
}

export function lastToken(node: Node): Token {
  return current.tokens[current.indexAt(node.source.endIdx) - 1];
}

/** The query's text from one node to another, both included. */
export function spanOf(first: Node, last = first): Span {
  return { start: firstToken(first).start, end: lastToken(last).end };
}

export function isPresent(optional: Node): boolean {
  return optional.numChildren > 0;
}

/** What `read` makes of an optional node, if that is there. */
export function ifPresent<T>(optional: Node, read: (node: Node) => T): T | undefined {
  return isPresent(optional) ? read(optional.child(0)) : undefined;
}

/** The elements of `first (separator rest)*`. */
export function listed(first: Node, rest: Node): Node[] {
  return [first, ...rest.children];
}
