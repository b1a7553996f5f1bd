// Takes events apart into columns, one for each path of keys, as `request.method`. A list is one value. An object is a
// value too if it is short, besides being taken apart. One block is shredded at a time.

import { CLOSE_OBJECT, COMMA, EQUALS, OPEN_OBJECT, QUOTE } from '../../core/ascii';
import { copy, copyValue, reserve } from '../buffer';
import { byteAt, isDigit, sameBytes } from '../bytes';
import { internKey, newKeyTable, releaseKeyTable } from '../hash/key-table';
import { MIXER } from '../hash/row-table';
import { unescapeText } from '../json/escapes';
import { unsignedNumberEnd } from '../json/numbers';
import { skipSpace, stringEnd, walk } from '../json/walk';
import {
  ASCII_STRING,
  BUFFER_BYTES,
  CONTAINER,
  ESCAPED_STRING,
  KIND_BITS,
  NULL,
  NUMBER,
  RECORD_PREFIX_END,
  RECORD_PREFIX_START,
  SLOT_NUMBER,
} from '../layout';
import { allocate, allocateZeroed, release } from '../memory';
import { wordAt } from '../rows/row';
import { fillSlot, slotKind, slotLength, slotStart } from '../slots';
import { addValueGrams } from './grams';
import { FIRST_KEY_ENTRY, HAS_UNLISTED_KEYS, IS_REPEATED, PREFIX_ENTRY, UNTYPED_ENTRY } from './layout';

/** Some logs use ids as keys, so a block's paths are limited in number, in depth and in the length of a key. */
const MOST_COLUMNS: u32 = 8192;
const MOST_DEPTH = 32;
const LONGEST_KEY: usize = 256;
const LONGEST_OBJECT: usize = 64;
/** A column lists each value as its slot's head and its event's number. */
export const VALUE_BYTES = 8;
export const VALUE_ROW = 4;
/** Copying this much of every value costs less than a branch on its length. */
const SHORT_VALUE: usize = 48;
const CACHE_BITS = 15;

@unmanaged
export class Column {
  /** The first four fields are those of a buffer, which holds the values' texts, with a zero byte after each. */
  start: usize;
  end: usize;
  limit: usize;
  retired: usize;
  /** The next four are those of a buffer that lists the values. */
  values: usize;
  valuesEnd: usize;
  valuesLimit: usize;
  valuesRetired: usize;
  least: f64;
  greatest: f64;
  number: u32;
  parent: u32;
  /** The key as it was first spelt, with its quotes. */
  label: usize;
  labelLength: usize;
  /** The column that came after this one last time, and the first under it. Both are guesses. */
  next: usize;
  first: usize;
  /** The last event with a value here, counted from 1. */
  lastRow: u32;
  nulls: u32;
  flags: u32;
  /** Some value is not in the buffer. */
  hasGaps: i32;
  encodedOffset: usize;
  encodedLength: usize;
}

const COLUMN_BYTES = offsetof<Column>();
const slot = memory.data(16, 16);
const pathKey = memory.data(BUFFER_BYTES, 4);
// biome-ignore format: "text"
const TEXT_LABEL = memory.data<u8>([0x22, 0x74, 0x65, 0x78, 0x74, 0x22]);
/** A cache of columns, by a hash of their parent and their key as it is spelt. */
let byLabel: usize = 0;
let columns: usize = 0;
let paths: usize = 0;
export let columnCount: u32 = 0;
export let rowCount: u32 = 0;

// @inline
export function columnAt(number: u32): Column {
  return changetype<Column>(columns + number * COLUMN_BYTES);
}

// @inline
export function countOf(column: Column): u32 {
  return (column.valuesEnd - column.values) / VALUE_BYTES;
}

export function startColumns(): void {
  for (let i: u32 = 0; i < columnCount; i++) {
    release(columnAt(i).start);
    release(columnAt(i).values);
    release(columnAt(i).label);
  }
  if (paths) releaseKeyTable(paths);
  else {
    columns = allocateZeroed(MOST_COLUMNS * COLUMN_BYTES);
    byLabel = allocate(4 << CACHE_BITS);
  }
  memory.fill(columns, 0, columnCount * COLUMN_BYTES);
  memory.fill(byLabel, 0, 4 << CACHE_BITS);
  paths = newKeyTable();
  for (columnCount = 0; columnCount < u32(FIRST_KEY_ENTRY); columnCount++) columnAt(columnCount).number = columnCount;
  rowCount = 0;
}

// @inline
function cachedColumnUnder(parent: Column, label: usize, length: usize): usize {
  const ends = select<u64>(0, load<u64>(label + length - 8), length < 8) + parent.number;
  const start = load<u64>(label) << select<u64>(64 - (length << 3), 0, length < 8);
  const cell = byLabel + (usize(((start + rotl(ends, 23)) * MIXER) >> (64 - CACHE_BITS)) << 2);
  const column = changetype<Column>(load<u32>(cell));
  const isSame = changetype<usize>(column) && column.parent === parent.number && column.labelLength === length;
  if (!isSame || !sameBytes(label, column.label, length)) store<u32>(cell, columnUnder(parent, label, length));
  return load<u32>(cell);
}

