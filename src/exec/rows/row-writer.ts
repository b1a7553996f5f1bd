import type { Action } from '../../compile/compiler.js';
import { exclusionOfKey } from '../../compile/exclusion.js';
import { covers, layOut, type Part, type Spread } from '../../compile/layout.js';
import { memoByKey } from '../../core/memo.js';
import { keysOfStep } from '../../core/path.js';
import type { Field } from '../../plan/expression.js';
import { columnText } from '../../plan/print.js';
import type { Column } from '../../plan/stages.js';
import { CLOSE_OBJECT, COMMA, LF, OPEN_OBJECT, SPACE } from '../../scan/ascii.js';
import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import { MISSING, NULL } from '../../scan/layout.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { Site } from '../site.js';
import { Cell, COMPUTED, fillCell, isWrittenAsNull } from './cell-sources.js';
import { appendKeyOf, copyKept, ExcludingWriter } from './excluding-writer.js';
import { Label } from './label.js';

/** Writes some members of the open object. */
type WriteMembers = (record: number, out: ByteBuffer) => void;

/** Writes an event's columns as one JSON object. */
export class RowWriter {
  /** To be run on each event before it is written. */
  readonly actions: Action<number>[] = [];
  private readonly heap: Heap;
  private readonly cells: Cell[];
  private readonly isWholeEvent: boolean;
  /** The keys that each path column was last found under. */
  private readonly found: (readonly string[])[];
  private readonly writers = new Map<string, WriteMembers>();
  private readonly labelOf = memoByKey((key: string) => new Label(this.heap, key));
  private writeMembers: WriteMembers;

  constructor(
    private readonly columns: readonly Column[],
    private readonly site: Site,
  ) {
    this.heap = site.context.heap;
    const [first] = columns;
    this.isWholeEvent = columns.length === 1 && first.kind === 'star' && first.except.length === 0;
    this.cells = columns.map(() => new Cell());
    this.found = columns.map((column) => (column.kind === 'path' ? column.value.path.flatMap(keysOfStep) : []));
    columns.forEach((column, i) => {
      const isDotted = column.kind === 'path' && column.value.path.some((step) => step.kind === 'dotted');
      if (isDotted) this.actions.push({ note: columnText(column), args: [], run: this.dottedFiller(column.value, i) });
      else if ('value' in column) this.actions.push(fillCell(this.cells[i], column.value, site));
    });
    this.writeMembers = this.writerForFound();
  }

  writeLine(record: number, out: ByteBuffer): void {
    if (this.isWholeEvent) {
      this.heap.kernel.appendLine(out.address, record);
    } else {
      this.writeObject(record, out);
      out.appendByte(LF);
    }
  }

  writeObject(record: number, out: ByteBuffer): void {
    out.appendByte(OPEN_OBJECT);
    this.writeMembers(record, out);
    out.appendByte(CLOSE_OBJECT);
  }

  // A dotted name keeps the form that it was found in, so the layout changes whenever that does.
  private dottedFiller(field: Field, column: number): (record: number) => void {
    const find = this.site.access.locate(field);
    const { scanner } = this.site.access;
    const cell = this.cells[column];
    let lastOffset = -1;
    return (record) => {
      cell.slot = find(record);
      const offset = cell.slot - record;
      if (offset === lastOffset || this.heap.kindAt(cell.slot) === MISSING) return;
      // Within the record, each form has a slot of its own.
      lastOffset = offset > 0 && offset < scanner.recordBytes ? offset : -1;
      const keys: string[] = [];
      find(record, keys);
      const before = this.found[column];
      if (keys.length === before.length && keys.every((key, i) => key === before[i])) return;
      this.found[column] = keys;
      this.writeMembers = this.writerForFound();
    };
  }

  private writerForFound(): WriteMembers {
    const signature = JSON.stringify(this.found);
    const writer =
      this.writers.get(signature) ?? this.partsWriter(layOut(this.columns, (column) => this.found[column]));
    this.writers.set(signature, writer);
    return writer;
  }

