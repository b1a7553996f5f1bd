// Counts every value of every event under its path. An event's values are listed first and counted afterwards, because
// of duplicate keys only the last counts. A thread makes one survey at a time.

import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  DOT,
  LOWER_F,
  LOWER_S,
  LOWER_T,
  MINUS,
  NINE,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
} from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, digitLanes, firstLane, isDigit, lanesEqual, sameBytes } from '../bytes';
import { numberEnd, unsignedNumberEnd } from '../json/numbers';
import { skipSpace, stringEnd, walk } from '../json/walk';
import {
  ASCII_STRING,
  BUFFER_BYTES,
  BUFFER_END,
  BUFFER_START,
  CONTAINER,
  NULL,
  NUMBER,
  OTHER_SCALAR,
  SLOT_NUMBER,
} from '../layout';
import { allocate } from '../memory';
import { fillSlot, slotKind, slotLength, slotStart } from '../slots';
import { plainTime } from '../text/plain-time';
import { addToHistogram, flushNumbers } from './histogram';
import {
  AS_DURATION,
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
import { countMatchingValue, countOtherValue, countValue, flushValues, hashOfValue, isNewInEvent } from './values';

const MOST_DEPTH = 32;
/** A listed value is its slot and its field, or 0 for a value that a later key has replaced. */
const LISTED_BYTES: usize = 24;
const LISTED_FIELD = 16;
/** An event with more values than this is counted in parts. */
const MOST_LISTED: usize = 1 << 16;
const SHORTEST_TIMESTAMP: usize = 21;
const LONGEST_TIMESTAMP: usize = 37;

const deferred = memory.data(BUFFER_BYTES, 4);
const scratch = memory.data(16, 16);
let list: usize = 0;
let listEnd: usize = 0;
let listLimit: usize = 0;
let objects: u64 = 0;
/** The last object that began before the list was last emptied in the middle of an event. */
let lastCutObject: u64 = 0;
let event: u64 = 0;
let side: usize = 0;
let position: f64 = 0;
let isContrast = false;
let longestValue: usize = 0;

export function startSurvey(contrasts: bool, fields: u32, keys: u32, valueBytes: usize): void {
  if (!list) list = listEnd = allocate(MOST_LISTED * LISTED_BYTES);
  listLimit = list + MOST_LISTED * LISTED_BYTES;
  settleSurvey();
  startTree(fields, keys);
  isContrast = contrasts;
  longestValue = valueBytes;
}

/** Counts all that still waits, so that the fields can be read. */
export function settleSurvey(): void {
  flushValues();
  flushNumbers();
}

/** Positions order the first appearances of fields and values across threads. */
export function advanceSurvey(least: f64): void {
  position = max(position, least);
}

/** Lists the valid value at `p`, which starts with `c`, and all that is in it. Gives its end. */
// @inline
function listValue(p: usize, c: i32, field: Field, depth: i32): usize {
  if (listEnd === listLimit) {
    countListed();
    lastCutObject = objects;
  }
  const slot = listEnd;
  store<u32>(slot, changetype<usize>(field), LISTED_FIELD);
  listEnd = slot + LISTED_BYTES;
  if (c === QUOTE) return stringEnd(p, slot);
  return isDigit(c) ? unsignedNumberEnd(p, slot) : listOther(p, slot, field, depth);
}

function listOther(p: usize, slot: usize, field: Field, depth: i32): usize {
  const c = byteAt(p);
  if ((c !== OPEN_OBJECT && c !== OPEN_LIST) || depth >= MOST_DEPTH) return walk(p, 0, slot);
  fillSlot(slot, CONTAINER, p, p);
  return c === OPEN_OBJECT ? listMembers(p, field, depth + 1) : listElements(p, field, depth + 1);
}

function listElements(p: usize, parent: Field, depth: i32): usize {
  for (p = skipSpace(p + 1); byteAt(p) !== CLOSE_LIST; ) {
    p = skipSpace(listValue(p, byteAt(p), eachOf(parent), depth));
    if (byteAt(p) === COMMA) p = skipSpace(p + 1);
  }
  return p + 1;
}

/** Drops the field's last value from the list, with all that is in it. Those are the deeper fields that follow it. */
function dropLastValue(field: Field): void {
  let slot = listEnd - LISTED_BYTES;
  while (load<u32>(slot, LISTED_FIELD) !== changetype<usize>(field)) slot -= LISTED_BYTES;
  store<u32>(slot, 0, LISTED_FIELD);
  for (slot += LISTED_BYTES; slot < listEnd; slot += LISTED_BYTES) {
    const inner = changetype<Field>(load<u32>(slot, LISTED_FIELD));
    if (changetype<usize>(inner) && inner.depth <= field.depth) break;
    store<u32>(slot, 0, LISTED_FIELD);
  }
}

function listMembers(p: usize, parent: Field, depth: i32): usize {
  const object = ++objects;
  let guess = changetype<usize>(parent) + offsetof<Field>('first');
  p = skipSpace(p + 1);
  if (byteAt(p) === CLOSE_OBJECT) return p + 1;
  while (true) {
    let field = changetype<Field>(load<u32>(guess));
    if (changetype<usize>(field) && sameBytes(p, field.label, field.labelLength)) p += field.labelLength;
    else {
      const label = p;
      p = stringEnd(p, 0);
      field = childOf(parent, label, p - label);
      if (field.labelLength) store<u32>(guess, changetype<usize>(field));
    }
    if (field.lastObject === object && field.labelLength && object > lastCutObject) dropLastValue(field);
    field.lastObject = object;
    guess = changetype<usize>(field) + offsetof<Field>('next');
    // Each load of a word takes two bytes at once: a colon and the value's first, or a comma and the key's quote.
    let pair = i32(load<u16>(p++));
    if ((pair & 0xff) !== COLON || pair >> 8 <= SPACE) {
      p = skipSpace(skipSpace(p - 1) + 1);
      pair = byteAt(p) << 8;
    }
    p = listValue(p, pair >> 8, field, depth);
    if (load<u16>(p) === (COMMA | (QUOTE << 8))) p++;
    else {
      p = skipSpace(p);
      if (byteAt(p) === CLOSE_OBJECT) return p + 1;
      p = skipSpace(p + 1);
    }
  }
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
function noteTime(field: Field, slot: usize): void {
  const ms = slotKind(slot) === ASCII_STRING ? plainTime(slot, scratch) : NaN;
  if (isNaN(ms)) defer(field, slot, AS_TIME);
  else {
    field.times++;
    field.earliest = min(field.earliest, ms);
    field.latest = max(field.latest, ms);
  }
}

function noteSpelledNumber(field: Field, slot: usize): void {
  const start = slotStart(slot) + 1;
  const end = isDigit(byteAt(start)) ? unsignedNumberEnd(start, scratch) : numberEnd(start, scratch);
  const isNumber = end === start + slotLength(slot) - 2;
  if (isNumber && slotKind(scratch) === NUMBER) {
    const number = load<f64>(scratch, SLOT_NUMBER);
    field.spelledNumbers++;
    field.leastSpelled = min(field.leastSpelled, number);
    field.greatestSpelled = max(field.greatestSpelled, number);
    if (isContrast) addToHistogram(field, number, side, event);
  } else if (isNumber || !isContrast) defer(field, slot, AS_NUMBER);
}

/** Counts the type of a value that is neither a string nor a plain number, and returns whether it is a scalar. */
// @inline
function countOtherType(field: Field, slot: usize): bool {
  const c = byteAt(slotStart(slot));
  if (slotKind(slot) === NULL) field.nulls++;
  else if (c === OPEN_OBJECT) field.objects++;
  else if (c === OPEN_LIST) field.lists++;
  else if (c === LOWER_T || c === LOWER_F) field.booleans++;
  else {
    field.numbers++;
    defer(field, slot, AS_NUMBER);
  }
  return slotKind(slot) === OTHER_SCALAR;
}

function describeListed(end: usize, current: u64): void {
  for (let slot = list; slot < end; slot += LISTED_BYTES) {
    const field = changetype<Field>(load<u32>(slot, LISTED_FIELD));
    if (!changetype<usize>(field)) continue;
    const kind = slotKind(slot);
    const flags = field.flags;
    const lastEvent = field.lastEvent;
    if (lastEvent !== current) {
      if (lastEvent === 0) field.firstSeen = ++position;
      field.lastEvent = current;
      field.matching++;
    }
    if (kind >= ASCII_STRING) {
      field.strings++;
      if (!(flags & HAS_OTHER_THAN_TIMES)) noteTime(field, slot);
      if (!(flags & HAS_OTHER_THAN_NUMBERS)) noteSpelledNumber(field, slot);
    } else if (kind === NUMBER) {
      const number = load<f64>(slot, SLOT_NUMBER);
      field.numbers++;
      if (number < field.leastNumber) field.leastNumber = number;
      if (number > field.greatestNumber) field.greatestNumber = number;
    } else if (!countOtherType(field, slot)) continue;
    if (flags & HAS_MANY_VALUES) continue;
    if (slotLength(slot) > longestValue) field.flags = flags | HAS_UNCOUNTED;
    else if (countValue(field, slot, position + 1)) position++;
  }
}

/** Whether a string has the punctuation of `"2027-01-03T10:00:00..."`. A contrast need not read or count such a time. */
// @inline
function isTimestamp(slot: usize): bool {
  const p = slotStart(slot);
  if (slotLength(slot) - SHORTEST_TIMESTAMP > LONGEST_TIMESTAMP - SHORTEST_TIMESTAMP) return false;
  return byteAt(p + 5) === MINUS && byteAt(p + 8) === MINUS && byteAt(p + 14) === COLON && byteAt(p + 17) === COLON;
}

/** A quick test that most strings which are no numbers fail, though they start with a digit as an id or address may. */
// @inline
function maySpellNumber(slot: usize): bool {
  const length = slotLength(slot) - 2;
  const text = v128.load(slotStart(slot), 1);
  const signs = v128.or(v128.or(lanesEqual(text, DOT), lanesEqual(text, MINUS)), digitLanes(text));
  return firstLane(v128.not(signs)) >= min<usize>(length, 16);
}

const LONGEST_DURATION: usize = 24;

/** Loggers write durations such as `62ms`, `1.5s` and `2m0s`, which all end in an s. */
// @inline
function maySpellDuration(slot: usize): bool {
  return slotLength(slot) <= LONGEST_DURATION && byteAt(slotStart(slot) + slotLength(slot) - 2) === LOWER_S;
}

function contrastListed(end: usize, current: u64, own: usize): void {
  for (let slot = list; slot < end; slot += LISTED_BYTES) {
    const field = changetype<Field>(load<u32>(slot, LISTED_FIELD));
    const kind = slotKind(slot);
    // To a contrast a null is a missing value, as it is to `is null`.
    if (!changetype<usize>(field) || kind === NULL) continue;
    const flags = field.flags;
    if (field.lastEvent !== current) {
      field.lastEvent = current;
      const events = changetype<usize>(field) + (own << 3);
      store<f64>(events, load<f64>(events) + 1);
    }
    if (kind >= ASCII_STRING) {
      field.strings++;
      if (isTimestamp(slot)) {
        field.times++;
        continue;
      }
      if (!(flags & HAS_OTHER_THAN_TIMES)) noteTime(field, slot);
      if (byteAt(slotStart(slot) + 1) <= NINE) {
        if (maySpellNumber(slot)) noteSpelledNumber(field, slot);
        else if (maySpellDuration(slot)) defer(field, slot, AS_DURATION);
      }
      if (slotLength(slot) > longestValue) continue;
    } else if (kind === NUMBER) addToHistogram(field, load<f64>(slot, SLOT_NUMBER), own, current);
    else if (!countOtherType(field, slot)) continue;
    const hash = hashOfValue(slot);
    if (flags & IS_IN_LIST && !isNewInEvent(field, hash, current)) continue;
    if (own === 0) countMatchingValue(field, slot, hash);
    else countOtherValue(field, hash);
  }
}

function countListed(): void {
  if (isContrast) contrastListed(listEnd, event, side);
  else describeListed(listEnd, event);
  listEnd = list;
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
