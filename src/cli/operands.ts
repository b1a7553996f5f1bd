// Tells the query from the files. The query is optional, so a first operand that names files is not one.

import { existsSync } from 'node:fs';
import { UsageError } from '../core/errors.js';
import { filesUnder } from '../input/files/listing.js';
import { standsForFiles } from '../input/files/operands.js';
import { statsOf } from '../input/open.js';

const QUERY_SIGNS = /[\s'"`=<>()]/;
/** Matches an operand such as `app.log`. It is taken for a file even if none exists, so that the error says so. */
const PATH = /\/|\.(?:log|out|txt|jsonl?|ndjson|csv|tsv|gz|zst|xz|bz2|lz4)(?:[.-]\d+)?$/;
const REGULAR_EXPRESSION = /^\/[^/]+\/[ims]*$/;

export interface Operands {
  readonly query: string | undefined;
  readonly files: readonly string[];
}

export function splitOperands(operands: readonly string[], note: (message: string) => void): Operands {
  const [first, ...rest] = operands;
  if (first !== undefined && !namesFiles(first, rest, note)) {
    refuseUnquoted(first, rest);
    return { query: first, files: rest };
  }
  const query = rest.find((operand) => QUERY_SIGNS.test(operand) && !PATH.test(operand) && !existsSync(operand));
  if (query === undefined) return { query: undefined, files: operands };
  refuseUnquoted(first, rest);
  const words = [query, ...operands.filter((operand) => operand !== query)].map(shellWord).join(' ');
  throw new UsageError(`'${first}' is a file, but the query comes first`, `try mql ${words}`);
}

/** The pattern is not a module constant, because Unicode classes are slow to compile and most runs never need it. */
function isFieldName(word: string): boolean {
  return /^[\p{L}_@$][\p{L}\p{N}_@$:-]*$/u.test(word);
}

function namesFiles(word: string, rest: readonly string[], note: (message: string) => void): boolean {
  if (word === '-') return true;
  const stats = statsOf({ kind: 'file', path: word });
  if (!stats) {
    if (QUERY_SIGNS.test(word) || REGULAR_EXPRESSION.test(word)) return false;
    return PATH.test(word) || (standsForFiles(word) && filesUnder(word).length > 0);
  }
  if (!isFieldName(word)) return true;
  // A word such as `err` may be a file or the query "where err". An empty file of that name was most likely made by
  // `2>err`, so it is not taken for the input.
  const hasOtherInput = rest.length > 0 || statsOf({ kind: 'stdin' })?.isCharacterDevice() === false;
  const isFile = stats.isDirectory() || !hasOtherInput || (rest.length > 0 && stats.size > 0);
  const isEvident = !hasOtherInput || rest[0]?.startsWith(word) || (!isFile && stats.size === 0);
  if (!isEvident)
    note(
      isFile
        ? `'${word}' is read as a path; to test a field of that name, write "where ${word}"`
        : `'${word}' is read as a field; to read the file of that name, write ./${word}`,
    );
  return isFile;
}

function refuseUnquoted(first: string, rest: readonly string[]): void {
  const isUnquoted =
    /^(?:select|where)$/i.test(first) ||
    rest.some((operand) => /^(?:==?|!=|=~|where|and|in|like)$/.test(operand) && !existsSync(operand));
  if (!isUnquoted || rest.length === 0) return;
  const words = [first, ...rest];
  const end = Math.max(1, words.findLastIndex((path) => !statsOf({ kind: 'file', path })?.isFile()) + 1);
  const command = [words.slice(0, end).join(' '), ...words.slice(end)].map(shellWord).join(' ');
  throw new UsageError('the query came as several arguments', `put it in double quotes: mql ${command}`);
}

/** For the commands whose operands are all paths. */
export const looksLikeQuery = (word: string) => /[ =<>]/.test(word) && !word.includes('/') && !existsSync(word);

export function refuseDescribedQuery([first, ...rest]: readonly string[]): void {
  if (first === undefined || !looksLikeQuery(first)) return;
  throw new UsageError(
    `--describe takes no query, and there is no file '${first}'`,
    `to describe a query's rows: mql ${[first, ...rest].map(shellWord).join(' ')} | mql --describe`,
  );
}

/** Quotes a text so that a shell passes it on unchanged. */
function shellWord(text: string): string {
  if (/^[\w./-]+$/.test(text)) return text;
  // An interactive shell expands `!` even between double quotes, unless `=` or a space follows it.
  if (/![^= ]/.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  return `"${text.replace(/["$`\\]/g, '\\$&')}"`;
}
