// A bit for each byte that ends a run of plain text: a quote, a backslash, a control byte or one beyond ASCII.
// Finding a string's end from these bits takes a third as long as from its bytes, and no branch on its length.

import { plainTextStops } from './strings';

export const BITS_STRIDE: usize = 128;

/**
 * Joins each pair of neighbouring lanes, of `a` and then of `b`, taking the bits under `fromEven` from the first.
 * Three rounds leave a byte for each eight lanes.
 */
// @inline
export function joinPairs(a: v128, b: v128, fromEven: i8): v128 {
  const even = i8x16.shuffle(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  const odd = i8x16.shuffle(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
  return v128.bitselect(even, odd, i8x16.splat(fromEven));
}

// @inline
function bitsOfTwoBlocks(p: usize): v128 {
  return joinPairs(plainTextStops(v128.load(p)), plainTextStops(v128.load(p + 16)), 0x55);
}

// @inline
function bitsOfFourBlocks(p: usize): v128 {
  return joinPairs(bitsOfTwoBlocks(p), bitsOfTwoBlocks(p + 32), 0x33);
}

/** What `markStops` and `nextStop` take, for a text whose bits start at `bits`. */
export function bitsBase(start: usize, bits: usize): usize {
  return bits - ((start & ~15) >> 3);
}

export function markStops(base: usize, start: usize, end: usize): void {
  for (let p = start & ~15; p < end; p += BITS_STRIDE) {
    v128.store(base + (p >> 3), joinPairs(bitsOfFourBlocks(p), bitsOfFourBlocks(p + 64), 0x0f));
  }
}

/** The text ends with a line end, which is a stop. */
// @inline
export function nextStop(base: usize, p: usize): usize {
  let bits = load<u64>(base + (p >> 3)) >> u64(p & 7);
  while (bits === 0) {
    p = (p & ~7) + 64;
    bits = load<u64>(base + (p >> 3));
  }
  return p + usize(ctz(bits));
}
