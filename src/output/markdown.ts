// `-o markdown` writes a table of GitHub Flavored Markdown.
//
// Text that could be taken for markup goes in a code span. Backslashes would not do, because GitHub still makes links
// of addresses, `@names` and `#12` after it has read the escapes.

import { linesOf } from '../formats/lines/line-ends.js';
import type { Presenter } from './presenter.js';
import { writeOut, written } from './standard.js';
import { type Cell, cellText, isAbsent, isNumeric, readCells } from './terminal/cells.js';
import { escapeControls } from './terminal/escape.js';
import { columnNames } from './terminal/table.js';
import { alignLeft, alignRight, widthOf } from './terminal/text.js';

const SIGNS = /[\\`*~[\]<>&|@#$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u;
/** Matches the start of a link, or an emoji's name. The minutes of a time are no emoji. */
const LINK_OR_EMOJI = /:\/\/|www\.|\bgh-\d|:(?!\d\d:)[\w+-]+:/i;
const LOST_SPACE = /^\s|\s$|\s\s/;
/** A wider cell pushes its own row out of line, which shows only in the source. */
const MOST_PADDING = 60;
const LEAST_WIDTH = 3;

function codeSpan(text: string): string {
  if (text === '') return '';
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  // A reader takes one space off each end of a span, unless the span holds only spaces.
  const pad = /^[ `]|[ `]$/.test(text) && /[^ ]/.test(text) ? ' ' : '';
  return fence + pad + text.replaceAll('|', '\\|') + pad + fence;
}

function lineMarkdown(line: string): string {
  const text = escapeControls(line);
  if (!SIGNS.test(text) && !LINK_OR_EMOJI.test(text) && !LOST_SPACE.test(text)) return text;
  // Readers disagree on whether `\\|` ends a cell, so a pipe after a backslash stands between two spans.
  return text
    .split(/(?<=\\)\|/)
    .map(codeSpan)
    .join('\\|');
}

function textMarkdown(text: string): string {
  return text.split(/\r?\n/).map(lineMarkdown).join('<br>');
}

const cellMarkdown = (cell: Cell | undefined) => (isAbsent(cell) ? '' : textMarkdown(cellText(cell)));

/** Keeps the rows until the end, when the columns are known. `named` are the query's own columns. */
export function markdownPresenter(named: readonly string[] | undefined): Presenter {
  const chunks: Buffer[] = [];
  function* batches() {
    for (const chunk of chunks) yield linesOf(chunk);
  }
  return {
    write: (rows) => void chunks.push(Buffer.from(rows)),
    async end() {
      const columns = columnNames(batches, named).map((name) => ({
        name,
        width: Math.max(LEAST_WIDTH, widthOf(textMarkdown(name))),
        hasText: false,
      }));
      if (columns.length === 0) return;
      for (const lines of batches()) {
        for (const row of lines.map(readCells)) {
          for (const column of columns) {
            const cell = row.get(column.name);
            column.width = Math.max(column.width, Math.min(MOST_PADDING, widthOf(cellMarkdown(cell))));
            column.hasText ||= !isAbsent(cell) && !isNumeric(cell);
          }
        }
      }
      const lineOf = (textOf: (column: (typeof columns)[number]) => string) =>
        `| ${columns.map((column) => (column.hasText ? alignLeft : alignRight)(textOf(column), column.width)).join(' | ')} |\n`;
      writeOut(lineOf(({ name }) => textMarkdown(name)));
      writeOut(lineOf(({ width, hasText }) => '-'.repeat(width - 1) + (hasText ? '-' : ':')));
      for (const lines of batches()) {
        const rows = lines.map(readCells);
        writeOut(rows.map((row) => lineOf(({ name }) => cellMarkdown(row.get(name)))).join(''));
        await written();
      }
    },
  };
}
