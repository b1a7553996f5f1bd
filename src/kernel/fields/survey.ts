// Counts every value of every event under its path. An event's values are listed first and counted afterwards, because
// of duplicate keys only the last counts. A thread makes one survey at a time.

import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COMMA,
  LOWER_F,
  LOWER_T,
  MINUS,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
} from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, isDigit, sameBytes } from '../bytes';
import { numberEnd, unsignedNumberEnd } from '../json/numbers';
import { skipSpace, stringEnd, walk } from '../json/walk';
import { ASCII_STRING, BUFFER_BYTES, BUFFER_END, BUFFER_START, CONTAINER, NULL, NUMBER, SLOT_NUMBER } from '../layout';
import { allocate } from '../memory';
import { fillSlot, slotKind, slotLength, slotStart } from '../slots';
import { plainTime } from '../text/plain-time';
import { addToHistogram } from './histogram';
import {
  AS_NUMBER,
  AS_TIME,
  DEFERRED_BYTES,
  DEFERRED_FIELD,
  DEFERRED_READING,
  HAS_MANY_VALUES,
  HAS_OTHER_THAN_NUMBERS,
  HAS_OTHER_THAN_TIMES,
  HAS_UNCOUNTED,
  IS_IN_LIST,
} from './layout';
import { childOf, eachOf, Field, fieldAt, startTree } from './tree';
import { countValue, countValueOnSide, hashOfValue, isNewInEvent } from './values';

const MOST_DEPTH = 32;
/** A listed value is its slot and its field, or 0 for a value that a later key has replaced. */
const LISTED_BYTES: usize = 24;
const LISTED_FIELD = 16;
/** An event with more values than this is counted in parts. */
const MOST_LISTED: usize = 1 << 16;

const deferred = memory.data(BUFFER_BYTES, 4);
const scratch = memory.data(16, 16);
let list: usize = 0;
let listEnd: usize = 0;
let objects: u32 = 0;
/** The last object that began before the list was last emptied in the middle of an event. */
let lastCutObject: u32 = 0;
let event: u64 = 0;
let side: usize = 0;
let position: f64 = 0;
let isContrast = false;
let mostValues: u32 = 0;
let longestValue: usize = 0;

export function startSurvey(contrasts: bool, fields: u32, keys: u32, values: u32, valueBytes: usize): void {
  if (!list) list = listEnd = allocate(MOST_LISTED * LISTED_BYTES);
  startTree(fields, keys);
  isContrast = contrasts;
  mostValues = values;
  longestValue = valueBytes;
}

/** Positions order the first appearances of fields and values across threads. */
export function advanceSurvey(least: f64): void {
  position = max(position, least);
}

/** Lists the valid value at `p` and all that is in it, and gives its end. */
// @inline
function listValue(p: usize, field: Field, depth: i32): usize {
  if (listEnd === list + MOST_LISTED * LISTED_BYTES) {
    countListed();
    lastCutObject = objects;
  }
  const slot = listEnd;
  const c = byteAt(p);
  store<u32>(slot, changetype<usize>(field), LISTED_FIELD);
  listEnd += LISTED_BYTES;
  if (c === QUOTE) return stringEnd(p, slot);
  if (isDigit(c)) return unsignedNumberEnd(p, slot);
  if ((c !== OPEN_OBJECT && c !== OPEN_LIST) || depth >= MOST_DEPTH) return walk(p, 0, slot);
  fillSlot(slot, CONTAINER, p, p);
  return c === OPEN_OBJECT ? listMembers(p, field, depth + 1) : listElements(p, field, depth + 1);
}

function listElements(p: usize, parent: Field, depth: i32): usize {
  for (p = skipSpace(p + 1); byteAt(p) !== CLOSE_LIST; ) {
    p = skipSpace(listValue(p, eachOf(parent), depth));
    if (byteAt(p) === COMMA) p = skipSpace(p + 1);
  }
  return p + 1;
}

function listMembers(p: usize, parent: Field, depth: i32): usize {
  const object = ++objects;
  let guess = changetype<usize>(parent) + offsetof<Field>('first');
  for (p = skipSpace(p + 1); byteAt(p) !== CLOSE_OBJECT; ) {
    let field = changetype<Field>(load<u32>(guess));
    if (changetype<usize>(field) && sameBytes(p, field.label, field.labelLength)) p += field.labelLength;
    else {
      const label = p;
      p = stringEnd(p, 0);
      field = childOf(parent, label, p - label);
      if (field.labelLength) store<u32>(guess, changetype<usize>(field));
    }
    if (field.lastObject === object && field.labelLength && i32(object - lastCutObject) > 0)
      for (let slot = field.listedFrom; slot < field.listedTo; slot += LISTED_BYTES) store<u32>(slot, 0, LISTED_FIELD);
    field.lastObject = object;
    field.listedFrom = listEnd;
    p = skipSpace(listValue(skipSpace(skipSpace(p) + 1), field, depth));
    field.listedTo = listEnd;
    guess = changetype<usize>(field) + offsetof<Field>('next');
    if (byteAt(p) === COMMA) p = skipSpace(p + 1);
  }
  return p + 1;
}

