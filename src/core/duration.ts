import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, WEEK_MS } from './calendar.js';

const UNITS: readonly (readonly [spelling: RegExp, ms: number])[] = [
  [/^(?:ns|nanoseconds?)$/i, 1e-6],
  [/^(?:us|µs|microseconds?)$/i, 1e-3],
  [/^(?:ms|msecs?|millis|milliseconds?)$/i, 1],
  [/^(?:s|secs?|seconds?)$/i, SECOND_MS],
  // A capital M alone often means months, which have no fixed length.
  [/^m$/, MINUTE_MS],
  [/^(?:mins?|minutes?)$/i, MINUTE_MS],
  [/^(?:h|hrs?|hours?)$/i, HOUR_MS],
  [/^(?:d|days?)$/i, DAY_MS],
  [/^(?:w|weeks?)$/i, WEEK_MS],
];

/** The milliseconds in `500ms`, `1.5h`, `1h30m` or `5 minutes`; null for anything else. */
export function parseDuration(text: string): number | null {
  const term = /\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-zµ]+)\s*/iy;
  let total = 0;
  do {
    const found = term.exec(text);
    const unit = found && UNITS.find(([spelling]) => spelling.test(found[2]));
    if (!unit) return null;
    total += Number(found[1]) * unit[1];
  } while (term.lastIndex < text.length);
  // Fifteen digits drop the binary noise of 1.1 * 3600000.
  return Number.isFinite(total) ? Number(total.toPrecision(15)) : null;
}
