import { describe, expect, it } from 'vitest';
import { QueryExecution } from '../../src/runtime/query-execution.js';
import { asFile, mql, ndjson, parseRows } from '../support/run.js';

const described = (events) => parseRows(mql(['--describe'], { input: ndjson(events) }).stdout);
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

async function describedOn(threads, events) {
  const program = { kind: 'describe', leavesOnly: false };
  const tuning = { rangeBytes: 2000, bytesPerWorker: 0 };
  let text = '';
  for await (const chunk of new QueryExecution(program, [asFile(ndjson(events))], { threads, tuning }).output())
    text += Buffer.from(chunk);
  return parseRows(text);
}

describe('--describe', () => {
  it('gives each path its types, how often it is there, and its range or commonest values', () => {
    const events = [{ a: 'x', n: 5, o: { l: [1, 2] } }, { a: 'y', n: -1 }, { a: 'y', n: null }, { a: true }];
    expect(described(events)).toEqual([
      { field: 'a', types: 'string, boolean', count: 4, percent: 100, distinct: 3, values: ['y', 'x', true] },
      { field: 'n', types: 'number, null', count: 3, percent: 75, distinct: 2, min: -1, max: 5, values: [-1, 5] },
      { field: 'o', types: 'object', count: 1, percent: 25 },
      { field: 'o.l', types: 'list', count: 1, percent: 25 },
      { field: 'o.l[*]', types: 'number', count: 1, percent: 25, distinct: 2, min: 1, max: 2, values: [1, 2] },
    ]);
  });

  it('ranges times by instant and quoted numbers by value', () => {
    const events = [
      { t: '2027-01-03T10:00:00+09:00', n: '10' },
      { t: '2027-01-03T02:00:00Z', n: '9' },
    ];
    expect(described(events)).toMatchObject([
      { min: '2027-01-03T01:00:00.000Z', max: '2027-01-03T02:00:00.000Z' },
      { min: 9, max: 10 },
    ]);
  });

  it('writes each name as a query must', () => {
    const keys = ['1', 'a b', 'a.b', 'select', 'tick`', "it's", '', '-x', '__proto__', '日本', 'e'];
    const events = [Object.fromEntries(keys.map((key, i) => [key, i]))];
    const query = `select ${described(events).map(({ field }, i) => `${field} as c${i}`)}`;
    expect(mql(['-o', 'raw', query], { input: ndjson(events) }).stdout).toBe(`${[...keys.keys()].join('\t')}\n`);
  });

  it('says so if no event matches its condition', () => {
    expect(mql(['--describe', 'a > 1'], { input: '{"a":1}\n' }).stderr).toContain('no event matches');
  });

  it('has the same columns whatever the input', () => {
    expect(mql(['--describe', '-o', 'csv'], { input: '{"a":null}' }).stdout).toBe(
      'field,types,count,percent,distinct,min,max,values,examples,use\na,null,1,100,,,,,,\n',
    );
  });

  it('keeps a piped table within 120 columns, without cutting a name', () => {
    const name = 'n'.repeat(100);
    const { stdout } = mql(['--describe', '-o', 'table'], { input: ndjson([{ a: 'x'.repeat(150), [name]: 1 }]) });
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(120);
    expect(stdout).toContain(name);
  });

  it.each([1, 3])('gives the first of too many values as examples, on %i threads', async (threads) => {
    const events = times(20_000, (i) => ({ id: `id-${i}`, n: i, side: i % 3 === 0 ? 'left' : 'right' }));
    const everywhere = { count: 20_000, percent: 100 };
    expect(await describedOn(threads, events)).toEqual([
      { field: 'id', types: 'string', ...everywhere, examples: times(5, (i) => `id-${i}`) },
      { field: 'n', types: 'number', ...everywhere, min: 0, max: 19_999 },
      { field: 'side', types: 'string', ...everywhere, distinct: 2, values: ['right', 'left'] },
    ]);
  });

  it.each([1, 3])('describes the keys past the 500th together, on %i threads', async (threads) => {
    const rows = await describedOn(
      threads,
      times(20_000, (i) => ({ users: { [`u${i}`]: i } })),
    );
    expect(rows.map(({ field }) => field)).toEqual(['users', ...times(500, (i) => `users.u${i}`), 'users[*]']);
    expect(rows.at(-1)).toMatchObject({ count: 19_500, min: 500, max: 19_999 });
  });
});

describe('--describe, on how to use a field', () => {
  const rowsOf = (...events) => parseRows(mql(['--describe'], { input: ndjson(events) }).stdout);
  const usesOf = (...events) =>
    Object.fromEntries(rowsOf(...events).flatMap(({ field, use }) => (use ? [[field, use]] : [])));

  it('names the keys that are read, and not those that another always wins over', () => {
    const event = { ts: 1798970400, time: 1798970400, log: { level: 'warn' }, level: 'odd', msg: 'a', message: 'b' };
    expect(usesOf(event, { MESSAGE: [104] })).toEqual({
      ts: 'time()',
      'log.level': 'severity()',
      msg: 'message()',
      MESSAGE: 'message()',
    });
  });

  it('shows epochs as times, and leaves other large numbers alone', () => {
    const rows = rowsOf({
      time: 1798970400000,
      createdAt: 1798970400,
      sent_timestamp: 1798970400,
      id: 1798970400,
      request_time: 12,
    });
    expect(rows.map(({ min }) => min)).toEqual([
      '2027-01-03T10:00:00.000Z',
      '2027-01-03T10:00:00.000Z',
      '2027-01-03T10:00:00.000Z',
      1798970400,
      12,
    ]);
  });

  it('names unnest for a wrapped list, and not for a list among other fields', () => {
    const Records = [
      { a: 1, b: 2 },
      { a: 3, b: 4 },
    ];
    expect(usesOf({ Records, next: 'x' })).toEqual({ Records: 'unnest Records' });
    expect(usesOf({ Records, id: 1, user: 'u', total: 2 })).toEqual({});
  });
});
