import type { Value } from '../core/value.js';
import { ByteBuffer } from './byte-buffer.js';
import type { Heap } from './heap.js';
import type { Keys, KeyTable } from './key-table.js';
import type { SlotReader } from './slot-reader.js';

/**
 * Keys that wait to be interned together. In a large table each lookup waits on memory, and a batch of them waits
 * only once.
 */
export class KeyQueue {
  /** Between `open` and `close`, takes the bytes of one key. */
  readonly buffer: ByteBuffer;
  count = 0;
  private readonly ids: ByteBuffer;
  private opened = 0;

  constructor(private readonly heap: Heap) {
    this.buffer = new ByteBuffer(heap);
    this.ids = new ByteBuffer(heap);
  }

  open(tag: number): void {
    this.opened = this.heap.kernel.openKey(this.buffer.address, tag);
  }

  close(): void {
    this.heap.kernel.closeKey(this.buffer.address, this.opened);
    this.count++;
  }

  addSlot(tag: number, slot: number, reader: SlotReader): void {
    if (this.heap.kernel.queueSlot(this.buffer.address, tag, slot)) this.count++;
    else this.addValue(tag, reader.value(slot));
  }

  addValue(tag: number, value: Value): void {
    this.open(tag);
    this.buffer.appendCanonical(value);
    this.close();
  }

  addFrom(tag: number, keys: Keys, id: number): void {
    const start = keys.start(id);
    this.heap.kernel.queueKey(this.buffer.address, tag, start, keys.lengthAt(start));
    this.count++;
  }

  /** Empties the queue into a table. Gives the place in `heap.words` of the keys' numbers, which last until the next call. */
  internInto(table: KeyTable): number {
    const ids = this.ids.reserve(4 * this.count);
    this.heap.kernel.internQueued(table.address, this.buffer.start, this.buffer.end, ids);
    this.buffer.truncate(0);
    this.count = 0;
    return ids >> 2;
  }

  release(): void {
    this.buffer.release();
    this.ids.release();
  }
}
