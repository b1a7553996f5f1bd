// A text entry is a line that a pattern reads, with the lines after it that are no events of their own, such as a stack
// trace. A line is classed by its own bytes alone, so the decoder and everything that cuts input agree on entries.

import { BACKSLASH, CLOSE_OBJECT, CR, EQUALS, LF, OPEN_OBJECT, QUOTE, SPACE, TAB, UNDERSCORE } from '../../core/ascii';
import { braceOrLineEnd, byteAt, isLineEnd, lanesEqual, lineEnd, nextLine } from '../bytes';
import { Cursor } from '../json/cursor';
import { skipSpace, walk } from '../json/walk';
import { PADDING } from '../layout';
import { allocate, release } from '../memory';
import { copyLog, DOCKER_OPENING } from './docker-record';
import { DOCKER_LINES, LOGFMT_LINES, OBJECT_LINES, PARSED_LINES, PREFIXED_LINES } from './layout';
import { keyLength, quotedKeyLength, startsWithKey } from './logfmt-keys';
import { isGap } from './logfmt-values';
import { copyWithoutColour, holdsEscapeByte, skipFiller } from './noise';
import { accessLineEnd, signsOfFormat, startsTextEntry } from './patterns';
import { containerEnd, prefixEnd, sureEnd } from './prefix';

/** The classes of line. */
const BLANK = 0;
const FOLLOWING = 1;
const FIRST = 2;
/** JSON, whole or damaged, or logfmt. */
const OTHER_EVENT = 3;

/** Stands in `container` for a record of Docker's. */
const IN_RECORD: u32 = 1;

/** Room for a copy of a line, without its colours or its record. */
let copy: usize = 0;
let copyBytes: usize = 0;

// These describe the line that `findText` last read. The addresses may be in its copy.
/** A hash of the container's name in its prefix, or 0 if it has none. */
let container: u32 = 0;
/** Its first byte that is no filler, and its first behind all that may be a prefix. */
let first: usize = 0;
let body: usize = 0;
export let textEnd: usize = 0;
/** Whether the line that `classOf` last read is indented, and whether any following line of the last entry is. */
let isIndented = false;
export let hasIndentedLine = false;

function roomFor(bytes: usize): usize {
  if (bytes >= copyBytes) {
    if (copy) release(copy);
    copyBytes = bytes + (bytes >> 2) + 1;
    copy = allocate(copyBytes + PADDING);
  }
  return copy;
}

/** Returns the start of the program's own text in a line, or 0 if the line only starts like a record of Docker's. */
export function findText(cursor: Cursor, line: usize, end: usize, mayHavePrefix: bool): usize {
  container = 0;
  textEnd = end;
  if (load<u64>(line) === DOCKER_OPENING) {
    textEnd = cursor.lineKinds & DOCKER_LINES && isWholeObject(line) ? copyLog(roomFor(end - line), line) : 0;
    if (!textEnd) return 0;
    while (textEnd > copy && isLineEnd(byteAt(textEnd - 1))) textEnd--;
    container = IN_RECORD;
    first = body = skipFiller(copy);
    return copy;
  }
  if (holdsEscapeByte(line, end)) {
    textEnd = copyWithoutColour(roomFor(end - line), line, end);
    line = copy;
  }
  first = body = skipFiller(line);
  if (!mayHavePrefix || isGap(byteAt(line))) return line;
  body = skipSpace(prefixEnd(first));
  if (sureEnd === first) return line;
  for (let p = first; p < min(containerEnd, sureEnd); p++)
    if (byteAt(p) !== SPACE) container = container * 31 + byteAt(p);
  return sureEnd;
}

/** `{\"`, with which an object starts inside a string. */
const ESCAPED_OPENING = OPEN_OBJECT | (BACKSLASH << 8) | (QUOTE << 16);

/** Whether the line starts like a JSON object, other than a record of Docker's that holds text. */
// @inline
export function opensOwnObject(line: usize): bool {
  if (load<u64>(line) === DOCKER_OPENING) return (load<u32>(line, 8) & 0xffffff) === ESCAPED_OPENING;
  return load<u16>(line) === (OPEN_OBJECT | (QUOTE << 8));
}

function classOf(cursor: Cursor, line: usize, end: usize): i32 {
  const kinds = cursor.lineKinds;
  const text = opensOwnObject(line) ? 0 : findText(cursor, line, end, (kinds & PREFIXED_LINES) !== 0);
  if (!text) return OTHER_EVENT;
  if (skipFiller(text) >= textEnd) return BLANK;
  isIndented = isGap(byteAt(text));
  if (!isIndented && kinds & OBJECT_LINES && isWholeObject(body)) return OTHER_EVENT;
  // A loose pattern of `--parse` would take `at shop.Cart.total` for a level and a message.
  if (byteAt(text) === TAB) return FOLLOWING;
  if (startsTextEntry(cursor, first, container === IN_RECORD ? lineEnd(first) : textEnd)) return FIRST;
  // Source code in a traceback, and the inside of a printed object, may look like anything.
  if (isIndented) return FOLLOWING;
  if (opensObject(body) || (kinds & LOGFMT_LINES && opensPairs(body))) return OTHER_EVENT;
  return cursor.anyPrefix && holdsEvent(body) ? OTHER_EVENT : FOLLOWING;
}

