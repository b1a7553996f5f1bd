// Writes the event of a line that a pattern has matched, and fills its slots.

import { CLOSE_OBJECT, COMMA, LF, MINUS, OPEN_OBJECT, QUOTE, SPACE, UPPER_T, ZERO } from '../../core/ascii';
import { copy, setEnd } from '../buffer';
import { byteAt, copyBlocks, isDigit, lineEnd, nextLine } from '../bytes';
import { Cursor } from '../json/cursor';
import { countLineEnds } from '../json/documents';
import { ASCII_STRING, RECORD_PREFIX_END, RECORD_PREFIX_START } from '../layout';
import { fillSlot } from '../slots';
import {
  bareNumberEnd,
  decodedEnd,
  endEvent,
  openString,
  slotOfKey,
  writeEscaped,
  writeText,
  writtenKind,
} from './decoded';
import { entryEnd, findText, hasIndentedLine, textEnd } from './entries';
import {
  FIELD_HEADER,
  FIELD_LETTER,
  FIELD_MESSAGE,
  FIELD_OWN_MESSAGE,
  FIELD_PAIRS,
  FIELD_PRIORITY,
  FIELD_QUOTED,
  FIELD_QUOTED_MESSAGE,
  FIELD_VALUE,
  FIELD_YEARLESS,
  OBJECT_LINES,
  PARSED_LINES,
  UNINDENTED_FOLLOWERS,
} from './layout';
import { readLogfmt } from './logfmt';
import { writeQuoted, writeString } from './logfmt-values';
import { LinePattern } from './patterns';

@unmanaged
class Field {
  /** `,"name":` */
  label: usize;
  labelLength: usize;
  /** 0 if nobody wants it. */
  slotOffset: u32;
  group: u32;
  reading: i32;
  /** How many of the next fields have the same name. */
  others: u32;
}

const MESSAGE_LABEL = memory.data<u8>([44, 34, 109, 101, 115, 115, 97, 103, 101, 34, 58], 16); // ,"message":
const REST_LABEL = memory.data<u8>([44, 34, 114, 101, 115, 116, 34, 58], 16); // ,"rest":

/** The parts of an entry that come after its first line: the rest of its own record's text, and the following lines. */
let rest: usize = 0;
let restEnd: usize = 0;
let following: usize = 0;
let followingEnd: usize = 0;
let hasPrefix = false;

/**
 * The pattern has matched the first line of the text from `start` to `end`, which stands for the input's line from
 * `line` to `stop`. Returns where the entry ends in the input, or 0 if the event is too long for a slot.
 */
export function writeEntry(
  cursor: Cursor,
  pattern: LinePattern,
  start: usize,
  end: usize,
  line: usize,
  stop: usize,
  record: usize,
): usize {
  const captures = pattern.captures;
  pattern.captures = pattern.heldCaptures;
  pattern.heldCaptures = captures;
  // Only the text in a record of Docker's can have several lines.
  rest = end === stop ? stop : min(lineEnd(start), end);
  restEnd = end;
  following = stop;
  followingEnd = entryEnd(cursor, line, stop);
  // Every stack trace has an indented line. Other lines may be events that the user's pattern missed.
  if (followingEnd > stop && pattern.kind === PARSED_LINES && !hasIndentedLine) {
    if (pattern.takesMessage) cursor.formatsMet |= UNINDENTED_FOLLOWERS;
    else followingEnd = stop;
  }
  hasPrefix = load<u32>(record, RECORD_PREFIX_START) !== load<u32>(record, RECORD_PREFIX_END);
  if (!writeFields(cursor, pattern, start, rest, record)) return 0;
  if (followingEnd > stop) cursor.lines += countLineEnds(stop, followingEnd);
  return followingEnd;
}

