import { describe, expect, it } from 'vitest';
import { CAUSES, causeLines } from '../../bench/data/causes.js';
import { Random, times } from '../../bench/data/random.js';
import { chanceOf } from '../../src/operators/contrast/statistics.js';
import { planContrast } from '../../src/plan/contrast.js';
import { planCondition } from '../../src/plan/narrowing.js';
import { QueryExecution } from '../../src/runtime/query-execution.js';
import { asFile, asStream, mql, ndjson, parseRows, run } from '../support/run.js';

const FAILS = 'status >= 500';
const logOf = (cause, seed, length) => `${times(length, causeLines(new Random(seed), CAUSES[cause])).join('\n')}\n`;

async function contrasted(input, condition = FAILS, options = {}) {
  const program = { kind: 'describe', leavesOnly: false, ...planContrast(planCondition(condition, {}), {}, undefined) };
  const spec = input.kind ? input : asStream(typeof input === 'string' ? input : ndjson(input));
  let text = '';
  for await (const chunk of new QueryExecution(program, [spec], { threads: 1, ...options }).output())
    text += Buffer.from(chunk);
  return parseRows(text);
}

/** Every tenth event fails. */
const eventsWith = (make, length = 400) =>
  times(length, (i) => ({ status: i % 10 === 0 ? 500 : 200, ...make(i % 10 === 0, i) }));
const conditionsOf = async (...args) => (await contrasted(...args)).map(({ condition }) => condition);

describe('a contrast of fifty fields', () => {
  it.each(Object.keys(CAUSES).filter((cause) => cause !== 'none'))('puts a planted %s first', async (cause) => {
    const { row, range } = CAUSES[cause];
    for (let seed = 1; seed <= 5; seed++) {
      const [first] = await contrasted(logOf(cause, 1000 * seed + cause.length, 1500));
      expect(first).toMatchObject(row);
      if (!range) continue;
      const edges = first.value.split(' to ').map(Number);
      for (const i of [0, 1]) expect(Math.abs(edges[i] - range[i])).toBeLessThan(0.25 * (range[1] - range[0]));
    }
  });

  it('reports nothing where there is no cause', async () => {
    for (let seed = 1; seed <= 25; seed++) expect(await contrasted(logOf('none', seed, 60 * seed))).toEqual([]);
  });

  it.each(['element', 'band', 'spelled', 'absence'])("gives a %s's counts as a query does", async (cause) => {
    const log = logOf(cause, 7, 1500);
    const [{ condition, matching, other }] = await contrasted(log);
    const counts = `select count(*) as n where (${condition}) group by status order by status desc`;
    expect((await run(counts, log)).rows.map(({ n }) => n)).toEqual([matching, other]);
  });
});

