// Removes noise, which is what tools add to a line: colour codes, record separators, NULs and repeated times.

import { LF, OPEN_LIST, OPEN_OBJECT, RECORD_SEPARATOR, SPACE, TAB } from '../../core/ascii';
import {
  BYTE_ORDER_MARK,
  byteAt,
  firstLane,
  isDigit,
  isLineEnd,
  lanesEqual,
  leadingLanes,
  sameButForDigits,
} from '../bytes';
import { DOCKER_PIECE_BYTES } from './layout';

const ESCAPE = 0x1b;
const SEMICOLON = 0x3b;
const UPPER_K = 0x4b;
const LOWER_M = 0x6d;
/** `2027-03-08T10:00:00.000000001Z ` */
export const DOCKER_TIME_BYTES: usize = 31;
/** A character that Docker cut in two comes out as replacement characters, which moves the cut. */
const MOST_DRIFT: usize = 16;

// @inline
export function isNoise(c: i32): bool {
  return c === ESCAPE || isSeparator(c);
}

// @inline
function isSeparator(c: i32): bool {
  return c === 0 || c === RECORD_SEPARATOR;
}

/** Skips the filler before a line's content: spaces, tabs, NULs, record separators and byte order marks. */
export function skipFiller(p: usize): usize {
  while (true) {
    const c = byteAt(p);
    if (c === SPACE || c === TAB || isSeparator(c)) p++;
    else if ((load<u32>(p) & 0xffffff) === BYTE_ORDER_MARK) p += 3;
    else return p;
  }
}

/** Whether the record that `recordEnd` last read holds an escape byte, with which colour codes start. */
export let sawEscape = false;

/** The line's end, or the separator at which another record starts. A lone one inside a record is only damage. */
export function recordEnd(p: usize): usize {
  sawEscape = false;
  while (true) {
    while (!v128.any_true(controlsAt(p))) p += 16;
    p += firstLane(controlsAt(p));
    const c = byteAt(p);
    if (isLineEnd(c)) return p;
    if (c === ESCAPE) sawEscape = true;
    if (isSeparator(c)) {
      const next = byteAt(skipFiller(p));
      if (next === OPEN_OBJECT || isLineEnd(next) || isSeparator(byteAt(p + 1))) return p;
    }
    p++;
  }
}

// @inline
function controlsAt(p: usize): v128 {
  return i8x16.lt_u(v128.load(p), i8x16.splat(i8(SPACE)));
}

export function holdsEscapeByte(p: usize, end: usize): bool {
  let found = i8x16.splat(0);
  for (; p + 16 < end; p += 16) found = v128.or(found, lanesEqual(v128.load(p), ESCAPE));
  return v128.any_true(v128.or(found, lanesEqual(leadingLanes(p, end - p), ESCAPE)));
}

/** The end of the colour code at `p`, or `p`. `grep` follows each with one that clears the line. */
function colourEnd(p: usize): usize {
  if (load<u16>(p) !== (ESCAPE | (OPEN_LIST << 8))) return p;
  let end = p + 2;
  while (isDigit(byteAt(end)) || byteAt(end) === SEMICOLON) end++;
  return byteAt(end) === LOWER_M || byteAt(end) === UPPER_K ? end + 1 : p;
}

/** Copies text without its colour codes, perhaps onto itself. Returns the copy's end, where it puts an LF. */
export function copyWithoutColour(to: usize, p: usize, end: usize): usize {
  while (p < end) {
    const after = colourEnd(p);
    if (after > p) p = after;
    else store<u8>(to++, byteAt(p++));
  }
  store<u8>(to, LF);
  return to;
}

/** Takes out the time that `docker logs -t` puts before each further piece of the text from `p`. Gives the new end. */
export function dropRepeatedTimes(p: usize, end: usize): usize {
  const time = p - DOCKER_TIME_BYTES;
  let to = p;
  for (let cut = repeatedTimeAt(time, p, end); cut; cut = repeatedTimeAt(time, p, end)) {
    memory.copy(to, p, cut - p);
    to += cut - p;
    p = cut + DOCKER_TIME_BYTES;
  }
  memory.copy(to, p, end - p + 1);
  return to + end - p;
}

function repeatedTimeAt(time: usize, piece: usize, end: usize): usize {
  const last = min(piece + DOCKER_PIECE_BYTES + MOST_DRIFT, end - DOCKER_TIME_BYTES);
  for (let p = piece + DOCKER_PIECE_BYTES - MOST_DRIFT; p <= last; p++)
    if (sameButForDigits(time, p, DOCKER_TIME_BYTES)) return p;
  return 0;
}
