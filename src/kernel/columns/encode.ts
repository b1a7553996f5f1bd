// Turns the shredded values of a block into stored columns. Every column is a dictionary and a code for each event. If
// the values seldom repeat, as ids, times and measurements do, the dictionary holds their templates instead (digits.ts).

import { OPEN_OBJECT } from '../../core/ascii';
import { append, appendByte, reserve, setEnd } from '../buffer';
import { byteAt } from '../bytes';
import { internKey, keyRow, newKeyTable, releaseKeyTable } from '../hash/key-table';
import { BUFFER_BYTES, BUFFER_START, CONTAINER, KIND_BITS, KIND_MASK } from '../layout';
import { ROW_KEY } from '../row-layout';
import { bufferAt, bufferLength, keyLength } from '../rows/row';
import { DECIMAL_DIGITS, HEX_DIGITS, NO_DIGITS, packDigits, prepareDigits, takeDigits } from './digits';
import { addValueGrams } from './grams';
import {
  COLUMN_CODE_BYTES,
  COLUMN_DICTIONARY_BYTES,
  COLUMN_DIGITS,
  COLUMN_ENTRIES,
  COLUMN_HEADER_BYTES,
  COLUMN_SPARSE_ROWS,
  HAS_TEMPLATES,
  PREFIX_ENTRY,
} from './layout';
import { Column, rowCount, VALUE_HEAD, VALUE_TEXT } from './shred';

const MOST_ENTRIES: u32 = 0xffff;
/** Values that repeat this often on average are kept whole, since filters and groups then work on their codes. */
const REPEATS_THAT_PAY: u32 = 8;
const SAMPLED_VALUES = 256;

const codes = memory.data(BUFFER_BYTES, 4);
const digits = memory.data(BUFFER_BYTES, 4);
const sample = memory.data(BUFFER_BYTES, 4);
/** The dictionary that `intern` made last, and its size. */
let table: usize = 0;
let entries: u32 = 0;
let entryBytes: usize = 0;

// @inline
function lengthOf(value: usize): usize {
  return load<u32>(value, VALUE_HEAD) >>> KIND_BITS;
}

// @inline
function nextValue(value: usize): usize {
  return value + VALUE_TEXT + lengthOf(value);
}

/** Gives each value a code, from 1. Returns false once there are more than `most` codes. */
function intern(value: usize, end: usize, most: u32): bool {
  if (table) releaseKeyTable(table);
  table = newKeyTable();
  entries = entryBytes = 0;
  for (let to = reserve(codes, (end - value) >> 2); value < end; value = nextValue(value)) {
    const code = u32(internKey(table, value + VALUE_HEAD, 4 + lengthOf(value), true)) + 1;
    store<u16>(to, code);
    to += 2;
    if (code <= entries) continue;
    if (code > most) return false;
    entries = code;
    entryBytes += 5 + lengthOf(value);
  }
  return true;
}

/** Makes the values their own templates, and gives the number of digits that it took out. */
function makeTemplates(value: usize, end: usize, kind: i32): usize {
  const start = reserve(digits, end - value);
  let to = start;
  while (kind !== NO_DIGITS && value < end) {
    const next = nextValue(value);
    to = takeDigits(value + VALUE_TEXT, next, kind, to);
    value = next;
  }
  return to - start;
}

/** The digits whose removal makes the column's first values smallest. */
function bestDigits(column: Column): i32 {
  let end = column.start;
  for (let i = 0; i < SAMPLED_VALUES && end < column.end; i++) end = nextValue(end);
  const length = end - column.start;
  const copied = reserve(sample, length);
  let best = NO_DIGITS;
  let fewest = usize.MAX_VALUE;
  for (let kind = NO_DIGITS; kind <= HEX_DIGITS; kind++) {
    memory.copy(copied, column.start, length);
    const count = makeTemplates(copied, copied + length, kind);
    intern(copied, copied + length, MOST_ENTRIES);
    if (entryBytes + (count >> 1) >= fewest) continue;
    fewest = entryBytes + (count >> 1);
    best = kind;
  }
  return best;
}

/** `head` is followed by its text. An object's keys and values are in columns of their own. */
// @inline
function addGramsOf(head: usize, withWords: bool): void {
  const kind = load<u32>(head) & KIND_MASK;
  if (kind !== CONTAINER || byteAt(head + 4) !== OPEN_OBJECT)
    addValueGrams(kind, head + 4, head + 4 + (load<u32>(head) >>> KIND_BITS), withWords);
}

