// A line of plain text is the event {"text":"..."}.

import { CLOSE_OBJECT, QUOTE } from '../../core/ascii';
import { Cursor } from '../json/cursor';
import { fillSlot } from '../slots';
import { decodedEnd, endEvent, openString, slotOfKey, writeText, writtenKind } from './decoded';

/** `{"text":` */
const OPENING: u64 = (u64(0x3a227478) << 32) | 0x6574227b;

export function readText(cursor: Cursor, start: usize, end: usize, record: usize): bool {
  const first = decodedEnd(cursor);
  store<u64>(first, OPENING);
  const quote = writeText(openString(first + 8), start, end);
  store<u16>(quote, QUOTE | (CLOSE_OBJECT << 8));
  const slot = slotOfKey(cursor, record, first + 2, 4);
  if (slot) fillSlot(slot, writtenKind, first + 8, quote + 1);
  return endEvent(cursor, record, first, quote + 2);
}
