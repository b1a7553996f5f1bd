// A stable radix sort of keyed rows, most significant byte first. No key is the start of a different key.
// Each item carries the next eight bytes of its key, so that most passes never touch the rows.

import { append } from '../buffer';
import { compareBytes } from '../bytes';
import { ROW_DISTINCT_LENGTH, ROW_HEADER_BYTES, ROW_ORDER_LENGTH, ROW_TEXT_LENGTH } from '../layout';
import { allocate, release } from '../memory';

const ITEM_BYTES: usize = 16;
const ITEM_ROW = 8;
const ITEM_KEY_LENGTH = 12;
const FEW_ITEMS: usize = 24;
const COUNTS_BYTES: usize = 256 * 4;
/** Recursion only enters buckets of at most half the items. */
const MAX_LEVELS: usize = 32;

// @inline
function orderKey(row: usize): usize {
  return row + ROW_HEADER_BYTES + load<u32>(row, ROW_DISTINCT_LENGTH);
}

// @inline
function rowEnd(row: usize): usize {
  return orderKey(row) + load<u32>(row, ROW_ORDER_LENGTH) + load<u32>(row, ROW_TEXT_LENGTH);
}

export function compareRows(a: usize, b: usize): i32 {
  return compareBytes(orderKey(a), load<u32>(a, ROW_ORDER_LENGTH), orderKey(b), load<u32>(b, ROW_ORDER_LENGTH));
}

/** Sorts the rows between two addresses. Gives a block, for the caller to release, of their addresses in order. */
export function sortRows(start: usize, count: usize): usize {
  const items = allocate(count * ITEM_BYTES);
  const spare = allocate(count * ITEM_BYTES);
  const counts = allocate(MAX_LEVELS * COUNTS_BYTES);
  for (let item = items, row = start; item < items + count * ITEM_BYTES; item += ITEM_BYTES) {
    store<u32>(item, row, ITEM_ROW);
    store<u32>(item, load<u32>(row, ROW_ORDER_LENGTH), ITEM_KEY_LENGTH);
    row = rowEnd(row);
  }
  sortItems(items, count, 0, spare, counts);
  for (let i: usize = 0; i < count; i++) store<u32>(items + (i << 2), load<u32>(items + i * ITEM_BYTES, ITEM_ROW));
  release(spare);
  release(counts);
  return items;
}

/** Appends the rows at the given addresses: whole, or only their text. */
export function appendRows(buffer: usize, addresses: usize, count: usize, textOnly: bool): void {
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(addresses + (i << 2));
    const end = rowEnd(row);
    const start = textOnly ? end - load<u32>(row, ROW_TEXT_LENGTH) : row;
    append(buffer, start, end - start);
  }
}

function sortItems(items: usize, count: usize, depth: usize, spare: usize, counts: usize): void {
  for (; count > 1; depth++) {
    // The items agree before `depth`, so if one key ends there, all do.
    if (depth >= load<u32>(items, ITEM_KEY_LENGTH)) return;
    const end = items + count * ITEM_BYTES;
    if ((depth & 7) === 0) loadKeyBytes(items, end, depth);
    if (count <= FEW_ITEMS) {
      insertionSort(items, end);
      return;
    }
    if (!differAt(items, end, depth & 7)) continue;
    distribute(items, end, depth & 7, spare, counts);
    let largest = items;
    let largestCount: usize = 0;
    for (let bucket: usize = 0, from: usize = 0; bucket < 256; bucket++) {
      const to = load<u32>(counts + (bucket << 2));
      if ((to - from) * 2 > count) {
        largest = items + from * ITEM_BYTES;
        largestCount = to - from;
      } else if (to - from > 1)
        sortItems(items + from * ITEM_BYTES, to - from, depth + 1, spare, counts + COUNTS_BYTES);
      from = to;
    }
    items = largest;
    count = largestCount;
  }
}

function loadKeyBytes(item: usize, end: usize, depth: usize): void {
  for (; item < end; item += ITEM_BYTES) {
    const left = load<u32>(item, ITEM_KEY_LENGTH) - depth;
    const word = load<u64>(orderKey(load<u32>(item, ITEM_ROW)) + depth);
    store<u64>(item, left < 8 ? word & ((u64(1) << u64(left << 3)) - 1) : word);
  }
}

function differAt(item: usize, end: usize, offset: usize): bool {
  const first = load<u8>(item + offset);
  for (; item < end; item += ITEM_BYTES) if (load<u8>(item + offset) !== first) return true;
  return false;
}

/** Groups the items by one byte, and leaves the end of each group in `counts`. */
function distribute(items: usize, end: usize, offset: usize, spare: usize, counts: usize): void {
  memory.fill(counts, 0, COUNTS_BYTES);
  for (let item = items; item < end; item += ITEM_BYTES) {
    const counter = counts + (usize(load<u8>(item + offset)) << 2);
    store<u32>(counter, load<u32>(counter) + 1);
  }
  for (let counter = counts, before: u32 = 0; counter < counts + COUNTS_BYTES; counter += 4) {
    const size = load<u32>(counter);
    store<u32>(counter, before);
    before += size;
  }
  for (let item = items; item < end; item += ITEM_BYTES) {
    const counter = counts + (usize(load<u8>(item + offset)) << 2);
    const place = load<u32>(counter);
    store<u32>(counter, place + 1);
    v128.store(spare + place * ITEM_BYTES, v128.load(item));
  }
  memory.copy(items, spare, end - items);
}

function comesAfter(item: usize, bytes: u64, row: usize): bool {
  const difference = load<u64>(item) ^ bytes;
  if (difference === 0) return compareRows(load<u32>(item, ITEM_ROW), row) > 0;
  const shift = ctz(difference) & ~7;
  return u8(load<u64>(item) >> shift) > u8(bytes >> shift);
}

function insertionSort(items: usize, end: usize): void {
  for (let next = items + ITEM_BYTES; next < end; next += ITEM_BYTES) {
    const moving = v128.load(next);
    const bytes = load<u64>(next);
    const row = load<u32>(next, ITEM_ROW);
    let place = next;
    for (; place > items && comesAfter(place - ITEM_BYTES, bytes, row); place -= ITEM_BYTES) {
      v128.store(place, v128.load(place - ITEM_BYTES));
    }
    v128.store(place, moving);
  }
}
