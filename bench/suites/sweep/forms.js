// Forms of input and formats of output.
import { parseRows } from '../../agreement.js';
import { afterPrefix } from '../../sql.js';

const access = 'access.ndjson';

const reading = (name, input) => ({
  name: `input: ${name}`,
  input,
  mql: 'select country, max(latency) as worst where status != 200 group by country',
  duckdb: 'select country, max(latency) as worst from {events} where status <> 200 group by country',
  anyOrder: true,
});

const writing = (format) => ({
  name: `output: ${format}`,
  input: access,
  format,
  mql: 'select ts, app, ua, latency where status >= 300',
  duckdb: 'select ts, app, ua, latency from {events} where status >= 300',
});

const showsLabels = (drawn, rows) => parseRows(rows).every(({ country }) => drawn.includes(country));

const drawing = (format) => ({
  name: `output: ${format}`,
  input: access,
  format,
  mql: 'select country, count(*) as n group by country',
  duckdb: 'select country, count(*) as n from {events} group by country',
  weaker: { says: 'DuckDB writes JSON, and only the labels are compared', agree: showsLabels },
});

export default [
  reading('array', 'access-array.json'),
  reading('pretty-printed', 'access-pretty.json'),
  reading('concatenated', 'access-joined.json'),
  reading('CRLF', 'access-crlf.ndjson'),
  reading('bad lines', 'access-bad.ndjson'),
  reading('many files', 'access-parts'),
  reading('gzip', 'access.ndjson.gz'),
  reading('zstd', 'access.ndjson.zst'),
  { ...reading('--strict', access), flags: ['--strict'] },
  {
    name: 'input: CRI prefix',
    input: 'access-cri.log',
    mql: "select count(*) as matched where app == 'tv'",
    duckdb: `select count(*) as matched from ${afterPrefix('access-cri.log', 't F ')} where (json->>'app') = 'tv'`,
  },
  {
    name: 'input: prefix()',
    input: 'access-compose.log',
    mql: "select count(*) as matched where prefix() ==+ 'web-1' and status == 404",
    duckdb: `select count(*) as matched from ${afterPrefix('access-compose.log', '|')}
      where contains(prefix, 'web-1') and (json->>'status')::int = 404`,
  },
  ...['json', 'csv', 'tsv', 'raw'].map(writing),
  ...['table', 'chart'].map(drawing),
];
