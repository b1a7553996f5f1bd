const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(?:ns|nanoseconds?)$/, 1e-6],
  [/^(?:us|µs|microseconds?)$/, 1e-3],
  [/^(?:ms|millis|milliseconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, 60_000],
  [/^(?:h|hrs?|hours?)$/, 3_600_000],
  [/^(?:d|days?)$/, 86_400_000],
];

const TERM = /(\d+(?:\.\d+)?|\.\d+)([a-zµ]+)/gy;

/** So many of a unit, in milliseconds; undefined for an unknown unit. */
export function toMilliseconds(amount: number, unit: string): number | undefined {
  const scale = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
  // Rounding makes 1.1 s exactly 1100 ms.
  return scale === undefined ? undefined : Number((amount * scale).toPrecision(15));
}

/** The milliseconds that a word such as `500ms` or `1h30m` spells, if it spells any. */
export function spelledDuration(word: string): number | undefined {
  let total = 0;
  let length = 0;
  for (const [term, amount, unit] of word.matchAll(TERM)) {
    const milliseconds = toMilliseconds(Number(amount), unit);
    if (milliseconds === undefined) return undefined;
    total += milliseconds;
    length += term.length;
  }
  return length > 0 && length === word.length ? total : undefined;
}
