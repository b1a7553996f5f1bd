// The paths that a survey has met, as a tree of fields.

import { copy, reserve, setEnd } from '../buffer';
import { sameBytes } from '../bytes';
import { internKey, newKeyTable, releaseKeyTable } from '../hash/key-table';
import { MIXER } from '../hash/row-table';
import { unescapeText } from '../json/escapes';
import { BUFFER_BYTES, BUFFER_END, BUFFER_START } from '../layout';
import { allocate, allocateZeroed, release } from '../memory';
import { DECADES, IS_CROWDED, IS_IN_LIST, VALUE_CELL_BYTES, VALUE_TEXT } from './layout';

const CACHE_BITS = 14;
const FIRST_CELLS: u32 = 8;

/** JavaScript reads the members up to `decades`, at the offsets in layout.ts. */
@unmanaged
export class Field {
  matching: f64;
  others: f64;
  strings: f64;
  numbers: f64;
  booleans: f64;
  objects: f64;
  lists: f64;
  nulls: f64;
  leastNumber: f64;
  greatestNumber: f64;
  leastSpelled: f64;
  greatestSpelled: f64;
  earliest: f64;
  latest: f64;
  spelledNumbers: f64;
  times: f64;
  firstSeen: f64;
  /** How often a number was greater than the one before it, and how often less. */
  rises: f64;
  falls: f64;
  number: u32;
  parent: u32;
  /** The key as it was first spelt, with its quotes. The elements of a list have none. */
  label: usize;
  labelLength: usize;
  flags: u32;
  values: usize;
  valueMask: u32;
  sketch: usize;
  decades: usize;
  valueCount: i32;
  lastNumber: f64;
  /** How many values the matching events have had here. */
  matchingValues: f64;
  /** A hash of the path, which unlike `number` is the same on every thread. */
  seed: u64;
  lastEvent: u64;
  lastNumberEvent: u64;
  lastBin: usize;
  /** The object in which this key last stood. */
  lastObject: u64;
  depth: u32;
  /** The block in which the sketch lies, at a multiple of a cache line. */
  sketchBlock: usize;
  keys: u32;
  /** The field that came after this one last time, and the first under it. Both are guesses. */
  next: usize;
  first: usize;
  each: usize;
}

const fields = memory.data(BUFFER_BYTES, 4);
const pathKey = memory.data(BUFFER_BYTES, 4);
/** A cache of fields, by a hash of their parent and their key as it is spelt. */
let byLabel: usize = 0;
let paths: usize = 0;
let mostFields: u32 = 0;
let mostKeys: u32 = 0;

export function fieldCount(): u32 {
  return (load<u32>(fields, BUFFER_END) - load<u32>(fields, BUFFER_START)) >> 2;
}

/** Field 0 is the event. */
export function fieldAt(number: u32): usize {
  return load<u32>(load<u32>(fields, BUFFER_START) + (number << 2));
}

function releaseField(field: Field): void {
  for (let i: u32 = 0; i <= field.valueMask; i++) release(load<u32>(field.values + i * VALUE_CELL_BYTES, VALUE_TEXT));
  for (let i = 0; field.decades && i < 2 * DECADES; i++) release(load<u32>(field.decades + (i << 2)));
  release(field.decades);
  release(field.sketchBlock);
  release(field.values);
  release(field.label);
  release(changetype<usize>(field));
}

export function startTree(fieldLimit: u32, keyLimit: u32): void {
  for (let i: u32 = 0; i < fieldCount(); i++) releaseField(changetype<Field>(fieldAt(i)));
  setEnd(fields, load<u32>(fields, BUFFER_START));
  if (paths) releaseKeyTable(paths);
  release(byLabel);
  byLabel = allocateZeroed(4 << CACHE_BITS);
  paths = newKeyTable();
  mostFields = fieldLimit;
  mostKeys = keyLimit;
  newField();
}

function newField(): Field {
  const field = changetype<Field>(allocateZeroed(offsetof<Field>()));
  field.number = fieldCount();
  field.leastNumber = field.leastSpelled = field.earliest = Infinity;
  field.greatestNumber = field.greatestSpelled = field.latest = -Infinity;
  field.lastNumber = NaN;
  field.values = allocateZeroed(FIRST_CELLS * VALUE_CELL_BYTES);
  field.valueMask = FIRST_CELLS - 1;
  const place = reserve(fields, 4);
  store<u32>(place, changetype<usize>(field));
  setEnd(fields, place + 4);
  return field;
}

/** Finds or makes a field under `parent`: that of a key, which is given with its quotes, or with none that of `[*]`. */
function fieldUnder(parent: Field, label: usize, length: usize): Field {
  const key = reserve(pathKey, 4 + length);
  store<u32>(key, (parent.number << 1) | u32(length === 0));
  const keyLength = length ? unescapeText(key + 4, label + 1, 0) - key : 4;
  const hasRoom = length === 0 || (parent.keys < mostKeys && fieldCount() <= mostFields);
  const number = u32(internKey(paths, key, keyLength, hasRoom)) + 1;
  if (number < fieldCount()) return changetype<Field>(fieldAt(number));
  if (!hasRoom) {
    parent.flags |= IS_CROWDED;
    return eachOf(parent);
  }
  const field = newField();
  field.parent = parent.number;
  field.depth = parent.depth + 1;
  field.flags = length ? parent.flags & IS_IN_LIST : IS_IN_LIST;
  field.seed = (parent.seed + 1) * MIXER;
  for (let i: usize = 4; i < keyLength; i++) field.seed = rotl((field.seed + load<u8>(key + i)) * MIXER, 29);
  field.label = allocate(length);
  field.labelLength = length;
  copy(field.label, label, length);
  parent.keys += u32(length !== 0);
  return field;
}

// @inline
export function eachOf(parent: Field): Field {
  if (!parent.each) parent.each = changetype<usize>(fieldUnder(parent, 0, 0));
  return changetype<Field>(parent.each);
}

export function childOf(parent: Field, label: usize, length: usize): Field {
  const ends = select<u64>(0, load<u64>(label + length - 8), length < 8) + parent.number;
  const start = load<u64>(label) << select<u64>(64 - (length << 3), 0, length < 8);
  const cell = byLabel + (usize(((start + rotl(ends, 23)) * MIXER) >> (64 - CACHE_BITS)) << 2);
  const field = changetype<Field>(load<u32>(cell));
  const isSame = changetype<usize>(field) && field.parent === parent.number && field.labelLength === length;
  if (isSame && sameBytes(label, field.label, length)) return field;
  store<u32>(cell, changetype<usize>(fieldUnder(parent, label, length)));
  return changetype<Field>(load<u32>(cell));
}
