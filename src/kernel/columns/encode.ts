// Turns the shredded values of a block into stored columns. Every column is a dictionary and a code for each event. If
// the values seldom repeat, as ids, times and measurements do, the dictionary holds their templates instead (digits.ts).

import { OPEN_OBJECT } from '../../core/ascii';
import { append, appendByte, reserve, setEnd } from '../buffer';
import { byteAt } from '../bytes';
import { BUFFER_BYTES, CONTAINER, ESCAPED_STRING } from '../layout';
import { bufferAt, bufferLength } from '../rows/row';
import { slotKind, slotLength, slotStart } from '../slots';
import { entryBytes, entryCount, entryOf, intern, internedCodes } from './dictionary';
import { packDigits, takeDigits } from './digits';
import { addGrams, addUnescapedGrams, addValueGrams } from './grams';
import {
  COLUMN_CODE_BYTES,
  COLUMN_DICTIONARY_BYTES,
  COLUMN_DIGIT_KIND,
  COLUMN_DIGITS,
  COLUMN_ENTRIES,
  COLUMN_HEADER_BYTES,
  COLUMN_SPARSE_ROWS,
  HAS_TEMPLATES,
  HEX_DIGITS,
  NO_DIGITS,
  PREFIX_ENTRY,
} from './layout';
import { Column, countOf, rowCount, VALUE_BYTES, VALUE_ROW } from './shred';

const MOST_ENTRIES: u32 = 0xffff;
/** Values that repeat this often on average are kept whole, since filters and groups then work on their codes. */
const REPEATS_THAT_PAY: u32 = 8;
const SAMPLED_VALUES: u32 = 256;
/** A stored entry is its slot's head, its text and a zero byte. */
const ENTRY_OVERHEAD: usize = 5;

const digits = memory.data(BUFFER_BYTES, 4);
const sample = memory.data(BUFFER_BYTES, 4);

/** Makes the texts their own templates, and gives the number of digits that it took out. */
function makeTemplates(text: usize, length: usize, kind: i32): usize {
  const start = reserve(digits, length);
  return kind === NO_DIGITS ? 0 : takeDigits(text, text + length, kind, start) - start;
}

function internColumn(column: Column, most: u32): bool {
  return intern(column.values, countOf(column), column.start, column.end - column.start, most);
}

/** The digits whose removal makes the column's first values smallest. */
function bestDigits(column: Column): i32 {
  const count = min(SAMPLED_VALUES, countOf(column));
  let length: usize = count;
  for (let i: u32 = 0; i < count; i++) length += slotLength(column.values + i * VALUE_BYTES);
  const copied = reserve(sample, length);
  let best = NO_DIGITS;
  let fewest = usize.MAX_VALUE;
  for (let kind = NO_DIGITS; kind <= HEX_DIGITS; kind++) {
    memory.copy(copied, column.start, length);
    const digitCount = makeTemplates(copied, length, kind);
    intern(column.values, count, copied, length, MOST_ENTRIES);
    const size = entryBytes + entryCount * ENTRY_OVERHEAD + (digitCount >> 1);
    if (size >= fewest) continue;
    fewest = size;
    best = kind;
  }
  return best;
}

/** An object's keys and values are in columns of their own. */
// @inline
function isObject(kind: i32, text: usize): bool {
  return kind === CONTAINER && byteAt(text) === OPEN_OBJECT;
}

function addColumnGrams(column: Column, withWords: bool): void {
  const hasContainers = (column.flags & (1 << CONTAINER)) !== 0;
  if (!hasContainers) addGrams(column.start, column.end, withWords);
  if (!hasContainers && !(column.flags & (1 << ESCAPED_STRING))) return;
  for (let value = column.values, text = column.start; value < column.valuesEnd; value += VALUE_BYTES) {
    const end = text + slotLength(value);
    if (!hasContainers && slotKind(value) === ESCAPED_STRING) addUnescapedGrams(text, end);
    else if (hasContainers && !isObject(slotKind(value), text)) addValueGrams(slotKind(value), text, end);
    text = end + 1;
  }
}

/** A template with escapes is no longer valid JSON, so it is added only as it is spelt. */
function addEntryGrams(areTemplates: bool): void {
  for (let code: u32 = 1; code <= entryCount; code++) {
    const entry = entryOf(code);
    if (!isObject(slotKind(entry), slotStart(entry)))
      addValueGrams(areTemplates ? 0 : slotKind(entry), slotStart(entry), slotStart(entry) + slotLength(entry));
  }
}

