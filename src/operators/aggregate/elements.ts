import { Stamp, type Turn } from '../../batch/batch.js';
import type { SlotWriter } from '../../batch/slot-writer.js';
import { SLOT_BYTES } from '../../kernel/layout.js';
import type { Heap } from '../../scan/heap.js';
import type { Arguments, Groups } from './groups.js';

const CAPACITY = 256;
const RECORD_BYTES = 2 * SLOT_BYTES;

/** The slots of an element's record. */
export const ELEMENT_ARGUMENTS: Arguments = [0, SLOT_BYTES];

/** A batch of the values that one accumulator gets, where a row gives several: the elements of `[*]`, or saved ones. */
export class Elements {
  private readonly first: number;
  private readonly records: number;
  /** Each element's group. */
  private readonly rows: number;
  private readonly stamp: Stamp;
  private stampAddress = 0;
  private count = 0;

  /** `slots` holds the values' text. */
  constructor(
    private readonly heap: Heap,
    private readonly accumulator: number,
    readonly slots: SlotWriter,
  ) {
    this.first = heap.kernel.allocateZeroed(CAPACITY * RECORD_BYTES);
    this.records = heap.storeWords(Array.from({ length: CAPACITY }, (_, i) => this.first + i * RECORD_BYTES));
    this.rows = heap.kernel.allocate(4 * CAPACITY);
    this.stamp = new Stamp(heap, false);
  }

  /** The record to fill before the next `add`. */
  get free(): number {
    return this.first + this.count * RECORD_BYTES;
  }

  /** No other accumulator may be given values until `flush`. */
  start(turn: Turn): void {
    this.stampAddress = this.stamp.during(turn);
  }

  add(groups: Groups, row: number): void {
    this.heap.words[(this.rows >> 2) + this.count] = row;
    if (++this.count === CAPACITY) this.flush(groups);
  }

  flush(groups: Groups): void {
    this.heap.kernel.aimElements(this.rows, this.count, this.stampAddress);
    this.heap.kernel.addBatch(groups.address, this.accumulator, this.records, this.count);
    this.count = 0;
    this.slots.empty();
    groups.staging.empty();
  }
}
