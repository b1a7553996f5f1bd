import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anySubstring } from '../../src/core/any-substring.js';
import { compile } from '../../src/index.js';
import { asFile, mql, run, TINY } from '../support/run.js';

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const idsOf = async (query, lines, options = {}) =>
  (await run(`select id where ${query}`, asFile(lines.join('\n')), options)).rows.map(({ id }) => id);

describe('a string alone', () => {
  const LINES = [
    '{"id":0,"msg":"Read TimeOut"}',
    '{"id":1,"a":{"TIMEOUT_MS":5021}}',
    '{"id":2,"l":["\\u0054imeou\\u0074"],"url":"\\/api\\/users"}',
    '{"id":3,"time":"out","q":"say \\"a\\":1","n":"\\name"}',
    '{"id":4,"a":1,"m":"ОШИБКА","ok":true}',
  ];

  it.each([
    ['timeout', [0, 1, 2]],
    ['502', [1]],
    ['/API/users', [2]],
    ['"a":1', [3]],
    ['time":"out', []],
    ['name', []],
    ['ошибка', [4]],
    ['TRUE', [4]],
    ['u0054', []],
    ['msg=read', [0]],
    ['msg="Read TimeOut"', [0]],
    ['msg="Read"', []],
    ['a.timeout_ms=50', [1]],
    ['b.timeout_ms=50', []],
    ['a=1', [4]],
    ['ok=true', [4]],
    ['=', []],
  ])('%s searches keys and values', async (text, ids) => {
    expect(await idsOf(quoted(text), LINES)).toEqual(ids);
    const { matches } = compile(quoted(text));
    expect(
      LINES.map((line) => JSON.parse(line))
        .filter(matches)
        .map(({ id }) => id),
    ).toEqual(ids);
  });

  it('finds a member among lines that needles skip, in JSON, in logfmt and in a text', async () => {
    const filler = Array(3000).fill('{"id":-1,"other":"a line without it"}');
    const members = ['{"id":0, "code": 200}', 'id=1 code=200', '{"id":2,"url":"/?code=200"}', '{"id":3,"code":1200}'];
    const lines = members.flatMap((line) => [...filler, line]);
    for (const text of ['code=200', 'code=2']) expect(await idsOf(quoted(text), lines)).toEqual([0, 1, 2]);
  });

  it('does not find a line of text by the key that mql gave it', () => {
    const { matches } = compile("'ext'");
    expect([{ text: 'a' }, { text: 'next' }, { text: 'a', b: 1 }].map(matches)).toEqual([false, true, true]);
  });

  it('keeps lines of text even where a parameter decides the condition', () => {
    const { stdout } = mql(['--argjson', 'all=true', ":all or 'x'"], { input: 'plain\n' });
    expect(stdout).toBe('{"text":"plain"}\n');
  });

  it('finds with needles what a plain search finds', async () => {
    const word = fc.string({ unit: fc.constantFrom(...'aAbK/"\\ éÉжЖσςΣ1:\n'), minLength: 1, maxLength: 6 });
    const withEscapes = (json) =>
      json.replace(/[AéЖ]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const words = fc.sample(word, { numRuns: 150, seed: 2 });
    const lines = words.flatMap((text, i) => {
      const line = JSON.stringify({ id: -i - 2.5, '#': text });
      return [i % 3 ? line : withEscapes(line).replaceAll('/', '\\/'), ...Array(20).fill(`{"_":"${'_'.repeat(90)}"}`)];
    });
    for (const text of words
      .slice(0, 25)
      .map((whole) => whole.slice(0, 3).replace(/[1\n]/g, 'b').replace(/^\\$/, 'a'))) {
      const expected = words.flatMap((other, i) =>
        other.toUpperCase().includes(text.toUpperCase()) ? [-i - 2.5] : [],
      );
      const options = { ...TINY, rangeBytes: 40_000, chunkBytes: 20_000, params: { text } };
      expect([text, await idsOf(':text', lines, options)]).toEqual([text, expected]);
    }
  });
});

describe('raw() ==+', () => {
  const LINES = ['{"id":0,"u":"\\/api\\/a \\u003cb"}', '{"id":1,"u":"/api/a <b"}', '{"id":2,"u":"/"}'];

  it.each([
    ["raw() ==+ '/api/a'", [0, 1]],
    ["contains(raw(), '<b')", [0, 1]],
    ["raw() ==+ '\\u003c'", [0]],
    ["not raw() ==+ '<b'", [2]],
    ['raw() =~ /<b/', [1]],
  ])('%s sees what it should', async (condition, ids) => {
    expect(await idsOf(condition, LINES)).toEqual(ids);
  });
});

describe('a search for many texts', () => {
  it('agrees with a search for each', () => {
    const text = (maxLength) => fc.string({ unit: fc.constantFrom(...'abcж'), minLength: 1, maxLength });
    const agrees = (texts, subjects) => {
      const test = anySubstring(texts);
      return subjects.every((subject) => test(subject) === texts.some((one) => subject.includes(one)));
    };
    fc.assert(fc.property(fc.array(text(5), { minLength: 1 }), fc.array(text(12)), agrees), { seed: 3 });
  });

  it('finds texts whose states are too many for the table', () => {
    const texts = Array.from({ length: 3000 }, (_, i) => `${String.fromCharCode(0x4e00 + i)}-${i}-end`);
    const test = anySubstring(texts);
    expect(texts.filter((text) => !test(`${text.slice(0, -2)}${text}.`) || test(text.slice(0, -1)))).toEqual([]);
  });

  it('is what a long or of ==+ becomes', async () => {
    const terms = Array.from({ length: 300 }, (_, i) => `m ==+ 'w${3 * i};'`);
    const lines = Array.from({ length: 100 }, (_, id) => JSON.stringify({ id, m: `a w${id}; b` }));
    const ids = lines.map((_, id) => id);
    expect(await idsOf(terms.join(' or '), lines)).toEqual(ids.filter((id) => id % 3 === 0));
    expect(await idsOf(terms.map((term) => `not ${term}`).join(' and '), lines)).toEqual(ids.filter((id) => id % 3));
    expect(compile(terms.join(' or ')).explain()).toContain('substrings to one search');
  });
});
