import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';

/** The `"key":` that starts a member, ready in the kernel's memory. */
export class Label {
  readonly address: number;
  readonly length: number;

  constructor(
    private readonly heap: Heap,
    key: string,
  ) {
    const bytes = Buffer.from(`${JSON.stringify(key)}:`);
    this.address = heap.store(bytes);
    this.length = bytes.length;
  }

  /** Writes a comma first, unless this is the open object's first member. */
  write(out: ByteBuffer): void {
    this.heap.kernel.appendLabel(out.address, this.address, this.length);
  }
}
