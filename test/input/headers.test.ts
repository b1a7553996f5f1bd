import fc from 'fast-check';
import { expect, it } from 'vitest';
import { linePatterns } from '../../src/formats/patterns/table.js';
import { run } from '../support/run.js';

const SAMPLES = [
  ...linePatterns().map(({ sample }) => sample),
  '2027-01-03 10:00:07 +0100 DEBUG3 cache is warm',
  '2027-01-03T10:00:07.002+05:30  INFO 4711 --- [main] shop.App : started',
  '2027-01-03 10:00:07.002 +04 [77] LOG:  checkpoint complete',
  '2027-01-03 10:00:07,002 [a-very-long-name-of-a-thread-in-a-pool-12] WARN slow',
  'job 00 of 31 ended at 10:00:07',
];

/** A line with a few of its digits changed, and sometimes another character, or its end cut off. */
const variantOf = (sample) =>
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(70), fc.constantFrom(...'0134569')), { maxLength: 8 }),
      fc.option(fc.tuple(fc.nat(70), fc.constantFrom(...' :]xé-')), { freq: 2 }),
      fc.option(fc.integer({ min: 20, max: 70 }), { freq: 2 }),
    )
    .map(([digits, other, end]) => {
      const characters = [...sample];
      for (const [at, digit] of digits) if (/\d/.test(characters[at] ?? '')) characters[at] = digit;
      if (other && other[0] < characters.length) characters[other[0]] = other[1];
      return characters.slice(0, end ?? undefined).join('');
    });

it.each([undefined, ['^job (?<early>[0-3]\\d) of ']])(
  'a line is read after others with the same header as it is alone, with --parse %s',
  async (parse) => {
    // A JSON line before each keeps a line that no pattern reads from joining the entry before it.
    const read = async (lines) =>
      (await run('select *', lines.map((line) => `{}\n${line}\n`).join(''), { text: true, parse })).text;
    for (const [seed, sample] of SAMPLES.slice(parse ? -2 : 0).entries()) {
      const lines = [sample, ...fc.sample(variantOf(sample), { numRuns: 24, seed })];
      const alone = [];
      for (const line of lines) alone.push(await read([line]));
      expect(await read([...lines, ...lines])).toBe(alone.join('').repeat(2));
    }
  },
);
