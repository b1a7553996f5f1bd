import { DAY_MS, HOUR_MS, MINUTE_MS, MONTH_NAMES, SECOND_MS } from '../../core/calendar.js';
import { memoByInteger, memoByKey } from '../../core/memo.js';
import type { Zone } from '../../core/zone.js';
import { Refusal } from './arguments.js';
import { formatWall } from './date-fns.js';
import { type PatternPart, readTimePattern } from './time-pattern.js';
import { textByWallSpan } from './wall-spans.js';

type Writer = (wall: number) => string;

/** A part of the output, which stays the same for `span` ms of wall time. */
interface Field {
  readonly span: number;
  writerAt(offset: number): Writer;
}

/** Gives, for a zone, the function that writes epoch ms. */
export type TimeFormat = (zone: Zone) => (ms: number) => string | null;

/** The commonest date tokens are written here, which spares most queries the loading of date-fns. */
const DATE_TOKENS = new Map<string, (date: Date) => string>([
  ['yyyy', (date) => padded(date.getUTCFullYear() > 0 ? date.getUTCFullYear() : 1 - date.getUTCFullYear(), 4)],
  ['MMM', (date) => MONTH_NAMES[date.getUTCMonth()]],
  ['MM', (date) => padded(date.getUTCMonth() + 1, 2)],
  ['dd', (date) => padded(date.getUTCDate(), 2)],
]);

/** For each letter of the clock, its unit and how many of them make the next. */
const CLOCK_LETTERS = new Map<string, readonly [unit: number, count: number]>([
  ['H', [HOUR_MS, 24]],
  ['m', [MINUTE_MS, 60]],
  ['s', [SECOND_MS, 60]],
]);

export function readTimeFormat(pattern: string): TimeFormat | Refusal {
  const parts = readTimePattern(pattern);
  if (parts instanceof Refusal) return parts;
  const fields = parts.map(fieldOf);
  const span = fields.reduce((shortest, field) => Math.min(shortest, field.span), DAY_MS);
  return memoByKey((zone: Zone) => {
    const writerAt = memoByKey((offset: number) => joined(fields, offset));
    return textByWallSpan(zone, span, 0, (wall, offset) => writerAt(offset)(wall));
  });
}

/** Writes all the fields. Those before the first that changes within the hour are written once for each hour. */
function joined(fields: readonly Field[], offset: number): Writer {
  const writers = fields.map((field) => field.writerAt(offset));
  const firstQuick = fields.findIndex((field) => field.span < HOUR_MS);
  const rest = firstQuick < 0 ? [] : writers.splice(firstQuick);
  const head = oncePer(HOUR_MS, (wall) => writers.map((write) => write(wall)).join(''));
  return (wall) => {
    let text = head(wall);
    for (const write of rest) text += write(wall);
    return text;
  };
}

function fieldOf({ isToken, text }: PatternPart): Field {
  if (!isToken) return { span: DAY_MS, writerAt: () => () => text };
  const writeDate = DATE_TOKENS.get(text);
  if (writeDate) return { span: DAY_MS, writerAt: () => oncePer(DAY_MS, (wall) => writeDate(new Date(wall))) };
  const clock = text.endsWith('o') ? undefined : CLOCK_LETTERS.get(text[0]);
  if (clock) return cyclicField(clock[0], clock[1], (count) => padded(count, text.length));
  if (text[0] === 'S')
    return cyclicField(1, 1000, (ms) => padded(ms, 3).padEnd(text.length, '0').slice(0, text.length));
  if (text[0] === 't' || text[0] === 'T') return epochField(text[0] === 't' ? SECOND_MS : 1, text.length);
  const span = spanOfToken(text);
  return { span, writerAt: (offset) => oncePer(span, (wall) => formatWall(wall, offset, text)) };
}

function spanOfToken(token: string): number {
  if (/[sp]/.test(token)) return SECOND_MS;
  if (token[0] === 'm') return MINUTE_MS;
  return /[abBhHkK]/.test(token) ? HOUR_MS : DAY_MS;
}

function cyclicField(unit: number, count: number, spell: (units: number) => string): Field {
  const texts = Array.from({ length: count }, (_, units) => spell(units));
  const write: Writer = (wall) => {
    const units = Math.floor(wall / unit);
    return texts[units - Math.floor(units / count) * count];
  };
  return { span: unit, writerAt: () => write };
}

function epochField(unit: number, width: number): Field {
  return { span: 1, writerAt: (offset) => (wall) => padded(Math.trunc((wall - offset) / unit), width) };
}

function oncePer(span: number, write: Writer): Writer {
  const textOfSpan = memoByInteger((index) => write(index * span));
  return (wall) => textOfSpan(Math.floor(wall / span));
}

function padded(number: number, width: number): string {
  return (number < 0 ? '-' : '') + String(Math.abs(number)).padStart(width, '0');
}
