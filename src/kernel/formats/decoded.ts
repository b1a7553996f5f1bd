// An event in another format, such as logfmt, is written out as JSON, and its record points at that copy. So the code
// after the scan knows only JSON. The buffer gets all its room at once, so nothing in it moves during a scan.

import { BACKSLASH, DOT, EQUALS, LAST_ASCII, LOWER_E, MINUS, QUOTE, SPACE, UNDERSCORE, ZERO } from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, firstLane, isDigit, isLineEnd, TRUE_WORD } from '../bytes';
import { Cursor } from '../json/cursor';
import { digitsEnd, EACH_BYTE, numberEnd, unsignedNumberEnd } from '../json/numbers';
import { childOf, clearBelow, PathNode } from '../json/paths';
import { plainTextStops } from '../json/strings';
import { ASCII_STRING, BUFFER_END, BUFFER_START, CONTAINER, ESCAPED_STRING, KIND_BITS, UTF8_STRING } from '../layout';
import { fillSlot } from '../slots';

/** A byte of input takes at most one byte in a cleaned copy of its line, six in a value and six more in `text`. */
const MOST_GROWTH: usize = 14;
/** What the keys of a known pattern may add to a short line. */
const LINE_GROWTH: usize = 160;
const LONG_TEXT: usize = 1 << 20;
const LONGEST_VALUE: usize = (1 << (32 - KIND_BITS)) - 1;
const HEX_DIGITS = memory.data<u8>([48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102]);
/** The letters that stand for the bytes from 8 to 13. */
const ESCAPE_LETTERS = memory.data<u8>([0x62, 0x74, 0x6e, 0, 0x66, 0x72]);

/** Returns the address for the next decoded event, and makes room for the whole scan on the first call. */
// @inline
export function decodedEnd(cursor: Cursor): usize {
  const end = load<u32>(cursor.decoded, BUFFER_END);
  return end === load<u32>(cursor.decoded, BUFFER_START) ? makeRoom(cursor) : end;
}

function makeRoom(cursor: Cursor): usize {
  const from = cursor.at;
  let room = MOST_GROWTH * (cursor.end - from);
  let lines = (cursor.end - from + 1) >> 1;
  if (cursor.end - from > LONG_TEXT) {
    room = 3 * (cursor.end - from);
    lines = 0;
    for (let p = from; p < cursor.end; p++) {
      const c = byteAt(p);
      lines += usize(isLineEnd(c));
      // Each key has an `=` or an underscore, or follows a key that has.
      if (c < SPACE || c === EQUALS || c === UNDERSCORE) room += isLineEnd(c) ? LINE_GROWTH : MOST_GROWTH;
      else room += c === BACKSLASH ? 5 : c === QUOTE ? 2 : 0;
    }
  }
  // The groups of `--parse` may lie within each other, so each may take a copy of the line.
  const needed = u64(room) * (1 + cursor.parsedGroups / 2) + u64(lines) * cursor.parsedKeyBytes;
  room = usize(min<u64>(needed, i32.MAX_VALUE));
  // One byte is taken, to show that the room has been made.
  const start = reserve(cursor.decoded, room + LINE_GROWTH) + 1;
  setEnd(cursor.decoded, start);
  return start;
}

/**
 * Makes the object that was just written the record's event. Returns false if it is too long for a slot. The `=` that
 * is written after it never follows real JSON, and tells `isUntyped` that its format had no types.
 */
// @inline
export function endEvent(cursor: Cursor, record: usize, start: usize, end: usize): bool {
  if (end - start > LONGEST_VALUE) return false;
  fillSlot(record, CONTAINER, start, end);
  store<u8>(end, EQUALS);
  setEnd(cursor.decoded, end + 1);
  return true;
}

/** The slot for a key of the event, or 0 if nobody wants it. */
// @inline
export function slotOfKey(cursor: Cursor, record: usize, key: usize, length: usize): usize {
  const child = childOf(cursor.root, key, length);
  if (!child) return 0;
  if (changetype<PathNode>(child).firstChild) clearBelow(child, record);
  return record + changetype<PathNode>(child).slotOffset;
}

/** The kind of the string being written, which `writeText` and `writeEscaped` update as they go. */
export let writtenKind = ASCII_STRING;

