// Jobs whose cost lies after the scan.
import { comparisonSuite } from '../comparison.js';
import { inBoth } from '../sql.js';
import aggregate from './aggregate.js';
import input from './input.js';
import sweep from './sweep.js';

const access = 'access.ndjson';

function borrowed(suite, name) {
  const { runs: _, ...benchmark } = suite.cases.find((candidate) => candidate.name === name);
  return benchmark;
}

export const TEN_MILLION_GROUPS = inBoth(
  'ten million groups (at 500 MB)',
  'unique-keys.ndjson',
  'select key, sum(bytes) as total from events group by key',
);

export default comparisonSuite([
  borrowed(aggregate, 'group by 20 keys'),
  borrowed(aggregate, 'group by 300,000 keys'),
  inBoth(
    'group by unique keys',
    'requests.ndjson',
    'select id, count(*) as n, max(bytes) as most from events group by id',
    { anyOrder: true },
  ),
  borrowed(aggregate, 'p99 by group'),
  inBoth('count distinct by group', access, 'select app, count(distinct user) as users from events group by app', {
    anyOrder: true,
  }),
  borrowed(sweep, 'select distinct'),
  borrowed(sweep, 'sort everything'),
  inBoth(
    'groups of groups',
    access,
    `select visits, count(*) as users
    from (select user, count(*) as visits from events group by user) group by visits order by visits`,
  ),
  inBoth(
    'filter outside a subquery',
    access,
    `select ts, path, status
    from (select ts, country, path, status from events) where country = 'NL'`,
  ),
  borrowed(sweep, 'text functions'),
  borrowed(sweep, 'floats: number functions'),
  borrowed(input, 'gzip'),
  borrowed(input, 'zstd'),
  { ...TEN_MILLION_GROUPS, anyOrder: true, apart: true, memory: true, runs: 1 },
]);
