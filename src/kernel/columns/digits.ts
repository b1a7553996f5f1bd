// Splits values into templates and digits, and puts them together again. `"10.4.28.186"` and `"10.9.31.200"` share the
// template `"##.#.##.###"`, in which a zero byte stands for each #. A digit is stored in four bits, and may be one of
// hexadecimal's too.

import { ZERO } from '../../core/ascii';
import { digitLanes, lanesEqual, leadingMask } from '../bytes';
import { HEX_DIGITS } from './layout';

const LOWER_A = 0x61;

/** For each set of eight lanes, as bits, the numbers of those lanes. */
const setLanes = memory.data(256 << 3, 8);

function listSetLanes(): void {
  for (let set = 0; set < 256; set++)
    for (let bits = set, to = setLanes + (set << 3); bits; bits &= bits - 1) store<u8>(to++, ctz(bits));
}

/** Makes texts their own templates, and writes their digits at `to`, a byte each. Gives the end of those. */
export function takeDigits(p: usize, end: usize, kind: i32, to: usize): usize {
  if (!load<u8>(setLanes + (2 << 3))) listSetLanes();
  const letters = i8x16.splat(kind === HEX_DIGITS ? 6 : 0);
  for (; p < end; p += 16) {
    const block = v128.load(p);
    const isLetter = i8x16.lt_u(i8x16.sub(block, i8x16.splat(i8(LOWER_A))), letters);
    const taken = v128.and(v128.or(digitLanes(block), isLetter), leadingMask(min<usize>(end - p, 16)));
    const bits = i8x16.bitmask(taken);
    v128.store(p, v128.andnot(block, taken));
    const low = v128.load64_zero(setLanes + ((bits & 255) << 3));
    const high = i8x16.add(v128.load64_zero(setLanes + ((bits >> 8) << 3)), i8x16.splat(8));
    store<u64>(to, i64x2.extract_lane(i8x16.swizzle(block, low), 0));
    store<u64>(to + popcnt(bits & 255), i64x2.extract_lane(i8x16.swizzle(block, high), 0));
    to += popcnt(bits);
  }
  return to;
}

// @inline
function pairsOf(p: usize): v128 {
  const block = v128.load(p);
  const isLetter = i8x16.gt_u(block, i8x16.splat(i8(ZERO + 9)));
  const values = v128.and(i8x16.add(block, v128.and(isLetter, i8x16.splat(9))), i8x16.splat(15));
  return v128.and(v128.or(values, i16x8.shr_u(values, 4)), i16x8.splat(255));
}

/** Writes two digits to a byte. It may write 15 bytes too many. */
export function packDigits(to: usize, p: usize, count: usize): void {
  for (let i: usize = 0; i < count; i += 32)
    v128.store(to + (i >> 1), i8x16.narrow_i16x8_u(pairsOf(p + i), pairsOf(p + i + 16)));
}

export function unpackDigits(to: usize, p: usize, count: usize): void {
  const digits = i8x16(48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102);
  for (let i: usize = 0; i < count; i += 16) {
    const pairs = v128.load8x8_u(p + (i >> 1));
    v128.store(to + i, i8x16.swizzle(digits, v128.and(v128.or(pairs, i16x8.shl(pairs, 4)), i8x16.splat(15))));
  }
}

/** Writes a template with its digits in place. It may write 15 bytes too many. */
// @inline
export function fillTemplate(to: usize, template: usize, length: usize, digits: usize): void {
  const none = i8x16.splat(0);
  let i: usize = 0;
  do {
    const block = v128.load(template + i);
    const holes = lanesEqual(block, 0);
    // Each lane gets minus the number of holes up to it, whose complement is the place of its digit.
    let sums = i8x16.add(holes, i64x2.shl(holes, 8));
    sums = i8x16.add(sums, i64x2.shl(sums, 16));
    sums = i8x16.add(sums, i64x2.shl(sums, 32));
    sums = i8x16.add(sums, i8x16.shuffle(none, sums, 0, 0, 0, 0, 0, 0, 0, 0, 23, 23, 23, 23, 23, 23, 23, 23));
    v128.store(to + i, v128.bitselect(i8x16.swizzle(v128.load(digits), v128.not(sums)), block, holes));
    digits -= i8x16.extract_lane_s(sums, 15);
    i += 16;
  } while (i < length);
}
