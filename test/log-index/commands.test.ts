// The command writes the same bytes with an index as without, whatever its options.

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { type Dice, fuzz, TIMEOUT } from '../fuzz/dice.js';
import { indexedAnew } from '../support/indexed.js';
import { mql, ndjson, scratchFile, scratchPath } from '../support/run.js';
import { randomLog } from './random-logs.js';
import { QuestionWriter } from './random-questions.js';

const FORMATS = ['log', 'ndjson', 'json', 'pretty', 'table', 'csv', 'tsv', 'logfmt', 'raw'];

/** Gives a function that runs the command on an indexed file with this text. */
async function commandOn(text, blockBytes) {
  const caches = scratchPath();
  const { path } = await indexedAnew(text, blockBytes, { index: { folder: join(caches, 'mql/index') } });
  const run = (...args) => mql([...args, path], { env: { XDG_CACHE_HOME: caches } });
  expect(run('--stats', 'select count(*)').stderr).toMatch(/index: of \d+ block/);
  return run;
}

function commandsFor(dice: Dice, writer: QuestionWriter, lines: readonly string[]): string[][] {
  // Few enough events match this for their lines to be fetched.
  const few = `n in (${dice.many(3, () => dice.below(lines.length))})`;
  const queries = dice.many(3, (i) => ({ id: `${i}`, query: i > 0 ? writer.filter() : writer.totals() }));
  return [
    ['-o', dice.pick(FORMATS), writer.query()],
    [
      '-o',
      dice.pick([...FORMATS, 'log', 'log', 'original', 'original', 'original']),
      dice.pick([few, writer.condition()]),
    ],
    ['-o', 'chart', `select count(*) where ${writer.condition()} window 1m on time()`],
    ['--emit-state', writer.totals()],
    ['--queries', scratchFile(ndjson(queries)), '--since', writer.moment()],
    [dice.pick(['--since', '--until']), writer.moment(), '-e', '-o', dice.pick(FORMATS), writer.query()],
    ['--sort', '-C', '1', '-o', 'log', dice.pick([few, writer.filter()])],
    [
      ...dice.pick([['--tail', '30'], ['--shard', '2/3'], ['--no-text'], ['--text'], ['--level', 'app']]),
      writer.query(),
    ],
    ['--describe', ...dice.pick([[], ['--since', writer.moment()]])],
  ];
}

it('random commands write what they write with --no-index', { timeout: TIMEOUT }, async () => {
  let [commands, withOutput] = [0, 0];
  await fuzz(8, 1, async (dice) => {
    const log = randomLog(dice);
    const run = await commandOn(log.text, dice.pick([2000, 9000, 30_000]));
    const answerOf = (...args) => {
      const { status, bytes } = run('--seed', '5', ...args);
      return { status, output: bytes.toString('latin1') };
    };
    for (const args of commandsFor(dice, new QuestionWriter(dice, log), log.lines)) {
      const scanned = answerOf('--no-index', ...args);
      expect(answerOf(...args), args.join(' ')).toEqual(scanned);
      commands++;
      if (scanned.output) withOutput++;
    }
  });
  expect(withOutput).toBeGreaterThan(commands / 2);
});

it.each(['select n, line() as l', 'select n sample 50%'])('a set with %s knows where long lines lie', async (query) => {
  const events = Array.from({ length: 40 }, (_, n) => ({ ts: 1.8e9 + n, n, pad: 'p'.repeat(5000) }));
  const run = await commandOn(ndjson(events), 30_000);
  const args = ['--queries', scratchFile(ndjson([{ id: 'q', query }])), '--since', '1800000010', '--seed', '5'];
  const { stdout } = run(...args);
  expect(stdout).toContain('"n":');
  expect(stdout).toBe(run('--no-index', ...args).stdout);
});
