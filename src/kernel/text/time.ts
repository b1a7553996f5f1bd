import { COLON, DOT, MINUS, UPPER_T, UPPER_Z } from '../../core/ascii';
import { reserve } from '../buffer';
import { ASCII_STRING } from '../layout';
import { digitBytes, ZEROS } from '../write/decimal';
import { asText, emptiedBuffer } from './texts';

const DAY_MS: u64 = 86_400_000;
/** Days are counted from 1 March of the year -400, so that none is negative and a leap day ends its year. */
const DAYS_BEFORE_1970: u64 = 865_565;
const DAYS_IN_400_YEARS: u32 = 146_097;
const DAYS_IN_4_YEARS: u32 = 1461;
const DAYS_IN_5_MONTHS: u32 = 153;
const LONGEST_TIME: usize = 32;

/** What `formatInstant` gives, for the years 0 to 9999. */
export function instantText(site: usize, ms: f64, nanos: u32): usize {
  const sinceStart = u64(i64(ms)) + DAYS_BEFORE_1970 * DAY_MS;
  const time = u32(sinceStart % DAY_MS);
  const date = digitBytes(dateNumber(u32(sinceStart / DAY_MS))) | ZEROS;
  const clock = digitBytes((time / 3_600_000) * 10_000 + ((time / 60_000) % 60) * 100 + ((time / 1000) % 60)) | ZEROS;
  const to = reserve(emptiedBuffer(site), LONGEST_TIME);
  store<u32>(to, u32(date));
  writePair(to + 4, MINUS, date >> 32);
  writePair(to + 7, MINUS, date >> 48);
  writePair(to + 10, UPPER_T, clock >> 16);
  writePair(to + 13, COLON, clock >> 32);
  writePair(to + 16, COLON, clock >> 48);
  store<u8>(to, DOT, 19);
  store<u64>(to, (digitBytes(time % 1000) | ZEROS) >> 40, 20);
  if (nanos) store<u64>(to, (digitBytes(nanos) | ZEROS) >> 16, 23);
  const zone = to + (!nanos ? 23 : nanos % 1000 ? 29 : 26);
  store<u8>(zone, UPPER_Z);
  return asText(site, ASCII_STRING, to, zone + 1);
}

const END_OF_YEAR_9999: f64 = 253_402_300_800_000;

/** Of whole epoch milliseconds, whatever their size. */
export function millisecondsText(site: usize, ms: f64): usize {
  return ms >= 0 && ms < END_OF_YEAR_9999 ? instantText(site, ms, 0) : 0;
}

// @inline
function writePair(to: usize, before: i32, digits: u64): void {
  store<u8>(to, before);
  store<u16>(to, u16(digits), 1);
}

/** The date as the number yyyymmdd. Each unit is found by dividing by its mean length. */
function dateNumber(day: u32): u32 {
  const century = (4 * day + 3) / DAYS_IN_400_YEARS;
  const quarterDays = ((4 * day + 3) % DAYS_IN_400_YEARS) | 3;
  const fifthDays = 5 * ((quarterDays % DAYS_IN_4_YEARS) / 4) + 2;
  const fromMarch = fifthDays / DAYS_IN_5_MONTHS;
  const year = 100 * century + quarterDays / DAYS_IN_4_YEARS - 400 + u32(fromMarch >= 10);
  return year * 10_000 + (((fromMarch + 2) % 12) + 1) * 100 + (fifthDays % DAYS_IN_5_MONTHS) / 5 + 1;
}
