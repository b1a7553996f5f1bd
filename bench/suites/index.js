// Questions of logs that have an index, beside a scan and beside a table that DuckDB has already imported.
import { measureComparison } from '../comparison.js';
import { meanSpeedUp } from '../comparison-report.js';
import { INDEXED } from '../contenders.js';
import { databaseOf, ensureTable } from '../database.js';
import { duration, ratio, table } from '../markdown.js';
import { measureBuild, reportBuilds } from './index/builds.js';
import { factsOf, NARROW, WIDE } from './index/questions.js';

const PLAIN = { regular: 'regular.ndjson', 'many-shaped': 'varied.ndjson' };
const GZIPPED = { gzip: 'regular.ndjson.gz' };
const MANY_KEYS = { '5,000 keys (a third)': 'many-keys.ndjson' };

const builds = Object.entries({ ...PLAIN, ...GZIPPED, ...MANY_KEYS }).map(([log, input]) => ({
  name: `${log}: build`,
  kind: 'build',
  input,
}));

const asked = (kind, logs, questions) =>
  Object.entries(logs).flatMap(([log, input]) =>
    Object.entries(questions).map(([name, question]) => ({ name: `${log}: ${kind}: ${name}`, kind, input, question })),
  );

const cases = [
  ...builds,
  ...asked('narrow', PLAIN, NARROW),
  ...asked('wide', PLAIN, WIDE),
  ...asked('wide', GZIPPED, WIDE),
];

const isGzipped = ({ input }) => Object.values(GZIPPED).includes(input);

function measureQuestion({ name, kind, input, question }, store, options) {
  const { flags = [], ...job } = question(kind === 'narrow' ? factsOf(store.get(input).path) : {}, input);
  if (options.peers.includes('duckdb')) ensureTable(input, store);
  return measureComparison(
    {
      ...job,
      name,
      input,
      via: 'file',
      flags: ['--no-index', ...flags],
      indexed: { flags },
      database: databaseOf(input),
    },
    store,
    { ...options, against: undefined, peers: [...options.peers, INDEXED] },
  );
}

const isBuild = ({ kind }) => kind === 'build';
const measure = (benchmark, ...rest) => (isBuild(benchmark) ? measureBuild : measureQuestion)(benchmark, ...rest);
const over =
  (rival) =>
  ({ seconds = {} }) =>
    seconds[rival] / seconds[INDEXED];

function reportQuestions(results) {
  const plain = results.filter((result) => !isGzipped(result));
  const ofKind = (wanted) => plain.filter(({ kind }) => kind === wanted);
  return (
    table(results, {
      indexed: ({ seconds }) => duration(seconds?.[INDEXED]),
      scan: ({ seconds }) => duration(seconds?.mql),
      'scan / indexed': (result) => ratio(over('mql')(result)),
      "DuckDB's table": ({ seconds }) => duration(seconds?.duckdb),
      'DuckDB / indexed': (result) => ratio(over('duckdb')(result)),
    }) +
    meanSpeedUp('Narrow, against the scan', ofKind('narrow'), over('mql')) +
    meanSpeedUp('Wide, against the scan', ofKind('wide'), over('mql')) +
    meanSpeedUp('Wide on gzip, against the scan', results.filter(isGzipped), over('mql')) +
    meanSpeedUp("Narrow and wide on plain logs, against DuckDB's table", plain, over('duckdb')) +
    meanSpeedUp("All, against DuckDB's table", results, over('duckdb'))
  );
}

function report(measured) {
  const results = measured.map((result) => ({ ...cases.find(({ name }) => name === result.name), ...result }));
  const built = reportBuilds(results.filter(isBuild));
  const note = '- Each build and import is timed once. Sizes are also given as a share of the plain log.\n';
  return [built, built && note, reportQuestions(results.filter((result) => !isBuild(result)))]
    .filter(Boolean)
    .join('\n');
}

export default {
  readsFiles: true,
  scale: 6,
  cases,
  inputsOf: ({ input }) => [input],
  sampledInputsOf: (benchmark) => (isBuild(benchmark) ? [] : [benchmark.input]),
  measure,
  report,
};
