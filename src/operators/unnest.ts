import { Arena } from '../batch/arena.js';
import type { Batch, Emit, Turn } from '../batch/batch.js';
import { Layout } from '../batch/layout.js';
import { Label } from '../batch/objects/label.js';
import { SlotWriter } from '../batch/slot-writer.js';
import { CLOSE_OBJECT, OPEN_LIST, OPEN_OBJECT } from '../core/ascii.js';
import { CURSOR_RECORDS, RECORD_KEY } from '../kernel/layout.js';
import type { Step } from '../plan/physical/pipeline.js';
import { MemberScanner } from '../scan/member-scanner.js';
import { ObjectReader } from '../scan/object-reader.js';
import { Carrier } from './carrier.js';
import type { Operator } from './operator.js';

/** Scans each element straight into a record of its own, beside the slots that its parent hands on. */
export class Unnest implements Operator {
  readonly layout: Layout;
  private readonly elements: MemberScanner;
  private readonly members: ObjectReader<undefined>;
  private readonly slots: SlotWriter;
  private readonly carrier: Carrier;
  private readonly list: number;
  private readonly arena: Arena;
  private readonly labels: readonly Label[];
  private readonly wraps: boolean;
  private filled = 0;

  constructor(input: Layout, { list, element, wraps, values }: Step & { kind: 'unnest' }) {
    const { heap, context, reader } = input;
    this.elements = new MemberScanner(heap);
    this.members = new ObjectReader(heap, reader, () => undefined);
    this.layout = new Layout(context, reader, { tree: this.elements, column: element });
    this.slots = new SlotWriter(input);
    this.list = this.slots.slotOf(list);
    this.carrier = new Carrier(this.slots, this.layout, values);
    this.slots.compile('unnest');
    this.arena = new Arena(heap);
    this.labels = ['key', 'value'].map((key) => new Label(heap, key));
    this.wraps = wraps;
  }

  private get free(): number {
    return this.layout.records + this.filled * this.layout.recordBytes;
  }

  push(batch: Batch, emit: Emit): boolean {
    const { words } = this.layout.heap;
    this.slots.fill(batch);
    for (let i = 0; i < batch.count; i++) {
      const parent = words[(batch.records >> 2) + i];
      const bracket = this.elements.bracketOf(parent + this.list);
      if (bracket === OPEN_LIST && !this.addElements(parent, batch.turn, emit)) return false;
      if (bracket === OPEN_OBJECT && !this.addMembers(parent, batch.turn, emit)) return false;
    }
    return this.filled === 0 || this.flush(batch.turn, emit);
  }

  private addElements(parent: number, turn: Turn, emit: Emit): boolean {
    const { elements, layout } = this;
    const { capacity, recordBytes } = layout;
    for (elements.open(parent + this.list); ; ) {
      const first = this.free;
      const count = elements.nextInto(first, capacity - this.filled);
      if (count === 0) return true;
      for (let record = first; this.wraps && record < first + count * recordBytes; record += recordBytes)
        if (elements.bracketOf(record) !== OPEN_OBJECT) this.wrap(0, record, record);
      this.carrier.copy(parent, first, count);
      this.filled += count;
      if (this.filled === capacity && !this.flush(turn, emit)) return false;
    }
  }

  private addMembers(parent: number, turn: Turn, emit: Emit): boolean {
    const { members } = this;
    for (let i = 0, count = members.read(parent + this.list); i < count; i++) {
      this.wrap(members.records[i] + RECORD_KEY, members.records[i], this.free);
      this.carrier.copy(parent, this.free, 1);
      if (++this.filled === this.layout.capacity && !this.flush(turn, emit)) return false;
    }
    return true;
  }

  /** Scans `{"key":...,"value":...}` into a record; without the key, if that is 0. */
  private wrap(key: number, value: number, record: number): void {
    const { arena, elements } = this;
    const { kernel } = arena.heap;
    const [keyLabel, valueLabel] = this.labels;
    const offset = arena.length;
    arena.appendByte(OPEN_OBJECT);
    if (key !== 0) kernel.appendMember(arena.address, keyLabel.address, keyLabel.length, key);
    kernel.appendMember(arena.address, valueLabel.address, valueLabel.length, value);
    arena.appendByte(CLOSE_OBJECT);
    elements.set(CURSOR_RECORDS, record);
    kernel.scanValue(elements.cursor, arena.start + offset);
  }

  private flush(turn: Turn, emit: Emit): boolean {
    const batch = this.layout.batchOf(this.layout.records, this.filled, turn);
    this.filled = 0;
    const wantsMore = emit(batch);
    this.arena.empty();
    return wantsMore;
  }
}
