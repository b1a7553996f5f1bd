import { isInTimeRange } from '../../core/instant.js';
import { memoByKey } from '../../core/memo.js';
import { instantOfWall, type Zone } from '../../core/zone.js';
import { Refusal } from './arguments.js';
import { formatWall, parseWall } from './date-fns.js';
import { PATTERN_EXAMPLE, type PatternPart, readTimePattern } from './time-pattern.js';
import { timeScanner } from './time-scan.js';

/** Gives, for a zone, the function that reads a text as epoch ms, or as NaN if it does not fit. */
export type TimeParser = (zone: Zone) => (text: string) => number;

/** Every field of this time has all its digits, so any pattern reads back what it wrote. */
const SAMPLE_WALL = Date.UTC(2027, 10, 22, 22, 33, 44, 555);

/** What the pattern leaves out above its largest unit, such as syslog's year, is taken from `now`. */
export function readTimeParser(pattern: string, now: number): TimeParser | Refusal {
  const parts = readTimePattern(pattern);
  if (parts instanceof Refusal) return parts;
  const refusal = timeScanner(parts, 0) ? undefined : refusalOfPattern(pattern, parts);
  if (refusal) return refusal;
  const namesInstant = parts.some(({ isToken, text }) => isToken && 'XxTt'.includes(text[0]));
  return memoByKey((zone: Zone) => {
    const referenceWall = now + zone(now);
    const scan = timeScanner(parts, new Date(referenceWall).getUTCFullYear());
    const parse = memoByKey((text: string) => parseOrNaN(text, pattern, referenceWall));
    return (text: string) => {
      const scanned = scan ? scan(text) : Number.NaN;
      const time = Number.isNaN(scanned) ? parse(text) : scanned;
      return namesInstant || !isInTimeRange(time) ? time : instantOfWall(zone, time);
    };
  });
}

/** date-fns objects to a token only on reaching it, so it is given a text that fits. */
function refusalOfPattern(pattern: string, parts: readonly PatternPart[]): Refusal | undefined {
  const zoneName = parts.find(({ isToken, text }) => isToken && 'zO'.includes(text[0]));
  if (zoneName) {
    return new Refusal(
      `'${zoneName.text}' cannot be parsed`,
      'use XXX or XX for an offset, or give the zone after the pattern',
    );
  }
  try {
    parseWall(formatWall(SAMPLE_WALL, 0, pattern), pattern, SAMPLE_WALL);
    return undefined;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return new Refusal(`this pattern cannot be parsed: ${error.message}`, PATTERN_EXAMPLE);
  }
}

function parseOrNaN(text: string, pattern: string, referenceWall: number): number {
  try {
    return parseWall(text, pattern, referenceWall);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return Number.NaN;
  }
}
