// Writes an event's members as key=value, nested ones under dotted names. Text of several lines, and a stack trace that
// is a list, are set aside to be written below the line.

import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  DOT,
  EQUALS,
  LF,
  LOWER_CASE_BIT,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  ZERO,
} from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, copyBlocks } from '../bytes';
import { stringEnd } from '../json/walk';
import { BUFFER_BYTES, BUFFER_END, BUFFER_START, PADDING } from '../layout';
import { hasMoreLines, putLine, putQuoted, putWord } from './text';
import { addressOf, CYAN, DIM, makeRoom, mark, moveTo, OWN_COLOUR, PLAIN, paint, put, putBytes, to } from './writer';

/** Under a longer name a value stays JSON, so that repeated names cannot multiply the output. */
const LONGEST_PATH: usize = 128;
const INDENT = 4;
/** The last letters of the names of stack traces: stack, trace, eback, rames. */
const TRACE_ENDINGS = memory.data<u8>([
  115, 116, 97, 99, 107, 116, 114, 97, 99, 101, 101, 98, 97, 99, 107, 114, 97, 109, 101, 115,
]);
const TRACE_ENDING_COUNT: usize = 4;
const ENDING_BYTES: usize = 5;

/** The name of the object or list at hand, as it is shown. */
const path = memory.data(128 + PADDING);
/** For each text that is set aside: its address, the length of its name, and its name. */
const setAside = memory.data(BUFFER_BYTES, 4);

// The addresses of the values that the start of the line already shows, which are not repeated as fields.
let shownTime: usize = 0;
let shownLevel: usize = 0;
let shownMessage: usize = 0;

export function setShown(time: usize, level: usize, message: usize): void {
  shownTime = time;
  shownLevel = level;
  shownMessage = message;
}

// @inline
function isShown(value: usize): bool {
  return (i32(value === shownTime) | i32(value === shownLevel) | i32(value === shownMessage)) !== 0;
}

// @inline
export function afterSpace(p: usize): usize {
  while (byteAt(p) <= SPACE) p++;
  return p;
}

let fieldGap = SPACE;

/** Each field follows the byte `gap`. `more` is a second object, or 0. */
export function putFields(event: usize, more: usize, gap: i32): void {
  fieldGap = gap;
  setEnd(setAside, load<u32>(setAside, BUFFER_START));
  putMembers(event, 0);
  if (more) putMembers(more, 0);
}

/** Gives the end of the object or list at `p`, whose name is the first `pathLength` bytes of `path`. */
function putMembers(p: usize, pathLength: usize): usize {
  const isList = byteAt(p) === OPEN_LIST;
  p = afterSpace(p + 1);
  let index = 0;
  while (true) {
    if (byteAt(p) === CLOSE_OBJECT) return p + 1;
    const field = mark();
    makeRoom(pathLength);
    put(fieldGap);
    paint(CYAN);
    const name = mark();
    if (pathLength) putBytes(path, pathLength);
    if (isList) putIndex(index++);
    else {
      if (pathLength) put(DOT);
      p = afterSpace(afterSpace(putWord(p)) + 1);
    }
    p = afterSpace(putValue(p, field, name));
    if (byteAt(p) !== COMMA) return p + 1;
    p = afterSpace(p + 1);
  }
}

function putIndex(index: i32): void {
  let unit = 1;
  while (index / unit >= 10) unit *= 10;
  put(OPEN_LIST);
  for (; unit; unit /= 10) put(ZERO + ((index / unit) % 10));
  put(CLOSE_LIST);
}

/** Its name stands written from `name` on. A value that is not shown in place takes all from `field` back. */
// @inline
function putValue(p: usize, field: usize, name: usize): usize {
  const nameLength = mark() - name;
  const first = byteAt(p);
  const mayOpen = !isShown(p) && nameLength <= LONGEST_PATH;
  if (first === OPEN_OBJECT && mayOpen && byteAt(afterSpace(p + 1)) !== CLOSE_OBJECT)
    return putOpened(p, field, name, nameLength);
  if (isShown(p) && first === QUOTE) {
    moveTo(addressOf(field));
    return stringEnd(p, 0);
  }
  if (first === OPEN_LIST && mayOpen && namesTrace(nameLength) && hasFrames(p)) {
    const end = putJson(p, false);
    putAside(p, field, name, nameLength);
    return end;
  }
  paint(OWN_COLOUR);
  put(EQUALS);
  if (first === QUOTE) {
    const end = putWord(p);
    if (hasMoreLines) putAside(p, field, name, nameLength);
    return end;
  }
  const end = putJson(p, mayOpen);
  if (isShown(p)) moveTo(addressOf(field));
  return end ? end : putOpened(p, field, name, nameLength);
}