/** A prefix is no JSON, so it alone may hold the byte that marks a digit's place. */
function holdsZeroByte(column: Column): bool {
  let zeros: u32 = 0;
  for (let p = column.start; p < column.end; p++) zeros += u32(!byteAt(p));
  return zeros > countOf(column);
}

/** Adds a column's n-grams to the block's filter, and appends its stored form, if it can have one. */
export function encodeColumn(column: Column, buffer: usize): void {
  let kind = NO_DIGITS;
  let digitCount: usize = 0;
  let isWhole = internColumn(column, min(MOST_ENTRIES, 1 + countOf(column) / REPEATS_THAT_PAY));
  if (isWhole) addEntryGrams(false);
  else {
    if (column.number !== u32(PREFIX_ENTRY) || !holdsZeroByte(column)) kind = bestDigits(column);
    // Templates keep all the words of their values, unless letters were taken out too, and are far fewer.
    addColumnGrams(column, kind === HEX_DIGITS);
    digitCount = makeTemplates(column.start, column.end - column.start, kind);
    isWhole = internColumn(column, MOST_ENTRIES);
    if (kind !== HEX_DIGITS && isWhole) addEntryGrams(true);
    else if (kind !== HEX_DIGITS) addGrams(column.start, column.end, true);
  }
  if (!isWhole || column.hasGaps) return;
  if (digitCount) column.flags |= HAS_TEMPLATES;
  column.encodedOffset = bufferLength(buffer);
  writeColumn(column, buffer, kind, digitCount);
  column.encodedLength = bufferLength(buffer) - column.encodedOffset;
}

function writeColumn(column: Column, buffer: usize, digitKind: i32, digitCount: usize): void {
  const count = countOf(column);
  const width: usize = entryCount === 1 && count === rowCount ? 0 : entryCount < 256 ? 1 : 2;
  const isSparse = count * (4 + width) < rowCount * width;
  const header = reserve(buffer, COLUMN_HEADER_BYTES);
  store<u32>(header, entryCount, COLUMN_ENTRIES);
  store<u32>(header, entryBytes + entryCount * ENTRY_OVERHEAD, COLUMN_DICTIONARY_BYTES);
  store<u32>(header, width, COLUMN_CODE_BYTES);
  store<u32>(header, isSparse ? count : 0, COLUMN_SPARSE_ROWS);
  store<u32>(header, digitCount, COLUMN_DIGITS);
  store<u32>(header, digitKind, COLUMN_DIGIT_KIND);
  setEnd(buffer, header + COLUMN_HEADER_BYTES);
  for (let code: u32 = 1; code <= entryCount; code++) {
    append(buffer, entryOf(code), 4);
    append(buffer, slotStart(entryOf(code)), slotLength(entryOf(code)));
    appendByte(buffer, 0);
  }
  const size = isSparse ? count * (4 + width) : rowCount * width;
  const to = reserve(buffer, size + digitCount);
  if (width && count === rowCount) writeEveryCode(to, width);
  else if (width) writeSomeCodes(column, to, width, isSparse);
  packDigits(to + size, bufferAt(digits, 0), digitCount);
  setEnd(buffer, to + size + ((digitCount + 1) >> 1));
}

function writeEveryCode(to: usize, width: usize): void {
  const from = internedCodes();
  if (width === 2) memory.copy(to, from, rowCount << 1);
  else
    for (let i: usize = 0; i < rowCount; i += 16)
      v128.store(to + i, i8x16.narrow_i16x8_u(v128.load(from + (i << 1)), v128.load(from + (i << 1), 16)));
}

function writeSomeCodes(column: Column, to: usize, width: usize, isSparse: bool): void {
  const from = internedCodes();
  const count = countOf(column);
  const first = isSparse ? to + (count << 2) : to;
  if (!isSparse) memory.fill(to, 0, rowCount * width);
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(column.values + i * VALUE_BYTES, VALUE_ROW);
    const place = isSparse ? i : row;
    if (isSparse) store<u32>(to + (i << 2), row);
    if (width === 1) store<u8>(first + place, load<u16>(from + (i << 1)));
    else store<u16>(first + (place << 1), load<u16>(from + (i << 1)));
  }
}
