// Reads a stored column, and fills the slots of chosen events from it.

import { DOT, MINUS, ZERO } from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, isDigit, lanesEqual, sumOfCounts, tally } from '../bytes';
import { digitsValue, EACH_BYTE, numberEnd, unsignedNumberEnd } from '../json/numbers';
import {
  BUFFER_BYTES,
  BUFFER_START,
  KIND_BITS,
  KIND_MASK,
  NULL,
  NUMBER,
  OTHER_SCALAR,
  SLOT_BYTES,
  SLOT_NUMBER,
} from '../layout';
import { wordAt } from '../rows/row';
import { slotKind, slotLength, slotStart } from '../slots';
import { fillTemplate, unpackDigits } from './digits';
import {
  COLUMN_CODE_BYTES,
  COLUMN_DICTIONARY_BYTES,
  COLUMN_DIGIT_KIND,
  COLUMN_DIGITS,
  COLUMN_ENTRIES,
  COLUMN_HEADER_BYTES,
  COLUMN_SPARSE_ROWS,
  DECIMAL_DIGITS,
  READER_CODES,
  READER_SLOTS,
} from './layout';

// A reader is five buffers and two flags. The first three have the stored column, a 16-bit code for each event, and a
// slot for each code. In place of a value, a template's slot has its number of digits and then `scaleOf` it.
const DIGITS = READER_SLOTS + BUFFER_BYTES;
/** For each event, where its digits start. */
export const DIGIT_STARTS = DIGITS + BUFFER_BYTES;
const HAS_NUMBERS = DIGIT_STARTS + BUFFER_BYTES;
/** Every template is a number with a scale, or null. */
const HAS_ONLY_SCALES = HAS_NUMBERS + 1;
const SLOT_SCALE = SLOT_NUMBER + 4;

// @inline
export function startOf(reader: usize, buffer: usize): usize {
  return load<u32>(reader + buffer, BUFFER_START);
}

// @inline
export function codeAt(codes: usize, row: usize): usize {
  return load<u16>(codes + (row << 1));
}

// @inline
export function readNumber(slot: usize): void {
  if (slotKind(slot) !== NUMBER && slotKind(slot) !== OTHER_SCALAR) return;
  const start = slotStart(slot);
  if (isDigit(byteAt(start))) unsignedNumberEnd(start, slot);
  else if (byteAt(start) === MINUS) numberEnd(start, slot);
}

/** For a template such as `-###.##` of at most eight digits, what to divide those by to get the number. Else 0. */
function scaleOf(slot: usize): i32 {
  if (slotKind(slot) !== NUMBER || load<u32>(slot, SLOT_NUMBER) > 8) return 0;
  const sign = byteAt(slotStart(slot)) === MINUS ? -1 : 1;
  let scale = 0;
  for (let p = slotStart(slot) + usize(sign < 0); p < slotStart(slot) + slotLength(slot); p++) {
    if (byteAt(p) && byteAt(p) !== DOT) return 0;
    scale = byteAt(p) ? 1 : 10 * scale;
  }
  return sign * max(1, scale);
}

/** The whole number that a value's digits spell, if its template's slot has at most eight. */
// @inline
export function valueOfDigits(digits: usize, template: usize): u32 {
  const count = load<u32>(template, SLOT_NUMBER);
  return select<u32>(u32(digitsValue(load<u64>(digits) ^ (EACH_BYTE * ZERO), count)), 0, count !== 0);
}

function countHoles(p: usize, length: usize): i32 {
  let counts = i32x4.splat(0);
  for (let i: usize = 0; i < length; i += 16) counts = tally(counts, lanesEqual(v128.load(p + i), 0), length - i);
  return sumOfCounts(counts);
}

/** Writes `count` words, from `first` on in equal steps. */
export function listSteps(to: usize, count: usize, first: u32, step: u32): void {
  const steps = i32x4.splat(step << 2);
  let words = i32x4.add(i32x4.splat(first), i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(step)));
  for (let i: usize = 0; i < count; i += 4) {
    v128.store(to + (i << 2), words);
    words = i32x4.add(words, steps);
  }
}

/** Unpacks the codes of the column that the reader holds. Gives how many there may be, with that of a missing value. */
export function readCodes(reader: usize, rows: usize): usize {
  const column = startOf(reader, 0);
  const width = load<u32>(column, COLUMN_CODE_BYTES);
  const sparseRows = load<u32>(column, COLUMN_SPARSE_ROWS);
  const from = column + COLUMN_HEADER_BYTES + load<u32>(column, COLUMN_DICTIONARY_BYTES);
  const to = reserve(reader + READER_CODES, rows << 1);
  if (sparseRows) {
    memory.fill(to, 0, rows << 1);
    for (let i: usize = 0, code = from + (sparseRows << 2); i < sparseRows; i++, code += width)
      store<u16>(to + (wordAt(from, i) << 1), width === 1 ? u32(load<u8>(code)) : u32(load<u16>(code)));
  } else if (width === 1) for (let i: usize = 0; i < rows; i += 8) v128.store(to + (i << 1), v128.load8x8_u(from + i));
  else for (let i: usize = 0; i < rows << 1; i += 16) v128.store(to + i, width ? v128.load(from + i) : i16x8.splat(1));
  return load<u32>(column, COLUMN_ENTRIES) + 1;
}

