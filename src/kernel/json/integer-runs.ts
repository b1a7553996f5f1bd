// Long lists are mostly of plain integers, which are checked sixteen bytes at a time instead of one by one.

import { COMMA, SPACE, ZERO } from '../../core/ascii';
import { byteAt, digitLanes, firstLane, isDigit, lanesBefore, lanesEqual, sumOfCounts, tally } from '../bytes';

/** From the start of an element, skips unsigned integers and the comma after each. Gives the next element's start. */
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
