// Counts how often each value of a field occurs. A value is known by a hash of 64 bits, so no text is compared.
//
// A field's table is exact until it is full. For a contrast, further values are then counted in a count-min sketch,
// and one gets a cell only once it proves common among the matching events. Sketches add up, so the final counts do not
// depend on how the events were shared among threads.

import { copy, reserve } from '../buffer';
import { leadingLanes } from '../bytes';
import { MIXER, mixed } from '../hash/row-table';
import { unescapeText } from '../json/escapes';
import { BUFFER_BYTES, ESCAPED_STRING, NUMBER, SLOT_NUMBER } from '../layout';
import { allocate, allocateZeroed, release } from '../memory';
import { slotKind, slotLength, slotStart } from '../slots';
import {
  HAS_MANY_VALUES,
  MOST_EXACT_VALUES,
  MOST_VALUES,
  SKETCH_WIDTH,
  TEXT_BYTES,
  TEXT_LENGTH,
  VALUE_CELL_BYTES,
  VALUE_COUNTS,
  VALUE_TEXT,
} from './layout';
import { Field } from './tree';

/** A value is common once it has one in so many of the field's values in matching events. */
const COMMON: f64 = 128;
const CACHE_LINE = 64;
/** A table up to this size is kept a quarter full, since each collision is a branch that cannot be predicted. */
const SPARSE_CELLS: u32 = 512;
const SEEN_CELLS: u32 = 1 << 14;
const SEEN_PROBES: u32 = 16;
const MOST_WAITING = 128;
const WAITING_BYTES = 16;

/** The hashes of values that are yet to be counted, each with its field. */
const waiting = memory.data(MOST_WAITING * WAITING_BYTES, 8);
let waitingBytes: usize = 0;
const unescaped = memory.data(BUFFER_BYTES, 4);
/** The hashes of the elements of the current event's lists, each with the event's number. */
let seen: usize = 0;

/** Equal values have equal hashes, however they are spelt. No hash is 0. */
// @inline
export function hashOfValue(slot: usize): u64 {
  let hash: u64 = 0;
  if (slotKind(slot) === NUMBER) hash = mixed(1, rotl(reinterpret<u64>(load<f64>(slot, SLOT_NUMBER) + 0), 32));
  else {
    let p = slotStart(slot);
    let length = slotLength(slot);
    if (slotKind(slot) === ESCAPED_STRING) {
      const to = reserve(unescaped, length);
      const end = unescapeText(to + 1, p + 1, 0);
      store<u8>(to, load<u8>(p));
      store<u8>(end, load<u8>(p));
      p = to;
      length = end + 1 - to;
    }
    hash = u64(length) * MIXER;
    for (; length > 16; length -= 16) {
      hash = mixed(mixed(hash, load<u64>(p)), load<u64>(p, 8));
      p += 16;
    }
    const last = leadingLanes(p, length);
    hash = mixed(mixed(hash, u64(i64x2.extract_lane(last, 0))), u64(i64x2.extract_lane(last, 1)));
  }
  return mixed(hash, 0) | (u64(1) << 63);
}

/** The cell that has this hash, or the empty one where it belongs. */
// @inline
function cellOf(field: Field, hash: u64): usize {
  let index = u32(hash);
  let cell: usize = 0;
  do cell = field.values + (index++ & field.valueMask) * VALUE_CELL_BYTES;
  while (load<u64>(cell) !== hash && load<u64>(cell) !== 0);
  return cell;
}

function addCell(field: Field, hash: u64): usize {
  if (u32(++field.valueCount) << (field.valueMask < SPARSE_CELLS ? 2 : 1) > field.valueMask + 1) {
    const old = field.values;
    const bytes = (field.valueMask + 1) * VALUE_CELL_BYTES;
    field.values = allocateZeroed(bytes << 1);
    field.valueMask = (field.valueMask << 1) | 1;
    for (let cell = old; cell < old + bytes; cell += VALUE_CELL_BYTES)
      if (load<u64>(cell)) memory.copy(cellOf(field, load<u64>(cell)), cell, VALUE_CELL_BYTES);
    release(old);
  }
  const cell = cellOf(field, hash);
  store<u64>(cell, hash);
  return cell;
}

function keepText(cell: usize, slot: usize, position: f64): void {
  const text = allocate(TEXT_BYTES + slotLength(slot));
  store<f64>(text, position);
  store<u32>(text, slotLength(slot), TEXT_LENGTH);
  copy(text + TEXT_BYTES, slotStart(slot), slotLength(slot));
  store<u32>(cell, text, VALUE_TEXT);
}

/** Counts a value for a description, and returns whether it is new. */
// @inline
export function countValue(field: Field, slot: usize, position: f64): bool {
  const hash = hashOfValue(slot);
  let cell = cellOf(field, hash);
  const isNew = !load<u64>(cell);
  if (isNew) {
    cell = addCell(field, hash);
    keepText(cell, slot, position);
    if (field.valueCount > MOST_VALUES) field.flags |= HAS_MANY_VALUES;
  }
  store<f64>(cell, load<f64>(cell, VALUE_COUNTS) + 1, VALUE_COUNTS);
  return isNew;
}

