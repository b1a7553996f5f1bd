// Checks UTF-8 sixteen bytes at a time, by the method of Keiser and Lemire. Nearly every fault shows in two bytes side
// by side, and in three of their nibbles: each nibble is looked up for the faults it allows, and a fault needs all three.

import { lanesBefore, lanesTwoBefore, leadingLanes } from '../bytes';

// Sets of nibbles, as bits.
const ANY = 0xffff;
const ASCII = 0x00ff;
const CONTINUATION = 0x0f00;
const LEAD = 0xf000;
/** No fault where a lead two or three bytes back calls for it. */
const TWO_CONTINUATIONS = 0x80;

const tables = memory.data(48, 16);
addFault(0x01, LEAD, ANY, ASCII | LEAD); // Cut short.
addFault(0x02, ASCII, ANY, CONTINUATION); // No lead.
addFault(0x04, 1 << 0xc, 0b11, CONTINUATION); // Two bytes where one would do.
addFault(0x08, 1 << 0xe, 1, 0x0300); // Three where two would.
addFault(0x10, 1 << 0xe, 1 << 0xd, 0x0c00); // A surrogate.
addFault(0x20, 1 << 0xf, 0xfff0, 0x0e00); // Beyond Unicode.
addFault(0x40, 1 << 0xf, 0xffe1, 0x0100); // Four where three would, or beyond Unicode.
addFault(TWO_CONTINUATIONS, CONTINUATION, ANY, CONTINUATION);

function addFault(fault: i32, firstHigh: i32, firstLow: i32, secondHigh: i32): void {
  for (let i = 0; i < 48; i++) {
    const nibbles = i < 16 ? firstHigh : i < 32 ? firstLow : secondHigh;
    if ((nibbles >> (i & 15)) & 1) store<u8>(tables + i, load<u8>(tables + i) | fault);
  }
}

/** It may also look at up to 15 bytes too many, and then give false for a text that is all ASCII. */
// @inline
export function isSurelyAscii(p: usize, length: usize): bool {
  let bits = i8x16.splat(0);
  for (let i: usize = 0; i < length; i += 16) bits = v128.or(bits, v128.load(p + i));
  return !v128.any_true(i8x16.shr_s(bits, 7));
}

export function isWellFormed(p: usize, length: usize): bool {
  const firstHigh = v128.load(tables);
  const firstLow = v128.load(tables, 16);
  const secondHigh = v128.load(tables, 32);
  let faults = i8x16.splat(0);
  let last = faults;
  let lastBefore = faults;
  // The zeros after the text show a character that it cuts short.
  for (let left = i32(length); left >= 0; left -= 16) {
    let block = v128.load(p);
    if (left < 16) block = leadingLanes(p, left);
    const before = lanesBefore(last, block);
    const found = v128.and(
      v128.and(
        i8x16.swizzle(firstHigh, i8x16.shr_u(before, 4)),
        i8x16.swizzle(firstLow, v128.and(before, i8x16.splat(15))),
      ),
      i8x16.swizzle(secondHigh, i8x16.shr_u(block, 4)),
    );
    const isCalledFor = v128.or(
      i8x16.sub_sat_u(lanesTwoBefore(last, block), i8x16.splat(i8(0xe0 - TWO_CONTINUATIONS))),
      i8x16.sub_sat_u(lanesTwoBefore(lastBefore, before), i8x16.splat(i8(0xf0 - TWO_CONTINUATIONS))),
    );
    faults = v128.or(faults, v128.xor(found, v128.and(isCalledFor, i8x16.splat(i8(TWO_CONTINUATIONS)))));
    last = block;
    lastBefore = before;
    p += 16;
  }
  return !v128.any_true(faults);
}
