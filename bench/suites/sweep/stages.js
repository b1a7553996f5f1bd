// Windows, samples, joins and subqueries.
import { isDeepStrictEqual } from 'node:util';
import { parseRows } from '../../agreement.js';
import { events, windowBounds } from '../../sql.js';

const access = 'access.ndjson';
const timed = { ts: 'TIMESTAMP' };

/** Two samples of the same share, each counted in `matched` after scaling by `scale`. */
function similarCounts(scale = 1) {
  return {
    says: 'the samples differ, so only their sizes are compared',
    agree(...outputs) {
      const [ours, theirs] = outputs.map((output) => parseRows(output)[0].matched / scale);
      return Math.abs(ours - theirs) <= 0.02 * theirs + 6 * Math.sqrt(theirs);
    },
  };
}

function flagsAnomalies(ours, theirs) {
  let estimate;
  const expected = parseRows(theirs).map((row) => {
    estimate = estimate === undefined ? row.n : estimate + (estimate < row.n ? 1 : -1);
    return { ...row, anomalous: 1.0625 * estimate < row.n };
  });
  return isDeepStrictEqual(parseRows(ours), expected);
}

export default [
  {
    name: 'tumbling window by group',
    input: access,
    mql: 'select country, max(latency) as worst window 30 on ts group by country',
    columns: timed,
    duckdb: `select ${windowBounds('start', '30 second')}, country, worst from
      (select time_bucket(interval 30 second, ts) as start, country, max(latency) as worst from {events} group by all)`,
    anyOrder: true,
  },
  {
    name: 'sliding window',
    input: access,
    mql: 'select count(*) as n, max(latency) as worst window 5m 1m on ts',
    columns: timed,
    duckdb: `select ${windowBounds('start', '5 minute')}, n, worst from (
        select pane - to_minutes(back) as start, sum(n) as n, max(worst) as worst
        from (select date_trunc('minute', ts) as pane, count(*) as n, max(latency) as worst from {events} group by all),
          range(5) as shifts(back)
        group by start)
      order by start`,
  },
  {
    name: 'count window',
    input: access,
    mql: 'select count(*) as n, avg(latency) as mean window |1000|',
    duckdb: `select count(*) as n, avg(latency) as mean
      from (select (row_number() over () - 1) // 1000 as batch, latency from {events}) group by batch order by batch`,
  },
  {
    name: 'arrival window',
    input: access,
    fileOnly: true,
    mql: "select e['ua'], COUNT(e['ip']) from stream window 60 group by e['ua']",
    duckdb: 'select ua, count(ip) as "COUNT(ip)" from {events} group by ua',
    anyOrder: true,
  },
  {
    name: 'anomaly',
    input: access,
    mql: 'select count(*) as n window 10 on ts anomaly mad n 1 1.0625',
    columns: timed,
    duckdb: `select ${windowBounds('start', '10 second')}, n
      from (select time_bucket(interval 10 second, ts) as start, count(*) as n from {events} group by all) order by start`,
    weaker: { says: 'DuckDB only counts; the flags are worked out from its rows, untimed', agree: flagsAnomalies },
  },
  {
    name: 'lag',
    input: access,
    mql: 'select latency - lag(latency) as change, lag(status, app) as previous where status >= 400',
    duckdb: `select latency - before as change, lag(status) over (partition by app order by position) as previous
      from (select row_number() over () as position, lag(latency) over () as before, latency, status, app
        from {events} where status >= 400)`,
    anyOrder: true,
  },
  {
    name: 'sample percent',
    input: access,
    mql: 'select count(*) as matched, avg(latency) as mean sample 5%',
    duckdb: 'select count(*) as matched, avg(latency) as mean from {events} using sample 5% (bernoulli)',
    weaker: similarCounts(),
  },
  {
    name: 'sample, extrapolated',
    input: access,
    mql: 'select count(*) as matched sample {"strategy":"RANDOM","threshold":1000,"factor":10000,"extrapolate":true} where status == 200',
    duckdb: 'select count(*) * 10 as matched from {events} where status = 200 using sample 10% (bernoulli)',
    weaker: similarCounts(10),
  },
  {
    name: 'sticky sample',
    input: access,
    mql: 'select count(*) as matched sample {"strategy":"STICKY","keys":["user"],"threshold":2000}',
    duckdb: 'select count(*) as matched from {events} where hash(user) % 10000 < 2000',
    weaker: similarCounts(),
  },
  {
    name: 'sample by rate',
    input: access,
    mql: 'select user where status == 429 sample {"strategy":"RPS","threshold":1000000000}',
    // A rate that is never reached keeps the answer independent of the clock.
    duckdb: 'select user from {events} where status = 429',
  },
  {
    name: 'join a lookup table',
    input: access,
    sources: { teams: 'teams.ndjson' },
    mql: 'select team, count(*) as n, max(latency) as worst from stream join teams 60 seconds on app group by team',
    duckdb: `select team, count(*) as n, max(latency) as worst
      from {events} as stream join ${events('teams.ndjson')} as teams using (app) group by team`,
    anyOrder: true,
  },
  {
    name: 'two sources',
    input: access,
    sources: { other: 'access-tenth.ndjson' },
    mql: 'select status, count(*) as n from stream, other group by status',
    duckdb: `select status, count(*) as n
      from (select status from {events} union all select status from ${events('access-tenth.ndjson')}) group by status`,
    anyOrder: true,
  },
  {
    name: 'subquery of groups',
    input: access,
    mql: 'select visits, count(*) as tenants from (select tenant, count(*) as visits group by tenant) group by visits order by visits limit 10',
    duckdb: `select visits, count(*) as tenants from (select count(*) as visits from {events} group by tenant)
      group by visits order by visits limit 10`,
  },
  {
    name: 'subquery of events',
    input: access,
    mql: 'select app, sum(cost) as total from (select app, latency * 2 as cost where status == 200) where cost > 50 group by app',
    duckdb: `select app, sum(cost) as total from (select app, latency * 2 as cost from {events} where status = 200)
      where cost > 50 group by app`,
    anyOrder: true,
  },
  {
    name: 'early limit',
    input: access,
    mql: 'select ts, ip where status == 503 limit 20',
    duckdb: 'select ts, ip from {events} where status = 503 limit 20',
  },
];
