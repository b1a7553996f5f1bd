// Finding one text in another. UTF-8 matches only at the start of a character, so comparing bytes is enough.

import { byteAt, firstLane, lanesEqual, sameBytes } from '../bytes';
import { isText, textEnd, textLength, textStart, UNDECIDED } from './texts';

export const NOT_FOUND: usize = 0;
/** A search may compare this much at every place. */
const LONGEST_NEEDLE: usize = 256;

// @inline
export function isNeedle(slot: usize): bool {
  return isText(slot) && textLength(slot) <= LONGEST_NEEDLE;
}

/** Where the needle first lies between `p` and `end`. Its first and last bytes nominate sixteen places at a time. */
export function find(p: usize, end: usize, needle: usize): usize {
  const length = textLength(needle);
  if (length === 0) return p;
  const first = byteAt(textStart(needle));
  const last = byteAt(textEnd(needle) - 1);
  while (p + length <= end) {
    const lane = firstLane(v128.and(lanesEqual(v128.load(p), first), lanesEqual(v128.load(p + length - 1), last)));
    if (lane === 16) {
      p += 16;
      continue;
    }
    p += lane;
    if (length <= 2 || hasAt(p, needle)) return p + length <= end ? p : NOT_FOUND;
    p++;
  }
  return NOT_FOUND;
}

// @inline
function hasAt(p: usize, part: usize): bool {
  return sameBytes(p, textStart(part), textLength(part));
}

export function containsText(text: usize, part: usize): i32 {
  if (!isText(text) || !isNeedle(part)) return UNDECIDED;
  return i32(find(textStart(text), textEnd(text), part) !== NOT_FOUND);
}

export function startsWithText(text: usize, part: usize): i32 {
  if (!isText(text) || !isText(part)) return UNDECIDED;
  return i32(textLength(part) <= textLength(text) && hasAt(textStart(text), part));
}

export function endsWithText(text: usize, part: usize): i32 {
  if (!isText(text) || !isText(part)) return UNDECIDED;
  return i32(textLength(part) <= textLength(text) && hasAt(textEnd(text) - textLength(part), part));
}

// Each of these takes a list: the addresses of texts, and then 0.

export function containsAny(text: usize, list: usize): i32 {
  let found = 0;
  for (; !found && load<u32>(list); list += 4) found = containsText(text, load<u32>(list));
  return found;
}

export function equalsAny(text: usize, list: usize): i32 {
  if (!isText(text)) return UNDECIDED;
  for (; load<u32>(list); list += 4) {
    if (textLength(load<u32>(list)) === textLength(text) && hasAt(textStart(text), load<u32>(list))) return 1;
  }
  return 0;
}

/** Starts with the first text, ends with the last, and has the others between, in order. */
export function hasPieces(text: usize, list: usize): i32 {
  const starts = startsWithText(text, load<u32>(list));
  if (starts !== 1) return starts;
  let p = textStart(text) + textLength(load<u32>(list));
  for (list += 4; load<u32>(list, 4); list += 4) {
    const piece = load<u32>(list);
    if (!isNeedle(piece)) return UNDECIDED;
    p = find(p, textEnd(text), piece);
    if (p === NOT_FOUND) return 0;
    p += textLength(piece);
  }
  const suffix = load<u32>(list);
  return p + textLength(suffix) <= textEnd(text) ? endsWithText(text, suffix) : 0;
}
