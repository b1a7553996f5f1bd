import stringWidth from 'fast-string-width';
import { counted } from '../../core/errors.js';

export const ELLIPSIS = '…';

const NOT_PLAIN_ASCII = /[^ -~]/;
// No real character has more UTF-16 units than this. The bound limits the work of cutting a huge text.
const UNITS_PER_COLUMN = 16;

let segmenter: Intl.Segmenter | undefined;

/** The terminal columns that a text takes. Colour takes none. */
export function widthOf(text: string): number {
  return NOT_PLAIN_ASCII.test(text) ? stringWidth(text) : text.length;
}

export function spaces(count: number): string {
  return ' '.repeat(Math.max(0, count));
}

export function alignLeft(text: string, width: number): string {
  return text + spaces(width - widthOf(text));
}

export function alignRight(text: string, width: number): string {
  return spaces(width - widthOf(text)) + text;
}

/** Uncoloured text in at most `width` columns, with an ellipsis for a lost end. */
export function cutEnd(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (width < 1) return '';
  if (!NOT_PLAIN_ASCII.test(text)) return text.slice(0, width - 1) + ELLIPSIS;
  return fitting(characters(text.slice(0, width * UNITS_PER_COLUMN)), width - 1).join('') + ELLIPSIS;
}

/** As `cutEnd`, for a text whose end says more than its start. */
export function cutStart(text: string, width: number): string {
  if (width < 1 || widthOf(text) <= width) return cutEnd(text, width);
  const backwards = characters(text.slice(-width * UNITS_PER_COLUMN)).reverse();
  const kept = fitting(backwards, width - 1).reverse();
  return ELLIPSIS + kept.join('');
}

function characters(text: string): string[] {
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function fitting(characters: readonly string[], width: number): string[] {
  let used = 0;
  return characters.filter((character) => {
    used += widthOf(character);
    return used <= width;
  });
}

/** As `counted`, with commas for a person: `1,200 more rows`. Messages have none, since scripts read them. */
export function countText(count: number, noun: string): string {
  return counted(count, noun).replace(/\B(?=(?:\d{3})+ )/g, ',');
}

/** Lines as one text, each ending in a newline and none in a space. */
export function joinLines(lines: readonly string[]): string {
  return lines.length === 0 ? '' : `${lines.map((line) => line.trimEnd()).join('\n')}\n`;
}
