import { DuckDBInstance } from '@duckdb/node-api';
import { expect, it } from 'vitest';
import { ndjson, run, scratchFile } from '../support/run.js';

const EVENTS = ndjson(
  Array.from({ length: 12 }, (_, i) => ({
    id: i,
    k: i % 3,
    x: i % 4 === 0 ? null : i * 1.25,
    ts: `2027-01-${20 + i} 10:${10 + i}:00`,
    j: JSON.stringify({ a: { b: [i, `s${i}`, null, { c: true }] }, 'a.b': 'dot' }),
  })),
);
const duckdb = await (await DuckDBInstance.create()).connect();
await duckdb.run(`create table t as from read_ndjson('${scratchFile(EVENTS)}')`);

it.each([
  "select j->>'a.b' as a, j->'a'->'b'->>1 as b, j->>'$.a.b[0]' as c, j->>'$.a.b[2]' as d, j->>'$.a.b[#-1]' as e from t",
  "select j->'a'->'b'->3 as a, j->>'$.\"a.b\"' as b, (j->>'$.a.b[0]')::int + 1 as c, j->'$.a.b[*]' as d from t",
  'select id + 1 as n, n * 2 as m, id * 100 as k, k as own from t',
  'select k, count() as n, count(*) filter (where x > 5) as big, big / n as share, max(x) filter (where id < 6) as m from t group by k order by k',
  'select min_by(id, x) filter (where k = 1) as a, avg(x) filter (where k = 2) as b, count(distinct k) filter (where id > 9) as c from t',
  'select extract(minute from ts) as a, extract(day from ts + interval 1 month) as b, extract(hour from ts - interval (id) hour) as c from t',
  "select id from t where ts >= date '2027-01-25' and ts < timestamp '2027-01-30 10:20:00' - interval '1 day'",
  "select {a: id, 'b c': [k, null]} as o, -id::int as n, x is distinct from null as d, E'a\\tb' as e from t",
])('%s gives what DuckDB does', async (query) => {
  const result = await duckdb.runAndReadAll(`select to_json(r) from (${query}) r`);
  const withoutNulls = (row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  const expected = result.getRows().map(([json]) => withoutNulls(JSON.parse(json)));
  expect(expected).not.toEqual([]);
  expect((await run(query, EVENTS)).rows.map(withoutNulls)).toEqual(expected);
});
