// Times are epoch seconds. The clock starts at 1000, so an event stamped later than it is from a host that runs ahead.

import { describe, expect, it } from 'vitest';
import { bounds, live } from '../support/live.js';

const LATENESS = { latenessMs: 5000 };

describe('an event-time window on a stream', () => {
  it('closes after a later event and a quiet time', async () => {
    const { at, gives, end } = live('select count(*) as n window 60 on ts having n > 1', LATENESS);
    await at(1000, { ts: 10 });
    await at(1100, { ts: 20 });
    await at(1101, { ts: 70 }, {}, {});
    await at(1104, { ts: 30 });
    await at(1108);
    await gives();
    await at(1109);
    await gives({ ...bounds(0, 60), n: 3 });
    await at(1110, { ts: 80 });
    await end();
    await gives({ ...bounds(60, 120), n: 2 }, { window_start: null, window_end: null, n: 2 });
  });

  it('is not closed by an event that is stamped ahead of the clock', async () => {
    const { at, gives, end } = live('select count(*) as n window 60 on ts', LATENESS);
    for (const now of [1020, 1030, 1040, 1050]) await at(now, { ts: now }, { ts: now + 3600 });
    await at(1079, { ts: 1079 });
    await gives();
    await at(1081, { ts: 1081 });
    await at(1090);
    await gives({ ...bounds(1020, 1080), n: 5 });
    await end();
    await gives({ ...bounds(1080, 1140), n: 1 }, { ...bounds(4620, 4680), n: 4 });
  });

  it('raises no false alert while one of two hosts is an hour ahead', async () => {
    const { at, gives, end } = live('select count(*) as n window 60 on ts having n > 1000', LATENESS);
    for (let now = 1020; now < 1200; now += 9) await at(now, { ts: now + 3600 }, { ts: now });
    await end();
    await gives();
  });

  it('is not closed before it has had an event', async () => {
    const { at, gives } = live('select count(*) as n window 60 on ts', LATENESS);
    await at(1000, { ts: 130 }, { ts: 190 });
    await at(1010);
    await gives({ ...bounds(120, 180), n: 1 });
    await at(1011, { ts: 70 });
    await at(1012, { ts: 71 });
    await gives();
    await at(1020);
    await gives({ ...bounds(60, 120), n: 2 });
  });
});

describe('late events', () => {
  it('are gathered into one row with the whole result, each time they fall quiet', async () => {
    const { at, gives, end } = live(
      'select count(*) as n, count(distinct u) as us, median(x) as m window 60 on ts',
      LATENESS,
    );
    await at(1000, { ts: 10, u: 'a', x: 1 }, { ts: 20, u: 'b', x: 2 }, { ts: 70 });
    await at(1010);
    await gives({ ...bounds(0, 60), n: 2, us: 2, m: 1 });
    await at(1011, { ts: 30, u: 'a', x: 7 });
    await at(1012, { ts: 40, u: 'c', x: 8 }, { ts: 50, u: 'c', x: 9 });
    await gives();
    await at(1020);
    await gives({ ...bounds(0, 60), n: 5, us: 3, m: 7, late: true });
    await at(1030, { ts: 1, u: 'd' });
    await end();
    await gives({ ...bounds(0, 60), n: 6, us: 4, m: 7, late: true }, { ...bounds(60, 120), n: 1, us: 0, m: null });
  });

  it.each([
    ['n > 2', [], [{ ...bounds(0, 60), n: 3, late: true }]],
    ['n == 2', [{ ...bounds(0, 60), n: 2 }], []],
    ['n > 1000', [], []],
  ])('give a row that obeys having %s', async (condition, onTime, late) => {
    const { at, gives, end } = live(`select count(*) as n window 60 on ts having ${condition}`, LATENESS);
    await at(1000, { ts: 10 }, { ts: 20 }, { ts: 70 });
    await at(1010);
    await gives(...onTime);
    await at(1011, { ts: 30 });
    await end();
    await gives(...late);
  });

  it('correct their own group', async () => {
    const { at, take } = live('select k, sum(x) as s window 60 on ts group by k', LATENESS);
    await at(1000, { ts: 10, k: 'a', x: 1 }, { ts: 20, k: 'b', x: 2 }, { ts: 70, k: 'a' });
    await at(1010);
    await take(2);
    await at(1011, { ts: 30, k: 'b', x: 40 }, { ts: 31, k: 'c', x: 5 });
    await at(1020);
    expect((await take(2)).filter(({ k }) => k !== 'a')).toEqual([
      { ...bounds(0, 60), k: 'b', s: 42, late: true },
      { ...bounds(0, 60), k: 'c', s: 5, late: true },
    ]);
  });

  it('correct each sliding window that covers them', async () => {
    const { at, gives } = live('select count(*) as n window 60 30 on ts', LATENESS);
    await at(1000, { ts: 70 }, { ts: 900 });
    await at(1010);
    await gives({ ...bounds(30, 90), n: 1 }, { ...bounds(60, 120), n: 1 });
    await at(1011, { ts: 80 });
    await at(1020);
    await gives({ ...bounds(30, 90), n: 2, late: true }, { ...bounds(60, 120), n: 2, late: true });
  });

  it('give a partial row once their window no longer fits in memory', async () => {
    const { at, take, gives } = live('select count(distinct id) as n window 1 on ts', { ...LATENESS, memory: 1 << 16 });
    for (let round = 0; round < 4; round++) {
      const ids = Array.from({ length: 10_000 }, (_, i) => round * 10_000 + i);
      await at(1000 + round * 10, ...ids.map((id) => ({ ts: Math.floor(id / 200), id: `request-${id}` })));
    }
    await at(1100);
    await take(199);
    await at(1101, { ts: 0, id: 'straggler' });
    await at(1110);
    await gives({ ...bounds(0, 1), n: 1, late: true, partial: true });
  });
});
