// At the prompt, a time of day such as `09:30` is on the log's day, since the user reads it off the log's chart.

import { DAY_MS } from '../../core/calendar.js';
import { member } from '../../core/value.js';
import { momentOf } from '../../runtime/event-options.js';
import type { Ask } from './ask.js';
import type { Bound, Narrowing } from './investigation.js';

/**
 * Gives a moment on the day that is meant. That is the day of the range's other end, if one is set. Otherwise it is the
 * last day of the log, or the day before if only that has events at this time of day.
 */
export async function dayOfClock(
  bound: Bound,
  clock: string,
  { since, until }: Narrowing,
  ask: Ask,
  signal?: AbortSignal,
): Promise<number> {
  const now = Date.now();
  const onDayOf = (ms: number) => momentOf(`.${bound}`, clock, ms, ask.zones).ms;
  const today = onDayOf(now);
  // A range such as 23:30 to 00:30 spans midnight, but 10:30 to 10:20 is a mistake, which is then refused.
  if (bound === 'until' && since) return since.ms + (since.ms - onDayOf(since.ms) > DAY_MS / 2 ? DAY_MS : 0);
  if (bound === 'since' && until) return until.ms - (onDayOf(until.ms) - until.ms > DAY_MS / 2 ? DAY_MS : 0);
  const query = 'select min(epoch_ms(time())) as a, max(epoch_ms(time())) as z';
  const [row] = (await ask.query(query, { signal })).rows;
  const [first, last] = [member(row, 'a'), member(row, 'z')];
  if (typeof first !== 'number' || typeof last !== 'number') return now;
  // A log that is still written may only have been silent since then.
  if (today <= now && today <= onDayOf(last)) return now;
  return onDayOf(last) > last && onDayOf(last - DAY_MS) >= first ? last - DAY_MS : last;
}