/** Whether the name just written ends as `stack`, `backtrace`, `traceback` or `frames` does, in any case. */
function namesTrace(nameLength: usize): bool {
  for (let ending: usize = 0; ending < TRACE_ENDING_COUNT; ending++) {
    const letters = TRACE_ENDINGS + ending * ENDING_BYTES;
    let same: usize = 0;
    while (
      same < min(nameLength, ENDING_BYTES) &&
      (byteAt(to - 1 - same) | LOWER_CASE_BIT) === byteAt(letters + ENDING_BYTES - 1 - same)
    )
      same++;
    if (same === ENDING_BYTES) return true;
  }
  return false;
}

function hasFrames(list: usize): bool {
  const first = byteAt(afterSpace(list + 1));
  return first === QUOTE || first === OPEN_OBJECT;
}

function putOpened(p: usize, field: usize, name: usize, nameLength: usize): usize {
  copyBlocks(path, addressOf(name), nameLength);
  moveTo(addressOf(field));
  return putMembers(p, nameLength);
}

/** Writes a value other than a string, less its white space, and gives its end; or 0 if it `stopsAtLines` and has any. */
function putJson(p: usize, stopsAtLines: bool): usize {
  let depth = 0;
  while (true) {
    const c = byteAt(p);
    const closes = c === CLOSE_LIST || c === CLOSE_OBJECT;
    if (depth === 0 && (closes || c === COMMA)) return p;
    makeRoom(0);
    if (c === QUOTE) {
      p = putQuoted(p);
      if (hasMoreLines && stopsAtLines) return 0;
    } else {
      if (c > SPACE) put(c);
      depth += i32(c === OPEN_LIST || c === OPEN_OBJECT) - i32(closes);
      p++;
    }
  }
}

function putAside(text: usize, field: usize, name: usize, nameLength: usize): void {
  const entry = reserve(setAside, 8 + nameLength);
  store<u32>(entry, text);
  store<u32>(entry, nameLength, 4);
  memory.copy(entry + 8, addressOf(name), nameLength);
  setEnd(setAside, entry + 8 + nameLength);
  moveTo(addressOf(field));
}

function putIndent(width: i32): void {
  makeRoom(0);
  for (; width; width--) put(SPACE);
}

/** Writes the rest of a string's inside. The indent keeps any of its lines from passing for an event. */
export function putLinesBelow(p: usize): void {
  do {
    putIndent(INDENT);
    p = putLine(p);
    put(LF);
  } while (hasMoreLines);
}

/** Writes each element of the list at `p` on a line of its own. */
function putFramesBelow(p: usize): void {
  do {
    p = afterSpace(p + 1);
    if (byteAt(p) === QUOTE) {
      putLinesBelow(p + 1);
      p = afterSpace(stringEnd(p, 0));
    } else {
      putIndent(INDENT);
      p = putJson(p, false);
      put(LF);
    }
  } while (byteAt(p) === COMMA);
}

export function putWhatWasSetAside(): void {
  const end = load<u32>(setAside, BUFFER_END);
  for (let entry = load<u32>(setAside, BUFFER_START); entry < end; entry += 8 + load<u32>(entry, 4)) {
    putIndent(INDENT / 2);
    paint(DIM);
    paint(CYAN);
    putBytes(entry + 8, load<u32>(entry, 4));
    put(COLON);
    paint(PLAIN);
    put(LF);
    const value = usize(load<u32>(entry));
    if (byteAt(value) === QUOTE) putLinesBelow(value + 1);
    else putFramesBelow(value);
  }
}
