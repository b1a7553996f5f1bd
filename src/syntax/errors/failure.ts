import type { FailedMatchResult } from 'ohm-js';
import { QueryError, type Span } from '../../core/errors.js';
import { excerpt } from '../lex/quoting.js';
import type { Token } from '../lex/tokens.js';
import { CLOSERS, OPENERS } from '../limits.js';
import type { Outline } from '../outline.js';

/** The symbol of the empty token that stands before a query's first and after its last. */
export const EDGE = 'EDGE';

export const CLAUSE_WORDS = 'where from group order limit having window unnest sample anomaly join'.split(' ');

/** Ohm's types leave this method out. A failure is fluffy if the rule could end without it. */
interface Explained extends FailedMatchResult {
  getRightmostFailures(): { isStringTerminal(): boolean; isFluffy(): boolean; getText(): string }[];
}

/** The place where the grammar could go no further. */
export class Failure {
  readonly text: string;
  readonly tokens: readonly Token[];
  readonly index: number;
  readonly found: Token;
  readonly previous: Token;
  /** The symbols of which one had to come next. Empty where the query could have ended. */
  readonly expected: ReadonlySet<string>;

  constructor(outline: Outline, index: number, match: FailedMatchResult) {
    this.text = outline.text;
    this.tokens = outline.tokens;
    this.index = index;
    this.found = this.at(0);
    this.previous = this.at(-1);
    const symbols = (match as Explained)
      .getRightmostFailures()
      .filter((failure) => failure.isStringTerminal() && !failure.isFluffy());
    this.expected = new Set(symbols.map((symbol) => symbol.getText().trim()));
  }

  /** The token so many places after the one that was found. */
  at(offset: number): Token {
    const edge = offset < 0 ? 0 : (this.tokens.at(-1)?.end ?? 0);
    return this.tokens[this.index + offset] ?? { symbol: EDGE, text: '', start: edge, end: edge };
  }

  get wantsValue(): boolean {
    return this.expected.has('PARAMETER');
  }

  /** The parentheses, brackets and `case`s that are still open, outermost first. */
  get open(): Token[] {
    const open: Token[] = [];
    for (const token of this.tokens.slice(0, this.index)) {
      if (OPENERS.has(token.symbol)) open.push(token);
      else if (CLOSERS.has(token.symbol)) open.pop();
    }
    return open;
  }

  /** The keyword of the clause that was being read, as far as tokens alone can tell. */
  get clause(): string | undefined {
    const startsClause = ({ symbol }: Token) => symbol === 'select' || CLAUSE_WORDS.includes(symbol);
    return this.tokens.slice(0, this.index).findLast(startsClause)?.symbol;
  }

  /** The run of text without white space around the token that was found, and the token before that run. */
  get run(): Span & { readonly text: string; readonly after: Token } {
    const touches = (left: Token, right: Token) => left.end === right.start && joinsRun(left) && joinsRun(right);
    let first = 0;
    let last = 0;
    while (touches(this.at(first - 1), this.at(first))) first--;
    while (touches(this.at(last), this.at(last + 1))) last++;
    const [start, end] = [this.at(first).start, this.at(last).end];
    return { start, end, text: this.text.slice(start, end), after: this.at(first - 1) };
  }
}

function joinsRun({ symbol }: Token): boolean {
  return ![EDGE, '(', ')', ',', ';', 'COMPARISON', 'STRING'].includes(symbol);
}

export function errorAt({ start, end }: Span, message: string, hint?: string): QueryError {
  return new QueryError(message, { start, end }, hint);
}

/** A token as a message names it. */
export function describe({ symbol, text }: Token): string {
  if (symbol === EDGE) return 'the end of the query';
  if (symbol === 'STRING') return `the string ${excerpt(text)}`;
  if (!/^\p{C}$/u.test(text)) return `'${excerpt(text)}'`;
  return `the character U+${text.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}
