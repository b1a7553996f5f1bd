// Counts a field's numbers in bins of three significant digits. The bins are fixed, so threads' histograms add up.

import { allocateZeroed } from '../memory';
import { BIN_BYTES, BINS_A_DECADE, DECADES, IS_IN_LIST } from './layout';
import { Field } from './tree';

const LEAST_EXPONENT = -9;
// biome-ignore format: a table
const POWERS = memory.data<f64>([
  1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12,
  1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
]);

const MOST_WAITING = 256;
const WAITING_BYTES = 16;

/** The numbers that are yet to be counted, each with its bin and the count in it. */
const waiting = memory.data(MOST_WAITING * WAITING_BYTES, 8);
let waitingBytes: usize = 0;

// @inline
function binOf(field: Field, number: f64): usize {
  const size = abs(number);
  // 1233 / 4096 is the logarithm of 2, so this is the number's decade or the one before it.
  const guess = (((i32(reinterpret<u64>(size) >> 52) - 1023) * 1233) >> 12) - LEAST_EXPONENT;
  let decade = max(0, min(DECADES - 2, guess));
  decade += i32(size >= load<f64>(POWERS + (decade << 3), 8));
  const digits = i32(min<f64>(999, max<f64>(100, (size * 100) / load<f64>(POWERS + (decade << 3)))));
  if (!field.decades) field.decades = allocateZeroed(DECADES << 3);
  const place = field.decades + ((decade + select<i32>(DECADES, 0, number < 0)) << 2);
  if (!load<u32>(place)) store<u32>(place, newDecade());
  return load<u32>(place) + (digits - 100) * BIN_BYTES;
}

function newDecade(): usize {
  const bins = allocateZeroed(BINS_A_DECADE * BIN_BYTES);
  for (let i = 0; i < BINS_A_DECADE; i++) {
    store<f64>(bins + i * BIN_BYTES, Infinity, 16);
    store<f64>(bins + i * BIN_BYTES, -Infinity, 24);
  }
  return bins;
}

/** The bins are seldom in the cache, and a tight loop lets the processor fetch many at once. */
export function flushNumbers(): void {
  for (let entry = waiting; entry < waiting + waitingBytes; entry += WAITING_BYTES) {
    const bin = load<u32>(entry, 8);
    const count = load<u32>(entry, 12);
    store<f64>(count, load<f64>(count) + 1);
    store<f64>(bin, min(load<f64>(bin, 16), load<f64>(entry)), 16);
    store<f64>(bin, max(load<f64>(bin, 24), load<f64>(entry)), 24);
  }
  waitingBytes = 0;
}

/** An event counts once, so of the numbers in its lists only the greatest is kept. */
// @inline
export function addToHistogram(field: Field, number: f64, side: usize, event: u64): void {
  if (field.flags & IS_IN_LIST && field.lastNumberEvent === event) {
    if (number <= field.lastNumber) return;
    store<f64>(field.lastBin + (side << 3), load<f64>(field.lastBin + (side << 3)) - 1);
  } else {
    field.rises += f64(number > field.lastNumber);
    field.falls += f64(number < field.lastNumber);
  }
  const bin = binOf(field, number);
  const entry = waiting + waitingBytes;
  store<f64>(entry, number);
  store<u32>(entry, bin, 8);
  store<u32>(entry, bin + (side << 3), 12);
  waitingBytes += WAITING_BYTES;
  if (waitingBytes === MOST_WAITING * WAITING_BYTES) flushNumbers();
  field.lastNumber = number;
  field.lastNumberEvent = event;
  field.lastBin = bin;
}
