import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { forEachLine } from '../agreement.js';
import { KIND_COUNT, MATCHING_SHARE, querySet, SET_SIZES } from '../data/query-sets.js';
import { times } from '../data/random.js';
import { duration, ratio, table } from '../markdown.js';
import { costRatio, measurePerEvent, nanosecondsColumn } from '../per-event.js';
import { capture, medianSeconds, mql, withScratch } from '../processes.js';
import { QUERY_SET_CASE } from './per-event-cases.js';

const INPUT = 'access.ndjson';
const EMPTY = 'empty.ndjson';
const queriesFile = (size) => `queries-${size}.ndjson`;
const runSet = (build, size, input) => mql(build, '--queries', queriesFile(size), input);

/** Of each kind, one query that gave rows and one that gave none, where there are such. */
function sampleOf(queries, rowsById) {
  const ofKind = (kind, gaveRows) =>
    queries.findLast(({ id }, index) => index % KIND_COUNT === kind && rowsById.has(id) === gaveRows);
  return times(KIND_COUNT, (kind) => [ofKind(kind, true), ofKind(kind, false)])
    .flat()
    .filter(Boolean);
}

/** Gives the set's rows as a share of the events. */
function checkAgainstSingleRuns(build, size, store, scratch) {
  const output = join(scratch, 'rows.ndjson');
  const rowsById = new Map();
  let rows = 0;
  capture(runSet(build, size, INPUT), store, output);
  forEachLine(output, (line) => {
    const { query: id, row } = JSON.parse(line);
    if (!rowsById.has(id)) rowsById.set(id, []);
    rowsById.get(id).push(row);
    rows++;
  });
  for (const { id, query } of sampleOf(querySet(size), rowsById)) {
    const alone = [];
    capture(mql(build, query, INPUT), store, output);
    forEachLine(output, (line) => alone.push(JSON.parse(line)));
    if (!isDeepStrictEqual(rowsById.get(id) ?? [], alone))
      throw new Error(`the set disagrees with a single run of \`${query}\``);
  }
  const share = rows / store.get(INPUT).events;
  if (share < MATCHING_SHARE / 2 || share > MATCHING_SHARE * 2) throw new Error(`${percent(share)} of events matched`);
  return share;
}

const percent = (share) => `${(share * 100).toFixed(2)}%`;

function measure(benchmark, store, options) {
  if (!options.peers.includes('mql')) return { skipped: 'only mql has query sets' };
  if (benchmark === QUERY_SET_CASE) return measurePerEvent(benchmark, store, options);
  return withScratch(store, (scratch) => {
    const { build, against, runs } = options;
    const share = checkAgainstSingleRuns(build, benchmark.size, store, scratch);
    const builds = against ? [build, { ...build, root: against }] : [build];
    const commands = builds.flatMap((which) => [INPUT, EMPTY].map((input) => runSet(which, benchmark.size, input)));
    const [whole, compiling, otherWhole, otherCompiling] = medianSeconds(commands, store, scratch, runs);
    return {
      size: benchmark.size,
      share,
      whole,
      compiling,
      otherWhole,
      otherCompiling,
      scanning: Math.max(0, whole - compiling),
    };
  });
}

function report(results) {
  const smallest = results.find(({ size }) => size === SET_SIZES[0]);
  const ofLibrary = ({ name }) => name === QUERY_SET_CASE.name;
  const commands = table(
    results.filter((result) => !ofLibrary(result)),
    {
      matched: ({ share }) => share && percent(share),
      whole: ({ whole }) => duration(whole),
      'whole / five': ({ whole }) => ratio(whole / smallest?.whole),
      'compiling (empty input)': ({ compiling }) => duration(compiling),
      'the rest': ({ scanning }) => duration(scanning),
      'the rest / five': ({ scanning }) => ratio(scanning / smallest?.scanning),
      'other build: whole': ({ otherWhole }) => duration(otherWhole),
      'other build: compiling': ({ otherCompiling }) => duration(otherCompiling),
    },
  );
  const library = table(results.filter(ofLibrary), {
    'set, an event': nanosecondsColumn('set'),
    'loop over matches': nanosecondsColumn('loop'),
    'loop / set': (result) => ratio(costRatio(result, 'loop', 'set')),
  });
  return [commands, library].filter(Boolean).join('\n');
}

export default {
  readsFiles: true,
  cases: [...SET_SIZES.map((size) => ({ name: `${size.toLocaleString('en')} queries`, size })), QUERY_SET_CASE],
  inputsOf: ({ size }) => (size ? [INPUT, EMPTY, queriesFile(size)] : []),
  measure,
  report,
};
