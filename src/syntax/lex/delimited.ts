// Finds the ends of the tokens that run to a closing mark.
import { QueryError } from '../../core/errors.js';
import { ESCAPE, escaped, excerpt } from './quoting.js';
import { matchEnd } from './words.js';

const LETTERS = /\w*/y;
const ESCAPED_STRING = /[Ee]'(?:[^'\\]|\\.|'')*'(?!')/sy;

/** The end of the string or backticked name that opens at `start`. */
export function quotedEnd(text: string, start: number): number {
  const mark = text[start];
  for (let at = text.indexOf(mark, start + 1); at >= 0; at = text.indexOf(mark, at + 2)) {
    if (text[at + 1] !== mark) return at + 1;
  }
  const hint = text.includes(`\\${mark}`)
    ? `a backslash is an ordinary character: write ${mark}${mark} for a ${mark} inside`
    : `close it with ${mark}, and write ${mark}${mark} for a ${mark} inside`;
  const what = mark === '`' ? 'name' : 'string';
  throw new QueryError(`this ${what} is never closed`, { start, end: text.length }, hint);
}

/** The end of the `E'...'` that opens at `start`. */
export function escapedEnd(text: string, start: number): number {
  const end = matchEnd(ESCAPED_STRING, text, start);
  if (end === start)
    throw new QueryError('this string is never closed', { start, end: text.length }, "close it with '");
  for (const { 0: found, index } of text.slice(start, end).matchAll(ESCAPE)) {
    if (escaped(found) !== undefined) continue;
    const span = { start: start + index, end: start + index + found.length };
    throw new QueryError(`${excerpt(found)} is not an escape`, span, 'write \\\\ for a backslash');
  }
  return end;
}

/** The end of the `/pattern/flags` that opens at `start`. */
export function regexEnd(text: string, start: number): number {
  const end = closingSlash(text, start) + 1;
  const flags = text.slice(end, matchEnd(LETTERS, text, end));
  if (flags === '' || /^(?:and|or)$/i.test(flags)) return end;
  if (/^[gimsu]+$/.test(flags)) return end + flags.length;
  const hint = "write \\/ for a slash inside a pattern, or put text in quotes: '/a/b'";
  const span = { start: end, end: end + flags.length };
  throw new QueryError(`the pattern ends at the slash before '${excerpt(flags)}'`, span, hint);
}

function closingSlash(text: string, start: number): number {
  let classes = 0;
  let literal = false;
  for (let at = start + 1; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') {
      const next = text[at + 1];
      // Between \Q and \E a backslash escapes nothing, though `\/` still does not end the pattern.
      if (!literal || next === 'E' || next === '/') at++;
      literal = literal ? next !== 'E' : next === 'Q';
    } else if (character === '/' && classes === 0) return at;
    else if (literal) continue;
    else if (character === '[') {
      classes++;
      if (text[at + 1] === '^') at++;
      if (text[at + 1] === ']') at++;
    } else if (character === ']' && classes > 0) classes--;
  }
  const hint =
    classes > 0 ? 'a [ in it has no ]: write \\[ for the bracket itself' : 'close it with /, or put text in quotes';
  throw new QueryError('this pattern is never closed', { start, end: text.length }, hint);
}
