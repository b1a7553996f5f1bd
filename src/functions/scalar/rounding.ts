import { type Numeric, narrowed } from '../../core/number.js';

const POWERS_OF_TEN = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
/** Below this, a count of units and its half have at most 15 digits, which a double tells apart. */
const MOST_UNITS = 1e14;

/** Rounds the decimal that a finite number is written as, halves away from zero: 1.005 to two digits is 1.01. */
export function roundDecimal(number: Numeric, digits: number): Numeric {
  if (typeof number === 'bigint') return digits >= 0 ? number : roundDigits(number, digits);
  const rounded = roundDouble(number, digits);
  return Number.isNaN(rounded) ? roundDigits(number, digits) : rounded;
}

/** NaN where a double's own arithmetic is not enough. */
export function roundDouble(number: number, digits = 0): number {
  if (!Number.isInteger(digits) || Math.abs(digits) >= POWERS_OF_TEN.length) return Number.NaN;
  if (digits >= 0 && Number.isInteger(number)) return number;
  const up = digits > 0 ? POWERS_OF_TEN[digits] : 1;
  const down = digits < 0 ? POWERS_OF_TEN[-digits] : 1;
  const size = Math.abs(number);
  if (size * up >= MOST_UNITS) return Number.NaN;
  const units = Math.floor((size * up) / down);
  // One rounded step gives the very double that the halfway decimal is read as, so the comparison is exact.
  const rounded = ((size >= ((units + 0.5) * down) / up ? units + 1 : units) * down) / up;
  return number < 0 ? -rounded : rounded;
}

function roundDigits(number: Numeric, digits: number): Numeric {
  const [mantissa, exponent = '0'] = String(number < 0 ? -number : number).split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const written = whole + fraction;
  const kept = whole.length + Number(exponent) + digits;
  if (kept >= written.length) return number;
  if (kept < 0) return 0;
  const units = BigInt(written.slice(0, kept)) + (written[kept] >= '5' ? 1n : 0n);
  const signed = number < 0 ? -units : units;
  return digits > 0 ? Number(`${signed}e-${digits}`) : narrowed(signed * 10n ** BigInt(-digits));
}