/** Unpacks the values of the column that the reader holds, after its codes. */
export function readValues(reader: usize, length: usize, rows: usize): void {
  const column = startOf(reader, 0);
  const entries = load<u32>(column, COLUMN_ENTRIES);
  const digitCount = load<u32>(column, COLUMN_DIGITS);
  const slots = reserve(reader + READER_SLOTS, (entries + 1) * SLOT_BYTES);
  const isDecimal = load<i32>(column, COLUMN_DIGIT_KIND) === DECIMAL_DIGITS;
  let hasNumbers = false;
  let hasOnlyScales = true;
  v128.store(slots, i32x4.splat(0));
  for (let code: usize = 1, p = column + COLUMN_HEADER_BYTES; code <= entries; code++) {
    const slot = slots + code * SLOT_BYTES;
    store<u64>(slot, (u64(p + 4) << 32) | load<u32>(p));
    if (digitCount) {
      store<i32>(slot, countHoles(p + 4, slotLength(slot)), SLOT_NUMBER);
      store<i32>(slot, isDecimal ? scaleOf(slot) : 0, SLOT_SCALE);
    } else readNumber(slot);
    if (slotKind(slot) === NUMBER || slotKind(slot) === OTHER_SCALAR) hasNumbers = true;
    if (slotKind(slot) > NULL && !load<i32>(slot, SLOT_SCALE)) hasOnlyScales = false;
    p += 5 + (load<u32>(p) >>> KIND_BITS);
  }
  store<bool>(reader, hasNumbers, HAS_NUMBERS);
  store<bool>(reader, hasOnlyScales, HAS_ONLY_SCALES);
  if (!digitCount) return;
  const codes = startOf(reader, READER_CODES);
  const starts = reserve(reader + DIGIT_STARTS, rows << 2);
  let digit = reserve(reader + DIGITS, digitCount);
  unpackDigits(digit, column + length - ((digitCount + 1) >> 1), digitCount);
  // One template for every event is the rule for times and ids.
  if (!load<u32>(column, COLUMN_CODE_BYTES)) listSteps(starts, rows, digit, digitCount / rows);
  else
    for (let row: usize = 0; row < rows; row++) {
      store<u32>(starts + (row << 2), digit);
      digit += load<u32>(slots + codeAt(codes, row) * SLOT_BYTES, SLOT_NUMBER);
    }
}

/** Fills one slot of `count` adjacent records with the values of the events that `rows` lists. */
export function fillFromColumn(
  reader: usize,
  rows: usize,
  count: usize,
  first: usize,
  step: usize,
  arena: usize,
): void {
  const codes = startOf(reader, READER_CODES);
  const slots = startOf(reader, READER_SLOTS);
  if (!load<u32>(startOf(reader, 0), COLUMN_DIGITS)) {
    for (let i: usize = 0; i < count; i++)
      v128.store(first + i * step, v128.load(slots + codeAt(codes, wordAt(rows, i)) * SLOT_BYTES));
    return;
  }
  let size = count;
  for (let i: usize = 0; i < count; i++) size += slotLength(slots + codeAt(codes, wordAt(rows, i)) * SLOT_BYTES);
  const starts = startOf(reader, DIGIT_STARTS);
  let to = reserve(arena, size);
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i);
    const template = load<u64>(slots + codeAt(codes, row) * SLOT_BYTES);
    const length = usize(u32(template) >>> KIND_BITS);
    fillTemplate(to, usize(template >> 32), length, wordAt(starts, row));
    store<u8>(to + length, 0);
    store<u64>(first + i * step, (u64(to) << 32) | u32(template));
    to += length + 1;
  }
  setEnd(arena, to);
  if (!load<bool>(reader, HAS_NUMBERS)) return;
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i);
    const template = slots + codeAt(codes, row) * SLOT_BYTES;
    const scale = load<i32>(template, SLOT_SCALE);
    store<f64>(first + i * step, f64(valueOfDigits(wordAt(starts, row), template)) / f64(scale), SLOT_NUMBER);
    // A missing value has no scale either, but is too common for the branch.
    if (!(scale | i32(template === slots))) readNumber(first + i * step);
  }
}

/** Works as `fillFromColumn` does, but gives numbers no text. Returns false, having done nothing, if some value needs it. */
export function fillNumbersFromColumn(reader: usize, rows: usize, count: usize, slot: usize, step: usize): bool {
  if (!load<u32>(startOf(reader, 0), COLUMN_DIGITS) || !load<bool>(reader, HAS_ONLY_SCALES)) return false;
  const codes = startOf(reader, READER_CODES);
  const slots = startOf(reader, READER_SLOTS);
  const starts = startOf(reader, DIGIT_STARTS);
  for (const end = rows + (count << 2); rows < end; rows += 4) {
    const row = load<u32>(rows);
    const template = slots + codeAt(codes, row) * SLOT_BYTES;
    store<u64>(slot, load<u32>(template) & KIND_MASK);
    store<f64>(
      slot,
      f64(valueOfDigits(wordAt(starts, row), template)) / f64(load<i32>(template, SLOT_SCALE)),
      SLOT_NUMBER,
    );
    slot += step;
  }
  return true;
}
