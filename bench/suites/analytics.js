// Questions of web analytics, in the style of ClickBench. Every top N has a full tie-break, so that it has one answer.
import { comparisonSuite } from '../comparison.js';
import { times } from '../data/random.js';
import { wideId } from '../data/web.js';
import { isoText } from '../sql.js';
import { onWeb } from './web.js';

/** The ten largest groups. */
const top = (keys, { also = '', where } = {}) =>
  `select ${keys}, count(*) as n${also} from events ${where ? `where ${where}` : ''}
    group by ${keys} order by n desc, ${keys} limit 10`;

const ONE_SITE = "site = 1 and day >= '2027-01-03' and day <= '2027-01-09' and reload = 0";
const byHost = (pattern) => `select regexp_replace(referrer, ${pattern}, '\\1') as host, avg(length(referrer)) as mean,
  count(*) as n, min(referrer) as least from events where referrer <> '' group by host order by n desc, host limit 25`;

export default comparisonSuite(
  [
    onWeb('count with a filter', 'select count(*) as n from events where campaign <> 0'),
    onWeb('sum, count, avg', 'select sum(campaign) as total, count(*) as n, avg(width) as mean from events'),
    onWeb('avg of 64-bit ids', 'select round(avg(visitor) / 1e12) as mean from events'),
    onWeb('distinct visitors', 'select count(distinct visitor) as n from events'),
    onWeb('distinct searches', 'select count(distinct search) as n from events'),
    onWeb('range of days', 'select min(day) as began, max(day) as ended from events'),
    onWeb('top campaigns', top('campaign', { where: 'campaign <> 0' })),
    onWeb(
      'top regions, four aggregates',
      top('region', { also: ', sum(campaign) as total, avg(width) as mean, count(distinct visitor) as users' }),
    ),
    onWeb(
      'top phones, distinct visitors',
      top('os, phone', { also: ', count(distinct visitor) as users', where: "phone <> ''" }),
    ),
    onWeb('top searches', top('engine, search', { where: "search <> ''" })),
    onWeb('top visitors', top('visitor')),
    onWeb('top pairs of visitor and search', top('visitor, search')),
    onWeb(
      'top of visitor, minute and search',
      `select visitor, extract(minute from "at") as m, search, count(*) as n from events
      group by visitor, m, search order by n desc, visitor, m, search limit 10`,
      {
        mql: `select visitor, extract(minute from at) as m, search, count(*) as n from events
        group by visitor, m, search order by n desc, visitor, m, search limit 10`,
        columns: { at: 'TIMESTAMP' },
      },
    ),
    onWeb('one visitor', `select view_id from events where visitor = ${wideId(40)}`),
    onWeb('like', "select count(*) as n from events where url like '%/maps/%'"),
    onWeb(
      'like, Cyrillic, grouped',
      top('search', {
        also: ', min(url) as least, count(distinct visitor) as users',
        where: "title like '%погода%' and url not like '%/news/%' and search <> ''",
      }),
    ),
    onWeb(
      'whole events, top 10',
      "select * from events where url like '%/forum/%' order by load_ms desc, view_id limit 10",
    ),
    onWeb('first searches in order', "select search from events where search <> '' order by search limit 10"),
    onWeb(
      'mean length, having',
      `select site, avg(strlen(url)) as mean, count(*) as n from events
      group by site having count(*) > 100 order by mean desc, site limit 25`,
    ),
    onWeb('regex replacement as a key', byHost(String.raw`'^https?://(?:www\.)?([^/]+)/.*$'`)),
    onWeb('90 sums', `select ${times(90, (i) => `sum(width + ${i}) as s${i}`).join(', ')} from events`),
    onWeb('top of unique pairs', top('view_id, ip', { also: ', sum(reload) as reloads, avg(width) as mean' })),
    onWeb(
      'computed keys',
      `select ip, ip % 7 as a, ip % 11 as b, count(*) as n from events
      group by ip, a, b order by n desc, ip limit 10`,
    ),
    onWeb('top titles of a site', top('title', { where: ONE_SITE })),
    onWeb(
      'case as a key, offset',
      `select source, case when engine = 0 and campaign = 0 then referrer else '' end as origin, url,
      count(*) as n from events where ${ONE_SITE} group by source, origin, url order by n desc, source, origin, url limit 10 offset 50`,
    ),
    onWeb(
      'views a minute',
      `select date_trunc('minute', at) as m, count(*) as n from events
      where ${ONE_SITE} group by m order by m limit 10 offset 20`,
      {
        columns: { at: 'TIMESTAMP' },
        duckdb: `select ${isoText('start')} as m, n from (select date_trunc('minute', "at") as start, count(*) as n from {events}
        where ${ONE_SITE} group by start order by start limit 10 offset 20) order by start`,
      },
    ),
  ],
  { ranked: true },
);
