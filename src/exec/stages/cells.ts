import { LF, QUOTE } from '../../core/ascii.js';
import { CELL_CSV, CELL_RAW, CELL_TSV, MISSING } from '../../kernel/layout.js';
import type { CellsStage } from '../../plan/stages.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { fixedOffset, locator } from '../../scan/locate.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { Site, Work } from '../site.js';

const FORMATS = { raw: CELL_RAW, csv: CELL_CSV, tsv: CELL_TSV };

export function cellsWork(stage: CellsStage, { context: { heap }, access: { scanner }, outlet: out }: Site): Work {
  const format = FORMATS[stage.format];
  const table = new ByteBuffer(heap);
  const writeRow = (columns: number, count: number, record: number) => {
    const before = out.length;
    heap.kernel.appendCells(
      out.address,
      columns,
      count,
      record,
      format,
      Number(stage.forTerminal),
      Number(stage.flattens),
    );
    if (count === 0) out.appendByte(LF);
    // CSV readers skip a blank line, so a lone empty cell is quoted.
    if (count !== 1 || format !== CELL_CSV || out.length > before + 1) return;
    out.truncate(before);
    out.appendBytes(Uint8Array.of(QUOTE, QUOTE, LF));
  };

  if (!stage.columns) {
    const members = new ObjectReader(heap, scanner.reader, () => undefined);
    return {
      accept(record) {
        const count = members.read(record);
        const columns = table.reserve(4 * count);
        for (let i = 0; i < count; i++) heap.words[(columns >> 2) + i] = -members.records[i];
        writeRow(columns, count, record);
      },
    };
  }

  const { length } = stage.columns;
  const columns = table.reserve(4 * length);
  const sought = stage.columns.flatMap((paths, i) => {
    const word = (columns >> 2) + i;
    const offset = paths.length === 1 ? fixedOffset(scanner, paths[0]) : undefined;
    heap.words[word] = offset ?? 0;
    return offset === undefined ? [{ word, finders: paths.map((path) => locator(scanner, path)) }] : [];
  });
  return {
    accept(record) {
      for (const { word, finders } of sought) {
        let slot = 0;
        for (const find of finders) {
          slot = find(record);
          if (heap.kindAt(slot) !== MISSING && !(stage.flattens && heap.kernel.hasMembers(slot))) break;
        }
        heap.words[word] = -slot;
      }
      writeRow(columns, length, record);
    },
  };
}
