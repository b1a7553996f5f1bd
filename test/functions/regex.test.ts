import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  compileSearch,
  compileTest,
  likeToRegex,
  literalForm,
  PatternError,
  requiredTexts,
} from '../../src/functions/regex/index.js';

const r = String.raw;

type Meaning = [pattern: string, matches: string[], others: string[]];

// The answers are those of java.util.regex in Java 17, with DOTALL.
const WHOLE: Meaning[] = [
  ['a.c', ['abc', 'a\nc', 'a😀c'], ['ac', 'abbc', 'abc\n']],
  ['(?-s)a.c', ['abc'], ['a\nc', 'a\rc', 'a\u2028c', 'a\x85c']],
  ['.{2}', ['😀😀', 'a\ud83d'], ['😀']],
  ['(?i)café', ['CAFé'], ['CAFÉ']],
  ['(?iu)café', ['CAFÉ'], ['CAFE']],
  ['(?i)k', ['K'], ['\u212a']],
  ['(?iu)k', ['K', '\u212a'], ['c']],
  ['(?iu)σ', ['Σ', 'ς'], ['s']],
  ['(?iu)[а-я]+', ['Привет'], ['Privet']],
  ['(?i)[^k]', ['a'], ['k', 'K']],
  ['(?i:a)b', ['Ab'], ['AB']],
  ['(a(?i)b|c)d', ['aBd', 'Cd'], ['Abd', 'cD']],
  ['(?i)a(?-i)b', ['Ab'], ['AB']],
  ['a$', ['a'], ['a\n']],
  ['a$\n', ['a\n'], ['a']],
  [r`\Qa.b\E+`, ['a.bb'], ['axb', 'a.ba.b']],
  [r`\Q(a`, ['(a'], ['a']],
  [r`\\Q.`, [r`\Qx`], ['.']],
  ['\\x41\\u00e9\\0101\\cA\\e', ['AéA\x01\x1b'], ['A']],
  ['\\x{1F600}\\uD83D\\uDE00+', ['😀😀😀'], ['😀']],
  [r`\h\v`, ['\xa0\u2028', '\t\n'], ['\n\n']],
  [r`\d\w\s`, ['1_\x0b'], ['١a ', '1é ', '1a\xa0']],
  [r`\p{Alpha}\p{Punct}`, ['a~'], ['é!']],
  [r`\p{Lu}\pL\P{L}`, ['É字1', '𐐀a😀'], ['éa1']],
  [r`(?i)\p{Lu}\p{Lower}`, ['éA'], ['1a']],
  [r`\p{IsLatin}\p{script=greek}\p{IsAlphabetic}`, ['éλ字'], ['λλa']],
  ['[]a][^]a]', [']b'], [']]']],
  [r`[\w-.][a-]`, ['--', '.a'], [',a']],
  ['[a-c[x-z]]', ['b', 'y'], ['m', '[']],
  ['[a-z&&[^aeiou]]', ['b'], ['a', '&']],
  ['[^a[b]]', ['c'], ['a', 'b']],
  ['ab.*ba', ['abba', 'abxba'], ['aba']],
  ['.*foo|bar.*', ['xfoo', 'barx'], ['foox', 'xbar']],
  ['', [''], ['a']],
];

const ANYWHERE: Meaning[] = [
  ['a$', ['a', 'a\n', 'a\r\n', 'a\u2029'], ['a\n\n', 'a\nb']],
  [r`a\Z`, ['a\r'], ['a\n\r']],
  [r`a\z`, ['ba'], ['a\n']],
  [r`\r$`, ['\r'], ['\r\n']],
  ['(?m)^b$', ['a\nb\nc', 'a\rb\r\n'], ['ab\n']],
  ['(?m)^$', ['a\n\nb'], ['', 'a\n', 'a\r\nb']],
  [r`(?m)\Ab`, ['b'], ['a\nb']],
  [r`\bcaf\b`, ['a caf.', '⚠\ufe0fcaf'], ['café', 'caf_', 'caf\u0301']],
  [r`a\B`, ['ab', 'aé'], ['a', 'a😀']],
  ['', ['', 'a'], []],
];

