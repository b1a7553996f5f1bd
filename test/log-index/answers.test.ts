// An index never changes an answer: each question is put to a log with its index and without.

import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { QueryError, RunError, UsageError } from '../../src/core/errors.js';
import { namedFieldsOf } from '../../src/plan/named-fields.js';
import { eventOptionsOf } from '../../src/runtime/event-options.js';
import { Session } from '../../src/runtime/session.js';
import { reportOf } from '../../src/watch/report.js';
import { type Dice, fuzz, TIMEOUT } from '../fuzz/dice.js';
import { IndexUse, indexedAnew, withIndex } from '../support/indexed.js';
import { run, TINY } from '../support/run.js';
import { randomLog, randomTable } from './random-logs.js';
import { QuestionWriter } from './random-questions.js';

const session = new Session();
const indexUse = new IndexUse();

/** Counts that say "at least", and their examples, depend on which lines each thread happened to check. */
const withoutTallies = (message) =>
  message.replace(/at least \d+ (value|event)s?/, 'some $1s').replace(/, such as .*/s, '');

const isOfBadLines = (message) => /:\d+: |bad line/.test(message);

async function outcomeOf(query, files, options) {
  const [warnings, failures] = [[], []];
  const observer = { warn: (text) => warnings.push(text), fail: (text) => failures.push(withoutTallies(text)) };
  try {
    const { text, metrics } = await run(query, files, { seed: 5, ...options, observer });
    if (options.index) indexUse.add(metrics.index);
    const { hints } = reportOf(metrics.findings, { hasReadAll: !metrics.hasStoppedEarly });
    const remarks = [...warnings.filter((one) => !isOfBadLines(one)).map(withoutTallies), ...hints.keys()];
    const unread = [...metrics.unread].flatMap(([call, inputs]) => inputs.map(({ name }) => `${call} ${name}`));
    const badLines = options.exactCounts && !metrics.hasStoppedEarly && warnings.filter((one) => isOfBadLines(one));
    return {
      answer: { text, failures, badLines },
      remarks: metrics.hasStoppedEarly ? [] : [...remarks, ...unread].sort(),
    };
  } catch (error) {
    if (![QueryError, RunError, UsageError].some((kind) => error instanceof kind)) throw error;
    return { answer: { error: withoutTallies(error.message) }, remarks: [] };
  }
}

async function expectSameAsScan(query, files, options = {}, tuning = {}) {
  const scan = await outcomeOf(query, files, { ...options, threads: 1, index: false });
  const indexed = await outcomeOf(query, files, { ...options, ...withIndex(tuning) });
  const shown = `${query} ${JSON.stringify({ ...options, session: undefined, tuning })}`;
  expect(indexed.answer, shown).toEqual(scan.answer);
  if (indexed.remarks.join() === scan.remarks.join()) return scan;
  // Needles hide some lines from a scan's watch, the more so if its first batch is small. What it says however many
  // they hide, the index must say too.
  const scans = [scan];
  for (const reading of [{ exactCounts: true }, { tuning: TINY }])
    scans.push(await outcomeOf(query, files, { ...options, threads: 1, index: false, ...reading }));
  const possible = scans.flatMap(({ remarks }) => remarks);
  const certain = possible.filter((one) => scans.every(({ remarks }) => remarks.includes(one)));
  expect(indexed.remarks, shown).toEqual(expect.arrayContaining(certain));
  expect(possible, shown).toEqual(expect.arrayContaining(indexed.remarks));
  return scan;
}

function readingOptions(dice: Dice) {
  const names = dice.pick([{ time: 'at' }, { time: 'n + 1800000000' }, { level: 'app' }, { level: 'x', time: 'time' }]);
  return {
    ...(dice.oneIn(6) && { zone: dice.pick(['America/New_York', 'Asia/Kathmandu']) }),
    ...(dice.oneIn(8) && { named: namedFieldsOf(names, '--') }),
  };
}

function randomQuestion(dice: Dice, writer: QuestionWriter, builtWith) {
  const [since, until] = [writer.moment(), writer.moment()].sort(
    (a, b) => Date.parse(a) - Date.parse(b) || a.localeCompare(b),
  );
  const picks =
    dice.oneIn(4) &&
    dice.pick([{ since }, { until }, { since, until }, { sort: true }, { since, sort: true }, { before: 1, after: 2 }]);
  const options = {
    ...(dice.oneIn(8) ? readingOptions(dice) : builtWith),
    ...(picks && !(picks.until < picks.since) && { eventOptions: eventOptionsOf(picks, 0, '--') }),
    ...(dice.oneIn(4) && { threads: 2, session }),
    ...(dice.oneIn(20) && { strict: true }),
    ...(dice.oneIn(20) && { exactCounts: true }),
    text: dice.pick([undefined, undefined, true, 'other events', 'own key']),
    ...(dice.oneIn(12) && { memory: 200_000 }),
    codegen: dice.oneIn(2) ? 'required' : false,
  };
  const tuning = { fetchBytes: dice.pick([0, 0, 300]), bytesPerWorker: 0 };
  return { query: picks?.before ? writer.filter() : writer.query(), options, tuning };
}

