// The options that pick and order the input's events before the query sees them, for the command and the library.

import { DAY_MS } from '../core/calendar.js';
import { parseDuration } from '../core/duration.js';
import { UsageError } from '../core/errors.js';
import { compareInstants, formatInstant, Instant, setInstant } from '../core/instant.js';
import { inZones, type QueryZones, type ZoneOptions, zonesOf } from '../core/query-zones.js';
import { readTime } from '../core/time.js';
import { instantOfWall } from '../core/zone.js';
import type { ResolvedEventOptions } from '../plan/event-options.js';

/** A time, or how long ago that was, such as `15m`. A number is an epoch. */
type Moment = string | number | Date;

export interface EventOptions extends ZoneOptions {
  readonly since?: Moment;
  readonly until?: Moment;
  readonly sort?: boolean;
  readonly before?: number;
  readonly after?: number;
  readonly follow?: boolean;
}

/** What stands before an option's name in a message: `--since` for the command, and `since` for the library. */
export type Dashes = '--' | '';

const DAYS_BACK = new Map([
  ['today', 0],
  ['yesterday', 1],
]);
export const CLOCK = /^\d\d?:\d\d/;
/** A number with fewer digits is a length of time without its unit. */
const SHORT_NUMBER = /^-?\d{1,8}(?:\.\d*)?$/;

/** Reads the value of `since` or `until`. A time without an offset is in the zone that times are shown in. */
export function momentOf(option: string, given: Moment, now: number, zones: QueryZones): Instant {
  const { zone } = zones;
  const text = String(given instanceof Date ? given.toJSON() : given).trim();
  const instant = new Instant();
  const today = Math.floor((now + zone(now)) / DAY_MS) * DAY_MS;
  const ago = text === 'now' ? 0 : parseDuration(text.replace(/^-| ago$/, ''));
  const days = DAYS_BACK.get(text);
  const ms = days !== undefined ? instantOfWall(zone, today - days * DAY_MS) : ago === null ? undefined : now - ago;
  const dated = CLOCK.test(text) ? `${formatInstant(today).split('T')[0]} ${text.replace(/^\d:/, '0$&')}` : text;
  const read = () => inZones({ ...zones, inputZone: zone }, () => readTime(dated, instant));
  if (ms === undefined ? !SHORT_NUMBER.test(text) && read() : setInstant(instant, Math.floor(ms), 0)) return instant;
  throw new UsageError(
    `${option} takes a time, or how long ago that was, not '${given}'`,
    "for example: 15m, 2h30m, today, 09:30 or '2027-03-08 09:30'",
  );
}

export function eventOptionsOf(options: EventOptions, now: number, dashes: Dashes): ResolvedEventOptions {
  const { sort, follow, before = 0, after = 0 } = options;
  const [since, until] = (['since', 'until'] as const).map((name) => {
    const given = options[name];
    return given === undefined ? undefined : momentOf(dashes + name, given, now, zonesOf(options));
  });
  if (since && until && compareInstants(since, until) > 0)
    throw new UsageError(`${dashes}since ${options.since} is later than ${dashes}until ${options.until}`, 'swap them');
  return {
    since,
    until,
    order: sort ? (follow ? 'merge' : 'sort') : undefined,
    context: before + after > 0 ? { before, after } : undefined,
  };
}
