import { Command, InvalidArgumentError, Option } from 'commander';
import { isAvailable, Store } from './data/store.js';
import { describeMachine } from './machine.js';
import aggregate from './suites/aggregate.js';
import filter from './suites/filter.js';
import input from './suites/input.js';
import library from './suites/library.js';
import output from './suites/output.js';
import scaling from './suites/scaling.js';
import sets from './suites/sets.js';
import sweep from './suites/sweep.js';

/**
 * A suite has `megabytes` if it reads files, named `cases`, `inputsOf(case)`, `measure(case, store, options)` giving a result or
 * `{ skipped }`, and `report(results, options)` giving Markdown. A result with `problems` fails the run.
 */
const SUITES = { filter, aggregate, input, output, sets, library, scaling, sweep };
const DEFAULT_SUITES = Object.keys(SUITES).filter((name) => name !== 'sweep');
const PEERS = ['mql', 'duckdb', 'jq', 'ndjson', 'floor'];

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

async function measureCase(suite, benchmark, store, options) {
  const inputs = suite.inputsOf(benchmark);
  if (!inputs.every(isAvailable)) return { skipped: 'the real logs are not in ../shared/logs' };
  for (const name of inputs) await store.ensure(name);
  if (options.prepare) return {};
  console.error(`  ${benchmark.name}`);
  try {
    return await suite.measure(benchmark, store, options);
  } catch (error) {
    return { problems: [error.message] };
  }
}

async function runSuite(name, cases, options) {
  const suite = SUITES[name];
  const store = new Store(options.size ?? suite.megabytes ?? 1);
  const results = [];
  for (const benchmark of cases) {
    results.push({ name: benchmark.name, problems: [], ...(await measureCase(suite, benchmark, store, options)) });
  }
  if (options.prepare) return;
  const measured = results.filter((result) => !result.skipped);
  const title = suite.megabytes ? `${name}, ${store.megabytes} MB` : name;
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
    'size of each input (default: 1000 for filter and aggregate, 300 for sweep, else 500)',
    positiveInteger,
  )
  .option(
    '--runs <N>',
    'timed runs of each command, after the run that is checked (default: 3, sweep 2)',
    positiveInteger,
  )
  .option('--only <regex>', 'only the cases whose name matches', pattern)
  .option('--peers <list>', 'what to run; floor is the cost of only reading', peerList, PEERS)
  .addOption(
    new Option('--via <interface>', 'how mql gets its input').choices(['file', 'pipe', 'library']).default('file'),
  )
  .option('--prepare', 'only generate the data')
  .addHelpText('after', '\nData is cached in $MQL_BENCH_DATA, by default mql-bench in the temporary folder.')
  .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2))
  .parse();

const options = program.opts();
const chosen = (program.args.length > 0 ? program.args : DEFAULT_SUITES)
  .map((name) => {
    if (!Object.hasOwn(SUITES, name)) program.error(`error: no suite '${name}'; try ${Object.keys(SUITES).join(', ')}`);
    return { name, cases: SUITES[name].cases.filter((benchmark) => options.only?.test(benchmark.name) ?? true) };
  })
  .filter(({ cases }) => cases.length > 0);
if (chosen.length === 0) program.error(`error: no case's name matches ${options.only}`);

if (!options.prepare) console.log(describeMachine());
for (const { name, cases } of chosen) await runSuite(name, cases, options);
