import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { INDEXED, SLOW_PEERS } from './contenders.js';
import { isAvailable, Store } from './data/store.js';
import { describeMachine } from './machine.js';
import { PROJECT } from './processes.js';
import aggregate from './suites/aggregate.js';
import analytics from './suites/analytics.js';
import explore from './suites/explore.js';
import filter from './suites/filter.js';
import index from './suites/index.js';
import input from './suites/input.js';
import library from './suites/library.js';
import logs from './suites/logs.js';
import memory from './suites/memory.js';
import operators from './suites/operators.js';
import output from './suites/output.js';
import prompt from './suites/prompt.js';
import scaling from './suites/scaling.js';
import sets from './suites/sets.js';
import social from './suites/social.js';
import sql from './suites/sql.js';
import sweep from './suites/sweep.js';
import text from './suites/text.js';
import web from './suites/web.js';

/**
 * A suite has named `cases`, `readsFiles` if its size matters, `inputsOf(case)` and perhaps `sampledInputsOf(case)`,
 * `measure(case, store, options)` giving a result or `{ skipped }`, and `report(results, options)` giving Markdown.
 * Its inputs are `scale` times the chosen size, if it has one. A result with `problems` fails the run.
 */
const SUITES = {
  filter,
  aggregate,
  operators,
  web,
  social,
  analytics,
  sql,
  logs,
  text,
  memory,
  input,
  output,
  explore,
  sets,
  library,
  scaling,
  index,
  prompt,
  sweep,
};
const DEFAULT_SUITES = Object.keys(SUITES).filter((name) => name !== 'sweep');
const DEFAULT_PEERS = ['mql', 'duckdb', ...Object.keys(SLOW_PEERS), 'floor'];
const PEERS = [...DEFAULT_PEERS, INDEXED];

function positiveInteger(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

function pattern(text) {
  try {
    return new RegExp(text, 'i');
  } catch (error) {
    throw new InvalidArgumentError(error.message);
  }
}

function peerList(text) {
  const peers = text.split(',');
  if (!peers.every((peer) => PEERS.includes(peer))) throw new InvalidArgumentError(`Choose from ${PEERS.join(',')}.`);
  return peers;
}

/** bench.sh leaves the folder that it was called from. */
const pathHolding = (file) => (text) => {
  const path = resolve(process.env.MQL_BENCH_CALLER ?? '.', text);
  if (!existsSync(resolve(path, file))) throw new InvalidArgumentError(`There is no ${resolve(path, file)}.`);
  return path;
};

const canRun = (suite, benchmark) => suite.inputsOf(benchmark).every(isAvailable);

async function measureCase(suite, benchmark, store, options) {
  if (!canRun(suite, benchmark)) return { skipped: 'the real logs are not in ../shared/logs' };
  console.error(`  ${benchmark.name}`);
  try {
    return await suite.measure(benchmark, store, options);
  } catch (error) {
    return { problems: [error.message] };
  }
}

async function runSuite({ name, suite, cases, store }, options) {
  const results = [];
  for (const benchmark of cases) {
    results.push({ name: benchmark.name, problems: [], ...(await measureCase(suite, benchmark, store, options)) });
  }
  const measured = results.filter((result) => !result.skipped);
  const title = suite.readsFiles ? `${name}, ${store.megabytes} MB` : name;
  console.log(`\n## ${title}\n\n${suite.report(measured, options)}`);
  for (const result of results) {
    if (result.skipped) console.log(`- Skipped "${result.name}": ${result.skipped}.`);
    if (result.note) console.log(`- "${result.name}": ${result.note}.`);
    for (const problem of result.problems) console.log(`- FAILED "${result.name}": ${problem}`);
  }
  if (results.some((result) => result.problems.length > 0)) process.exitCode = 1;
}

const program = new Command('bench.sh')
  .description('Checks that mql and its peers give the same answers, then times them. Markdown goes to stdout.')
  .argument('[suite...]', `${DEFAULT_SUITES.join(', ')} (the default is all of these), or sweep`)
  .option(
    '--size <MB>',
    `size of each input; the index and prompt suites take ${index.scale} times as much`,
    positiveInteger,
    500,
  )
  .option(
    '--runs <N>',
    'timed runs of each command, after the run that is checked (default: 3, sweep 2)',
    positiveInteger,
  )
  .option('--only <regex>', 'only the cases whose name matches', pattern)
  .option(
    '--peers <list>',
    'what to run; floor is rg, tail and the cost of only reading, and indexed is mql with an index',
    peerList,
    DEFAULT_PEERS,
  )
  .option(
    '--sample-percent <N>',
    `the share of that size on which ${Object.keys(SLOW_PEERS).join(', ')} are timed`,
    positiveInteger,
    4,
  )
  .option('--against <folder>', 'another build of mql, to time beside this one', pathHolding('bin/mql.cjs'))
  .option('--node <file>', 'the Node that runs mql', pathHolding(''))
  .addOption(
    new Option('--via <interface>', 'how mql gets its input')
      .choices(['file', 'pipe', 'library', 'prompt'])
      .default('file'),
  )
  .option('--prepare', 'only generate the data')
  .addHelpText('after', '\nData is cached in $MQL_BENCH_DATA, by default mql-bench in the temporary folder.')
  .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2))
  .parse();

const given = program.opts();
const options = {
  ...given,
  build: { node: given.node ?? process.execPath, root: PROJECT },
  sample: new Store(Math.max(1, Math.round((given.size * given.samplePercent) / 100))),
};
const chosen = (program.args.length > 0 ? program.args : DEFAULT_SUITES)
  .map((name) => {
    if (!Object.hasOwn(SUITES, name)) program.error(`error: no suite '${name}'; try ${Object.keys(SUITES).join(', ')}`);
    const suite = SUITES[name];
    const cases = suite.cases.filter((benchmark) => options.only?.test(benchmark.name) ?? true);
    return { name, suite, cases, store: new Store(given.size * (suite.scale ?? 1)) };
  })
  .filter(({ cases }) => cases.length > 0);
if (chosen.length === 0) program.error(`error: no case's name matches ${options.only}`);

// No command may find an index in the user's cache. Those that are to use one name the cache that holds it.
process.env.XDG_CACHE_HOME = join(options.sample.folder, 'cache');

for (const { suite, cases, store } of chosen) {
  const runnable = cases.filter((benchmark) => canRun(suite, benchmark));
  await store.prepare(runnable.flatMap((benchmark) => suite.inputsOf(benchmark)));
  await options.sample.prepare(runnable.flatMap((benchmark) => suite.sampledInputsOf?.(benchmark) ?? []));
}

if (!options.prepare) {
  console.log(describeMachine(options.build));
  for (const choice of chosen) await runSuite(choice, options);
}
