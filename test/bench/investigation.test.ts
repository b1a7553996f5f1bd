import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { DATASETS } from '../../bench/data/datasets.js';
import { factsOf } from '../../bench/suites/index/questions.js';
import { scratchFile } from '../support/run.js';

function generate(input, bytes) {
  const path = scratchFile('');
  DATASETS[input].write(path, bytes);
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  return { path, events: lines.map((line) => JSON.parse(line)) };
}

const keysOf = (events) => new Set(events.flatMap(Object.keys));

describe.each(['regular.ndjson', 'varied.ndjson'])('the index benchmark on %s', (input) => {
  const { path, events } = generate(input, 3e6);
  const { id, recent } = factsOf(path);

  it('asks for an id that a few events have', () => {
    const count = events.filter((event) => event.trace_id === id).length;
    expect(count).toBeGreaterThan(0);
    expect(count).toBeLessThan(40);
  });

  it('asks for about the last 1% by time', () => {
    const share = events.filter(({ time }) => time >= recent).length / events.length;
    expect(share).toBeGreaterThan(0.005);
    expect(share).toBeLessThan(0.015);
  });

  it('gives DuckDB a column for each key, and no other', () => {
    expect(new Set(Object.keys(DATASETS[input].columns))).toEqual(keysOf(events));
  });
});

it('the index benchmark has a log with thousands of keys', () => {
  expect(keysOf(generate('many-keys.ndjson', 3e6).events).size).toBeGreaterThan(4000);
});
