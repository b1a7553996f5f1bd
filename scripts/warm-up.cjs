// Saves byte code: for the command, that of every function which typical queries use; for the worker, all of it.
const { writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { cachePath, compileBundle, loadBundle } = require('../bin/load.cjs');

const QUERIES = [
  "select * where status >= 500 and app == 'api' or path =~ /^.api.*s/ or e['request']['method'] in ('PUT', 'GET')",
  "select ts, request.method, latency * 2 as double where ts > '2027-01-01' and not path like '%ping' limit 5",
  'select app, count(*) as n, avg(latency), p99(latency), max(ts) group by app having n > 1 order by n desc',
];

async function warmUp() {
  writeFileSync(cachePath('cli'), '');
  const { exports: command, script } = loadBundle('cli');
  for (const query of QUERIES) {
    if ((await command.main([query, 'fixtures/access.ndjson'])) !== 0) throw new Error(`failed: ${query}`);
  }
  await command.main(['status >= 500']);
  writeFileSync(cachePath('cli'), script.createCachedData());
  writeFileSync('dist/mql.1', command.manPage(require('../package.json').version));
}

function compileWorker() {
  setFlagsFromString('--no-lazy');
  const { script } = compileBundle('worker');
  // A cache is accepted only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  writeFileSync(cachePath('worker'), script.createCachedData());
}

warmUp().then(compileWorker);
