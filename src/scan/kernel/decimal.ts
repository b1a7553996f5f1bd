// Writes doubles as JavaScript does, in the shortest digits that read back the same, but several times faster.
// It declines the rare cases that it cannot be sure of.

import { DOT, MINUS, ZERO } from '../../core/ascii';
import { reserve, setEnd } from './buffer';
import { byteAt } from './bytes';
import { powerOfTen, productError } from './numbers';

const SHORT_FRACTION = 6;
const SHORT_SCALE = 1e6;
/** Below this, JavaScript writes an exponent. */
const SMALLEST_PLAIN = 1e-6;
const MANTISSA_BITS: u64 = (u64(1) << 52) - 1;
const DOUBT = 1e-9;

export function appendNumber(buffer: usize, value: f64): bool {
  const size = abs(value);
  if (!(size <= f64.MAX_SAFE_INTEGER)) return false;
  let digits = u64(size);
  let fraction = 0;
  if (floor(size) !== size) {
    const scaled = nearest(size * SHORT_SCALE);
    if (size < 1e9 && scaled / SHORT_SCALE === size) {
      digits = u64(scaled);
      fraction = SHORT_FRACTION;
    } else {
      if (size < SMALLEST_PLAIN) return false;
      for (fraction = size < 1 ? 17 : 1; fraction < 22 && size * powerOfTen(fraction) < 1e16; ) fraction++;
      digits = shortestDigits(size, powerOfTen(fraction));
      if (!digits) return false;
    }
  }
  let to = reserve(buffer, 32);
  if (value < 0) store<u8>(to++, MINUS);
  setEnd(buffer, writeDecimal(to, digits, fraction));
  return true;
}

/**
 * `size * power` has 17 digits before its point, and is known exactly as a double and its error. Gives the integer
 * with the most trailing zeros that lies nearer to it than the next double would, or 0 if in doubt.
 */
function shortestDigits(size: f64, power: f64): u64 {
  const bits = reinterpret<u64>(size);
  // At a power of two, the double below is nearer than the one above.
  if ((bits & MANTISSA_BITS) === 0) return 0;
  const product = size * power;
  const error = productError(size, power, product);
  const whole = u64(product) + u64(i64(floor(error)));
  const reach = (reinterpret<f64>(bits + 1) - size) * power * 0.5;
  for (let unit: u64 = 100; unit; unit /= 10) {
    const rest = unit === 100 ? whole % 100 : unit === 10 ? whole % 10 : 0;
    const below = f64(rest) + (error - floor(error));
    const above = f64(unit) - below;
    const distance = min(below, above);
    if (abs(distance - reach) < DOUBT || abs(above - below) < DOUBT) return 0;
    if (distance < reach) return whole - rest + select<u64>(unit, 0, above < below);
  }
  return 0;
}

function writeDecimal(to: usize, digits: u64, fraction: i32): usize {
  let count = fraction + 1;
  while (count < 19 && digits >= u64(powerOfTen(count))) count++;
  let end = to + count + usize(fraction > 0);
  let p = end;
  for (let written = 0; written < count; written++) {
    if (written === fraction && fraction) store<u8>(--p, DOT);
    store<u8>(--p, ZERO + i32(digits % 10));
    digits /= 10;
  }
  if (fraction) while (byteAt(end - 1) === ZERO) end--;
  return end;
}
