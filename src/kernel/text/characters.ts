// Counting characters, and cutting a text by them.

import { CR, OPEN_LIST, SPACE, TAB } from '../../core/ascii';
import { byteAt, sumOfCounts, tally } from '../bytes';
import { countElements } from '../json/members';
import { ASCII_STRING, CONTAINER } from '../layout';
import { slotKind, slotStart } from '../slots';
import { find, isNeedle, NOT_FOUND } from './search';
import { asText, DECLINED, isText, textEnd, textLength, textStart } from './texts';

const HIGH_BITS: u64 = (u64.MAX_VALUE / 255) * 0x80;
/** As a signed byte. Those below it continue a character. */
const FIRST_LEAD = -64;
const IDEOGRAPHIC_SPACE = 0x8080e3;

// @inline
function isContinuation(p: usize): bool {
  return load<i8>(p) < FIRST_LEAD;
}

/** How many characters of the text lie before `end`. */
function countTo(text: usize, end: usize): f64 {
  const start = textStart(text);
  if (slotKind(text) === ASCII_STRING) return f64(end - start);
  let counts = i32x4.splat(0);
  for (let p = start; p < end; p += 16)
    counts = tally(counts, i8x16.lt_s(v128.load(p), i8x16.splat(i8(FIRST_LEAD))), end - p);
  return f64(i32(end - start) - sumOfCounts(counts));
}

/** The place `count` characters after `p`, or the text's end. */
function skip(text: usize, p: usize, count: f64): usize {
  const end = textEnd(text);
  let left = usize(min(max(count, 0), f64(end - p)));
  if (slotKind(text) === ASCII_STRING) return p + left;
  // `left` counts the leads that are still to be passed.
  for (; p + 8 <= end; p += 8) {
    const word = load<u64>(p);
    const leads = usize(8) - usize((((word & ~(word << 1) & HIGH_BITS) >> 7) * (u64.MAX_VALUE / 255)) >> 56);
    if (leads > left) break;
    left -= leads;
  }
  for (; p < end; p++) if (!isContinuation(p) && left-- === 0) break;
  return p;
}

/** Of a list too. */
export function lengthOfValue(slot: usize): f64 {
  if (isText(slot)) return countTo(slot, textEnd(slot));
  return slotKind(slot) === CONTAINER && byteAt(slotStart(slot)) === OPEN_LIST ? countElements(slotStart(slot)) : NaN;
}

export function byteLength(text: usize): f64 {
  return isText(text) ? f64(textLength(text)) : NaN;
}

export function positionInText(text: usize, part: usize): f64 {
  if (!isText(text) || !isNeedle(part)) return NaN;
  const found = find(textStart(text), textEnd(text), part);
  return found === NOT_FOUND ? 0 : countTo(text, found) + 1;
}

export function partOfText(site: usize, text: usize, start: f64, count: f64): usize {
  if (!isText(text) || !(abs(start) <= f64.MAX_SAFE_INTEGER && count >= 0)) return DECLINED;
  const first = trunc(start) + (start > -1 ? -1 : countTo(text, textEnd(text)));
  const from = skip(text, textStart(text), first);
  return asText(site, slotKind(text), from, skip(text, from, trunc(count) + min(first, 0)));
}

export function leftOfText(site: usize, text: usize, count: f64): usize {
  return partOfText(site, text, 1, count > -1 ? trunc(count) : max(lengthOfValue(text) + trunc(count), 0));
}

export function rightOfText(site: usize, text: usize, count: f64): usize {
  return partOfText(site, text, count >= 1 ? -count : 1 - trunc(count), abs(count) < 1 ? 0 : Infinity);
}

// @inline
function isAsciiSpace(c: i32): bool {
  return c === SPACE || u32(c - TAB) <= u32(CR - TAB);
}

/** Unicode's other spaces all start so. */
// @inline
function mayBeSpace(p: usize): bool {
  const lead = byteAt(p);
  return (
    lead === 0xc2 || lead === 0xe1 || lead === 0xe2 || lead === 0xef || (load<u32>(p) & 0xffffff) === IDEOGRAPHIC_SPACE
  );
}

export function trimText(site: usize, text: usize): usize {
  if (!isText(text)) return DECLINED;
  let start = textStart(text);
  let end = textEnd(text);
  while (start < end && isAsciiSpace(byteAt(start))) start++;
  while (start < end && isAsciiSpace(byteAt(end - 1))) end--;
  if (slotKind(text) !== ASCII_STRING && start < end) {
    let last = end - 1;
    while (isContinuation(last)) last--;
    if (mayBeSpace(start) || mayBeSpace(last)) return DECLINED;
  }
  return asText(site, slotKind(text), start, end);
}
