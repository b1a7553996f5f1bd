import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Instant } from '../../src/core/instant.js';
import { IS_FULL } from '../support/effort.js';
import { ndjson, ROOT, scratchFile, scratchPath } from '../support/run.js';
import { describeShared, sharedPath } from '../support/shared.js';
import { compared, indexed } from './comparing.js';
import { eventOf, LOGS, ROTATED_CRI } from './kinds-of-log.js';

const TINY_BLOCK = 400;
/** Multi-line JSON with plain lines in it is scanned, unless it was indexed with the query's `--text` or `--no-text`. */
const WITH_STRAY_LINES = ['pretty-with-text.json', 'batches.json'];
const COUNT = 'select count(*) as n';
const since = Object.assign(new Instant(), { ms: Date.UTC(2027, 0, 3, 10, 16) });

const QUERIES = [
  [COUNT],
  ['select * where n == 17'],
  ["'needle17'"],
  ["'cause13'", { output: { kind: 'original', surround: { bytes: { kind: 'origin', name: 'original' } } } }],
  ["select line() as line, file() as file where 'needle17'"],
  ['select line() as line, n where n > 30'],
  ['select level, count(*) as c, max(n) as most group by level'],
  ["select time() as t, message() as m where severity() == 'error'"],
  ['select text'],
  ['select count(text) as texts, count(Records) as batches'],
  ['select n, msg', { eventOptions: { since } }],
  [COUNT, { eventOptions: { until: since } }],
  ['select n limit 3', { exactCounts: false, keepsBadLines: false }],
  ['select absent'],
];
const TEXTS = [undefined, true, 'own key', 'other events'];
const CHECKS = [{}, { exactCounts: true }, { strict: true }, { keepsBadLines: true }];

let turn = 0;

/** The queries, the settings of `--text` and the ways of reading take turns. A full run tries each query each time. */
async function compareAll(paths, index, options = {}) {
  turn++;
  for (const [i, [query, own]] of QUERIES.entries()) {
    if (!IS_FULL && (i + turn) % QUERIES.length !== 0) continue;
    const text = TEXTS[(Math.floor(turn / 3) + (i >> 2)) % TEXTS.length];
    await compared(query, paths, index, { text, ...CHECKS[((turn >> 1) + i) % CHECKS.length], ...own, ...options });
  }
}

