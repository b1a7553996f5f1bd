// A hash table that numbers keys from 0 in order of first appearance. A key is a run of bytes and a numeric tag.

import { reserve, setEnd } from '../buffer';
import { copyBlocks, leadingLanes, sameBytes } from '../bytes';
import { BLOCK_END, BLOCK_ENTRIES, BLOCK_NEXT, BUFFER_START, KEY_ID, KEY_LENGTH, KEY_TAG, KEY_TEXT } from '../layout';
import { allocate, allocateZeroed, enlarge, release } from '../memory';

const FIRST_CAPACITY: u32 = 16;
const LARGEST_CACHED_TABLE: u32 = 4096;
const FIRST_BLOCK_BYTES: usize = 512;
const LARGEST_BLOCK_BYTES: usize = 1 << 20;
const MIXER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

@unmanaged
class Table {
  /** Each bucket is a hash and an entry's address; at most half are in use. */
  buckets: usize;
  mask: u32;
  count: u32;
  entriesById: usize;
  firstBlock: usize;
  lastBlock: usize;
  blockLimit: usize;
}

export function newTable(): usize {
  const table = changetype<Table>(allocateZeroed(offsetof<Table>()));
  table.mask = 2 * FIRST_CAPACITY - 1;
  table.buckets = allocateZeroed(16 * FIRST_CAPACITY);
  table.entriesById = allocate(4 * FIRST_CAPACITY);
  return changetype<usize>(table);
}

export function releaseTable(address: usize): void {
  const table = changetype<Table>(address);
  for (let block = table.firstBlock; block; ) {
    const next = load<u32>(block, BLOCK_NEXT);
    release(block);
    block = next;
  }
  release(table.buckets);
  release(table.entriesById);
  release(address);
}

export function keyCount(table: usize): u32 {
  return changetype<Table>(table).count;
}

export function keyEntry(table: usize, id: u32): usize {
  return load<u32>(changetype<Table>(table).entriesById + (id << 2));
}

export function firstBlock(table: usize): usize {
  return changetype<Table>(table).firstBlock;
}

// @inline
function mixed(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * MIXER;
  return product ^ (product >> 32);
}

// @inline
function hashBytes(seed: u64, p: usize, length: usize): u32 {
  let hash = mixed(rotl(seed, 32), length);
  for (; length > 16; length -= 16) {
    hash = mixed(mixed(hash, load<u64>(p)), load<u64>(p, 8));
    p += 16;
  }
  const last = leadingLanes(p, length);
  return u32((mixed(mixed(hash, i64x2.extract_lane(last, 0)), i64x2.extract_lane(last, 1)) * MIXER) >> 32);
}

/** The bucket that holds this key, or the empty one where it belongs. */
// @inline
function bucketOf(table: Table, hash: u32, tag: f64, p: usize, length: usize): usize {
  let index = hash;
  while (true) {
    const bucket = table.buckets + ((index++ & table.mask) << 3);
    const content = load<u64>(bucket);
    if (content === 0) return bucket;
    if (u32(content >> 32) !== hash) continue;
    const entry = usize(content);
    if (load<u32>(entry, KEY_LENGTH) !== length || load<f64>(entry, KEY_TAG) !== tag) continue;
    if (sameBytes(entry + KEY_TEXT, p, length)) return bucket;
  }
}

// @inline
function hashKey(tag: f64, p: usize, length: usize): u32 {
  // Adding zero turns -0 into 0.
  return hashBytes(reinterpret<u64>(tag + 0.0), p, length);
}

/** The key's number, or -1. */
export function findKey(table: usize, tag: f64, p: usize, length: usize): i32 {
  const entry = load<u32>(bucketOf(changetype<Table>(table), hashKey(tag, p, length), tag, p, length));
  return entry ? load<i32>(entry, KEY_ID) : -1;
}

/** The key's number, which is new if the key is. */
export function internKey(address: usize, tag: f64, p: usize, length: usize): i32 {
  return internHashed(changetype<Table>(address), hashKey(tag, p, length), tag, p, length);
}

// @inline
function internHashed(table: Table, hash: u32, tag: f64, p: usize, length: usize): i32 {
  const bucket = bucketOf(table, hash, tag, p, length);
  const entry = load<u32>(bucket);
  return entry ? load<i32>(entry, KEY_ID) : addKey(table, bucket, hash, tag, p, length);
}

/** Keeps the loads below from being optimised away. */
export let touched: u32 = 0;

/**
 * Interns entries that lie one after another, and writes their numbers to `ids`. Their buckets are read first, then
 * the entries that those point to, so that the processor waits for many at once.
 */
