// Writes JSON strings for people to read. Whatever could command a terminal or reorder its text is spelt out.

import { BACKSLASH, CR, LAST_ASCII, LF, LOWER_A, LOWER_U, QUOTE, SPACE, TAB, ZERO } from '../../core/ascii';
import { byteAt, firstLane, lanesEqual } from '../bytes';
import { hexUnit, unescapedByte, writeUtf8 } from '../json/escapes';
import { addressOf, makeRoom, mark, moveTo, put, to } from './writer';

const LOWER_N = 0x6e;
const LOWER_R = 0x72;
const LOWER_T = 0x74;
const LOWER_X = 0x78;
const FOUR_SPACES = 0x20202020;

/** Whether the text last written had several lines; and whether `putQuoted` had to escape anything in it. */
export let hasMoreLines = false;
let hasEscapes = false;
/** Where the character that `decode` last read ends. */
let next: usize = 0;

/** The character at a backslash or beyond ASCII. A byte that is not UTF-8 comes negated. */
function decode(p: usize): i32 {
  const first = byteAt(p);
  if (first === BACKSLASH) return decodeEscape(p);
  next = p + 1;
  if (first <= LAST_ASCII) return first;
  const length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  let code = first & (0x7f >> length);
  for (let i = 1; i < length; i++) {
    if ((byteAt(p + i) & 0xc0) !== 0x80) return -first;
    code = (code << 6) | (byteAt(p + i) & 0x3f);
  }
  const least = length === 2 ? 0x80 : length === 3 ? 0x800 : 0x10000;
  if (first < 0xc2 || first > 0xf4 || code < least || code > 0x10ffff) return -first;
  next = p + length;
  return code;
}

function decodeEscape(p: usize): i32 {
  next = p + 2;
  if (byteAt(p + 1) !== LOWER_U) return unescapedByte(byteAt(p + 1));
  const code = hexUnit(p + 2);
  next = p + 6;
  if ((code & 0xfc00) !== 0xd800 || byteAt(next) !== BACKSLASH || byteAt(next + 1) !== LOWER_U) return code;
  const low = hexUnit(next + 2);
  if ((low & 0xfc00) !== 0xdc00) return code;
  next += 6;
  return 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
}

// @inline
function isBetween(code: i32, first: i32, last: i32): bool {
  return u32(code - first) <= u32(last - first);
}

/** What `escapeControls` spells out, and lone surrogates. */
function isUnsafe(code: i32): bool {
  if (code < 0x2000) return code < SPACE || isBetween(code, 0x7f, 0x9f) || code === 0x61c;
  return (
    isBetween(code, 0x200e, 0x200f) ||
    isBetween(code, 0x2028, 0x202e) ||
    isBetween(code, 0x2066, 0x2069) ||
    isBetween(code, 0xd800, 0xdfff)
  );
}

function putCharacter(code: i32): void {
  if (!isUnsafe(code)) {
    moveTo(writeUtf8(to, code));
    return;
  }
  hasEscapes = true;
  put(BACKSLASH);
  put(code === LF ? LOWER_N : code === CR ? LOWER_R : code === TAB ? LOWER_T : code < 0 ? LOWER_X : LOWER_U);
  if (code === LF || code === CR || code === TAB) return;
  for (let shift = code < 0 ? 4 : 12; shift >= 0; shift -= 4) {
    const digit = (abs(code) >> shift) & 15;
    put(digit < 10 ? ZERO + digit : LOWER_A + digit - 10);
  }
}

/** Quotes, backslashes, bytes below `least` and bytes beyond `~`. */
// @inline
function textStops(block: v128, least: i32): v128 {
  // Adding one makes DEL negative, as all above it are.
  const outside = i8x16.lt_s(i8x16.add(block, i8x16.splat(1)), i8x16.splat(i8(least + 1)));
  return v128.or(outside, v128.or(lanesEqual(block, QUOTE), lanesEqual(block, BACKSLASH)));
}

/** Copies up to the first of those, and gives its place. */
// @inline
function copyPlain(p: usize, least: i32): usize {
  while (true) {
    makeRoom(16);
    const block = v128.load(p);
    v128.store(to, block);
    const lane = firstLane(textStops(block, least));
    if (lane < 16) {
      moveTo(to + lane);
      return p + lane;
    }
    moveTo(to + 16);
    p += 16;
  }
}

/** Writes the string at `p` between quotes, and gives its end. */
export function putQuoted(p: usize): usize {
  hasMoreLines = false;
  hasEscapes = false;
  put(QUOTE);
  for (p = copyPlain(p + 1, SPACE); byteAt(p) !== QUOTE; p = copyPlain(next, SPACE)) {
    const code = decode(p);
    if (code === LF && byteAt(next) !== QUOTE) hasMoreLines = true;
    if (code === QUOTE || code === BACKSLASH) {
      hasEscapes = true;
      put(BACKSLASH);
    }
    putCharacter(code);
  }
  put(QUOTE);
  return p + 1;
}

/** Writes the string at `p`, between quotes only if it needs them, and gives its end. */
// @inline
export function putWord(p: usize): usize {
  const stop = copyPlain(p + 1, SPACE + 1);
  hasMoreLines = false;
  if (byteAt(stop) === QUOTE && stop > p + 1) return stop + 1;
  moveTo(to - (stop - p - 1));
  return byteAt(stop) === SPACE ? putQuoted(p) : putUnusualWord(p);
}

function putUnusualWord(p: usize): usize {
  const place = mark();
  const end = putQuoted(p);
  const start = addressOf(place);
  if (hasEscapes || end === p + 2) return end;
  for (let at = start; at < to; at++) if (byteAt(at) === SPACE) return end;
  memory.copy(start, start + 1, to - start - 2);
  moveTo(to - 2);
  return end;
}

/** Writes one line of a string's inside as it reads, and gives the start of the next, if `hasMoreLines`. */
export function putLine(p: usize): usize {
  for (p = copyPlain(p, SPACE); byteAt(p) !== QUOTE; p = copyPlain(p, SPACE)) {
    const code = decode(p);
    p = next;
    if (code === LF) break;
    if (code === TAB) {
      store<u32>(to, FOUR_SPACES);
      moveTo(to + 4);
    } else if (code !== CR || byteAt(p) !== BACKSLASH || decode(p) !== LF) putCharacter(code);
  }
  hasMoreLines = byteAt(p) !== QUOTE;
  return p;
}
