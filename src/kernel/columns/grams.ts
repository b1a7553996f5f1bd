// A block's Bloom filter of n-grams, which tells that a text is in none of its keys and values.
//
// A search matches any substring, so whether an n-gram is kept must depend on its own bytes alone. Every run of four
// bytes without a digit is kept: words are few. Ids and numbers are many, so a run of six bytes with a digit is kept
// only if the least of its five pairs of bytes, by a hash, is its first or its last. That is two in five, and one at
// least in any nine bytes. Such runs are known as closed syncmers (Edgar, 2021). Letters are folded to lower case.

import { BACKSLASH, LOWER_CASE_BIT, QUOTE } from '../../core/ascii';
import { reserve, setEnd } from '../buffer';
import { byteAt, digitLanes, lanesEqual } from '../bytes';
import { MIXER } from '../hash/row-table';
import { unescapeText } from '../json/escapes';
import { stringEnd } from '../json/walk';
import { BUFFER_BYTES, CONTAINER, ESCAPED_STRING } from '../layout';
import { allocateZeroed, release } from '../memory';
import { checksum } from './checksum';
import { PAGE_BYTES, PAGE_WORDS } from './layout';

const WORD_BITS: u64 = 32;
const NUMBER_BITS: u64 = 48;
const FOLDED: u64 = (u64.MAX_VALUE / 255) * LOWER_CASE_BIT;
/** A filter with fewer of its bits set than this is halved. */
const SPARSE = 0.15;
/** What `kindsAt` says of a byte. No n-gram has a quote or a zero byte, which ends each value of a column. */
const DIGIT = 1;
const BREAK = 2;

const unescaped = memory.data(BUFFER_BYTES, 4);
let filter: usize = 0;
let filterPages: usize = 0;
/** Where `copyGrams` wants the next n-gram, or 0 if n-grams go into the filter. */
let copyTo: usize = 0;

// @inline
function kindsAt(p: usize): v128 {
  const block = v128.load(p);
  const digits = digitLanes(v128.or(block, i8x16.splat(i8(LOWER_CASE_BIT))));
  const breaks = v128.or(lanesEqual(block, 0), lanesEqual(block, QUOTE));
  return v128.or(v128.and(digits, i8x16.splat(i8(DIGIT))), v128.and(breaks, i8x16.splat(i8(BREAK))));
}

// @inline
function pairHashesAt(p: usize): v128 {
  const low = i8x16.splat(15);
  const one = i8x16(83, -62, 17, -105, 124, -9, 46, -88, 101, 5, -41, 62, -120, 30, -23, -74);
  const other = i8x16(-51, 110, -3, 39, -97, 71, -126, 12, -30, 93, -69, 54, 23, -14, 119, -82);
  return i8x16.add(
    i8x16.swizzle(one, v128.and(v128.load(p), low)),
    i8x16.swizzle(other, v128.and(v128.load(p + 1), low)),
  );
}

// @inline
function wordOf(hash: u64, pages: usize): usize {
  return usize(((hash >> 32) * u64(pages * PAGE_WORDS)) >> 32);
}

// @inline
function bitsOf(hash: u64): u64 {
  return (u64(1) << (hash >> 28)) | (u64(1) << (hash >> 34)) | (u64(1) << (hash >> 40));
}

/** `places` has a bit for each of the next 64 places at which an n-gram of `bits` bits starts. */
// @inline
function takeGrams(p: usize, end: usize, places: u64, bits: u64): void {
  const room = i32(end - p) - i32(bits >> 3) + 1;
  if (room < 64) places &= (u64(1) << max(room, 0)) - 1;
  const words = filter;
  const pages = filterPages;
  const isCopied = copyTo !== 0;
  for (; places; places &= places - 1) {
    const hash = ((load<u64>(p + usize(ctz(places))) | FOLDED) & ((u64(1) << bits) - 1)) * MIXER;
    if (isCopied) {
      store<u64>(copyTo, hash);
      copyTo += 8;
    } else {
      const word = words + (wordOf(hash, pages) << 3);
      store<u64>(word, load<u64>(word) | bitsOf(hash));
    }
  }
}