function writeFields(cursor: Cursor, pattern: LinePattern, start: usize, end: usize, record: usize): bool {
  const isOneLine = rest === restEnd && following === followingEnd;
  const first = decodedEnd(cursor);
  let to = first;
  let hasMessage = false;
  let at = changetype<usize>(pattern) + offsetof<LinePattern>();
  for (const last = at + pattern.fieldCount * offsetof<Field>(); at < last; at += offsetof<Field>()) {
    const field = changetype<Field>(at);
    const from = usize(load<u32>(pattern.heldCaptures + 8 * field.group));
    if (!from) continue;
    const reading = field.reading;
    let stop = usize(load<u32>(pattern.heldCaptures + 8 * field.group, 4));
    if (reading === FIELD_HEADER && stop === from) continue;
    if (reading === FIELD_MESSAGE || reading === FIELD_HEADER) stop = end;
    else if (stop - from === 1 && byteAt(from) === MINUS) continue;
    at += field.others * offsetof<Field>();
    if (reading === FIELD_PAIRS) {
      to = writePairs(cursor, to, from, end, record);
      continue;
    }
    const slot = field.slotOffset ? record + field.slotOffset : 0;
    const value = copy(to, field.label, field.labelLength);
    if (reading === FIELD_VALUE) to = writeValue(value, from, stop, slot);
    else if (reading === FIELD_QUOTED) to = writeUnquoted(value, from, stop, slot);
    else if (reading === FIELD_YEARLESS) to = writeWithYear(value, from, stop, cursor.fileDate, slot);
    else if (reading === FIELD_LETTER) to = writeLevel(value, rankOfLetter(byteAt(from)), slot);
    else if (reading === FIELD_PRIORITY) to = writeLevel(value, rankOfPriority(from, stop), slot);
    else {
      hasMessage = true;
      if (reading === FIELD_QUOTED_MESSAGE) to = writeUnquoted(value, from, stop, slot);
      else if (reading === FIELD_OWN_MESSAGE && isOneLine) to = writeValue(value, from, stop, slot);
      else to = writeString(value, from, stop, slot);
      to = appendLines(cursor, value, to, true, slot);
    }
  }
  if (!hasMessage && !isOneLine) {
    const value = copy(to, MESSAGE_LABEL, 11);
    openString(value);
    to = appendLines(cursor, value, value + 2, false, slotOfKey(cursor, record, to + 2, 7));
  }
  to += usize(to === first);
  store<u8>(first, OPEN_OBJECT);
  store<u8>(to, CLOSE_OBJECT);
  if (!endEvent(cursor, record, first, to + 1)) return false;
  cursor.formatsMet |= pattern.kind;
  if (!pattern.textOffset) return true;
  // `text` has a slot but no place in the object, which would otherwise say everything twice.
  const text = decodedEnd(cursor);
  const slot = record + pattern.textOffset;
  setEnd(cursor.decoded, appendLines(cursor, text, writeString(text, start, end, slot), true, slot));
  return true;
}

/** Adds the entry's other lines to the string that was just written from `start` to `to`. Each line end becomes an LF. */
function appendLines(cursor: Cursor, start: usize, to: usize, hasLine: bool, slot: usize): usize {
  if (rest === restEnd && following === followingEnd) return to;
  to--;
  for (let end = rest; end < restEnd; hasLine = true) {
    const line = nextLine(end);
    end = min(lineEnd(line), restEnd);
    to = writeText(hasLine ? writeEscaped(to, LF) : to, line, end);
  }
  for (let end = following; end < followingEnd; hasLine = true) {
    const line = nextLine(end);
    end = lineEnd(line);
    const text = findText(cursor, line, end, hasPrefix);
    to = writeText(hasLine ? writeEscaped(to, LF) : to, text, textEnd);
  }
  store<u8>(to, QUOTE);
  if (slot) fillSlot(slot, writtenKind, start, to + 1);
  return to + 1;
}

/** No longer text is kept as a number. */
const LONGEST_NUMBER: usize = 64;

// @inline
function writeValue(to: usize, p: usize, end: usize, slot: usize): usize {
  const length = end - p;
  if (length - 1 < LONGEST_NUMBER && (isDigit(byteAt(p)) || byteAt(p) === MINUS)) {
    // The copy is read, because digits may follow the group in the line.
    copyBlocks(to, p, length);
    store<u8>(to + length, COMMA);
    if (bareNumberEnd(to, slot) === to + length) return to + length;
  }
  return writeString(to, p, end, slot);
}

/** A closing quote stands at `end`. */
function writeUnquoted(to: usize, p: usize, end: usize, slot: usize): usize {
  return writeQuoted(to, p, slot) || writeString(to, p, end, slot);
}

