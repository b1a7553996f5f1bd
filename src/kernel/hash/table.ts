// A hash table that numbers keys from 0 in order of first appearance. A key is a run of bytes and a numeric tag.

import { copyBlocks, sameBytes } from '../bytes';
import { BLOCK_END, BLOCK_ENTRIES, BLOCK_NEXT, KEY_ID, KEY_LENGTH, KEY_TAG, KEY_TEXT } from '../layout';
import { allocate, allocateZeroed, enlarge, release } from '../memory';
import { hashBytes, mixed } from './row-table';

const FIRST_CAPACITY: u32 = 16;
const FIRST_BLOCK_BYTES: usize = 512;
const LARGEST_BLOCK_BYTES: usize = 1 << 20;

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
  return hashBytes(p, length) ^ u32(mixed(0, reinterpret<u64>(tag + 0.0)));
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
