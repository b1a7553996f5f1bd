// What the text routines work on. A text is the slot of a string whose bytes are well-formed UTF-8 and stand for
// themselves. Its span counts a quote at each end, as a scanned string's does, though none need be there: so a plain
// string of the input is a text already, and a part of a text is one without a copy.
//
// A routine that gives a text takes a site: a slot and a buffer of its own, good until its next call. Every routine
// declines what is no text, giving DECLINED, NaN or UNDECIDED, and the function's plain form then runs.

import { BACKSLASH, QUOTE } from '../../core/ascii';
import { copy, reserve, setEnd } from '../buffer';
import { byteAt, firstLane } from '../bytes';
import { unescapeText } from '../json/escapes';
import { plainTextStops } from '../json/strings';
import {
  ASCII_STRING,
  BUFFER_END,
  BUFFER_START,
  ESCAPED_STRING,
  NUMBER,
  SLOT_BYTES,
  SLOT_NUMBER,
  UTF8_STRING,
} from '../layout';
import { fillSlot, slotKind, slotLength, slotStart } from '../slots';
import { appendNumber } from '../write/decimal';
import { escapeLetter } from './unicode';
import { isSurelyAscii, isWellFormed } from './well-formed';

/** It reads as a missing value, so the next routine declines too. */
export const DECLINED: usize = 0;
export const UNDECIDED = -1;
/** Each site keeps its buffer, so none may grow large. */
export const LONGEST_TEXT: usize = 1 << 20;

// @inline
export function isText(slot: usize): bool {
  return slotKind(slot) >= ASCII_STRING && slotLength(slot) <= LONGEST_TEXT;
}

// @inline
export function textStart(text: usize): usize {
  return slotStart(text) + 1;
}

// @inline
export function textLength(text: usize): usize {
  return slotLength(text) - 2;
}

// @inline
export function textEnd(text: usize): usize {
  return slotStart(text) + slotLength(text) - 1;
}

// @inline
export function asText(site: usize, kind: i32, start: usize, end: usize): usize {
  fillSlot(site, kind, start - 1, end + 1);
  return site;
}

// @inline
export function bufferOf(site: usize): usize {
  return site + SLOT_BYTES;
}

// @inline
export function emptiedBuffer(site: usize): usize {
  const buffer = bufferOf(site);
  setEnd(buffer, load<u32>(buffer, BUFFER_START));
  return buffer;
}

// @inline
export function bufferedText(site: usize, kind: i32): usize {
  return asText(site, kind, load<u32>(bufferOf(site), BUFFER_START), load<u32>(bufferOf(site), BUFFER_END));
}

/** The text of a scanned string or number. Any other value stays as it is. */
export function textOfSlot(site: usize, slot: usize): usize {
  const kind = slotKind(slot);
  if (kind === NUMBER)
    return appendNumber(emptiedBuffer(site), load<f64>(slot, SLOT_NUMBER))
      ? bufferedText(site, ASCII_STRING)
      : DECLINED;
  if (kind <= ASCII_STRING) return slot;
  if (!isText(slot)) return DECLINED;
  if (kind === UTF8_STRING) return isWellFormed(textStart(slot), textLength(slot)) ? slot : DECLINED;
  const start = reserve(emptiedBuffer(site), slotLength(slot));
  const end = unescapeText(start, textStart(slot), 0);
  const isValid = isSurelyAscii(start, end - start) || isWellFormed(start, end - start);
  return isValid ? asText(site, UTF8_STRING, start, end) : DECLINED;
}

/** Fills a slot with the text's JSON, spelt as JSON.stringify spells it and of the kind that a scan would give it. */
export function fillTextSlot(arena: usize, slot: usize, text: usize): bool {
  if (!isText(text)) return text !== DECLINED && slotKind(text) < ASCII_STRING && fillOtherSlot(arena, slot, text);
  const length = textLength(text);
  const from = textStart(text);
  const to = reserve(arena, length + 2);
  store<u8>(to, QUOTE);
  let kind = ASCII_STRING;
  for (let i: usize = 0; i < length; i += 16) {
    const block = v128.load(from + i);
    v128.store(to + i, block, 1);
    const count = min<usize>(length - i, 16);
    if (firstLane(plainTextStops(block)) >= count) continue;
    if (firstLane(lanesToEscape(block)) < count) return fillEscaped(arena, slot, text);
    kind = UTF8_STRING;
  }
  return closeString(arena, slot, kind, to, to + 1 + length);
}

/** `regexp_extract` may give null or an object, which is JSON already. */
function fillOtherSlot(arena: usize, slot: usize, value: usize): bool {
  const length = slotLength(value);
  const start = reserve(arena, length);
  setEnd(arena, copy(start, slotStart(value), length));
  fillSlot(slot, slotKind(value), start, start + length);
  return true;
}

// @inline
function lanesToEscape(block: v128): v128 {
  return v128.andnot(plainTextStops(block), i8x16.shr_s(block, 7));
}

function fillEscaped(arena: usize, slot: usize, text: usize): bool {
  const start = reserve(arena, 2 * textLength(text) + 2);
  store<u8>(start, QUOTE);
  let to = start + 1;
  for (let p = textStart(text), end = textEnd(text); p < end; ) {
    const block = v128.load(p);
    const count = min(firstLane(lanesToEscape(block)), end - p);
    v128.store(to, block);
    if (count === 16) {
      to += 16;
      p += 16;
      continue;
    }
    to += count;
    p += count;
    if (p === end) break;
    const letter = escapeLetter(byteAt(p++));
    if (!letter) return false;
    store<u16>(to, BACKSLASH | (letter << 8));
    to += 2;
  }
  return closeString(arena, slot, ESCAPED_STRING, start, to);
}

// @inline
function closeString(arena: usize, slot: usize, kind: i32, start: usize, quote: usize): bool {
  store<u8>(quote, QUOTE);
  setEnd(arena, quote + 1);
  fillSlot(slot, kind, start, quote + 1);
  return true;
}
