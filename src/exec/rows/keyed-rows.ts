// Rows that carry their keys for `distinct` and `order by`; layout.ts gives the form.

import { ROW_DISTINCT_LENGTH, ROW_HEADER_BYTES, ROW_ORDER_LENGTH, ROW_TEXT_LENGTH } from '../../kernel/layout.js';
import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';

export function partLength(heap: Heap, row: number, part: number): number {
  return heap.view.getInt32(row + part, true);
}

export function textStart(heap: Heap, row: number): number {
  return row + ROW_HEADER_BYTES + partLength(heap, row, ROW_DISTINCT_LENGTH) + partLength(heap, row, ROW_ORDER_LENGTH);
}

export function rowEnd(heap: Heap, row: number): number {
  return textStart(heap, row) + partLength(heap, row, ROW_TEXT_LENGTH);
}

/** Sorts a buffer's rows in place and keeps the first `most`. Gives the offset of the last row kept. */
export function keepFirst(rows: ByteBuffer, count: number, most: number, spare: ByteBuffer): number {
  const { kernel } = rows.heap;
  const kept = Math.min(count, most);
  const sorted = kernel.sortRows(rows.start, count);
  spare.truncate(0);
  kernel.appendRows(spare.address, sorted, kept - 1, 0);
  const last = spare.length;
  kernel.appendRows(spare.address, sorted + 4 * (kept - 1), 1, 0);
  kernel.release(sorted);
  rows.truncate(0);
  rows.appendRange(spare.start, spare.end);
  return last;
}
