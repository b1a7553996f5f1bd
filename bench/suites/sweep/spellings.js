// Everyday SQL's functions, reshaping, and what mql knows of logs.
import { times, token } from '../../data/random.js';
import { inBoth, isoText } from '../../sql.js';

const access = 'access.ndjson';
const service = 'service.ndjson';
const anyOrder = { anyOrder: true };
const TERMS = times(1000, (index) => token(100 + index));

export default [
  inBoth(
    'cast, filter, corr',
    service,
    `select method, count(*) filter (where status >= 500) as failed,
    sum(cast(ms / 7 as int)) as total, round(corr(level, status), 6) as tie from events group by all`,
    anyOrder,
  ),
  inBoth(
    'split_part, left, strpos',
    access,
    `select split_part(path, '/', 3) as version, left(ua, 4) as agent,
    max(strpos(ip, '.1')) as place from events group by all`,
    anyOrder,
  ),
  {
    name: 'date_trunc, hour, intervals',
    input: access,
    mql: "select date_trunc('hour', ts + interval '30 minutes') as slot, hour(ts) as h, count(*) as n group by all",
    columns: { ts: 'TIMESTAMP' },
    duckdb: `select ${isoText('start')} as slot, h, n
      from (select date_trunc('hour', ts + interval '30 minutes') as start, hour(ts) as h, count(*) as n from {events} group by all)`,
    anyOrder: true,
  },
  inBoth('md5, sha256', access, 'select md5(user) as who, sha256(ip) as place from events where status >= 400'),
  inBoth('objects and lists', access, 'select {who: user, place: [country, ip]} as client, status from events'),
  {
    name: 'url_path, url_param',
    input: service,
    mql: "select url_param(url, 'page') as page, count(distinct url_path(url)) as paths group by page",
    duckdb: `select split_part(url, '?page=', 2) as page, count(distinct split_part(url, '?', 1)) as paths
      from {events} group by page`,
    anyOrder: true,
  },
  {
    name: 'severity(), time(), message()',
    input: service,
    mql: "select time() as t, message() as m where severity() >= 'error'",
    duckdb: `select ${isoText('epoch_ms(time)')} as t, msg as m from {events} where level >= 50`,
  },
  {
    name: 'pattern()',
    input: service,
    mql: 'select count(*) as n group by pattern(msg) order by n',
    duckdb: "select count(*) as n from {events} group by regexp_replace(msg, '[0-9.]+', '', 'g') order by n",
  },
  {
    name: 'address range',
    input: access,
    mql: "select count(*) as n where ip between '10.4.0.0' and '10.19.255.255'",
    duckdb: "select count(*) as n from {events} where split_part(ip, '.', 2)::int between 4 and 19",
  },
  {
    name: 'a long or of ==+',
    input: access,
    mql: `select count(*) as n where ${TERMS.map((term) => `path ==+ '${term}'`).join(' or ')}`,
    duckdb: `select count(*) as n from {events} where regexp_matches(path, '${TERMS.join('|')}')`,
  },
];
