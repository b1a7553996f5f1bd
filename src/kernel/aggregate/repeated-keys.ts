// Finds the records of a batch whose keys are the very same slots, without reading the texts that those point to.

import { MIXER } from '../hash/row-table';
import { SLOT_NUMBER } from '../layout';
import { MAX_BATCH } from '../row-layout';
import { slotCount, slotFlags, slotOffset, wordAt } from '../rows/row';

const CACHE_BITS = 12;

/** By a hash of a key's slots, the number of the last record that was listed with it. */
const cache = memory.data(2 << CACHE_BITS, 16);
/** The listed records, and their indexes in the batch. */
export const FIRST_RECORDS = memory.data(MAX_BATCH << 2, 16);
export const FIRST_INDEXES = memory.data(MAX_BATCH << 2, 16);

// @inline
function differences(record: usize, other: usize, offset: usize): v128 {
  return v128.xor(v128.load(record + offset), v128.load(other + offset));
}

/** `others` is the number of keys before the last, which is never a pane. */
// @inline
function listWith(keys: usize, others: usize, records: usize, count: usize, numbers: usize): usize {
  const last = slotOffset(keys, others);
  let listed: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const record = wordAt(records, i);
    let hash = load<u64>(record + last) * MIXER;
    for (let k: usize = 0; k < others; k++) {
      const slot = record + slotOffset(keys, k);
      hash = (hash + (slotFlags(keys, k) ? load<u64>(slot, SLOT_NUMBER) >> 20 : load<u64>(slot))) * MIXER;
    }
    const cell = cache + (usize(hash >> (64 - CACHE_BITS)) << 1);
    // A cell may be left from an earlier batch, so what it names is checked in full.
    let number = usize(load<u16>(cell));
    const first = wordAt(FIRST_RECORDS, number);
    let differing = differences(record, select<usize>(first, record, number < listed), last);
    for (let k: usize = 0; k < others && number < listed; k++)
      differing = v128.or(differing, differences(record, first, slotOffset(keys, k)));
    if (i64x2.extract_lane(differing, 0) | i64x2.extract_lane(differing, 1) | i64(number >= listed)) {
      number = listed++;
      store<u32>(FIRST_RECORDS + (number << 2), record);
      store<u32>(FIRST_INDEXES + (number << 2), i);
      store<u16>(cell, number);
    }
    store<u32>(numbers + (i << 2), number);
  }
  return listed;
}

/** Lists a record for each key, though perhaps more than one, and gives their count. `numbers` gets each record's. */
export function listFirstRecords(keys: usize, records: usize, count: usize, numbers: usize): usize {
  // One key is common enough to deserve a copy without the inner loops.
  if (slotCount(keys) === 1) return listWith(keys, 0, records, count, numbers);
  return listWith(keys, slotCount(keys) - 1, records, count, numbers);
}
