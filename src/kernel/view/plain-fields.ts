// The quick way through the commonest members: a short key of plain ASCII, with a scalar that needs no escape.

import { CLOSE_OBJECT, COLON, COMMA, DOT, EQUALS, OPEN_LIST, OPEN_OBJECT, QUOTE, SPACE } from '../../core/ascii';
import { byteAt, copyBlocks, firstLane, lanesEqual } from '../bytes';
import { hasColour, limit, moveTo, to } from './pen';
import { textStops } from './text';

/** Enough for a path, a key and their colours. */
const NAME_ROOM: usize = 192;
/** A space and `ESC[36m`; `ESC[39m` and an equals sign. */
const BEFORE_KEY: u64 = (u64(0x6d36) << 32) | 0x335b1b20;
const AFTER_KEY: u64 = (u64(0x3d6d) << 32) | 0x39335b1b;
const PAINTED_BYTES: usize = 6;

// The values that the head of the line has shown.
let shownTime: usize = 0;
let shownLevel: usize = 0;
let shownMessage: usize = 0;

export function setShown(time: usize, level: usize, message: usize): void {
  shownTime = time;
  shownLevel = level;
  shownMessage = message;
}

// @inline
export function isShown(value: usize): bool {
  return (i32(value === shownTime) | i32(value === shownLevel) | i32(value === shownMessage)) !== 0;
}

// @inline
export function afterSpace(p: usize): usize {
  while (byteAt(p) <= SPACE) p++;
  return p;
}

// @inline
function stopAfter(p: usize, least: i32): usize {
  while (true) {
    const lane = firstLane(textStops(v128.load(p), least));
    if (lane < 16) return p + lane;
    p += 16;
  }
}

// @inline
function scalarEnd(p: usize): usize {
  while (true) {
    const block = v128.load(p);
    const ends = v128.or(lanesEqual(block, COMMA), lanesEqual(block, CLOSE_OBJECT));
    const lane = firstLane(v128.or(ends, i8x16.le_u(block, i8x16.splat(i8(SPACE)))));
    if (lane < 16) return p + lane;
    p += 16;
  }
}

/** Starts at a key, and stops at the key of a member that is not plain, or at the closing brace. */
// @inline
export function putPlainFields(p: usize, path: usize, pathLength: usize): usize {
  const beforeKey = select<u64>(BEFORE_KEY, SPACE, hasColour);
  const afterKey = select<u64>(AFTER_KEY, EQUALS, hasColour);
  const signBytes = select<usize>(PAINTED_BYTES, 1, hasColour);
  let out = to;
  while (byteAt(p) === QUOTE) {
    const key = v128.load(p + 1);
    const keyLength = firstLane(textStops(key, SPACE + 1));
    if (load<u16>(p + 1 + keyLength) !== u16(QUOTE | (COLON << 8)) || keyLength === 0) break;
    const value = afterSpace(p + keyLength + 3);
    const first = byteAt(value);
    let from = value;
    let end: usize = 0;
    let bare: usize = 0;
    if (first === QUOTE) {
      end = stopAfter(value + 1, SPACE + 1);
      if (byteAt(end) === SPACE) end = stopAfter(end, SPACE);
      else bare = usize(end > value + 1);
      if (byteAt(end++) !== QUOTE) break;
      from += bare;
    } else if (first === OPEN_OBJECT || first === OPEN_LIST) break;
    else end = scalarEnd(value);
    if (!isShown(value)) {
      const length = end - bare - from;
      if (out + length + NAME_ROOM > limit) break;
      store<u64>(out, beforeKey);
      out += signBytes;
      if (pathLength) {
        copyBlocks(out, path, pathLength);
        out += pathLength;
        store<u8>(out++, DOT);
      }
      v128.store(out, key);
      store<u64>(out + keyLength, afterKey);
      out += keyLength + signBytes;
      copyBlocks(out, from, length);
      out += length;
    }
    p = afterSpace(end);
    if (byteAt(p) === COMMA) p = afterSpace(p + 1);
  }
  moveTo(out);
  return p;
}
