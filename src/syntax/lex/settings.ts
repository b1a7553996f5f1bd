// The object after `sample`: JSON, in which strings may have single quotes.
import { QueryError, type Span } from '../../core/errors.js';
import { parseJson } from '../../core/json.js';
import { isObject, type JsonObject } from '../../core/value.js';
import { MAX_DEPTH, tooDeep } from '../limits.js';

const STRING_OR_BRACKET = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[{}[\]]/gs;
const EXAMPLE = 'write them like {"strategy":"RANDOM","threshold":200,"factor":10000}';

/** The end of the object that opens at `start`. */
export function settingsEnd(text: string, start: number): number {
  let depth = 0;
  for (const { 0: piece, index } of text.slice(start).matchAll(STRING_OR_BRACKET)) {
    const end = start + index + 1;
    if ((piece === '{' || piece === '[') && ++depth > MAX_DEPTH) throw tooDeep({ start: end - 1, end });
    if ((piece === '}' || piece === ']') && --depth === 0) return end;
  }
  throw new QueryError("this '{' is never closed", { start, end: start + 1 }, EXAMPLE);
}

export function readSettings(text: string, span: Span): JsonObject {
  try {
    const settings = parseJson(text.replace(STRING_OR_BRACKET, withDoubleQuotes));
    if (isObject(settings)) return settings;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new QueryError("the settings of 'sample' are not valid JSON", span, EXAMPLE);
}

function withDoubleQuotes(piece: string): string {
  if (piece[0] !== "'") return piece;
  const requoted = (found: string) => (found === '"' ? '\\"' : found === "\\'" ? "'" : found);
  return `"${piece.slice(1, -1).replace(/\\.|"/gs, requoted)}"`;
}
