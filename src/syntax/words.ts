import { LAST_ASCII } from '../core/ascii.js';

/** Words that need backticks to be names, outside dotted paths. */
export const RESERVED: ReadonlySet<string> = new Set(
  'select from where and or not in is as by case when then else end distinct true false null'.split(' '),
);

/** Keywords that are names wherever the keyword cannot stand. The grammar's `name` rule lists them too. */
export const UNRESERVED: ReadonlySet<string> = new Set(
  'group order limit having unnest window sample anomaly join on except asc desc nulls like ilike between'.split(' '),
);

const ASCII_WORD = /[\w.@$:-]*/y;
const NUMBER = /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/y;

// Unicode classes are slow to compile, and most queries never need this one.
let anyScriptWord: RegExp | undefined;

/** Where a match of a sticky pattern at `start` ends; `start` if there is none. */
export function matchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** Where the bare word at `start` ends; `start` if none begins there. */
export function wordEnd(text: string, start: number): number {
  if (text[start] === '-' || text[start] === ':' || text[start] === '.') return start;
  let end = matchEnd(ASCII_WORD, text, start);
  if (text.charCodeAt(end) > LAST_ASCII) {
    anyScriptWord ??= /(?:[\p{L}\p{M}\p{N}_.@$:-]|\u200c|\u200d)*/uy;
    end = matchEnd(anyScriptWord, text, end);
  }
  const comment = text.slice(start, end).indexOf('--');
  if (comment >= 0) return start + comment;
  return end > start && text[end - 1] === '-' ? end - 1 : end;
}

/** Where the unsigned number at `start` ends; `start` if there is none. */
export function numberEnd(text: string, start: number): number {
  return matchEnd(NUMBER, text, start);
}
