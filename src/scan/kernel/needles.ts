// Skips lines that hold none of the strings that a match needs.

import { BACKSLASH, CLOSE_OBJECT, CR, LETTER_U, LF, OPEN_OBJECT, SLASH } from '../ascii';
import {
  NEEDLE_BYTES,
  NEEDLE_FIRST_PROBE,
  NEEDLE_LENGTH,
  NEEDLE_NEXT_HIT,
  NEEDLE_SECOND_PROBE,
  NEEDLE_TEXT,
} from '../layout';
import { byteAt, firstLane, isLineEnd, lanesEqual, sameBytes } from './bytes';
import { Cursor } from './cursor';

// @inline
function pairLanes(first: usize, second: usize, firstByte: v128, secondByte: v128): v128 {
  return v128.and(i8x16.eq(v128.load(first), firstByte), i8x16.eq(v128.load(second), secondByte));
}

/** Where the needle next starts, or `end`. Two of its rarer bytes nominate a place; all of them confirm it. */
function findNeedle(needle: usize, p: usize, end: usize): usize {
  const text = load<u32>(needle, NEEDLE_TEXT);
  const length = load<u32>(needle, NEEDLE_LENGTH);
  const first = load<u32>(needle, NEEDLE_FIRST_PROBE);
  const second = load<u32>(needle, NEEDLE_SECOND_PROBE);
  const firstByte = v128.load8_splat(text + first);
  const secondByte = v128.load8_splat(text + second);
  for (; p < end; p += 64) {
    const a = pairLanes(p + first, p + second, firstByte, secondByte);
    const b = pairLanes(p + first + 16, p + second + 16, firstByte, secondByte);
    const c = pairLanes(p + first + 32, p + second + 32, firstByte, secondByte);
    const d = pairLanes(p + first + 48, p + second + 48, firstByte, secondByte);
    if (!v128.any_true(v128.or(v128.or(a, b), v128.or(c, d)))) continue;
    let hits = u64(u32(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16)));
    hits |= u64(u32(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16))) << 32;
    for (; hits; hits &= hits - 1) {
      const at = p + usize(ctz(hits));
      if (sameBytes(at, text, length)) return min(at, end);
    }
  }
  return end;
}

function nextHit(cursor: Cursor, p: usize): usize {
  let nearest = cursor.end;
  for (let i = 0; i < cursor.needleCount; i++) {
    const needle = cursor.needles + i * NEEDLE_BYTES;
    if (load<u32>(needle, NEEDLE_NEXT_HIT) < p) store<u32>(needle, findNeedle(needle, p, cursor.end), NEEDLE_NEXT_HIT);
    nearest = min(nearest, load<u32>(needle, NEEDLE_NEXT_HIT));
  }
  return nearest;
}

// @inline
function breakLanes(p: usize): v128 {
  const block = v128.load(p);
  return v128.or(i8x16.le_u(block, i8x16.splat(i8(CR))), lanesEqual(block, BACKSLASH));
}

/** The end of the line, or 0 if it has an escape that could spell part of a needle. */
// @inline
function plainLineEnd(p: usize): usize {
  while (true) {
    const low = breakLanes(p);
    const high = breakLanes(p + 16);
    if (!v128.any_true(v128.or(low, high))) {
      p += 32;
      continue;
    }
    const lane = firstLane(low);
    p += select<usize>(lane, 16 + firstLane(high), lane < 16);
    const c = byteAt(p);
    if (isLineEnd(c)) return p;
    const next = byteAt(++p);
    if (c === BACKSLASH && (next === LETTER_U || next === SLASH)) return 0;
  }
}

/** The next line that must be read: one that may hold a needle, or that is not `{...}` and so may be bad. */
export function skipUnmatchable(cursor: Cursor, p: usize): usize {
  const hit = nextHit(cursor, p);
  let skipped = 0;
  while (p < hit && byteAt(p) === OPEN_OBJECT) {
    const end = plainLineEnd(p);
    if (!end || end > hit || byteAt(end - 1) !== CLOSE_OBJECT || end - p > cursor.maxLine) break;
    p = end + 1 + usize(byteAt(end) === CR && byteAt(end + 1) === LF);
    skipped++;
  }
  cursor.lines += skipped;
  cursor.skipped += skipped;
  return p;
}
