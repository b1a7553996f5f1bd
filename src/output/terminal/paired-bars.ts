// `--contrast` on a screen: each difference with a bar for the matching events, and one for the others.

import type { ChalkInstance } from 'chalk';
import { EIGHTHS, FULL_BLOCK } from './bars.js';
import { readCells, shownText } from './cells.js';
import { alignLeft, alignRight, cutEnd, cutStart, joinLines, widthOf } from './text.js';

const DEFAULT_WIDTH = 80;
const LONGEST_BAR = 50;
const LABEL_WIDTH = '  matching '.length;
const PERCENT_WIDTH = '<0.01% '.length;

export function renderPairedBars(lines: readonly string[], options: { chalk: ChalkInstance; width?: number }): string {
  if (lines.length === 0) return '';
  const { chalk, width = DEFAULT_WIDTH } = options;
  const rows = lines.map((line) => {
    const cells = readCells(line);
    return (column: string) => shownText(cells.get(column) ?? '""');
  });
  const countOf = (text: (column: string) => string, name: string) => (text('estimated') ? '~' : '') + text(name);
  const countWidth = Math.max(
    ...rows.flatMap((text) => [countOf(text, 'matching').length, countOf(text, 'other').length]),
  );
  const barWidth = Math.max(1, Math.min(LONGEST_BAR, width - LABEL_WIDTH - PERCENT_WIDTH - countWidth - 2));
  return joinLines(
    rows.flatMap((text) => {
      const side = (name: string, paint: (bar: string) => string) => {
        const percent = Number(text(`${name}_percent`));
        const eighths = Math.max(Math.sign(percent), Math.round((8 * barWidth * percent) / 100));
        const bar = alignLeft(FULL_BLOCK.repeat(eighths >> 3) + EIGHTHS[eighths % 8], barWidth);
        const share = alignRight(percent > 0 && percent < 0.01 ? '<0.01% ' : `${percent}% `, PERCENT_WIDTH);
        const count = chalk.dim(alignRight(countOf(text, name), countWidth));
        return `${alignLeft(`  ${name}`, LABEL_WIDTH)}${share}${paint(bar)} ${count}`;
      };
      const value = text('value') || '""';
      const field = cutStart(text('field'), Math.max(width >> 1, width - widthOf(value) - 2));
      const title = `${chalk.cyan(field)}  ${chalk.bold(cutEnd(value, width - widthOf(field) - 2))}`;
      return [title, side('matching', chalk.red), side('other', chalk.blue)];
    }),
  );
}
