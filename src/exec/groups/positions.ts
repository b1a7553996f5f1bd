/** Positions are whole multiples of this, so that the events made from one line fit between it and the next. */
export const POSITION_STEP = 1 / 256;

const DIGIT_BITS = 11;
const RADIX = 1 << DIGIT_BITS;
const FEW = 256;

export function doubled(numbers: Float64Array): Float64Array {
  const larger = new Float64Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** The ids in the order of their positions, by a stable radix sort. May reuse `ids`. */
export function sortedBy(ids: Int32Array, positions: Float64Array): Int32Array {
  let greatest = 0;
  let isSorted = true;
  for (let i = 0; i < ids.length; i++) {
    const position = positions[ids[i]];
    if (position < greatest) isSorted = false;
    else greatest = position;
  }
  if (isSorted) return ids;
  if (ids.length < FEW) return ids.sort((a, b) => positions[a] - positions[b]);
  let order: Int32Array = ids;
  let spare: Int32Array = new Int32Array(ids.length);
  for (let unit = POSITION_STEP; unit <= greatest; unit *= RADIX) {
    distribute(order, spare, positions, 1 / unit);
    [order, spare] = [spare, order];
  }
  return order;
}

function distribute(ids: Int32Array, into: Int32Array, positions: Float64Array, scale: number): void {
  const starts = new Int32Array(RADIX + 1);
  const digits = new Uint16Array(ids.length);
  for (let i = 0; i < ids.length; i++) {
    digits[i] = (positions[ids[i]] * scale) & (RADIX - 1);
    starts[digits[i] + 1]++;
  }
  for (let digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
  for (let i = 0; i < ids.length; i++) into[starts[digits[i]]++] = ids[i];
}
