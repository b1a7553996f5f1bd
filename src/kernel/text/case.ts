import { LAST_ASCII, LOWER_A, LOWER_CASE_BIT } from '../../core/ascii';
import { reserve } from '../buffer';
import { byteAt, firstLane } from '../bytes';
import { slotKind } from '../slots';
import { changedCase } from './host';
import { asText, DECLINED, emptiedBuffer, isText, textEnd, textLength, textStart } from './texts';

const LETTERS = 26;
const CACHE_BITS = 12;
/** For each case, pairs of words: a character's UTF-8, and what the host said it becomes. */
const cache = memory.data(16 << CACHE_BITS, 8);

export function lowerText(site: usize, text: usize): usize {
  return inCase(site, text, false);
}

export function upperText(site: usize, text: usize): usize {
  return inCase(site, text, true);
}

function inCase(site: usize, text: usize, toUpper: bool): usize {
  if (!isText(text)) return DECLINED;
  const firstLetter = i8x16.splat(i8(toUpper ? LOWER_A : LOWER_A - LOWER_CASE_BIT));
  const start = reserve(emptiedBuffer(site), 2 * textLength(text));
  const end = textEnd(text);
  let to = start;
  for (let p = textStart(text); p < end; ) {
    const lead = byteAt(p);
    if (lead <= LAST_ASCII) {
      const block = v128.load(p);
      const letters = i8x16.lt_u(i8x16.sub(block, firstLetter), i8x16.splat(i8(LETTERS)));
      v128.store(to, v128.xor(block, v128.and(letters, i8x16.splat(i8(LOWER_CASE_BIT)))));
      const count = min(firstLane(i8x16.shr_s(block, 7)), end - p);
      p += count;
      to += count;
      continue;
    }
    const width = clz(~(lead << 24));
    const changed = changedCharacter(load<u32>(p) & (u32.MAX_VALUE >> u32(32 - 8 * width)), toUpper);
    if (!changed) return DECLINED;
    store<u32>(to, changed);
    to += 4 - (clz(changed) >> 3);
    p += width;
  }
  return asText(site, slotKind(text), start, to);
}

// @inline
function changedCharacter(word: u32, toUpper: bool): u32 {
  const entry = cache + ((((word * 0x9e3779b1) >> (32 - CACHE_BITS)) * 2 + u32(toUpper)) << 3);
  if (load<u32>(entry) !== word) {
    store<u32>(entry, word);
    store<u32>(entry, changedCase(word, toUpper), 4);
  }
  return load<u32>(entry, 4);
}
