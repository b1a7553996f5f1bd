import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/calendar.js';
import { didYouMean } from '../../core/errors.js';
import { lazyModule } from '../../core/lazy.js';
import { memoByInteger } from '../../core/memo.js';
import { Refusal } from './arguments.js';

/** How many ms a zone's clock is ahead of UTC at an epoch ms. Their sum, the clock's reading, is a "wall" time. */
export type Zone = (ms: number) => number;

export const UTC: Zone = () => 0;

const FIXED_OFFSET = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/;
const tz = lazyModule<typeof import('@date-fns/tz/tzOffset')>('@date-fns/tz/tzOffset');

/** An IANA name, or an offset such as `+09:00`. */
export function readZone(name: string): Zone | Refusal {
  if (/^(?:UTC|GMT|Z)$/i.test(name)) return UTC;
  const fixed = FIXED_OFFSET.exec(name);
  if (fixed) {
    const size = Number(fixed[2]) * HOUR_MS + Number(fixed[3] ?? 0) * MINUTE_MS;
    const offset = fixed[1] === '+' ? size : 0 - size;
    return () => offset;
  }
  try {
    return namedZone(new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const nearest = didYouMean(name, Intl.supportedValuesOf('timeZone'));
    return new Refusal(`unknown time zone '${name}'`, nearest ?? "write it like 'Europe/Paris', 'UTC' or '+09:00'");
  }
}

/** Asking Intl takes microseconds, so each day is asked about once. No zone changes its offset twice in a day. */
function namedZone(name: string): Zone {
  const ask: Zone = (ms) => Math.round(tz().tzOffset(name, new Date(ms)) * 60) * SECOND_MS + 0;
  const offsetsOfDay = memoByInteger((day) => {
    const start = day * DAY_MS;
    const end = start + DAY_MS;
    const before = ask(start);
    const after = ask(end);
    return { before, after, change: before === after ? end : changeBetween(ask, start, end) };
  });
  return (ms) => {
    const day = offsetsOfDay(Math.floor(ms / DAY_MS));
    return ms < day.change ? day.before : day.after;
  };
}

/** The first ms after `start` that has another offset, given that `end` has one. */
function changeBetween(zone: Zone, start: number, end: number): number {
  const before = zone(start);
  let [low, high] = [start, end];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (zone(middle) === before) low = middle;
    else high = middle;
  }
  return high;
}

/** The instant of a wall time. As with Date, a repeated one is its first, and a skipped one moves on by the gap. */
export function instantOfWall(zone: Zone, wall: number): number {
  const before = zone(wall - DAY_MS);
  if (zone(wall - before) === before) return wall - before;
  const after = zone(wall + DAY_MS);
  return zone(wall - after) === after ? wall - after : wall - before;
}

/** The first instant at which the clock has reached a wall time, even one that it skips. */
export function firstInstantFrom(zone: Zone, wall: number): number {
  const ms = instantOfWall(zone, wall);
  const gap = ms + zone(ms) - wall;
  return gap === 0 ? ms : changeBetween(zone, ms - gap, ms);
}
