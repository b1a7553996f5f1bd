// Runs a case: one job given to mql and to its peers. A case has
//   name, input    the input is a file name from data/datasets.js; `sources` maps names to more of them
//   mql, flags     mql's query and options; `format` is its output format, and `via` fixes its interface
//   duckdb         the same job in SQL (see sql.js); `columns` adds to the input's schema
//   jq, ndjson     a jq program; a function from an event to its row, or to false
//   anyOrder       the peer's order of rows is undefined
//   weaker         `{ says, agree(mqlText, duckdbText) }`, where no peer can give the same rows
//   variants       mql again with some of these fields changed; with `differs`, its output is not compared
//   floors         names of commands that do only the unavoidable part of the job
//   fileOnly       the answer would differ through a pipe
//   runs, memory   a number of runs that suits it; whether to measure peak memory
import { join } from 'node:path';
import { countLines, firstLine, outputsAgree } from './agreement.js';
import { reportComparisons } from './comparison-report.js';
import { capture, medianSeconds, mql, peakMegabytes, piped, program, withScratch } from './processes.js';
import { duckdbStatement } from './sql.js';

const FLOORS = {
  reading: (files) => program('read.cjs', ...files),
  draining: (files) => piped(files, program('drain.cjs')),
  gunzip: (files) => program('gunzip.cjs', ...files),
  unzstd: (files) => ['zstd', '-dcq', ...files],
  'bare node': () => [process.execPath, '-e', '0'],
};

function mqlCommand({ mql: query, flags = [], sources = {}, format, via }, files) {
  if (via === 'library') return program('query-files.js', query, JSON.stringify(sources), ...files);
  const command = mql(
    ...flags,
    ...(format ? ['-o', format] : []),
    ...Object.entries(sources).flatMap(([name, file]) => ['--source', `${name}=${file}`]),
    ...(query ? [query] : []),
  );
  return via === 'pipe' ? piped(files, command) : [...command, ...files];
}

/** The first one's output is the reference for the others. */
async function contendersOf(benchmark, store) {
  const { files } = await store.ensure(benchmark.input);
  const { duckdb, jq, ndjson, variants = {}, floors = [] } = benchmark;
  const contenders = [
    duckdb && { peer: 'duckdb', command: program('duckdb.cjs', duckdbStatement(benchmark)) },
    { peer: 'mql', command: mqlCommand(benchmark, files) },
    jq && { peer: 'jq', slow: true, command: ['jq', '-c', jq, ...files] },
    ndjson && { peer: 'ndjson', slow: true, command: program('ndjson.js', benchmark.name, ...files) },
  ];
  for (const [label, changes] of Object.entries(variants)) {
    const variant = { ...benchmark, ...changes };
    const command = mqlCommand(variant, (await store.ensure(variant.input)).files);
    contenders.push({ peer: 'mql', label, command, unchecked: changes.differs });
  }
  for (const label of floors) contenders.push({ peer: 'floor', label, command: FLOORS[label](files), unchecked: true });
  return contenders.filter(Boolean).map((contender) => ({ label: contender.peer, ...contender }));
}

/** A job that gives nothing, or a filter that rejects nothing, would measure the wrong thing. */
async function checkSelectivity(benchmark, path, store) {
  const { events } = await store.ensure(benchmark.input);
  const counted = /^\{"matched":(\d+)/.exec(await firstLine(path));
  const rows = counted ? Number(counted[1]) : await countLines(path);
  if (rows === 0) throw new Error('gave no rows');
  if (rows >= events && /\bwhere\b/.test(benchmark.mql)) throw new Error('rejected no event');
}

async function checkAgreement(benchmark, path, reference) {
  if (await outputsAgree(path, reference.path, benchmark)) return;
  const sketch = async (file) => `${await countLines(file)} lines from \`${(await firstLine(file)).slice(0, 300)}\``;
  throw new Error(`disagrees with ${reference.label}: ${await sketch(path)} against ${await sketch(reference.path)}`);
}

async function compare(benchmark, store, options, scratch) {
  const result = { seconds: {}, megabytes: {}, problems: [], note: benchmark.weaker?.says };
  const contenders = (await contendersOf(benchmark, store)).filter(({ peer }) => options.peers.includes(peer));
  const sound = [];
  let reference;
  for (const contender of contenders) {
    const { label, command, unchecked, slow } = contender;
    const path = unchecked ? '/dev/null' : join(scratch, `${label}.out`);
    try {
      const seconds = capture(command, store, path);
      if (!unchecked && reference) await checkAgreement(benchmark, path, reference);
      else if (!unchecked) {
        reference = { label, path };
        await checkSelectivity(benchmark, path, store);
      }
      if (slow) result.seconds[label] = seconds;
      else sound.push(contender);
    } catch (error) {
      result.problems.push(`${label} ${error.message}`);
    }
  }
  return { result, sound };
}

async function measure(given, store, options) {
  const benchmark = { via: options.via, ...given };
  if (benchmark.via === 'pipe' && benchmark.fileOnly) return { skipped: 'it needs a file' };
  if (benchmark.via === 'library' && (benchmark.flags || benchmark.format || benchmark.variants)) {
    return { skipped: 'it needs options of the command' };
  }
  // The outputs are gone before timing starts, so that the system is not writing them to disk meanwhile.
  const { result, sound } = await withScratch(store, (scratch) => compare(benchmark, store, options, scratch));
  await withScratch(store, (scratch) => {
    for (const { label, peer, command } of sound) {
      result.seconds[label] = medianSeconds(command, store, scratch, options.runs ?? benchmark.runs);
      if (!benchmark.memory || peer !== 'mql') continue;
      result.megabytes[label] = peakMegabytes(command, store, scratch);
      if (result.megabytes[label] === undefined) result.note = 'peak memory needs GNU time (package time or gnu-time)';
    }
  });
  return result;
}

function inputsOf({ input, sources = {}, variants = {} }) {
  return [input, ...Object.values(sources), ...Object.values(variants).map((variant) => variant.input ?? input)];
}

export function comparisonSuite({ megabytes, cases, ranked = false }) {
  return { megabytes, cases, inputsOf, measure, report: (results, { via }) => reportComparisons(results, ranked, via) };
}
