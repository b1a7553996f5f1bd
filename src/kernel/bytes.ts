// SIMD helpers. A block is sixteen bytes, and a lane is one of them. They may read past a text's end; see PADDING.

import { CR, LF, OPEN_OBJECT, ZERO } from '../core/ascii';

/** These are `null`, `true` and UTF-8's byte order mark, as little-endian words. */
export const NULL_WORD = 0x6c6c756e;
export const TRUE_WORD = 0x65757274;
export const BYTE_ORDER_MARK = 0xbfbbef;

// @inline
export function byteAt(p: usize): i32 {
  return load<u8>(p);
}

// @inline
export function isDigit(c: i32): bool {
  return u32(c - ZERO) < 10;
}

// @inline
export function isLineEnd(c: i32): bool {
  return c === LF || c === CR;
}

// @inline
export function lanesEqual(block: v128, c: i32): v128 {
  return i8x16.eq(block, i8x16.splat(i8(c)));
}

/**
 * Returns the first set lane, or 16. It tests two scalar halves, because `bitmask` takes six instructions on Arm.
 * A loop should step by a constant 16 where no lane is set. If it adds this result, each load waits for the one before.
 */
// @inline
export function firstLane(lanes: v128): usize {
  const low = i64x2.extract_lane(lanes, 0);
  const high = i64x2.extract_lane(lanes, 1);
  return usize(select<i64>(ctz(low), ctz(high) + 64, low !== 0)) >> 3;
}

// The last block is masked rather than looped over, so that short keys cost no branch on their length.
// @inline
export function sameBytes(a: usize, b: usize, length: usize): bool {
  for (; length > 16; length -= 16) {
    if (v128.any_true(v128.xor(v128.load(a), v128.load(b)))) return false;
    a += 16;
    b += 16;
  }
  return !v128.any_true(v128.and(v128.xor(v128.load(a), v128.load(b)), leadingMask(length)));
}

// @inline
export function digitLanes(block: v128): v128 {
  return i8x16.lt_u(i8x16.sub(block, i8x16.splat(i8(ZERO))), i8x16.splat(10));
}

/** Whether two texts differ only where both have a digit. */
export function sameButForDigits(a: usize, b: usize, length: usize): bool {
  for (let i: usize = 0; i < length; i += 16) {
    const left = v128.load(a + i);
    const right = v128.load(b + i);
    const differences = v128.andnot(v128.xor(left, right), v128.and(digitLanes(left), digitLanes(right)));
    if (v128.any_true(v128.and(differences, leadingMask(min<usize>(length - i, 16))))) return false;
  }
  return true;
}

export function compareBytes(a: usize, aLength: usize, b: usize, bLength: usize): i32 {
  const shared = min(aLength, bLength);
  for (let i: usize = 0; i < shared; i += 8) {
    const difference = load<u64>(a + i) ^ load<u64>(b + i);
    if (difference === 0) continue;
    const at = i + (usize(ctz(difference)) >> 3);
    if (at < shared) return byteAt(a + at) - byteAt(b + at);
  }
  return i32(aLength) - i32(bLength);
}

/** The next LF or CR. The text must hold one. */
export function lineEnd(p: usize): usize {
  while (true) {
    const block = v128.load(p);
    const lane = firstLane(v128.or(lanesEqual(block, LF), lanesEqual(block, CR)));
    if (lane < 16) return p + lane;
    p += 16;
  }
}

/** Copies in whole blocks, so it may write up to 15 bytes too many. */
// @inline
export function copyBlocks(to: usize, from: usize, length: usize): void {
  let i: usize = 0;
  do {
    v128.store(to + i, v128.load(from + i));
    i += 16;
  } while (i < length);
}

const LANE_NUMBERS = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

// @inline
export function leadingMask(count: usize): v128 {
  return i8x16.lt_u(LANE_NUMBERS, i8x16.splat(i8(count)));
}

/** The first `count` bytes at `p`, up to 127, padded with zeros. */
// @inline
export function leadingLanes(p: usize, count: usize): v128 {
  return v128.and(v128.load(p), leadingMask(count));
}

/** Compares with text from `leadingLanes`: the minimum with a zero hides whatever stands under the padding. */
// @inline
export function differsFromPadded(p: usize, expected: v128): bool {
  return v128.any_true(i8x16.min_u(v128.xor(v128.load(p), expected), expected));
}

/** The next opening brace or line end. */
export function braceOrLineEnd(p: usize): usize {
  while (true) {
    const block = v128.load(p);
    const lane = firstLane(
      v128.or(lanesEqual(block, OPEN_OBJECT), v128.or(lanesEqual(block, LF), lanesEqual(block, CR))),
    );
    if (lane < 16) return p + lane;
    p += 16;
  }
}

/** Each lane of `block` gets the one before it, and the first gets the last of `before`. */
// @inline
export function lanesBefore(before: v128, block: v128): v128 {
  return i8x16.shuffle(before, block, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
}

// @inline
export function lanesTwoBefore(before: v128, block: v128): v128 {
  return i8x16.shuffle(before, block, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
}

/** Adds the set lanes among the first `count` to four running counts, which `sumOfCounts` ends. */
// @inline
export function tally(counts: v128, lanes: v128, count: usize): v128 {
  const counted = count < 16 ? v128.and(lanes, leadingMask(count)) : lanes;
  return i32x4.sub(counts, i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_s(counted)));
}

// @inline
export function sumOfCounts(counts: v128): i32 {
  const halves = i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1);
  return i32(halves) + i32(halves >> 32);
}

/** Returns the start of the line after the one that ends at `end`. */
// @inline
export function nextLine(end: usize): usize {
  return end + 1 + usize(byteAt(end) === CR && byteAt(end + 1) === LF);
}
