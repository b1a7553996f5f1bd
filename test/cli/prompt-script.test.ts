import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { EntryReader } from '../../src/cli/prompt/entries.js';
import { BIN, mql, ndjson, parseRows, scratchFile, scratchPath } from '../support/run.js';

const EVENTS = [
  { time: '2027-01-03T10:00:00Z', app: 'api', status: 200, user: 'ann', tags: ['a'] },
  { time: '2027-01-03T10:01:00Z', app: 'api', status: 500, user: 'bob', tags: ['a', 'b'] },
  { time: '2027-01-03T10:02:00Z', app: 'web', status: 503, user: 'ann', tags: ['c'] },
  { time: '2027-01-03T10:03:00Z', app: 'web', status: 200, user: 'cy', note: "it's $HOME! `x` \\" },
  { time: '2027-01-03T10:04:00Z', app: 'db', status: 200, user: 'bob' },
];
const log = scratchFile(ndjson(EVENTS), "the app's.log");
const teams = scratchFile(
  ndjson([
    { app: 'api', team: 'red' },
    { app: 'web', team: 'blue' },
  ]),
);
const script = (lines, options = [], env = {}) => mql(['-i', ...options, log], { input: lines.join('\n'), env });
const valuesOf = ({ stdout }) => parseRows(stdout).map((row) => Object.values(row).join(' '));

describe('narrowing', () => {
  it('applies to a file of the input that a question names, and not to another file', () => {
    const sources = [`'${log.replace("'", "''")}'`, 'same', `'${teams}'`];
    const questions = sources.map((source) => `select count(*) as n from ${source}`);
    expect(valuesOf(script(['.where status >= 500', ...questions], ['--source', `same=${log}`]))).toEqual([
      '2',
      '2',
      '2',
    ]);
  });

  it('applies to the events of the input, whatever the question', () => {
    const result = script(
      [
        ".where status == 500 or app == 'web' -- a comment",
        "select user where user == 'cy' or app == 'api';",
        'select count(*) as n from (select app group by app)',
        'select user where user in (select user where status == 200)',
        'select count(*) as n from stream a join stream b on a.user == b.user',
        'select team, count(*) as n from teams t join stream s on t.app == s.app group by team order by team',
        'select count(*) as n from teams',
        '.view bad select user, status where status >= 500',
        '.view worst select max(status) as top from bad',
        'with w as (select top from worst) select top from w',
        ".where tags[*] == 'b'",
        "select user where tags[*] == 'a'",
      ],
      ['--source', `teams=${teams}`],
    );
    expect([result.stderr, result.status]).toEqual(['', 0]);
    expect(valuesOf(result)).toEqual(['bob', 'cy', '2', 'cy', '3', 'blue 2', 'red 1', '2', '503', 'bob']);
  });

  it('applies to .describe and .contrast too', () => {
    const events = Array.from({ length: 400 }, (_, i) => ({
      bad: i % 2,
      half: i < 200,
      a: i < 200 ? i % 2 : 0,
      b: i < 200 ? 0 : i % 2,
    }));
    const path = scratchFile(ndjson(events));
    const fieldsOf = (input) => parseRows(mql(['-i', path], { input }).stdout).map(({ field }) => field);
    expect(new Set(fieldsOf('.where half\n.contrast bad == 1;'))).toEqual(new Set(['a']));
    expect(script([".where app == 'web'", '.describe status == 200']).stdout).toBe(
      mql(['--describe'], { input: ndjson([EVENTS[3]]) }).stdout,
    );
  });

  it('starts from the defaults of $MQL_CONFIG, which .command then spells out', () => {
    const MQL_CONFIG = scratchFile("--where=app == 'db'\n--output=raw\n");
    const { stdout } = script(['select user', '.where', 'select count(*); select 7 limit 1', '.command'], [], {
      MQL_CONFIG,
    });
    expect(stdout).toBe(`bob\n5\n7\nmql --no-config --output raw "select 7 limit 1" "${log}"\n`);
  });

  it('can be undone or dropped, even if an option set it', () => {
    const steps = ['.until 2027-01-03 10:03', '.where status == 200', '.undo', '.since', '.until'];
    const result = script(
      steps.flatMap((step) => [step, 'select count(*) as n']),
      ['--since', '2027-01-03 10:01'],
    );
    expect(valuesOf(result)).toEqual(['3', '1', '3', '4', '5']);
  });

  it("reads a time of day on the log's day", () => {
    const night = scratchFile(ndjson([{ time: '2021-03-01T23:00:00Z' }, { time: '2021-03-02T01:00:00Z' }]));
    const input = ['.since 23:30', '.since 00:30', '.until 01:30', '.since 23:30']
      .map((line) => `${line}\n.show\n`)
      .join('');
    const [late, early, end] = [
      '.since 2021-03-01T23:30:00Z',
      '.since 2021-03-02T00:30:00Z',
      '.until 2021-03-02T01:30:00Z',
    ];
    expect(mql(['-i', night], { input }).stdout).toBe(`${[late, early, early, end, late, end].join('\n')}\n`);
  });

  it('fixes a relative time when it is typed', () => {
    const before = Date.now();
    const since = Date.parse(script(['.since 15m', '.show'], ['--zone', 'Asia/Kolkata']).stdout.slice(7, -1));
    expect(since + 900_000).toBeGreaterThanOrEqual(before);
    expect(since + 900_000).toBeLessThanOrEqual(Date.now());
  });

  it.each([
    [['.where status >'], /^mql: .*\n {2}where status >/],
    [['.where status > 1 limit 1'], /only a condition on one event/],
    [['.where user in (select user)'], /only a condition on one event/],
    [['.since 2027-01-04', '.until 2027-01-03'], /after its end/],
    [['.view slow where status > 1', 'from slwo'], /no view 'slwo'\n {2}did you mean 'slow'/],
    [['.view errs where status > 1', 'from failures'], /no view 'failures'\n {2}use errs, or stream/],
    [['.view a select 1) select (2'], /\^/],
    [['.wehre a'], /did you mean '.where'/],
    [['.since 2027-01-03', `from '${teams}' t join stream s on t.app == s.app`], /start with from stream/],
  ])('refuses %j, and the script stops there', (lines, error) => {
    const { status, stdout, stderr } = script([...lines, 'select 1 as n']);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(error);
  });
});

