import { LAST_ASCII } from '../core/ascii.js';
import { sortedKeys, textOf } from '../core/json.js';
import { type Numeric, spelledNumber, toNumber } from '../core/number.js';
import { compareInstants, Instant, readIsoTime } from '../core/time.js';
import { isList, isNull, isObject, member, type Value } from '../core/value.js';

const leftInstant = new Instant();
const rightInstant = new Instant();

/** The `==` operator. */
export function equals(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (isNull(a) || isNull(b)) return isNull(a) && isNull(b);
  if (typeof a === 'object') return sameStructure(a, b);
  return (typeof a !== 'string' || typeof b !== 'string') && order(a, b) === 0;
}

function sameStructure(a: Value, b: Value): boolean {
  if (isList(a)) return isList(b) && a.length === b.length && a.every((element, i) => sameStructure(element, b[i]));
  if (a instanceof Date || b instanceof Date) return textOf(a) === textOf(b);
  if (!isObject(a)) return (typeof a === 'string') === (typeof b === 'string') && equals(a, b);
  if (!isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && sameStructure(a[key], member(b, key)))
  );
}

/** The sign that `<` and `>` test. NaN, which fails every test, when the two cannot be ordered. */
export function order(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') {
    if (readIsoTime(a, leftInstant) && readIsoTime(b, rightInstant)) return compareInstants(leftInstant, rightInstant);
    return compareText(a, b);
  }
  const left = toNumber(a);
  const right = left === null ? null : toNumber(b);
  return left === null || right === null ? Number.NaN : compareNumbers(left, right);
}

function compareNumbers(a: Numeric, b: Numeric): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** By code point. JavaScript's own `<` goes by UTF-16 unit, which puts emoji before U+E000. */
function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a.charCodeAt(i) === b.charCodeAt(i)) continue;
    const from =
      i > 0 && isHighSurrogate(a.charCodeAt(i - 1)) && a.codePointAt(i - 1) !== b.codePointAt(i - 1) ? i - 1 : i;
    return (a.codePointAt(from) ?? 0) - (b.codePointAt(from) ?? 0);
  }
  return a.length - b.length;
}

function isHighSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xd800;
}

/** The classes of values, in the order that `order by` gives them. */
export const Rank = { boolean: 1, number: 2, time: 3, text: 4, list: 5, object: 6, null: 7 } as const;

export function rankOf(value: Value): number {
  if (typeof value === 'number' || typeof value === 'bigint') return Rank.number;
  if (typeof value === 'string') {
    if (readIsoTime(value, leftInstant)) return Rank.time;
    return spelledNumber(value) === null ? Rank.text : Rank.number;
  }
  if (typeof value === 'boolean') return Rank.boolean;
  if (isNull(value)) return Rank.null;
  return isList(value) ? Rank.list : Rank.object;
}

const BEYOND_NUMBERS = 2 ** 60;
const BEYOND_TIMES = 2 ** 61;
const PLACE_CHARACTERS = 7;

/** A rough place in the total order: of two values, one with a lower place comes first. Equal places say nothing. */
export function placeOf(value: Value): number {
  if (typeof value === 'number' && Math.abs(value) < BEYOND_NUMBERS) return value;
  const rank = rankOf(value);
  if (rank === Rank.number) return Math.max(-BEYOND_NUMBERS, Math.min(Number(toNumber(value)), BEYOND_NUMBERS));
  if (rank === Rank.time) return 1.5 * BEYOND_NUMBERS + 256 * leftInstant.ms;
  if (rank !== Rank.text) return rank === Rank.boolean ? -Infinity : Infinity;
  return BEYOND_TIMES + 512 * leadingCharacters(String(value));
}

/** Seven bits for each of a text's first characters. Any beyond ASCII counts as the greatest, as do all after it. */
function leadingCharacters(text: string): number {
  let number = 0;
  let isBeyond = false;
  for (let i = 0; i < PLACE_CHARACTERS; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 0;
    isBeyond ||= code > LAST_ASCII;
    number = number * (LAST_ASCII + 1) + (isBeyond ? LAST_ASCII : code);
  }
  return number;
}

/** The total order of `order by`, `min` and `max`. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  const rank = rankOf(a);
  const difference = rank - rankOf(b);
  if (difference !== 0 || rank === Rank.null) return difference;
  if (rank === Rank.boolean) return Number(a) - Number(b);
  if (rank === Rank.number) return compareNumbers(toNumber(a) ?? 0, toNumber(b) ?? 0);
  if (typeof a === 'string') return order(a, b);
  const [left, right] = [partsInOrder(a), partsInOrder(b)];
  for (let i = 0; i < left.length && i < right.length; i++) {
    const sign = compareValues(left[i], right[i]);
    if (sign !== 0) return sign;
  }
  return left.length - right.length;
}

/** What a list or an object is ordered by: its elements, or its sorted keys, each followed by its value. */
export function partsInOrder(value: Value): readonly Value[] {
  if (isObject(value)) return sortedKeys(value).flatMap((key) => [key, value[key]]);
  return isList(value) ? value : [];
}
