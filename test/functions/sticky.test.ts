import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/core/json.js';
import { member } from '../../src/core/value.js';
import { stickyHash, stickyText } from '../../src/functions/sticky.js';
import { run } from '../support/run.js';

const CASES = new URL('../../../shared/conformance/cases.ndjson', import.meta.url);

interface Case {
  topic: string;
  query: string;
  input: string;
  output: { id: number }[];
}

describe('the sticky hash', () => {
  it("is Clojure's hash of a string", () => {
    expect(['', 'a', 'hello'].map(stickyHash)).toEqual([0, 1455541201, 1715862179]);
  });

  it('takes no text from a missing or null key', () => {
    expect([undefined, null, 'a', 7, false].map((value) => stickyText(value))).toEqual(['', '', 'a', '7', 'false']);
  });

  it.each([
    ['1.0', '1.0'],
    ['1e2', '100.0'],
    ['-0.0', '-0.0'],
    ['0.001', '0.001'],
    ['0.0001', '1.0E-4'],
    ['9999999.5', '9999999.5'],
    ['12345678.5', '1.23456785E7'],
    ['12345678', '12345678'],
    ['9007199254740993', '9007199254740993'],
  ])("takes %s as Java's %s", (json, text) => expect(stickyText(parseJson(json), json)).toBe(text));

  it('hashes a whole number by its spelling in the input', async () => {
    const kept = async (spell) => {
      const events = Array.from({ length: 40 }, (_, id) => `{"id":${id},"k":${spell(id)}}\n`).join('');
      return (await run(`select id sample {"strategy":"STICKY","keys":["k"],"threshold":5000}`, events)).text;
    };
    expect(await kept((id) => `${id}.0`)).toBe(await kept((id) => `"${id}.0"`));
    expect(await kept((id) => `${id}.0`)).not.toBe(await kept((id) => id));
  });

  it.skipIf(!existsSync(CASES))('keeps the events that Mantis keeps (needs ../shared)', () => {
    const lines = readFileSync(CASES, 'utf8').trim().split('\n');
    const cases = lines
      .map((line): Case => JSON.parse(line))
      .filter(({ topic, query }) => topic === 'sample-sticky' && /^select (\*|id) from stream sample/.test(query));
    expect(cases.length).toBeGreaterThan(20);
    for (const { query, input, output } of cases) {
      const settings = JSON.parse(query.slice(query.indexOf('{')).replaceAll("'", '"'));
      const { keys, salt = 0, factor = 10_000, threshold } = settings;
      const kept = input
        .trim()
        .split('\n')
        .map(parseJson)
        .filter((event) => {
          const text = keys.map((key: string) => stickyText(member(event, key))).join('');
          return threshold >= factor || (text !== '' && Math.abs(stickyHash(text + salt)) % factor < threshold);
        });
      expect(
        kept.map((event) => member(event, 'id')),
        query,
      ).toEqual(output.map((row) => row.id));
    }
  });
});
