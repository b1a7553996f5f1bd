import type { CellsStage } from '../../plan/stages.js';
import { COMMA, LF, OPEN_OBJECT, QUOTE, TAB } from '../../scan/ascii.js';
import { CELL_CSV, CELL_RAW, CELL_TSV, MISSING } from '../../scan/layout.js';
import type { Locate } from '../../scan/locate.js';
import { MemberScanner } from '../../scan/member-scanner.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { Site, Work } from '../site.js';

const FORMATS = { raw: CELL_RAW, csv: CELL_CSV, tsv: CELL_TSV };

export function cellsWork(stage: CellsStage, { context: { heap }, access, outlet: out }: Site): Work {
  const format = FORMATS[stage.format];
  const separator = stage.format === 'csv' ? COMMA : TAB;
  const forTerminal = Number(stage.forTerminal);
  const writeCell = (slot: number, isLast: boolean) =>
    heap.kernel.appendCell(out.address, slot, format, forTerminal, isLast ? LF : separator);

  if (!stage.columns) {
    const members = new ObjectReader(heap, access.scanner.reader, () => undefined);
    return {
      accept(record) {
        const count = members.read(record);
        for (let i = 0; i < count; i++) writeCell(members.records[i], i === count - 1);
        if (count === 0) out.appendByte(LF);
      },
    };
  }

  const inside = new MemberScanner(heap);
  const hasOwnColumns = (slot: number) =>
    stage.flattens && inside.bracketOf(slot) === OPEN_OBJECT && inside.hasAny(slot);
  const firstPresent = (finders: Locate[]) => (record: number) => {
    for (const find of finders) {
      const slot = find(record);
      if (heap.kindAt(slot) !== MISSING && !hasOwnColumns(slot)) return slot;
    }
    return 0;
  };
  const columns = stage.columns.map((paths) =>
    firstPresent(paths.map((path) => access.locate({ kind: 'field', path }))),
  );
  const last = columns.length - 1;
  return {
    accept(record) {
      const before = out.length;
      for (let i = 0; i <= last; i++) writeCell(columns[i](record), i === last);
      // CSV readers skip a blank line, so a lone empty cell is quoted.
      if (last === 0 && format === CELL_CSV && out.length === before + 1) {
        out.truncate(before);
        out.appendBytes(Uint8Array.of(QUOTE, QUOTE, LF));
      }
    },
  };
}
