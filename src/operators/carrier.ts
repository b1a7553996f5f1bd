import { slotList } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import type { SlotWriter } from '../batch/slot-writer.js';
import type { Expr } from '../plan/expression.js';

/** Copies values from an operator's input records to those that it makes. Only slots move; the text stays put. */
export class Carrier {
  readonly fromSlots: number;
  readonly toSlots: number;

  /** `slots` fills the input's records, and is for the caller to compile and run. */
  constructor(
    slots: SlotWriter,
    private readonly to: Layout,
    values: readonly Expr[],
  ) {
    const [from, onto] = [values.map((value) => slots.slotOf(value)), values.map((value) => to.addSlot(value))];
    this.fromSlots = slotList(to.heap, from);
    this.toSlots = slotList(to.heap, onto);
  }

  /** To each of `count` records that lie one after another. */
  copy(from: number, first: number, count: number): void {
    this.to.heap.kernel.spreadSlots(from, this.fromSlots, first, this.toSlots, count, this.to.recordBytes);
  }
}