/** Finds or makes the column under a key, which is given with its quotes. Gives 0 past the limits. */
function columnUnder(parent: Column, label: usize, length: usize): usize {
  if (length > LONGEST_KEY) return 0;
  const key = reserve(pathKey, 4 + length);
  store<u32>(key, parent.number);
  const keyLength = unescapeText(key + 4, label + 1, 0) - key;
  const number = u32(FIRST_KEY_ENTRY + internKey(paths, key, keyLength, columnCount < MOST_COLUMNS));
  if (number === MOST_COLUMNS) return 0;
  const column = columnAt(number);
  // Another spelling of a known key has n-grams of its own.
  if (column.labelLength !== length || !sameBytes(column.label, label, length))
    addValueGrams(ESCAPED_STRING, label, label + length);
  if (number < columnCount) return changetype<usize>(column);
  column.number = columnCount++;
  column.parent = parent.number;
  column.label = allocate(length);
  column.labelLength = length;
  column.least = Infinity;
  column.greatest = -Infinity;
  copy(column.label, label, length);
  return changetype<usize>(column);
}

/** Of an event's duplicate keys the last counts, though a search finds the others too. */
function dropLastValue(column: Column): void {
  if (column.flags & (1 << CONTAINER)) {
    column.flags |= IS_REPEATED;
    column.hasGaps = 1;
    return;
  }
  column.valuesEnd -= VALUE_BYTES;
  const end = column.end - 1;
  column.end = end - slotLength(column.valuesEnd);
  column.nulls -= u32(slotKind(column.valuesEnd) === NULL);
  addValueGrams(slotKind(column.valuesEnd), column.end, end);
}

// @inline
function addValue(column: Column, from: usize): void {
  const kind = slotKind(from);
  column.flags |= 1 << kind;
  if (column.lastRow === rowCount) dropLastValue(column);
  column.lastRow = rowCount;
  if (kind === NUMBER) {
    column.least = min(column.least, load<f64>(from, SLOT_NUMBER));
    column.greatest = max(column.greatest, load<f64>(from, SLOT_NUMBER));
  } else if (kind === NULL) column.nulls++;
  else if (kind === CONTAINER && slotLength(from) > LONGEST_OBJECT && byteAt(slotStart(from)) === OPEN_OBJECT) {
    column.hasGaps = 1;
    return;
  }
  const to = reserve(changetype<usize>(column), slotLength(from) + 1);
  let end = to + slotLength(from);
  if (kind === CONTAINER || slotLength(from) > SHORT_VALUE) end = copyValue(to, from);
  else {
    v128.store(to, v128.load(slotStart(from)));
    v128.store(to, v128.load(slotStart(from), 16), 16);
    v128.store(to, v128.load(slotStart(from), 32), 32);
  }
  store<u8>(end, 0);
  column.end = end + 1;
  const value = reserve(changetype<usize>(column) + offsetof<Column>('values'), VALUE_BYTES);
  store<u64>(value, (u64(rowCount - 1) << 32) | (u32(end - to) << KIND_BITS) | kind);
  column.valuesEnd = value + VALUE_BYTES;
}

/** Shreds the members of a valid object, and gives its end. */
function shredObject(p: usize, parent: Column, depth: i32): usize {
  let guess = changetype<usize>(parent) + offsetof<Column>('first');
  for (p = skipSpace(p + 1); byteAt(p) !== CLOSE_OBJECT; ) {
    const label = p;
    let column = changetype<Column>(load<u32>(guess));
    if (changetype<usize>(column) && sameBytes(p, column.label, column.labelLength)) p += column.labelLength;
    else {
      p = stringEnd(p, 0);
      column = changetype<Column>(depth < MOST_DEPTH ? cachedColumnUnder(parent, label, p - label) : 0);
      store<u32>(guess, changetype<usize>(column));
    }
    const start = skipSpace(skipSpace(p) + 1);
    const c = byteAt(start);
    if (!changetype<usize>(column)) {
      p = walk(start, 0, 0);
      parent.flags |= HAS_UNLISTED_KEYS;
      addValueGrams(CONTAINER, label, p);
    } else {
      if (c === QUOTE) p = stringEnd(start, slot);
      else if (isDigit(c)) p = unsignedNumberEnd(start, slot);
      else if (c !== OPEN_OBJECT) p = walk(start, 0, slot);
      else {
        p = shredObject(start, column, depth + 1);
        fillSlot(slot, CONTAINER, start, p);
      }
      addValue(column, slot);
      guess = changetype<usize>(column) + offsetof<Column>('next');
    }
    p = skipSpace(p);
    if (byteAt(p) === COMMA) p = skipSpace(p + 1);
  }
  return p + 1;
}

function addText(column: Column, start: usize, end: usize): void {
  fillSlot(slot, ASCII_STRING, start, end);
  addValue(column, slot);
}

/** The `text` of a text log's entry is no member of its object. It lies just behind that, and `textOffset` finds it. */
function addEntryText(text: usize): void {
  const column = columnUnder(columnAt(0), TEXT_LABEL, 6);
  if (column) addValue(changetype<Column>(column), text);
  else {
    columnAt(0).flags |= HAS_UNLISTED_KEYS;
    addValueGrams(slotKind(text), slotStart(text), slotStart(text) + slotLength(text));
  }
}

export function shredEvents(records: usize, count: usize, textOffset: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const record = wordAt(records, i);
    const end = slotStart(record) + slotLength(record);
    const prefix = load<u32>(record, RECORD_PREFIX_START);
    rowCount++;
    shredObject(slotStart(record), columnAt(0), 0);
    if (load<u32>(record + textOffset) && slotStart(record + textOffset) === end + 1) addEntryText(record + textOffset);
    if (load<u32>(record, RECORD_PREFIX_END) !== prefix)
      addText(columnAt(PREFIX_ENTRY), prefix, load<u32>(record, RECORD_PREFIX_END));
    if (byteAt(end) === EQUALS) addText(columnAt(UNTYPED_ENTRY), end, end + 1);
  }
}
