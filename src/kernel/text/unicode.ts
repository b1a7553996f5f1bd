// Between UTF-8 and the UTF-16 of JavaScript's strings. V8's own converters take several times as long.

import { BACKSLASH, LAST_ASCII, QUOTE, SPACE } from '../../core/ascii';
import { byteAt, lanesEqual } from '../bytes';
import { writeUtf8 } from '../json/escapes';

/** Writes UTF-16 and gives its end, or 0 if the bytes are not well-formed UTF-8. */
export function widen(to: usize, p: usize, end: usize): usize {
  while (p < end) {
    const lead = byteAt(p);
    if (lead <= LAST_ASCII) {
      const word = load<u64>(p);
      const count = min(usize(ctz(word & ((u64.MAX_VALUE / 255) * 0x80))) >> 3, end - p);
      v128.store(to, v128.load8x8_u(p));
      p += count;
      to += count << 1;
      continue;
    }
    const word = load<u32>(p);
    if ((word & 0xc0e0) === 0x80c0 && lead >= 0xc2) {
      store<u16>(to, ((word & 0x1f) << 6) | ((word >> 8) & 0x3f));
      p += 2;
    } else if ((word & 0xc0c0f0) === 0x8080e0) {
      const code = ((word & 0x0f) << 12) | ((word >> 2) & 0xfc0) | ((word >> 16) & 0x3f);
      if (code < 0x800 || (code & 0xf800) === 0xd800) return 0;
      store<u16>(to, code);
      p += 3;
    } else {
      const beyond =
        (((word & 7) << 18) | ((word << 4) & 0x3f000) | ((word >> 10) & 0xfc0) | ((word >> 24) & 0x3f)) - 0x10000;
      if ((word & 0xc0c0c0f8) !== 0x808080f0 || beyond > 0xfffff) return 0;
      store<u32>(to, 0xd800 | (beyond >> 10) | ((0xdc00 | (beyond & 0x3ff)) << 16));
      to += 2;
      p += 4;
    }
    to += 2;
  }
  return p === end ? to : 0;
}

/** What follows the backslash for a quote, a backslash or a common control character; 0 for the rarer ones. */
// @inline
export function escapeLetter(code: i32): i32 {
  return code === 0x0a ? 0x6e : code === 0x09 ? 0x74 : code === 0x0d ? 0x72 : code >= SPACE ? code : 0;
}

/** Writes a JSON string, in at most three bytes a unit, and gives its end; 0 if it needs a `\u` escape. */
export function quoteUnits(to: usize, p: usize, end: usize): usize {
  store<u8>(to++, QUOTE);
  while (p < end) {
    const units = v128.load(p);
    const bytes = i8x16.narrow_i16x8_u(i16x8.min_u(units, i16x8.splat(0x80)), units);
    const stops = v128.or(
      i8x16.lt_s(bytes, i8x16.splat(i8(SPACE))),
      v128.or(lanesEqual(bytes, QUOTE), lanesEqual(bytes, BACKSLASH)),
    );
    const plain = min(usize(ctz(i64x2.extract_lane(stops, 0))) >> 3, (end - p) >> 1);
    v128.store(to, bytes);
    to += plain;
    p += plain << 1;
    if (plain === 8 || p === end) continue;
    let code = i32(load<u16>(p));
    if (code <= LAST_ASCII) {
      const letter = escapeLetter(code);
      if (!letter) return 0;
      store<u16>(to, BACKSLASH | (letter << 8));
      to += 2;
      p += 2;
    }
    for (code = load<u16>(p); p < end && code > LAST_ASCII; code = load<u16>(p)) {
      p += 2;
      if ((code & 0xf800) === 0xd800) {
        const low = i32(load<u16>(p));
        if (code >= 0xdc00 || p === end || (low & 0xfc00) !== 0xdc00) return 0;
        code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
        p += 2;
      }
      to = writeUtf8(to, code);
    }
  }
  store<u8>(to, QUOTE);
  return to + 1;
}