function isWholeObject(p: usize): bool {
  const end = byteAt(p) === OPEN_OBJECT ? walk(p, 0, 0) : 0;
  return end !== 0 && isLineEnd(byteAt(skipSpace(end)));
}

// @inline
function opensObject(p: usize): bool {
  return byteAt(p) === OPEN_OBJECT && byteAt(skipSpace(p + 1)) === QUOTE;
}

/** Whether two pairs stand here, with nothing between them but keys such as `dry_run`. */
function opensPairs(p: usize): bool {
  if (!startsWithKey(p)) return false;
  p += (keyLength(p) || quotedKeyLength(p)) + 1;
  if (byteAt(p) === QUOTE)
    for (p++; byteAt(p) !== QUOTE && !isLineEnd(byteAt(p)); p++)
      p += usize(byteAt(p) === BACKSLASH && !isLineEnd(byteAt(p + 1)));
  while (byteAt(p) > SPACE) p++;
  for (let isKey = true; isKey; ) {
    p = skipSpace(p);
    if (keyLength(p) || quotedKeyLength(p)) return true;
    for (isKey = false; byteAt(p) > SPACE; p++) isKey = isKey || byteAt(p) === UNDERSCORE;
  }
  return false;
}

/** Under `--any-prefix`, an event may start anywhere in its line. */
function holdsEvent(p: usize): bool {
  let last = lineEnd(p) - 1;
  while (last > p && isGap(byteAt(last))) last--;
  if (byteAt(last) === CLOSE_OBJECT)
    for (let brace = braceOrLineEnd(p); brace < last; brace = braceOrLineEnd(brace + 1))
      if (opensObject(brace)) return true;
  for (; p < last; p++) if (isGap(byteAt(p)) && opensPairs(p + 1)) return true;
  return false;
}

/**
 * Returns the end of the entry whose first line runs from `line` to `firstEnd`. It leaves out blank lines at the end,
 * and stops at a line of another container, or at one that would make the entry longer than the limit for a line.
 */
export function entryEnd(cursor: Cursor, line: usize, firstEnd: usize): usize {
  let last = firstEnd;
  let firstContainer: u32 = 0;
  hasIndentedLine = false;
  for (let end = firstEnd; isLineEnd(byteAt(end)) && nextLine(end) < cursor.end; ) {
    const next = nextLine(end);
    if (accessLineEnd(cursor, next)) break;
    end = lineEnd(next);
    if (end - line > cursor.maxLine) break;
    const kind = classOf(cursor, next, end);
    if (kind >= FIRST) break;
    if (kind === BLANK) continue;
    const own = container;
    const isOwnIndented = isIndented;
    if (last === firstEnd) {
      if (classOf(cursor, line, firstEnd) !== FIRST) break;
      firstContainer = container;
    }
    if (own !== firstContainer && (firstContainer || own === IN_RECORD)) break;
    hasIndentedLine = hasIndentedLine || isOwnIndented;
    last = end;
  }
  return last;
}

/**
 * The one rule for where input may be cut. Given whole lines from `start` to `end`, it returns the start of the entry
 * that the next line could still belong to, or `end` if there is none. It returns 0 if that depends on earlier lines.
 */
export function openEntryStart(address: usize, start: usize, end: usize): usize {
  const cursor = changetype<Cursor>(address);
  for (let line = end; line > start; ) {
    if (!(cursor.lineKinds & PARSED_LINES)) line = afterLastSign(start, line);
    if (line === start) break;
    const stop = line - 1 - usize(line - 1 > start && byteAt(line - 1) === LF && byteAt(line - 2) === CR);
    line = lineStart(start, stop);
    const kind = classOf(cursor, line, stop);
    if (kind >= FIRST) return kind === FIRST ? line : end;
  }
  return 0;
}

/** Goes back from the start of a line over lines that are surely no events, since they have no time, brace or `=`. */
function afterLastSign(floor: usize, line: usize): usize {
  let p = line;
  for (; p >= floor + 16; p -= 16) {
    const block = v128.load(p - 16);
    const signs = v128.or(signsOfFormat(p - 16), v128.or(lanesEqual(block, OPEN_OBJECT), lanesEqual(block, EQUALS)));
    if (v128.any_true(signs)) break;
  }
  return p === floor ? floor : min(line, nextLine(lineEnd(p - 1)));
}

function lineStart(floor: usize, p: usize): usize {
  for (; p >= floor + 16; p -= 16) {
    const block = v128.load(p - 16);
    const ends = i8x16.bitmask(v128.or(lanesEqual(block, LF), lanesEqual(block, CR)));
    if (ends) return p + 16 - clz(ends);
  }
  while (p > floor && !isLineEnd(byteAt(p - 1))) p--;
  return p;
}
