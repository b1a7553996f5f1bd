import { HOUR_MS, SECOND_MS } from '../../core/calendar.js';
import { formatInstant, isInTimeRange } from '../../core/instant.js';
import { memoByInteger, memoByKey } from '../../core/memo.js';
import { firstInstantFrom, type Zone } from '../../core/zone.js';

/** Weeks count from this Monday, as in DuckDB. */
export const WEEK_ORIGIN = Date.UTC(2000, 0, 3);

export function timeText(ms: number): string | null {
  return isInTimeRange(ms) ? formatInstant(Math.floor(ms)) : null;
}

/**
 * Cuts a zone's wall time into spans of `size` ms from `origin`, and gives the text of an instant's span. The text
 * is made once and the same string comes back, so grouping by it reuses the string's hash.
 */
export function textByWallSpan(
  zone: Zone,
  size: number,
  origin: number,
  describe: (wallStart: number, offset: number) => string | null,
): (ms: number) => string | null {
  const spansAt = memoByKey((offset: number) => {
    const describeSpan = (span: number) => describe(origin + span * size, offset);
    // Tiny spans seldom repeat, and keeping their texts would only burden the garbage collector.
    return size < SECOND_MS / 10 ? describeSpan : memoByInteger(describeSpan);
  });
  return (ms) => {
    const offset = zone(ms);
    return spansAt(offset)(Math.floor((ms + offset - origin) / size));
  };
}

/** Gives the time at which an instant's span starts. */
export function bucketStarts(zone: Zone, size: number, origin: number): (ms: number) => string | null {
  return textByWallSpan(zone, size, origin, (wall, offset) => {
    if (!isInTimeRange(wall)) return null;
    // When clocks go back, the repeated hour has short buckets of its own, but a day is still one bucket.
    const standsAlone = size <= HOUR_MS && zone(wall - offset) === offset;
    return timeText(standsAlone ? wall - offset : firstInstantFrom(zone, wall));
  });
}
