import { isoText } from '../../sql.js';

const access = 'access.ndjson';
const PERCENTILES = {
  ...{ p1: 0.01, p5: 0.05, p10: 0.1, p25: 0.25, p50: 0.5 },
  ...{ p75: 0.75, p90: 0.9, p95: 0.95, p99: 0.99, p995: 0.995 },
};
const names = Object.keys(PERCENTILES);

export default [
  {
    name: 'sum, min, max, stddev by two keys',
    input: access,
    mql: 'select country, status, count(ua) as n, sum(latency) as total, min(latency) as best, max(path) as last_path, average(latency) as mean, stddev(latency) as spread group by country, status having count(*) > 5',
    duckdb: `select country, status, count(ua) as n, sum(latency) as total, min(latency) as best, max(path) as last_path,
      avg(latency) as mean, stddev(latency) as spread from {events} group by country, status having count(*) > 5`,
    anyOrder: true,
  },
  {
    name: 'every percentile',
    input: access,
    mql: `select ${names.map((name) => `${name}(latency) as at_${name}`).join(', ')}, median(latency) as middle, percentile(latency, 99.9) as tail`,
    duckdb: `select ${names.map((name, index) => `q[${index + 1}] as at_${name}`)}, q[5] as middle, q[11] as tail
      from (select quantile_disc(latency, [${Object.values(PERCENTILES)}, 0.999]) as q from {events})`,
  },
  {
    name: 'first, last, min_by, max_by',
    input: access,
    mql: 'select app, first(ts) as began, last(ts) as ended, min_by(length(path), path) as lowest, max_by(length(ip), ip) as highest group by app',
    // DuckDB's first and last depend on its threads; times only rise, so min and max stand in.
    duckdb: `select app, min(ts) as began, max(ts) as ended, min_by(length(path), path) as lowest,
      max_by(length(ip), ip) as highest from {events} group by app`,
    anyOrder: true,
  },
  {
    name: 'list',
    input: access,
    mql: 'select user, list(ts) as seen where status >= 400 group by user',
    duckdb: 'select user, list_sort(list(ts)) as seen from {events} where status >= 400 group by user',
    anyOrder: true,
  },
  {
    name: 'count_if, order by',
    input: access,
    mql: 'select app, 100 * count_if(status >= 500) / count(*) as percent group by 1 order by percent desc, app',
    duckdb: `select app, 100 * count_if(status >= 500) / count(*) as percent from {events}
      group by 1 order by percent desc, app`,
  },
  {
    name: 'distinct inside aggregates',
    input: access,
    mql: 'select country, count(distinct ip) as addresses, sum(distinct status) as codes group by country',
    duckdb:
      'select country, count(distinct ip) as addresses, sum(distinct status) as codes from {events} group by country',
    anyOrder: true,
  },
  {
    name: 'select distinct',
    input: access,
    mql: 'select distinct tenant, country',
    duckdb: 'select distinct tenant, country from {events}',
    anyOrder: true,
  },
  {
    name: 'top groups',
    input: access,
    mql: 'select path, count(*) as n group by path order by n desc, path limit 20',
    duckdb: 'select path, count(*) as n from {events} group by path order by n desc, path limit 20',
  },
  {
    name: 'sort everything',
    input: access,
    mql: 'select user, latency order by latency desc, user',
    duckdb: 'select user, latency from {events} order by latency desc, user',
  },
  {
    name: 'bucket',
    input: access,
    mql: "select bucket(ts, '5m') as slot, app, count(*) as n group by slot, app",
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select ${isoText('start')} as slot, app, n
      from (select time_bucket(interval 5 minute, ts) as start, app, count(*) as n from {events} group by all)`,
    anyOrder: true,
  },
];