function addColumnGrams(column: Column, withWords: bool): void {
  for (let value = column.start; value < column.end; value = nextValue(value))
    addGramsOf(value + VALUE_HEAD, withWords);
}

/** A prefix is no JSON, so it alone may hold the byte that marks a digit's place. */
function hasZeroByte(column: Column): bool {
  for (let value = column.start; value < column.end; value = nextValue(value))
    for (let p = value + VALUE_TEXT; p < nextValue(value); p++) if (!byteAt(p)) return true;
  return false;
}

/** Adds a column's n-grams to the block's filter, and appends its stored form, if it can have one. */
export function encodeColumn(column: Column, buffer: usize): void {
  prepareDigits();
  let digitCount: usize = 0;
  let isWhole = intern(column.start, column.end, min(MOST_ENTRIES, 1 + column.count / REPEATS_THAT_PAY));
  if (isWhole) for (let i: u32 = 0; i < entries; i++) addGramsOf(keyRow(table, i) + ROW_KEY, true);
  else {
    const kind = column.number === u32(PREFIX_ENTRY) && hasZeroByte(column) ? NO_DIGITS : bestDigits(column);
    // A template of decimal digits has all the words of its values. One with escapes is no longer valid JSON.
    const hasWords = kind === DECIMAL_DIGITS;
    addColumnGrams(column, !hasWords);
    digitCount = makeTemplates(column.start, column.end, kind);
    isWhole = intern(column.start, column.end, MOST_ENTRIES);
    if (hasWords && isWhole) for (let i: u32 = 0; i < entries; i++) addTemplateGrams(keyRow(table, i) + ROW_KEY);
    else if (hasWords)
      for (let value = column.start; value < column.end; value = nextValue(value)) addTemplateGrams(value + VALUE_HEAD);
  }
  if (!isWhole || column.hasGaps) return;
  if (digitCount) column.flags |= HAS_TEMPLATES;
  column.encodedOffset = bufferLength(buffer);
  writeColumn(column, buffer, digitCount);
  column.encodedLength = bufferLength(buffer) - column.encodedOffset;
}

function addTemplateGrams(head: usize): void {
  addValueGrams(0, head + 4, head + 4 + (load<u32>(head) >>> KIND_BITS), true);
}

function writeColumn(column: Column, buffer: usize, digitCount: usize): void {
  const isFull = column.count === rowCount;
  const width: usize = entries === 1 && isFull ? 0 : entries < 256 ? 1 : 2;
  const isSparse = column.count * (4 + width) < rowCount * width;
  const header = reserve(buffer, COLUMN_HEADER_BYTES);
  store<u32>(header, entries, COLUMN_ENTRIES);
  store<u32>(header, entryBytes, COLUMN_DICTIONARY_BYTES);
  store<u32>(header, width, COLUMN_CODE_BYTES);
  store<u32>(header, isSparse ? column.count : 0, COLUMN_SPARSE_ROWS);
  store<u32>(header, digitCount, COLUMN_DIGITS);
  setEnd(buffer, header + COLUMN_HEADER_BYTES);
  for (let i: u32 = 0; i < entries; i++) {
    append(buffer, keyRow(table, i) + ROW_KEY, keyLength(keyRow(table, i)));
    appendByte(buffer, 0);
  }
  const size = isSparse ? column.count * (4 + width) : rowCount * width;
  const to = reserve(buffer, size + digitCount);
  memory.fill(to, 0, size);
  if (width) writeCodes(column, to, width, isSparse);
  packDigits(to + size, bufferAt(digits, 0), digitCount);
  setEnd(buffer, to + size + ((digitCount + 1) >> 1));
}

function writeCodes(column: Column, to: usize, width: usize, isSparse: bool): void {
  const from = load<u32>(codes, BUFFER_START);
  const first = isSparse ? to + (column.count << 2) : to;
  for (let i: usize = 0, value = column.start; i < column.count; i++) {
    let place = i;
    if (column.count !== rowCount) {
      if (isSparse) store<u32>(to + (i << 2), load<u32>(value));
      else place = load<u32>(value);
      value = nextValue(value);
    }
    if (width === 1) store<u8>(first + place, load<u16>(from + (i << 1)));
    else store<u16>(first + (place << 1), load<u16>(from + (i << 1)));
  }
}
