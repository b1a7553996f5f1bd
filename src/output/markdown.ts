// `-o markdown` writes a table of GitHub Flavored Markdown.
//
// Text that could be taken for markup goes in a code span. Backslashes would not do, because GitHub still makes links
// of addresses, `@names` and `#12` after it has read the escapes.

import { linesOf } from '../formats/lines/line-ends.js';
import type { Presenter } from './presenter.js';
import { writeOut, written } from './standard.js';
import { type Cell, type Cells, cellText, isAbsent, isNumeric, readCells } from './terminal/cells.js';
import { escapeControls } from './terminal/escape.js';
import { columnNames } from './terminal/table.js';
import { alignLeft, alignRight, widthOf } from './terminal/text.js';

/** Most cells are numbers or single words, which need none of the slower tests. */
const PLAIN = /^(?:[a-z\d]*|[-\d.]+)$/i;
const SIGNS = /[\\`*~[\]<>&|@#$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u;
/** Matches the start of a link, or an emoji's name. The minutes of a time are no emoji. */
const LINK_OR_EMOJI = /:\/\/|www\.|\bgh-\d|:(?!\d\d:)[\w+-]+:/i;
const LOST_SPACE = /^\s|\s$|\s\s/;
/** A wider cell pushes its own row out of line, which shows only in the source. */
const MOST_PADDING = 60;
const LEAST_WIDTH = 3;
/** The first rows decide the widths and the alignment. */
const MEASURED_ROWS = 1000;
/** A slow stream's first rows wait no longer than this for others. */
const HOLD_MS = 1000;

function codeSpan(text: string): string {
  if (text === '') return '';
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  // A reader takes one space off each end of a span, unless the span holds only spaces.
  const pad = /^[ `]|[ `]$/.test(text) && /[^ ]/.test(text) ? ' ' : '';
  return fence + pad + text.replaceAll('|', '\\|') + pad + fence;
}

function lineMarkdown(line: string): string {
  if (PLAIN.test(line)) return line;
  const text = escapeControls(line);
  if (!SIGNS.test(text) && !LINK_OR_EMOJI.test(text) && !LOST_SPACE.test(text)) return text;
  if (!text.includes('\\|')) return codeSpan(text);
  // Readers disagree on whether `\\|` ends a cell, so a pipe after a backslash stands between two spans.
  return text
    .split(/(?<=\\)\|/)
    .map(codeSpan)
    .join('\\|');
}

function textMarkdown(text: string): string {
  return text.includes('\n') ? text.split(/\r?\n/).map(lineMarkdown).join('<br>') : lineMarkdown(text);
}

const cellMarkdown = (cell: Cell | undefined) => (isAbsent(cell) ? '' : textMarkdown(cellText(cell)));

type WriteRows = (lines: readonly string[]) => void;

/** Writes the header, laid out to suit the first rows, and returns the function that writes rows. */
function startTable(names: readonly string[], firstLines: readonly string[]): WriteRows {
  if (names.length === 0) return () => {};
  const firstRows = firstLines.slice(0, MEASURED_ROWS).map(readCells);
  const columns = names.map((name) => {
    const cells = firstRows.map((row) => row.get(name));
    const widest = Math.max(...cells.map((cell) => widthOf(cellMarkdown(cell))));
    return {
      name,
      width: Math.max(LEAST_WIDTH, widthOf(textMarkdown(name)), Math.min(MOST_PADDING, widest)),
      hasText: cells.some((cell) => !isAbsent(cell) && !isNumeric(cell)),
    };
  });
  const lineOf = (textOf: (column: (typeof columns)[number]) => string) =>
    `| ${columns.map((column) => (column.hasText ? alignLeft : alignRight)(textOf(column), column.width)).join(' | ')} |\n`;
  const rowLine = (row: Cells) => lineOf(({ name }) => cellMarkdown(row.get(name)));
  writeOut(lineOf(({ name }) => textMarkdown(name)));
  writeOut(lineOf(({ width, hasText }) => '-'.repeat(width - 1) + (hasText ? '-' : ':')));
  return (lines) => writeOut(lines.map((line) => rowLine(readCells(line))).join(''));
}

/**
 * Writes rows as they come. Each row must have no cells but those of `names` and `marks`. A table that ends before its
 * header is written leaves out the marks that no row has.
 */
export function streamingMarkdown(names: readonly string[], marks: readonly string[], isLive: boolean): Presenter {
  let held: string[] = [];
  let heldSince = 0;
  let writeRows: WriteRows | undefined;
  const flush = (shownMarks = marks) => {
    writeRows ??= startTable([...names, ...shownMarks], held);
    writeRows(held);
    held = [];
  };
  return {
    write(rows) {
      heldSince ||= Date.now();
      held = held.concat(linesOf(rows));
      if (writeRows || held.length >= MEASURED_ROWS) flush();
    },
    idle() {
      if (isLive && held.length > 0 && Date.now() - heldSince >= HOLD_MS) flush();
    },
    end: () => flush(marks.filter((mark) => held.some((line) => readCells(line).has(mark)))),
  };
}

/** Keeps the rows until the end, when the columns are known. `named` are the columns that come first. */
export function finalMarkdown(named: readonly string[] | undefined): Presenter {
  const chunks: Buffer[] = [];
  function* batches() {
    for (const chunk of chunks) yield linesOf(chunk);
  }
  return {
    write: (rows) => void chunks.push(Buffer.from(rows)),
    async end() {
      const table = streamingMarkdown(columnNames(batches, named), [], false);
      for (const chunk of chunks) {
        table.write(chunk);
        await written();
      }
      table.end();
    },
  };
}
