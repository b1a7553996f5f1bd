// Digits are counted and converted eight at a time, as the bytes of one 64-bit word.

import { COMMA, DOT, LOWER_CASE_BIT, LOWER_E, MINUS, PLUS, SPACE, ZERO } from '../../core/ascii';
import { byteAt, digitLanes, firstLane, isDigit, lanesBefore, lanesEqual, sumOfCounts, tally } from '../bytes';
import { NUMBER, OTHER_SCALAR, SLOT_NUMBER } from '../layout';
import { fillSlot, slotKind, slotLength, slotStart } from '../slots';

export const EACH_BYTE: u64 = u64.MAX_VALUE / 255;
const MAX_MANTISSA_DIGITS: usize = 19;
const SAFE_INTEGER_DIGITS: usize = 16;
const LARGEST_EXACT_POWER = 22;
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
const WHOLE_POWERS_OF_TEN = memory.data<u32>([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000]);

// @inline
function digitWord(p: usize): u64 {
  return load<u64>(p) ^ (EACH_BYTE * ZERO);
}

// @inline
function leadingDigits(word: u64): usize {
  return usize(ctz(((word + EACH_BYTE * 0x76) | word) & (EACH_BYTE * 0x80))) >> 3;
}

/** The value of a word's first `count` digits, from 1 to 8. */
// @inline
export function digitsValue(word: u64, count: usize): u64 {
  word <<= u64(64 - (count << 3));
  word = ((word * (10 * 256 + 1)) >> 8) & (u64.MAX_VALUE / 0x101);
  word = ((word * (100 * 65536 + 1)) >> 16) & (u64.MAX_VALUE / 0x10001);
  return (word * ((u64(10000) << 32) + 1)) >> 32;
}

// @inline
export function digitsEnd(p: usize): usize {
  while (true) {
    const count = leadingDigits(digitWord(p));
    p += count;
    if (count < 8) return p;
  }
}

// @inline
export function withDigits(mantissa: u64, p: usize, end: usize): u64 {
  for (; p < end; p += 8) {
    const count = min<usize>(end - p, 8);
    mantissa = mantissa * load<u32>(WHOLE_POWERS_OF_TEN + (count << 2)) + digitsValue(digitWord(p), count);
  }
  return mantissa;
}

/** Reads a number that starts with a digit, into the slot if there is one. Returns its end, or 0. */
// @inline
export function unsignedNumberEnd(p: usize, slot: usize): usize {
  const word = digitWord(p);
  let count = leadingDigits(word);
  if (u8(word) === 0 && count > 1) return 0;
  if (count === 8) return longNumberEnd(p, word, slot);
  // A short decimal fits the word too, once its point is squeezed out.
  let digits = word;
  let fraction: usize = 0;
  let end = p + count;
  if (byteAt(end) === DOT) {
    const fractionWord = digitWord(end + 1);
    fraction = leadingDigits(fractionWord);
    if (fraction === 0 || count + fraction > 8) return numberEnd(p, slot);
    const shift = u64(count << 3);
    digits = (word & ((u64(1) << shift) - 1)) | (fractionWord << shift);
    count += fraction;
    end += fraction + 1;
  }
  if ((byteAt(end) | LOWER_CASE_BIT) === LOWER_E) return numberEnd(p, slot);
  if (slot) {
    const mantissa = f64(i32(digitsValue(digits, count)));
    fillSlot(slot, NUMBER, p, end);
    store<f64>(slot, fraction ? mantissa / powerOfTen(i32(fraction)) : mantissa, SLOT_NUMBER);
  }
  return end;
}

/** Integers of up to 15 digits, such as epoch times, fit two words. */
// @inline
function longNumberEnd(p: usize, word: u64, slot: usize): usize {
  const lowWord = digitWord(p + 8);
  const count = leadingDigits(lowWord);
  const end = p + 8 + count;
  const next = byteAt(end);
  if (count === 8 || next === DOT || (next | LOWER_CASE_BIT) === LOWER_E) return numberEnd(p, slot);
  if (slot) {
    const high = digitsValue(word, 8) * load<u32>(WHOLE_POWERS_OF_TEN + (count << 2));
    fillSlot(slot, NUMBER, p, end);
    store<f64>(slot, f64(i64(high + select<u64>(digitsValue(lowWord, count), 0, count > 0))), SLOT_NUMBER);
  }
  return end;
}

