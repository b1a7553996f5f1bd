import { describe, expect, it } from 'vitest';
import { asFile, run, TINY } from '../support/run.js';

const EVENTS = `{"id":1,"a":{"b":1,"c.d":2},"a.b":1.50,"s":"Hi","tags":["x","y"],"items":[{"id":7,"q":1},{"id":8,"q":2}],"ts":"2027-01-03T10:00:00Z","n":12345678901234567890,"k":"p","__proto__":5}
{"id":2,"a":{"b":2},"s":"500","tags":[],"items":{"u":{"id":7}},"ts":"2027-01-03 19:00:30+0900","n":1,"k":"q","flag":true,"z":null}
{"id":3,"s":null,"tags":"x","ts":1798970470,"n":"2","k":"p","flag":1,"http_x":1,"count":4}
`;
const RIGHT = '{"k":"p","id":10,"r":"P"}\n{"k":"p","id":11}\n{"k":null}\n{"id":"2.0","r":"two"}\n';

const bounds = (start, end) => `"window_start":"2027-01-03T${start}.000Z","window_end":"2027-01-03T${end}.000Z"`;

/** A query and its rows. A list stands for rows of only these ids. */
const CASES: Record<string, [string, string | number[]][]> = {
  conditions: [
    ['select id where !flag', [1]],
    ['select id where flag', [2]],
    ['select id where not flag == true', [1, 3]],
    ['select id where not items[*].id == 7', [3]],
    ['select id where items[*].id != 7', [1]],
    ['select id where items[*].id == 7 and items[*].q == 2', [1]],
    ["select id where s not like 'H%' and id in :ids", [3]],
    ["select id where s ilike 'h_'", [1]],
    ["select id where ts >= '2027-01-03T10:00:30Z' and ts < '2027-01-04'", [2, 3]],
    ["select id where ts between '2027-01-03' and '2027-01-03 10:00:30'", [1, 2]],
    ["select id where ts in ('2027-01-03T10:01:10Z', 'x')", [3]],
    ["select id where ts - '2027-01-03T10:00:00Z' == 30000", [2]],
    ['SELECT id WHERE count > 3 -- a comment\n;', [3]],
    ["select id where id = '1' || s <> 'x' && !(id in (2))", [1, 3]],
    ["select id where s ==+ ('H', '0') and s ==* ('hi', 500)", [2]],
    ['select id where has(z) and z is null', [2]],
    ['select id where contains(items[*].id, 8)', [1]],
    ['select id where n + 1 == 12345678901234567891', [1]],
    ['select id where raw() ==+ \'"u":\'', [2]],
    ['select id limit 0', []],
  ],
  columns: [
    [
      'select a.b, a.c.d, tags[-1], items[*].id as ids',
      '{"a.b":1.50,"a":{"c.d":2},"tags":{"-1":"y"},"ids":[7,8]} {"a":{"b":2},"ids":[7]} {}',
    ],
    ["select e[^'http'], __proto__, s[0]", '{"__proto__":5} {} {"http_x":1}'],
    [
      "select n * 2, -n as m, 1 / 0, 'lit', 5 limit 1",
      '{"n * 2":24691357802469135780,"m":-12345678901234567890,"lit":"lit","5":5}',
    ],
    [
      "select keys(a) as k, split(ts, '-')[1] as m, parse_json('{\"a\":1}').a as p limit 1",
      '{"k":["b","c.d"],"m":"01","p":1}',
    ],
    ["select case when id > 1 then 'a' end as c, if(flag, 1, 2) as i", '{"i":2} {"c":"a","i":1} {"c":"a","i":2}'],
    ['select *, id + 1 as y from (select id, k) limit 1', '{"id":1,"k":"p","y":2}'],
    ['select *, id + 1 as id from (select k, id) limit 1', '{"k":"p","id":2}'],
    ['select * except (a.b, id) from (select id, k, a) where id == 2', '{"k":"q","a":{}}'],
    ['select * except (items[*].q) from (select items) limit 1', '{"items":[{"id":7},{"id":8}]}'],
    ['select id as k order by k desc limit 2', '{"k":3} {"k":2}'],
    ['select id as x having x > 2', '{"x":3}'],
    ['select distinct k', '{"k":"p"} {"k":"q"}'],
    ['select id order by s desc', [1, 2, 3]],
    ['select id order by k desc, 1 desc', [2, 3, 1]],
    ['select id - lag(id) as d, lag(id, k) as p order by id desc', '{"d":1,"p":1} {"d":1} {}'],
    ['select lag(id) as p where id != 2', '{} {"p":1}'],
    [
      'select id anomaly mad id 0.5 1.4',
      '{"id":1,"anomalous":false} {"id":2,"anomalous":false} {"id":3,"anomalous":true}',
    ],
    ['select id anomaly mad s 1 0.5 having anomalous', '{"id":2,"anomalous":true}'],
  ],
  aggregates: [
    [
      "select k, count(*), sum(n), max(tags[0]), count(distinct a.b) group by k having e['COUNT(*)'] > 0 order by 2",
      '{"k":"q","COUNT(*)":1,"SUM(n)":1,"MAX(tags.0)":null,"COUNT(distinct a.b)":1} {"k":"p","COUNT(*)":2,"SUM(n)":12345678901234567892,"MAX(tags.0)":"x","COUNT(distinct a.b)":1}',
    ],
    ["select count(id) as n window 5 having e['COUNT(id)'] > 1", '{"n":3}'],
    ['select k group by k order by min(id) desc', '{"k":"q"} {"k":"p"}'],
    ['select k, sum(id) as id group by k having sum(id) > 2 and id == 4', '{"k":"p","id":4}'],
    ['select upper(k) as k, max(id) - min(id) as d group by k', '{"k":"P","d":2} {"k":"Q","d":0}'],
    ['select a.b group by a.b order by a.b desc', '{"a.b":2} {"a.b":1.5} {"a.b":null}'],
    [
      'select sum(items[*].q) as s, list(items[*].id) as l, count_if(items[*].id == 7) as c, max_by(items[*].id, items[*].q) as m',
      '{"s":3,"l":[7,8,7],"c":2,"m":8}',
    ],
    [
      'select count(*) as c, sum(id) as s, list(id) as l, avg(id) as a, min(id) as m where false',
      '{"c":0,"s":0,"l":[],"a":null,"m":null}',
    ],
    ["select split(s, 'i') as p, count(*) as n group by p having p[*] == 'H'", '{"p":["H",""],"n":1}'],
    ['select upper(keys(a)[*]) as u group by keys(a)', '{"u":["B","C.D"]} {"u":["B"]} {"u":null}'],
    ['select k from (select k, count(*) as n group by k) where n > 1', '{"k":"p"}'],
  ],
  windows: [
    ['select k, count(*) as n window |2|', '{"k":"p","n":2} {"k":"p","n":1}'],
    ['select id window |2| order by id desc limit 1', [2, 3]],
    ["select e[^''], lag(id) as p from (select id) window |3| order by id desc limit 1", '{"id":3,"p":2}'],
    ['select count(*) as n window 1ms', '{"n":3}'],
    ['select count(*) as n window 1m on ts order by n limit 1', `{${bounds('10:01:00', '10:02:00')},"n":1}`],
    [
      'select id window 1m 30 on ts where id == 2',
      `{${bounds('10:00:00', '10:01:00')},"id":2} {${bounds('10:00:30', '10:01:30')},"id":2}`,
    ],
    ['select count(*) as n window 1m on k', '{"window_start":null,"window_end":null,"n":3}'],
  ],
  'unnest and join': [
    ['select * unnest items', '{"id":7,"q":1} {"id":8,"q":2} {"key":"u","value":{"id":7}}'],
    ['select id, tag, line() as l unnest tags as tag', '{"id":1,"tag":"x","l":1} {"id":1,"tag":"y","l":1}'],
    ['select line() as l, has(id) as h unnest items', '{"l":1,"h":true} {"l":1,"h":true} {"l":2,"h":false}'],
    ['select * from (select id, tags) unnest tags as tags', '{"id":1,"tags":"x"} {"id":1,"tags":"y"}'],
    ['select count(*) as n unnest tags as t unnest items as i', '{"n":4}'],
    [
      'select id, b.id as rid, r, line() as l from a join b 5 seconds on k',
      '{"id":1,"rid":10,"r":"P","l":1} {"id":3,"rid":10,"r":"P","l":3}',
    ],
    ["select b.`id` as x, b['id'] as y, e['b']['id'] as z from a join b 5 seconds on k limit 1", '{"x":10,"y":10}'],
    ['select id from a join b 5 seconds on k where b.id == 10 and not raw() ==+ \'"id":10\'', [1, 3]],
    ['select line() as l unnest items where raw() == \'{"id":8,"q":2}\'', '{"l":1}'],
    ["select e[^''] unnest items where line() == 1", '{"id":7,"q":1} {"id":8,"q":2}'],
    ['select id, r from a join b 5 seconds on id', '{"id":2,"r":"two"}'],
    ['select id from a join b 5 seconds on z', []],
    ['select b.id, count(*) as n from a join b 5 seconds on k group by b.id', '{"b.id":10,"n":2}'],
    [
      'select r, t from a join b 5 seconds on k unnest tags as t where a.id == 1',
      '{"r":"P","t":"x"} {"r":"P","t":"y"}',
    ],
    [
      'select * from a join b 5 seconds on k where b.id == 10 and line() == 3',
      `${EVENTS.split('\n')[2].slice(0, -1)},"r":"P"}`,
    ],
  ],
};

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  it.each(cases)('%s', async (query, rows) => {
    const expected = typeof rows === 'string' ? rows : rows.map((id) => `{"id":${id}}`).join(' ');
    const sources = new Map(query.includes(' join ') ? [['b', asFile(RIGHT)]] : []);
    for (const options of [{ codegen: 'required' }, { codegen: false, rewrite: false, tuning: TINY }]) {
      const { text } = await run(query, asFile(EVENTS), { ...options, sources, params: { ids: [1, 3] } });
      expect(text.trim().replaceAll('\n', ' ')).toBe(expected);
    }
  });
});

