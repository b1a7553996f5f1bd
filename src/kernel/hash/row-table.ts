// A hash table of rows, with linear probing. The rows lie one after another in a buffer, and the buckets hold their
// offsets, so the rows can be sent to another thread or a file as they are.

import { copy, reserve, setEnd } from '../buffer';
import { leadingLanes, sameBytes } from '../bytes';
import { allocateZeroed, release } from '../memory';
import { MAX_BATCH, REPLACED, ROW_BYTES, ROW_HASH, ROW_KEY, ROW_KEY_LENGTH, ROW_POSITION } from '../row-layout';
import { hasFlag, keyLength, rowEnd, setFlags, wordAt } from '../rows/row';

const FIRST_BUCKETS: u32 = 16;
const LARGEST_CACHED_TABLE: u32 = 4096;
export const MIXER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

@unmanaged
export class RowTable {
  /** The first four fields are those of a buffer, so that `reserve` works on a table. */
  start: usize;
  end: usize;
  limit: usize;
  retired: usize;
  count: u32;
  mask: u32;
  /** Each bucket is a hash, and a row's offset plus one. At most half are in use. */
  buckets: usize;
  /** The remaining fields allocate the blobs of groups; see aggregate/blobs.ts. */
  blobBytes: usize;
  chunks: usize;
  chunkAt: usize;
  chunkEnd: usize;
}

export function newRowTable(): usize {
  const table = changetype<RowTable>(allocateZeroed(offsetof<RowTable>()));
  table.mask = FIRST_BUCKETS - 1;
  table.buckets = allocateZeroed(FIRST_BUCKETS << 3);
  reserve(changetype<usize>(table), 1);
  return changetype<usize>(table);
}

/** Empties the table, and leaves room in its buckets for about `expected` rows. */
export function clearRowTable(address: usize, expected: u32): void {
  const table = changetype<RowTable>(address);
  const size = max<u32>(FIRST_BUCKETS, u32(2) << (32 - clz<u32>(expected)));
  if (size === table.mask + 1) memory.fill(table.buckets, 0, size << 3);
  else {
    release(table.buckets);
    table.buckets = allocateZeroed(size << 3);
    table.mask = size - 1;
  }
  while (table.chunks) {
    const next = load<u32>(table.chunks);
    release(table.chunks);
    table.chunks = next;
  }
  table.end = table.start;
  table.count = 0;
  table.blobBytes = table.chunkAt = table.chunkEnd = 0;
}

// @inline
export function mixed(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * MIXER;
  return product ^ (product >> 32);
}

/** Mixes in sixteen bytes, with only one multiplication that waits for the hash so far. */
// @inline
export function mixedBlock(hash: u64, block: v128): u64 {
  return mixed(hash, u64(i64x2.extract_lane(block, 0)) * MIXER + u64(i64x2.extract_lane(block, 1)));
}

// @inline
export function hashBytes(p: usize, length: usize): u32 {
  let hash = u64(length) * MIXER;
  for (; length > 16; length -= 16) {
    hash = mixed(mixed(hash, load<u64>(p)), load<u64>(p, 8));
    p += 16;
  }
  const last = leadingLanes(p, length);
  return u32((mixed(mixed(hash, i64x2.extract_lane(last, 0)), i64x2.extract_lane(last, 1)) * MIXER) >> 32);
}

/** The bucket that holds this key, or the empty one where it belongs. */
// @inline
export function bucketOf(table: RowTable, hash: u32, key: usize, length: usize): usize {
  const buckets = table.buckets;
  const mask = table.mask;
  const base = table.start - 1;
  let index = hash;
  while (true) {
    const bucket = buckets + ((index++ & mask) << 3);
    const content = load<u64>(bucket);
    if (content === 0) return bucket;
    if (u32(content >> 32) !== hash) continue;
    const row = base + usize(content);
    if (keyLength(row) === length && sameBytes(row + ROW_KEY, key, length)) return bucket;
  }
}

/** The row in a bucket, or 0. */
// @inline
export function rowIn(table: RowTable, bucket: usize): usize {
  const entry = load<u32>(bucket);
  return entry ? table.start - 1 + entry : 0;
}

/** Puts one of the table's rows in a bucket. The buckets may move. */
// @inline
export function fillBucket(table: RowTable, bucket: usize, row: usize): void {
  const isNew = load<u32>(bucket) === 0;
  store<u64>(bucket, (u64(load<u32>(row, ROW_HASH)) << 32) | u64(row - table.start + 1));
  if (isNew && ++table.count * 2 > table.mask) growBuckets(table);
}

/** Adds a row with a state of zeros. The other rows may move. */
// @inline
export function addRow(table: RowTable, bucket: usize, hash: u32, key: usize, length: usize, stateBytes: usize): usize {
  const size = ROW_KEY + length + 1 + stateBytes;
  const row = reserve(changetype<usize>(table), size);
  store<u32>(row, size, ROW_BYTES);
  store<u32>(row, length, ROW_KEY_LENGTH);
  store<u64>(row, u64.MAX_VALUE, ROW_POSITION);
  store<u64>(row, hash, ROW_HASH);
  for (let p = copy(row + ROW_KEY, key, length); p < row + size; p += 16) v128.store(p, i32x4.splat(0));
  setEnd(changetype<usize>(table), row + size);
  fillBucket(table, bucket, row);
  return row;
}

