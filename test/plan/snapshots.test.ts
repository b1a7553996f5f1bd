import { expect, it } from 'vitest';
import { escapeControls } from '../../src/output/terminal/escape.js';
import { explain, explanationText } from '../../src/plan/explanation/index.js';
import { planTree } from '../../src/plan/planner.js';

const PLANS = {
  filters: [
    "level == 'error' and status >= 500",
    "select id, req.path sample 5% where app == 'api' order by ms desc limit 3 offset 1",
    "select lower(host) as a, concat(lower(host), '!') as b, lag(ms) as before where app == 'api'",
  ],
  subqueries: [
    "select id from (select id, app as service, ms * 2 as twice) where service == 'api' and twice > 10",
    "select * from (select * where a == 'x') where b == 'y'",
    "select app, n from (select app, count(*) as n, p99(ms) as slow group by app) where app == 'api' and n > 1",
    "select * from (select * limit 5) where app == 'api'",
    'select count(*) from (select id order by ms)',
    'select max(n) from (select app, count(*) as n window 1m on ts group by app)',
    "select id where app == 'api' and req in (select req where status == 503)",
    'select id where ms > (select avg(ms))',
    "select a from (select a, b union all select c, d) where a == 'x'",
  ],
  joins: [
    "select l.id, u.name from log l join users u on l.uid = u.id where u.team == 'ops' and l.app == 'api'",
    "select name, count(*) from log l left join users u on l.uid = u.id and u.team == 'ops' group by name",
    'select * from log join users using (uid)',
    'select a.x, b.y from log a, users b where a.k = b.k',
    'select team, b.size from a join b 60 seconds on app',
    "select id, item.sku unnest items as item where item.sku == 'pen' and shop == 'north'",
  ],
  windows: [
    'select app, count(*) as n window 5m 1m on ts fill group by app order by n desc limit 3',
    'select user, file() window 1m on ts',
    'select user, count(*) window session 5m on ts group by user',
    'select id qualify row_number() over (partition by app order by ms desc) <= 3',
    'select app, count(*) / sum(count(*)) over () as share group by app',
  ],
};

it.each(Object.keys(PLANS))('the plans of %s are as they were last reviewed', async (name) => {
  const texts = PLANS[name].map((query) => `-- ${query}\n${explanationText(explain(planTree(query), 'closures'))}`);
  await expect(escapeControls(texts.join('\n'), '\n')).toMatchFileSnapshot(`snapshots/${name}.txt`);
});
