import { parseJson } from '../core/json.js';
import { linesOf } from '../formats/lines/line-ends.js';
import { copyBytes } from '../scan/heap.js';
import { holdingProcess } from './holding.js';
import type { QueryOptions, QueryResult, Row } from './types.js';

/** Rows are parsed from what `run` writes, unless `directRows` has a shorter way to them. */
export function resultOf(
  { signal }: QueryOptions,
  run: () => AsyncGenerator<Uint8Array>,
  directRows?: () => AsyncIterable<Row[]>,
): QueryResult {
  const chunks = () => holdingProcess(run());
  const batches = directRows ?? (() => parsed(chunks()));
  return {
    async *[Symbol.asyncIterator]() {
      for await (const batch of batches()) {
        for (const row of batch) {
          yield row;
          signal?.throwIfAborted();
        }
      }
    },
    async *bytes() {
      for await (const chunk of chunks()) {
        const copy = Buffer.allocUnsafe(chunk.length);
        copyBytes(chunk, copy, 0);
        yield copy;
        signal?.throwIfAborted();
      }
    },
    async toArray() {
      const rows: Row[] = [];
      for await (const batch of batches()) for (const row of batch) rows.push(row);
      return rows;
    },
  };
}

async function* parsed(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Row[]> {
  // Every line that a run writes is an object.
  for await (const chunk of chunks) yield linesOf(chunk).map((line) => parseJson(line) as Row);
}