export function internQueued(address: usize, first: usize, end: usize, ids: usize): void {
  const table = changetype<Table>(address);
  let count: usize = 0;
  for (let entry = first; entry < end; entry += entryBytes(load<u32>(entry, KEY_LENGTH))) {
    store<u32>(
      ids + (count++ << 2),
      hashKey(load<f64>(entry, KEY_TAG), entry + KEY_TEXT, load<u32>(entry, KEY_LENGTH)),
    );
  }
  if (table.count > LARGEST_CACHED_TABLE) {
    let sum: u32 = 0;
    for (let i: usize = 0; i < count; i++)
      sum += load<u32>(table.buckets + ((load<u32>(ids + (i << 2)) & table.mask) << 3));
    for (let i: usize = 0; i < count; i++) {
      // The key is usually in its own bucket or the next.
      const hash = load<u32>(ids + (i << 2));
      const own = load<u64>(table.buckets + ((hash & table.mask) << 3));
      const next = load<u32>(table.buckets + (((hash + 1) & table.mask) << 3));
      const entry = select<u32>(u32(own), next, u32(own >> 32) === hash);
      sum += load<u32>(entry) + load<u32>(entry, KEY_TEXT + 12);
    }
    touched = sum;
  }
  for (let entry = first; entry < end; ids += 4) {
    const length = load<u32>(entry, KEY_LENGTH);
    store<i32>(ids, internHashed(table, load<u32>(ids), load<f64>(entry, KEY_TAG), entry + KEY_TEXT, length));
    entry += entryBytes(length);
  }
}

/** Starts an entry in a buffer, for its key to be appended. Gives its offset there. */
export function openKey(buffer: usize, tag: f64): usize {
  const entry = reserve(buffer, KEY_TEXT);
  store<f64>(entry, tag, KEY_TAG);
  setEnd(buffer, entry + KEY_TEXT);
  return entry - load<u32>(buffer, BUFFER_START);
}

export function closeKey(buffer: usize, offset: usize): void {
  const end = reserve(buffer, 8);
  const entry = load<u32>(buffer, BUFFER_START) + offset;
  store<u32>(entry, end - entry - KEY_TEXT, KEY_LENGTH);
  setEnd(buffer, entry + entryBytes(end - entry - KEY_TEXT));
}

// @inline
export function queueKey(buffer: usize, tag: f64, p: usize, length: usize): void {
  const entry = reserve(buffer, entryBytes(length));
  store<u32>(entry, length, KEY_LENGTH);
  store<f64>(entry, tag, KEY_TAG);
  copyBlocks(entry + KEY_TEXT, p, length);
  setEnd(buffer, entry + entryBytes(length));
}

// @inline
function entryBytes(length: usize): usize {
  return KEY_TEXT + ((length + 7) & ~7);
}

function addKey(table: Table, bucket: usize, hash: u32, tag: f64, p: usize, length: usize): i32 {
  const size = entryBytes(length);
  if (!table.lastBlock || load<u32>(table.lastBlock, BLOCK_END) + size > table.blockLimit) addBlock(table, size);
  const entry = load<u32>(table.lastBlock, BLOCK_END);
  const id = table.count++;
  store<u32>(table.lastBlock, entry + size, BLOCK_END);
  store<u32>(entry, id, KEY_ID);
  store<u32>(entry, length, KEY_LENGTH);
  store<f64>(entry, tag, KEY_TAG);
  copyBlocks(entry + KEY_TEXT, p, length);
  store<u32>(table.entriesById + (id << 2), entry);
  store<u64>(bucket, (u64(hash) << 32) | u64(entry));
  if (table.count * 2 > table.mask) doubleBuckets(table);
  return id;
}

function addBlock(table: Table, atLeast: usize): void {
  const last = table.lastBlock;
  const usual = last ? min(2 * (table.blockLimit - last), LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
  const size = max(usual, BLOCK_ENTRIES + atLeast);
  const block = allocate(size);
  store<u32>(block, 0, BLOCK_NEXT);
  store<u32>(block, block + BLOCK_ENTRIES, BLOCK_END);
  if (last) store<u32>(last, block, BLOCK_NEXT);
  else table.firstBlock = block;
  table.lastBlock = block;
  table.blockLimit = block + size;
}

function doubleBuckets(table: Table): void {
  const oldBytes = usize(table.mask + 1) << 3;
  const buckets = allocateZeroed(2 * oldBytes);
  const mask = 2 * table.mask + 1;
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
  table.entriesById = enlarge(table.entriesById, table.count << 2, table.count << 3);
}