describe('random logs', () => {
  indexUse.expectShares({ skipped: 0.1, fromColumns: 0.15, weighted: 0.03, tallied: 0.005, fetched: 0.05 });

  it('give the answers of a scan', { timeout: TIMEOUT }, async () => {
    let [questions, withRows, tables] = [0, 0, 0];
    await fuzz(33, 1, async (dice) => {
      const log = randomLog(dice);
      const builtWith = readingOptions(dice);
      const blockBytes = Math.max(dice.pick([700, 3000, 12_000, 100_000]), log.text.length >> 6);
      const contents = [dice.oneIn(5) ? gzipSync(log.text) : log.text];
      if (dice.oneIn(3)) contents.push(randomLog(dice).text);
      const files = [];
      for (const content of contents) files.push(await indexedAnew(content, blockBytes, builtWith));
      if (dice.oneIn(5)) files.push(await indexedAnew(randomTable(dice), blockBytes, builtWith, `${tables++}.csv`));
      const writer = new QuestionWriter(dice, log);
      for (let left = 25; left > 0; left--) {
        const { query, options, tuning } = randomQuestion(dice, writer, builtWith);
        const { answer } = await expectSameAsScan(query, files, options, tuning);
        questions++;
        if (answer.text) withRows++;
      }
    });
    expect(withRows).toBeGreaterThan(questions / 2);
  });
});

describe('logs that a random one seldom is', () => {
  const linesOf = (count, lineOf) => Array.from({ length: count }, (_, n) => `${lineOf(n)}\n`).join('');

  it.each([256, 65_536])('have %i distinct values in a block, or one more or less', async (size) => {
    const word = (n) => n.toString(26).replace(/./g, (digit) => String.fromCharCode(65 + Number.parseInt(digit, 26)));
    const keys = [-2, -1, 0, 1].map((more, i) => ({ key: `k${i}`, count: size + more }));
    const pad = 'p'.repeat(120);
    const lineOf = (n) => `{${keys.map(({ key, count }) => `"${key}":"${word(n % count)}"`)},"n":${n},"pad":"${pad}"}`;
    const file = await indexedAnew(linesOf(size + 300, lineOf), 2 ** 25);
    for (const { key, count } of keys)
      for (const query of [
        `select count(distinct ${key}), max(${key})`,
        `select n where ${key} == '${word(count - 1)}'`,
      ])
        expect((await expectSameAsScan(query, [file])).answer.text).not.toBe('');
  });

  it.each(['a.b.c', "a.b['c']"])('have an object on the way to %s, but not that field', async (field) => {
    const file = await indexedAnew('{"a.b":{"d":1}}\n', 100);
    const { metrics } = await run(`select ${field}`, file, { strict: true, ...withIndex() });
    expect(metrics.failures).toEqual([expect.stringContaining('no event had the field')]);
  });

  it('have an unreadable value in a late event that would otherwise match', async () => {
    const lineOf = (n) => `{"app":"web","ms":${n === 900 ? '"slow"' : n}}`;
    const file = await indexedAnew(linesOf(1000, lineOf), 2000);
    const { warnings } = await run("select count(*) where app == 'web' and ms > 5", file, withIndex());
    expect(warnings).toEqual([expect.stringContaining('could not be read as a number, such as "slow"')]);
  });

  it('have the same many values in two files, which are counted apart', async () => {
    const text = linesOf(3000, (n) => `{"user":"u${1000 + (n % 2500)}","pad":"${'p'.repeat(100)}"}`);
    const files = [await indexedAnew(text, 2 ** 20), await indexedAnew(text, 2 ** 20)];
    const { rows } = await run('select file(), count(user) as n group by 1', files, withIndex());
    expect(rows.map(({ n }) => n)).toEqual([3000, 3000]);
  });

  it.each([
    ['plain', (text) => text],
    ['gzipped', gzipSync],
  ])('start a worker if they are %s, cheap to read and costly to query', async (_, pack) => {
    const file = await indexedAnew(pack(linesOf(60_000, (n) => `{"n":${n},"pad":"${'p'.repeat(100)}"}`)), 100_000);
    const takeWorker = vi.spyOn(session, 'takeWorker');
    onTestFinished(() => takeWorker.mockRestore());
    const query = `select max(${'sha256('.repeat(8)}string(n)${')'.repeat(8)})`;
    const { metrics } = await run(query, file, { ...withIndex(), threads: 2, session });
    expect(metrics.index.scanned).toBe(0);
    expect(takeWorker).toHaveBeenCalledOnce();
  });

  it('are read by workers alone, before the main thread adds up distinct values', async () => {
    const file = await indexedAnew('{"level":"info","app":"web"}\n', 100);
    const query = 'select severity() as level, count(distinct app) as apps group by 1';
    for (const index of [withIndex().index, false]) {
      const { rows } = await run(query, file, { index, threads: 2, session, tuning: { bytesPerWorker: 0 } });
      expect(rows).toEqual([{ level: 'info', apps: 1 }]);
    }
  });
});