function folderOf(files) {
  const folder = scratchPath();
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

describe.each([
  ['as it is', '', (text) => text],
  ['gzipped', '.gz', gzipSync],
])('a log %s', (_, ending, pack) => {
  it.each(Object.keys(LOGS))('%s gives the answers of a scan', async (name) => {
    const path = scratchFile(pack(LOGS[name]), name + ending);
    for (const blockBytes of ending && !IS_FULL ? [TINY_BLOCK] : [TINY_BLOCK, undefined]) {
      const { index, files, failures } = await indexed(path, blockBytes);
      expect({ files, failures }).toEqual({ files: 1, failures: [] });
      const { counts } = await compared(COUNT, path, index, { text: name === 'words.txt' });
      if (!WITH_STRAY_LINES.includes(name)) expect(counts.fromColumns).toBeGreaterThan(0);
      if (blockBytes) await compareAll(path, index);
    }
  });
});

describe('other files', () => {
  const hasZstd = spawnSync('zstd', ['--version']).status === 0;

  it.skipIf(!hasZstd)('reads a zstd file from its index alone', async () => {
    const path = scratchFile(spawnSync('zstd', ['-c'], { input: LOGS['odd.ndjson'] }).stdout, 'odd.zst');
    const { index } = await indexed(path, TINY_BLOCK);
    expect((await compared(COUNT, path, index)).counts.fromColumns).toBeGreaterThan(1);
    await compareAll(path, index);
  });

  it('stores nothing of a cut-off archive, and counts empty files', async () => {
    const folder = folderOf({
      'a.gz': gzipSync(LOGS['plain.ndjson']).subarray(0, -30),
      b: '',
      'c.gz': gzipSync(''),
      d: '\n\n',
      e: '[]',
      'f.csv': 'a,b\n',
    });
    const { index, files, empty, failures } = await indexed(folder, TINY_BLOCK);
    expect({ files, empty, failures }).toEqual({ files: 4, empty: 1, failures: [expect.stringContaining('cut off')] });
    await compareAll(folder, index);
  });

  it.each(['', '.gz'])('joins a line that rotation cut, in generations named *%s', async (ending) => {
    const pack = ending ? gzipSync : (text) => text;
    const [oldest, older, newest] = ROTATED_CRI;
    const folder = folderOf({ [`0.log.2${ending}`]: pack(oldest), [`0.log.1${ending}`]: pack(older), '0.log': newest });
    const { index } = await indexed(folder, TINY_BLOCK);
    const { answer, counts } = await compared('select count(n) as n', folder, index, { exactCounts: true });
    expect(answer.output).toBe('{"n":40}\n');
    expect(counts.fromColumns).toBeGreaterThan(0);
    await compareAll(folder, index);
    await compareAll(join(folder, `0.log.1${ending}`), index);
  });

  it('reads a directory of every kind, on several threads', async () => {
    const folder = folderOf(LOGS);
    const threaded = { threads: 2, session: undefined, tuning: { bytesPerWorker: 0, blockBytes: 2000 } };
    const { index, files } = await indexed(folder, undefined, threaded);
    expect(files).toBe(Object.keys(LOGS).length);
    for (const [query] of QUERIES.slice(4, 7)) await compared(query, folder, index, { ...threaded, exactCounts: true });
  });

  it.each([
    ['JSON', (n) => `{"n":${n}}`],
    ['logfmt', (n) => `n=${n} a=b`],
    ['text entries', (n) => `2027-01-03 10:00:07,120 ERROR job ${n}`],
  ])('sees the keys of Docker records around %s', async (_, payloadOf) => {
    const recordOf = (n) => ({
      log: `${payloadOf(n)}\n`,
      stream: 'stderr',
      attrs: { tag: 'webshop' },
      time: eventOf(n).time,
    });
    const other = '{"stream":"x","attrs":{"tag":"y"},"time":"2027-01-01T00:00:00Z","log":"z"}\n';
    const folder = folderOf({ 'a.log': other, 'b.log': ndjson([1, 2, 30].map(recordOf)) });
    const { index } = await indexed(folder);
    const { answer } = await compared(`${COUNT} where stream == 'stderr'`, folder, index);
    expect(answer.output).toBe('{"n":3}\n');
    for (const query of [
      'select time(), message(), severity()',
      'select time, log',
      "select n where attrs.tag == 'webshop'",
    ])
      await compared(query, folder, index);
    await compared(COUNT, folder, index, { eventOptions: { since } });
  });

  it('gives a time without a year the year that a scan gives it', async () => {
    const path = scratchFile(LOGS['syslog.log']);
    const writtenIn = (year) => utimesSync(path, new Date(), new Date(Date.UTC(year, 5)));
    writtenIn(2025);
    const { index } = await indexed(path, TINY_BLOCK);
    for (const year of [2025, 2026, 2024]) {
      writtenIn(year);
      const { answer } = await compared("select min(time()) as t where time() > '2024-01-01'", path, index);
      expect(answer.output).toContain(`${year}-01-03`);
    }
  });

  it.for([
    ['fixtures', join(ROOT, 'fixtures')],
    ['../shared/logs', sharedPath('logs')],
  ])('answers as a scan does on %s', async ([name, folder], { skip }) => {
    skip(!existsSync(folder), `needs ${name}, which is absent`);
    const paths = readdirSync(folder, { recursive: true })
      .filter((path) => /\.(log|ndjson)$/.test(path))
      .map((path) => join(folder, path));
    const { index } = await indexed(paths, 20_000);
    expect((await compared(COUNT, paths, index, { exactCounts: true })).counts.fromColumns).toBeGreaterThanOrEqual(
      paths.length,
    );
    await compared("select file() as f, line() as l, time() as t where 'error'", paths, index, { text: true });
    await compared('select severity() as s, count(*) as n, max(time()) as t group by s', paths, index);
  });
});

describe('options', () => {
  const parse = ['^job (?<word>[a-z]+)(?<n>\\d+)'];

  it.each([
    ['words.txt', { parse }],
    ['words.txt', { text: false }],
    ['odd.ndjson', { text: true }],
    ['pretty-with-text.json', { text: true }],
    ['pretty-with-text.json', { text: false }],
    ['batches.json', { text: true }],
    ['batches.json', { text: false }],
    ['plain.ndjson', { format: 'text' }],
    ['logfmt.log', { format: 'logfmt' }],
    ['mixed.log', { format: 'json' }],
    ['table.tsv', { format: 'csv' }],
    ['long.ndjson', { maxLine: 1000 }],
    ['prefixed.log', { anyPrefix: true }],
    ['entries.log', { inputZone: 'Asia/Kolkata' }],
  ])('%s with %j, in the build, the query or both', async (name, options) => {
    for (const path of [scratchFile(LOGS[name]), scratchFile(gzipSync(LOGS[name]))]) {
      const [own, usual] = [await indexed(path, TINY_BLOCK, options), await indexed(path, TINY_BLOCK)];
      expect(own.files).toBe(1);
      await compareAll(path, own.index, options);
      await compareAll(path, own.index);
      await compareAll(path, usual.index, options);
    }
  });

  it.each(TEXTS)(
    'fails on a line that is too long in a block without the searched text, with text %s',
    async (text) => {
      const path = scratchFile(LOGS['long.ndjson']);
      const { index } = await indexed(path, TINY_BLOCK, { maxLine: 1000 });
      const { answer, counts } = await compared("'needle17'", path, index, { maxLine: 1000, text });
      expect(answer.failures).toBe(true);
      expect(counts.skipped).toBeGreaterThan(0);
    },
  );

  it.each([{ tail: 7 }, { shard: { index: 2, count: 3 } }])('scans under %j', async (options) => {
    const path = scratchFile(LOGS['odd.ndjson']);
    const { counts } = await compared('select n, line()', path, (await indexed(path, TINY_BLOCK)).index, options);
    expect(counts.blocks).toBe(0);
  });
});

describe('a range of times, where plain lines are events for the query alone', () => {
  const loose = (n) => ['', 'loose\n', '', `web | ${eventOf(39 - n).time} stdout F loose\n`, ''][n % 5];
  const logOf = (before) =>
    Array.from({ length: 40 }, (_, n) => `${before(n)}${JSON.stringify(n % 4 === 3 ? { n } : eventOf(n))}\n`).join('');

  it.each([
    ['have no times', (n) => (n % 3 === 0 ? 'loose\n' : ''), 3],
    ['may have times', (n) => (n < 25 ? loose(n) : ''), 0],
  ])('gives the rows of a scan if they %s', async (_, before, leastSkipped) => {
    for (const path of [scratchFile(logOf(before)), scratchFile(gzipSync(logOf(before)))]) {
      const { index } = await indexed(path, 150);
      let skipped = 0;
      for (const eventOptions of [{ since }, { until: since }])
        for (const query of ['select *', "'loose'", "'needle3'"])
          skipped += (await compared(query, path, index, { text: true, eventOptions })).counts.skipped;
      expect(skipped).toBeGreaterThanOrEqual(leastSkipped);
    }
  });
});

describe('a field that some logs lack', () => {
  const LACKING = '{"host":"a"}\n'.repeat(50);

  it('is found in the index of a later log', async () => {
    const folder = folderOf({ 'a.log': LACKING, 'b.log': LACKING, 'c.log': LOGS['plain.ndjson'] });
    const { index } = await indexed(folder);
    expect((await compared('select n where n == 17', folder, index)).counts).toMatchObject({ blocks: 3, skipped: 2 });
    const { answer, counts } = await compared('select n where m == 17', folder, index, { exactCounts: true });
    expect([answer.hints.length, counts.blocks]).toEqual([1, 0]);
  });

  it('is not found in plain lines that the query refuses', async () => {
    const folder = folderOf({ 'a.log': LACKING, 'b.log': LOGS['words.txt'] });
    const { answer } = await compared('select count(text)', folder, (await indexed(folder)).index, {
      exactCounts: true,
    });
    expect(answer.hints).toEqual([expect.stringContaining('text')]);
  });

  it('is found in the other source of a join', async () => {
    const path = scratchFile(LOGS['plain.ndjson']);
    const teams = scratchFile(`${'{"id":-1}\n'.repeat(20_000)}{"id":17,"team":"x"}\n`);
    const options = { sources: new Map([['teams', { kind: 'file', path: teams }]]) };
    const query = 'select e.n, team from stream e join teams t on e.n == t.id';
    const { answer, counts } = await compared(query, path, (await indexed(path)).index, options);
    expect([answer.output, counts.fromColumns]).toEqual(['{"n":17,"team":"x"}\n', 1]);
  });
});

for (const name of ['cases', 'files', 'logs', 'text'])
  describeShared(`the awkward inputs in ${name}.ndjson`, `inputs/${name}.ndjson`, (cases) => {
    it('give the answers of a scan', async () => {
      const inputs = cases.flatMap(({ id, stdin, stdinBase64, files = {} }) => [
        [id, stdinBase64 ? Buffer.from(stdinBase64, 'base64') : stdin],
        ...Object.entries(files).map(([path, text]) => [`${id}-${path.replaceAll('/', '-')}`, text]),
      ]);
      const folder = folderOf(Object.fromEntries(inputs));
      const paths = readdirSync(folder).map((file) => join(folder, file));
      for (const blockBytes of [30, undefined]) {
        const { index } = await indexed(paths, blockBytes);
        const { counts } = await compared('select file() as f, count(*) as n group by f', paths, index, {
          exactCounts: true,
        });
        expect(counts.fromColumns).toBeGreaterThan(paths.length / 4);
        await compareAll(paths, index);
      }
    });
  });
