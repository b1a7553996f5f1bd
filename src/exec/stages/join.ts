import { Compiler } from '../../compile/compiler.js';
import { scopeOver } from '../../compile/scope.js';
import { CLOSE_OBJECT, LF, OPEN_OBJECT } from '../../core/ascii.js';
import { detached, isNull, type Value } from '../../core/value.js';
import { SLOT_BYTES } from '../../kernel/layout.js';
import type { Column, JoinStage } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import { LineScanner } from '../../scan/line-scanner.js';
import { ObjectReader } from '../../scan/object-reader.js';
import { pointSlotAt } from '../rows/cell-sources.js';
import { appendKeyOf } from '../rows/excluding-writer.js';
import { appendMembersOf, RowWriter } from '../rows/row-writer.js';
import type { Site, Work } from '../site.js';
import { SlotAccess } from '../slot-access.js';
import { JoinIndex } from './join-index.js';

/** An event that is kept for the other side: a block with a slot, then the text that the slot points to. */
interface Held {
  slot: number;
  readonly key: Value;
  readonly order: number;
  readonly time: number;
}

/** One side of a join: how its events are read, and those that are kept. */
class Side {
  readonly index = new JoinIndex<Held>();
  readonly keyOf: (record: number) => Value;
  private readonly heap: Heap;
  private readonly writer: RowWriter;
  private readonly prepare: (record: number) => void;
  private readonly text: ByteBuffer;
  private readonly slot: number;
  private byAge: Held[] = [];
  private oldest = 0;
  private arrivals = 0;
  count = 0;

  constructor(stage: JoinStage, columns: readonly Column[], site: Site) {
    this.heap = site.context.heap;
    this.keyOf = site.compiler.value('join key', stage.on);
    this.writer = new RowWriter(columns, site);
    this.prepare = site.compiler.actions('join columns', this.writer.actions);
    this.text = new ByteBuffer(this.heap);
    this.slot = this.heap.kernel.allocate(SLOT_BYTES);
  }

  /** The slot of the event's wanted columns, until the next call. */
  project(record: number): number {
    this.prepare(record);
    this.text.truncate(0);
    this.writer.writeObject(record, this.text);
    pointSlotAt(this.slot, this.text);
    return this.slot;
  }

  hold(record: number, key: Value, time: number): Held {
    const { heap, text } = this;
    this.project(record);
    const slot = heap.kernel.allocate(SLOT_BYTES + text.length);
    heap.kernel.move(slot + SLOT_BYTES, text.start, text.length);
    heap.words[slot >> 2] = heap.words[this.slot >> 2];
    heap.words[(slot >> 2) + 1] = slot + SLOT_BYTES;
    const held = { slot, key: detached(key), order: this.arrivals++, time };
    this.index.add(held.key, held);
    this.byAge.push(held);
    this.count++;
    return held;
  }

  drop(held: Held): void {
    if (held.slot === 0) return;
    this.index.remove(held.key, held);
    this.heap.kernel.release(held.slot);
    held.slot = 0;
    this.count--;
  }

  forgetBefore(time: number): void {
    while (this.oldest < this.byAge.length && this.byAge[this.oldest].time < time) this.drop(this.byAge[this.oldest++]);
    if (2 * this.oldest > this.byAge.length) [this.byAge, this.oldest] = [this.byAge.slice(this.oldest), 0];
  }
}

export class JoinWork implements Work {
  /** How many events of the right side repeated an earlier one's key. */
  repeatedKeys = 0;
  private readonly left: Side;
  private readonly right: Side;
  private readonly rightScanner: LineScanner;
  private readonly isLookup: boolean;
  private rightIsOpen: boolean;
  /** For `select *`, which must not show a key twice. */
  private readonly members: { readonly left: ObjectReader<string>; readonly right: ObjectReader<string> } | undefined;

  constructor(
    readonly stage: JoinStage,
    private readonly site: Site,
  ) {
    const { context } = site;
    const { heap } = context;
    this.rightScanner = new LineScanner(heap);
    const access = new SlotAccess(this.rightScanner, context, () => context.source);
    this.left = new Side(stage, stage.left, site);
    this.right = new Side(stage, stage.right, {
      ...site,
      access,
      compiler: new Compiler(scopeOver(access, context), context.backend),
    });
    const keyReader = () => new ObjectReader(heap, site.access.scanner.reader, (key) => key);
    this.members = stage.left.some((column) => column.kind === 'star')
      ? { left: keyReader(), right: keyReader() }
      : undefined;
    const lookup = context.settings.lookups.get(stage.source);
    this.isLookup = lookup !== undefined;
    this.rightIsOpen = !lookup;
    if (lookup) this.addRight(lookup);
  }

  readonly accept = (record: number): void => {
    const key = this.left.keyOf(record);
    if (isNull(key)) return;
    const same = this.right.index.same(key)?.[0];
    const alike = this.right.index.alike(key)?.[0];
    const match = same && alike && alike.order < same.order ? alike : (same ?? alike);
    if (match) this.write(this.left.project(record), match.slot);
    else if (this.rightIsOpen) this.left.hold(record, key, this.site.context.time);
  };

  /** Takes lines of the right side. */
  addRight(lines: Uint8Array): void {
    const { heap } = this.site.context;
    const scanner = this.rightScanner;
    const start = heap.store(lines);
    heap.bytes[start + lines.length] = 0;
    const events = (first: number, end: number) => {
      for (let record = first; record < end; record += scanner.recordBytes) this.acceptRight(record);
    };
    scanner.scan(start, start + lines.length, { events, badLine() {}, stopped: false });
    heap.kernel.release(start);
  }

  private acceptRight(record: number): void {
    const { left, right } = this;
    const key = right.keyOf(record);
    if (isNull(key)) return;
    const isRepeat = right.index.same(key) !== undefined;
    if (isRepeat || right.index.alike(key)) this.repeatedKeys++;
    if (isRepeat && this.isLookup) return;
    const held = right.hold(record, key, this.site.context.time);
    if (left.count === 0) return;
    const waiting = [...(left.index.same(key) ?? []), ...(left.index.alike(key) ?? [])].sort(
      (a, b) => a.order - b.order,
    );
    for (const event of waiting) {
      this.write(event.slot, held.slot);
      left.drop(event);
    }
  }

  endRight(): void {
    this.rightIsOpen = false;
    this.left.forgetBefore(Infinity);
  }

  /** Whether some left event could still meet its right one. */
  get isWaiting(): boolean {
    return this.left.count > 0;
  }

  expire(): void {
    if (this.isLookup) return;
    const cutoff = this.site.context.time - this.stage.withinMs;
    this.left.forgetBefore(cutoff);
    this.right.forgetBefore(cutoff);
  }

  private write(left: number, right: number): void {
    const { outlet: out } = this.site;
    const { members } = this;
    out.appendByte(OPEN_OBJECT);
    // Of duplicate keys the last wins, so the left event's do.
    if (!members) appendMembersOf(right, out);
    appendMembersOf(left, out);
    if (members) {
      members.left.read(left);
      for (let i = 0, count = members.right.read(right); i < count; i++) {
        if (members.left.has(members.right.notes[i])) continue;
        appendKeyOf(members.right.records[i], out);
        out.heap.kernel.appendValue(out.address, members.right.records[i]);
      }
    }
    out.appendByte(CLOSE_OBJECT);
    out.appendByte(LF);
    if (out.isFull) out.flush();
  }
}
