import { comparisonSuite } from '../comparison.js';
import { inBoth } from '../sql.js';

export const onWeb = (name, query, rest) => inBoth(name, 'web.ndjson', query, rest);

export default comparisonSuite([
  onWeb('count', 'select count(*) as n from events'),
  onWeb(
    'count by group',
    'select lang, count(*) as n from events where reload = 0 group by lang order by n desc, lang',
  ),
  onWeb(
    'distinct users by group',
    `select region, count(distinct visitor) as users from events
    group by region order by users desc, region limit 10`,
  ),
  onWeb(
    'min and max by user, top 10',
    `select visitor, min(load_ms) as best, max(load_ms) as worst from events
    group by visitor order by worst desc, best, visitor limit 10`,
  ),
  onWeb('top URLs', 'select url, count(*) as n from events group by url order by n desc, url limit 10'),
]);
