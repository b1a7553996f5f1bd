// Answers that would show where the engine cuts its input, its windows or its rows.

import { describe, expect, it } from 'vitest';
import { asFile, asStream, mql, ndjson, parseRows, run, scratchFile, TINY } from '../support/run.js';

const upTo = (count) => Array.from({ length: count }, (_, i) => i);

async function expectEveryCut(query, events, rows) {
  const text = ndjson(events);
  expect((await run(query, asFile(text))).rows).toEqual(rows);
  expect((await run(query, asFile(text), { tuning: TINY })).rows).toEqual(rows);
  expect((await run(query, asFile(text), { tuning: TINY, threads: 3 })).rows).toEqual(rows);
  expect((await run(query, asStream(text, 97), { tuning: TINY })).rows).toEqual(rows);
}

describe('a query over a windowed, grouped subquery', () => {
  // In minute m, group a has 2m + a + 1 events.
  const events = upTo(6).flatMap((m) => upTo(2).flatMap((a) => upTo(2 * m + a + 1).map(() => ({ ts: m * 60, a }))));
  const inner = '(select count(*) as n, a window 1m on ts group by a)';

  it.each([
    [`select max(n) as most, count(*) as rows from ${inner}`, [{ most: 12, rows: 12 }]],
    [`select n from ${inner} order by n desc limit 2`, [{ n: 12 }, { n: 11 }]],
    [`select n from ${inner} limit 3`, [{ n: 1 }, { n: 2 }, { n: 3 }]],
    [`select distinct a from ${inner}`, [{ a: 0 }, { a: 1 }]],
    [
      `select a, sum(n) as total from ${inner} group by a`,
      [
        { a: 0, total: 36 },
        { a: 1, total: 42 },
      ],
    ],
    [`select lag(n) as before from ${inner} limit 3`, [{}, { before: 1 }, { before: 2 }]],
    [`select sum(n) as total from ${inner} window |5|`, [{ total: 15 }, { total: 40 }, { total: 23 }]],
    [
      'select sum(n) as total from (select count(*) as n window 1m on ts group by a order by n desc limit 1)',
      [{ total: 42 }],
    ],
  ])('sees its rows as one input: %s', (query, rows) => expectEveryCut(query, events, rows));
});

it('first() and last() follow the input when a line gives hundreds of rows for each of its bytes', () => {
  const zeros = upTo(1199).map(() => 0);
  const events = [
    { id: 1, a: [...zeros, 1], b: [...zeros, 2] },
    { id: 2, a: [3], b: [4] },
    { id: 3, a: [5], b: [6] },
  ];
  const query =
    'select first(id) as f, last(id) as l, last(x) as lx, max_by(id, x + y > 0) as m unnest a as x unnest b as y';
  return expectEveryCut(query, events, [{ f: 1, l: 3, lx: 5, m: 1 }]);
});

it('a query set limits the events of a window on several threads', () => {
  const pad = 'x'.repeat(1000);
  const events = upTo(80_000).map((i) => ({ ts: Math.floor(i / 10), status: i, pad }));
  const queries = scratchFile(ndjson([{ id: 'q', query: 'select status window 1h on ts limit 1' }]));
  const result = mql(['--threads', '2', '--queries', queries, scratchFile(ndjson(events))]);
  expect(result).toMatchObject({ status: 0, stderr: '' });
  expect(parseRows(result.stdout).map(({ row }) => row.status)).toEqual([0, 36_000, 72_000]);
});
