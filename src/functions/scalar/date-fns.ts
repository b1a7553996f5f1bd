// date-fns reads a Date's local fields. It is handed dates whose local fields are the UTC ones, holding wall times,
// so that no answer depends on the machine's zone and no field costs a call to Intl.
import { MINUTE_MS } from '../../core/calendar.js';
import { lazyModule } from '../../core/lazy.js';

const formatModule = lazyModule<typeof import('date-fns/format')>('date-fns/format');
const parseModule = lazyModule<typeof import('date-fns/parse')>('date-fns/parse');

// Without these date-fns writes warnings to the console. The tokens that are likely slips are refused earlier.
const QUIET = { useAdditionalDayOfYearTokens: true, useAdditionalWeekYearTokens: true };
const FIELDS = ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'] as const;

function defineWallDate() {
  class WallDate extends Date {
    offset = 0;
    override getDay(): number {
      return this.getUTCDay();
    }
    override getTimezoneOffset(): number {
      return Math.trunc(-this.offset / MINUTE_MS);
    }
  }
  for (const field of FIELDS) {
    WallDate.prototype[`get${field}`] = Date.prototype[`getUTC${field}`];
    WallDate.prototype[`set${field}`] = Date.prototype[`setUTC${field}`];
  }
  return WallDate;
}

let WallDate: ReturnType<typeof defineWallDate> | undefined;

function wallDate(wall: number, offset: number): Date {
  WallDate ??= defineWallDate();
  const date = new WallDate(wall);
  date.offset = offset;
  return date;
}

export function formatWall(wall: number, offset: number, pattern: string): string {
  return formatModule().format(wall, pattern, { ...QUIET, in: (value) => wallDate(Number(value), offset) });
}

/**
 * The wall time that a text spells, or its instant if the pattern has an offset; NaN if it does not fit.
 * Throws a RangeError on reaching a token that cannot be parsed, or cannot stand with an earlier one.
 */
export function parseWall(text: string, pattern: string, referenceWall: number): number {
  return parseModule().parse(text, pattern, wallDate(referenceWall, 0), QUIET).getTime();
}
