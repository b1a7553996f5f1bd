import { describe, expect, it } from 'vitest';
import { parseQuery } from '../../src/syntax/parse.js';
import { conditionOf, refusal } from './notation.js';

const nested = (open: string, close: string, depth: number) => `${open.repeat(depth)}x${close.repeat(depth)}`;

describe('nesting may be 64 deep and no deeper', () => {
  it.each([
    ['(', ')'],
    ['f(', ')'],
    ['not ', ''],
    ['!', ''],
    ['- ', ''],
    ['not (', ')'],
    ['[', ']'],
    ['{a: ', '}'],
    ['a or b and not c in (select 1 + ', ')'],
    ['sum(a) over (order by ', ')'],
    ['case when a then ', ' end'],
    ['select a from (', ')'],
    ['a or b and not c between 1 and 2 + 3 * - f(x, ', ')'],
  ])('%s', (open, close) => {
    expect(() => parseQuery(nested(open, close, 64))).not.toThrow();
    expect(refusal(nested(open, '', 64).replace(/x$/, '?')).under).toBe('?');
    expect(refusal(nested(open, close, 65)).message).toContain('more than 64 deep');
  });
});

it('chains of prefix operators add up across parentheses', () => {
  expect(refusal(nested(`${'not '.repeat(40)}a == (`, ')', 2)).message).toContain('more than 64 deep');
});

it('parentheses in strings, patterns and comments are not nesting', () => {
  const many = '('.repeat(100);
  expect(conditionOf(`f('${many}', /${many}/) -- ${many}`).kind).toBe('call');
});

it('cases within the subjects of cases cannot multiply without bound', () => {
  expect(refusal(nested('case ', ' when 1 then 1 when 2 then 2 end', 64)).message).toContain('too large');
});

it('a query may be 256 KiB of UTF-8 and no more', () => {
  const query = `'${'é'.repeat(128 * 1024 - 1)}'`;
  expect(conditionOf(query).kind).toBe('literal');
  expect(refusal(`${query} `).message).toContain('256 KiB');
});

it('long lists and chains stay flat', () => {
  const terms = Array.from({ length: 10_000 }, (_, index) => index);
  expect(conditionOf(`a in (${terms.join()})`)).toHaveProperty('right.items.length', 10_000);
  expect(conditionOf(terms.join(' or '))).toHaveProperty('operands.length', 10_000);
});

it('aliases and named windows cannot multiply without bound', () => {
  const doublings = Array.from({ length: 60 }, (_, i) => `a${i} + a${i} as a${i + 1}`);
  expect(refusal(`select ${doublings}`).message).toContain('too large');
  const windows = nested('(select f() over w, g() over w window w as (order by ', '))', 30);
  expect(refusal(windows).message).toContain('too large');
});
