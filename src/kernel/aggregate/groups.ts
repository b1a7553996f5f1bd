// The hash table of `group by`. A group is a row whose key is followed by its aggregates' states. A batch's keys are
// all hashed and prefetched before any is looked up, so that their cache misses overlap.
//
// The values of `distinct` aggregates are rows of a second table. Such a row's key is its group's key, the value and
// the accumulator's number. Its prefix length is the length of the group's key plus one, while a group's is 0.

import { append, appendByte, copy, reserve, setEnd } from '../buffer';
import {
  addCopy,
  addRow,
  bucketOf,
  HASHES,
  hashBytes,
  KEY_LENGTHS,
  KEY_STARTS,
  keepFirst,
  prefetchRows,
  prefetchStaged,
  RowTable,
  rowIn,
  stageKey,
} from '../hash/row-table';
import { walk } from '../json/walk';
import { BUFFER_END, NULL, NUMBER, RECORD_WEIGHT, SLOT_NUMBER } from '../layout';
import {
  ACCUMULATOR_BYTES,
  BLOB_DATA,
  COUNT_STATE,
  EVERY_ROW,
  IS_PANE,
  MAX_BATCH,
  PANE_BYTES,
  RECORD_POSITION,
  RECORD_ROW,
  REPLACED,
  ROW_BYTES,
  ROW_HASH,
  ROW_KEY,
  ROW_KEY_LENGTH,
  ROW_POSITION,
  ROW_PREFIX_LENGTH,
} from '../row-layout';
import { appendCanonical, appendGroupKey, isOwnKey, paneAt } from '../rows/keys';
import {
  afterKey,
  bufferAt,
  bufferLength,
  hasFlag,
  keyLength,
  positionOf,
  RowCursor,
  rowEnd,
  slotCount,
  slotFlags,
  slotOffset,
  takePositions,
  wordAt,
} from '../rows/row';
import { slotKind, slotLength, slotStart } from '../slots';
import {
  Accumulator,
  accumulate,
  addValue,
  blobCount,
  GROUPS,
  mergeState,
  POSITIONS,
  STATES,
  stateBytes,
} from './accumulators';
import { blobLength } from './blobs';
import { FIRST_INDEXES, FIRST_RECORDS, listFirstRecords } from './repeated-keys';
import { addTo } from './sums';

@unmanaged
class Groups {
  table: RowTable;
  distinct: RowTable;
  /** An arena, for the keys of one batch. */
  staging: usize;
  stateBytes: usize;
  accumulators: usize;
  accumulatorsEnd: usize;
}

/** A zero byte ends a distinct value, and three bytes number its accumulator. */
const DISTINCT_SUFFIX: usize = 4;

const pending = memory.data(MAX_BATCH << 2, 16);
const valueSlot = memory.data(16, 16);
/** For each record that `listFirstRecords` lists, its group's row and that row's states. */
const firstGroups = memory.data(MAX_BATCH << 3, 16);

/** Makes room for all the staged keys, so that no row moves while they are looked up. */
function prepareLookups(table: RowTable, count: usize, stateBytes: usize): void {
  let size = count * (ROW_KEY + 1 + stateBytes);
  for (let i: usize = 0; i < count; i++) size += wordAt(KEY_LENGTHS, i);
  reserve(changetype<usize>(table), size);
  prefetchStaged(table, count);
}

// @inline
function findStaged(table: RowTable, i: usize, stateBytes: usize): usize {
  const bucket = bucketOf(table, wordAt(HASHES, i), wordAt(KEY_STARTS, i), wordAt(KEY_LENGTHS, i));
  const row = rowIn(table, bucket);
  return row
    ? row
    : addRow(table, bucket, wordAt(HASHES, i), wordAt(KEY_STARTS, i), wordAt(KEY_LENGTHS, i), stateBytes);
}

// @inline
function notePosition(row: usize, position: u64): void {
  if (position < load<u64>(row, ROW_POSITION)) store<u64>(row, position, ROW_POSITION);
}

/** Assigns the record at `index` of the next `addBatch` to a group. */
// @inline
function assignRecord(index: usize, row: usize, position: u64): void {
  store<u32>(GROUPS + (index << 2), row);
  store<u32>(STATES + (index << 2), afterKey(row));
  store<u64>(POSITIONS + (index << 3), position);
}

