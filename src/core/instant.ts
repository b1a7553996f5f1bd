import { COLON, DOT, UPPER_T, UPPER_Z, ZERO } from './ascii.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './calendar.js';
import { memoByInteger } from './memo.js';

/** A point in time. Readers fill one that the caller owns, so that reading a time allocates nothing. */
export class Instant {
  /** Whole epoch milliseconds, rounded down. */
  ms = 0;
  /** 0 to 999,999 nanoseconds beyond `ms`. */
  nanos = 0;
}

export const NANOS_PER_MS = 1_000_000;

const START_OF_YEAR_0 = -62_167_219_200_000;
const START_OF_YEAR_10000 = 253_402_300_800_000;

/** Whether epoch milliseconds lie in the years 0000 to 9999. NaN does not. */
export function isInTimeRange(ms: number): boolean {
  return ms >= START_OF_YEAR_0 && ms < START_OF_YEAR_10000;
}

/** Sets `into` to `ms` plus 0 to 1e9 nanoseconds, unless that is out of range. */
export function setInstant(into: Instant, ms: number, nanos: number): boolean {
  const carried = (nanos / NANOS_PER_MS) | 0;
  if (!isInTimeRange(ms + carried)) return false;
  into.ms = ms + carried;
  into.nanos = nanos - carried * NANOS_PER_MS;
  return true;
}

export function compareInstants(a: Instant, b: Instant): number {
  if (a.ms !== b.ms) return a.ms < b.ms ? -1 : 1;
  return Math.sign(a.nanos - b.nanos);
}

const dateText = memoByInteger((day) => new Date(day * DAY_MS).toISOString().split('T')[0]);

function digit(number: number, place: number): number {
  return ZERO + (((number / place) | 0) % 10);
}

/** `2027-01-03T10:00:00.000Z`, with six or nine digits of fraction only when the instant has them. */
export function formatInstant(ms: number, nanos = 0): string {
  const day = Math.floor(ms / DAY_MS);
  const time = (ms - day * DAY_MS) | 0;
  // biome-ignore format: one line for each field
  const text = dateText(day) + String.fromCharCode(
    UPPER_T, digit(time, 10 * HOUR_MS), digit(time, HOUR_MS),
    COLON, digit(time % HOUR_MS, 10 * MINUTE_MS), digit(time, MINUTE_MS),
    COLON, digit(time % MINUTE_MS, 10 * SECOND_MS), digit(time, SECOND_MS),
    DOT, digit(time, 100), digit(time, 10), digit(time, 1),
    UPPER_Z,
  );
  if (nanos === 0) return text;
  return `${text.slice(0, -1)}${String(NANOS_PER_MS + nanos).slice(1, nanos % 1000 === 0 ? 4 : 7)}Z`;
}
