import type { Heap } from '../../scan/heap.js';
import { PADDING_BYTES } from '../rewriter.js';

/** A JSON value stops at its end, or at its first fault. */
export interface Extent {
  readonly isValid: boolean;
  readonly stop: number;
}

/** Of the value at `start` in the text at `address`, which zeros must follow. */
export function extentAt(heap: Heap, address: number, start: number): Extent {
  const result = heap.kernel.documentEnd(address + start);
  return { isValid: result > 0, stop: Math.abs(result) - address };
}

/** Lets `read` measure values in bytes that are not in the heap. */
export function withExtents<T>(heap: Heap, bytes: Buffer, read: (valueAt: (start: number) => Extent) => T): T {
  const address = heap.store(bytes);
  heap.bytes.fill(0, address + bytes.length, address + bytes.length + PADDING_BYTES);
  const result = read((start) => extentAt(heap, address, start));
  heap.kernel.release(address);
  return result;
}
