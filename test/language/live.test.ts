import { PassThrough } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Run } from '../../src/engine/run.js';
import { planQuery } from '../../src/plan/index.js';
import { ndjson, parseRows } from '../support/run.js';

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 2 });
const iso = (seconds) => new Date(seconds * 1000).toISOString();
const bounds = (start, end) => ({ window_start: iso(start), window_end: iso(end) });

/** A query over open streams, whose clock moves only when told to. */
function live(query, options = {}) {
  const [left, right] = [new PassThrough(), new PassThrough()];
  const spec = (bytes) => ({ kind: 'stream', bytes, isLive: true }) as const;
  let [now, sent, reports, output] = [0, 0, 0, ''];
  const running = new Run({ kind: 'query', stages: planQuery(query).stages }, [spec(left)], {
    threads: 1,
    sources: new Map([['b', spec(right)]]),
    clock: () => now,
    tuning: { tickMs: 2 },
    observer: { progress: () => reports++ },
    ...options,
  });
  const done = (async () => {
    for await (const chunk of running.output()) output += Buffer.from(chunk);
  })();
  const end = () => Promise.all([left.end(), right.end(), done]);
  onTestFinished(async () => void (await end()));

  async function settle() {
    await until(() => expect(running.ledger.bytes).toBe(sent));
    const before = reports;
    await until(() => expect(reports).toBeGreaterThan(before + 2));
  }

  async function gives(...rows) {
    await until(() => expect(parseRows(output).length).toBeGreaterThanOrEqual(rows.length));
    expect(parseRows(output)).toEqual(rows);
    output = '';
  }

  return {
    gives,
    end,
    sendRight: (...events) => right.write(ndjson(events)),
    /** Sets the clock, sends the events, and waits until the run has seen both. */
    async at(seconds, ...events) {
      await settle();
      now = seconds * 1000;
      sent += ndjson(events).length;
      if (events.length > 0) left.write(ndjson(events));
      await settle();
    },
  };
}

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

it('closes an event-time window after a later event and the lateness, then marks stragglers', async () => {
  const { at, gives, end } = live('select count(*) as n window 60 on ts having n > 1', { latenessMs: 5000 });
  await at(0, { ts: 10 });
  await at(100, { ts: 20 });
  await at(101, { ts: 70 }, {}, {});
  await at(104, { ts: 30 });
  await at(108);
  await gives();
  await at(109);
  await gives({ ...bounds(0, 60), n: 3 });
  await at(110, { ts: 40 }, { ts: 80 });
  await end();
  await gives(
    { ...bounds(0, 60), n: 1, late: true },
    { ...bounds(60, 120), n: 2 },
    { window_start: null, window_end: null, n: 2 },
  );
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

it('reads the injected clock in time functions', async () => {
  const { at, gives } = live("select tick() as t, now() as n where ts > ago('1m')");
  await at(100, { ts: 39 }, { ts: 41 });
  await gives({ t: 100_000, n: iso(100) });
});