/** Reads any number, into the slot if there is one. Returns its end, or 0. */
export function numberEnd(start: usize, slot: usize): usize {
  const negative = byteAt(start) === MINUS;
  const whole = start + usize(negative);
  const wholeEnd = digitsEnd(whole);
  if (wholeEnd === whole || (byteAt(whole) === ZERO && wholeEnd - whole > 1)) return 0;
  let fraction = wholeEnd;
  let fractionEnd = wholeEnd;
  if (byteAt(wholeEnd) === DOT) {
    fractionEnd = digitsEnd(++fraction);
    if (fractionEnd === fraction) return 0;
  }
  let end = fractionEnd;
  let exponent = 0;
  if ((byteAt(end) | LOWER_CASE_BIT) === LOWER_E) {
    const sign = byteAt(end + 1);
    const digits = end + 1 + usize(sign === MINUS || sign === PLUS);
    end = digitsEnd(digits);
    if (end === digits) return 0;
    exponent = end - digits > 4 ? 9999 : i32(withDigits(0, digits, end));
    if (sign === MINUS) exponent = -exponent;
  }
  if (!slot) return end;
  // So long an integer is probably an id, and no double holds it exactly.
  if (end === wholeEnd && wholeEnd - whole > SAFE_INTEGER_DIGITS) {
    fillSlot(slot, OTHER_SCALAR, start, end);
    return end;
  }
  let value = Infinity;
  if (wholeEnd - whole + fractionEnd - fraction - usize(byteAt(whole) === ZERO) <= MAX_MANTISSA_DIGITS) {
    const mantissa = withDigits(withDigits(0, whole, wholeEnd), fraction, fractionEnd);
    value = scaled(mantissa, exponent - i32(fractionEnd - fraction));
  }
  fillSlot(slot, value <= f64.MAX_SAFE_INTEGER ? NUMBER : OTHER_SCALAR, start, end);
  store<f64>(slot, negative ? -value : value, SLOT_NUMBER);
  return end;
}

/** The nearest double to mantissa * 10^exponent, or Infinity where that is not certain. */
// @inline
function scaled(mantissa: u64, exponent: i32): f64 {
  if (abs(exponent) > LARGEST_EXACT_POWER) return Infinity;
  const power = powerOfTen(abs(exponent));
  if (exponent >= 0) return f64(mantissa) * power;
  return mantissa >> 53 ? longQuotient(mantissa, power) : f64(mantissa) / power;
}

// The mantissa is too long for a double, so the quotient is corrected by its exact remainder.
function longQuotient(mantissa: u64, power: f64): f64 {
  const rounded = f64(mantissa);
  const quotient = rounded / power;
  const product = quotient * power;
  const remainder = rounded - product - productError(quotient, power, product) + f64(i64(mantissa - u64(rounded)));
  const correction = remainder / power;
  const result = quotient + correction * 0.999999;
  return result === quotient + correction * 1.000001 ? result : Infinity;
}

/** What rounding lost from `product`, which is a * b (Dekker's product). */
export function productError(a: f64, b: f64, product: f64): f64 {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

// @inline
export function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS_OF_TEN + (usize(exponent) << 3));
}

// @inline
function highHalf(x: f64): f64 {
  const spread = x * 134217729;
  return spread - (spread - x);
}

/** The value of a number that is written as an integer and fits 64 bits; else 0. */
export function longInteger(start: usize, end: usize): i64 {
  const digits = start + usize(byteAt(start) === MINUS);
  if (end - digits > MAX_MANTISSA_DIGITS || digitsEnd(digits) !== end) return 0;
  const magnitude = max<i64>(i64(withDigits(0, digits, end)), 0);
  return digits === start ? magnitude : -magnitude;
}

/** Compares a slot's long integer with one given as two words. Returns -1, 0 or 1, or NaN for any other value. */
export function longIntegerOrder(slot: usize, high: i32, low: u32): f64 {
  const value = slotKind(slot) === OTHER_SCALAR ? longInteger(slotStart(slot), slotStart(slot) + slotLength(slot)) : 0;
  const other = (i64(high) << 32) | i64(low);
  return value ? f64(i32(value > other) - i32(value < other)) : NaN;
}

/** Skips a list's unsigned integers and their commas, sixteen bytes at a time. Returns the next element's start. */
export function afterIntegers(start: usize): usize {
  let p = start;
  let lastDigits = i8x16.splat(0);
  let lastCommas = lastDigits;
  let lastLeadingZeros = lastDigits;
  while (true) {
    const block = v128.load(p);
    const digits = digitLanes(block);
    const followDigit = lanesBefore(lastDigits, digits);
    const commas = v128.and(lanesEqual(block, COMMA), followDigit);
    const spaces = v128.and(lanesEqual(block, SPACE), lanesBefore(lastCommas, commas));
    const leadingZeros = v128.andnot(lanesEqual(block, ZERO), followDigit);
    const allowedDigits = v128.andnot(digits, lanesBefore(lastLeadingZeros, leadingZeros));
    const others = v128.not(v128.or(allowedDigits, v128.or(commas, spaces)));
    if (v128.any_true(others)) {
      for (p += firstLane(others); p > start && isDigit(byteAt(p - 1)); ) p--;
      return p;
    }
    lastDigits = digits;
    lastCommas = commas;
    lastLeadingZeros = leadingZeros;
    p += 16;
  }
}

export function countCommas(p: usize, end: usize): i32 {
  let counts = i32x4.splat(0);
  for (; p < end; p += 16) counts = tally(counts, lanesEqual(v128.load(p), COMMA), end - p);
  return sumOfCounts(counts);
}
