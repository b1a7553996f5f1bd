// The sort keys of the commonest values, in the format of core/ranks.ts. JavaScript writes all others.

import { COLON, DOT, LOWER_CASE_BIT, MINUS, QUOTE, SLASH, SPACE, UPPER_T, UPPER_Z, ZERO } from '../../core/ascii';
import { ABOVE, BELOW, EXACTLY, KEY_END, RANK_NULL, RANK_NUMBER, RANK_TEXT, RANK_TIME } from '../../core/ranks';
import { copy, reserve, setEnd } from '../buffer';
import { byteAt, isDigit, sameButForDigits } from '../bytes';
import { longInteger } from '../json/numbers';
import { ASCII_STRING, ESCAPED_STRING, NULL, NUMBER, OTHER_SCALAR, SLOT_NUMBER } from '../layout';
import { slotKind, slotLength, slotStart } from '../slots';

const WEEKDAYS = memory.data<u32>([0x6e6f4d, 0x657554, 0x646557, 0x756854, 0x697246, 0x746153, 0x6e7553]);
// biome-ignore format: the shape of 0000-00-00T00:00:00
const TIME_SHAPE = memory.data<u8>([
  48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 84, 48, 48, 58, 48, 48, 58, 48, 48, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
]);
const DATE_BYTES: usize = 10;
const TIME_BYTES: usize = 19;
const LONGEST_FRACTION: usize = 9;
const DAYS_BEFORE_1970 = 719_469;

/** A bit for each letter, from `a`, that no number and no unit of time has: b, f, g, j, p, q, v, x and z. */
const TEXT_LETTERS: u32 = 0b10_1010_0001_1000_0010_0110_0010;

let isZoneUtc = false;

/** Says whether a time without an offset is in UTC. If not, JavaScript reads it. */
export function setZoneIsUtc(isUtc: bool): void {
  isZoneUtc = isUtc;
}

/** A double's bits, turned so that they compare as the doubles do. */
// @inline
export function orderedBits(number: f64): u64 {
  // Adding zero turns -0 into 0.
  const bits = reinterpret<i64>(number + 0.0);
  return u64(bits ^ ((bits >> 63) | (i64(1) << 63)));
}

// @inline
function writeRanked(to: usize, rank: i32, number: f64): usize {
  store<u8>(to, rank);
  store<u64>(to, bswap<u64>(orderedBits(number)), 1);
  return to + 9;
}

// @inline
function invert(p: usize, end: usize): void {
  for (; p < end; p += 16) v128.store(p, v128.not(v128.load(p)));
}

/** Gives false, having written nothing, for any other value. */
// @inline
export function appendPlainSortKey(buffer: usize, slot: usize, descending: bool): bool {
  const kind = slotKind(slot);
  const to = reserve(buffer, slotLength(slot) + 32);
  let end: usize = 0;
  if (kind === NUMBER) {
    end = writeRanked(to, RANK_NUMBER, load<f64>(slot, SLOT_NUMBER)) + 1;
    store<u8>(end - 1, EXACTLY);
  } else if (kind <= NULL) {
    store<u8>(to, RANK_NULL);
    setEnd(buffer, to + 1);
    return true;
  } else if (kind === OTHER_SCALAR) end = writeLongInteger(to, slot);
  else if (kind >= ASCII_STRING && kind !== ESCAPED_STRING) end = writeString(to, slot);
  if (!end) return false;
  if (descending) invert(to, end);
  setEnd(buffer, end);
  return true;
}

/** Whether a string is surely no number, time or duration. */
// @inline
export function sortsAsText(slot: usize): bool {
  const start = slotStart(slot) + 1;
  const first = byteAt(start);
  if (slotKind(slot) === ESCAPED_STRING || first === QUOTE || first === MINUS || first === DOT) return false;
  if (isDigit(first)) return isSurelyText(start, slotLength(slot) - 2);
  const opening = i32x4.splat(load<u32>(start) & 0xffffff);
  return !v128.any_true(v128.or(i32x4.eq(opening, v128.load(WEEKDAYS)), i32x4.eq(opening, v128.load(WEEKDAYS, 12))));
}

function writeString(to: usize, slot: usize): usize {
  const start = slotStart(slot) + 1;
  const length = slotLength(slot) - 2;
  if (!sortsAsText(slot)) return isDigit(byteAt(start)) ? writeUtcTime(to, start, length) : 0;
  store<u8>(to, RANK_TEXT);
  store<u8>(copy(to + 1, start, length), KEY_END);
  return to + length + 2;
}

