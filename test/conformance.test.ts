import { expect, it } from 'vitest';
import { QueryError } from '../src/index.js';
import { BYTE_PATHS, indexUse, OBJECT_PATHS, pathsFor } from './support/paths.js';
import { comparable } from './support/rows.js';
import { parseRows } from './support/run.js';
import { describeShared } from './support/shared.js';

// Mantis sorts "10" before "9". The language sorts strings that spell numbers by value, before other text.
const IDS_BY_THE_LANGUAGE = { 'order-by-13': [3, 7, 4, 5, 6, 8, 1, 2, 9] };

function expectedRows({ id, output }) {
  return IDS_BY_THE_LANGUAGE[id]?.map((rowId) => output.find((row) => row.id === rowId)) ?? output;
}

describeShared("Mantis's answers", 'conformance/cases.ndjson', (cases) => {
  indexUse.expectShares({ skipped: 0.05, fromColumns: 0.2, weighted: 0.01, fetched: 0.2 });

  it.each(cases)('$id gives the same rows down each path', async (sample) => {
    const paths = { ...BYTE_PATHS, ...(!sample.sources && OBJECT_PATHS) };
    for (const [path, outputOf] of pathsFor(cases.indexOf(sample), paths)) {
      try {
        const output = await outputOf(sample.sources ? { ...sample, input: undefined } : sample);
        const rows = path in BYTE_PATHS ? parseRows(output) : output;
        expect(comparable(rows, sample.ordered), `${path}: ${sample.query}`).toEqual(
          comparable(expectedRows(sample), sample.ordered),
        );
      } catch (error) {
        if (!(sample.mayRefuse && error instanceof QueryError)) throw error;
      }
    }
  });
});
