// Runs typical queries, then saves the byte code of every function that they used.
const { writeFileSync } = require('node:fs');
const { CODE_CACHE, loadCommand } = require('../bin/load.cjs');

const QUERIES = [
  "select * where status >= 500 and app == 'api' or path =~ /^.api.*s/ or e['request']['method'] in ('PUT', 'GET')",
  "select ts, request.method, latency * 2 as double where ts > '2027-01-01' and not path like '%ping' limit 5",
  'select app, count(*) as n, avg(latency), p99(latency), max(ts) group by app having n > 1 order by n desc',
];

async function warmUp() {
  writeFileSync(CODE_CACHE, '');
  const { exports: command, script } = loadCommand();
  for (const query of QUERIES) {
    if ((await command.main([query, 'fixtures/access.ndjson'])) !== 0) throw new Error(`failed: ${query}`);
  }
  await command.main(['status >= 500']);
  writeFileSync(CODE_CACHE, script.createCachedData());
  writeFileSync('dist/mql.1', command.manPage(require('../package.json').version));
}

warmUp();
