// A record of Docker's json-file driver: {"log":"...\n","stream":"stdout","time":"..."}, perhaps with "attrs".

import { CLOSE_OBJECT, LF, OPEN_OBJECT, SPACE } from '../../core/ascii';
import { setEnd } from '../buffer';
import { byteAt, sameBytes } from '../bytes';
import { Cursor, clearRecord } from '../json/cursor';
import { sawLoneSurrogate, unescapeText } from '../json/escapes';
import { stringEnd, walk } from '../json/walk';
import { RECORD_SHAPE } from '../layout';
import { decodedEnd } from './decoded';
import { readLogfmt, startsWithKey } from './logfmt';
import { copyWithoutColour, mayHaveColour, recordEnd, skipFiller } from './noise';

/** `{"log":"` */
export const DOCKER_OPENING: u64 = (u64(0x223a2267) << 32) | 0x6f6c227b;
const STREAM = memory.data<u8>([44, 34, 115, 116, 114, 101, 97, 109, 34, 58, 34, 115, 116, 100], 16); // ,"stream":"std
const ATTRS = memory.data<u8>([44, 34, 97, 116, 116, 114, 115, 34, 58], 16); // ,"attrs":
const TIME = memory.data<u8>([44, 34, 116, 105, 109, 101, 34, 58, 34], 16); // ,"time":"

/** With any other key, the record is some shipper's own event, and unwrapping it would hide that key. */
function hasOnlyDockerKeys(start: usize): bool {
  let p = stringEnd(start + 7, 0);
  if (!sameBytes(p, STREAM, 14)) return false;
  p = stringEnd(p + 10, 0);
  if (sameBytes(p, ATTRS, 9)) p = walk(p + 9, 0, 0);
  return sameBytes(p, TIME, 9) && byteAt(stringEnd(p + 8, 0)) === CLOSE_OBJECT;
}

/**
 * Makes the object or the logfmt in `log` the event. It is read over the slots that the record has filled, so the
 * record's own keys remain where the event lacks them.
 */
export function unwrapDocker(cursor: Cursor, start: usize, record: usize): void {
  if (!hasOnlyDockerKeys(start)) return;
  const text = decodedEnd(cursor);
  let end = unescapeText(text, start + 8, 0);
  store<u8>(end, LF);
  if (sawLoneSurrogate) return;
  recordEnd(text);
  if (mayHaveColour) end = copyWithoutColour(text, text, end);
  const first = skipFiller(text);
  const isObject = byteAt(first) === OPEN_OBJECT;
  if (!isObject && !startsWithKey(first)) return;
  setEnd(cursor.decoded, end + 1);
  let p = isObject ? walk(first, cursor.root, record) : readLogfmt(cursor, first, record);
  while (p && p < end && byteAt(p) <= SPACE) p++;
  store<i32>(record, 0, RECORD_SHAPE);
  if (p >= end) return;
  clearRecord(record, cursor.recordBytes);
  walk(start, cursor.root, record);
}
