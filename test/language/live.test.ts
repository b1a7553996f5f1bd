import { expect, it } from 'vitest';
import { bounds, iso, live, liveRun } from '../support/live.js';
import { asStream, ndjson, parseRows } from '../support/run.js';

it('closes an arrival window while the input is silent, and the last one at its end', async () => {
  const { at, gives, end } = live('select k, count(*) as n window 10 group by k order by n desc limit 1');
  await at(1, { k: 'a' }, { k: 'b' });
  await at(9.999, { k: 'b' });
  await gives();
  await at(10);
  await gives({ k: 'b', n: 2 });
  await at(35, { k: 'c' });
  await end();
  await gives({ k: 'c', n: 1 });
});

it('counts an event in each sliding arrival window that covers it', async () => {
  const { at, gives } = live('select list(x) as xs window 10 5');
  await at(1, { x: 1 });
  await at(6, { x: 2 });
  await at(11, { x: 3 });
  await gives({ xs: [1, 2] });
  await at(20);
  await gives({ xs: [2, 3] }, { xs: [3] });
});

it('gives a count window as soon as it is full', async () => {
  const { at, gives, end } = live('select sum(x) as s window |2| where x > 0');
  await at(0, { x: 1 }, { x: -5 }, { x: 2 }, { x: 4 });
  await gives({ s: 3 });
  await end();
  await gives({ s: 4 });
});

it('passes only so many events a second in an RPS sample', async () => {
  const { at, gives } = live('select x sample {"strategy":"RPS","threshold":2}');
  await at(0, { x: 1 }, { x: 2 }, { x: 3 });
  await at(0.9, { x: 4 });
  await at(1, { x: 5 }, { x: 6 }, { x: 7 });
  await gives({ x: 1 }, { x: 2 }, { x: 5 }, { x: 6 });
});

it('joins streams in either order of arrival, and forgets older events', async () => {
  const { at, gives, sendRight, end } = live('from a join b 5 seconds on k');
  await at(0, { k: 1, l: 1 }, { k: 2, l: 2 }, { k: null });
  await at(4);
  sendRight({ k: 3, r: 3 }, { k: null }, { k: '1', l: 0, r: 1 });
  await gives({ k: 1, l: 1, r: 1 });
  await at(6, { k: 3, l: 3 });
  await gives({ k: 3, l: 3, r: 3 });
  await at(10, { k: 3, l: 4 });
  sendRight({ k: 2, r: 2 }, { k: 3, r: 5 });
  await end();
  await gives({ k: 3, l: 4, r: 5 });
});

it('does not count the time that the reader of a join pauses against its partners', async () => {
  const keys = Array.from({ length: 20_000 }, (_, k) => k);
  // Wide enough that neither side can be read ahead whole, and unequal, so that partners lie in different chunks.
  const pipe = (side, width) => asStream(ndjson(keys.map((k) => ({ k, [side]: k, pad: 'x'.repeat(width) })))).bytes;
  let [now, output] = [0, ''];
  const running = liveRun('select k, l, r from a join b 5 seconds on k', pipe('l', 200), pipe('r', 700), {
    clock: () => now,
  });
  for await (const chunk of running.output()) {
    output += Buffer.from(chunk);
    now += 60_000;
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  const rows = parseRows(output).sort((a, b) => a.k - b.k);
  expect(rows.length).toBe(keys.length);
  expect(rows).toEqual(keys.map((k) => ({ k, l: k, r: k })));
});

it('reads the injected clock in time functions', async () => {
  const { at, gives } = live("select tick() as t, now() as n where ts > ago('1m')");
  await at(100, { ts: 39 }, { ts: 41 });
  await gives({ t: 100_000, n: iso(100) });
});

const T = 1_800_000_000;

it('gives empty windows by the clock, once it has seen their group', async () => {
  const { at, gives } = live('select app, count(*) as n window 60 on ts fill group by app having n == 0', {
    latenessMs: 5000,
  });
  await at(T + 10, { ts: T + 10, app: 'a' });
  await at(T + 124);
  await gives();
  await at(T + 125);
  await gives({ ...bounds(T + 60, T + 120), app: 'a', n: 0 });
  await at(T + 130, { ts: T + 130, app: 'b' });
  await at(T + 245);
  await gives(
    { ...bounds(T + 120, T + 180), app: 'a', n: 0 },
    { ...bounds(T + 180, T + 240), app: 'a', n: 0 },
    { ...bounds(T + 180, T + 240), app: 'b', n: 0 },
  );
});

it('does not fill from an old log up to the present', async () => {
  const { at, gives } = live('select count(*) as n window 60 on ts fill', { latenessMs: 5000 });
  await at(T + 86_400, { ts: T + 10 });
  await at(T + 86_400 + 115);
  await gives({ ...bounds(T, T + 60), n: 1 }, { ...bounds(T + 60, T + 120), n: 0 });
});

it('fills arrival windows while the input is silent', async () => {
  const { at, gives } = live('select count(*) as n window 10 fill');
  await at(1, {});
  await at(31);
  await gives({ n: 1 }, { n: 0 }, { n: 0 });
});

it('ends a session by the clock, and corrects it for a late event', async () => {
  const { at, gives } = live('select u, count(*) as n, count(distinct p) as pages window session 60 on ts group by u', {
    latenessMs: 5000,
  });
  await at(T, { ts: T, u: 'a', p: 1 }, { ts: T, u: 'b', p: 1 });
  await at(T + 50, { ts: T + 50, u: 'a', p: 2 });
  await at(T + 64);
  await gives();
  await at(T + 65);
  await gives({ ...bounds(T, T + 60), u: 'b', n: 1, pages: 1 });
  await at(T + 115);
  await gives({ ...bounds(T, T + 110), u: 'a', n: 2, pages: 2 });
  await at(T + 120, { ts: T + 20, u: 'a', p: 2 });
  await at(T + 125);
  await gives({ ...bounds(T, T + 110), u: 'a', n: 3, pages: 2, late: true });
});

it('gives window functions that look only back at once, and others with each window', async () => {
  const running = live('select lag(x) over (partition by k) as before');
  await running.at(0, { k: 1, x: 'a' }, { k: 2, x: 'b' }, { k: 1, x: 'c' });
  await running.gives({}, {}, { before: 'a' });
  const windowed = live('select k, count(*) / sum(count(*)) over () as share window 10 group by k');
  await windowed.at(1, { k: 1 }, { k: 2 });
  await windowed.at(10);
  await windowed.gives({ k: 1, share: 0.5 }, { k: 2, share: 0.5 });
});
