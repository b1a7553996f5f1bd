// Counts the repeats of a field with very many values, such as a user's number, across all the blocks that a thread
// reads. One block has too few repeats of those for classes to gain anything. A value's first event goes through the
// pipeline at once, which gives its group its place, and its repeats follow at the end as one weighted record.

import { SLOT_BYTES, SLOT_NUMBER } from '../../kernel/layout.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import type { BlockRows, Rows } from './block-rows.js';
import type { Column } from './column.js';

const MOST_DIGITS = 6;
const MOST_TEMPLATES = 64;
const COUNT_BYTES = 4;
/** A count must not overflow. */
const MOST_EVENTS = 2 ** 31 - 2 ** 26;

/** The counts of the values that have one template. */
interface Table {
  readonly address: number;
  readonly digits: number;
  /** The address of the template's head, which its text follows. */
  readonly template: number;
}

export class Tally {
  private readonly tables = new Map<string, Table>();
  private readonly byCode: ByteBuffer;
  private events = 0;

  /** `offset` is that of the field's slot. The tables take at most `room` bytes. */
  constructor(
    private readonly heap: Heap,
    private readonly offset: number,
    private room: number,
  ) {
    this.byCode = new ByteBuffer(heap);
  }

  /** Takes the events whose value has come before out of `rows`, and gives how many those were. */
  takeRepeats(rows: Rows, column: Column): number {
    const { heap } = this;
    this.events += rows.count;
    if (!column.hasDecimalTemplates || column.radix > MOST_TEMPLATES || this.events > MOST_EVENTS) return 0;
    const byCode = this.byCode.reserve(4 * column.radix);
    for (let code = 0; code < column.radix; code++) {
      const address = this.tableFor(column.slots + code * SLOT_BYTES)?.address ?? 0;
      heap.words[(byCode >> 2) + code] = address;
    }
    const before = rows.count;
    rows.count = heap.kernel.tallyRows(column.address, rows.list, rows.count, byCode);
    return before - rows.count;
  }

  private tableFor(slot: number): Table | undefined {
    const { heap, tables } = this;
    // A stored template follows its head. That of a missing value is the zeros at the start of memory.
    const start = Math.max(0, heap.startOf(slot) - 4);
    const stored = heap.bytes.subarray(start, start + 4 + heap.lengthOf(slot));
    const name = stored.toString('latin1');
    const digits = heap.words[(slot + SLOT_NUMBER) >> 2];
    const size = COUNT_BYTES * 10 ** digits;
    const known = tables.get(name);
    if (known) return known;
    if (digits > MOST_DIGITS || size > this.room || tables.size === MOST_TEMPLATES) return undefined;
    this.room -= size;
    const table = { address: heap.kernel.allocateZeroed(size), digits, template: heap.store(stored) };
    tables.set(name, table);
    return table;
  }

  /** Gives the repeats so far as batches of weighted records. */
  giveRepeats(rows: BlockRows, visit: (first: number, end: number) => void): void {
    const { kernel } = this.heap;
    for (const { address, digits, template } of this.tables.values())
      rows.eachWeightedBatch(10 ** digits, visit, (from, count, first, step, arena) =>
        kernel.readTally(address, from, count, template, digits, first, step, this.offset, arena),
      );
  }
}