/** Assigns `count` records of the next `addBatch`, from `index` on, to one group. */
export function assignElements(row: usize, index: usize, count: usize, numbering: usize): void {
  const first = takePositions(numbering, count);
  const states = afterKey(row);
  for (let i: usize = 0; i < count; i++) {
    store<u32>(GROUPS + ((index + i) << 2), row);
    store<u32>(STATES + ((index + i) << 2), states);
    store<u64>(POSITIONS + ((index + i) << 3), first + i);
  }
}

function stageGroupKeys(groups: Groups, keys: usize, records: usize, count: usize): void {
  const staging = groups.staging;
  const isLone = slotCount(keys) === 1 && !slotFlags(keys, 0);
  for (let i: usize = 0; i < count; i++) {
    const slot = wordAt(records, i) + slotOffset(keys, 0);
    if (isLone && isOwnKey(slot)) stageKey(i, slotStart(slot), slotLength(slot));
    else {
      const offset = bufferLength(staging);
      appendGroupKey(staging, keys, wordAt(records, i));
      stageKey(i, bufferAt(staging, offset), bufferLength(staging) - offset);
    }
  }
  prepareLookups(groups.table, count, groups.stateBytes);
}

/** Finds or makes each record's group. Gives the address of a list of their rows, which last until the next call. */
export function findGroups(address: usize, keys: usize, records: usize, count: usize, numbering: usize): usize {
  const groups = changetype<Groups>(address);
  const table = groups.table;
  const lookups = slotCount(keys) ? count : 1;
  stageGroupKeys(groups, keys, records, lookups);
  const first = takePositions(numbering, count);
  for (let i: usize = 0, row: usize = 0; i < count; i++) {
    if (i < lookups) row = findStaged(table, i, groups.stateBytes);
    const position = positionOf(wordAt(records, i), i, first);
    notePosition(row, position);
    assignRecord(i, row, position);
  }
  return GROUPS;
}

/**
 * Works as `findGroups` does, for records whose keys mostly point at the same few texts, as those from a dictionary do.
 * Only the first record with each such key is looked up. Gives how many that were.
 */
export function findRepeatedGroups(address: usize, keys: usize, records: usize, count: usize, numbering: usize): usize {
  const groups = changetype<Groups>(address);
  const distinct = listFirstRecords(keys, records, count, pending);
  stageGroupKeys(groups, keys, FIRST_RECORDS, distinct);
  const position = takePositions(numbering, count);
  for (let k: usize = 0; k < distinct; k++) {
    const row = findStaged(groups.table, k, groups.stateBytes);
    notePosition(row, position + wordAt(FIRST_INDEXES, k));
    store<u64>(firstGroups + (k << 3), (u64(afterKey(row)) << 32) | row);
  }
  for (let i: usize = 0; i < count; i++) {
    const group = load<u64>(firstGroups + (wordAt(pending, i) << 3));
    store<u32>(GROUPS + (i << 2), u32(group));
    store<u32>(STATES + (i << 2), u32(group >> 32));
    store<u64>(POSITIONS + (i << 3), position + i);
  }
  return distinct;
}

/** Adds a batch's values to one accumulator, in the groups that `findGroups` or `assignElements` last chose. */
export function addBatch(address: usize, index: usize, records: usize, count: usize): void {
  const groups = changetype<Groups>(address);
  const accumulator = changetype<Accumulator>(groups.accumulators + index * ACCUMULATOR_BYTES);
  if (accumulator.isDistinct) addDistinct(groups, index, accumulator.value, records, count);
  else accumulate(groups.table, accumulator, records, count);
}

/** As `addBatch`, for records that each stand for several equal events. Of the states that take those, only a count grows. */
export function addWeightedBatch(address: usize, index: usize, records: usize, count: usize): void {
  const accumulator = changetype<Accumulator>(changetype<Groups>(address).accumulators + index * ACCUMULATOR_BYTES);
  if (accumulator.isDistinct || accumulator.kind !== COUNT_STATE) addBatch(address, index, records, count);
  else
    for (let i: usize = 0; i < count; i++) {
      const record = wordAt(records, i);
      if (accumulator.value === EVERY_ROW || slotKind(record + accumulator.value) > NULL)
        addTo(wordAt(STATES, i) + accumulator.offset, load<u32>(record, RECORD_WEIGHT));
    }
}

