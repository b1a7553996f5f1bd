import { type CharSet, isAny } from './charset.js';
import type { Engine, Finder } from './engine.js';
import { EXACT_PLACES, isAscii } from './places.js';
import { type Dialect, print, printSet } from './print.js';
import { contains, isAt, type Node } from './tree.js';

const EXACT: Dialect = { char: (set) => printSet(set, 'u'), assertion: (place) => EXACT_PLACES[place] };

const ASCII_WORDS: Dialect = {
  char: EXACT.char,
  assertion: (place) => (place === 'boundary' ? '\\b' : place === 'notBoundary' ? '\\B' : EXACT_PLACES[place]),
};

/** V8's backtracking engine. It throws when a text or the pattern is too large for its stacks. */
export class V8Engine implements Engine {
  private readonly hasBoundary: boolean;
  private readonly searches: RegExp[] = [];
  private readonly attempts: RegExp[] = [];

  /** A search skips the positions that follow a character of `leadingRun`. */
  constructor(
    private readonly tree: Node,
    private readonly leadingRun?: CharSet,
  ) {
    this.hasBoundary = contains(tree, (node) => isAt(node, 'boundary', 'notBoundary'));
  }

  test(text: string): boolean {
    return this.search(text).test(text);
  }

  finder(text: string): Finder {
    const search = this.search(text);
    const attempt = this.leadingRun && this.attempt(text);
    return (from) => {
      // The previous match may have ended inside a run, and the next may start right there.
      if (attempt && from > 0) {
        attempt.lastIndex = from;
        const match = attempt.exec(text);
        if (match) return match;
      }
      search.lastIndex = from;
      return search.exec(text);
    };
  }

  /** The global expression that suits this text, set to start at the beginning. */
  search(text: string): RegExp {
    const variant = this.variantFor(text);
    this.searches[variant] ??= new RegExp(notInside(this.leadingRun) + this.source(variant), 'gu');
    const search = this.searches[variant];
    search.lastIndex = 0;
    return search;
  }

  private attempt(text: string): RegExp {
    const variant = this.variantFor(text);
    this.attempts[variant] ??= new RegExp(this.source(variant), 'uy');
    return this.attempts[variant];
  }

  /** Java's word boundary is slow to compile and to run, so it is kept for the texts that need it. */
  private variantFor(text: string): 0 | 1 {
    return this.hasBoundary && !isAscii(text) ? 1 : 0;
  }

  private source(variant: 0 | 1): string {
    return print(this.tree, variant === 0 ? ASCII_WORDS : EXACT);
  }
}

function notInside(run: CharSet | undefined): string {
  if (!run) return '';
  return isAny(run) ? '^' : `(?<!${printSet(run, 'u')})`;
}
