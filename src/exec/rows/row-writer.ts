import type { Action } from '../../compile/compiler.js';
import { exclusionOfKey } from '../../compile/exclusion.js';
import { covers, layOut, type Part, type Spread } from '../../compile/layout.js';
import { CLOSE_OBJECT, COMMA, LF, OPEN_OBJECT, SPACE } from '../../core/ascii.js';
import { memoByKey } from '../../core/memo.js';
import { keysOfStep } from '../../core/path.js';
import { MISSING, NULL } from '../../kernel/layout.js';
import type { Field } from '../../plan/expression.js';
import { exprText } from '../../plan/print.js';
import type { Column } from '../../plan/stages.js';
import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { Site } from '../site.js';
import { Cell, cellFor } from './cell-sources.js';
import { appendKeyOf, copyKept, ExcludingWriter } from './excluding-writer.js';
import { Label } from './label.js';
import { type Member, MemberProgram } from './member-program.js';

/** Writes some members of the open object. */
type WriteMembers = (record: number, out: ByteBuffer) => void;

/** Writes all members of a row, between a first byte and up to two last ones. */
type WriteRow = Pick<MemberProgram, 'write'>;

const LINE_END = CLOSE_OBJECT | (LF << 8);

/** Writes an event's columns as one JSON object. */
export class RowWriter {
  /** To be run on each event before it is written. */
  readonly actions: Action<number>[] = [];
  private readonly heap: Heap;
  private readonly cells: Cell[] = [];
  private readonly isWholeEvent: boolean;
  /** The keys that each path column was last found under. */
  private readonly found: (readonly string[])[];
  private readonly writers = new Map<string, WriteRow>();
  private readonly labelOf = memoByKey((key: string) => new Label(this.heap, key));
  private row: WriteRow;

  constructor(
    private readonly columns: readonly Column[],
    private readonly site: Site,
    /** Whether null fields are written too, as they are when the row stands in for its event. */
    private readonly keepsNulls = false,
  ) {
    this.heap = site.context.heap;
    const [first] = columns;
    this.isWholeEvent = columns.length === 1 && first.kind === 'star' && first.except.length === 0;
    this.found = columns.map((column) => (column.kind === 'path' ? column.value.path.flatMap(keysOfStep) : []));
    columns.forEach((column, i) => {
      const isDotted = column.kind === 'path' && column.value.path.some((step) => step.kind === 'dotted');
      if (!('value' in column)) return;
      const { cell, fill } = isDotted ? this.dottedCell(column.value, i) : cellFor(column.value, site);
      this.cells[i] = cell;
      if (fill) this.actions.push(fill);
    });
    this.row = this.writerForFound();
  }

  writeLine(record: number, out: ByteBuffer): void {
    if (this.isWholeEvent) this.heap.kernel.appendLine(out.address, record);
    else this.row.write(record, out, OPEN_OBJECT, LINE_END);
  }

  writeObject(record: number, out: ByteBuffer): void {
    this.row.write(record, out, OPEN_OBJECT, CLOSE_OBJECT);
  }

  // A dotted name keeps the form that it was found in, so the layout changes whenever that does.
  private dottedCell(field: Field, column: number): ReturnType<typeof cellFor> {
    const find = this.site.access.locate(field);
    const { scanner } = this.site.access;
    const cell = new Cell(this.heap);
    let lastOffset = -1;
    const run = (record: number) => {
      const slot = find(record);
      const offset = slot - record;
      cell.pointAt(slot);
      if (offset === lastOffset || this.heap.kindAt(slot) === MISSING) return;
      // Within the record, each form has a slot of its own.
      lastOffset = offset > 0 && offset < scanner.recordBytes ? offset : -1;
      const keys: string[] = [];
      find(record, keys);
      const before = this.found[column];
      if (keys.length === before.length && keys.every((key, i) => key === before[i])) return;
      this.found[column] = keys;
      this.row = this.writerForFound();
    };
    return { cell, fill: { note: exprText(field), args: [], run } };
  }

  private writerForFound(): WriteRow {
    const signature = JSON.stringify(this.found);
    const writer =
      this.writers.get(signature) ?? this.partsWriter(layOut(this.columns, (column) => this.found[column]));
    this.writers.set(signature, writer);
    return writer;
  }

  private partsWriter(parts: readonly Part[]): WriteRow {
    const spreadAt = parts.findIndex((part) => part.kind === 'spread');
    const leading = this.programOf(spreadAt < 0 ? parts : parts.slice(0, spreadAt));
    if (spreadAt < 0) return leading;
    const inPlace = new Set<Part>();
    const later = parts.slice(spreadAt).map((part, i): WriteMembers => {
      if (part.kind === 'spread') return this.spreadWriter(part.spread, parts, spreadAt + i, inPlace);
      const program = this.programOf([part]);
      return (record, out) => {
        if (inPlace.size === 0 || !inPlace.delete(part)) program.write(record, out, 0, 0);
      };
    });
    const nothing = this.programOf([]);
    return {
      write(record, out, prefix, suffix) {
        leading.write(record, out, prefix, 0);
        for (const writeMembers of later) writeMembers(record, out);
        nothing.write(record, out, 0, suffix);
      },
    };
  }

  private programOf(parts: readonly Part[]): MemberProgram {
    return new MemberProgram(this.heap, this.membersOf(parts));
  }

  private membersOf(parts: readonly Part[]): Member[] {
    return parts.flatMap((part): Member[] => {
      if (part.kind === 'spread') return [];
      const label = this.labelOf(part.key);
      if (part.kind === 'object') return [{ label, members: this.membersOf(part.parts) }];
      const column = this.columns[part.column];
      return [
        {
          label,
          cell: this.cells[part.column],
          leastKind: this.keepsNulls || (column.kind === 'named' && column.keepsNull) ? NULL : NULL + 1,
        },
      ];
    });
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
      const program = this.programOf([later]);
      return (record: number, out: ByteBuffer) => {
        inPlace.add(later);
        program.write(record, out, 0, 0);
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