// @inline
function sketchCell(sketch: usize, hash: u64, side: usize): usize {
  return sketch + ((side * SKETCH_WIDTH + (u32(hash) & (SKETCH_WIDTH - 1))) << 2);
}

/** Adds to a value's two cells, and gives the lesser. They lie in one cache line, so that they cost one miss. */
// @inline
function addToSketch(sketch: usize, hash: u64, side: usize, count: u32): u32 {
  const cell = sketchCell(sketch, hash, side);
  return min(increment(cell, count), increment(cell ^ (((u32(hash >> 32) & 15) | 1) << 2), count));
}

// @inline
function increment(cell: usize, count: u32): u32 {
  store<u32>(cell, load<u32>(cell) + count);
  return load<u32>(cell);
}

// @inline
function addToTable(field: Field, hash: u64, side: usize): usize {
  let cell = cellOf(field, hash);
  if (!load<u64>(cell)) cell = addCell(field, hash);
  store<f64>(cell + (side << 3), load<f64>(cell + (side << 3), VALUE_COUNTS) + 1, VALUE_COUNTS);
  return cell;
}

/** Counts a matching event's value for a contrast, and keeps its text if it is common. */
export function countMatchingValue(field: Field, slot: usize, hash: u64): void {
  const least = ++field.matchingValues / COMMON;
  if (field.sketch) {
    if (f64(addToSketch(field.sketch, hash, 0, 1)) >= least) nominate(field, slot, hash);
    return;
  }
  const cell = addToTable(field, hash, 0);
  if (!load<u32>(cell, VALUE_TEXT) && load<f64>(cell, VALUE_COUNTS) >= least) keepText(cell, slot, 0);
  if (field.valueCount > MOST_EXACT_VALUES) startSketch(field);
}

/** Any other event's value needs no text, so in a large table or a sketch it waits to be counted with many more. */
// @inline
export function countOtherValue(field: Field, hash: u64): void {
  if (field.valueMask < SPARSE_CELLS) {
    addToTable(field, hash, 1);
    return;
  }
  const entry = waiting + waitingBytes;
  store<u64>(entry, hash);
  store<u32>(entry, changetype<usize>(field), 8);
  waitingBytes += WAITING_BYTES;
  if (waitingBytes === MOST_WAITING * WAITING_BYTES) flushValues();
}

/** The cells are seldom in the cache. The first loop only reads them, and so lets the processor fetch many at once. */
export function flushValues(): void {
  const end = waiting + waitingBytes;
  let bits: u32 = 0;
  waitingBytes = 0;
  for (let entry = waiting; entry < end; entry += WAITING_BYTES) {
    const field = changetype<Field>(load<u32>(entry, 8));
    const cell = field.values + (load<u32>(entry) & field.valueMask) * VALUE_CELL_BYTES;
    bits |= load<u32>(select<usize>(sketchCell(field.sketch, load<u64>(entry), 1), cell, field.sketch !== 0));
  }
  // The reads would be optimised away if nothing kept their result.
  store<u32>(waiting, bits, 12);
  for (let entry = waiting; entry < end; entry += WAITING_BYTES) {
    const field = changetype<Field>(load<u32>(entry, 8));
    const hash = load<u64>(entry);
    if (field.sketch) addToSketch(field.sketch, hash, 1, 1);
    else {
      addToTable(field, hash, 1);
      if (field.valueCount > MOST_EXACT_VALUES) startSketch(field);
    }
  }
}

function nominate(field: Field, slot: usize, hash: u64): void {
  const cell = cellOf(field, hash);
  if (!load<u32>(cell, VALUE_TEXT)) keepText(load<u64>(cell) ? cell : addCell(field, hash), slot, 0);
}

/** Moves the table's counts into a new sketch. */
function startSketch(field: Field): void {
  field.flags |= HAS_MANY_VALUES;
  field.sketchBlock = allocateZeroed((SKETCH_WIDTH << 3) + CACHE_LINE);
  field.sketch = (field.sketchBlock + CACHE_LINE) & -CACHE_LINE;
  for (let i: u32 = 0; i <= field.valueMask; i++) {
    const cell = field.values + i * VALUE_CELL_BYTES;
    for (let side: usize = 0; side < 2; side++) {
      const count = u32(load<f64>(cell + (side << 3), VALUE_COUNTS));
      store<f64>(cell + (side << 3), 0, VALUE_COUNTS);
      addToSketch(field.sketch, load<u64>(cell), side, count);
    }
  }
}

/** Whether this event's lists have not had the value in this field before. Events are numbered from 1. */
export function isNewInEvent(field: Field, hash: u64, event: u64): bool {
  if (!seen) seen = allocateZeroed(SEEN_CELLS << 4);
  const key = mixed(hash, field.seed);
  for (let i: u32 = 0; i < SEEN_PROBES; i++) {
    const cell = seen + (((u32(key) + i) & (SEEN_CELLS - 1)) << 4);
    if (load<u64>(cell, 8) !== event) {
      store<u64>(cell, key);
      store<u64>(cell, event, 8);
      break;
    }
    if (load<u64>(cell) === key) return false;
  }
  return true;
}
