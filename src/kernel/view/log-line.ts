// One event as a log line: time, level, message, then the other fields.

import { COLON, DOT, LF, SPACE, ZERO } from '../../core/ascii';
import { putFields, putLinesBelow, putWhatWasSetAside, setShown } from './fields';
import { highlightFrom } from './highlight';
import { hasMoreLines, putLine } from './text';
import {
  addressOf,
  closeWriter,
  DIM,
  mark,
  moveTo,
  openWriter,
  PLAIN,
  paint,
  put,
  putBytes,
  to,
  twoDigits,
} from './writer';

/** Of `yyyy-MM-dd HH:mm:ss.SSS`. */
const TIME_LENGTH: usize = 23;

/** The words that the caller fills in, in the order of layout.ts. An address is 0 for what is absent. */
@unmanaged
class Line {
  hasColour: i32;
  /** As `highlightFrom` takes them. */
  terms: usize;
  /** The text of the date, and the milliseconds since its midnight, which are negative if there is no time. */
  date: usize;
  clock: i32;
  /** The level as it is shown. */
  label: usize;
  labelLength: usize;
  /** A JSON string. */
  message: usize;
  /** The values in the event that those three stand for, which are left out of the fields. */
  timeValue: usize;
  levelValue: usize;
  messageValue: usize;
  /** The byte before each field. */
  fieldGap: i32;
  /** A JSON object whose members follow the event's own. */
  carried: usize;
}

// @inline
function putTime(date: usize, clock: u32): void {
  paint(DIM);
  const at = to;
  v128.store(at, v128.load(date));
  store<u32>(at, SPACE | (twoDigits(clock / 3_600_000) << 8) | (COLON << 24), 10);
  store<u32>(at, twoDigits((clock / 60_000) % 60) | (COLON << 16), 14);
  store<u32>(at, twoDigits((clock / 1000) % 60) | (DOT << 16), 17);
  store<u32>(at, twoDigits((clock % 1000) / 10) | ((ZERO + (clock % 10)) << 16), 20);
  moveTo(at + TIME_LENGTH);
  paint(PLAIN);
}

/** `event` is the address of a valid JSON object. */
export function appendLogLine(buffer: usize, address: usize, event: usize): void {
  const line = changetype<Line>(address);
  openWriter(buffer, line.hasColour !== 0);
  const start = mark();
  if (line.clock >= 0) putTime(line.date, line.clock);
  const afterTime = mark();
  if (line.label) {
    if (mark() > start) put(SPACE);
    putBytes(line.label, line.labelLength);
  }
  let moreMessage: usize = 0;
  if (line.message) {
    if (mark() > start) put(SPACE);
    const rest = putLine(line.message + 1);
    if (hasMoreLines) moreMessage = rest;
  }
  const afterHead = mark();
  paint(DIM);
  if (line.message) put(SPACE);
  const fields = mark();
  setShown(line.timeValue, line.levelValue, line.messageValue);
  putFields(event, line.carried, line.fieldGap);
  if (mark() === fields) moveTo(addressOf(afterHead));
  else {
    if (afterHead === start) dropByteAt(addressOf(fields));
    paint(PLAIN);
  }
  put(LF);
  if (moreMessage) putLinesBelow(moreMessage);
  putWhatWasSetAside();
  if (line.terms) highlightFrom(afterTime, line.terms);
  closeWriter();
}

function dropByteAt(address: usize): void {
  memory.copy(address, address + 1, to - address - 1);
  moveTo(to - 1);
}

/** Writes the first line of a JSON string as it reads. */
export function appendLegible(buffer: usize, text: usize): void {
  openWriter(buffer, false);
  putLine(text + 1);
  closeWriter();
}
