import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { mql, ndjson, scratchFile, scratchPath } from '../support/run.js';
import { hasPty, inTerminal } from './pty.js';

const EVENTS = ndjson([
  { app: 'api', ms: 5 },
  { app: 'web', ms: 70 },
  { app: 'api', ms: 9 },
]);
const FILE = scratchFile(EVENTS, 'events.ndjson');

describe('-o markdown', () => {
  it('aligns numbers to the right, and has a column for every field of any row', () => {
    expect(mql(['-o', 'markdown'], { input: '{"a":1,"b":{"c":"x"}}\n{"a":null,"d|":true}\n' }).stdout).toBe(
      ['|   a | b.c | `d\\|` |', '| --: | --- | ----- |', '|   1 | x   |       |', '|     |     | true  |', ''].join(
        '\n',
      ),
    );
  });

  it('keeps a named object in one cell, and loses no row past those that it measures', () => {
    const input = ndjson([...Array(1500).fill({ a: { b: 1 } }), { a: { b: { c: 'late' } } }]);
    const lines = mql(['-o', 'markdown', 'select a.b'], { input }).stdout.split('\n');
    expect(lines).toEqual(['| a.b |', '| --: |', ...Array(1500).fill('|   1 |'), '| {"c":"late"} |', '']);
    expect(mql(['-o', 'markdown', 'select a, a.b'], { input }).stdout).toContain(' late |');
  });

  it('has no columns for late rows if a short stream has none', () => {
    const input = '{"t":"2027-01-03T10:00:00Z"}\n';
    expect(mql(['-o', 'markdown', 'select count(*) as n window 1m on t'], { input }).stdout).toMatch(/^.* n \|\n/);
  });

  it('refuses to follow without named columns', () => {
    expect(mql(['-o', 'markdown', '-F', FILE])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs its columns named/),
    });
  });

  it('keeps text from becoming markup', () => {
    const cells = [
      ['user_id 10:00:01 (50%)', 'user_id 10:00:01 (50%)'],
      ['a|b', '`a\\|b`'],
      ['a\\|b', '`a\\`\\|`b`'],
      ['`a``', '``` `a`` ```'],
      ['one\r\n<b>two', 'one<br>`<b>two`'],
      ['a\rb', '`a\\rb`'],
      [' a', '`  a `'],
      ['  ', '`  `'],
      ...['_a_', '![a](b)', '&lt;', '@ann', '#12', 'www.a.example', 'http://a', ':x:'].map((text) => [
        text,
        `\`${text}\``,
      ]),
    ];
    const { stdout } = mql(['-o', 'markdown'], { input: ndjson(cells.map(([a]) => ({ a }))) });
    const rows = stdout.split('\n').slice(2, -1);
    expect(rows.map((row) => row.slice(1, -1).trim())).toEqual(cells.map(([, written]) => written));
  });
});

describe('keys of group by that are not selected', () => {
  it.skipIf(!hasPty).each([
    ['select count(*) as n group by app order by 1', /^app +n\n.*\nweb +1\napi +2\s*$/],
    ['select count(*) as n, app group by app, ms > 6 limit 1', /^ms > 6 +n +app\n/],
    ['select max(ms) as ms group by ms', /^ms \(key\) +ms\n/],
    ['select distinct count(*) > 0 as a group by app', /^a\n.*\ntrue\s*$/],
  ])('of %s on a terminal', async (query, table) => {
    expect([(await inTerminal([query, FILE])).screen].flat().join('\n')).toMatch(table);
  });

  it.each(['chart', 'markdown'])('are in a piped %s', (format) => {
    expect(mql(['-o', format, 'select count(*) as n group by app', FILE]).stdout).toMatch(/api\W+2/);
  });

  it('are in a chart of merged states', () => {
    const query = 'select count(*) as n group by app';
    const input = mql(['--emit-state', query, FILE]).bytes;
    expect(mql(['--merge', '-o', 'chart', query], { input }).stdout).toMatch(/api +2/);
  });

  it('stay out of a piped table', () => {
    expect(mql(['-o', 'table', 'select count(*) as n group by app', FILE]).stdout).not.toContain('api');
  });
});

