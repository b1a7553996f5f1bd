import { parseDuration } from '../../core/duration.js';

/** So many of a unit, in milliseconds; undefined for an unknown unit. */
export function toMilliseconds(amount: number, unit: string): number | undefined {
  const scale = /^\D+$/.test(unit) ? spelledDuration(`1${unit}`) : undefined;
  // Rounding makes 1.1 s exactly 1100 ms.
  return scale === undefined ? undefined : Number((amount * scale).toPrecision(15));
}

/** The milliseconds that a word such as `500ms` or `1h30m` spells, if it spells any. With a capital, as `3D`, it is a name. */
export function spelledDuration(word: string): number | undefined {
  return /^[\d.][\d.a-zµ]*$/.test(word) ? (parseDuration(word) ?? undefined) : undefined;
}
