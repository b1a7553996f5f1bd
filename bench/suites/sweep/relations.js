// SQL's joins, unions, subqueries and window functions, filled windows and sketches.
import { parseRows } from '../../agreement.js';
import { inBoth, windowBounds } from '../../sql.js';
import { eitherTime, joining } from '../sql.js';

const access = 'access.ndjson';
const anyOrder = { anyOrder: true };

const closeEstimates = {
  says: "both are estimates, and DuckDB's count a rough one, so they need only be within 30%",
  agree(...outputs) {
    const [ours, theirs] = outputs.map((output) => parseRows(output)[0]);
    return Object.keys(theirs).every((name) => Math.abs(ours[name] / theirs[name] - 1) < 0.3);
  },
};

export default [
  joining(
    'left join, grouped',
    access,
    'teams.ndjson',
    `select t.team as team, count(*) as n, max(l.latency) as worst
    from events l left join other t using (app) group by t.team`,
  ),
  joining(
    'left join: unanswered',
    'requests.ndjson',
    'responses.ndjson',
    `select q.id as id
    from events q left join other r on q.id = r.request where r.request is null`,
  ),
  joining(
    'full join',
    'requests.ndjson',
    'responses.ndjson',
    `select count(*) as n, count(q.id) as asked, count(r.request) as answered
    from events q full join other r on q.id = r.request`,
  ),
  inBoth(
    'with, joined back',
    access,
    `with busy as (select tenant, count(*) as n from events group by tenant having count(*) > 20)
    select l.app as app, max(b.n) as most, count(*) as total from events l join busy b on l.tenant = b.tenant group by l.app`,
    anyOrder,
  ),
  inBoth(
    'union',
    access,
    "select user from events where status = 500 union select user from events where app = 'help'",
    anyOrder,
  ),
  inBoth(
    'scalar subquery',
    access,
    'select count(*) as n from events where latency > 10 * (select avg(latency) from events) / 2',
  ),
  inBoth(
    'share of the total',
    access,
    'select path, count(*) / sum(count(*)) over () as share from events group by path order by share desc, path limit 20',
  ),
  inBoth(
    'rank',
    access,
    `select count(*) as n, sum(place) as total
    from (select rank() over (partition by app order by latency) as place from events)`,
  ),
  eitherTime(
    inBoth(
      'moving sum',
      access,
      `select max(recent) as most from (select
    sum(status) over (partition by country order by ts, status rows between 9 preceding and current row) as recent from events)`,
    ),
  ),
  inBoth(
    'frame of a duration',
    access,
    `select max(recent) as most from (select
    count(*) over (partition by app order by ts range between interval '1 minute' preceding and current row) as recent from events)`,
    { columns: { ts: 'TIMESTAMP' } },
  ),
  {
    name: 'filled windows',
    input: access,
    fileOnly: true,
    mql: "select count(*) as n window 10 on ts fill where country == 'IS'",
    columns: { ts: 'TIMESTAMP' },
    duckdb: `with counts as materialized
        (select time_bucket(interval 10 second, ts) as start, count(*) as n from {events} where country = 'IS' group by all)
      select ${windowBounds('start', '10 second')}, coalesce(n, 0) as n
      from (select unnest(generate_series(min(start), max(start), interval 10 second)) as start from counts)
      left join counts using (start) order by start`,
  },
  {
    name: 'sketches',
    input: access,
    mql: 'select approx_count_distinct(ip) as addresses, approx_percentile(latency, 99) as slow',
    duckdb: 'select approx_count_distinct(ip) as addresses, approx_quantile(latency, 0.99) as slow from {events}',
    weaker: closeEstimates,
  },
];
