import { describe, expect, it } from 'vitest';
import { RESERVED, UNRESERVED } from '../../src/syntax/lex/words.js';
import { conditionOf, refusal, show } from './notation.js';

const readsAs = (query: string, tree: string) => expect(show(conditionOf(query))).toBe(tree);

describe('operators bind as in SQL', () => {
  it.each([
    ['a or b and c or d', '(or <a> (and <b> <c>) <d>)'],
    ['a && b AND c || d', '(or (and <a> <b> <c>) <d>)'],
    ['(a or b) and c', '(and (or <a> <b>) <c>)'],
    ['not a == 1 and b', '(and (not (== <a> 1)) <b>)'],
    ['!a == true', '(== (not <a>) true)'],
    ['not not !-a', '(not (not (not (negate <a>))))'],
    ['a + b * c % 2 - d / 2', '(+- <a> (*% <b> <c> 2) (/ <d> 2))'],
    ['a/b/c', '(// <a> <b> <c>)'],
    ['f(a / b, c / d)', '(f (/ <a> <b>) (/ <c> <d>))'],
    ['a -1', '(- <a> 1)'],
    ['count(*)-1', '(- (count *) 1)'],
    ['a between 1 and 2 + 3 and b', '(and (between <a> 1 (+ 2 3)) <b>)'],
  ])('%s', readsAs);
});

describe('each test has one form in the tree', () => {
  it.each([
    ['a = 1', '(== <a> 1)'],
    ['a<>-1', '(!= <a> -1)'],
    ['a is null', '(== <a> null)'],
    ['a IS NOT TRUE', '(not (== <a> true))'],
    ["a not in (1, 'x', -2, 3 + b)", '(not (in <a> (list 1 «x» -2 (+ 3 <b>))))'],
    ['a in :ids', '(in <a> :ids)'],
    ['"x" in tags', '(in «x» <tags>)'],
    ["a ==* ('x')", '(==* <a> (list «x»))'],
    ["a ==+ ('x','y')", '(==+ <a> (list «x» «y»))'],
    ["a==+'x'", '(==+ <a> «x»)'],
    ["a NOT ILIKE 'x%'", '(not (ilike <a> «x%»))'],
    ['a not between 1 and 2', '(not (between <a> 1 2))'],
    ['a !~ /x/', '(not (=~ <a> /x/))'],
    ['a ==~ :re', '(==~ <a> :re)'],
    ['case when a then 1 when b then 2 else 3 end', '(case <a> 1 <b> 2 3)'],
    ['case x when 1 then a when 2 then b end', '(case (== <x> 1) <a> (== <x> 2) <b>)'],
    ['COUNT(DISTINCT a) > now()', '(> (count distinct <a>) (now))'],
  ])('%s', readsAs);
});

describe('literals keep their value', () => {
  it.each([
    ["'it''s -- \\'", "«it's -- \\»"],
    ['"say ""hi"""', '«say "hi"»'],
    ["''", '«»'],
    ['f(.5, 007, 1., 6.5E3, 1e+3, 1e-3, -(5))', '(f 0.5 7 1 6500 1000 0.001 (negate 5))'],
    ['f(9007199254740993, -9007199254740993)', '(f 9007199254740993n -9007199254740993n)'],
    ['1000/10/2', '(// 1000 10 2)'],
    ['f(NULL, False)', '(f null false)'],
    [String.raw`a =~ /\/[/]'--[]/]\\/`, String.raw`(=~ <a> /\/[/]'--[]/]\\/)`],
    [String.raw`a =~ /\Q[\E/ or b`, String.raw`(or (=~ <a> /\Q[\E/) <b>)`],
    ['f((a), /,/, /[a[b]/]/)', '(f <a> /,/ /[a[b]/]/)'],
  ])('%s', readsAs);
});

describe('a path names its steps', () => {
  it.each([
    [`e['a']["b"][0][-1][*]`, '<a><b>[0][-1][*]'],
    ["e['a.b'].c.d", '<a.b>{c d}'],
    ['e[*]', '[*]'],
    ['e', '<e>'],
    ['e.a', '{e a}'],
    ['`e`[0]', '<e>[0]'],
    ['a.e[0].e[1]', '{a e}[0]<e>[1]'],
    ['`Task Info`.Host', '<Task Info><Host>'],
    ['a.b.`c d`.e', '{a b}<c d><e>'],
    ['`a``b.c`', '<a`b.c>'],
    ['items[*].end', '<items>[*]<end>'],
    ['select.from', '{select from}'],
    ['a[0].5', '<a>[0]<5>'],
    ['f(a..b, a.)', '(f <a..b> <a.>)'],
    ['f(5xx, 2fa.on, a-1, @t, $x, aws:region, a::b)', '(f <5xx> {2fa on} <a-1> <@t> <$x> <aws:region> <a::b>)'],
    ['f(température, 状態, नाम, 𠮷)', '(f <température> <状態> <नाम> <𠮷>)'],
    ['a--b\n', '<a>'],
    ['a- 1', '(- <a> 1)'],
    ['parse_json(log).a.b[1]', '(parse_json <log>){a b}[1]'],
  ])('%s', readsAs);

  it.each([...UNRESERVED])('%s is a name where it cannot be a keyword', (word) => {
    readsAs(`${word} > ${word.toUpperCase()}`, `(> <${word}> <${word.toUpperCase()}>)`);
    readsAs(`${word} like 'x'`, `(like <${word}> «x»)`);
  });

  it.each([...RESERVED])('%s needs backticks to be a name', (word) => {
    expect(refusal(`select a as ${word}`).hint).toContain(`\`${word}\``);
  });
});

describe('spans', () => {
  function spans(query: string): string[] {
    const found: string[] = [];
    JSON.stringify(conditionOf(query), (_key, node) => {
      if (node?.span) found.push(query.slice(node.span.start, node.span.end));
      return node;
    });
    return found;
  }

  it("leave out blanks and comments, and hold an operand's parentheses", () => {
    expect(spans('where  ( a + 1 ) * -2 -- twice\n;')).toEqual(['( a + 1 ) * -2', 'a + 1', 'a', '1', '-2']);
  });

  it('cover each level of precedence', () => {
    expect(spans('not (a) and (b) or f(c).d ')).toEqual([
      'not (a) and (b) or f(c).d',
      'not (a) and (b)',
      'not (a)',
      'a',
      'b',
      'f(c).d',
      'f(c)',
      'c',
    ]);
  });
});
