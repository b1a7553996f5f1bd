// Tells the query from the files. The query is optional, and may stand before, among or after the files.

import { existsSync } from 'node:fs';
import { UsageError } from '../core/errors.js';
import { filesUnder } from '../input/files/listing.js';
import { standsForFiles } from '../input/files/operands.js';
import { statsOf } from '../input/open.js';
import { escapeControls } from '../output/terminal/escape.js';

export const QUERY_SIGNS = /[\s'"`=<>()]/;
/** Matches an operand such as `app.log`. It is taken for a file even if none exists, so that the error says so. */
const PATH = /\/|\.(?:log|out|txt|jsonl?|ndjson|csv|tsv|gz|zst|xz|bz2|lz4)(?:[.-]\d+)?$/;
/** Matches what no usual path has, as in `path == '/a'`. A path may have `=`, an apostrophe or brackets. */
const SURE_QUERY = /^\s*(?:select|where|with|from)\s|(?:^|[\s(=,])['"`]|[<>]|[=!][=~]| = /i;
const REGULAR_EXPRESSION = /^\/[^/]+\/[ims]*$/;

export interface Operands {
  readonly query: string | undefined;
  readonly files: readonly string[];
}

export function splitOperands(operands: readonly string[], note: (message: string) => void): Operands {
  const [first, ...rest] = operands;
  if (first === undefined) return { query: undefined, files: [] };
  const at = rest.findIndex(isLaterQuery);
  // Before a query, a bare word such as `syslog` or `app.lgo` can only be a file.
  const isBareFile =
    at >= 0 && ((isFieldName(first) && existsSync(first)) || (!QUERY_SIGNS.test(first) && SURE_QUERY.test(rest[at])));
  const isQueryFirst = !isBareFile && !namesFiles(first, rest, note);
  if (isQueryFirst || at >= 0) refuseUnquoted(first, rest);
  if (isQueryFirst) return { query: first, files: rest };
  return { query: rest[at], files: [first, ...rest.filter((_, i) => i !== at)] };
}

/** After a file, an operand that could be the name of a missing file is taken for one, so that the error says so. */
function isLaterQuery(word: string): boolean {
  if (!QUERY_SIGNS.test(word) || statsOf({ kind: 'file', path: word })) return false;
  if (PATH.test(word) && !SURE_QUERY.test(word)) return false;
  return !standsForFiles(word) || filesUnder(word).length === 0;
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

/** `--describe` takes a condition in the query's place. A lone word is a file, so that the error says if it is missing. */
export function splitDescribed(operands: readonly string[], note: (message: string) => void): Operands {
  if (operands.length === 1 && !QUERY_SIGNS.test(operands[0])) return { query: undefined, files: operands };
  const { query, files } = splitOperands(operands, note);
  if (query === undefined || !/^\s*(?:select|from|with)\s/i.test(query)) return { query, files };
  throw new UsageError(
    '--describe takes a condition, not a whole query',
    `to describe a query's rows: mql ${[query, ...files].map(shellWord).join(' ')} | mql --describe`,
  );
}

/** If the condition is forgotten, the option takes the first path, which may well parse as a condition. */
export function splitContrasted(condition: string, files: readonly string[]): Operands {
  if (isFieldName(condition) || !existsSync(condition)) return { query: condition, files };
  throw new UsageError(
    '--contrast needs a condition before the files',
    `for example: mql --contrast "status >= 500" ${[condition, ...files].map(shellWord).join(' ')}`,
  );
}

function spelledForShell(character: string): string {
  if (escapeControls(character) === character && !"\\'!".includes(character)) return character;
  return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

/** Quotes a text so that a shell passes it on unchanged. */
export function shellWord(text: string): string {
  if (/^[\w./-]+$/.test(text)) return text;
  // A control character is spelt out as its bytes, since it would otherwise act on the terminal that shows the command.
  if (escapeControls(text, '\t\n') !== text) return `$'${[...text].map(spelledForShell).join('')}'`;
  // An interactive shell expands `!` even between double quotes, unless `=` or a space follows it.
  if (/![^= ]/.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  return `"${text.replace(/["$`\\]/g, '\\$&')}"`;
}