it.each(['line()', 'lag(s)'])('gives raw() as it was read, beside %s in a window', async (other) => {
  const line = String.raw`{"s":"\"},[", "t":[{"u":"\u0000"}]}`;
  const { rows } = await run(`select raw() as r, ${other} window 1m on ts`, `${line}\n${line}\n`);
  expect(rows.map(({ r }) => r)).toEqual([line, line]);
});

it('sees only the last of duplicate keys through [*]', async () => {
  const { rows } = await run('select m[*] as all, m[*] == 1 as any', '{"m":{"a":1,"b":2,"\\u0061":3}}');
  expect(rows).toEqual([{ all: [3, 2], any: false }]);
});

it('warns of repeated join keys and of values that are not numbers', async () => {
  const sources = new Map([['b', asFile(RIGHT)]]);
  const { warnings } = await run('select sum(k) from a join b 1 seconds on k', asFile(EVENTS), { sources });
  expect(warnings).toEqual([expect.stringContaining('skipped 2 values'), expect.stringContaining('1 repeated key')]);
});

it('extrapolates counts and sums of a sample, and nothing else', async () => {
  const query = (extrapolate) => `select count(*) as n, sum(x) as s, avg(x) as a, count(distinct x) as d
    sample {"strategy":"RANDOM","threshold":25,"factor":100,"extrapolate":${extrapolate}}`;
  const input = asFile('{"x":3}\n'.repeat(4000));
  const [{ n }] = (await run(query(false), input, { seed: 1 })).rows;
  expect(Math.abs(n - 1000)).toBeLessThan(100);
  expect((await run(query(true), input, { seed: 1 })).rows).toEqual([{ n: 4 * n, s: 12 * n, a: 3, d: 1 }]);
});

it('keeps a field that is selected before * in its place', async () => {
  const { text } = await run('select b, a + 1 as c, *', '{"a":1,"b":2}');
  expect(text).toBe('{"b":2,"c":2,"a":1}\n');
});