// @inline
export function openString(to: usize): usize {
  writtenKind = ASCII_STRING;
  store<u8>(to, QUOTE);
  return to + 1;
}

/** Writes bytes as the inside of a JSON string. */
export function writeText(to: usize, p: usize, end: usize): usize {
  while (p < end) {
    const block = v128.load(p);
    v128.store(to, block);
    const plain = min(firstLane(plainTextStops(block)), end - p);
    if (plain === 16) {
      p += 16;
      to += 16;
      continue;
    }
    p += plain;
    to += plain;
    if (p === end) break;
    if (byteAt(p) <= LAST_ASCII) to = writeEscaped(to, byteAt(p++));
    else {
      writtenKind = max(writtenKind, UTF8_STRING);
      for (; p < end && byteAt(p) > LAST_ASCII; p++) store<u8>(to++, byteAt(p));
    }
  }
  return to;
}

/** Writes the escape of an ASCII byte, as `JSON.stringify` spells it if it needs one. */
export function writeEscaped(to: usize, c: i32): usize {
  writtenKind = ESCAPED_STRING;
  const letter = c === QUOTE || c === BACKSLASH ? c : u32(c - 8) < 6 ? byteAt(ESCAPE_LETTERS + c - 8) : 0;
  if (letter) {
    store<u16>(to, BACKSLASH | (letter << 8));
    return to + 2;
  }
  store<u32>(to, 0x3030755c);
  store<u8>(to, byteAt(HEX_DIGITS + (c >> 4)), 4);
  store<u8>(to, byteAt(HEX_DIGITS + (c & 15)), 5);
  return to + 6;
}

/** No double takes more digits to write. */
const MOST_DIGITS: usize = 17;
/** A number with more zeros after `0.` is written with an exponent. */
const MOST_LEADING_ZEROS: usize = 5;

/**
 * Reads a number in a format without types, into the slot if there is one. Gives its end, or 0 if it would lose its
 * spelling as a number, as `1.10`, `1e3` and `-0` would. Those stay text, which arithmetic still takes.
 */
// @inline
export function bareNumberEnd(p: usize, slot: usize): usize {
  if (!isDigit(byteAt(p))) return signedNumberEnd(p, slot);
  const end = unsignedNumberEnd(p, slot);
  return end && keepsSpelling(p, end) ? end : 0;
}

function signedNumberEnd(p: usize, slot: usize): usize {
  const end = byteAt(p) === MINUS ? numberEnd(p, slot) : 0;
  return end && keepsSpelling(p + 1, end) && (end > p + 2 || byteAt(p + 1) !== ZERO) ? end : 0;
}

/** Whether a number without a sign would be printed as it is spelt here. */
// @inline
function keepsSpelling(p: usize, end: usize): bool {
  const length = end - p;
  if (length > 8) return keepsLongSpelling(p, end);
  // In a word of its bytes, a point has the bit 0x20 without 0x10, and an `e` has 0x40.
  const word = load<u64>(p) << u64(64 - 8 * length);
  const hasPoint = ((word >> 1) & ~word & (EACH_BYTE * 0x10)) !== 0;
  return (i32((word & (EACH_BYTE * 0x40)) === 0) & i32(!hasPoint || word >> 56 !== u64(ZERO))) !== 0;
}

function keepsLongSpelling(p: usize, end: usize): bool {
  const point = digitsEnd(p);
  if (point === end) return true;
  if (byteAt(point) !== DOT || byteAt(end - 1) === ZERO || digitsEnd(point + 1) !== end) return false;
  if (byteAt(p) !== ZERO) return end - p - 1 <= MOST_DIGITS;
  let first = point + 1;
  while (byteAt(first) === ZERO) first++;
  return first - point - 1 <= MOST_LEADING_ZEROS && end - first <= MOST_DIGITS;
}

const FALS_WORD = 0x736c6166;

/** Whether the text is `true` or `false` once the bits of `fold` are set in each of its bytes. */
// @inline
export function spellsBoolean(p: usize, length: usize, fold: u32): bool {
  const word = load<u32>(p) | (fold * 0x01010101);
  return length === 4 ? word === TRUE_WORD : length === 5 && word === FALS_WORD && (byteAt(p + 4) | fold) === LOWER_E;
}
