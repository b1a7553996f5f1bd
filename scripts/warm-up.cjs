// Saves byte code: for the command and the library, that of the functions which typical queries use; for the worker,
// all of it.
const { execFileSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { write } = require('../bin/byte-code.cjs');
const { BUILT_BYTE_CODE, compileBundle, evaluate } = require('../bin/load.cjs');

const LOG = 'fixtures/access.ndjson';
const QUERIES = [
  "select * where status >= 500 and app == 'api' or path =~ /^.api.*s/ or e['request']['method'] in ('PUT', 'GET')",
  "select ts, request.method, latency * 2 as double where ts > '2027-01-01' and not path like '%ping' limit 5",
  'select app, count(*) as n, avg(latency), p99(latency), max(ts) group by app having n > 1 order by n desc',
];

const INDEXED_QUERIES = [
  "select * where app == 'playback' and latency > 900",
  "select app, count(*) where ts > '2027-01-01' and status >= 500 group by app",
];

function save({ script, savedName }) {
  mkdirSync(BUILT_BYTE_CODE, { recursive: true });
  write(BUILT_BYTE_CODE, savedName, { data: script.createCachedData() }, 0o644);
}

/** Byte code is accepted only under the flags that it was saved with, so the flag is put back. */
async function withoutFeature(flag, action) {
  setFlagsFromString(`--no-${flag}`);
  const result = await action();
  setFlagsFromString(`--${flag}`);
  return result;
}

async function warmUp(name, use) {
  const bundle = compileBundle(name);
  // V8 marks the functions that got hot here, and would compile them to machine code at every start.
  await withoutFeature('sparkplug', () => use(evaluate(bundle.script, bundle.filename)));
  save(bundle);
}

async function useCommand({ main, manPage }) {
  for (const args of [...QUERIES.map((query) => [query, LOG]), ['status >= 500']]) {
    if ((await main(args)) !== 0) throw new Error(`failed: ${args[0]}`);
  }
  process.env.XDG_CACHE_HOME = mkdtempSync(join(tmpdir(), 'mql-build-'));
  try {
    // Another process builds the index, since a query would only be slowed by the byte code for that.
    execFileSync(process.execPath, ['bin/mql.cjs', '--quiet', '--index', LOG]);
    for (const query of INDEXED_QUERIES) if ((await main([query, LOG])) !== 0) throw new Error(`failed: ${query}`);
  } finally {
    rmSync(process.env.XDG_CACHE_HOME, { recursive: true });
  }
  writeFileSync('dist/mql.1', manPage(require('../package.json').version));
}

async function useLibrary({ compile, queryFiles }) {
  for (const query of QUERIES) {
    await queryFiles(query, LOG).toArray();
    for await (const _ of queryFiles(query, LOG).bytes());
  }
  compile(QUERIES[0]).matches({});
}

// A run's threads and timers do not hold the process open.
const holding = setInterval(() => {}, 2 ** 30);
warmUp('cli', useCommand)
  .then(() => warmUp('library', useLibrary))
  .then(() => withoutFeature('lazy', () => compileBundle('worker')))
  .then(save)
  .finally(() => clearInterval(holding));
