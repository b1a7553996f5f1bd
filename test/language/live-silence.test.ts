import { expect, it } from 'vitest';
import { bounds, live } from '../support/live.js';

const LATENESS = { latenessMs: 5000 };

it('reports a session that never finished, with no later event to close it', async () => {
  const { at, gives } = live(
    "select id window session 60 on ts group by id having count_if(msg == 'done') == 0",
    LATENESS,
  );
  await at(1000, { ts: 1000, id: 'a', msg: 'start' }, { ts: 1000, id: 'b', msg: 'start' });
  await at(1030, { ts: 1030, id: 'b', msg: 'done' }, { ts: 1030, id: 'a', msg: 'working' });
  await at(1080);
  await gives();
  await at(1200);
  await gives({ ...bounds(1000, 1090), id: 'a' });
});

it('joins two live sessions when an event arrives between them', async () => {
  const { at, gives, end } = live('select count(*) as n window session 60 on ts', LATENESS);
  await at(1100, { ts: 1000 }, { ts: 1100 });
  await at(1101, { ts: 1050 });
  await end();
  await gives({ ...bounds(1000, 1160), n: 3 });
});

it('keeps giving empty windows by the clock, for each group that has been seen', async () => {
  const { at, take } = live('select app, count(*) as n window 60 on ts fill group by app having n == 0', LATENESS);
  await at(1030, { ts: 1030, app: 'api' }, { ts: 1030, app: 'web' });
  await at(1090, { ts: 1090, app: 'web' });
  await at(1150);
  await at(1160);
  expect(await take(1)).toEqual([{ ...bounds(1080, 1140), app: 'api', n: 0 }]);
  await at(1210);
  await at(1220);
  expect(await take(2)).toEqual(['api', 'web'].map((app) => ({ ...bounds(1140, 1200), app, n: 0 })));
});