describe('.command', () => {
  it("spells out the control characters of a file's name", () => {
    const file = scratchFile('{"a":1}\n', "it's\u001b[2J\u202e1\\.log");
    const [row, command] = mql(['-i', file], { input: 'select a\n.command\n' }).stdout.split('\n');
    expect(command).toMatch(/^[ -~]+$/);
    const env = { ...process.env, NODE: process.execPath, BIN };
    const again = spawnSync('bash', ['-c', `mql() { "$NODE" "$BIN" "$@"; }\n${command}`], { env, encoding: 'utf8' });
    expect([row, again.stdout]).toEqual(['{"a":1}', '{"a":1}\n']);
  });

  it.each([
    [
      ['.since 2027-01-03 15:31', ".where app != 'db'", '.view v select user, status', '.output csv', 'from v'],
      'user,status\nbob,500\nann,503\ncy,200\n',
    ],
    [[".where note == 'it''s $HOME! `x` \\' or note like '%!x'", 'select user, :a as a'], '{"user":"cy","a":"-x y"}\n'],
    [['.output raw', 'select user where -status < -500'], 'ann\n'],
    [['.where app == "web"', 'note'], ndjson([EVENTS[3]])],
    [['-status<-500'], ndjson([EVENTS[2]])],
  ])('gives the rows of %j again in a shell', (lines, rows) => {
    const { stdout } = script([...lines, '.command'], ['--zone', 'Asia/Kolkata', '--arg', 'a=-x y']);
    expect(stdout.slice(0, rows.length)).toBe(rows);
    const command = `mql() { "$NODE" "$BIN" "$@"; }\n${stdout.slice(rows.length)}`;
    const env = { ...process.env, NODE: process.execPath, BIN };
    expect(spawnSync('sh', ['-c', command], { env, encoding: 'utf8' }).stdout).toBe(rows);
  });
});

describe('a script', () => {
  it('writes no history, and with -e tells of a question without rows', () => {
    const state = scratchPath();
    const result = script(['status == 1', '', '-- nothing', 'select max(status) as n', '.quit', 'oops ('], ['-eq'], {
      XDG_STATE_HOME: state,
    });
    expect([result.status, result.stdout, existsSync(state)]).toEqual([1, '{"n":503}\n', false]);
  });

  it.each([['-F'], ['--describe'], ['--merge'], ['--index'], ['-f', 'q.sql'], ['timeout']])(
    'is refused with %s',
    (...options) => expect(script(['select 1'], options)).toMatchObject({ status: 2, stdout: '' }),
  );
});

describe('lines', () => {
  const entriesOf = (text) => {
    const reader = new EntryReader();
    return text.split('\n').flatMap((line, i, lines) => reader.add(line, lines[i + 1]) ?? []);
  };

  it.each([
    "a == 'x\ny'",
    'f(a,\nb)',
    'select a,\nb\nfrom s\nwhere c and\nd\norder by a',
    'with v as (\nselect a\n)\nselect * from v',
    '.view v select a\n  where b',
  ])('that are pasted as %j are one entry', (text) => expect(entriesOf(text)).toEqual([text]));

  it.each([
    'select a\nselect b',
    'select a;\nwhere b',
    "a == '('\nb",
    "a -- it's (\nb",
    'select a\n.undo',
    '.undo\nwhere b',
    '.where a\nwhere b',
    '.where a\nfrom v',
    'where a\nwhere b',
  ])('that are pasted as %j are two', (text) => expect(entriesOf(text)).toEqual(text.split('\n')));

  it('go on after a backslash', () => expect(entriesOf('select a \\\nb')).toEqual(['select a \nb']));
});
