// A quick reader for patterns made of the commonest tokens. It vouches only for text in the plainest spelling, where
// it gives what date-fns gives; for any other it gives NaN, and date-fns decides.
import { COLON, MINUS, PLUS, UPPER_Z, ZERO } from '../../core/ascii.js';
import { DAY_MS, epochDay, HOUR_MS, MINUTE_MS, monthAt, SECOND_MS } from '../../core/calendar.js';
import type { PatternPart } from './time-pattern.js';

/** Reads one part at `at` into `fields`, and gives the place after it, or NO_FIT. */
type Step = (text: string, at: number, fields: Int32Array) => number;

const NO_FIT = -1;
const [YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MILLISECOND, OFFSET, HALF_DAY, WEEKDAY] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

const TWO_DIGIT_FIELDS = new Map([
  ['M', { field: MONTH, most: 12 }],
  ['d', { field: DAY, most: 31 }],
  ['H', { field: HOUR, most: 23 }],
  ['m', { field: MINUTE, most: 59 }],
  ['s', { field: SECOND, most: 59 }],
]);

/** A reader that gives what `parseWall` gives, or NaN; undefined if the pattern is not a simple one. */
export function timeScanner(
  parts: readonly PatternPart[],
  defaultYear: number,
): ((text: string) => number) | undefined {
  const steps: Step[] = [];
  const filled = new Set<number>();
  for (const { isToken, text } of parts) {
    const token = isToken ? tokenStep(text) : undefined;
    if (isToken && (token === undefined || filled.has(token.field))) return undefined;
    if (token) filled.add(token.field);
    steps.push(token?.step ?? literalStep(text));
  }
  const isTwelveHour = parts.some(({ isToken, text }) => isToken && text[0] === 'h');
  if (!filled.has(MONTH) || !filled.has(DAY) || isTwelveHour !== filled.has(HALF_DAY)) return undefined;
  const fields = new Int32Array(WEEKDAY);
  fields[YEAR] = defaultYear;
  return (text) => {
    let at = 0;
    for (let index = 0; index < steps.length && at !== NO_FIT; index++) at = steps[index](text, at, fields);
    if (at !== text.length || fields[YEAR] === 0) return Number.NaN;
    const hour = fields[HOUR] + 12 * fields[HALF_DAY];
    const time = hour * HOUR_MS + fields[MINUTE] * MINUTE_MS + fields[SECOND] * SECOND_MS + fields[MILLISECOND];
    return epochDay(fields[YEAR], fields[MONTH], fields[DAY]) * DAY_MS + time - fields[OFFSET];
  };
}

function tokenStep(token: string): { readonly field: number; readonly step: Step } | undefined {
  if (token === 'yyyy') return { field: YEAR, step: numberStep(YEAR, 4, 4, 9999) };
  if (token === 'MMM') return { field: MONTH, step: monthNameStep };
  if (token === 'h' || token === 'hh') return { field: HOUR, step: twelveHourStep(token.length) };
  if (token === 'a') return { field: HALF_DAY, step: halfDayStep };
  if (token === 'EEE') return { field: WEEKDAY, step: weekdayStep };
  if (/^S{1,9}$/.test(token)) return { field: MILLISECOND, step: fractionStep(token.length) };
  if (/^[Xx]{1,3}$/.test(token)) return { field: OFFSET, step: offsetStep(token[0] === 'X', token.length === 3) };
  const known = /^(.)\1?$/.test(token) ? TWO_DIGIT_FIELDS.get(token[0]) : undefined;
  return known && { field: known.field, step: numberStep(known.field, token.length, 2, known.most) };
}

function literalStep(literal: string): Step {
  if (literal.length !== 1) return (text, at) => (text.startsWith(literal, at) ? at + literal.length : NO_FIT);
  const code = literal.charCodeAt(0);
  return (text, at) => (at < text.length && text.charCodeAt(at) === code ? at + 1 : NO_FIT);
}

function numberStep(field: number, fewestDigits: number, mostDigits: number, most: number): Step {
  return (text, at, fields) => {
    let width = mostDigits;
    let number = digitsAt(text, at, width);
    while (number === NO_FIT && width > fewestDigits) number = digitsAt(text, at, --width);
    fields[field] = number;
    return number === NO_FIT || number > most ? NO_FIT : at + width;
  };
}

function twelveHourStep(fewestDigits: number): Step {
  const readHour = numberStep(HOUR, fewestDigits, 2, 12);
  return (text, at, fields) => {
    const next = readHour(text, at, fields);
    if (fields[HOUR] === 0) return NO_FIT;
    fields[HOUR] %= 12;
    return next;
  };
}

function halfDayStep(text: string, at: number, fields: Int32Array): number {
  fields[HALF_DAY] = text.startsWith('PM', at) ? 1 : 0;
  return fields[HALF_DAY] === 1 || text.startsWith('AM', at) ? at + 2 : NO_FIT;
}

function fractionStep(width: number): Step {
  const unitsPerSecond = 10 ** width;
  return (text, at, fields) => {
    const units = digitsAt(text, at, width);
    fields[MILLISECOND] = (units * SECOND_MS) / unitsPerSecond;
    return units === NO_FIT ? NO_FIT : at + width;
  };
}

function monthNameStep(text: string, at: number, fields: Int32Array): number {
  fields[MONTH] = monthAt(text, at);
  return fields[MONTH] === 0 ? NO_FIT : at + 3;
}

/** Beside a day of the month, date-fns reads the weekday and ignores it. */
function weekdayStep(text: string, at: number): number {
  return WEEKDAYS.includes(text.slice(at, at + 3)) ? at + 3 : NO_FIT;
}

function offsetStep(allowsZ: boolean, hasColon: boolean): Step {
  const width = hasColon ? '+HH:mm'.length : '+HHmm'.length;
  return (text, at, fields) => {
    const sign = text.charCodeAt(at);
    fields[OFFSET] = 0;
    if (allowsZ && sign === UPPER_Z) return at + 1;
    if ((sign !== PLUS && sign !== MINUS) || (hasColon && text.charCodeAt(at + 3) !== COLON)) return NO_FIT;
    const hours = digitsAt(text, at + 1, 2);
    const minutes = digitsAt(text, at + width - 2, 2);
    fields[OFFSET] = (sign === PLUS ? 1 : -1) * (hours * HOUR_MS + minutes * MINUTE_MS);
    return hours === NO_FIT || minutes === NO_FIT ? NO_FIT : at + width;
  };
}

function digitsAt(text: string, start: number, width: number): number {
  if (start + width > text.length) return NO_FIT;
  let number = 0;
  for (let at = start; at < start + width; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit >>> 0 > 9) return NO_FIT;
    number = number * 10 + digit;
  }
  return number;
}
