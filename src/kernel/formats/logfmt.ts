// A line made wholly of key=value pairs. One pass writes its JSON and fills its slots.

import {
  BACKSLASH,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  EQUALS,
  LAST_ASCII,
  LOWER_U,
  MINUS,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  TAB,
} from '../../core/ascii';
import { byteAt, copyBlocks, firstLane, isDigit, isLineEnd, lanesEqual } from '../bytes';
import { Cursor } from '../json/cursor';
import { hexUnit, unescapedByte } from '../json/escapes';
import { numberEnd, unsignedNumberEnd } from '../json/numbers';
import { plainTextStops, unescapedTextEnd } from '../json/strings';
import { ASCII_STRING, ESCAPED_STRING, OTHER_SCALAR, SLOT_START } from '../layout';
import { fillSlot } from '../slots';
import {
  decodedEnd,
  endEvent,
  openString,
  slotOfKey,
  spellsBoolean,
  writeEscaped,
  writeText,
  writtenKind,
} from './decoded';
import { OBJECT_LINES } from './layout';
import { isNoise } from './noise';

const LOWER_X = 0x78;
const OPEN_ROUND = 0x28;

/** Where reading stopped, for the functions that give where writing did. */
let afterValue: usize = 0;

// @inline
function keyStops(block: v128): v128 {
  const signs = v128.or(lanesEqual(block, EQUALS), v128.or(lanesEqual(block, QUOTE), lanesEqual(block, BACKSLASH)));
  return v128.or(v128.or(i8x16.le_u(block, i8x16.splat(i8(SPACE))), lanesEqual(block, OPEN_OBJECT)), signs);
}

/** Whether the text starts with a key and its `=`. A bracket is more likely to open prose than a key. */
export function startsWithKey(start: usize): bool {
  let p = start;
  let lane: usize = 16;
  for (; lane === 16; p += lane) lane = firstLane(keyStops(v128.load(p)));
  return byteAt(p) === EQUALS && p > start && byteAt(start) !== OPEN_LIST && byteAt(start) !== OPEN_ROUND;
}

// @inline
function isGap(c: i32): bool {
  return c === SPACE || c === TAB;
}

/** Gives the end of the line at `p`, or 0 if it is not logfmt, and then the record may be half filled. */
export function readLogfmt(cursor: Cursor, p: usize, record: usize): usize {
  if (!startsWithKey(p)) return 0;
  const first = decodedEnd(cursor);
  let to = first;
  let pairs = 0;
  do {
    const key = p;
    store<u16>(to, COMMA | (QUOTE << 8));
    to += 2;
    for (let lane: usize = 16; lane === 16; p += lane, to += lane) {
      const block = v128.load(p);
      v128.store(to, block);
      lane = firstLane(keyStops(block));
    }
    if (byteAt(p) !== EQUALS || p === key) return 0;
    const slot = slotOfKey(cursor, record, key, p - key);
    store<u16>(to, QUOTE | (COLON << 8));
    to += 2;
    p++;

    const isQuoted = byteAt(p) === QUOTE;
    const text = p + usize(isQuoted);
    const length = copyPlain(to + 1, text, isQuoted);
    const stop = byteAt(text + length);
    if (isQuoted ? stop !== QUOTE : stop !== SPACE && !isLineEnd(stop)) {
      to = isQuoted ? writeQuoted(to, text, slot) : writeBare(to, text, slot);
      if (!to) return 0;
      p = afterValue;
    } else {
      to = isQuoted ? closeString(to, length, slot) : closeBare(to, text, length, slot);
      p = text + length + usize(isQuoted);
    }
    if (!isGap(byteAt(p)) && !isLineEnd(byteAt(p))) return 0;
    while (isGap(byteAt(p))) p++;
    pairs++;
  } while (!isLineEnd(byteAt(p)));
  // Among other kinds of line, one pair is too weak a sign.
  if (pairs < 2 && cursor.lineKinds & OBJECT_LINES) return 0;
  store<u8>(first, OPEN_OBJECT);
  store<u8>(to, CLOSE_OBJECT);
  return endEvent(cursor, record, first, to + 1) ? p : 0;
}

/** Copies the ASCII that needs no escape, up to a space unless it is quoted, and gives its length. */
// @inline
function copyPlain(to: usize, p: usize, isQuoted: bool): usize {
  const space = i8x16.splat(i8(select<i32>(QUOTE, SPACE, isQuoted)));
  let length: usize = 0;
  for (let lane: usize = 16; lane === 16; length += lane) {
    const block = v128.load(p + length);
    v128.store(to + length, block);
    lane = firstLane(v128.or(plainTextStops(block), i8x16.eq(block, space)));
  }
  return length;
}

// @inline
function closeString(to: usize, length: usize, slot: usize): usize {
  store<u8>(to, QUOTE);
  store<u8>(to + length, QUOTE, 1);
  if (slot) fillSlot(slot, ASCII_STRING, to, to + length + 2);
  return to + length + 2;
}

/** The value has been copied as the inside of a string, which it stays unless it spells a number or a boolean. */
// @inline
function closeBare(to: usize, p: usize, length: usize, slot: usize): usize {
  const c = byteAt(p);
  if (isDigit(c) ? unsignedNumberEnd(p, slot) === p + length : c === MINUS && numberEnd(p, slot) === p + length) {
    if (slot) store<u32>(slot, to, SLOT_START);
  } else if (spellsBoolean(p, length)) {
    if (slot) fillSlot(slot, OTHER_SCALAR, to, to + length);
  } else return closeString(to, length, slot);
  copyBlocks(to, p, length);
  return to + length;
}

function writeBare(start: usize, p: usize, slot: usize): usize {
  let end = p;
  for (; !isGap(byteAt(end)) && !isLineEnd(byteAt(end)); end++) if (isNoise(byteAt(end))) return 0;
  afterValue = end;
  const to = writeText(openString(start), p, end);
  return writtenKind === ASCII_STRING ? closeBare(start, p, end - p, slot) : endString(start, to, writtenKind, slot);
}

/** Reads JSON's escapes, and Go's for an ASCII byte. Any other backslash, as in `C:\Users`, stands for itself. */
function writeQuoted(start: usize, p: usize, slot: usize): usize {
  let to = openString(start);
  let hasEscape = false;
  while (true) {
    const stop = unescapedTextEnd(p);
    to = writeText(to, p, stop);
    const c = byteAt(stop);
    const letter = byteAt(stop + 1);
    p = stop + 1;
    if (c === QUOTE) break;
    if (isLineEnd(c) || isNoise(c)) return 0;
    hasEscape = true;
    if (c !== BACKSLASH) to = writeEscaped(to, c);
    else if (unescapedByte(letter) || (letter === LOWER_U && hexUnit(stop + 2) >= 0)) {
      store<u16>(to, load<u16>(stop));
      to += 2;
      p++;
    } else if (letter === LOWER_X && u32(hexByte(stop + 2)) <= u32(LAST_ASCII)) {
      to = writeEscaped(to, hexByte(stop + 2));
      p += 3;
    } else to = writeEscaped(to, BACKSLASH);
  }
  afterValue = p;
  return endString(start, to, hasEscape ? ESCAPED_STRING : writtenKind, slot);
}

const paddedHex = memory.data<u8>([48, 48, 0, 0], 2);

function hexByte(p: usize): i32 {
  store<u16>(paddedHex, load<u16>(p), 2);
  return hexUnit(paddedHex);
}

function endString(start: usize, to: usize, kind: i32, slot: usize): usize {
  store<u8>(to, QUOTE);
  if (slot) fillSlot(slot, kind, start, to + 1);
  return to + 1;
}
