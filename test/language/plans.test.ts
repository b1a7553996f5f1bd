import { expect, it } from 'vitest';
import { compile } from '../../src/index.js';
import { mql, ndjson, run } from '../support/run.js';

it.each([
  ["c == 'US' or c == 'CA'", ['equalities to a set', 'US', 'generated code']],
  ['path ==~ /.*api.*/ and 1 + 1 < n', ['pattern to substrings', 'fold constants', 'cheap conditions first']],
  ['select k, p99(ms) window 1m on ts group by k order by 2 limit 3', ['window', 'group by', 'P99(ms)', 'limit']],
  ['select lag(a) unnest items sample 5%', ['unnest', 'sample', 'one: ', 'lag']],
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
