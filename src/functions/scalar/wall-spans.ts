import { SECOND_MS } from '../../core/calendar.js';
import { memoByInteger, memoByKey } from '../../core/memo.js';
import type { Zone } from '../../core/zone.js';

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
