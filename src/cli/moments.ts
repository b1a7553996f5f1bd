import { DAY_MS } from '../core/calendar.js';
import { defaultZone, instantInDefaultZone } from '../core/default-zone.js';
import { parseDuration } from '../core/duration.js';
import { UsageError } from '../core/errors.js';
import { formatInstant, Instant, setInstant } from '../core/instant.js';
import { readTime } from '../core/time.js';

const DAYS_BACK = new Map([
  ['today', 0],
  ['yesterday', 1],
]);
const CLOCK = /^\d\d?:\d\d/;
/** A number with fewer digits is a length of time without its unit. */
const SHORT_NUMBER = /^-?\d{1,8}(?:\.\d*)?$/;

/** Reads the value of --since or --until. The default zone must be set. */
export function momentOf(option: string, given: string, now: number): Instant {
  const text = given.trim();
  const instant = new Instant();
  const today = Math.floor((now + defaultZone(now)) / DAY_MS) * DAY_MS;
  const ago = text === 'now' ? 0 : parseDuration(text.replace(/^-| ago$/, ''));
  const days = DAYS_BACK.get(text);
  const ms = days !== undefined ? instantInDefaultZone(today - days * DAY_MS) : ago === null ? undefined : now - ago;
  const dated = CLOCK.test(text) ? `${formatInstant(today).split('T')[0]} ${text.replace(/^\d:/, '0$&')}` : text;
  if (ms === undefined ? !SHORT_NUMBER.test(text) && readTime(dated, instant) : setInstant(instant, Math.floor(ms), 0))
    return instant;
  throw new UsageError(
    `${option} takes a time, or how long ago that was, not '${given}'`,
    "for example: 15m, 2h30m, today, 09:30 or '2027-03-08 09:30'",
  );
}
