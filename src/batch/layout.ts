import { Compiler } from '../compile/compiler.js';
import { type Evaluate, scopeOver, type Test } from '../compile/scope.js';
import { formsOf, keyPath } from '../core/path.js';
import { RECORD_WEIGHT } from '../kernel/layout.js';
import { MAX_BATCH } from '../kernel/row-layout.js';
import { inside } from '../plan/catalog.js';
import { type ColumnId, type Expr, type Field, identityOf, type Origin } from '../plan/expression.js';
import { exprText } from '../plan/print.js';
import type { Heap } from '../scan/heap.js';
import { fixedOffset, insideLocator, type KeyedSlots, type Locate, locator } from '../scan/locate.js';
import { PathTree } from '../scan/path-tree.js';
import { SlotReader } from '../scan/slot-reader.js';
import { type Batch, slotList, type TaskInfo } from './batch.js';
import type { Context } from './context.js';
import { SlotAccess } from './slot-access.js';

/** A batch of records that an operator makes should stay in a core's own cache. */
const BATCH_BYTES = 64 * 1024;
/** Each batch costs a few calls for each column, so a batch of wide records has a least size, even if it outgrows the cache. */
const FEWEST_RECORDS = 64;
const WIDE_BATCH_BYTES = 256 * 1024;

/**
 * Describes records that a scanner fills from JSON, such as an event or an unnested element. Any path in it can get a
 * slot.
 */
export interface Scanned {
  readonly tree: PathTree;
  /** The column that holds the scanned value, or undefined if that value is the event. */
  readonly column?: ColumnId;
  origin?(name: Origin): Evaluate<number>;
  readonly isUntyped?: Test<number>;
}

function nameOf(expr: Expr): string {
  return identityOf(expr.kind === 'field' ? [expr.column, expr.variable, expr.path] : expr);
}

/**
 * Where each value lies in the records that one operator makes. The operators after it add slots for what they work
 * out, until the first batch is made.
 */
export class Layout {
  readonly heap: Heap;
  readonly access: SlotAccess;
  readonly compiler: Compiler<number>;
  /** How many batches have been made. */
  batches = 0;
  /** Whether each record of the batch at hand stands for several equal events. */
  isWeighted = false;
  /** Whether the batch at hand comes from an index, where equal values of a dictionary are one text in memory. */
  sharesTexts = false;
  private readonly tree: PathTree;
  private readonly offsets = new Map<string, number>();
  private readonly aliases = new Map<ColumnId, Field>();
  private batch: Batch | undefined;

  /** If these records point into the same bytes as their input's records, pass the input's `reader`. */
  constructor(
    readonly context: Context,
    readonly reader = new SlotReader(context.heap),
    private readonly scanned?: Scanned,
    private readonly mostRecords = MAX_BATCH,
  ) {
    this.heap = context.heap;
    this.tree = scanned?.tree ?? new PathTree(context.heap);
    this.access = new SlotAccess(this);
    this.compiler = new Compiler(scopeOver(this.access, context), context.backend);
  }

  /** The slots of the event's paths, or undefined if the records are not scanned events. */
  get eventSlots(): KeyedSlots | undefined {
    return this.scanned?.column === undefined ? this.scanned?.tree : undefined;
  }

  get recordBytes(): number {
    return this.tree.recordBytes;
  }

  /**
   * Adds a slot and returns its offset. Given `value`, later readers of that expression use the slot, so the caller
   * must fill it.
   */
  addSlot(value?: Expr): number {
    const offset = this.tree.addSlot();
    if (value) this.name(value, offset);
    return offset;
  }

  /** Adds a slot for each value, and returns the address of their `slotList`. */
  addSlotList(values: readonly (Expr | undefined)[]): number {
    const offsets = values.map((value) => this.addSlot(value));
    return slotList(this.heap, offsets);
  }

  /** Whatever is compiled from now on reads the value from that slot. */
  name(value: Expr, offset: number): void {
    this.offsets.set(nameOf(value), offset);
  }

