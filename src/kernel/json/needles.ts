// Skips lines that hold none of the needles that a match needs.
//
// One SIMD pass sets a bit for each byte that takes a look: a line end, an escape that could spell a needle, or one
// of a needle's rarer bytes with a second in its place beside it. Skipping a line then only visits its bits.

import { BACKSLASH, CLOSE_OBJECT, COLON, CR, LF, LOWER_U, OPEN_OBJECT, QUOTE, SLASH, SPACE } from '../../core/ascii';
import { byteAt, isDigit, isLineEnd, lanesEqual, lineEnd, sameBytes } from '../bytes';
import { NUMBER, SLOT_NUMBER } from '../layout';
import { slotKind } from '../slots';
import { Cursor } from './cursor';
import { hexUnit } from './escapes';
import { numberEnd, unsignedNumberEnd } from './numbers';
import { BITS_STRIDE, bitsBase, joinPairs, nextStop } from './stops';
import { skipSpace } from './walk';

/** The fields that `layout.ts` numbers as NEEDLE_..., in the same order. */
@unmanaged
class Needle {
  low: f64;
  high: f64;
  text: usize;
  length: usize;
  firstProbe: usize;
  secondProbe: usize;
  isBounded: i32;
  isOpen: i32;
}

/** `}`, LF and `{`, as the low bytes of a word. */
const SEAM = CLOSE_OBJECT | (LF << 8) | (OPEN_OBJECT << 16);
const numberSlot = memory.data(16, 16);

/** With `leastEscape`, line ends and escapes are marked too. No needle holds a control byte or a backslash. */
// @inline
function markedLanes(p: usize, gap: usize, first: v128, second: v128, leastEscape: v128, marksLines: bool): v128 {
  const block = v128.load(p);
  const isFirst = i8x16.eq(block, first);
  const isSecond = i8x16.eq(v128.load(p + gap), second);
  if (!marksLines) return v128.and(isFirst, isSecond);
  const mayEscape = i8x16.ge_u(v128.load(p + 1), leastEscape);
  const others = v128.bitselect(mayEscape, i8x16.le_u(block, i8x16.splat(i8(CR))), lanesEqual(block, BACKSLASH));
  return v128.bitselect(isSecond, others, isFirst);
}

// @inline
function marksOfTwo(p: usize, gap: usize, first: v128, second: v128, leastEscape: v128, marksLines: bool): v128 {
  const low = markedLanes(p, gap, first, second, leastEscape, marksLines);
  return joinPairs(low, markedLanes(p + 16, gap, first, second, leastEscape, marksLines), 0x55);
}

// @inline
function marksOfFour(p: usize, gap: usize, first: v128, second: v128, leastEscape: v128, marksLines: bool): v128 {
  const low = marksOfTwo(p, gap, first, second, leastEscape, marksLines);
  return joinPairs(low, marksOfTwo(p + 32, gap, first, second, leastEscape, marksLines), 0x33);
}

// @inline
function markNeedle(cursor: Cursor, needle: Needle, marksLines: bool): void {
  const first = v128.load8_splat(needle.text + needle.firstProbe);
  const second = v128.load8_splat(needle.text + needle.secondProbe);
  const gap = needle.secondProbe - needle.firstProbe;
  // Of the escapes, only `\u` lies at or above `u`.
  const leastEscape = i8x16.splat(i8(load<u8>(cursor.needleUnits + SLASH) ? SLASH : LOWER_U));
  const base = cursor.marks;
  for (let p = cursor.at & ~15, end = cursor.end; p < end; p += BITS_STRIDE) {
    const low = marksOfFour(p, gap, first, second, leastEscape, marksLines);
    const marks = joinPairs(low, marksOfFour(p + 64, gap, first, second, leastEscape, marksLines), 0x0f);
    v128.store(base + (p >> 3), marksLines ? marks : v128.or(marks, v128.load(base + (p >> 3))));
  }
}