describe('several statements', () => {
  const report = (text, args = [FILE], options = {}) => mql(['-f', scratchFile(text, 'report.sql'), ...args], options);
  const TWO = 'select count(*) as n; select app where ms > 9;';

  it('are refused with the cause if they were saved as UTF-16', () => {
    expect(report(Buffer.from(`\uFEFF${TWO}`, 'utf16le'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('save it as UTF-8'),
    });
  });

  it('are parted only outside strings, names, patterns and comments', () => {
    const text = "\uFEFF;select ';' as `a;` limit 1; -- ;x\r\n/* ; */ select ms where app =~ /;|w/;;\r\n-- end";
    expect(report(text)).toMatchObject({ status: 0, stdout: '{"a;":";"}\n{"ms":70}\n', stderr: '' });
  });

  it.each([
    ['json', '[\n[\n{"n":3}\n]\n,\n[\n{"app":"web"}\n]\n]\n'],
    ['csv', 'n\n3\n\napp\nweb\n'],
    ['logfmt', 'n=3\napp=web\n'],
    ['markdown', '|   n |\n| --: |\n|   3 |\n\n| app |\n| --- |\n| web |\n'],
  ])('read a pipe once, and write %s', (format, stdout) => {
    expect(report(TWO, ['-o', format], { input: gzipSync(EVENTS) })).toMatchObject({ status: 0, stdout });
  });

  it.each([
    [
      'select 1;\r\n\r\nselect app,\r\n  lenght(app);',
      /report.sql:4: unknown function.*\n {4}lenght\(app\);\n {4}\^{6}\n/,
    ],
    ["select 1;\nselect 'a;", /report.sql:2: this string is never closed/],
    ['select 1;\nfrom a join b on a.k = b.k', /report.sql:2: the source 'b' has no input/],
  ])('are all checked before any runs: %j', (text, error) => {
    expect(report(text)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(error) });
  });

  it('may each read other sources', () => {
    const text = 'select count(*) as n; select team from teams; select team from logs join teams using (app)';
    const { stdout } = report(text, ['--source', 'teams=-', FILE], { input: '{"app":"web","team":"x"}\n' });
    expect(stdout).toBe('{"n":3}\n{"team":"x"}\n{"team":"x"}\n');
    expect(report(TWO, ['--source', `teams=${FILE}`, FILE]).stderr).toContain("no statement reads the source 'teams'");
  });

  it('warn once, and give one status', () => {
    const { stderr } = report('select count(*); select sum(ms)', [], { input: `${EVENTS}{"ms":\n` });
    expect(stderr).toBe(mql(['select count(*)'], { input: `${EVENTS}{"ms":\n` }).stderr);
    expect(report('ms > 99; ms > 9', ['-e', FILE]).status).toBe(0);
    expect(report('ms > 99; ms > 98', ['-e', FILE]).status).toBe(1);
    expect(report('nope > 1; ms > 9', ['--strict', FILE]).status).toBe(3);
    expect(report(TWO, ['-F', FILE]).status).toBe(2);
  });
});

describe('a config file', () => {
  const withConfig = (text, args, input = '') =>
    mql(args, { input, env: { MQL_CONFIG: scratchFile(text, 'mqlrc'), XDG_CACHE_HOME: scratchPath('cache') } });
  const CONFIG =
    '\uFEFF# ours\r\n\r\n  -o\r\ncsv \r\n--parse=^(?<at>\\S+) #(?<n>\\d+)$\r\n--time\r\nat\r\n--zone=Asia/Tokyo\r\n--since=2001-01-01';
  const LINE = '2027-01-01T00:00:00Z #7\n';

  it('gives defaults, which the command line overrules', () => {
    expect(withConfig(CONFIG, ['select n'], LINE).stdout).toBe('n\n7\n');
    expect(withConfig(CONFIG, ['-o', 'raw', '--parse', '(?<at>.*Z)(?<n>..)', 'select n'], LINE).stdout).toBe(' #\n');
    expect(withConfig('--argjson=a=1\n--arg=b=2', ['--arg', 'a=x', 'select :a as a, :b as b'], '{}').stdout).toBe(
      '{"a":"x","b":"2"}\n',
    );
    expect(withConfig('-B1', ['-C0', 'ms > 9', FILE]).stdout).toBe('{"app":"web","ms":70}\n');
  });

  it('is replaced by --config, and ignored under --no-config', () => {
    const other = ['--config', scratchFile('--output=raw'), 'select count(*) as n', FILE];
    expect(withConfig('broken', other).stdout).toBe('3\n');
    expect(withConfig('broken', ['--no-config', ...other]).stdout).toBe('{"n":3}\n');
  });

  it('keeps no other kind of command from running', () => {
    const log = scratchFile(LINE);
    for (const args of [['--index', log], ['--drop-index', log], ['--help']])
      expect(withConfig(CONFIG, args).status).toBe(0);
    expect(withConfig('broken', ['--help']).status).toBe(0);
    const { bytes } = withConfig(CONFIG, ['--emit-state', 'select sum(n) as n', log]);
    expect(withConfig(CONFIG, ['--merge', 'select sum(n) as n'], bytes).stdout).toBe('n\n7\n');
  });

  it.each([
    ['--zome=UTC', /unknown option.*\n.*--zone/],
    ['--zone UTC', /a space follows --zone/],
    ['--zone=Mars/Base', /Mars/],
    ['--parse=(', /--parse/],
    ["--parse='^(?<a>.*)'", /no shell quotes/],
    ['--threads\n-q', /whole number/],
    ['--time', /needs a value/],
    ['app.log', /is not an option/],
    ['--drop-index', /cannot be a default/],
  ])('names the line of %j', (text, error) => {
    const { status, stderr } = withConfig(`# ours\n${text}`, [FILE]);
    expect(status).toBe(2);
    expect(stderr).toContain('mqlrc:2: ');
    expect(stderr).toMatch(error);
  });
});