export function addGrams(p: usize, end: usize, withWords: bool): void {
  let kinds = kindsAt(p);
  let pairs = pairHashesAt(p);
  for (; p < end; p += 64) {
    let numbers: u64 = 0;
    let words: u64 = 0;
    for (let i: usize = 0; i < 64 && p + i < end; i += 16) {
      const nextKinds = kindsAt(p + i + 16);
      const nextPairs = pairHashesAt(p + i + 16);
      const inTwo = v128.or(kinds, lanesAfter(kinds, nextKinds, 1));
      const inFour = v128.or(inTwo, v128.or(lanesAfter(kinds, nextKinds, 2), lanesAfter(kinds, nextKinds, 3)));
      const inSix = v128.or(inFour, v128.or(lanesAfter(kinds, nextKinds, 4), lanesAfter(kinds, nextKinds, 5)));
      const middle = i8x16.min_u(lanesAfter(pairs, nextPairs, 1), lanesAfter(pairs, nextPairs, 2));
      const inner = i8x16.min_u(middle, lanesAfter(pairs, nextPairs, 3));
      const isClosed = v128.or(i8x16.le_u(pairs, inner), i8x16.lt_u(lanesAfter(pairs, nextPairs, 4), inner));
      numbers |= u64(i8x16.bitmask(v128.and(lanesEqual(inSix, DIGIT), isClosed))) << i;
      if (withWords) words |= u64(i8x16.bitmask(lanesEqual(inFour, 0))) << i;
      kinds = nextKinds;
      pairs = nextPairs;
    }
    takeGrams(p, end, numbers, NUMBER_BITS);
    takeGrams(p, end, words, WORD_BITS);
  }
}

/** Each lane gets the one that is `count` later, from 1 to 5, in `block` and then `next`. */
// @inline
function lanesAfter(block: v128, next: v128, count: i32): v128 {
  if (count === 1) return i8x16.shuffle(block, next, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
  if (count === 2) return i8x16.shuffle(block, next, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17);
  if (count === 3) return i8x16.shuffle(block, next, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18);
  if (count === 4) return i8x16.shuffle(block, next, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19);
  return i8x16.shuffle(block, next, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
}

export function startGrams(pages: usize): void {
  release(filter);
  filter = allocateZeroed(pages * PAGE_BYTES);
  filterPages = pages;
}

/** Adds the strings of some JSON that have escapes, with those undone. */
export function addUnescapedGrams(start: usize, end: usize): void {
  for (let p = start, opening = start; p < end; p++) {
    if (byteAt(p) === QUOTE) opening = p;
    else if (byteAt(p) === BACKSLASH) {
      const to = reserve(unescaped, end - opening);
      addGrams(to, unescapeText(to, opening + 1, 0), true);
      p = stringEnd(opening, 0) - 1;
    }
  }
}

/** Adds a value as it is spelt, and as it reads. */
export function addValueGrams(kind: i32, start: usize, end: usize): void {
  addGrams(start, end, true);
  if (kind === ESCAPED_STRING || kind === CONTAINER) addUnescapedGrams(start, end);
}

function shareOfBitsSet(): f64 {
  let count: u64 = 0;
  const words = filterPages * PAGE_WORDS;
  for (let i: usize = 0; i < words; i++) count += popcnt(load<u64>(filter + (i << 3)));
  return f64(count) / f64(words << 6);
}

/** Halves the filter while it is too large or nearly empty, and appends its pages. Gives their number. */
export function writeGrams(buffer: usize, mostPages: usize): usize {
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

/** Writes the hashes of a text's n-grams at `to`, eight bytes each and at most two for each byte. Gives their number. */
export function copyGrams(start: usize, end: usize, to: usize): usize {
  copyTo = to;
  addGrams(start, end, true);
  const count = (copyTo - to) >> 3;
  copyTo = 0;
  return count;
}

export function pageOfGram(gram: usize, pages: usize): usize {
  return wordOf(load<u64>(gram), pages) / PAGE_WORDS;
}

/** Gives 1 if the n-gram's page may hold it, 0 if it does not, and -1 if the page is damaged. */
export function pageHoldsGram(page: usize, gram: usize, pages: usize): i32 {
  const hash = load<u64>(gram);
  const word = wordOf(hash, pages);
  if (load<i64>(page + (PAGE_WORDS << 3)) !== checksum(page, PAGE_WORDS << 3, word / PAGE_WORDS)) return -1;
  return i32((load<u64>(page + ((word % PAGE_WORDS) << 3)) & bitsOf(hash)) === bitsOf(hash));
}