describe('a contrast', () => {
  it('finds one user among very many, and gives the same rows on any number of threads', async () => {
    const events = eventsWith((fails, i) => ({ user: fails && i % 20 === 0 ? 'u-bad' : `u${i}`, n: i % 10 }), 30_000);
    const file = asFile(ndjson(events));
    const rows = await contrasted(file);
    expect(rows[1]).toMatchObject({ field: 'user', value: 'u-bad', matching: 1500, estimated: true });
    expect(rows[1].other).toBeLessThan(5);
    for (const threads of [2, 5])
      expect(await contrasted(file, FAILS, { threads, tuning: { rangeBytes: 20_000, bytesPerWorker: 0 } })).toEqual(
        rows,
      );
  });

  it('leaves out what the condition reads, by name, by a function or by a search', async () => {
    const events = eventsWith((fails) => ({ level: fails ? 'error' : 'info', msg: fails ? 'a timeout' : 'ok' }));
    const fieldsFor = async (condition) => (await contrasted(events, condition)).map(({ field }) => field).sort();
    expect(await fieldsFor(FAILS)).toEqual(['level', 'msg']);
    expect(await fieldsFor("severity() == 'error'")).toEqual(['msg', 'status']);
    expect(await fieldsFor("message() like '%out'")).toEqual(['level', 'status']);
    expect(await fieldsFor("'timeout'")).toEqual(['level', 'status']);
  });

  it('gives at most five values of a field, though another of them holds the searched text', async () => {
    const events = times(8000, (i) =>
      i % 4 ? { kind: 'usual' } : { kind: i % 28 ? `k${i % 28}` : 'boom', note: 'boom' },
    );
    expect((await contrasted(events, "'boom'")).filter(({ field }) => field === 'kind')).toHaveLength(5);
  });

  it('leaves out ids, times and counters when the matches come in one burst', async () => {
    const events = times(2000, (i) => ({
      status: i >= 1900 ? 500 : 200,
      at: new Date(1.8e12 + 1000 * (i >> 4)).toISOString(),
      began: 1.8e12 + 1e7 * i + ((i * 7919) % 13) * 1e7,
      line: i,
      traceId: `t${i >> 4}`,
      span: `s${i >> 4}`,
      build: i >= 1900 ? 8 : 7,
    }));
    expect(await conditionsOf(events)).toEqual(['build == 8']);
  });

  it('counts equal values as one, a repeated element once, and the last of duplicate keys', async () => {
    const failed = (i) =>
      `{"status":500,"a":"old","a":"${i % 2 ? '\\u0078' : 'x'}","n":${i % 2 ? '1.0' : 1},"l":[{"k":"p"},{"k":"p"}]}\n`;
    const log = times(40, (i) => `${failed(i)}{"status":200,"a":"y","n":2,"l":[{"k":"q"}]}\n`).join('');
    expect((await contrasted(log)).map(({ condition, matching }) => [condition, matching])).toEqual([
      ["a == 'x'", 40],
      ['n == 1', 40],
      ["l[*].k == 'p'", 40],
    ]);
  });

  it('says once that an object is there, and not again for each of its fields', async () => {
    const events = eventsWith((fails, i) => (fails ? { retry: { at: `a${i}`, by: `b${i}` } } : { retry: null }));
    expect(await conditionsOf(events)).toEqual(['retry is not null']);
  });

  const isRare = (size) => size < 20 || size >= 980;
  const sized = (toEvent) => times(10_000, (i) => toEvent((i * 7919) % 1000));
  const statusIf = (fails) => (fails ? 500 : 200);

  it.each([
    ['two ranges', sized((size) => ({ size, status: statusIf(isRare(size)) })), ['size <= 19', 'size >= 980']],
    [
      'two bands',
      sized((size) => ({ size, status: statusIf(Math.abs(size - 125) < 25 || Math.abs(size - 715) < 15) })),
      ['size between 101 and 149', 'size between 701 and 729'],
    ],
    [
      'durations',
      sized((n) => ({ took: n < 900 ? `${n}ms` : `${n / 100}s`, status: statusIf(n >= 900) })),
      ["took >= '9000ms'"],
    ],
    [
      'a version that is a date',
      eventsWith((fails) => ({ v: fails ? '2024-06-20' : '2023-10-16' })),
      ["v == '2024-06-20'"],
    ],
    ['an empty list', eventsWith((fails) => ({ tags: fails ? [] : ['a'] })), ['not (tags[*] is not null)']],
  ])('finds %s, with conditions that find the same events', async (_, events, conditions) => {
    const rows = await contrasted(events);
    expect(rows.map(({ condition }) => condition).sort()).toEqual(conditions);
    for (const { condition, matching, other } of rows) {
      const found = await run(`select count(*) as n where ${condition}`, ndjson(events));
      expect(found.rows).toEqual([{ n: matching + other }]);
    }
  });

  it("computes Fisher's test", () => {
    // Fisher's lady tells 3 or 4 of her 4 cups rightly in 17 of the 70 ways to choose.
    expect(chanceOf([3, 1], [4, 4])).toBeCloseTo(17 / 70, 9);
    expect(chanceOf([20, 0], [20, 20]) * 137_846_528_820).toBeCloseTo(1, 6);
  });
});

describe('--contrast', () => {
  it('does not take a file for its condition', () => {
    const { status, stderr } = mql(['--contrast', 'fixtures/shop.log'], { input: '{"a":1}\n' });
    expect(stderr).toContain('--contrast needs a condition before the files');
    expect(status).toBe(2);
  });

  const time = (i) => new Date(1.8e12 + 1000 * i).toISOString();
  const input = ndjson(eventsWith((fails, i) => ({ time: time(i), host: fails ? (i < 200 ? 'a' : 'b') : 'c' })));

  it('keeps to a range of times, and writes csv', () => {
    expect(mql(['--contrast', FAILS, '--since', time(200), '-o', 'csv'], { input }).stdout).toBe(
      "field,value,matching_percent,other_percent,matching,other,condition,estimated\nhost,b,100,0,20,0,host == 'b',\n",
    );
  });

  it.each([
    ['status > 900', 'no event matches the condition'],
    ['status > 0', 'every event matches the condition'],
    ['stauts > 0', 'did you mean status?'],
    ["status > 0 and host != 'c'", 'no field sets the 40 matching events apart from the 360 others'],
  ])('says why %s gives no rows', (condition, reason) => {
    const { status, stdout, stderr } = mql(['--contrast', condition], { input });
    expect([status, stdout]).toEqual([0, '']);
    expect(stderr).toContain(reason);
  });

  it('draws bars within 80 columns, with control characters escaped', () => {
    const key = `\x1b[2J${'k'.repeat(100)}`;
    const events = eventsWith((fails) => ({ [key]: fails ? `\x1b]0;${'v'.repeat(200)}\n` : 'ok' }));
    const { stdout } = mql(['--contrast', FAILS, '-o', 'table'], { input: ndjson(events) });
    expect(stdout).not.toContain('\x1b');
    expect(stdout).toMatch(/^.{60,80}\n {2}matching +100% █{50} +40\n {2}other +0% +0\n$/);
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  it('shares its conditions with --describe', () => {
    const rows = parseRows(mql(['--describe', FAILS, '--until', time(199)], { input }).stdout);
    expect(rows.find(({ field }) => field === 'host')).toMatchObject({ count: 20, values: ['a'] });
  });
});
