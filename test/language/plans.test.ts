import { expect, it } from 'vitest';
import { compile, QueryError } from '../../src/index.js';
import { mql, ndjson, run } from '../support/run.js';

/** The place of each mistake stands between « and ». */
const REFUSALS = [
  ["select «'a'» * 2", /number is needed/],
  ['select «lenght»(a)', /unknown function/],
  ['select «lower(a, b)»', /takes 1 argument/],
  ['where «count(*)» > 1', /cannot stand in where/],
  ['select sum(«max(a)»)', /another aggregate/],
  ['select «sum(*)»', /only in count/],
  ['select percentile(a, «101»)', /0 to 100/],
  ['select «path», max(ms)', /neither grouped nor aggregated/],
  ['select count(*) order by «id»', /neither grouped nor aggregated/],
  ['select «*», count(*)', /name its columns/],
  ['select count(*) group by «tags[*]»', /group by/],
  ['select count(*) group by «1»', /aggregate cannot stand/],
  ['select substr(window_start, 1, 13) as h, count(*) window 1m on ts group by «h»', /by their window already/],
  ['select «lag(window_start)» window 1m on ts', /before windows/],
  ['select a order by «2»', /no column 2/],
  ['select a + 1 as b where «b» > 1', /alias/],
  ["select parse_json(log) as j where «j.level» == 'x'", /alias/],
  ['select id, «a.b as id»', /two different columns/],
  ['where «lag(a)» > 1', /lag/],
  ['where «1 + a»', /condition is needed/],
  ['where a == «:missing»', /no value/],
  ['where a like «b»', /before reading/],
  ['where ts > «2027-01-01»', /date without quotes/],
  ['where «"level"» == \'error\'', /string, not a field/],
] as const;

it.each(REFUSALS)('refuses %s at the marked place', (marked, message) => {
  const span = { start: marked.indexOf('«'), end: marked.indexOf('»') - 1 };
  const attempt = () => compile(marked.replace(/[«»]/g, ''));
  expect(attempt).toThrow(QueryError);
  expect(attempt).toThrow(expect.objectContaining({ message: expect.stringMatching(message), span }));
});

it.each([
  ["c == 'US' or c == 'CA'", ['equalities to a set', 'US', 'generated code']],
  ['path ==~ /.*api.*/ and 1 + 1 < n', ['pattern to substrings', 'fold constants', 'cheap conditions first']],
  ['select k, p99(ms) window 1m on ts group by k order by 2 limit 3', ['window', 'group by', 'P99(ms)', 'limit']],
  ['select lag(a) unnest items sample 5%', ['unnest', 'sample', 'one thread', 'lag']],
])('explains %s', (query, parts) => {
  const { stdout } = mql(['--explain', query]);
  for (const part of parts) expect(stdout).toContain(part);
});

const CODE_LIKE = ['"', "'", '`', '\\', '*/', '\n', '\r', '\u2028', '\u2029', '$' + '{', '})', '</script>'];

it.each(CODE_LIKE)('keeps text with %j as text in generated code', async (start) => {
  const text = `${start};globalThis.escaped=1;//`;
  const quoted = `'${text.replaceAll("'", "''")}'`;
  const event = { [text]: text };
  const where = `where e[${quoted}] == ${quoted} and e[${quoted}] ==+ :text -- */ globalThis.escaped=1`;
  const options = { codegen: 'required', params: { text } } as const;
  const select = `select concat(e[${quoted}], '') as ${quoted}`;
  for (const query of [`${select} ${where}`, `${select} group by 1 having count(${quoted}) > 0 order by 1 ${where}`]) {
    expect((await run(query, ndjson([event, {}]), options)).rows).toEqual([event]);
  }
  const { matches, project } = compile(`${select} ${where}`, options);
  expect([matches(event), project(event)]).toEqual([true, event]);
  expect(globalThis).not.toHaveProperty('escaped');
});

it.each(['between 1 and 2', 'in (b, c)'])('refuses nested tests with %s before they grow exponentially', (test) => {
  expect(() => compile(`select ${'if('.repeat(50)}a${` ${test}, 1, 0)`.repeat(50)}`)).toThrow(/too large/);
});

it('runs a query of thousands of columns, conditions and aggregates', async () => {
  const names = Array.from({ length: 2000 }, (_, i) => `a${i}`);
  const sums = names.map((name) => `sum(${name}) as s${name}`);
  const query = `select ${sums.join(', ')} where ${names.map((name) => `${name} == 1`).join(' or ')}`;
  const { rows } = await run(query, '{"a1999":1,"a0":5}\n{"a0":7}\n');
  expect(rows).toEqual([{ ...Object.fromEntries(names.map((name) => [`s${name}`, 0])), sa0: 5, sa1999: 1 }]);
});