function addDistinct(groups: Groups, index: usize, value: usize, records: usize, count: usize): void {
  const staging = groups.staging;
  let staged: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const slot = wordAt(records, i) + value;
    if (slotKind(slot) <= NULL) continue;
    const offset = bufferLength(staging);
    append(staging, wordAt(GROUPS, i) + ROW_KEY, keyLength(wordAt(GROUPS, i)));
    // Without a byte between them, group 1 with value 11 would pass for group 11 with value 1.
    appendByte(staging, 0);
    appendCanonical(staging, slot);
    const end = reserve(staging, DISTINCT_SUFFIX);
    store<u32>(end, index << 8);
    setEnd(staging, end + DISTINCT_SUFFIX);
    store<u32>(pending + (staged << 2), i);
    stageKey(staged++, bufferAt(staging, offset), bufferLength(staging) - offset);
  }
  prepareLookups(groups.distinct, staged, 0);
  for (let k: usize = 0; k < staged; k++) {
    const row = findStaged(groups.distinct, k, 0);
    store<u32>(row, keyLength(wordAt(GROUPS, wordAt(pending, k))) + 1, ROW_PREFIX_LENGTH);
    notePosition(row, load<u64>(POSITIONS + (wordAt(pending, k) << 3)));
  }
}

/** Adds the values of distinct rows, each of which is known to be the only one with its key, to their groups. */
export function addDistinctRows(address: usize, row: usize, end: usize): void {
  const groups = changetype<Groups>(address);
  while (row < end) {
    let count: usize = 0;
    for (; row < end && count < usize(MAX_BATCH); row = rowEnd(row)) {
      if (hasFlag(row, REPLACED)) continue;
      store<u32>(pending + (count << 2), row);
      stageKey(count++, row + ROW_KEY, load<u32>(row, ROW_PREFIX_LENGTH) - 1);
    }
    prepareLookups(groups.table, count, groups.stateBytes);
    for (let i: usize = 0; i < count; i++) {
      const value = wordAt(pending, i);
      const index = load<u32>(afterKey(value) - 1 - DISTINCT_SUFFIX) >> 8;
      const accumulator = changetype<Accumulator>(groups.accumulators + index * ACCUMULATOR_BYTES);
      const state = afterKey(findStaged(groups.table, i, groups.stateBytes)) + accumulator.offset;
      if (accumulator.kind) walk(value + ROW_KEY + wordAt(KEY_LENGTHS, i) + 1, 0, valueSlot);
      const table = changetype<usize>(groups.table);
      addValue(table, accumulator.kind, state, valueSlot, 0, load<u64>(value, ROW_POSITION));
    }
  }
}

/** Appends the groups as rows that carry their blobs with them, fit for another thread or a temporary file. */
export function sendGroups(address: usize, buffer: usize): void {
  const groups = changetype<Groups>(address);
  for (let row = groups.table.start; row < groups.table.end; row = rowEnd(row)) {
    const offset = bufferLength(buffer);
    append(buffer, row, load<u32>(row, ROW_BYTES));
    for (let at = groups.accumulators; at < groups.accumulatorsEnd; at += ACCUMULATOR_BYTES) {
      const accumulator = changetype<Accumulator>(at);
      const stateEnd = afterKey(row) + accumulator.offset + stateBytes(accumulator.kind);
      for (let field = stateEnd - (blobCount(accumulator.kind) << 2); field < stateEnd; field += 4) {
        const blob = load<u32>(field);
        const sent = offset + field - row;
        store<u32>(bufferAt(buffer, sent), blobLength(blob) ? bufferLength(buffer) - sent : 0);
        if (blobLength(blob)) append(buffer, blob, BLOB_DATA + blobLength(blob));
      }
    }
    store<u32>(bufferAt(buffer, offset), bufferLength(buffer) - offset, ROW_BYTES);
  }
}