function defer(field: Field, slot: usize, reading: u32): void {
  const to = reserve(deferred, DEFERRED_BYTES);
  v128.store(to, v128.load(slot));
  store<u32>(to, changetype<usize>(field), DEFERRED_FIELD);
  store<u32>(to, reading, DEFERRED_READING);
  setEnd(deferred, to + DEFERRED_BYTES);
}

/** Adds a number that JavaScript has read for the last event. */
export function addSurveyedNumber(field: usize, number: f64): void {
  addToHistogram(changetype<Field>(field), number, side, event);
}

// @inline
function countString(field: Field, slot: usize): void {
  field.strings++;
  if (!(field.flags & HAS_OTHER_THAN_TIMES)) {
    const ms = slotKind(slot) === ASCII_STRING ? plainTime(slot, scratch) : NaN;
    if (isNaN(ms)) defer(field, slot, AS_TIME);
    else {
      field.times++;
      field.earliest = min(field.earliest, ms);
      field.latest = max(field.latest, ms);
    }
  }
  const mayAllBeNumbers = !(field.flags & HAS_OTHER_THAN_NUMBERS);
  const start = slotStart(slot) + 1;
  if (!mayAllBeNumbers && !(isContrast && (isDigit(byteAt(start)) || byteAt(start) === MINUS))) return;
  const end = isDigit(byteAt(start)) ? unsignedNumberEnd(start, scratch) : numberEnd(start, scratch);
  const isNumber = end === start + slotLength(slot) - 2;
  if (isNumber && slotKind(scratch) === NUMBER) {
    const number = load<f64>(scratch, SLOT_NUMBER);
    field.spelledNumbers++;
    field.leastSpelled = min(field.leastSpelled, number);
    field.greatestSpelled = max(field.greatestSpelled, number);
    if (isContrast) addToHistogram(field, number, side, event);
  } else if (isNumber || !isContrast) defer(field, slot, AS_NUMBER);
  else field.flags |= HAS_OTHER_THAN_NUMBERS;
}

/** Counts the value's type, and returns whether it is a value to count too. */
// @inline
function countType(field: Field, slot: usize): bool {
  const kind = slotKind(slot);
  if (kind >= ASCII_STRING) countString(field, slot);
  else if (kind === NUMBER) {
    const number = load<f64>(slot, SLOT_NUMBER);
    field.numbers++;
    field.leastNumber = min(field.leastNumber, number);
    field.greatestNumber = max(field.greatestNumber, number);
    if (isContrast) addToHistogram(field, number, side, event);
  } else if (kind === NULL) {
    field.nulls++;
    return false;
  } else if (kind === CONTAINER) {
    if (byteAt(slotStart(slot)) === OPEN_OBJECT) field.objects++;
    else field.lists++;
    return false;
  } else if (byteAt(slotStart(slot)) === LOWER_T || byteAt(slotStart(slot)) === LOWER_F) field.booleans++;
  else {
    field.numbers++;
    defer(field, slot, AS_NUMBER);
  }
  return true;
}

function countListed(): void {
  const end = listEnd;
  listEnd = list;
  for (let slot = list; slot < end; slot += LISTED_BYTES) {
    const field = changetype<Field>(load<u32>(slot, LISTED_FIELD));
    // To a contrast a null is a missing value, as it is to `is null`.
    if (!changetype<usize>(field) || (isContrast && slotKind(slot) === NULL)) continue;
    if (field.lastEvent !== event) {
      if (field.lastEvent === 0) field.firstSeen = ++position;
      field.lastEvent = event;
      const events = changetype<usize>(field) + (side << 3);
      store<f64>(events, load<f64>(events) + 1);
    }
    if (!countType(field, slot) || (!isContrast && field.flags & HAS_MANY_VALUES)) continue;
    if (slotLength(slot) > longestValue) field.flags |= HAS_UNCOUNTED;
    else if (!isContrast) countValue(field, slot, mostValues, field.valueCount < 8 ? ++position : Infinity);
    else {
      const hash = hashOfValue(slot);
      if (!(field.flags & IS_IN_LIST) || isNewInEvent(field, hash, event))
        countValueOnSide(field, slot, hash, mostValues, side);
    }
  }
}

/** Counts an event on side 0 or 1. Returns how many of its values are left for JavaScript, at `deferredValues`. */
export function surveyEvent(record: usize, eventSide: usize): u32 {
  event++;
  side = eventSide;
  setEnd(deferred, load<u32>(deferred, BUFFER_START));
  listMembers(slotStart(record), changetype<Field>(fieldAt(0)), 1);
  countListed();
  return (load<u32>(deferred, BUFFER_END) - load<u32>(deferred, BUFFER_START)) / DEFERRED_BYTES;
}

export function deferredValues(): usize {
  return load<u32>(deferred, BUFFER_START);
}
