import { comparisonSuite } from '../comparison.js';
import { windowBounds } from '../sql.js';

const input = 'access.ndjson';

export const TWENTY_KEYS = {
  name: 'group by 20 keys',
  input,
  mql: 'select app, count(*) as n, avg(latency) as mean group by app',
  duckdb: 'select app, count(*) as n, avg(latency) as mean from {events} group by app',
  anyOrder: true,
};

const cases = [
  {
    name: 'count with a filter',
    input,
    mql: 'select count(*) as matched where status >= 500',
    duckdb: 'select count(*) as matched from {events} where status >= 500',
  },
  TWENTY_KEYS,
  {
    name: 'group by 300,000 keys',
    input,
    mql: 'select user, count(*) as n, sum(latency) as total group by user',
    duckdb: 'select user, count(*) as n, sum(latency) as total from {events} group by user',
    anyOrder: true,
  },
  {
    name: 'p99 by group',
    input,
    mql: 'select app, p99(latency) as slow group by app',
    // Given a decimal, not a double, quantile_disc works out the nearest rank exactly.
    duckdb: 'select app, quantile_disc(latency, 0.99) as slow from {events} group by app',
    anyOrder: true,
  },
  {
    name: 'count distinct',
    input,
    mql: 'select count(distinct user) as users',
    duckdb: 'select count(distinct user) as users from {events}',
  },
  {
    name: 'top 10',
    input,
    mql: 'select ts, path, latency order by latency desc limit 10',
    // mql's sort is stable; DuckDB needs a tie-break.
    duckdb: 'select ts, path, latency from {events} order by latency desc, ts limit 10',
  },
  {
    name: 'count per minute',
    input,
    mql: 'select count(*) as n window 1m on ts',
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select ${windowBounds('start', '1 minute')}, n
      from (select date_trunc('minute', ts) as start, count(*) as n from {events} group by start) order by start`,
  },
];

export default comparisonSuite(cases);
