import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseQuery } from '../../src/syntax/parse.js';

const field = (key: string) => ({ kind: 'field', path: [{ kind: 'key', key }] });
const star = [{ kind: 'star', except: [] }];
const time = (sizeMs: number, shiftMs: number) => ({ window: { kind: 'time', sizeMs, shiftMs } });

describe('a clause sets its part of the query', () => {
  it.each<[string, object]>([
    ['a limit 5;', { select: star, where: field('a'), limit: 5 }],
    ['limit 0', { select: star, limit: 0 }],
    ['limit - 1 > 3', { where: { kind: 'compare' } }],
    ['select(a)', { select: [{ expression: field('a') }] }],
    [
      'select group, limit limit 1',
      { select: [{ expression: field('group') }, { expression: field('limit') }], limit: 1 },
    ],
    ['SELECT DISTINCT window', { distinct: true, select: [{ expression: field('window') }] }],
    [
      "select a as b.c, a as 'x y', a as `z`, a as 5m",
      { select: ['b.c', 'x y', 'z', '5m'].map((alias) => ({ alias })) },
    ],
    ["select *, e[^'http']", { select: [...star, { kind: 'prefix', prefix: 'http' }] }],
    [
      'select * except (a, b.c)',
      { select: [{ except: [{ path: [{ key: 'a' }] }, { path: [{ parts: ['b', 'c'] }] }] }] },
    ],
    ['from a, my.stream', { from: { sources: [{ name: 'a' }, { name: 'my.stream' }] } }],
    ['from (a limit 1) as t limit 2', { from: { query: { where: field('a'), limit: 1 } }, limit: 2 }],
    ['from (limit 1)', { from: { query: { limit: 1 } } }],
    [
      'from a join b 60 seconds on k join c 5m on j',
      {
        joins: [
          { source: { name: 'b' }, withinMs: 60_000, on: { path: [{ key: 'k' }] } },
          { source: { name: 'c' }, withinMs: 300_000, on: { path: [{ key: 'j' }] } },
        ],
      },
    ],
    ['unnest a as b where c unnest f(b)', { unnests: [{ list: field('a'), alias: 'b' }, { list: { kind: 'call' } }] }],
    ['window 60', time(60_000, 60_000)],
    ['window 1.1 .5s', time(1100, 500)],
    ['window 60 SECONDS 10 seconds', time(60_000, 10_000)],
    ['window 1d 1h30m', time(86_400_000, 5_400_000)],
    ['window 500ms on ts limit 1', { window: { sizeMs: 500, on: field('ts') }, limit: 1 }],
    ['window |3|', { window: { kind: 'count', size: 3 } }],
    ['having c group by a, b', { groupBy: [field('a'), field('b')], having: field('c') }],
    ['order by a DESC, desc, b asc', { orderBy: [{ descending: true }, { descending: false }, { descending: false }] }],
    ['sample 2.5% limit 1', { sample: { kind: 'percent', percent: 2.5 }, limit: 1 }],
    [
      String.raw`sample {'keys': ['"}', "'", '\''], "salt": -4}`,
      { sample: { settings: { keys: ['"}', "'", "'"], salt: -4 } } },
    ],
    ['anomaly MAD ms 0.5 2', { anomaly: { value: field('ms'), alpha: 0.5, beta: 2 } }],
  ])('%s', (query, parts) => expect(parseQuery(query)).toMatchObject(parts));
});

const CASES = new URL('../../../shared/conformance/cases.ndjson', import.meta.url);

it.skipIf(!existsSync(CASES))('every conformance query parses (needs ../shared)', () => {
  for (const line of readFileSync(CASES, 'utf8').trim().split('\n')) {
    const { query } = JSON.parse(line);
    expect(() => parseQuery(query), query).not.toThrow();
  }
});