// @inline
function twoDigits(p: usize): i32 {
  return (byteAt(p) - ZERO) * 10 + byteAt(p + 1) - ZERO;
}

/** For a string that starts with a digit, such as an id or an address: whether it is no number, time or duration. */
function isSurelyText(p: usize, length: usize): bool {
  const separator = byteAt(p + 4);
  if (byteAt(p + 8) === UPPER_T || ((separator === MINUS || separator === SLASH) && byteAt(p + 7) === separator))
    return false;
  let letters: u32 = 0;
  let dots = 0;
  for (const end = p + length; p < end; p++) {
    const c = byteAt(p);
    if (c === COLON) return false;
    const letter = u32((c | LOWER_CASE_BIT) - 0x61);
    letters |= u32(letter < 26) << letter;
    dots += i32(c === DOT);
  }
  return (letters & TEXT_LETTERS) !== 0 || (dots > 1 && isDigit(byteAt(p - 1)));
}

/** Only `yyyy-MM-dd[THH:mm:ss[.fraction][Z]]`. February's last days are left to JavaScript's calendar. */
function writeUtcTime(to: usize, p: usize, length: usize): usize {
  const hasClock = length !== DATE_BYTES;
  if (hasClock && byteAt(p + length - 1) === UPPER_Z) length--;
  else if (!isZoneUtc) return 0;
  if (!sameButForDigits(p, TIME_SHAPE, DATE_BYTES)) return 0;
  if (hasClock) {
    const separator = byteAt(p + DATE_BYTES);
    if (length < TIME_BYTES || (separator !== UPPER_T && separator !== SPACE)) return 0;
    if (!sameButForDigits(p + DATE_BYTES + 1, TIME_SHAPE + DATE_BYTES + 1, TIME_BYTES - DATE_BYTES - 1)) return 0;
  }
  let nanos = 0;
  if (length > TIME_BYTES) {
    if (byteAt(p + TIME_BYTES) !== DOT || length - TIME_BYTES - 2 >= LONGEST_FRACTION) return 0;
    for (let at = TIME_BYTES + 1; at <= TIME_BYTES + LONGEST_FRACTION; at++) {
      const c = at < length ? byteAt(p + at) : ZERO;
      if (!isDigit(c)) return 0;
      nanos = nanos * 10 + c - ZERO;
    }
  }
  const month = twoDigits(p + 5);
  const day = twoDigits(p + 8);
  const hour = hasClock ? twoDigits(p + 11) : 0;
  const minute = hasClock ? twoDigits(p + 14) : 0;
  const second = hasClock ? twoDigits(p + 17) : 0;
  // Years start in March here, which puts the leap day last.
  const year = twoDigits(p) * 100 + twoDigits(p + 2) - i32(month < 3);
  const lastDay = month === 2 ? 28 : 30 + ((month + (month >> 3)) & 1);
  if (year < 0 || u32(month - 1) > 11 || day < 1 || day > lastDay || hour > 23 || minute > 59 || second > 59) return 0;
  const daysBeforeYear = year * 365 + year / 4 - year / 100 + year / 400;
  const days = daysBeforeYear + (153 * ((month + 9) % 12) + 2) / 5 + day - DAYS_BEFORE_1970;
  const ms = f64(days) * 86_400_000 + f64(((hour * 60 + minute) * 60 + second) * 1000 + nanos / 1_000_000);
  store<u32>(writeRanked(to, RANK_TIME, ms), bswap<u32>(nanos % 1_000_000));
  return to + 13;
}

/** An integer of 64 bits: its nearest double, and the hex digits of its distance from that. */
function writeLongInteger(to: usize, slot: usize): usize {
  const integer = longInteger(slotStart(slot), slotStart(slot) + slotLength(slot));
  if (!integer || abs(f64(integer)) >= f64(i64.MAX_VALUE)) return 0;
  const rest = i32(integer - i64(f64(integer)));
  const side = writeRanked(to, RANK_NUMBER, f64(integer));
  store<u8>(side, rest < 0 ? BELOW : rest > 0 ? ABOVE : EXACTLY);
  if (!rest) return side + 1;
  const digits = (35 - clz(abs(rest))) >> 2;
  store<u32>(side, bswap<u32>(digits), 1);
  for (let i = 0; i < digits; i++) {
    const digit = (abs(rest) >> ((digits - 1 - i) << 2)) & 15;
    store<u8>(side + i, digit + (digit < 10 ? ZERO : 0x57), 5);
  }
  if (rest < 0) invert(side + 1, side + 5 + digits);
  return side + 5 + digits;
}
