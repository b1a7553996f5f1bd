import { Cursor, clearRecord } from './cursor';
import { followShape, learnShape } from './shapes';
import { walk } from './walk';

/** Scans the object at `start` into a cleared record, by its shape if it can. Gives its end, or 0. */
// @inline
export function scanObject(cursor: Cursor, start: usize, record: usize): usize {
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
