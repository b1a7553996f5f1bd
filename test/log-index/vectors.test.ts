// The paths that work on a column's digits instead of its values, each against a scan.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { indexedAnew, withIndex } from '../support/indexed.js';
import { run } from '../support/run.js';

const digits = (most) => fc.integer({ min: 0, max: most }).map(String);
const decimal = fc
  .tuple(fc.constantFrom('', '-'), digits(9999), digits(999))
  .map(([sign, whole, part]) => `${sign}${whole}.${part}`);
const rarely = (usual, ...others) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: fc.constantFrom(...others), weight: 1 });
const NUMBERS = [
  rarely(fc.oneof(digits(99_999), decimal), 'null', '-0', '0.10', undefined),
  rarely(decimal, '1e3', '"12"', '"n/a"', '123456789.25', '9007199254740993'),
];
const IDS = [
  rarely(
    digits(700).map((id) => `"u${id}"`),
    '"u007"',
    '"u1234567"',
    '"guest"',
    '"\\u00e91"',
    'null',
    undefined,
  ),
  rarely(digits(700), '"5"', '5.0', '-3', '7e1', 'true', '[1]', '{"a":2}'),
];

function logOf(id, number, seed) {
  const event = fc.record({ id, ms: number, app: fc.constantFrom('"a"', '"b"', '"\\u0061"', undefined) });
  const members = (one) => Object.entries(one).flatMap(([key, text]) => (text ? `"${key}":${text}` : []));
  return fc
    .sample(event, { numRuns: 3000, seed })
    .map((one) => `{${members(one).join(',')}}\n`)
    .join('');
}

const TALLIED = [
  'select id, count(*) group by id',
  "select id, count(id) where app == 'a' group by id",
  'select count(distinct id), count(*), min(id), max(id)',
  'select length(id) as size, count(*), list(distinct id) group by size',
];
const OTHERS = [
  'select app, count(*), round(sum(ms), 4), p50(ms), min(ms) group by app',
  'select app, round(avg(ms), 4), p99(ms) where ms > 0.1 group by app',
  "select app, concat(app, 'x') as name, list(ms) where ms <= -9000 group by app, name",
];

describe.each([0, 1])('columns of templates, of kind %i', (kind) => {
  it.each([
    ['one thread', { threads: 1 }, {}],
    ['two threads', { threads: 2 }, { bytesPerWorker: 0 }],
    ['little memory', { threads: 1, memory: 2 ** 17 }, {}],
  ])('give the rows and the counts of a scan on %s', async (_, options, tuning) => {
    const file = await indexedAnew(logOf(IDS[kind], NUMBERS[kind], kind), 6000);
    for (const query of [...TALLIED, ...OTHERS]) {
      const scanned = await run(query, [file], { threads: 1, index: false });
      const indexed = await run(query, [file], { ...options, ...withIndex(tuning) });
      expect(indexed.text, query).toBe(scanned.text);
      expect(indexed.metrics.matches, query).toBe(scanned.metrics.matches);
      expect(indexed.metrics.index[TALLIED.includes(query) ? 'tallied' : 'fromColumns'], query).toBeGreaterThan(0);
    }
  });
});