/** Adds the pairs at `p` to the open object. Text that is no logfmt is kept as `rest`. */
function writePairs(cursor: Cursor, to: usize, p: usize, end: usize, record: usize): usize {
  const kinds = cursor.lineKinds;
  // Where objects are not expected, one pair is enough.
  cursor.lineKinds &= ~OBJECT_LINES;
  setEnd(cursor.decoded, to);
  const isRead = readLogfmt(cursor, p, record) !== 0;
  cursor.lineKinds = kinds;
  if (!isRead) return writeString(copy(to, REST_LABEL, 8), p, end, slotOfKey(cursor, record, REST_LABEL + 2, 4));
  store<u8>(to, COMMA);
  return decodedEnd(cursor) - 2;
}

/** The levels in rising order, each in eight bytes with its quotes. */
// biome-ignore format: one level a line
const LEVELS = memory.data<u8>([
  34, 116, 114, 97, 99, 101, 34, 0,
  34, 100, 101, 98, 117, 103, 34, 0,
  34, 105, 110, 102, 111, 34, 0, 0,
  34, 110, 111, 116, 105, 99, 101, 34,
  34, 119, 97, 114, 110, 34, 0, 0,
  34, 101, 114, 114, 111, 114, 34, 0,
  34, 102, 97, 116, 97, 108, 34, 0,
], 8);
/** `VDI WE`. Any other letter, such as `F` or logcat's `A`, is fatal. */
const LETTERS = memory.data<u8>([86, 68, 73, 0, 87, 69]);
const FATAL = 6;

function rankOfLetter(letter: i32): i32 {
  let rank = 0;
  while (rank < FATAL && byteAt(LETTERS + rank) !== letter) rank++;
  return rank;
}

/** A priority's low three bits count down from 7, which is debug. */
function rankOfPriority(p: usize, end: usize): i32 {
  let priority = 0;
  for (; p < end; p++) priority = 10 * priority + byteAt(p) - ZERO;
  return min(8 - (priority & 7), FATAL);
}

function writeLevel(to: usize, rank: i32, slot: usize): usize {
  const word = load<u64>(LEVELS + 8 * rank);
  const end = to + 8 - usize(clz(word) >> 3);
  store<u64>(to, word);
  if (slot) fillSlot(slot, ASCII_STRING, to, end);
  return end;
}

/** For each month, the sum of its name's second and third letters, which no two share. */
const MONTH_SUMS = memory.data<u8>([207, 199, 211, 226, 218, 227, 225, 220, 213, 215, 229, 200]);
const LEAP_DAY = 229;

/** Writes `Jan  3 10:…`, `0103 10:…` or `01-03 10:…` as ISO text, in the latest year that is not after the file's date. */
function writeWithYear(start: usize, p: usize, end: usize, fileDate: i32, slot: usize): usize {
  let month = 1;
  if (isDigit(byteAt(p))) {
    month = 10 * (byteAt(p) - ZERO) + byteAt(p + 1) - ZERO;
    p += 2;
  } else while (month < 12 && byteAt(MONTH_SUMS + month - 1) !== byteAt(p + 1) + byteAt(p + 2)) month++;
  while (!isDigit(byteAt(p))) p++;
  let day = 0;
  for (; byteAt(p) !== SPACE; p++) day = 10 * day + byteAt(p) - ZERO;
  const date = 100 * month + day;
  let year = fileDate / 10_000 - i32(date > fileDate % 10_000);
  if (date === LEAP_DAY) year &= ~3;
  store<u8>(start, QUOTE);
  writeTwoDigits(start + 1, year / 100, 0);
  writeTwoDigits(start + 3, year % 100, MINUS);
  writeTwoDigits(start + 6, month, MINUS);
  writeTwoDigits(start + 9, day, UPPER_T);
  const to = copy(start + 12, p + 1, end - p - 1);
  store<u8>(to, QUOTE);
  if (slot) fillSlot(slot, ASCII_STRING, start, to + 1);
  return to + 1;
}

function writeTwoDigits(to: usize, number: i32, after: i32): void {
  store<u32>(to, (ZERO + number / 10) | ((ZERO + (number % 10)) << 8) | (after << 16));
}
