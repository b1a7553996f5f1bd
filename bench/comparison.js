// Runs a case: one job given to mql and to its peers. A case has
//   name, input    the input is a file name from data/datasets.js; `sources` maps names to more of them
//   mql, flags     mql's query and options; `format` is its output format, and `via` fixes its interface
//   duckdb         the same job in SQL (see sql.js), or named forms of it, each SQL or `{ sql, columns }`, of which the
//                  fastest counts; `columns` adds to the input's schema
//   database       a file of DuckDB's, which it opens to read
//   indexed        the fields that change when mql runs with an index
//   jq, ndjson     a jq program; a function from an event to its row, or to false
//   miller, pino-pretty    their arguments
//   lnav           its SQL
//   tools          more commands, by label, that give the same output from the files
//   anyOrder       the peer's order of rows is undefined
//   weaker         `{ says, agree(mqlText, peerText) }`, where no peer can give the same rows
//   variants       mql again with some of these fields changed; with `differs`, its output is not compared
//   floors         names of commands that do only the unavoidable part of the job
//   unfiltered     the query without its filters, where its `where` also holds the keys of joins
//   fileOnly       the answer would differ through a pipe
//   mayBeEmpty     no rows may be the right answer
//   apart          it counts towards no mean
//   runs, memory   a number of runs that suits it; whether to measure peak memory
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { countLines, firstLine, outputsAgree } from './agreement.js';
import { reportComparisons } from './comparison-report.js';
import { contendersOf, isIndexed, mqlCommand, SLOW_PEERS } from './contenders.js';
import { ensureIndex } from './indexes.js';
import { capture, capturePeak, execute, medianSeconds, program, withScratch } from './processes.js';
import { checkAccepts, checkRejects, filtersOf } from './selectivity.js';

/** A form of DuckDB's that took this many times as long as another in the checked run is not timed again. */
const HOPELESS = 1.5;

function checkAgreement(benchmark, ours, reference) {
  if (outputsAgree(ours.path, reference, benchmark)) return;
  const sketch = ({ label, path }) =>
    `${label} has ${countLines(path)} lines from \`${firstLine(path).slice(0, 300)}\``;
  throw new Error(`disagrees: ${sketch(ours)}, and ${sketch(reference)}`);
}

/** Runs each contender once, and gives those whose output is right. */
function soundContenders(benchmark, store, options, scratch, result) {
  let reference;
  return contendersOf(benchmark, store, options).flatMap((contender, index) => {
    const { label, peer, command, unchecked, mayFail } = contender;
    const path = unchecked ? '/dev/null' : join(scratch, `${index}.out`);
    try {
      let seconds;
      if (benchmark.memory && peer === 'mql') {
        result.megabytes[label] = capturePeak(command, store, path, scratch);
        if (result.megabytes[label] === undefined)
          result.note = 'peak memory needs GNU time (package time or gnu-time)';
      } else seconds = capture(command, store, path);
      if (!unchecked && reference) checkAgreement(benchmark, { label, path }, reference);
      else if (!unchecked) {
        checkAccepts(path, benchmark);
        reference = { label, path };
      }
      return [{ ...contender, seconds }];
    } catch (error) {
      if (mayFail) result.note = `${label} ${error.message}`;
      else result.problems.push(`${label} ${error.message}`);
      return [];
    }
  });
}

/** Timed once, on the sample, and scaled to the whole input. The peer's start-up is not scaled. */
function slowPeerSeconds(peer, benchmark, store, { sample, build }, scratch) {
  const { files, events } = sample.get(benchmark.input);
  const commandOn = (inputs) => SLOW_PEERS[peer](benchmark[peer], inputs, benchmark);
  const [theirs, ours] = [peer, 'mql'].map((label) => ({ label, path: join(scratch, `${label}.sample`) }));
  const seconds = capture(commandOn(files), sample, theirs.path);
  capture(mqlCommand(benchmark, sample, build), sample, ours.path);
  checkAgreement(benchmark, ours, theirs);
  const oneEvent = join(scratch, 'one-event');
  writeFileSync(oneEvent, `${firstLine(join(sample.folder, files[0]))}\n`);
  const startUp = Math.min(seconds, capture(commandOn([oneEvent]), sample, '/dev/null'));
  return startUp + ((seconds - startUp) * store.get(benchmark.input).events) / events;
}

function check(benchmark, store, options, scratch, result) {
  const attempt = (label, work) => {
    try {
      work();
    } catch (error) {
      result.problems.push(`${label} ${error.message}`);
    }
  };
  // Into the system's cache, so that the first contender does not pay for the disk.
  for (const { files } of inputsOf(benchmark).map((name) => store.get(name))) {
    if (files.length === 1) execute(program('read.cjs', ...files), store);
  }
  if (isIndexed(benchmark, options.peers)) {
    for (const input of inputsOf({ ...benchmark, variants: {} })) {
      attempt('--index', () => ensureIndex(input, store, options.build));
    }
  }
  const sound = soundContenders(benchmark, store, options, scratch, result);
  if (!sound.some(({ label }) => label === 'mql')) return sound;
  attempt('mql', () => checkRejects(benchmark, [options.sample, store], options.build, scratch));
  for (const peer of slowPeersOf(benchmark).filter((name) => options.peers.includes(name))) {
    attempt(peer, () => {
      result.seconds[peer] = slowPeerSeconds(peer, benchmark, store, options, scratch);
    });
  }
  return sound;
}

export async function measureComparison(given, store, options) {
  const benchmark = { via: options.via, ...given };
  if (benchmark.via === 'pipe' && benchmark.fileOnly) return { skipped: 'it needs a file' };
  if (benchmark.via === 'library' && (benchmark.flags || benchmark.format || benchmark.variants)) {
    return { skipped: 'it needs options of the command' };
  }
  const result = { seconds: {}, megabytes: {}, problems: [], note: benchmark.weaker?.says, apart: benchmark.apart };
  // The outputs are gone before timing starts, so that the system is not writing them to disk meanwhile.
  const sound = await withScratch(store, (scratch) => check(benchmark, store, options, scratch, result));
  const best = Math.min(...sound.filter(({ peer }) => peer === 'duckdb').map(({ seconds }) => seconds));
  const timed = sound.filter(({ peer, seconds }) => peer !== 'duckdb' || seconds < HOPELESS * best);
  const commands = timed.map(({ command }) => command);
  const runs = options.runs ?? benchmark.runs;
  const medians = await withScratch(store, (scratch) => medianSeconds(commands, store, scratch, runs));
  timed.forEach(({ peer, label, form }, index) => {
    if (peer !== 'duckdb') result.seconds[label] = medians[index];
    else if (!(result.seconds.duckdb < medians[index])) [result.seconds.duckdb, result.form] = [medians[index], form];
  });
  return result;
}

const slowPeersOf = (benchmark) => Object.keys(SLOW_PEERS).filter((peer) => peer in benchmark);

function inputsOf({ input, sources = {}, variants = {} }) {
  const ofVariants = Object.values(variants).map((variant) => variant.input ?? input);
  return [...new Set([input, ...Object.values(sources), ...ofVariants])];
}

function sampledInputsOf(benchmark) {
  const isSampled = filtersOf(benchmark).length > 0 || slowPeersOf(benchmark).length > 0;
  return isSampled ? inputsOf({ ...benchmark, variants: {} }) : [];
}

export function comparisonSuite(cases, { ranked = false } = {}) {
  const report = (results, options) => reportComparisons(results, ranked, options);
  return { readsFiles: true, cases, inputsOf, sampledInputsOf, measure: measureComparison, report };
}
