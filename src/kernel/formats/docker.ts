// Unwraps a record of Docker's json-file driver.

import { OPEN_OBJECT, SPACE } from '../../core/ascii';
import { setEnd } from '../buffer';
import { byteAt, isLineEnd, lineEnd } from '../bytes';
import { Cursor, clearRecord } from '../json/cursor';
import { walk } from '../json/walk';
import { RECORD_SHAPE } from '../layout';
import { decodedEnd } from './decoded';
import { copyLog } from './docker-record';
import { DOCKER_LINES, KNOWN_TEXT_LINES, PARSED_LINES } from './layout';
import { readLogfmt } from './logfmt';
import { startsWithKey } from './logfmt-keys';
import { skipFiller } from './noise';
import { writeEntry } from './pattern-events';
import { LinePattern, patternOf } from './patterns';

/**
 * Makes the object, the logfmt or the entry in `log` the event. It is read over the slots that the record has filled,
 * so the record's own keys remain where the event lacks them. The record lies from `start` to `stop`. Returns where the
 * event ends, which for an entry is after the records of its following lines.
 */
export function unwrapDocker(cursor: Cursor, start: usize, stop: usize, record: usize): usize {
  const text = decodedEnd(cursor);
  const end = copyLog(text, start);
  if (!end) return stop;
  const first = skipFiller(text);
  const isObject = byteAt(first) === OPEN_OBJECT;
  const isPairs = !isObject && startsWithKey(first);
  setEnd(cursor.decoded, end + 1);
  const kinds = isObject ? 0 : cursor.lineKinds & (isPairs ? PARSED_LINES : PARSED_LINES | KNOWN_TEXT_LINES);
  const pattern = kinds && !isLineEnd(byteAt(first)) ? patternOf(cursor, kinds, first, lineEnd(first)) : 0;
  if (pattern || isObject || isPairs) cursor.formatsMet |= DOCKER_LINES;
  if (pattern) {
    let textEnd = end;
    while (isLineEnd(byteAt(textEnd - 1))) textEnd--;
    store<i32>(record, 0, RECORD_SHAPE);
    return writeEntry(cursor, changetype<LinePattern>(pattern), first, textEnd, start, stop, record) || stop;
  }
  if (!isObject && !isPairs) return stop;
  let p = isObject ? walk(first, cursor.root, record) : readLogfmt(cursor, first, record);
  while (p && p < end && byteAt(p) <= SPACE) p++;
  store<i32>(record, 0, RECORD_SHAPE);
  if (p >= end) return stop;
  clearRecord(record, cursor.recordBytes);
  walk(start, cursor.root, record);
  return stop;
}
