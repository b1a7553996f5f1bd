// The commands that do a case's job. Each contender has a `peer`, which `--peers` may leave out, and a `label`.
import { join } from 'node:path';
import { indexCache, withCache } from './indexes.js';
import { mql, PROJECT, piped, program, redirected, typed } from './processes.js';
import { duckdbStatement } from './sql.js';

export const OTHER_BUILD = 'the other build';
export const INDEXED = 'indexed';

const FLOORS = {
  reading: (files) => program('read.cjs', ...files),
  draining: (files) => piped(files, program('drain.cjs')),
  gunzip: (files) => program('gunzip.cjs', ...files),
  unzstd: (files) => ['zstd', '-dcq', ...files],
  'bare node': (_, { node }) => [node, '-e', '0'],
};

/** Each takes the case's member of its name, and the files. */
export const SLOW_PEERS = {
  jq: (filter, files) => ['jq', '-c', filter, ...files],
  ndjson: (_, files, { name }) => program('ndjson.js', name, ...files),
  lnav: (sql, files) => ['lnav', '-n', '-c', `;${sql}`, '-c', ':write-jsonlines-to -', ...files],
  miller: (args, files) => ['mlr', ...args, ...files],
  'pino-pretty': (args, [file]) =>
    redirected(file, [process.execPath, join(PROJECT, 'node_modules/pino-pretty/bin.js'), ...args]),
};

export function mqlCommand({ mql: query, input, flags = [], sources = {}, format, via }, store, build) {
  const { files } = store.get(input);
  if (via === 'library') {
    const [, ...args] = program('query-files.js', build.root, query, JSON.stringify(sources), ...files);
    return [build.node, ...args];
  }
  const command = mql(
    build,
    ...flags,
    ...(format ? ['-o', format] : []),
    ...Object.entries(sources).flatMap(([name, file]) => ['--source', `${name}=${file}`]),
    ...(via === 'prompt' ? ['-i'] : query ? [query] : []),
  );
  if (via === 'prompt') return typed((query ?? 'select *').replaceAll('\n', ' '), [...command, ...files]);
  return via === 'pipe' ? piped(files, command) : [...command, ...files];
}

function duckdbForms(benchmark) {
  const { duckdb = {}, columns, database } = benchmark;
  return Object.entries(typeof duckdb === 'string' ? { '': duckdb } : duckdb).map(([form, given]) => {
    const statement = duckdbStatement({ ...benchmark, duckdb: given.sql ?? given, columns: given.columns ?? columns });
    const command = program('duckdb.cjs', statement, ...(database ? [database] : []));
    return { peer: 'duckdb', label: `duckdb ${form}`.trim(), form, command };
  });
}

/** A pipe has no index. */
export const isIndexed = ({ via }, peers) => peers.includes(INDEXED) && via !== 'pipe';

function indexedContender(benchmark, store, build) {
  const command = mqlCommand({ ...benchmark, ...benchmark.indexed }, store, build);
  return { peer: INDEXED, label: INDEXED, command: withCache(indexCache(store), command) };
}

/** All but the slow peers. The first one's output is the reference for the others. */
export function contendersOf(benchmark, store, { build, against, peers }) {
  const { files } = store.get(benchmark.input);
  const { variants = {}, floors = [], tools = {} } = benchmark;
  const ofMql = (label, changes, which) => ({
    peer: 'mql',
    label,
    command: mqlCommand({ ...benchmark, ...changes }, store, which),
    unchecked: changes.differs,
  });
  return [
    ...duckdbForms(benchmark),
    ofMql('mql', {}, build),
    ...(isIndexed(benchmark, peers) ? [indexedContender(benchmark, store, build)] : []),
    ...(against ? [{ ...ofMql(OTHER_BUILD, {}, { ...build, root: against }), mayFail: true }] : []),
    ...Object.entries(variants).map(([label, changes]) => ofMql(label, changes, build)),
    ...Object.entries(tools).map(([label, command]) => ({ peer: 'floor', label, command: [...command, ...files] })),
    ...floors.map((label) => ({ peer: 'floor', label, command: FLOORS[label](files, build), unchecked: true })),
  ].filter(({ peer }) => peers.includes(peer));
}