/** Merges rows from `sendGroups`, and rows of distinct values, into the tables. */
export function mergeGroups(address: usize, row: usize, end: usize): void {
  const groups = changetype<Groups>(address);
  while (row < end) {
    const stop = prefetchRows(load<u32>(row, ROW_PREFIX_LENGTH) ? groups.distinct : groups.table, row, end);
    for (; row < stop; row = rowEnd(row)) {
      if (load<u32>(row, ROW_PREFIX_LENGTH)) keepFirst(groups.distinct, row);
      else mergeGroup(groups, row);
    }
  }
}

// @inline
function mergeGroup(groups: Groups, from: usize): void {
  const table = groups.table;
  const hash = load<u32>(from, ROW_HASH);
  const bucket = bucketOf(table, hash, from + ROW_KEY, keyLength(from));
  let row = rowIn(table, bucket);
  if (!row && afterKey(from) + groups.stateBytes === rowEnd(from)) {
    addCopy(table, bucket, from);
    return;
  }
  if (!row) row = addRow(table, bucket, hash, from + ROW_KEY, keyLength(from), groups.stateBytes);
  notePosition(row, load<u64>(from, ROW_POSITION));
  for (let at = groups.accumulators; at < groups.accumulatorsEnd; at += ACCUMULATOR_BYTES) {
    const accumulator = changetype<Accumulator>(at);
    const offset = accumulator.offset;
    mergeState(changetype<usize>(table), accumulator.kind, afterKey(row) + offset, afterKey(from) + offset);
  }
}

/** Copies the leading rows that share a pane, with the pane cut from their keys. Returns the end of those rows. */
export function takePane(row: usize, end: usize, buffer: usize): usize {
  for (const pane = load<u64>(row, ROW_KEY); row < end && load<u64>(row, ROW_KEY) === pane; row = rowEnd(row)) {
    const size = load<u32>(row, ROW_BYTES) - PANE_BYTES;
    const length = keyLength(row) - PANE_BYTES;
    const prefixLength = load<u32>(row, ROW_PREFIX_LENGTH);
    const to = reserve(buffer, size);
    store<u32>(to, size, ROW_BYTES);
    store<u32>(to, length, ROW_KEY_LENGTH);
    store<u64>(to, load<u64>(row, ROW_POSITION), ROW_POSITION);
    store<u32>(to, hashBytes(row + ROW_KEY + PANE_BYTES, length), ROW_HASH);
    store<u32>(to, prefixLength ? prefixLength - PANE_BYTES : 0, ROW_PREFIX_LENGTH);
    store<u32>(buffer, copy(to + ROW_KEY, row + ROW_KEY + PANE_BYTES, size - ROW_KEY), BUFFER_END);
  }
  return row;
}

// @inline
function readGroup(row: usize, keys: usize, record: usize): void {
  store<u64>(record, load<u64>(row, ROW_POSITION), RECORD_POSITION);
  store<u32>(record, row, RECORD_ROW);
  for (let i: usize = 0, p = row + ROW_KEY; i < slotCount(keys); i++) {
    const slot = record + slotOffset(keys, i);
    if (slotFlags(keys, i) & IS_PANE) {
      store<u32>(slot, NUMBER);
      store<f64>(slot, paneAt(p), SLOT_NUMBER);
      p += PANE_BYTES;
    } else p = walk(p, 0, slot) + 1;
  }
}

/** Fills records, up to `capacity`, with the keys of the next groups. Returns their number. */
export function readGroups(address: usize, keys: usize, record: usize, recordBytes: usize, capacity: i32): i32 {
  const cursor = changetype<RowCursor>(address);
  let count = 0;
  for (; cursor.at < cursor.end && count < capacity; cursor.at = rowEnd(cursor.at))
    readGroup(cursor.at, keys, record + count++ * recordBytes);
  return count;
}

/** As `readGroups`, for the groups at a list of addresses. */
export function readGroupsAt(rows: usize, count: usize, keys: usize, record: usize, recordBytes: usize): void {
  for (let i: usize = 0; i < count; i++) readGroup(wordAt(rows, i), keys, record + i * recordBytes);
}