describe.each([
  ['whole', WHOLE],
  ['anywhere', ANYWHERE],
] as const)('matching %s', (anchoring, meanings) => {
  test.each(meanings)('%j means what it does in Java', (pattern, matches, others) => {
    expect([...matches, ...others].filter(compileTest(pattern, anchoring))).toEqual(matches);
  });
});

test.each([
  ['(?=a)', 'look-ahead'],
  ['(?<!a)b', 'look-behind'],
  [r`(a)\1`, 'back-reference'],
  [r`(?<n>a)\k<n>`, 'back-reference'],
  ['a*+', 'possessive'],
  ['(?>a)', 'atomic'],
  ['(?x)a', '(?x)'],
  [r`a\R`, r`\R`],
  ['[[:alpha:]]', 'POSIX'],
  ['[a&&]', 'intersection'],
  [r`\p{InGreek}`, 'InGreek'],
  [r`\p{constructor}`, 'constructor'],
  ['\\uD83D', 'surrogate'],
  ['a{1001}', 'repeat count'],
  ['(a{40}){40}', 'repeat count'],
  ['a{99999999999999999999}', 'repeat count'],
  ['(^|a){2}', 'anchor'],
  ['a{3,2}', 'backwards'],
  ['[z-a]', 'range'],
  ['*a', 'repeats nothing'],
  ['{"a"', 'repeats nothing'],
  ['(a', 'never closed'],
  ['[a', 'never closed'],
  ['a)', 'closes nothing'],
  ['a\\', 'backslash'],
  [r`\y`, r`\y`],
  ['(?<n>a)(?<n>b)', 'two groups'],
  ['('.repeat(60), 'nests'],
])('%s is refused, naming %s', (pattern, name) => {
  expect(() => compileTest(pattern, 'anywhere')).toThrow(PatternError);
  expect(() => compileSearch(pattern)).toThrow(name);
});

test.each([
  ['GET|HEAD', 'whole', { kind: 'oneOf', texts: ['GET', 'HEAD'] }],
  ['.*(read|write)_error.*', 'whole', { kind: 'containsAny', texts: ['read_error', 'write_error'] }],
  ['.*disk.*|.*net.*', 'whole', { kind: 'containsAny', texts: ['disk', 'net'] }],
  ['.*api.*ping', 'whole', { kind: 'pieces', prefix: '', middle: ['api'], suffix: 'ping' }],
  ['^/admin/.*$', 'whole', { kind: 'pieces', prefix: '/admin/', middle: [], suffix: '' }],
  ['^a.*b', 'anywhere', { kind: 'pieces', prefix: 'a', middle: ['b'], suffix: '' }],
  ['json$', 'anywhere', undefined],
  ['.+core.+', 'whole', undefined],
  ['(?-s).*a', 'whole', undefined],
  ['(?i)get', 'whole', undefined],
] as const)('the literal form of %s, matched %s, is %j', (pattern, anchoring, form) => {
  expect(literalForm(pattern, anchoring)).toEqual(form);
});

test.each([
  ['.*(read|write)_error.*', [['read', 'write'], ['_error']]],
  [r`user=(\w+) (id)+`, [['user='], [' '], ['id']]],
  ['colou?r', [['colo'], ['r']]],
  [r`abc|\d`, []],
  ['(?i)error', []],
])('every match of %s contains %j', (pattern, texts) => {
  expect(requiredTexts(pattern)).toEqual(texts);
});

