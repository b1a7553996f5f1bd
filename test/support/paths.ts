// Every way in which a query can be run. A sample is `{ query, input, sources, params }`, with its inputs as text.
// It has no `input` if its query reads only the sources.

import { parseJson } from '../../src/core/json.js';
import { queryEvents } from '../../src/index.js';
import { Session } from '../../src/runtime/session.js';
import { IS_FULL } from './effort.js';
import { IndexUse, indexedFile, withIndex } from './indexed.js';
import { asFile, asStream, run, TINY } from './run.js';

/** A budget that nothing fits in, so that whatever can spill does. */
export const NO_ROOM = { memory: 1 };

async function onBytes({ query, input, sources = {}, params }, wrap, options) {
  const named = new Map(Object.entries(sources).map(([name, text]) => [name, asFile(text)]));
  const given = input === undefined ? [] : wrap(input);
  return (await run(query, given, { sources: named, params, seed: 5, ...options })).text;
}

/** Starting a worker takes longer than all the other paths together, so the samples share one. */
const session = new Session();

const inChunks = (text) => asStream(text, 37);

/** How the samples of the current test file were read on the path `INDEX_PATH`. */
export const indexUse = new IndexUse();
export const INDEX_PATH = 'an index of tiny blocks';

async function onIndex({ query, input, sources = {}, params }) {
  // Blocks of a line or two are often skipped, and those of several lines have events to drop and to weigh.
  const fileOf = (text) => indexedFile(text, query.length % 2 ? 100 : 600);
  const named = new Map();
  for (const [name, text] of Object.entries(sources)) named.set(name, await fileOf(text));
  const given = input === undefined ? [] : await fileOf(input);
  const { text, metrics } = await run(query, given, { sources: named, params, seed: 5, ...withIndex() });
  indexUse.add(metrics.index);
  return text;
}

/** Each gives the output as text. */
export const BYTE_PATHS = {
  'generated code': (sample) => onBytes(sample, asFile, { codegen: 'required' }),
  closures: (sample) => onBytes(sample, asFile, { codegen: false }),
  'tiny ranges of a file': (sample) => onBytes(sample, asFile, { tuning: TINY }),
  'tiny chunks of a stream, without rewrites': (sample) => onBytes(sample, inChunks, { tuning: TINY, rewrite: false }),
  'no memory': (sample) => onBytes(sample, asFile, { tuning: TINY, ...NO_ROOM }),
  'several threads': (sample) => onBytes(sample, asFile, { tuning: TINY, threads: 2, session }),
  [INDEX_PATH]: onIndex,
  ...(IS_FULL && { 'a new worker': (sample) => onBytes(sample, asFile, { tuning: TINY, threads: 2 }) }),
};

function onObjects({ query, input, params }, codegen) {
  return queryEvents(query, input.split('\n').filter(Boolean).map(parseJson), { codegen, params }).toArray();
}

/** Each gives the rows. They take no sources. */
export const OBJECT_PATHS = {
  'objects and generated code': (sample) => onObjects(sample, 'required'),
  'objects and closures': (sample) => onObjects(sample, false),
};

/**
 * The paths for a list's sample at `index`: all in a full run, and otherwise the index's and every third, starting one
 * later each time.
 */
export function pathsFor(index, paths) {
  return Object.entries(paths).filter(([name], place) => IS_FULL || name === INDEX_PATH || place % 3 === index % 3);
}
