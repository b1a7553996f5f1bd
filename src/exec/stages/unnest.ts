import { CLOSE_OBJECT, LF, OPEN_OBJECT } from '../../core/ascii.js';
import type { Value } from '../../core/value.js';
import { RECORD_KEY, SLOT_BYTES } from '../../kernel/layout.js';
import type { UnnestStage } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Locate } from '../../scan/locate.js';
import { MemberScanner } from '../../scan/member-scanner.js';
import { ObjectReader } from '../../scan/object-reader.js';
import { pointSlotAt, slotFinder } from '../rows/cell-sources.js';
import { Label } from '../rows/label.js';
import { appendMembersOf, RowWriter } from '../rows/row-writer.js';
import type { Site, Work } from '../site.js';

/** Writes a computed list out, so that it can be scanned like one from the input. */
function computedFinder(evaluate: (record: number) => Value, { context: { heap } }: Site): Locate {
  const text = new ByteBuffer(heap);
  const slot = heap.kernel.allocate(SLOT_BYTES);
  return (record) => {
    const value = evaluate(record);
    if (typeof value !== 'object' || value === null) return 0;
    text.truncate(0);
    text.appendJson(value);
    pointSlotAt(slot, text);
    return slot;
  };
}

export function unnestWork({ list, alias, parent }: UnnestStage, site: Site): Work {
  const { outlet: out, compiler, access } = site;
  const { heap } = site.context;
  const { kernel } = heap;
  const findList = slotFinder(list, site) ?? computedFinder(compiler.value('unnest', list), site);
  const parentWriter = new RowWriter(parent, site);
  const prepareParent = compiler.actions('unnest parent', parentWriter.actions);
  const opening = new ByteBuffer(heap);
  const elements = new MemberScanner(heap);
  const entries = new ObjectReader(heap, access.scanner.reader, () => undefined);
  const [aliasLabel, keyLabel, valueLabel] = [alias ?? '', 'key', 'value'].map((key) => new Label(heap, key));
  const appendAs = (label: Label, slot: number) => kernel.appendMember(out.address, label.address, label.length, slot);

  const writeElement = (element: number) => {
    if (alias !== undefined) appendAs(aliasLabel, element);
    else if (elements.bracketOf(element) === OPEN_OBJECT) appendMembersOf(element, out);
    else appendAs(valueLabel, element);
  };
  const writeEntry = (member: number) => {
    if (alias !== undefined) {
      aliasLabel.write(out);
      out.appendByte(OPEN_OBJECT);
    }
    appendAs(keyLabel, member + RECORD_KEY);
    appendAs(valueLabel, member);
    if (alias !== undefined) out.appendByte(CLOSE_OBJECT);
  };
  const writeEvent = (write: (slot: number) => void, slot: number) => {
    out.appendRange(opening.start, opening.end);
    write(slot);
    out.appendByte(CLOSE_OBJECT);
    out.appendByte(LF);
    if (out.isFull) out.flush();
  };

  return {
    accept(record) {
      const slot = findList(record);
      const bracket = elements.bracketOf(slot);
      if (bracket === 0) return;
      prepareParent(record);
      opening.truncate(0);
      parentWriter.writeObject(record, opening);
      opening.end--;
      if (bracket === OPEN_OBJECT) {
        for (let i = 0, count = entries.read(slot); i < count; i++) writeEvent(writeEntry, entries.records[i]);
        return;
      }
      elements.open(slot);
      for (let count = elements.nextBatch(); count > 0; count = elements.nextBatch()) {
        for (let i = 0; i < count; i++) writeEvent(writeElement, elements.records + i * elements.recordBytes);
      }
    },
  };
}
