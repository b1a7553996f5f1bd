// Counts the values of a column whose templates have few digits, such as `"u#####"`, in a table for each template that
// its digits index. That is one step into a small table, where a hash table of the texts takes two into a large one.

import { reserve, setEnd } from '../buffer';
import { KIND_BITS, RECORD_WEIGHT, SLOT_BYTES } from '../layout';
import { wordAt } from '../rows/row';
import { digitBytes, ZEROS } from '../write/decimal';
import { codeAt, DIGIT_STARTS, readNumber, startOf, valueOfDigits } from './decode';
import { fillTemplate } from './digits';
import { READER_CODES, READER_SLOTS } from './layout';

const spare = memory.data(32, 16);

/**
 * Counts the listed events' values. `tables` has the address of each code's table, or 0 if it has none. Keeps, in
 * place, the events whose value is new or has no table, and gives their number.
 */
export function tallyRows(reader: usize, rows: usize, count: usize, tables: usize): usize {
  const codes = startOf(reader, READER_CODES);
  const slots = startOf(reader, READER_SLOTS);
  const starts = startOf(reader, DIGIT_STARTS);
  let kept: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i);
    const code = codeAt(codes, row);
    const table = wordAt(tables, code);
    const value = valueOfDigits(wordAt(starts, row), slots + code * SLOT_BYTES);
    const cell = select<usize>(table + (value << 2), spare, table !== 0);
    const before = load<u32>(cell);
    store<u32>(cell, before + u32(table !== 0));
    store<u32>(rows + (kept << 2), row);
    kept += usize(before === 0);
  }
  return kept;
}

/**
 * Fills adjacent records with those values, of `count` from `from` on, that were counted more than once. Each gets the
 * weight of its repeats, which are taken off its count. `template` is a head and its text. Gives the number of records.
 */
export function readTally(
  table: usize,
  from: u32,
  count: u32,
  template: usize,
  digits: u32,
  record: usize,
  step: usize,
  offset: usize,
  arena: usize,
): usize {
  const head = load<u32>(template);
  const length = head >>> KIND_BITS;
  let to = reserve(arena, count * (length + 1));
  let filled: usize = 0;
  for (let value = from; value < from + count; value++) {
    const repeats = i32(wordAt(table, value)) - 1;
    if (repeats <= 0) continue;
    store<u32>(table + (value << 2), 1);
    store<u64>(spare, (digitBytes(value) | ZEROS) >> u64(64 - (digits << 3)), 16);
    fillTemplate(to, template + 4, length, spare + 16);
    store<u8>(to + length, 0);
    store<u64>(record + offset, (u64(to) << 32) | head);
    store<i32>(record, repeats, RECORD_WEIGHT);
    readNumber(record + offset);
    to += length + 1;
    record += step;
    filled++;
  }
  setEnd(arena, to);
  return filled;
}
