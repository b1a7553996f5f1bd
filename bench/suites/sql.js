// Joins, subqueries, window functions and sessions.
import { comparisonSuite } from '../comparison.js';
import { events, inBoth, isoText } from '../sql.js';

const access = 'access.ndjson';

/** As `inBoth`, with a second input that the query joins as `other`. */
export function joining(name, input, other, query, rest) {
  const { duckdb, ...benchmark } = inBoth(name, input, query, { anyOrder: true, sources: { other }, ...rest });
  return { ...benchmark, duckdb: duckdb.replace(/(?<=join |from )other\b/g, () => events(other)) };
}

/** DuckDB may order by a time as text or as a timestamp. */
export const eitherTime = ({ duckdb, ...benchmark }) => ({
  ...benchmark,
  duckdb: { text: duckdb, timestamp: { sql: duckdb, columns: { ts: 'TIMESTAMP' } } },
});

export default comparisonSuite([
  joining(
    'small lookup',
    access,
    'teams.ndjson',
    'select l.ts as ts, l.path as path, t.team as team from events l join other t on l.app = t.app',
  ),
  joining(
    'two large inputs',
    'requests.ndjson',
    'responses.ndjson',
    `select q.app as app, count(*) as n, sum(r.ms) as total
    from events q join other r on q.id = r.request group by q.app`,
  ),
  inBoth(
    'in (select ...)',
    access,
    'select ts, user, path from events where user in (select user from events where status = 503)',
    { anyOrder: true },
  ),
  inBoth(
    'top three per group',
    access,
    `select app, country, latency, user from events
    qualify row_number() over (partition by app, country order by latency desc, user) <= 3`,
    { anyOrder: true },
  ),
  eitherTime(
    inBoth(
      'lag over a partition',
      access,
      `select user, status,
    coalesce(lag(status) over (partition by user order by ts, status), 0) as previous from events`,
      { anyOrder: true },
    ),
  ),
  {
    name: 'sessions',
    input: access,
    fileOnly: true,
    mql: 'select user, count(*) as n window session 30m on ts group by user',
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select ${isoText('min(ts)')} as window_start, ${isoText('max(ts) + interval 30 minute')} as window_end, user, count(*) as n
      from (select user, ts, sum(opens) over (partition by user order by ts) as session
        from (select user, ts, coalesce(ts >= lag(ts) over (partition by user order by ts) + interval 30 minute, true)::int as opens
          from {events}))
      group by user, session`,
    anyOrder: true,
  },
]);
