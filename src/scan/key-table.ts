import { KEY_LENGTH, KEY_TEXT } from '../kernel/layout.js';
import { ByteBuffer } from './byte-buffer.js';
import type { Heap } from './heap.js';
import type { SlotReader } from './slot-reader.js';

/** Numbers keys from 0, in order of first appearance. A key is a numeric tag and a run of bytes. */
export class KeyTable {
  readonly address: number;
  private scratch: ByteBuffer | undefined;

  constructor(private readonly heap: Heap) {
    this.address = heap.kernel.newTable();
  }

  text(id: number): string {
    const entry = this.heap.kernel.keyEntry(this.address, id);
    const start = entry + KEY_TEXT;
    return this.heap.bytes.utf8Slice(start, start + this.heap.words[(entry + KEY_LENGTH) >> 2]);
  }

  intern(tag: number, start: number, length: number): number {
    return this.heap.kernel.internKey(this.address, tag, start, length);
  }

  /** By the value's canonical JSON. */
  internSlot(tag: number, slot: number, reader: SlotReader): number {
    const id = this.heap.kernel.internSlot(this.address, tag, slot);
    if (id >= 0) return id;
    this.scratch ??= new ByteBuffer(this.heap);
    this.scratch.truncate(0);
    this.scratch.appendCanonical(reader.value(slot));
    return this.intern(tag, this.scratch.start, this.scratch.length);
  }

  release(): void {
    this.heap.kernel.releaseTable(this.address);
    this.scratch?.release();
  }
}