  private partsWriter(parts: readonly Part[]): WriteMembers {
    const inPlace = new Set<Part>();
    const writers = parts.map((part, i): WriteMembers => {
      if (part.kind === 'spread') return this.spreadWriter(part.spread, parts, i, inPlace);
      const write = this.partWriter(part);
      if (!parts.slice(0, i).some((earlier) => earlier.kind === 'spread')) return write;
      return (record, out) => {
        if (inPlace.size === 0 || !inPlace.delete(part)) write(record, out);
      };
    });
    if (writers.length === 1) return writers[0];
    return (record, out) => {
      for (let i = 0; i < writers.length; i++) writers[i](record, out);
    };
  }

  private partWriter(part: Part & { kind: 'column' | 'object' }): WriteMembers {
    const label = this.labelOf(part.key);
    if (part.kind === 'column') return this.columnWriter(label, part.column);
    const writeInside = this.partsWriter(part.parts);
    return (record, out) => {
      const before = out.length;
      label.write(out);
      out.appendByte(OPEN_OBJECT);
      const opened = out.length;
      writeInside(record, out);
      if (out.length === opened) out.truncate(before);
      else out.appendByte(CLOSE_OBJECT);
    };
  }

  private columnWriter(label: Label, index: number): WriteMembers {
    const { heap } = this;
    const cell = this.cells[index];
    const column = this.columns[index];
    const keepsNull = column.kind === 'named' && column.keepsNull;
    const leastKind = keepsNull ? NULL : NULL + 1;
    return (_, out) => {
      if (cell.slot !== COMPUTED) {
        if (heap.kindAt(cell.slot) >= leastKind)
          heap.kernel.appendMember(out.address, label.address, label.length, cell.slot);
      } else if (keepsNull || !isWrittenAsNull(cell.value)) {
        label.write(out);
        out.appendJson(cell.value);
      }
    };
  }

  /** `*` or a prefix. A later column takes the place of the member with its name, and joins `inPlace`. */
  private spreadWriter(spread: Spread, parts: readonly Part[], place: number, inPlace: Set<Part>): WriteMembers {
    const { heap } = this;
    const { scanner } = this.site.access;
    const except = spread.kind === 'star' ? spread.except : [];
    const excluding = new ExcludingWriter(heap, scanner.reader, except);
    const leastKind = spread.kind === 'star' ? NULL : NULL + 1;
    const members = new ObjectReader(heap, scanner.reader, (key) => {
      const isEarlier = (part: Part) => (part.kind === 'spread' ? covers(part.spread, key) : part.key === key);
      if (!covers(spread, key) || parts.slice(0, place).some(isEarlier)) return 'drop';
      const later = parts.find((part) => part.kind !== 'spread' && part.key === key);
      if (!later || later.kind === 'spread') return excluding.writerFor(exclusionOfKey(except, key));
      const write = this.partWriter(later);
      return (record: number, out: ByteBuffer) => {
        inPlace.add(later);
        write(record, out);
      };
    });
    const writeEach: WriteMembers = (record, out) => {
      for (let i = 0, count = members.read(record); i < count; i++) {
        const note = members.notes[i];
        const member = members.records[i];
        if (typeof note === 'function') note(record, out);
        else if (note !== 'drop' && heap.kindAt(member) >= leastKind) {
          appendKeyOf(member, out);
          copyKept(note, member, out);
        }
      }
    };
    const isOnlySpread = this.columns.every((column) => column === spread || column.kind === 'named');
    if (spread.kind === 'prefix' || except.length > 0 || !isOnlySpread) return writeEach;
    const namesakes = parts.flatMap((part) => (part.kind === 'spread' ? [] : [scanner.offsetOf([part.key])]));
    return (record, out) => {
      if (namesakes.some((offset) => heap.kindAt(record + offset) !== MISSING)) writeEach(record, out);
      else appendMembersOf(record, out);
    };
  }
}

/** Adds all members of the object in a slot to the open object, as they are spelt. */
export function appendMembersOf(slot: number, out: ByteBuffer): void {
  const { heap } = out;
  const before = out.length;
  const isFirst = heap.bytes[out.end - 1] === OPEN_OBJECT;
  if (isFirst) out.end--;
  const brace = out.length;
  heap.kernel.appendValue(out.address, slot);
  let end = out.end - 1;
  while (heap.bytes[end - 1] <= SPACE) end--;
  out.end = end;
  if (out.length === brace + 1) out.truncate(before);
  else if (!isFirst) heap.bytes[out.start + brace] = COMMA;
}
