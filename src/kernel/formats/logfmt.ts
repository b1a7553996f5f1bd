// Reads a logfmt line, such as `level=info msg="saved"`. One pass writes its JSON and fills its slots. Each key is
// guessed from the one before it (logfmt-keys.ts), and a line with a bare or quoted key goes to logfmt-loose.ts.

import {
  CLOSE_OBJECT,
  COLON,
  COMMA,
  LOWER_F,
  LOWER_N,
  LOWER_T,
  MINUS,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
} from '../../core/ascii';
import { byteAt, copyBlocks, differsFromPadded, firstLane, isDigit, isLineEnd, lanesEqual } from '../bytes';
import { Cursor } from '../json/cursor';
import { plainTextStops } from '../json/strings';
import { ASCII_STRING, SLOT_START } from '../layout';
import { fillSlot } from '../slots';
import { bareNumberEnd, decodedEnd, endEvent, slotOfKey } from './decoded';
import { Key, keyLength, rememberKey, startOfKeys, startsWithKey, unknownKey } from './logfmt-keys';
import { fewestPairs, readLooseLogfmt } from './logfmt-loose';
import { afterValue, endsValue, isGap, wordEnd, writeQuoted, writeString, writeTyped } from './logfmt-values';

/** Returns the end of the line at `p`, or 0 if it is not logfmt, and then the record may be half filled. */
export function readLogfmt(cursor: Cursor, p: usize, record: usize): usize {
  let key = startOfKeys(cursor.root);
  if (!startsWithKey(p)) return 0;
  const line = p;
  const first = decodedEnd(cursor);
  let to = first;
  let pairs = 0;
  while (true) {
    const guess = changetype<Key>(key.next);
    let length: usize;
    let slot: usize;
    store<u16>(to, COMMA | (QUOTE << 8));
    if (differsFromPadded(p, guess.text)) {
      length = keyLength(p);
      if (!length) return readLooseLogfmt(cursor, line, record);
      key = rememberKey(key, p, length);
      slot = key.slotOffset ? record + key.slotOffset : 0;
      if (changetype<usize>(key) === unknownKey) slot = slotOfKey(cursor, record, p, length);
      copyBlocks(to + 2, p, length);
    } else {
      key = guess;
      // Two fields to a load: each load costs a bounds check.
      const lengthAndSlot = load<u64>(changetype<usize>(key), offsetof<Key>('length'));
      length = usize(lengthAndSlot);
      slot = lengthAndSlot >> 32 ? record + usize(lengthAndSlot >> 32) : 0;
      v128.store(to, key.text, 2);
    }
    to += length + 4;
    store<u16>(to - 2, QUOTE | (COLON << 8));
    p += length + 1;

    const c = byteAt(p);
    let end: usize = isDigit(c) ? bareNumberEnd(p, slot) : 0;
    if (end && endsValue(byteAt(end))) {
      if (slot) store<u32>(slot, to, SLOT_START);
      copyBlocks(to, p, end - p);
      to += end - p;
    } else if (c === QUOTE) {
      length = copyPlain(to + 1, p + 1, QUOTE);
      end = p + length + 2;
      if (byteAt(end - 1) === QUOTE) to = closeString(to, length, slot);
      else {
        to = writeQuoted(to, p + 1, slot);
        if (!to) return 0;
        end = afterValue;
      }
    } else {
      length = copyPlain(to + 1, p, SPACE);
      end = p + length;
      if (!endsValue(byteAt(end))) {
        end = wordEnd(p);
        if (!end) return 0;
        to = writeString(to, p, end, slot);
      } else if (c === MINUS || c === LOWER_T || c === LOWER_F || c === LOWER_N)
        to = writeTyped(to, p, length, slot) || closeString(to, length, slot);
      else to = closeString(to, length, slot);
    }
    pairs++;
    p = end + 1;
    const pair = i32(load<u16>(end));
    if ((pair & 0xff) === SPACE && pair >> 8 > SPACE) continue;
    for (p = end; isGap(byteAt(p)); ) p++;
    if (isLineEnd(byteAt(p))) break;
    if (p === end) return 0;
  }
  if (pairs < fewestPairs(cursor)) return 0;
  store<u8>(first, OPEN_OBJECT);
  store<u8>(to, CLOSE_OBJECT);
  return endEvent(cursor, record, first, to + 1) ? p : 0;
}

/** Copies the ASCII that needs no escape, up to `last`, and gives its length. */
// @inline
function copyPlain(to: usize, p: usize, last: i32): usize {
  let length: usize = 0;
  while (true) {
    const block = v128.load(p + length);
    v128.store(to + length, block);
    const lane = firstLane(v128.or(plainTextStops(block), lanesEqual(block, last)));
    if (lane < 16) return length + lane;
    length += 16;
  }
}

// @inline
function closeString(to: usize, length: usize, slot: usize): usize {
  store<u8>(to, QUOTE);
  store<u8>(to + length, QUOTE, 1);
  if (slot) fillSlot(slot, ASCII_STRING, to, to + length + 2);
  return to + length + 2;
}
