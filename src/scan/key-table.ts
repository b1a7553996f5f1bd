import type { Value } from '../core/value.js';
import { BLOCK_END, BLOCK_ENTRIES, BLOCK_NEXT, KEY_LENGTH, KEY_TAG, KEY_TEXT } from '../kernel/layout.js';
import { ByteBuffer } from './byte-buffer.js';
import type { Heap } from './heap.js';
import type { SlotReader } from './slot-reader.js';

/** Keys by number. A key is a numeric tag and a run of bytes, usually a value's canonical JSON. */
export abstract class Keys {
  constructor(readonly heap: Heap) {}

  protected abstract entry(id: number): number;
  abstract release(): void;

  tag(id: number): number {
    return this.heap.doubles[(this.entry(id) + KEY_TAG) >> 3];
  }

  start(id: number): number {
    return this.entry(id) + KEY_TEXT;
  }

  /** The length of the key that starts at an address. */
  lengthAt(start: number): number {
    return this.heap.words[(start - KEY_TEXT + KEY_LENGTH) >> 2];
  }

  text(id: number): string {
    const start = this.start(id);
    return this.heap.bytes.utf8Slice(start, start + this.lengthAt(start));
  }
}

/** Numbers keys from 0, in order of first appearance. */
export class KeyTable extends Keys {
  readonly address: number;
  private scratch: ByteBuffer | undefined;

  constructor(heap: Heap) {
    super(heap);
    this.address = heap.kernel.newTable();
  }

  get count(): number {
    return this.heap.kernel.keyCount(this.address);
  }

  protected entry(id: number): number {
    return this.heap.kernel.keyEntry(this.address, id);
  }

  intern(tag: number, start: number, length: number): number {
    return this.heap.kernel.internKey(this.address, tag, start, length);
  }

  internFrom(tag: number, keys: Keys, id: number): number {
    const start = keys.start(id);
    return this.intern(tag, start, keys.lengthAt(start));
  }

  internSlot(tag: number, slot: number, reader: SlotReader): number {
    const id = this.heap.kernel.internSlot(this.address, tag, slot);
    return id >= 0 ? id : this.internValue(tag, reader.value(slot));
  }

  internValue(tag: number, value: Value): number {
    this.scratch ??= new ByteBuffer(this.heap);
    this.scratch.truncate(0);
    this.scratch.appendCanonical(value);
    return this.intern(tag, this.scratch.start, this.scratch.length);
  }

  /** The keys as bytes for another thread. */
  pack(): Uint8Array[] {
    const { heap } = this;
    const blocks: Uint8Array[] = [];
    for (let block = heap.kernel.firstBlock(this.address); block !== 0; block = heap.words[(block + BLOCK_NEXT) >> 2]) {
      blocks.push(heap.copyOut(block + BLOCK_ENTRIES, heap.words[(block + BLOCK_END) >> 2]));
    }
    return blocks;
  }

  release(): void {
    this.heap.kernel.releaseTable(this.address);
    this.scratch?.release();
  }
}

/** Another thread's keys, which can be read but not searched. */
export class UnpackedKeys extends Keys {
  private readonly blocks: number[] = [];
  private readonly entries: Int32Array;

  constructor(heap: Heap, packed: readonly Uint8Array[], count: number) {
    super(heap);
    this.entries = new Int32Array(count);
    let id = 0;
    for (const bytes of packed) {
      const block = heap.store(bytes);
      this.blocks.push(block);
      for (
        let entry = block;
        entry < block + bytes.length;
        entry += KEY_TEXT + ((this.lengthAt(entry + KEY_TEXT) + 7) & ~7)
      ) {
        this.entries[id++] = entry;
      }
    }
  }

  protected entry(id: number): number {
    return this.entries[id];
  }

  release(): void {
    for (const block of this.blocks) this.heap.kernel.release(block);
  }
}
