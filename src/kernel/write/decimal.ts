// Writes doubles as JavaScript does, in the shortest digits that read back the same, but several times faster.
// It declines the rare cases that it cannot be sure of.

import { DOT, MINUS, ZERO } from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { powerOfTen, productError } from '../json/numbers';

const SHORT_FRACTION = 6;
const SHORT_SCALE = 1e6;
/** Below this, JavaScript writes an exponent. */
const SMALLEST_PLAIN = 1e-6;
const MANTISSA_BITS: u64 = (u64(1) << 52) - 1;
const DOUBT = 1e-9;
/** In 65,536ths. */
const LOG10_OF_2 = 19728;
const LONGEST_FRACTION = 22;
export const ZEROS: u64 = (u64.MAX_VALUE / 255) * ZERO;
const PADDED_DIGITS: usize = 24;
const padded = memory.data(64, 16);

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
      fraction = fractionDigits(size);
      digits = shortestDigits(size, powerOfTen(fraction));
      if (!digits) return false;
    }
  }
  let to = reserve(buffer, 32);
  if (value < 0) store<u8>(to++, MINUS);
  setEnd(buffer, writeDecimal(to, digits, fraction));
  return true;
}

/** How many places bring 17 digits before the point. The binary exponent tells that to within one. */
// @inline
function fractionDigits(size: f64): i32 {
  const exponent = i32(reinterpret<u64>(size) >> 52) - 1023;
  const fewest = 15 - ((exponent * LOG10_OF_2) >> 16);
  return min(fewest + i32(size * powerOfTen(fewest) < 1e16), LONGEST_FRACTION);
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
  const part = error - floor(error);
  const rest100 = u32(whole % 100);
  const rest10 = rest100 % 10;
  const below100 = f64(rest100) + part;
  const below10 = f64(rest10) + part;
  const distance100 = min(below100, 100 - below100);
  const distance10 = min(below10, 10 - below10);
  const distance1 = min(part, 1 - part);
  // Which unit fits is as good as random, so it is chosen without a branch.
  const unit = select<u32>(100, select<u32>(10, 1, distance10 < reach), distance100 < reach);
  const rest = select<u32>(rest100, select<u32>(rest10, 0, distance10 < reach), distance100 < reach);
  const pastHalf = 2 * (f64(rest) + part) - f64(unit);
  const nearestDoubt = min(min(abs(distance100 - reach), abs(distance10 - reach)), abs(pastHalf));
  if (nearestDoubt < DOUBT || distance1 > reach - DOUBT) return 0;
  return whole - rest + select<u32>(unit, 0, pastHalf > 0);
}

/** The eight digits of a number below 10^8, as the bytes of a word, each from 0 to 9. */
// @inline
export function digitBytes(number: u32): u64 {
  const fours = u64(number / 10000) | (u64(number % 10000) << 32);
  const highTwos = ((fours * 10486) >> 20) & ((u64(0x7f) << 32) | 0x7f);
  const twos = highTwos | ((fours - 100 * highTwos) << 16);
  const tens = ((twos * 103) >> 10) & ((u64.MAX_VALUE / 0xffff) * 15);
  return tens | ((twos - 10 * tens) << 8);
}

function writeDecimal(to: usize, digits: u64, fraction: usize): usize {
  const low = digitBytes(u32(digits % 100_000_000));
  if (digits < 100_000_000 && !fraction) {
    const zeros = ctz(low | (u64(1) << 56)) & ~7;
    store<u64>(to, (low | ZEROS) >> zeros);
    return to + 8 - usize(zeros >> 3);
  }
  const middle = digitBytes(u32((digits / 100_000_000) % 100_000_000));
  const high = digitBytes(u32(digits / 100_000_000 / 100_000_000));
  store<u64>(padded, high | ZEROS);
  store<u64>(padded, middle | ZEROS, 8);
  store<u64>(padded, low | ZEROS, 16);
  const point = PADDED_DIGITS - fraction;
  const leadingZeros = ctz(high) + select<u64>(0, ctz(middle) + select<u64>(0, ctz(low), middle !== 0), high !== 0);
  const first = min(usize(leadingZeros >> 3), point - 1);
  v128.store(to, v128.load(padded + first));
  to += point - first;
  if (!fraction) return to;
  store<u8>(to, DOT);
  v128.store(to, v128.load(padded + point), 1);
  store<u64>(to, load<u64>(padded + point, 16), 17);
  const trailingZeros = clz(low) + select<u64>(0, clz(middle) + select<u64>(0, clz(high), middle !== 0), low !== 0);
  return to + 1 + fraction - usize(trailingZeros >> 3);
}
