import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { IN_UTC } from '../../src/core/query-zones.js';
import { momentOf } from '../../src/runtime/event-options.js';
import { caseCount } from '../support/effort.js';
import { asFile, asStream, BIN, mql, ndjson, parseRows, run, scratchFile, TINY } from '../support/run.js';

const START = 1798970400000;
const at = (seconds) => ({ ms: START + 1000 * seconds, nanos: 0 });

/** The same options, applied to one event at a time. */
function plainly(files, { since, until, order, context }) {
  let events = files.flatMap((file, input) => {
    let ms = -Infinity;
    return file.map((event) => {
      ms = event.time ?? ms;
      return { ...event, ms, input: order ? 0 : input };
    });
  });
  events = events.filter(({ ms }) => ms >= (since?.ms ?? -Infinity) && ms <= (until?.ms ?? Infinity));
  if (order) events.sort((a, b) => (a.ms === b.ms ? 0 : a.ms - b.ms));
  const { before, after } = context ?? { before: 0, after: 0 };
  const isNear = ({ input }, i) =>
    events.slice(Math.max(0, i - after), i + before + 1).some((other) => other.kind === 'hit' && other.input === input);
  return events.filter(isNear).map(({ id }) => ({ id }));
}

describe('--since, --until, --sort and context', () => {
  const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
  const second = fc.nat(20);
  const event = fc.record({
    time: maybe(second.map((n) => at(n).ms)),
    kind: fc.constantFrom('hit', 'a', 'b', 'c', 'd'),
  });
  const files = fc.array(fc.array(event, { maxLength: 40, size: 'max' }), { minLength: 1, maxLength: 3 });
  const eventOptions = fc.record({
    since: maybe(second.map(at)),
    until: maybe(second.map((n) => at(n + 8))),
    order: maybe(fc.constantFrom('sort', 'merge')),
    context: maybe(fc.record({ before: fc.nat(3), after: fc.nat(3) })),
  });

  it.each([
    ['whole', {}, 150],
    ['in tiny tasks', { tuning: TINY }, 60],
    ['on closures', { codegen: false }, 20],
    ['on three threads', { tuning: TINY, threads: 3 }, 10],
  ])('give the rows of a plain reading, %s', async (_, options, numRuns) => {
    const check = async (given, eventOptions) => {
      const numbered = given.map((file, i) => file.map((event, j) => ({ id: 100 * i + j, ...event })));
      const inputs = numbered.map((file) => (given.length === 1 ? asStream(ndjson(file), 50) : asFile(ndjson(file))));
      const { rows } = await run("select id where kind == 'hit'", inputs, { ...options, eventOptions });
      expect(rows).toEqual(plainly(numbered, eventOptions));
    };
    await fc.assert(fc.asyncProperty(files, eventOptions, check), {
      seed: 11,
      numRuns: caseCount(numRuns),
      endOnFailure: true,
    });
  });

  describe('on lines that needles skip', () => {
    // Times jump about and many events have none, so a time taken from the wrong line changes the rows.
    const events = fc
      .sample(fc.tuple(fc.nat(20), fc.nat(2), fc.nat(40)), { seed: 5, numRuns: 6000, unbiased: true })
      .map(([n, untimed, miss], id) => ({
        id,
        time: untimed || id % 1000 < 60 ? undefined : at(n).ms,
        kind: miss ? 'other' : 'hit',
        pad: 'x'.repeat(id % 97 ? 150 : 900),
      }));
    const [query, range] = ["select id where kind == 'hit'", { since: at(5), until: at(14) }];

    it.each([
      ['LF', '\n', { tuning: { partBytes: 9000 } }, range],
      ['CRLF, sorted', '\r\n', { tuning: { partBytes: 9000 } }, { ...range, order: 'sort' }],
      ['threads', '\n', { tuning: { rangeBytes: 20_000, partBytes: 9000, bytesPerWorker: 0 }, threads: 2 }, range],
    ])('still give each event the time of the one before it: %s', async (_, lineEnd, options, eventOptions) => {
      const file = asFile(ndjson(events).replaceAll('\n', lineEnd));
      const { rows, metrics } = await run(query, file, { ...options, eventOptions });
      expect(rows).toEqual(plainly([events], eventOptions));
      expect(metrics.skipped).toBeGreaterThan(events.length / 2);
    });

    it('take the time of a shard’s first events from the shard before', async () => {
      const file = asFile(ndjson(events.slice(0, 1200)));
      const rows = [];
      for (let index = 1; index <= 13; index++) {
        const options = { shard: { index, count: 13 }, tuning: { partBytes: 2000 }, eventOptions: range };
        rows.push(...(await run('select id', file, options)).rows);
      }
      expect(rows).toEqual(plainly([events.slice(0, 1200).map((event) => ({ ...event, kind: 'hit' }))], range));
    });
  });

  const A = scratchFile(ndjson([1, 4, 5].map((n) => ({ time: at(n).ms, msg: `a${n}` }))), 'a.log');
  const B = scratchFile(
    '{"ts":"2027-01-03T19:00:02+09:00","msg":"b2"}\npanic\n{"ts":"2027-01-03T10:00:06Z","msg":"b6"}\n',
    'b.log',
  );
  const messages = (...args) =>
    mql(['-o', 'raw', '--text', ...args, A, B])
      .stdout.trim()
      .split('\n');

  it('comes before the whole query', () => {
    expect(messages('--sort', 'select message(), lag(msg) limit 3')).toEqual(['a1\t', 'b2\ta1', 'panic\tb2']);
    expect(messages('--sort', "select first(msg), last(msg) where msg != 'a1'")).toEqual(['b2\tb6']);
    expect(messages('--since', '2027-01-03 10:00:04', 'select count(*) from (select * limit 9)')).toEqual(['3']);
    expect(messages('-A', '1', "select msg from (where msg == 'a1') where msg != 'a1'")).toEqual(['a4']);
  });

  const SINCE = ['--since', '2027-01-03 10:00:04'];

  it('holds for --describe and --queries', () => {
    expect(parseRows(mql([...SINCE, '--describe', A]).stdout).map(({ min }) => min)).toContain(
      '2027-01-03T10:00:04.000Z',
    );
    const set = scratchFile(ndjson([{ id: 'q', query: "select count(*) as n where msg != 'a5'" }]));
    expect(mql([...SINCE, '--queries', set, A]).stdout).toContain('{"n":1}');
  });

  it('filters what goes into a state, and gives fill its range in a merge', () => {
    const query = 'select count(*) as n window 1s on time fill';
    const range = [...SINCE, '--until', '2027-01-03 10:00:07.5'];
    const input = ['1/2', '2/2']
      .map((part) => mql([...range, '--shard', part, '--emit-state', query, A]).stdout)
      .join('');
    const counts = (...args) => parseRows(mql([...args, '--merge', query], { input }).stdout).map(({ n }) => n);
    expect([counts(), counts(...range)]).toEqual([
      [1, 1],
      [1, 1, 0, 0],
    ]);
    expect(mql([...SINCE, '--merge', 'select count(*)'], { input })).toMatchObject({ status: 2 });
  });

  it('shows as nodes of the plan', () => {
    expect(mql([...SINCE, '--sort', '-B', '2', '--explain', "msg == 'a4'"]).stdout).toMatch(
      /^context 2 before and 0 after .*\ntime sort\nevent time since 2027-01-03T10:00:04/m,
    );
  });

  it('leaves a joined lookup whole', () => {
    const names = scratchFile('{"msg":"a4","name":"four"}\n');
    expect(messages('--since', '2027-01-03', `select name from log l join '${names}' n on l.msg = n.msg`)).toEqual([
      'four',
    ]);
  });

  it.each([
    ['full', '%s', true],
    ['left', '%s', false],
    ['full', "(select * from %s where time() >= '2027-01-03')", false],
  ])('in a %s join with %s, hints that one side is left whole: %s', (type, side, hints) => {
    const query = `select l.msg from log l ${type} join ${side.replace('%s', `'${A}'`)} r on l.msg = r.msg`;
    expect(mql([...SINCE, query, scratchFile(readFileSync(A))]).stderr.includes('only the first side')).toBe(hints);
  });

  it.each(['', 'from l', 'from stream'])('holds for a joined subquery of the input, with "%s"', (from) => {
    const query = `select count(*) from l cross join (select msg ${from} where msg == 'a1') b`;
    const count = (...options) => mql(['-o', 'raw', '--text', ...options, query, A]).stdout;
    expect(count()).not.toBe('0\n');
    expect(count('--since', '2027-01-03 10:00:04')).toBe('0\n');
  });

  it('holds for each part of a union', () => {
    const union = (where = '') => `select msg from '${A}' ${where} union all select msg from '${B}' ${where}`;
    const given = (...args) => mql(['-o', 'raw', '--text', ...args]);
    expect(given('--since', '2027-01-03 10:00:05', union()).stdout).toBe('a5\nb6\n');
    expect(given('--since', '2027-01-03 10:00:06', union())).toMatchObject({ stdout: 'b6\n', stderr: '' });
    expect(given('--tail', '1', union()).stdout).toBe('a5\nb6\n');
    expect(given('-B', '2', union("where msg in ('a4', 'b6')")).stdout).toBe('a1\na4\nb2\n\nb6\n');
    for (const option of ['--sort', '--follow'])
      expect(given(option, union())).toMatchObject({ status: 2, stderr: expect.stringContaining('union') });
  });

  it.each([
    ["time() > '2028-01-01'", 'time() runs from 2027-01-03 10:00:01 to 2027-01-03 10:00:05 UTC'],
    ["select count(*) where msg != 'x' and time < ago('36500d')", 'time runs from 2027-01-03 10:00:01 to'],
    ["time >= '2027-01-03 10:00:02' and time < '2027-01-03 10:00:03'", 'no event is in that range of time'],
    ["time between '2020-01-01' and '2020-01-02'", 'no event is in that range of time'],
  ])('gives the range that %s misses', (query, hint) => {
    expect(mql([query, A]).stderr).toContain(hint);
  });

  it('does not blame a time filter that lets events through', () => {
    expect(mql(["time > '2027-01-01' and msg == 'x'", A]).stderr).toBe('');
  });

  it('labels a chart in the zone', () => {
    const { stdout } = mql(['--zone', 'America/St_Johns', '-o', 'chart', 'select count(*) window 1m on time', A]);
    expect(stdout).toContain('max 3 at 06:30');
    expect(stdout).toContain('from 2027-01-03 06:30 -03:30');
  });

  it('orders times to the nanosecond', () => {
    const input = ndjson(['2', '1'].map((n) => ({ n, time: `2027-01-03T10:00:00.00000000${n}Z` })));
    expect(mql(['--sort', '-o', 'raw', 'select n'], { input }).stdout).toBe('1\n2\n');
  });

  it('shows the source of each log line, and the gaps between matches', () => {
    expect(mql(['--sort', '-B', '1', '-o', 'log', "'panic' or 'b6'", A, B]).stdout.split('\n')).toEqual([
      'b.log | 2027-01-03 10:00:02.000 b2',
      'b.log | panic',
      '--',
      'a.log | 2027-01-03 10:00:05.000 a5',
      'b.log | 2027-01-03 10:00:06.000 b6',
      '',
    ]);
  });

  it('shows the source for a glob that the query names', () => {
    const glob = A.replace(/a\.log$/, '[ab].log');
    expect(mql(['-o', 'log', `select * from '${glob}' limit 1`]).stdout).toBe('a.log | 2027-01-03 10:00:01.000 a1\n');
  });

  it.each([[[]], [['--sort']]])("shows a container's time in a log line under %j", (args) => {
    const input = ndjson([{ log: '{"msg":"up"}\n', stream: 'stdout', time: '2027-01-03T10:00:00Z' }]);
    expect(mql([...args, '-o', 'log'], { input }).stdout).toBe('2027-01-03 10:00:00.000 up\n');
  });

  it("gives the input's range, in the zone, when it misses everything", () => {
    const { status, stderr } = mql(['--since', '2030-01-01', '--zone', 'Asia/Tokyo', A, B]);
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/^[^\n]*2027-01-03 19:00:01 to 2027-01-03 19:00:06 Asia\/Tokyo\n$/),
    ]);
  });

  it('names an input without times, and fails if none has any', () => {
    const untimed = scratchFile('{"n":1}\n', 'untimed.log');
    expect(mql(['--since', '2027-01-03', A, untimed])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('untimed.log: the events have no time'),
    });
    expect(mql(['--since', '1h', untimed])).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('no event has a time'),
    });
  });

  it.each([
    [['--since', '10'], 'how long ago'],
    [['--since', '1h', '--until', '2h'], 'later than'],
    [['-C', '2'], 'need a condition'],
    [['-A', 'x', 'a'], 'whole number'],
    [['--sort', '--shard', '1/2'], 'cannot be used with'],
  ])('refuses %j', (args, advice) => {
    expect(mql([...args, A])).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  });

  it('merges followed files, and the events that come a moment apart', async () => {
    const line = (n) => ndjson([{ time: at(n).ms, n }]);
    const [a, b] = [scratchFile(line(1) + line(3)), scratchFile(line(2))];
    const child = spawn(process.execPath, [BIN, '--follow', '--sort', 'select n', a, b]);
    onTestFinished(() => void child.kill('SIGKILL'));
    let output = '';
    child.stdout.on('data', (text) => {
      output += text;
    });
    const gives = (numbers) => vi.waitFor(() => expect(parseRows(output).map(({ n }) => n)).toEqual(numbers), 20_000);
    await gives([1, 2, 3]);
    appendFileSync(a, line(5));
    appendFileSync(b, line(4));
    await gives([1, 2, 3, 4, 5]);
  });
});

it.each([
  ['15m', '2027-01-03T09:45:00'],
  ['2 hours ago', '2027-01-03T08:00:00'],
  ['-1d', '2027-01-02T10:00:00'],
  ['now', '2027-01-03T10:00:00'],
  ['yesterday', '2027-01-02T00:00:00'],
  ['9:30', '2027-01-03T09:30:00'],
  ['2026-12-24 18:00+01:00', '2026-12-24T17:00:00'],
  ['1798970401', '2027-01-03T10:00:01'],
])('--since %s is %s', (text, time) => {
  expect(momentOf('--since', text, START, IN_UTC).ms).toBe(Date.parse(`${time}Z`));
});
