// Reads the commonest spelling of a time, `yyyy-MM-dd[THH:mm:ss[.fraction][Z or +HH:mm]]`, from the input's bytes.

import { COLON, DOT, MINUS, PLUS, SPACE, UPPER_T, UPPER_Z, ZERO } from '../../core/ascii';
import { byteAt, isDigit, sameButForDigits } from '../bytes';
import { digitsEnd, withDigits } from '../json/numbers';
import { slotLength, slotStart } from '../slots';

// biome-ignore format: the shape of 0000-00-00T00:00
const SHAPE = memory.data<u8>([48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 84, 48, 48, 58, 48, 48, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
const NANOS_BY_DIGITS = memory.data<u32>([0, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1]);
const DATE_BYTES: usize = 10;
const MINUTE_BYTES: usize = 16;
const SECOND_BYTES: usize = 19;
const CLOCK_BYTES: usize = 5;
const LONGEST_FRACTION: usize = 9;
const DAYS_BEFORE_1970 = 719_469;

let isZoneUtc = false;

/** A log's times mostly share their minute: its text, and its epoch milliseconds. */
const lastMinute = memory.data(16, 16);
let lastMinuteMs: f64 = NaN;

/** Says whether a time without an offset is in UTC. If not, JavaScript reads it. */
export function setZoneIsUtc(isUtc: bool): void {
  isZoneUtc = isUtc;
}

// @inline
function twoDigits(p: usize): i32 {
  return (byteAt(p) - ZERO) * 10 + byteAt(p + 1) - ZERO;
}

/** February's last days and the first and last years, which an offset could leave, go to JavaScript's calendar. */
function dateMs(p: usize): f64 {
  if (!sameButForDigits(p, SHAPE, DATE_BYTES)) return NaN;
  const month = twoDigits(p + 5);
  const day = twoDigits(p + 8);
  // Years start in March here, which puts the leap day last.
  const year = twoDigits(p) * 100 + twoDigits(p + 2) - i32(month < 3);
  const lastDay = month === 2 ? 28 : 30 + ((month + (month >> 3)) & 1);
  if (year < 1 || year > 9998 || u32(month - 1) > 11 || day < 1 || day > lastDay) return NaN;
  const daysBeforeYear = year * 365 + year / 4 - year / 100 + year / 400;
  return f64(daysBeforeYear + (153 * ((month + 9) % 12) + 2) / 5 + day - DAYS_BEFORE_1970) * 86_400_000;
}

/** Of `HH:mm`. */
function clockMs(p: usize): f64 {
  if (!sameButForDigits(p, SHAPE + DATE_BYTES + 1, CLOCK_BYTES) || twoDigits(p) > 23 || twoDigits(p + 3) > 59)
    return NaN;
  return f64((twoDigits(p) * 60 + twoDigits(p + 3)) * 60_000);
}

// @inline
function offsetMs(p: usize, end: usize): f64 {
  if (p === end) return isZoneUtc ? 0 : NaN;
  if (p + 1 === end) return byteAt(p) === UPPER_Z ? 0 : NaN;
  if (p + 1 + CLOCK_BYTES !== end) return NaN;
  return byteAt(p) === PLUS ? clockMs(p + 1) : byteAt(p) === MINUS ? -clockMs(p + 1) : NaN;
}

/** The whole epoch milliseconds of a string without escapes, or NaN. The word at `nanosAt` gets the rest. */
export function plainTime(slot: usize, nanosAt: usize): f64 {
  const start = slotStart(slot) + 1;
  const end = start + slotLength(slot) - 2;
  store<u32>(nanosAt, 0);
  if (end - start < SECOND_BYTES) return end - start === DATE_BYTES && isZoneUtc ? dateMs(start) : NaN;
  if (v128.any_true(v128.xor(v128.load(start), v128.load(lastMinute)))) {
    const separator = byteAt(start + DATE_BYTES);
    if (separator !== UPPER_T && separator !== SPACE) return NaN;
    v128.store(lastMinute, v128.load(start));
    lastMinuteMs = dateMs(start) + clockMs(start + DATE_BYTES + 1);
  }
  let p = start + MINUTE_BYTES;
  if (byteAt(p) !== COLON || u32(byteAt(p + 1) - ZERO) > 5 || !isDigit(byteAt(p + 2))) return NaN;
  let ms = twoDigits(p + 1) * 1000;
  p += 3;
  if (byteAt(p) === DOT) {
    const digits = digitsEnd(++p) - p;
    if (digits - 1 >= LONGEST_FRACTION) return NaN;
    const nanos = u32(withDigits(0, p, p + digits)) * load<u32>(NANOS_BY_DIGITS + (digits << 2));
    ms += nanos / 1_000_000;
    store<u32>(nanosAt, nanos % 1_000_000);
    p += digits;
  }
  return lastMinuteMs + f64(ms) - offsetMs(p, end);
}
