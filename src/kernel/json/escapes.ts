// What the escapes of a JSON string stand for.

import { BACKSLASH, LOWER_CASE_BIT, LOWER_U, QUOTE } from '../../core/ascii';
import { byteAt, firstLane, isDigit, lanesEqual } from '../bytes';

/** For each byte that may follow a backslash, the byte that the two stand for; else 0. */
const UNESCAPED = memory.data(256);
store<u8>(UNESCAPED + 0x22, 0x22);
store<u8>(UNESCAPED + 0x2f, 0x2f);
store<u8>(UNESCAPED + 0x5c, 0x5c);
store<u8>(UNESCAPED + 0x62, 0x08);
store<u8>(UNESCAPED + 0x66, 0x0c);
store<u8>(UNESCAPED + 0x6e, 0x0a);
store<u8>(UNESCAPED + 0x72, 0x0d);
store<u8>(UNESCAPED + 0x74, 0x09);

/** For each byte, its value as a hex digit, or -1. */
const HEX_VALUES = memory.data(256);
for (let c = 0; c < 256; c++) {
  const letter = (c | LOWER_CASE_BIT) - 0x61;
  store<i8>(HEX_VALUES + c, isDigit(c) ? c & 15 : u32(letter) < 6 ? letter + 10 : -1);
}

/** Sets of ASCII bytes, for a SIMD lookup: for each low nibble, a bit for each high one. */
export const ESCAPE_LETTER_SET = memory.data(16, 16);
export const HEX_DIGIT_SET = memory.data(16, 16);
for (let c = 0; c < 128; c++) {
  if (unescapedByte(c) || c === LOWER_U) addToSet(ESCAPE_LETTER_SET, c);
  if (hexDigit(c) >= 0) addToSet(HEX_DIGIT_SET, c);
}

function addToSet(set: usize, c: i32): void {
  store<u8>(set + (c & 15), byteAt(set + (c & 15)) | (1 << (c >> 4)));
}

// @inline
export function unescapedByte(letter: i32): i32 {
  return load<u8>(UNESCAPED + letter);
}

// @inline
function hexDigit(c: i32): i32 {
  return load<i8>(HEX_VALUES + c);
}

/** Negative unless four hex digits stand here. */
// @inline
export function hexUnit(p: usize): i32 {
  return (
    (hexDigit(byteAt(p)) << 12) |
    (hexDigit(byteAt(p + 1)) << 8) |
    (hexDigit(byteAt(p + 2)) << 4) |
    hexDigit(byteAt(p + 3))
  );
}

export let sawLoneSurrogate = false;

/**
 * Writes the UTF-8 of a valid string's inside, never longer than it, and gives the end of that. A lone surrogate
 * takes three bytes, as in WTF-8. An escape for a code below `keepBelow` stays as it is spelt.
 */
export function unescapeText(to: usize, p: usize, keepBelow: i32): usize {
  sawLoneSurrogate = false;
  while (true) {
    const block = v128.load(p);
    v128.store(to, block);
    const lane = firstLane(v128.or(lanesEqual(block, QUOTE), lanesEqual(block, BACKSLASH)));
    if (lane === 16) {
      p += 16;
      to += 16;
      continue;
    }
    p += lane;
    to += lane;
    if (byteAt(p) === QUOTE) return to;
    const isUnit = byteAt(p + 1) === LOWER_U;
    let code = isUnit ? hexUnit(p + 2) : unescapedByte(byteAt(p + 1));
    let spelling: usize = isUnit ? 6 : 2;
    if (code < keepBelow) {
      store<u64>(to, load<u64>(p));
      to += spelling;
    } else {
      if ((code & 0xf800) === 0xd800) {
        const low = byteAt(p + 6) === BACKSLASH && byteAt(p + 7) === LOWER_U ? hexUnit(p + 8) : 0;
        if (code < 0xdc00 && (low & 0xfc00) === 0xdc00) {
          code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
          spelling = 12;
        } else sawLoneSurrogate = true;
      }
      to = writeUtf8(to, code);
    }
    p += spelling;
  }
}

// @inline
export function writeUtf8(to: usize, code: i32): usize {
  if (code < 0x80) {
    store<u8>(to, code);
    return to + 1;
  }
  const last = 0x80 | (code & 0x3f);
  const middle = 0x80 | ((code >> 6) & 0x3f);
  if (code < 0x800) {
    store<u16>(to, 0xc0 | (code >> 6) | (last << 8));
    return to + 2;
  }
  if (code < 0x10000) {
    store<u16>(to, 0xe0 | (code >> 12) | (middle << 8));
    store<u8>(to + 2, last);
    return to + 3;
  }
  store<u32>(to, 0xf0 | (code >> 18) | ((0x80 | ((code >> 12) & 0x3f)) << 8) | (middle << 16) | (last << 24));
  return to + 4;
}