test.each([
  ['a%', false, ['a', 'a\nb'], ['ba', 'A']],
  ['_%_', false, ['ab', 'abc'], ['😀']],
  [r`100\%\_`, false, ['100%_'], ['1000_', '100%a']],
  [r`C:\Q.(%`, false, [r`C:\Q.(x`], [r`C:\Qx(x`]],
  ['%échec%', true, ['un ÉCHEC !'], ['echec']],
])('like %s (ignoring case: %s) has the meaning it has in SQL', (pattern, ignoreCase, matches, others) => {
  expect([...matches, ...others].filter(compileTest(likeToRegex(pattern, ignoreCase), 'whole'))).toEqual(matches);
});

describe('searching', () => {
  test.each([
    [r`(\d+)ms`, 'took 12s 345ms 6ms', ['345ms', '345']],
    ['(a)|(b)', 'b', ['b', null, 'b']],
    ['(a)', 'b', [null, null]],
    ['(?:(a)|b)+', 'ab', ['ab', 'a']],
    ['x(a*)?', 'x', ['x', '']],
    ['(a*)*b', 'aab', ['aab', '']],
    [r`(\S+)$`, 'a b\r\n', ['b', 'b']],
  ])('%s in %j has the groups %j', (pattern, text, groups) => {
    const search = compileSearch(pattern);
    expect(
      Array.from({ length: search.groupCount + 1 }, (_, group) => search.firstMatch(text)?.[group] ?? null),
    ).toEqual(groups);
  });

  test.each([
    [r`(\w)=(\d)`, 'a=1 b=2', '$2:$1:$0', '1:a:a=1 2:b:b=2'],
    [r`(?<n>\d)`, 'a1', `<$\{n}$\{other}>`, `a<1$\{other}>`],
    ['(a)', 'a', r`\$1 $ $& $2 $10 \n $$1`, r`$1 $ $& $2 a0 \n $a`],
    ['(a)+!', 'a!', r`\$1 $ $& $2 $10 \n $$1`, r`$1 $ $& $2 a0 \n $a`],
    ['(a)|b', 'ab', '[$1]', '[a][]'],
    ['x*', 'a😀x', '-', '-a-😀--'],
    [r`\d+x\d`, '1x23x4', '#', '##'],
    ['.*?,', 'a,b,c', '', 'c'],
  ])('replacing %s in %j by %s gives %s', (pattern, text, replacement, result) => {
    expect(compileSearch(pattern).replaceAll(text, replacement)).toBe(result);
  });

  test('a loop whose empty rounds engines treat differently can be tested but not searched', () => {
    expect(compileTest('(|a)*', 'whole')('aa')).toBe(true);
    expect(() => compileSearch('(|a)*')).toThrow('can match nothing');
  });
});

interface ConformanceCase {
  topic: string;
  query: string;
  input: string;
  output: { id: number }[];
  mayRefuse?: boolean;
}

const CASES = new URL('../../../shared/conformance/cases.ndjson', import.meta.url);

test.skipIf(!existsSync(CASES))("patterns give Mantis's answers (needs ../shared/conformance)", () => {
  const lines = (text: string) => text.trim().split('\n');
  const cases = lines(readFileSync(CASES, 'utf8')).map((line): ConformanceCase => JSON.parse(line));
  const regexCases = cases.filter(({ topic }) => topic.startsWith('regex'));
  expect(regexCases.length).toBeGreaterThan(50);
  for (const { query, input, output, mayRefuse } of regexCases) {
    const [, field, pattern] = /(\w+)['"\]]* ==~ \/(.*)\/$/.exec(query) ?? [];
    let matches: (text: string) => boolean;
    try {
      matches = compileTest(pattern, 'whole');
    } catch (error) {
      expect(mayRefuse && error instanceof PatternError, query).toBe(true);
      continue;
    }
    const passed = lines(input)
      .map((line) => JSON.parse(line))
      .filter((event) => {
        const value = (event.ctx ?? event)[field] ?? null;
        return value !== null && matches(String(value));
      });
    expect(
      passed.map(({ id }) => id),
      query,
    ).toEqual(output.map(({ id }) => id));
  }
});
