import { MqlError, QueryError, type Span } from '../core/errors.js';
import { escapeControls } from '../output/terminal/escape.js';

/** How much of a long line of the query is shown on each side of a fault. */
const CONTEXT = 60;

function caretLines(query: string, span: Span, widthOf: (text: string) => number): string[] {
  const lineStart = query.lastIndexOf('\n', span.start - 1) + 1;
  const lineEnd = (query.indexOf('\n', span.start) + 1 || query.length + 1) - 1;
  const shown = (from: number, to: number) => escapeControls(query.slice(from, to).replace(/[\t\r]/g, ' '));
  const end = Math.min(span.end, lineEnd, span.start + 2 * CONTEXT);
  const before =
    (span.start - lineStart > CONTEXT ? '...' : '') + shown(Math.max(lineStart, span.start - CONTEXT), span.start);
  const fault = shown(span.start, end);
  const after = shown(end, Math.min(lineEnd, end + CONTEXT)) + (lineEnd - end > CONTEXT ? '...' : '');
  return [(before + fault + after).trimEnd(), ' '.repeat(widthOf(before)) + '^'.repeat(Math.max(1, widthOf(fault)))];
}

/** Where, what, and what to do. Never a stack trace. */
export async function errorText(error: unknown): Promise<string> {
  if (!(error instanceof MqlError)) return message(`internal error: ${error instanceof Error ? error.message : error}`);
  const { query, span } = error instanceof QueryError ? error : { query: undefined, span: undefined };
  if (!query?.trim() || !span) return message(error.message, error.hint);
  const { default: widthOf } = await import('fast-string-width');
  const place = query.trim().includes('\n') ? ` (line ${query.slice(0, span.start).split('\n').length})` : '';
  return message(error.message + place, ...caretLines(query, span, widthOf), error.hint);
}

export function message(first: string, ...more: readonly (string | undefined)[]): string {
  const rest = more.flatMap((line) => (line === undefined ? [] : [`  ${escapeControls(line)}\n`]));
  return `mql: ${escapeControls(first)}\n${rest.join('')}`;
}
