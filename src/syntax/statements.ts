import { QueryError } from '../core/errors.js';
import { type Token, tokenize } from './lex/tokens.js';
import { checkSize } from './limits.js';

export interface Statement {
  readonly text: string;
  /** Where it starts in the whole text. */
  readonly start: number;
}

function tokensOf(text: string): Token[] {
  try {
    checkSize(text);
    return tokenize(text);
  } catch (error) {
    if (error instanceof QueryError) error.query = text;
    throw error;
  }
}

/** Cuts a text at each `;` that is outside strings, patterns and comments. Empty statements are left out. */
export function statementsOf(text: string): Statement[] {
  const spans: { start: number; end: number }[] = [];
  let open: (typeof spans)[number] | undefined;
  for (const { symbol, start, end } of tokensOf(text)) {
    if (symbol === ';') open = undefined;
    else if (open) open.end = end;
    else {
      open = { start, end };
      spans.push(open);
    }
  }
  return spans.map(({ start, end }) => ({ start, text: text.slice(start, end) }));
}
