// Sorts a block's events into classes by their dictionary codes. The events of a class have the same values in the
// columns that were combined, so one of them can stand for all. Events are given as a list of their numbers.

import { wordAt } from '../rows/row';
import { codeAt } from './decode';

/** Lists the events, of `total`, that a rising list lacks. Gives their number. */
export function listOtherRows(to: usize, total: usize, rows: usize, count: usize): usize {
  let listed: usize = 0;
  for (let row: usize = 0, i: usize = 0; row < total; row++) {
    const isListed = usize(i < count && wordAt(rows, i) === row);
    store<u32>(to + (listed << 2), row);
    i += isListed;
    listed += 1 - isListed;
  }
  return listed;
}

/** Makes each event's code one more digit of its class, in base `radix`. A radix of 0 starts the classes anew. */
export function combineCodes(classes: usize, rows: usize, count: usize, codes: usize, radix: u32): void {
  // A rising list that ends with its own length lists every event up to there.
  if (wordAt(rows, count - 1) === count - 1) {
    const radixes = i32x4.splat(radix);
    for (let i: usize = 0; i < count; i += 4) {
      const at = classes + (i << 2);
      v128.store(at, i32x4.add(i32x4.mul(v128.load(at), radixes), v128.load16x4_u(codes + (i << 1))));
    }
  } else
    for (let i: usize = 0; i < count; i++)
      store<u32>(classes + (i << 2), wordAt(classes, i) * radix + codeAt(codes, wordAt(rows, i)));
}

/**
 * Counts each class's events in `sizes`, a table of zeros. Lists the classes in `found` and their first events in
 * `firsts`, in the order of those. Gives how many classes there are.
 */
export function countClasses(
  classes: usize,
  rows: usize,
  count: usize,
  sizes: usize,
  found: usize,
  firsts: usize,
): usize {
  let listed: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const own = wordAt(classes, i);
    const size = wordAt(sizes, own);
    store<u32>(sizes + (own << 2), size + 1);
    if (size) continue;
    store<u32>(found + (listed << 2), own);
    store<u32>(firsts + (listed++ << 2), wordAt(rows, i));
  }
  return listed;
}

/** Keeps, in place, the events whose class has a size other than 0. Gives their number. */
export function keepClasses(classes: usize, rows: usize, count: usize, sizes: usize): usize {
  let kept: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    store<u32>(rows + (kept << 2), wordAt(rows, i));
    kept += usize(wordAt(sizes, wordAt(classes, i)) !== 0);
  }
  return kept;
}

/** Replaces each listed class by its size, which leaves `sizes` all zeros again. */
export function takeClassSizes(found: usize, count: usize, sizes: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const size = sizes + (wordAt(found, i) << 2);
    store<u32>(found + (i << 2), load<u32>(size));
    store<u32>(size, 0);
  }
}
