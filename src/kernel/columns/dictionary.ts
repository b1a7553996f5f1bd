// Gives a column's values their codes. It is a hash table of its own, since the lengths of values vary at random, and
// the tables of `group by` would mispredict a branch for each. Here a column's values all take the same few steps.

import { reserve } from '../buffer';
import { MIXER, mixedBlock } from '../hash/row-table';
import { BUFFER_BYTES, BUFFER_START, SLOT_START } from '../layout';
import { slotLength, slotStart } from '../slots';
import { VALUE_BYTES } from './shred';

const MOST_EVEN_BYTES: usize = 64;
/** Sixteen bytes from here, at an offset of up to 16, are so many fewer ones and then zeros. */
const ONES = memory.data<u64>([u64.MAX_VALUE, u64.MAX_VALUE, 0, 0]);

const cells = memory.data(BUFFER_BYTES, 4);
const entries = memory.data(BUFFER_BYTES, 4);
const codes = memory.data(BUFFER_BYTES, 4);
/** The size of the dictionary that `intern` made last: its entries, and the bytes of their texts. */
export let entryCount: u32 = 0;
export let entryBytes: usize = 0;

/** The head and the start of the first value with this code, as in a slot. */
// @inline
export function entryOf(code: u32): usize {
  return load<u32>(entries, BUFFER_START) + (code << 3);
}

/** A 16-bit code for each value. */
export function internedCodes(): usize {
  return load<u32>(codes, BUFFER_START);
}

// @inline
function maskAt(offset: usize, length: usize): v128 {
  return v128.load(ONES + min(16, max(0, i32(offset + 16 - length))));
}

// @inline
function hashOf(text: usize, head: u32, length: usize, steps: usize): u32 {
  let hash = u64(head);
  let offset: usize = 0;
  do {
    const block = v128.and(v128.load(text + offset), maskAt(offset, length));
    hash = mixedBlock(hash, block);
    offset += 16;
  } while (offset < steps);
  return u32((hash * MIXER) >> 32);
}

// @inline
function areEqual(a: usize, b: usize, length: usize, steps: usize): bool {
  let differences = i8x16.splat(0);
  let offset: usize = 0;
  do {
    const own = v128.xor(v128.load(a + offset), v128.load(b + offset));
    differences = v128.or(differences, v128.and(own, maskAt(offset, length)));
    offset += 16;
  } while (offset < steps);
  return !v128.any_true(differences);
}

/** Gives `count` listed values, whose texts start at `text`, codes from 1. Returns false if it takes over `most`. */
export function intern(values: usize, count: u32, text: usize, textBytes: usize, most: u32): bool {
  const mask = (u32(2) << (32 - clz(min(count, most)))) - 1;
  const table = reserve(cells, (mask + 1) << 1);
  const first = reserve(entries, (min(count, most) + 1) << 3);
  const to = reserve(codes, count << 1);
  const evenBytes = min(MOST_EVEN_BYTES, (textBytes + (textBytes >> 2)) / count);
  memory.fill(table, 0, (mask + 1) << 1);
  entryCount = entryBytes = 0;
  for (let i: u32 = 0; i < count; i++) {
    const head = load<u32>(values + i * VALUE_BYTES);
    const length = slotLength(values + i * VALUE_BYTES);
    const steps = select<usize>(length, evenBytes, length > evenBytes);
    let code: u32 = 0;
    for (let index = hashOf(text, head, length, steps); ; index++) {
      const cell = table + ((index & mask) << 1);
      code = load<u16>(cell);
      const entry = first + (code << 3);
      if (code && load<u32>(entry) === head && areEqual(slotStart(entry), text, length, steps)) break;
      if (code) continue;
      if (entryCount === most) return false;
      code = ++entryCount;
      entryBytes += length;
      store<u16>(cell, code);
      store<u32>(first + (code << 3), head);
      store<u32>(first + (code << 3), text, SLOT_START);
      break;
    }
    store<u16>(to + (i << 1), code);
    text += length + 1;
  }
  return true;
}