// @inline
export function addCopy(table: RowTable, bucket: usize, from: usize): usize {
  const size = load<u32>(from, ROW_BYTES);
  const row = reserve(changetype<usize>(table), size);
  setEnd(changetype<usize>(table), copy(row, from, size));
  fillBucket(table, bucket, row);
  return row;
}

function growBuckets(table: RowTable): void {
  const oldBytes = usize(table.mask + 1) << 3;
  const mask = table.mask < 1 << 16 ? 4 * table.mask + 3 : 2 * table.mask + 1;
  const buckets = allocateZeroed(usize(mask + 1) << 3);
  for (let offset: usize = 0; offset < oldBytes; offset += 8) {
    const content = load<u64>(table.buckets + offset);
    if (content === 0) continue;
    let index = u32(content >> 32) & mask;
    while (load<u32>(buckets + (index << 3))) index = (index + 1) & mask;
    store<u64>(buckets + (index << 3), content);
  }
  release(table.buckets);
  table.buckets = buckets;
  table.mask = mask;
}

/** The keys of one batch of lookups. */
export const KEY_STARTS = memory.data(MAX_BATCH << 2, 16);
export const KEY_LENGTHS = memory.data(MAX_BATCH << 2, 16);
export const HASHES = memory.data(MAX_BATCH << 2, 16);

// @inline
export function stageKey(index: usize, key: usize, length: usize): void {
  store<u32>(KEY_STARTS + (index << 2), key);
  store<u32>(KEY_LENGTHS + (index << 2), length);
  store<u32>(HASHES + (index << 2), hashBytes(key, length));
}

/** Storing a sum here keeps the loads below from being optimised away, as they would be with an unread global. */
const touched = memory.data(4, 4);

/** Reads the staged keys' buckets, then the rows that those point to, so that the processor waits for many at once. */
export function prefetchStaged(table: RowTable, count: usize): void {
  if (table.count < LARGEST_CACHED_TABLE) return;
  const buckets = table.buckets;
  const mask = table.mask;
  const base = table.start;
  let sum: u32 = 0;
  for (let i: usize = 0; i < count; i++) sum += load<u32>(buckets + ((wordAt(HASHES, i) & mask) << 3));
  for (let i: usize = 0; i < count; i++) {
    // The key is usually in its own bucket or the next.
    const hash = u32(wordAt(HASHES, i));
    const own = load<u64>(buckets + ((hash & mask) << 3));
    const next = load<u64>(buckets + (((hash + 1) & mask) << 3));
    const other = select<u32>(u32(next), 0, u32(next >> 32) === hash);
    const row = base + select<u32>(u32(own), other, u32(own >> 32) === hash);
    sum += load<u32>(row) + load<u32>(row + wordAt(KEY_LENGTHS, i), ROW_KEY + 16);
  }
  store<u32>(touched, sum);
}

/** Keeps, of the rows with one key, that with the least position. */
// @inline
export function keepFirst(table: RowTable, row: usize): void {
  const bucket = bucketOf(table, load<u32>(row, ROW_HASH), row + ROW_KEY, keyLength(row));
  const held = rowIn(table, bucket);
  if (held && load<u64>(held, ROW_POSITION) <= load<u64>(row, ROW_POSITION)) return;
  if (held && load<u32>(held, ROW_BYTES) === load<u32>(row, ROW_BYTES)) {
    memory.copy(held, row, load<u32>(row, ROW_BYTES));
    return;
  }
  if (held) setFlags(held, REPLACED);
  addCopy(table, bucket, row);
}

/** Stages the keys of the next rows, up to a batch, and prefetches them. Returns the end of those rows. */
export function prefetchRows(table: RowTable, row: usize, end: usize): usize {
  if (table.count < LARGEST_CACHED_TABLE) return min(end, row + (MAX_BATCH << 6));
  let count: usize = 0;
  for (; row < end && count < usize(MAX_BATCH >> 2); row = rowEnd(row)) {
    store<u32>(KEY_LENGTHS + (count << 2), keyLength(row));
    store<u32>(HASHES + (count++ << 2), load<u32>(row, ROW_HASH));
  }
  prefetchStaged(table, count);
  return row;
}

export function keepFirstRows(address: usize, row: usize, end: usize): void {
  const table = changetype<RowTable>(address);
  while (row < end) {
    for (const stop = prefetchRows(table, row, end); row < stop; row = rowEnd(row)) {
      if (!hasFlag(row, REPLACED)) keepFirst(table, row);
    }
  }
}

/** Keeps, in place, the rows whose keys the table lacks. Returns their end. */
export function dropKnownRows(address: usize, row: usize, end: usize): usize {
  const table = changetype<RowTable>(address);
  let to = row;
  while (row < end) {
    const size = load<u32>(row, ROW_BYTES);
    if (!load<u32>(bucketOf(table, load<u32>(row, ROW_HASH), row + ROW_KEY, keyLength(row)))) {
      memory.copy(to, row, size);
      to += size;
    }
    row += size;
  }
  return to;
}
