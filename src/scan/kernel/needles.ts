// Skips lines that hold none of the strings that a match needs.

import { BACKSLASH, CLOSE_OBJECT, CR, LF, LOWER_U, OPEN_OBJECT, SLASH } from '../../core/ascii';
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

const SHORTEST_RUN: usize = 512;
/** A lane counts up to 255 line ends. */
const LONGEST_RUN: usize = 255 * 16;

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
    if (c === BACKSLASH && (next === LOWER_U || next === SLASH)) return 0;
  }
}

/** The lanes that are an LF between `}` and `{`. */
// @inline
function seamLanes(p: usize): v128 {
  const braces = v128.and(lanesEqual(v128.load(p - 1), CLOSE_OBJECT), lanesEqual(v128.load(p + 1), OPEN_OBJECT));
  return v128.and(lanesEqual(v128.load(p), LF), braces);
}

/** The lanes that take a closer look: a control byte that is not a seam, or an escape that could spell a needle. */
// @inline
function oddLanes(p: usize, seams: v128): v128 {
  const block = v128.load(p);
  const next = v128.load(p + 1);
  const escapes = v128.and(lanesEqual(block, BACKSLASH), v128.or(lanesEqual(next, LOWER_U), lanesEqual(next, SLASH)));
  return v128.or(v128.xor(i8x16.le_u(block, i8x16.splat(i8(CR))), seams), escapes);
}

/** How many lines the last `skipPlainRun` passed. */
let runLines = 0;

/** Passes a long run of plain lines without a branch for each, and gives the start of the line that it stopped in. */
function skipPlainRun(start: usize, limit: usize): usize {
  let counts = i8x16.splat(0);
  let p = start;
  for (const end = min(limit, start + LONGEST_RUN); p + 32 <= end; p += 32) {
    const low = seamLanes(p);
    const high = seamLanes(p + 16);
    if (v128.any_true(v128.or(oddLanes(p, low), oddLanes(p + 16, high)))) break;
    counts = i8x16.sub(counts, i8x16.add(low, high));
  }
  const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts));
  const halves = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
  runLines = i32(halves) + i32(halves >> 32);
  if (runLines === 0) return start;
  while (!v128.any_true(lanesEqual(v128.load(p - 16), LF))) p -= 16;
  return p + 16 - usize(clz(i8x16.bitmask(lanesEqual(v128.load(p - 16), LF))));
}

/** The next line that must be read: one that may hold a needle, or that is not `{...}` and so may be bad. */
export function skipUnmatchable(cursor: Cursor, p: usize): usize {
  const hit = nextHit(cursor, p);
  let skipped = 0;
  let isRunWorthTrying = cursor.maxLine > LONGEST_RUN;
  while (p < hit && byteAt(p) === OPEN_OBJECT) {
    if (isRunWorthTrying && hit - p > SHORTEST_RUN) {
      p = skipPlainRun(p, hit);
      skipped += runLines;
      isRunWorthTrying = runLines > 1;
      if (runLines) continue;
    }
    const end = plainLineEnd(p);
    if (!end || end > hit || byteAt(end - 1) !== CLOSE_OBJECT || end - p > cursor.maxLine) break;
    p = end + 1 + usize(byteAt(end) === CR && byteAt(end + 1) === LF);
    skipped++;
  }
  cursor.lines += skipped;
  cursor.skipped += skipped;
  return p;
}
