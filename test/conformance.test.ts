import { expect, it } from 'vitest';
import { parseJson } from '../src/core/json.js';
import { QueryError, queryEvents } from '../src/index.js';
import { comparable } from './support/rows.js';
import { asFile, asStream, run, TINY } from './support/run.js';
import { describeShared } from './support/shared.js';

function inputsOf({ input, sources }, wrap) {
  if (!sources) return [wrap(input), {}];
  return [[], { sources: new Map(Object.entries(sources).map(([name, text]) => [name, asFile(text)])) }];
}

async function onBytes(sample, wrap, options) {
  const [input, sources] = inputsOf(sample, wrap);
  return (await run(sample.query, input, { ...sources, ...options })).rows;
}

function onObjects({ query, input }, codegen) {
  return queryEvents(query, input.split('\n').filter(Boolean).map(parseJson), { codegen }).toArray();
}

const PATHS = {
  'generated code': (sample) => onBytes(sample, asFile, { codegen: 'required' }),
  closures: (sample) => onBytes(sample, asFile, { codegen: false }),
  'tiny ranges of a file': (sample) => onBytes(sample, asFile, { tuning: TINY }),
  'tiny chunks of a stream, without rewrites': (sample) =>
    onBytes(sample, (text) => asStream(text, 7), { tuning: TINY, rewrite: false }),
  'objects and generated code': (sample) => onObjects(sample, 'required'),
  'objects and closures': (sample) => onObjects(sample, false),
};

// Mantis sorts "10" before "9". The language sorts strings that spell numbers by value, before other text.
const IDS_BY_THE_LANGUAGE = { 'order-by-13': [3, 7, 4, 5, 6, 8, 1, 2, 9] };

function expectedRows({ id, output }) {
  return IDS_BY_THE_LANGUAGE[id]?.map((rowId) => output.find((row) => row.id === rowId)) ?? output;
}

describeShared("Mantis's answers", 'conformance/cases.ndjson', (cases) => {
  it.each(cases)('$id gives the same rows down every path', async (sample) => {
    for (const [path, rowsOf] of Object.entries(PATHS)) {
      if (sample.sources && path.startsWith('objects')) continue;
      try {
        expect(comparable(await rowsOf(sample), sample.ordered), `${path}: ${sample.query}`).toEqual(
          comparable(expectedRows(sample), sample.ordered),
        );
      } catch (error) {
        if (!(sample.mayRefuse && error instanceof QueryError)) throw error;
      }
    }
  });
});
