// Holds one column of the current block in the kernel's memory, where kernel/columns/decode.ts unpacks it.

import type { StoredBlock } from '../../input/stored-blocks.js';
import {
  COLUMN_CODE_BYTES,
  COLUMN_DIGIT_KIND,
  DECIMAL_DIGITS,
  READER_BYTES,
  READER_CODES,
  READER_SLOTS,
} from '../../kernel/columns/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';

export class Column {
  readonly address: number;
  readonly stored: ByteBuffer;
  /** It was last read for this block. Its codes are ready, but its values are unpacked only on demand. */
  block: StoredBlock | undefined;
  hasValues = false;
  hasTemplates = false;
  /** Its numbers need no text, for those who opened it last. */
  isUnspelt = false;
  radix = 0;

  constructor(private readonly heap: Heap) {
    this.address = heap.kernel.allocateZeroed(READER_BYTES);
    this.stored = new ByteBuffer(heap, this.address);
  }

  get codes(): number {
    return this.heap.words[(this.address + READER_CODES) >> 2];
  }

  get slots(): number {
    return this.heap.words[(this.address + READER_SLOTS) >> 2];
  }

  get hasDecimalTemplates(): boolean {
    return this.hasTemplates && this.heap.view.getInt32(this.stored.start + COLUMN_DIGIT_KIND, true) === DECIMAL_DIGITS;
  }

  get isConstant(): boolean {
    return this.heap.view.getInt32(this.stored.start + COLUMN_CODE_BYTES, true) === 0;
  }
}
