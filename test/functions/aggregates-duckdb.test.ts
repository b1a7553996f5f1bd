import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AGGREGATES } from '../../src/functions/aggregates/signatures.js';
import { BYTE_PATHS } from '../support/paths.js';
import { asFile, mql, ndjson, parseRows, run, scratchFile } from '../support/run.js';

const duckdb = await (await DuckDBInstance.create()).connect();

const sometimes = (arbitrary) => fc.option(arbitrary, { freq: 6 });
const event = fc.record({
  g: fc.nat(30).map((n) => Math.floor(Math.sqrt(n))),
  x: sometimes(fc.integer({ min: -9000, max: 9000 }).map((n) => n / 100)),
  n: sometimes(fc.integer({ min: -20, max: 20 })),
  s: sometimes(fc.string({ unit: fc.constantFrom(...'abé"😀'), minLength: 1, maxLength: 3 })),
});
const events = [...fc.sample(event, { seed: 1, numRuns: 300 }), { g: 8, x: 1.5, n: 1, s: 'a' }, { g: 9 }];
const input = ndjson(events.map((fields, id) => ({ id, ...fields })));

const inOrder = (name, x) => `${name}(${x} order by id) filter (${x} is not null)`;
const by = (direction) => `first(s order by n ${direction}, id) filter (s is not null and n is not null)`;
const percentiles = [1, 5, 10, 25, 50, 75, 90, 95, 99].map((percent) => [
  `p${percent}(x)`,
  `quantile_disc(x, ${percent / 100})`,
]);

/** Each with DuckDB's spelling, where that differs. */
const EXACT = [
  ...'count(*) count(x) avg(x) average(n) stddev(x) min(x) max(x) min(s) max(s)'
    .split(' ')
    .map((call) => [call, call.replace('average', 'avg')]),
  ['count(distinct s)'],
  ['count_if(n > 0)', 'count(*) filter (n > 0)'],
  ['sum(x)', 'coalesce(sum(x), 0)'],
  ['sum(distinct n)', 'coalesce(sum(distinct n), 0)'],
  ['avg(x) filter (where n > 0)'],
  ['corr(x, n)', "nullif(corr(x, n), 'nan')"],
  ['min_by(s, n)', by('asc')],
  ['max_by(s, n)', by('desc')],
  ['first(s)', inOrder('first', 's')],
  ['last(x)', inOrder('last', 'x')],
  ['list(n)', `coalesce(${inOrder('list', 'n')}, [])`],
  ['array_agg(s)', `coalesce(${inOrder('list', 's')}, [])`],
  ['string_agg(s)', 'string_agg(s order by id)'],
  ["string_agg(n, '; ')", "string_agg(n::varchar, '; ' order by id)"],
  ['percentile(x, 37.5)', 'quantile_disc(x, 0.375)'],
  ['quantile(n, 0.75)', 'quantile_disc(n, 0.75)'],
  ['median(x)', 'quantile_disc(x, 0.5)'],
  ['p995(x)', 'quantile_disc(x, 0.995)'],
  ...percentiles,
];
const ESTIMATED = [
  ['approx_count_distinct(s)', 'count(distinct s)'],
  ['approx_count_distinct(x)', 'count(distinct x)'],
  ['approx_percentile(x, 90)', 'quantile_disc(x, 0.9)'],
];

const queryOf = (pairs) => `select ${pairs.map(([call], i) => `${call} as c${i}`)} group by g order by g`;

async function duckdbRows(pairs, text) {
  const columns = pairs.map(([ours, theirs = ours], i) => `c${i}: ${theirs}`);
  const sql = `select to_json({${columns}}) from read_json('${scratchFile(text)}') group by g order by g`;
  return (await duckdb.runAndReadAll(sql)).getRows().map(([json]) => Object.values(JSON.parse(json)));
}

function expectRows(text, pairs, expected, tolerance) {
  const rows = parseRows(text);
  expect(rows).toHaveLength(expected.length);
  for (const [group, row] of rows.entries()) {
    for (const [i, [call]] of pairs.entries()) {
      const [ours, theirs] = [row[`c${i}`] ?? null, expected[group][i]];
      if (typeof theirs !== 'number' || typeof ours !== 'number') expect(ours, call).toEqual(theirs);
      else expect(Math.abs(ours - theirs), call).toBeLessThanOrEqual(tolerance * Math.abs(theirs));
    }
  }
}

describe('the aggregates agree with DuckDB', () => {
  it('and all are tried', () => {
    const tried = [...EXACT, ...ESTIMATED].map(([call]) => call.split('(')[0]);
    expect(new Set(tried)).toEqual(new Set(AGGREGATES.keys()));
  });

  it.each(Object.entries(BYTE_PATHS))('on %s', async (_, outputOf) => {
    expectRows(await outputOf({ query: queryOf(EXACT), input }), EXACT, await duckdbRows(EXACT, input), 1e-9);
    expectRows(
      await outputOf({ query: queryOf(ESTIMATED), input }),
      ESTIMATED,
      await duckdbRows(ESTIMATED, input),
      0.02,
    );
  });

  it('when merged from saved states', async () => {
    const lines = input.split(/^/m);
    for (const [pairs, tolerance] of [
      [EXACT, 1e-9],
      [ESTIMATED, 0.02],
    ]) {
      const states = [lines.slice(0, 99), lines.slice(99)].map(
        (part) => mql(['--emit-state', queryOf(pairs)], { input: part.join('') }).stdout,
      );
      const { stdout } = mql(['--merge', queryOf(pairs)], { input: states.join('') });
      expectRows(stdout, pairs, await duckdbRows(pairs, input), tolerance);
    }
  });

  it('within 2% for sketches of many values, and alike on any number of threads', async () => {
    const many = ndjson(
      Array.from({ length: 120_000 }, (_, i) => ({ g: Number(i % 9 === 0), s: `u${i % 70_001}`, x: 1.0001 ** i })),
    );
    const tuning = { rangeBytes: 1 << 18, bytesPerWorker: 0 };
    const [one, ...others] = await Promise.all(
      [{}, { threads: 2, tuning }, { memory: 1, tuning }].map((options) =>
        run(queryOf(ESTIMATED), asFile(many), options),
      ),
    );
    expectRows(one.text, ESTIMATED, await duckdbRows(ESTIMATED, many), 0.02);
    expect(others.map(({ text }) => text)).toEqual([one.text, one.text]);
  });
});
