import { utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { linePatterns } from '../../src/formats/patterns/table.js';
import { FORMAT_NAMES, FORMATS } from '../../src/formats/registry.js';
import { asFile, mql, run } from '../support/run.js';

const WRITTEN = new Date('2027-01-04T09:00:00Z');

async function rowsOf(text: string, query = 'select *', options = {}, written = WRITTEN) {
  const file = asFile(`${text}\n`);
  utimesSync(file.path, written, written);
  return (await run(query, file, options)).rows;
}

describe('the table of patterns', () => {
  it.each(linePatterns())('reads $sample', async ({ kind, sample, fields }) => {
    const format = FORMAT_NAMES.find((name) => FORMATS[name].lineKinds & kind);
    expect(await rowsOf(sample)).toMatchObject([fields]);
    expect(await rowsOf(sample, 'select *', { format })).toEqual(await rowsOf(sample));
    expect(await rowsOf(sample, 'select text')).toEqual([{ text: sample }]);
  });

  it.each(linePatterns())('reads $sample inside container logs', async ({ sample }) => {
    const time = '2027-01-03T10:00:00.123456789Z';
    const docker = JSON.stringify({ log: `${sample}\n`, stream: 'stdout', time });
    const [event] = await rowsOf(sample);
    const lines = [`web-1  | ${sample}`, `${time} stdout F ${sample}`, `${time} ${sample}`, docker];
    expect(await rowsOf(lines.join('\n'))).toEqual(lines.map(() => event));
  });
});

describe('a dated line', () => {
  it.each([
    ['2027-01-03T11:00:00.000+01:00  INFO 1 --- [ main] o.s.App : up', 'info', '1 --- [ main] o.s.App : up'],
    ['2027-01-03 10:00:00,000 - root - WARNING - low', 'warn', 'root - WARNING - low'],
    ['2027-01-03 10:00:00,000 MainThread root ERROR low', 'error', 'MainThread root ERROR low'],
    ['2027-01-03 14:00:00.000 +04 [7] ERROR:  bad', 'error', '[7] ERROR:  bad'],
    ['2027-01-03 15:30:00.000 +05:30 [ERR] bad', 'error', 'bad'],
    ['2027-01-03 10:00:00 -12 degrees', undefined, '-12 degrees'],
    ['2027/01/03 10:00:00 [error] 12#12: open() failed', 'error', '12#12: open() failed'],
    ['I, [2027-01-03T10:00:00.000000 #123]  INFO -- : Started', 'info', 'Started'],
    ['2027-01-03 10:00:00.000 UTC [7] ann@db FATAL:  no role', 'fatal', '[7] ann@db FATAL:  no role'],
    ['[Sun Jan 03 10:00:00.000000 2027] [core:error] [pid 1] bad', 'error', '[pid 1] bad'],
    ['2027-01-03T10:00:00.000Z\twarn\tslow', 'warn', 'slow'],
    ['[2027-01-03T10:00:00,000][INFO ][o.e.Node] up', 'info', '[o.e.Node] up'],
    ['03-Jan-2027 10:00:00.000 SEVERE [main] down', 'error', '[main] down'],
    ['Jan  3 10:00:00 ERROR db: down', 'error', 'db: down'],
    ['Jan 03, 2027 10:00:00 AM shop.Boot main', undefined, 'shop.Boot main'],
    ['2027/01/03 10:00:00 error reading file', undefined, 'error reading file'],
    ['2027/01/03 10:00:00 got ERROR from server', undefined, 'got ERROR from server'],
    ['2027-01-03 10:00:00 GET /a ERROR', undefined, 'GET /a ERROR'],
    ['2027-01-03T10:00:00Z connection failed: timeout', undefined, 'connection failed: timeout'],
  ])('%s has its time, level and message', async (line, s, m) => {
    expect(await rowsOf(line, 'select time() as t, severity() as s, message() as m')).toEqual([
      { t: '2027-01-03T10:00:00.000Z', s, m },
    ]);
  });

  it('has a level but no time if the order of its date cannot be told', async () => {
    expect(await rowsOf('17/06/09 20:10:40 INFO up', 'select time() is null as t, level')).toEqual([
      { t: true, level: 'INFO' },
    ]);
  });

  it('stays logfmt or JSON if that is all that follows the time', async () => {
    expect(await rowsOf('2027-01-03T10:00:00Z a=1 b=2\n2027-01-03T10:00:00Z {"a":3}')).toEqual([
      { a: 1, b: 2 },
      { a: 3 },
    ]);
  });

  it('is searched as it was written', async () => {
    const line = '2027-01-03 10:00:00 ERROR db down';
    expect(await rowsOf(line, "select level where '00 error db'")).toEqual([{ level: 'ERROR' }]);
    expect(await rowsOf(line, "select level where 'message'")).toEqual([]);
  });
});

it('searches an access log as written after a subquery or a join, also from a saved state', () => {
  const entry = (request, status) => `192.0.2.1 - - [03/Jan/2027:10:58:00 +0000] "${request} HTTP/1.1" ${status} 5\n`;
  const input = entry('GET /a', 200) + entry('POST /boom', 500);
  const sorted = '(select * order by status limit 5)';
  const query = (from) => `select status from ${from} where 'POST /boom' and not 'status'`;
  for (const from of ['(select *)', sorted, '(select 500 as n) c join (select *) l on l.status <= c.n'])
    expect(mql([query(from)], { input }).stdout).toBe('{"status":500}\n');
  const state = mql(['--emit-state', query(sorted)], { input }).bytes;
  expect(mql(['--merge', query(sorted)], { input: state }).stdout).toBe('{"status":500}\n');
});

it.each(['', 'order by time', 'order by time limit 1', 'qualify row_number() over (order by time) = 1'])(
  'gives the same raw() of an entry with %j',
  (rest) => {
    const text = '2027-01-03 10:00:02 ERROR boom';
    const { stdout } = mql(['-o', 'raw', `select raw() ${rest}`], { input: `${text}\n` });
    expect(JSON.parse(stdout)).toEqual({ text });
  },
);

it('searches an access log as written under --sort with context, and shows each field once', () => {
  const input = '192.0.2.1 - - [03/Jan/2027:10:58:00 +0000] "GET /a HTTP/1.1" 200 5\n';
  const shown = '2027-01-03 10:58:00.000 ip=192.0.2.1 method=GET path=/a protocol=HTTP/1.1 status=200 bytes=5\n';
  for (const options of [[], ['--sort', '-C1']])
    expect(mql([...options, '-o', 'log', "'GET /a'"], { input }).stdout).toBe(shown);
});

it("gives a time without a year the latest that is not after the file's date", async () => {
  const text = ['Jan  4', 'Jan  6', 'Dec 31', 'Feb 29'].map((day) => `${day} 08:00:00 box app: hi`).join('\n');
  const days = (await rowsOf(text, 'select time')).map(({ time }) => time.slice(0, 10));
  expect(days).toEqual(['2027-01-04', '2026-01-06', '2026-12-31', '2024-02-29']);
  expect((await rowsOf(text, 'select time', {}, new Date('2019-12-31T09:00Z')))[2].time).toBe('2019-12-31T08:00:00');
});

describe('--parse', () => {
  it('types each group by its own bytes', async () => {
    const parse = [String.raw`^(?<a>\d\d)(?<b>\d+) (?<c>\S+) (?<d>\S+)(?<e>!)?`];
    expect(await rowsOf('1205 - -1.5', 'select *', { parse })).toEqual([{ a: 12, b: '05', d: -1.5 }]);
  });

  it('tries its patterns in order, before logfmt and the known formats', async () => {
    const parse = ['^a=(?<first>.)', '(?<second>b=.|INFO)'];
    expect(
      await rowsOf('a=1 b=2\nc=1 b=2\n2027-01-03 10:00:00 INFO up\n{"b":"INFO"}\nc=1 d=2', 'select *', { parse }),
    ).toEqual([{ first: 1 }, { second: 'b=2' }, { second: 'INFO' }, { b: 'INFO' }, { c: 1, d: 2 }]);
  });

  describe('with lines that miss the pattern', () => {
    const JOB = String.raw`^(?<job>\w+)\|(?<ms>\d+)\|`;
    const counted = (pattern, input, ...options) =>
      mql(['--parse', pattern, ...options, 'select count(*) as n'], { input });

    it('takes them for bad lines if the pattern has no message', () => {
      const input = 'pay|900|error\npay|-|error\npay|n/a|error\nmail|5|info\n';
      expect(counted(`${JOB}(?<level>.*)`, input)).toMatchObject({
        stdout: '{"n":2}\n',
        stderr: expect.stringMatching(/:2: .*\n.*:3: /),
      });
      expect(counted(`${JOB}(?<level>.*)`, input, '--strict').status).toBe(3);
    });

    it.each([
      ['pay|900|ok\npay|-|failed\n', 'added to the message before them'],
      ['pay|900|ok\n2027-01-03 10:00:00 ERROR failed\n', 'read as a usual text log'],
    ])('says what became of them in %j', (input, fate) => {
      expect(counted(`${JOB}(?<message>.*)`, input).stderr).toContain(fate);
    });

    it.each(['level', 'message'])('keeps a stack trace without a word, behind a group named %s', (name) => {
      const input = 'pay|900|error\njava.io.IOException: gone\n\tat Cart.total\nmail|5|info\n';
      expect(counted(`${JOB}(?<${name}>.*)`, input, '--strict')).toMatchObject({ stdout: '{"n":2}\n', stderr: '' });
    });
  });

  it('has room for long names and nested groups on short lines', async () => {
    const names = Array.from({ length: 20 }, (_, i) => `${'name'.repeat(10)}${i}`);
    const parse = [`${names.map((name) => `(?<${name}>`).join('')}.${')'.repeat(names.length)}`];
    const event = Object.fromEntries(names.map((name) => [name, '\x01']));
    expect(await rowsOf('\x01\n'.repeat(500), 'select *', { parse })).toEqual(Array(500).fill(event));
  });

  it.each([
    ['(a', /--parse '\(a': /],
    ['(a)', /has no named group/],
  ])('refuses %s', (pattern, message) => {
    expect(mql(['--parse', pattern, 'select *'])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