  /** Makes a column another name for a field, or for a slot. */
  define(column: ColumnId, as: Field | number): void {
    if (typeof as === 'number') this.offsets.set(nameOf({ kind: 'field', path: [], column }), as);
    else this.aliases.set(column, as);
  }

  private resolved(field: Field): Field {
    const alias = field.column === undefined ? undefined : this.aliases.get(field.column);
    return alias ? this.resolved(inside(alias, field.path)) : field;
  }

  /**
   * Returns the slots from which a field can be read, if the records have one for each form: `a.b` may be nested or one
   * key.
   */
  private slotsOf(field: Field): KeyedSlots | undefined {
    const { forms } = formsOf(field.path);
    if (this.scanned && this.scanned.column === field.column)
      return forms.every(({ keys }) => this.tree.canFind(keys)) ? this.tree : undefined;
    const offsetOf = (keys: readonly string[]) => this.offsets.get(nameOf({ ...field, path: keyPath(...keys) })) ?? -1;
    return forms.every(({ keys }) => offsetOf(keys) >= 0) ? { heap: this.heap, offsetOf } : undefined;
  }

  /** The offset of the slot that already holds a value, if one does. */
  offsetOf(expr: Expr): number | undefined {
    const known = this.offsets.get(nameOf(expr));
    if (known !== undefined || expr.kind !== 'field' || expr.variable !== undefined) return known;
    const field = this.resolved(expr);
    const slots = this.slotsOf(field);
    return slots && fixedOffset(slots, field.path);
  }

  locate(given: Field): Locate {
    const field = this.resolved(given);
    const slots = this.slotsOf(field);
    if (slots) return locator(slots, field.path);
    for (let length = field.path.length - 1; length >= 0; length--) {
      const outer = { ...field, path: field.path.slice(0, length) };
      if (!this.slotsOf(outer)) continue;
      const [find, findInside] = [this.locate(outer), insideLocator(this.heap, field.path.slice(length))];
      return (record, keysFound) => findInside(find(record, keysFound), keysFound);
    }
    throw new TypeError(`${exprText(given)} was not carried to where it is read`);
  }

  untypedTest(field: Field): Test<number> | undefined {
    return this.resolved(field).column === undefined ? this.scanned?.isUntyped : undefined;
  }

  origin(name: Origin): Evaluate<number> {
    if (this.scanned?.origin) return this.scanned.origin(name);
    const offset = this.offsetOf({ kind: 'origin', name });
    if (offset === undefined) throw new TypeError(`${name}() was not carried to where it is read`);
    return (record) => this.reader.value(record + offset);
  }

  /** The address of the first of `capacity` records, which the layout owns and the maker of a batch fills. */
  get records(): number {
    this.allocate();
    return this.tree.records;
  }

  /** Allocates the records. No slot can be added after this. */
  allocate(): void {
    const { tree } = this;
    if (tree.capacity > 0) return;
    const bytes = Math.min(Math.max(BATCH_BYTES, FEWEST_RECORDS * tree.recordBytes), WIDE_BATCH_BYTES);
    tree.allocateRecords(Math.min(this.mostRecords, Math.ceil(bytes / tree.recordBytes)));
  }

  get capacity(): number {
    return this.records && this.tree.capacity;
  }

  /** How many events a record stands for. */
  weightOf(record: number): number {
    return this.isWeighted ? this.heap.words[(record + RECORD_WEIGHT) >> 2] : 1;
  }

  /** How many events a batch stands for. */
  eventsIn({ records, count }: Batch): number {
    if (!this.isWeighted) return count;
    let events = 0;
    for (let i = 0; i < count; i++) events += this.weightOf(this.heap.words[(records >> 2) + i]);
    return events;
  }

  /** Returns a batch of `count` adjacent records. The next call reuses the batch. */
  batchOf(first: number, count: number, task: TaskInfo): Batch {
    this.batch ??= { records: this.heap.kernel.allocate(4 * this.mostRecords), count, task };
    const { batch, recordBytes } = this;
    const { words } = this.heap;
    for (let i = 0, at = batch.records >> 2; i < count; i++) words[at + i] = first + i * recordBytes;
    batch.count = count;
    batch.task = task;
    this.batches++;
    return batch;
  }
}
