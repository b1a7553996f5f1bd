import { CLOSE_OBJECT } from '../ascii';
import { RECORD_KEY } from '../layout';
import { byteAt } from './bytes';
import { Cursor, clearRecord } from './cursor';
import { skipSpace, stringEnd, walk } from './walk';

/**
 * Fills a batch of records from the elements of a list or the members of an object, which is known to be valid.
 * The cursor stands on the opening bracket or a comma, and ends at the closing one.
 */
export function scanMembers(address: usize): i32 {
  const cursor = changetype<Cursor>(address);
  const end = cursor.end;
  const hasKeys = byteAt(end) === CLOSE_OBJECT;
  let p = cursor.at;
  let record = cursor.records;
  let count = 0;
  while (p < end && count < cursor.capacity) {
    p = skipSpace(p + 1);
    if (p === end) break;
    clearRecord(record, cursor.recordBytes);
    if (hasKeys) p = skipSpace(skipSpace(stringEnd(p, record + RECORD_KEY)) + 1);
    p = skipSpace(walk(p, cursor.root, record));
    record += cursor.recordBytes;
    count++;
  }
  cursor.at = p;
  return count;
}

/** Fills the cursor's first record from one value, which is known to be valid. */
export function scanValue(address: usize, start: usize): void {
  const cursor = changetype<Cursor>(address);
  clearRecord(cursor.records, cursor.recordBytes);
  walk(start, cursor.root, cursor.records);
}
