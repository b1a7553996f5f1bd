// Cutting a text at separators, and putting texts together.

import { COLON, SLASH } from '../../core/ascii';
import { append } from '../buffer';
import { byteAt, firstLane, lanesEqual } from '../bytes';
import { slotKind } from '../slots';
import { find, isNeedle, NOT_FOUND } from './search';
import {
  asText,
  bufferedText,
  bufferOf,
  DECLINED,
  emptiedBuffer,
  isText,
  textEnd,
  textLength,
  textStart,
} from './texts';

const QUESTION_MARK = 0x3f;
const HASH = 0x23;
/** `http` and `://`, as the bytes of a word. */
const HTTP = 0x70747468;
const SCHEME_END = COLON | (SLASH << 8) | (SLASH << 16);
const LOWER_S = 0x73;

// @inline
function canSplit(text: usize, separator: usize): bool {
  return isText(text) && isNeedle(separator) && textLength(separator) > 0;
}

/** The piece at an index from 0, or from -1 at the end. Declines if there is none. */
export function splitElement(site: usize, text: usize, separator: usize, index: f64): usize {
  if (!canSplit(text, separator)) return DECLINED;
  const end = textEnd(text);
  const step = textLength(separator);
  let p = textStart(text);
  if (index < 0) {
    index++;
    for (let q = find(p, end, separator); q !== NOT_FOUND; q = find(q + step, end, separator)) index++;
  }
  for (; index >= 0; index--) {
    const next = find(p, end, separator);
    if (index === 0) return asText(site, slotKind(text), p, next === NOT_FOUND ? end : next);
    if (next === NOT_FOUND) break;
    p = next + step;
  }
  return DECLINED;
}

export function splitPart(site: usize, text: usize, separator: usize, place: f64): usize {
  if (!canSplit(text, separator) || !(abs(place) >= 1)) return DECLINED;
  const piece = splitElement(site, text, separator, trunc(place) - f64(place > 0));
  return piece || asText(site, slotKind(text), textStart(text), textStart(text));
}

export function replaceText(site: usize, text: usize, old: usize, replacement: usize): usize {
  if (!canSplit(text, old) || !isNeedle(replacement)) return DECLINED;
  const buffer = emptiedBuffer(site);
  const end = textEnd(text);
  let p = textStart(text);
  for (let next = find(p, end, old); next !== NOT_FOUND; next = find(p, end, old)) {
    append(buffer, p, next - p);
    append(buffer, textStart(replacement), textLength(replacement));
    p = next + textLength(old);
  }
  append(buffer, p, end - p);
  return bufferedText(site, max(slotKind(text), slotKind(replacement)));
}

/** Given its own result as `head`, it adds to it in place. */
export function concatTexts(site: usize, head: usize, tail: usize): usize {
  if (!isText(head) || !isText(tail)) return DECLINED;
  if (head !== site) append(emptiedBuffer(site), textStart(head), textLength(head));
  append(bufferOf(site), textStart(tail), textLength(tail));
  return bufferedText(site, max(slotKind(head), slotKind(tail)));
}

/** The first `?`, `#` or `also`, or `end`. */
function urlPartEnd(p: usize, end: usize, also: i32): usize {
  for (; p < end; p += 16) {
    const block = v128.load(p);
    const lane = firstLane(
      v128.or(v128.or(lanesEqual(block, QUESTION_MARK), lanesEqual(block, HASH)), lanesEqual(block, also)),
    );
    if (lane < 16) return min(p + lane, end);
  }
  return end;
}

/** Of a request's target, or an HTTP URL that has a path. */
export function urlPath(site: usize, text: usize): usize {
  if (!isText(text)) return DECLINED;
  const end = textEnd(text);
  let p = textStart(text);
  if (load<u32>(p) === HTTP) {
    p += 4 + usize(byteAt(p + 4) === LOWER_S);
    if ((load<u32>(p) & 0xffffff) !== SCHEME_END) return DECLINED;
    p = urlPartEnd(p + 3, end, SLASH);
  }
  return p < end && byteAt(p) === SLASH ? asText(site, slotKind(text), p, urlPartEnd(p, end, HASH)) : DECLINED;
}
