import { LF, TAB } from '../core/ascii.js';
import { checkColumnCount } from '../core/columns.js';
import type { ByteBuffer } from '../scan/byte-buffer.js';
import type { Heap } from '../scan/heap.js';
import { ObjectReader } from '../scan/object-reader.js';
import type { SlotReader } from '../scan/slot-reader.js';
import type { TableTimes } from './table-times.js';

const quoted = (key: string) => JSON.stringify(key).slice(1, -1);

/**
 * Takes a row apart for a table or chart. It writes one line, in which each column's name and each value is followed
 * by a tab: `{"a":{"b":1},"c":"x"}` gives `a.b`, `1`, `c` and `"x"`. Both keep JSON's escapes, so neither holds a tab.
 */
export class TableRowWriter {
  /** One for each depth, since an object's members are still needed while those of a member are read. */
  private readonly readers: ObjectReader<string>[] = [];
  private readonly unflattened: readonly string[];
  private cellCount = 0;

  /** An object whose dotted name is among `unflattened` stays one cell. */
  constructor(
    private readonly heap: Heap,
    private readonly reader: SlotReader,
    unflattened: readonly string[] = [],
    private readonly times?: TableTimes,
  ) {
    this.unflattened = unflattened.map(quoted);
  }

  write(row: number, out: ByteBuffer): void {
    this.cellCount = 0;
    this.times?.startRow(row);
    this.writeMembers(row, '', 0, out);
    out.appendByte(LF);
  }

  private writeMembers(object: number, prefix: string, depth: number, out: ByteBuffer): void {
    const { heap } = this;
    this.readers[depth] ??= new ObjectReader(heap, this.reader, quoted);
    const members = this.readers[depth];
    for (let i = 0, count = members.read(object); i < count; i++) {
      const slot = members.records[i];
      const name = prefix + members.notes[i];
      if (heap.kernel.hasMembers(slot) && !this.unflattened.includes(name)) {
        this.writeMembers(slot, `${name}.`, depth + 1, out);
        continue;
      }
      checkColumnCount(++this.cellCount);
      out.appendText(name);
      out.appendByte(TAB);
      const time = this.times?.textOf(slot, name);
      if (time) out.appendJson(time);
      else heap.kernel.appendCompact(out.address, slot);
      out.appendByte(TAB);
    }
  }
}
