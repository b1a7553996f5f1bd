import { describe, expect, it } from 'vitest';
import { mql, ndjson, scratchFile } from '../support/run.js';

const input = ndjson([
  { level: 'error', msg: 'a timeout here', ms: 5, limit_ms: 9, request: { method: 'GET' } },
  { level: 'info', msg: 'ok', ms: 1, rare: null },
]);
const said = (...args) => mql(args, { input }).stderr;

describe('a hint', () => {
  it.each([
    ["levl == 'error'", 'no event had the field levl; did you mean level?'],
    ["method == 'GET'", 'did you mean request.method?'],
    ['select zebra', 'no event had the field zebra; --describe lists the fields'],
    ['timeout', "to search for it, quote it as 'timeout'"],
    ["msg like 'timeout'", "like '%timeout%'"],
    ["msg ilike 'a time*'", "ilike 'a time%'"],
    ["msg == '2027-01-03'", 'a date alone is its midnight'],
    ["msg like '2027-01-03 10:%'", 'a T after the date'],
    ["msg == '10.0.0.0/8'", "in_cidr(x, '10.0.0.0/8')"],
    ["'slow|refused'", 'raw() =~ /pattern/'],
    ["level != 'INFO'", "the input has level 'info'"],
    ['level == error', "quote it as 'error'"],
    ['ms > limit_m', 'no event had the field limit_m; did you mean limit_ms?'],
    ['msg ==~ /timeout/', '=~ /timeout/ looks anywhere'],
  ])('for %s says: %s', (query, hint) => {
    const { status, stderr } = mql([query], { input });
    expect(status).toBe(0);
    expect(stderr).toMatch(/^mql: hint: [^\n]*\n$/);
    expect(stderr).toContain(hint);
  });

  it.each([
    "level == 'fatal'",
    'rare == 1',
    "level == 'info' or ('timeout')",
    "level != 'info'",
    "level == 'error' and rare == 1",
    'select ms as took order by took',
    'msg ==~ /ok/',
    "msg like '%absent%'",
    'msg ==~ /.*absent.*/',
    'not msg ==~ /.+/',
    'select msg ==~ /x/ as is_x where ms > 9',
    'select count(*) window 60',
  ])('is not given for %s', (query) => {
    expect(said(query)).toBe('');
  });

  it('does not speak for the events that a limit left unread', () => {
    const file = scratchFile(`${'{"a":1}\n'.repeat(500_000)}{"b":1}\n`);
    expect(said('select b limit 1', file)).toContain('no event so far had');
    expect(said('b == 2', file)).toBe('');
  });

  it('is not given for an empty input, nor under -q', () => {
    expect(mql(['levl == 1']).stderr).toBe('');
    expect(said('-q', 'levl == 1')).toBe('');
  });

  it('gives the spelling in a file of a value that differs only in letter case', () => {
    const file = scratchFile(input);
    expect(said("level == 'ERROR'", file)).toContain("the input has level 'error'");
    expect(said("select count(*) where request.method in ('get', 'put')", file)).toContain("request.method 'GET'");
    expect(said("level == 'fatal'", file)).toBe('');
    expect(said("level == 'error' and ms > 9", file)).toBe('');
    expect(said("level != 'ERROR' and ms > 9", file)).toMatch(/^[^\n]*level 'error'[^\n]*\n$/);
  });

  it('names `on` for a window over a file', () => {
    expect(said('select count(*) window 60', scratchFile(input))).toContain('window 1m on time()');
  });
});

describe('a mistake on the command line', () => {
  const FILE = 'fixtures/access.ndjson';

  it.each([
    [['.level'], 'select level'],
    [['select(.level=="error")'], "where level=='error'"],
    [['-r', 'select a'], 'use -o raw'],
    [['-i', 'a'], 'ilike'],
    [['--csv', 'a'], 'with -o'],
    [['select lower(a) || upper(b)'], 'concat(a, b)'],
    [['ms == 1 or 2'], 'a in (x, y)'],
    [['count(*) > 1'], 'put it after select'],
    [['--slurp', 'select a'], 'use -o json'],
    [['--arg', 'a', 'b', 'x == :a'], 'NAME=VALUE'],
    [['--descibe'], 'did you mean --describe?'],
    [['status', '==', '500', FILE], `mql "status == 500" ${FILE}\n`],
    [['--describe', 'select t.$date', FILE], `mql "select t.\\$date" ${FILE} | mql --describe`],
    [['--describe', '-o', 'chart'], 'cannot be charted'],
  ])('%j is refused with: %s', (args, advice) => {
    const { status, stdout, stderr } = mql(args, { input });
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(advice);
  });
});

it('tells of a query after with that nothing reads', () => {
  const stderrOf = (rest) => mql([`with errs as (where a > 1) select a ${rest}`], { input: '{"a":2}\n' }).stderr;
  for (const rest of ['', 'from failures']) expect(stderrOf(rest)).toContain('nothing reads the query named errs');
  for (const rest of ['from errs', 'where a in (select a from errs)', 'from stream, errs'])
    expect(stderrOf(rest)).toBe('');
});
