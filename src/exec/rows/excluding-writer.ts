import { type Exclusion, exclusionOfElement, exclusionOfKey } from '../../compile/exclusion.js';
import { CLOSE_LIST, CLOSE_OBJECT, COLON, COMMA, OPEN_LIST, OPEN_OBJECT } from '../../core/ascii.js';
import type { Path } from '../../core/path.js';
import { RECORD_KEY } from '../../kernel/layout.js';
import { identityOf } from '../../plan/expression.js';
import type { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Heap } from '../../scan/heap.js';
import { MemberScanner } from '../../scan/member-scanner.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { SlotReader } from '../../scan/slot-reader.js';

/** Starts a member of the open object with the key of a scanned one. */
export function appendKeyOf(member: number, out: ByteBuffer): void {
  const { heap } = out;
  heap.kernel.appendLabel(out.address, heap.startOf(member + RECORD_KEY), heap.lengthOf(member + RECORD_KEY));
  out.appendByte(COLON);
}

/** Copies values less the paths that `except` names inside them. */
export class ExcludingWriter {
  private readonly members: ObjectReader<ExcludingWriter | 'drop' | 'keep'>;
  private readonly elements: MemberScanner;
  private readonly inner = new Map<string, ExcludingWriter>();

  constructor(
    private readonly heap: Heap,
    private readonly reader: SlotReader,
    private readonly paths: readonly Path[],
  ) {
    this.members = new ObjectReader(heap, reader, (key) => this.writerFor(exclusionOfKey(paths, key)));
    this.elements = new MemberScanner(heap);
  }

  writerFor(exclusion: Exclusion): ExcludingWriter | 'drop' | 'keep' {
    if (typeof exclusion === 'string') return exclusion;
    const identity = identityOf(exclusion);
    const writer = this.inner.get(identity) ?? new ExcludingWriter(this.heap, this.reader, exclusion);
    this.inner.set(identity, writer);
    return writer;
  }

  write(slot: number, out: ByteBuffer): void {
    const bracket = this.elements.bracketOf(slot);
    if (bracket === OPEN_OBJECT) this.writeObject(slot, out);
    else if (bracket === OPEN_LIST) this.writeList(slot, out);
    else copyKept('keep', slot, out);
  }

  private writeObject(slot: number, out: ByteBuffer): void {
    const { members } = this;
    out.appendByte(OPEN_OBJECT);
    for (let i = 0, count = members.read(slot); i < count; i++) {
      const writer = members.notes[i];
      if (writer === 'drop') continue;
      appendKeyOf(members.records[i], out);
      copyKept(writer, members.records[i], out);
    }
    out.appendByte(CLOSE_OBJECT);
  }

  private writeList(slot: number, out: ByteBuffer): void {
    const { elements } = this;
    out.appendByte(OPEN_LIST);
    let written = 0;
    for (let i = 0, count = elements.all(slot); i < count; i++) {
      const writer = this.writerFor(exclusionOfElement(this.paths, i, count));
      if (writer === 'drop') continue;
      if (written++ > 0) out.appendByte(COMMA);
      copyKept(writer, elements.records + i * elements.recordBytes, out);
    }
    out.appendByte(CLOSE_LIST);
  }
}

export function copyKept(writer: ExcludingWriter | 'keep', slot: number, out: ByteBuffer): void {
  if (writer === 'keep') out.heap.kernel.appendValue(out.address, slot);
  else writer.write(slot, out);
}