/** Writes the marks of the cursor's text to `bits`. */
export function markNeedles(address: usize, bits: usize): void {
  const cursor = changetype<Cursor>(address);
  cursor.marks = bitsBase(cursor.at, bits);
  markNeedle(cursor, changetype<Needle>(cursor.needles), true);
  for (let at = cursor.needles + offsetof<Needle>(); at < cursor.needlesEnd; at += offsetof<Needle>())
    markNeedle(cursor, changetype<Needle>(at), false);
}

/** Whether the text after a key may give it a value within the bounds. Only a plain number says that it does not. */
// @inline
function mayBeWithin(needle: Needle, p: usize): bool {
  p = skipSpace(p);
  if (byteAt(p) !== COLON) return false;
  p = skipSpace(p + 1);
  const isQuoted = byteAt(p) === QUOTE;
  p += usize(isQuoted);
  const end = isDigit(byteAt(p)) ? unsignedNumberEnd(p, numberSlot) : numberEnd(p, numberSlot);
  if (!end || slotKind(numberSlot) !== NUMBER || (isQuoted && byteAt(end) !== QUOTE)) return true;
  const number = load<f64>(numberSlot, SLOT_NUMBER);
  const low = needle.low;
  const high = needle.high;
  return needle.isOpen
    ? (i32(number > low) & i32(number < high)) !== 0
    : (i32(number >= low) & i32(number <= high)) !== 0;
}

// @inline
function holdsNeedle(cursor: Cursor, p: usize): bool {
  for (let at = cursor.needles; at < cursor.needlesEnd; at += offsetof<Needle>()) {
    const needle = changetype<Needle>(at);
    const start = p - needle.firstProbe;
    if (!sameBytes(start, needle.text, needle.length)) continue;
    if (!needle.isBounded || mayBeWithin(needle, start + needle.length)) return true;
  }
  return false;
}

/** The text of a list spells a control character or a lone surrogate with letters, which a needle may hold. */
// @inline
function maySpellNeedle(cursor: Cursor, backslash: usize): bool {
  const c = byteAt(backslash + 1);
  if (c !== LOWER_U) return c === SLASH;
  const unit = hexUnit(backslash + 2);
  return unit < SPACE || (unit & 0xf800) === 0xd800 || load<u8>(cursor.needleUnits + (unit & 0xff)) !== 0;
}

/** The next line that must be read: one that may hold a needle, or that is not `{...}` and so may be bad. */
export function skipUnmatchable(cursor: Cursor, line: usize): usize {
  if (byteAt(line) !== OPEN_OBJECT) return line;
  const marks = cursor.marks;
  const end = cursor.end;
  let skipped = 0;
  let looks = 0;
  for (let p = line; p < end; p++) {
    p = nextStop(marks, p);
    if ((load<u32>(p - 1) & 0xffffff) === SEAM) {
      line = p + 1;
      skipped++;
      continue;
    }
    const c = byteAt(p);
    if (isLineEnd(c)) {
      if (byteAt(p - 1) !== CLOSE_OBJECT) break;
      p += usize(c === CR && byteAt(p + 1) === LF);
      line = p + 1;
      skipped++;
      if (byteAt(line) !== OPEN_OBJECT) break;
    } else {
      looks++;
      if (c === BACKSLASH ? maySpellNeedle(cursor, p) : holdsNeedle(cursor, p)) break;
    }
  }
  cursor.lines += skipped;
  cursor.skipped += skipped;
  cursor.looks += looks;
  return line;
}

/** Counts the cursor's lines, those that it would skip and the looks that it would take, but reads none. */
export function rehearseNeedles(address: usize): void {
  const cursor = changetype<Cursor>(address);
  for (let p = skipUnmatchable(cursor, cursor.at); p < cursor.end; ) {
    p = lineEnd(p) + 1;
    cursor.lines++;
    if (p < cursor.end) p = skipUnmatchable(cursor, p + usize(byteAt(p) === LF));
  }
}
