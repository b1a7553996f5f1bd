// Turns lines into records. The text must end with a line end.

import { CR, LF, OPEN_OBJECT, RECORD_SEPARATOR, SPACE, TAB } from '../../core/ascii';
import { braceOrLineEnd, byteAt, isLineEnd, lineEnd } from '../bytes';
import { RECORD_LINE_END, RECORD_LINE_INDEX, RECORD_LINE_START, RECORD_PREFIX_START } from '../layout';
import { Cursor, clearRecord } from './cursor';
import { skipUnmatchable } from './needles';
import { followShape, learnShape } from './shapes';
import { markStops } from './stops';
import { skipSpace, walk } from './walk';

const BYTE_ORDER_MARK = 0xbfbbef;
/** How many `{` of a prefix are tried as the object's start, which keeps the search linear. */
const MAX_PREFIX_BRACES = 64;

/** Fills a batch of records and gives their number. */
export function scanLines(address: usize): i32 {
  const cursor = changetype<Cursor>(address);
  const end = cursor.end;
  const recordBytes = cursor.recordBytes;
  let p = cursor.at;
  let record = cursor.records;
  let count = 0;
  cursor.irregular = 0;
  while (p < end && count < cursor.capacity) {
    if (cursor.needles && p >= cursor.checkedUntil) {
      p = skipUnmatchable(cursor, p);
      if (p >= end) break;
      if (cursor.stops) markStops(cursor.stops, p, lineEnd(p) + 1);
    }
    const start = byteAt(p) === OPEN_OBJECT ? p : skipFiller(p);
    let stop = start;
    if (!isLineEnd(byteAt(start))) {
      clearRecord(record, recordBytes);
      stop = byteAt(start) === OPEN_OBJECT ? scanObject(cursor, start, record) : 0;
      if (!stop || byteAt(stop) !== LF || stop - p > cursor.maxLine)
        stop = unusualLineEnd(cursor, p, start, stop, record);
      store<i32>(record, cursor.lines, RECORD_LINE_INDEX);
      store<u32>(record, p, RECORD_LINE_START);
      store<u32>(record, start, RECORD_PREFIX_START);
      store<u32>(record, stop, RECORD_LINE_END);
      record += recordBytes;
      count++;
    }
    const c = byteAt(stop);
    if (c === OPEN_OBJECT) {
      p = stop;
    } else {
      p = stop + 1 + usize(c === CR && byteAt(stop + 1) === LF);
      cursor.lines++;
    }
  }
  cursor.at = p;
  return count;
}

// @inline
function scanObject(cursor: Cursor, start: usize, record: usize): usize {
  if (!cursor.stops) return walk(start, cursor.root, record);
  const end = followShape(cursor.firstStep, cursor.stops, start, record);
  return end ? end : walkAndLearn(cursor, start, record);
}

function walkAndLearn(cursor: Cursor, start: usize, record: usize): usize {
  cursor.shapeMisses++;
  clearRecord(record, cursor.recordBytes);
  const end = walk(start, cursor.root, record);
  if (end && cursor.freeStep < cursor.stepsEnd) learnShape(cursor, start);
  return end;
}

/** Skips what may stand before any line's object. */
function skipFiller(p: usize): usize {
  while (true) {
    const c = byteAt(p);
    if (c === SPACE || c === TAB || c === 0 || c === RECORD_SEPARATOR) p++;
    else if ((load<u32>(p) & 0xffffff) === BYTE_ORDER_MARK) p += 3;
    else return p;
  }
}

/** Settles a line that is not one object and an LF. Gives its end, or the start of its next object. */
function unusualLineEnd(cursor: Cursor, line: usize, start: usize, objectEnd: usize, record: usize): usize {
  const after = objectEnd ? skipSpace(objectEnd) : 0;
  if (after && after - line <= cursor.maxLine) {
    if (isLineEnd(byteAt(after))) return after;
    if (after < cursor.checkedUntil || onlyObjectsFollow(cursor, after)) return skipFiller(after);
  }
  cursor.irregular++;
  const mayHavePrefix = cursor.anyPrefix || byteAt(start) !== OPEN_OBJECT;
  const end = mayHavePrefix ? lastObjectEnd(cursor, start, record) : 0;
  if (!end || end - line > cursor.maxLine) store<u32>(record, 0);
  return end ? end : lineEnd(start);
}

// A line is never half-read, so the first of several objects counts only once the others are known to be whole.
function onlyObjectsFollow(cursor: Cursor, p: usize): bool {
  do {
    p = skipFiller(p);
    if (byteAt(p) !== OPEN_OBJECT) return false;
    p = walk(p, 0, 0);
    if (!p) return false;
    p = skipSpace(p);
  } while (!isLineEnd(byteAt(p)));
  cursor.checkedUntil = p;
  return true;
}

/** Scans the object that ends the line, after some text, and gives the line's end; 0 if there is none. */
function lastObjectEnd(cursor: Cursor, start: usize, record: usize): usize {
  let p = braceOrLineEnd(start + 1);
  for (let tries = cursor.anyPrefix ? MAX_PREFIX_BRACES : 1; tries && byteAt(p) === OPEN_OBJECT; tries--) {
    clearRecord(record, cursor.recordBytes);
    const objectEnd = scanObject(cursor, p, record);
    if (objectEnd && isLineEnd(byteAt(skipSpace(objectEnd)))) return skipSpace(objectEnd);
    p = braceOrLineEnd(objectEnd ? objectEnd : p + 1);
  }
  return 0;
}
