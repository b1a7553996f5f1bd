// A block's Bloom filter of n-grams, which tells that a text is in none of its keys and values.
//
// A search matches any substring, so whether an n-gram is kept must depend on its own bytes alone. Every run of four
// bytes without a digit is kept: words are few. Ids and numbers are many, so a run of six bytes with a digit is kept
// only if the least of its five pairs of bytes, by a hash, is its first or its last. That is two in five, and one at
// least in any nine bytes. Such runs are known as closed syncmers (Edgar, 2021). Letters are folded to lower case.

import { BACKSLASH, LOWER_CASE_BIT, QUOTE } from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, digitLanes } from '../bytes';
import { MIXER, mixed } from '../hash/row-table';
import { unescapeText } from '../json/escapes';
import { stringEnd } from '../json/walk';
import { BUFFER_BYTES, CONTAINER, ESCAPED_STRING } from '../layout';
import { allocateZeroed, release } from '../memory';
import { checksum } from './checksum';
import { PAGE_BYTES, PAGE_WORDS } from './layout';

const WORD_BYTES: usize = 4;
const NUMBER_BYTES: usize = 6;
const LISTED_GRAMS: usize = 512;
const FOLDED: u64 = (u64.MAX_VALUE / 255) * LOWER_CASE_BIT;
/** A filter with fewer of its bits set than this is halved. */
const SPARSE = 0.15;

/** The n-grams that wait to be put in the filter. One step of `listGrams` adds at most 32. */
const grams = memory.data(i32(LISTED_GRAMS + 32) << 3, 16);
const unescaped = memory.data(BUFFER_BYTES, 4);
let listed: usize = 0;
let filter: usize = 0;
let filterPages: usize = 0;

// @inline
function folded(p: usize): v128 {
  return v128.or(v128.load(p), i8x16.splat(i8(LOWER_CASE_BIT)));
}

// @inline
function pairHash(first: v128, second: v128): v128 {
  const low = i8x16.splat(15);
  const one = i8x16(83, -62, 17, -105, 124, -9, 46, -88, 101, 5, -41, 62, -120, 30, -23, -74);
  const other = i8x16(-51, 110, -3, 39, -97, 71, -126, 12, -30, 93, -69, 54, 23, -14, 119, -82);
  return i8x16.add(i8x16.swizzle(one, v128.and(first, low)), i8x16.swizzle(other, v128.and(second, low)));
}

/** A bit for each of the next sixteen places that has `size` bytes before `end`. */
// @inline
function placesBefore(p: usize, end: usize, size: usize): i32 {
  return (1 << min(16, max(0, i32(end - p) - i32(size) + 1))) - 1;
}

// @inline
function listAt(p: usize, places: i32, size: usize): void {
  let to = grams + (listed << 3);
  listed += popcnt(places);
  for (; places; places &= places - 1) {
    store<u64>(to, (load<u64>(p + ctz(places)) | FOLDED) << u64(64 - (size << 3)));
    to += 8;
  }
}

function listGrams(p: usize, end: usize, withWords: bool): void {
  for (; p + WORD_BYTES <= end; p += 16) {
    const b0 = folded(p);
    const b1 = folded(p + 1);
    const b2 = folded(p + 2);
    const b3 = folded(p + 3);
    const b4 = folded(p + 4);
    const b5 = folded(p + 5);
    const inFour = v128.or(v128.or(digitLanes(b0), digitLanes(b1)), v128.or(digitLanes(b2), digitLanes(b3)));
    const inSix = v128.or(inFour, v128.or(digitLanes(b4), digitLanes(b5)));
    const inner = i8x16.min_u(i8x16.min_u(pairHash(b1, b2), pairHash(b2, b3)), pairHash(b3, b4));
    const isClosed = v128.or(i8x16.le_u(pairHash(b0, b1), inner), i8x16.lt_u(pairHash(b4, b5), inner));
    listAt(p, i8x16.bitmask(v128.and(inSix, isClosed)) & placesBefore(p, end, NUMBER_BYTES), NUMBER_BYTES);
    if (withWords) listAt(p, ~i8x16.bitmask(inFour) & placesBefore(p, end, WORD_BYTES), WORD_BYTES);
    if (listed >= LISTED_GRAMS) setListed();
  }
}

