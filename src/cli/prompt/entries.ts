// What the user enters: a question or a dot command, on one line or several.

import { QueryError } from '../../core/errors.js';
import { type Token, tokenize } from '../../syntax/lex/tokens.js';
import { CLOSERS, OPENERS } from '../../syntax/limits.js';

const COMMAND = /^\s*\.([a-z]\S*)\s*(.*)$/is;
/** A pasted line that starts or ends like this belongs to one query with its neighbour. */
const CARRIES_ON =
  /^(?:[ \t]+\S|(?:from|where|group|order|limit|offset|having|qualify|window|unnest|union|and|or|on)\s|(?:(?:left|right|full|inner|cross|outer)\s+)*join\s)/i;
const ASKS_FOR_MORE = /^(?:,|select|from|where|by|and|or|not|as|on|join|having|union|COMPARISON)$/i;

export function commandIn(entry: string): { readonly name: string; readonly rest: string } | undefined {
  const [, name, rest] = COMMAND.exec(entry) ?? [];
  return name === undefined ? undefined : { name: name.toLowerCase(), rest: rest.trim() };
}

/** A text with a mistake gives its error, which is shown once the text is parsed. */
function tokensOf(text: string): Token[] | QueryError {
  try {
    return tokenize(text);
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
}

/** The text without its comments, its line breaks and a last semicolon. What stands in quotes is kept as it is. */
export function onOneLine(text: string): string {
  const tokens = tokensOf(text);
  if (tokens instanceof QueryError) return text.trim();
  if (tokens.at(-1)?.symbol === ';') tokens.pop();
  return tokens.map((token, i) => (i > 0 && tokens[i - 1].end < token.start ? ' ' : '') + token.text).join('');
}

function isUnfinished(text: string, next: string | undefined): boolean {
  const tokens = tokensOf(text);
  if (tokens instanceof QueryError) return tokens.span?.end === text.length && /is never closed$/.test(tokens.message);
  const count = (signs: { has(symbol: string): boolean }) => tokens.filter(({ symbol }) => signs.has(symbol)).length;
  const last = tokens.at(-1)?.symbol;
  if (last === undefined || last === ';') return false;
  if (count(OPENERS) > count(CLOSERS)) return true;
  if (next === undefined || commandIn(next)) return false;
  // A second `where` or `from` starts another question.
  const clause = /^(?:where|from)\b/i.exec(next)?.[0].toLowerCase();
  if (clause && hasOuter(tokens, clause)) return false;
  const awaitsSelect =
    /^\s*with\s/i.test(text) && last === ')' && /^select\b/i.test(next) && !hasOuter(tokens, 'select');
  return awaitsSelect || CARRIES_ON.test(next) || ASKS_FOR_MORE.test(last) || /\bunion(?:\s+all)?\s*$/i.test(text);
}

/** Whether a keyword stands outside all brackets, and after the last `union`. */
function hasOuter(tokens: readonly Token[], keyword: string): boolean {
  let depth = 0;
  return tokens.slice(tokens.findLastIndex(({ role }) => role === '@union') + 1).some(({ symbol }) => {
    depth += Number(OPENERS.has(symbol)) - Number(CLOSERS.has(symbol));
    return depth === 0 && symbol === keyword;
  });
}

/** Joins lines into entries. */
export class EntryReader {
  private earlier = '';

  get isContinuing(): boolean {
    return this.earlier !== '';
  }

  /** Gives the entry that this line ends, if it does. `next` is the following line, if both were pasted together. */
  add(line: string, next?: string): string | undefined {
    const hasBackslash = line.endsWith('\\');
    const text = this.earlier + (hasBackslash ? line.slice(0, -1) : line);
    const command = commandIn(text);
    const mayGoOn =
      !command || (command.name === 'view' && !/^from\s/i.test(next ?? '')) || /^(?:\s|and\s|or\s)/i.test(next ?? '');
    const goesOn = hasBackslash || isUnfinished(command?.rest ?? text, mayGoOn ? next : undefined);
    this.earlier = goesOn ? `${text}\n` : '';
    return goesOn ? undefined : text;
  }

  /** Gives up the unfinished entry. */
  take(): string {
    const { earlier } = this;
    this.earlier = '';
    return earlier;
  }
}
