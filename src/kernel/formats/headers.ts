// Remembers how the headers of a text log's lines were matched. `2027-01-03 10:00:07,002 ERROR c` takes the patterns
// hundreds of steps, and most lines start the same but for their digits. regex/trace.ts tells which bytes must agree.

import { ZERO } from '../../core/ascii';
import { PROGRAM_GROUPS } from '../../core/regex-layout';
import { digitLanes, leadingLanes, leadingMask } from '../bytes';
import { MIXER, mixedBlock } from '../hash/row-table';
import { allocate } from '../memory';
import { EXACT_PLACES, endTrace, MOST_TRACED, reach, startTrace } from '../regex/trace';

const CACHE_BITS = 9;
const MOST_GROUPS: u32 = 24;
/** A header is looked for by this many bytes first. Longer ones that share those are looked for by all of theirs. */
const FIRST_BYTES: usize = 32;
/** After this many more misses than hits, the headers of so many lines are not looked for. */
const MOST_MISSES = 512;
const PAUSE_LINES = 32_768;

/** Its text, its exact places and its captures follow it. A capture is an offset plus one, or 0. */
@unmanaged
export class Header {
  /** The first of the patterns that were tried, and the kinds among them. */
  patterns: usize;
  kinds: i32;
  length: usize;
  firstHash: u32;
  /** The pattern that matched, or 0. */
  pattern: usize;
}

const TEXT = offsetof<Header>();
const EXACT = TEXT + MOST_TRACED;
const CAPTURES = EXACT + MOST_TRACED;
const HEADER_BYTES = CAPTURES + 2 * MOST_GROUPS;

let cache: usize = 0;
/** Counts misses up, and a pause's lines up from below 0. */
let misses = 0;
/** Where the header that is being traced will be kept, or 0. */
let vacant: usize = 0;
let firstHash: u32 = 0;

/** Must be called whenever patterns are loaded, since they may lie where others did. */
export function forgetHeaders(): void {
  if (!cache) cache = allocate(HEADER_BYTES << CACHE_BITS);
  memory.fill(cache, 0, HEADER_BYTES << CACHE_BITS);
}

// @inline
function withoutDigits(block: v128, exact: v128): v128 {
  return v128.bitselect(i8x16.splat(i8(ZERO)), block, v128.andnot(digitLanes(block), exact));
}

function hashOf(p: usize, length: usize, kinds: i32): u32 {
  let hash = u64(kinds);
  for (let i: usize = 0; i < length; i += 16) {
    const block = withoutDigits(leadingLanes(p + i, min<usize>(length - i, 16)), i8x16.splat(0));
    hash = mixedBlock(hash, block);
  }
  return u32((hash * MIXER) >> 32);
}

// @inline
function cellOf(hash: u32): Header {
  return changetype<Header>(cache + (hash >>> (32 - CACHE_BITS)) * HEADER_BYTES);
}

// @inline
function fits(header: Header, patterns: usize, kinds: i32, start: usize, end: usize): bool {
  if (header.patterns !== patterns || header.kinds !== kinds || header.length > end - start) return false;
  let differences = i8x16.splat(0);
  for (let i: usize = 0, at = changetype<usize>(header); i < header.length; i += 16) {
    const own = v128.xor(withoutDigits(v128.load(start + i), v128.load(at + i + EXACT)), v128.load(at + i + TEXT));
    differences = v128.or(differences, v128.and(own, leadingMask(min<usize>(header.length - i, 16))));
  }
  return !v128.any_true(differences);
}

/** Gives the `Header` that the text starts with, or 0. The caller must then try the patterns, and call `keepHeader`. */
export function knownHeader(patterns: usize, kinds: i32, start: usize, end: usize): usize {
  vacant = 0;
  if (misses < 0) {
    misses++;
    return 0;
  }
  firstHash = hashOf(start, min(FIRST_BYTES, end - start), kinds);
  let header = cellOf(firstHash);
  let isKnown = fits(header, patterns, kinds, start, end);
  if (!isKnown && header.firstHash === firstHash && header.length > FIRST_BYTES) {
    header = cellOf(hashOf(start, min(header.length, end - start), kinds));
    isKnown = fits(header, patterns, kinds, start, end);
  }
  misses = isKnown ? max(0, misses - 1) : misses < MOST_MISSES ? misses + 1 : -PAUSE_LINES;
  if (isKnown) return changetype<usize>(header);
  vacant = changetype<usize>(header);
  startTrace();
  return 0;
}

/** `program` and `captures` are those of the pattern that matched, if one did. */
export function keepHeader(
  patterns: usize,
  kinds: i32,
  start: usize,
  pattern: usize,
  program: usize,
  captures: usize,
): void {
  endTrace();
  const groups = pattern ? load<u32>(program, PROGRAM_GROUPS) : 0;
  if (!vacant || reach > MOST_TRACED || groups > MOST_GROUPS) return;
  const header = changetype<Header>(vacant);
  header.patterns = patterns;
  header.kinds = kinds;
  header.length = reach;
  header.firstHash = firstHash;
  header.pattern = pattern;
  for (let i: usize = 0; i < reach; i += 16) {
    v128.store(vacant + i + EXACT, v128.load(EXACT_PLACES + i));
    v128.store(vacant + i + TEXT, withoutDigits(v128.load(start + i), v128.load(EXACT_PLACES + i)));
  }
  for (let i: usize = 0; i < usize(groups << 1); i++) {
    const place = load<u32>(captures + (i << 2));
    store<u8>(vacant + CAPTURES + i, place ? place - start + 1 : 0);
  }
}

/** Sets the captures that the header's pattern would have set. */
export function recallCaptures(header: usize, start: usize, program: usize, captures: usize): void {
  for (let i: usize = 0, count = usize(load<u32>(program, PROGRAM_GROUPS) << 1); i < count; i++) {
    const place = usize(load<u8>(header + CAPTURES + i));
    store<u32>(captures + (i << 2), select<usize>(start + place - 1, 0, place !== 0));
  }
}