// @inline
function hashOf(gram: u64): u64 {
  return mixed(0, gram >> 16) * MIXER;
}

// @inline
function wordOf(hash: u64, pages: usize): usize {
  return usize(((hash >> 32) * u64(pages * PAGE_WORDS)) >> 32);
}

// @inline
function bitsOf(hash: u64): u64 {
  return (u64(1) << (hash >> 14)) | (u64(1) << (hash >> 20)) | (u64(1) << (hash >> 26));
}

function setListed(): void {
  const words = filter;
  const pages = filterPages;
  for (let at = grams, end = grams + (listed << 3); at < end; at += 8) {
    const hash = hashOf(load<u64>(at));
    const word = words + (wordOf(hash, pages) << 3);
    store<u64>(word, load<u64>(word) | bitsOf(hash));
  }
  listed = 0;
}

export function startGrams(pages: usize): void {
  release(filter);
  filter = allocateZeroed(pages * PAGE_BYTES);
  filterPages = pages;
  listed = 0;
}

export function addGrams(start: usize, end: usize): void {
  listGrams(start, end, true);
}

/** Adds a value as it is spelt, and each of its strings with the escapes undone. */
export function addValueGrams(kind: i32, start: usize, end: usize, withWords: bool): void {
  listGrams(start, end, withWords);
  if (kind !== ESCAPED_STRING && kind !== CONTAINER) return;
  for (let p = start, opening = start; p < end; p++) {
    if (byteAt(p) === QUOTE) opening = p;
    else if (byteAt(p) === BACKSLASH) {
      const to = reserve(unescaped, end - opening);
      listGrams(to, unescapeText(to, opening + 1, 0), true);
      p = stringEnd(opening, 0) - 1;
    }
  }
}

function shareOfBitsSet(): f64 {
  let count: u64 = 0;
  const words = filterPages * PAGE_WORDS;
  for (let i: usize = 0; i < words; i++) count += popcnt(load<u64>(filter + (i << 3)));
  return f64(count) / f64(words << 6);
}

/** Halves the filter while it is too large or nearly empty, and appends its pages. Gives their number. */
export function writeGrams(buffer: usize, mostPages: usize): usize {
  setListed();
  while (!(filterPages & 1) && (filterPages > mostPages || shareOfBitsSet() < SPARSE)) {
    filterPages >>= 1;
    for (let i: usize = 0; i < filterPages * PAGE_WORDS; i++)
      store<u64>(filter + (i << 3), load<u64>(filter + (i << 4)) | load<u64>(filter + (i << 4), 8));
  }
  let to = reserve(buffer, filterPages * PAGE_BYTES);
  for (let page: usize = 0; page < filterPages; page++) {
    memory.copy(to, filter + page * (PAGE_WORDS << 3), PAGE_WORDS << 3);
    store<i64>(to + (PAGE_WORDS << 3), checksum(to, PAGE_WORDS << 3, page));
    to += PAGE_BYTES;
  }
  setEnd(buffer, to);
  return filterPages;
}

/** Copies the n-grams of a text of at most 256 bytes to `to`, eight bytes each. Gives their number. */
export function copyGrams(start: usize, end: usize, to: usize): usize {
  listed = 0;
  listGrams(start, end, true);
  memory.copy(to, grams, listed << 3);
  return listed;
}

export function pageOfGram(gram: usize, pages: usize): usize {
  return wordOf(hashOf(load<u64>(gram)), pages) / PAGE_WORDS;
}

/** Gives 1 if the n-gram's page may hold it, 0 if it does not, and -1 if the page is damaged. */
export function pageHoldsGram(page: usize, gram: usize, pages: usize): i32 {
  const hash = hashOf(load<u64>(gram));
  const word = wordOf(hash, pages);
  if (load<i64>(page + (PAGE_WORDS << 3)) !== checksum(page, PAGE_WORDS << 3, word / PAGE_WORDS)) return -1;
  return i32((load<u64>(page + ((word % PAGE_WORDS) << 3)) & bitsOf(hash)) === bitsOf(hash));
}
