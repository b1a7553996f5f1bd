// A block's directory says which paths its events have, what kinds of value lie there, and where each column is stored.

import { append, reserve, setEnd } from '../buffer';
import { unescapeText } from '../json/escapes';
import { childOf, PathNode } from '../json/paths';
import { BUFFER_BYTES, CONTAINER } from '../layout';
import { bufferAt, bufferLength } from '../rows/row';
import { checksum } from './checksum';
import { encodeColumn } from './encode';
import {
  ENTRY_CHECKSUM,
  ENTRY_FLAGS,
  ENTRY_GREATEST,
  ENTRY_KEY,
  ENTRY_KEY_LENGTH,
  ENTRY_LEAST,
  ENTRY_LENGTH,
  ENTRY_OFFSET,
  ENTRY_PARENT,
  ENTRY_VALUES,
  FIRST_KEY_ENTRY,
  HAS_UNLISTED_KEYS,
  IS_REPEATED,
} from './layout';
import { Column, columnAt, columnCount, countOf } from './shred';

/** In the table that `findColumns` fills, this stands for a path of which the block knows nothing. */
const UNKNOWN = -1;

const encoded = memory.data(BUFFER_BYTES, 4);
const nodes = memory.data(BUFFER_BYTES, 4);

/** Encodes the shredded block's columns. Gives the size of its directory. */
export function encodeColumns(): usize {
  setEnd(encoded, bufferAt(encoded, 0));
  let size: usize = 0;
  for (let i: u32 = 0; i < columnCount; i++) {
    if (countOf(columnAt(i))) encodeColumn(columnAt(i), encoded);
    size += ENTRY_KEY + columnAt(i).labelLength;
  }
  return size;
}

/** An object's members are stored in any case, so it is the first to go. */
function costOf(column: Column): usize {
  return column.flags & (1 << CONTAINER) ? column.encodedLength << 1 : column.encodedLength;
}

function bytesUpTo(cost: usize): usize {
  let size: usize = 0;
  for (let i: u32 = 0; i < columnCount; i++) if (costOf(columnAt(i)) <= cost) size += columnAt(i).encodedLength;
  return size;
}

/** The greatest cost up to which all columns fit in `budget` bytes. */
function mostCost(budget: usize): usize {
  let cost: usize = 0;
  for (let step: usize = 1 << 30; step; step >>= 1) if (bytesUpTo(cost + step) <= budget) cost += step;
  return cost;
}

/** Appends to `block` as many columns as fit in `budget`, the smallest first, and writes their directory. */
export function writeColumns(block: usize, directory: usize, budget: usize): void {
  const most = mostCost(budget);
  for (let i: u32 = 0; i < columnCount; i++) {
    const column = columnAt(i);
    const from = bufferAt(encoded, column.encodedOffset);
    const length = costOf(column) <= most ? column.encodedLength : 0;
    const entry = reserve(directory, ENTRY_KEY + column.labelLength);
    const end = column.label ? unescapeText(entry + ENTRY_KEY, column.label + 1, 0) : entry + ENTRY_KEY;
    store<u32>(entry, column.parent, ENTRY_PARENT);
    store<u32>(entry, end - entry - ENTRY_KEY, ENTRY_KEY_LENGTH);
    store<u32>(entry, column.flags, ENTRY_FLAGS);
    store<u32>(entry, countOf(column) - column.nulls, ENTRY_VALUES);
    store<u32>(entry, bufferLength(block), ENTRY_OFFSET);
    store<u32>(entry, length, ENTRY_LENGTH);
    store<i32>(entry, checksum(from, length, 0), ENTRY_CHECKSUM);
    store<f64>(entry, column.least, ENTRY_LEAST);
    store<f64>(entry, column.greatest, ENTRY_GREATEST);
    setEnd(directory, end);
    append(block, from, length);
  }
}

// @inline
function cellOf(table: usize, node: usize): usize {
  return table + (changetype<PathNode>(node).slotOffset >> 2);
}

function markUnknownBelow(table: usize, node: usize): void {
  for (let child = changetype<PathNode>(node).firstChild; child; child = changetype<PathNode>(child).nextSibling) {
    store<i32>(cellOf(table, child), UNKNOWN);
    markUnknownBelow(table, child);
  }
}

/**
 * Looks for a tree's paths in a directory. `table` has a word for each slot of the tree's records, and must be zeroed.
 * A path's word gets the address of its entry, or -1 if nothing is known of it. It stays 0 if no event has the path.
 */
export function findColumns(entry: usize, end: usize, root: usize, table: usize): void {
  const found = reserve(nodes, end - entry);
  for (let i: usize = 0; entry < end; i++) {
    const length = load<u32>(entry, ENTRY_KEY_LENGTH);
    const flags = load<u32>(entry, ENTRY_FLAGS);
    const parent = i < usize(FIRST_KEY_ENTRY) ? 0 : load<u32>(found + (load<u32>(entry, ENTRY_PARENT) << 2));
    const node = i === 0 ? root : parent ? childOf(parent, entry + ENTRY_KEY, length) : 0;
    store<u32>(found + (i << 2), flags & IS_REPEATED ? 0 : node);
    if (node) {
      store<i32>(cellOf(table, node), flags & IS_REPEATED ? UNKNOWN : i32(entry));
      if (flags & (IS_REPEATED | HAS_UNLISTED_KEYS)) markUnknownBelow(table, node);
    }
    entry += ENTRY_KEY + length;
  }
}
