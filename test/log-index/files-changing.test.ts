import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Instant } from '../../src/core/instant.js';
import { caseCount } from '../support/effort.js';
import { scratchFile, scratchPath } from '../support/run.js';
import { compared, indexed } from './comparing.js';
import { LOGS } from './kinds-of-log.js';

const BLOCK_BYTES = 500;
const COUNT = 'select count(*) as n';
const since = Object.assign(new Instant(), { ms: Date.UTC(2027, 0, 3, 10, 16) });
const QUERIES = [
  [COUNT, { exactCounts: true }],
  ['select level, count(*) as c, sum(n) as s, max(time()) as t group by level', { exactCounts: true }],
  ["select line() as line, * where 'needle1'", { text: true }],
  ["'needle2'", { text: true }],
  ["select * where severity() == 'error'", {}],
  ['select message() as m', { eventOptions: { since }, exactCounts: true }],
];
const NAMES = [
  'plain.ndjson',
  'odd.ndjson',
  'crlf.ndjson',
  'entries.log',
  'mixed.log',
  'words.txt',
  'cri.log',
  'pretty.json',
];

/** Each change gets the log, and a number from 0 to 1 that says where or how much. */
const CHANGES = {
  append: (log, share) => appendFileSync(log.path, log.take(Math.ceil(share * 900))),
  'append a few bytes': (log, share) => appendFileSync(log.path, log.take(Math.ceil(share * 20))),
  'append to the entry': (log) => appendFileSync(log.path, '\n\tat shop.needle1(Cart.java:2)\n'),
  truncate: (log, share) => truncateSync(log.path, Math.floor(share * readFileSync(log.path).length)),
  regrow: (log) => writeFileSync(log.path, log.take(readFileSync(log.path).length + 100)),
  edit: (log, share) =>
    writeFileSync(
      log.path,
      edited(log.path, share, (bytes, at) => bytes.fill('1', at, at + 1)),
    ),
  replace: (log) => renameSync(scratchFile(log.take(2000)), log.path),
  rename(log) {
    const path = scratchPath();
    renameSync(log.path, path);
    log.path = path;
  },
  reindex: (log) => indexed(log.path, BLOCK_BYTES, { index: log.index }),
};

const DAMAGES = {
  flip: (path, share) =>
    writeFileSync(
      path,
      edited(path, share, (bytes, at) => bytes.fill(bytes[at] ^ 4, at, at + 1)),
    ),
  zero: (path, share) =>
    writeFileSync(
      path,
      edited(path, share, (bytes, at) => bytes.fill(0, at, Math.min(bytes.length, at + 700))),
    ),
  cut: (path, share) =>
    writeFileSync(
      path,
      edited(path, share, (bytes, at) => bytes.subarray(0, at)),
    ),
  delete: (path) => rmSync(path),
  swap: (path, share) =>
    writeFileSync(
      path,
      edited(path, share, (bytes, at) => Buffer.concat([bytes.subarray(at), bytes.subarray(0, at)])),
    ),
};

function edited(path, share, edit) {
  const bytes = readFileSync(path);
  return bytes.length > 0 ? edit(bytes, Math.floor(share * bytes.length)) : bytes;
}

const filesOf = ({ folder }) =>
  readdirSync(folder)
    .toSorted()
    .map((name) => join(folder, name));

async function newLog(name, pack = (bytes) => bytes) {
  const endless = Buffer.from(LOGS[name].repeat(20));
  let taken = 0;
  const take = (length) => {
    taken += length;
    return pack(endless.subarray(taken - length, taken));
  };
  const path = scratchFile(take(2000));
  return { path, take, index: (await indexed(path, BLOCK_BYTES)).index };
}

const share = fc.noBias(fc.nat(999)).map((n) => n / 1000);
const step = fc.tuple(
  fc.constantFrom(...Object.keys(CHANGES), 'append', 'append', 'reindex', 'reindex', ...Object.keys(DAMAGES)),
  share,
  fc.constantFrom(...QUERIES),
);

describe('a log that changes, with an index that is damaged', () => {
  it('gives the answers of a scan after every step', async () => {
    const steps = fc.array(step, { minLength: 6, maxLength: 6 });
    const history = fc.tuple(fc.constantFrom(...NAMES), fc.nat(4), steps);
    let blocks = 0;
    for (const [name, packing, taken] of fc.sample(history, { seed: 24, numRuns: caseCount(100), unbiased: true })) {
      const log = await newLog(name, packing === 0 ? gzipSync : undefined);
      for (const [action, where, [query, options]] of taken) {
        const stored = filesOf(log.index);
        if (action in CHANGES) await CHANGES[action](log, where);
        else if (stored.length > 0) DAMAGES[action](stored[Math.round(where * 1000) % stored.length], where);
        const label = `${name} ${packing}, at '${action}' of ${taken.map(([own, at]) => `${own} ${at}`)}:`;
        blocks += (await compared(query, log.path, log.index, options, label)).counts?.blocks ?? 0;
      }
    }
    expect(blocks).toBeGreaterThan(caseCount(100) * 5);
  });

  it.each(Object.keys(DAMAGES))('gives a note after a %s, until it is built again', async (damage) => {
    for (const [pack, file] of [
      [undefined, 0],
      [undefined, 1],
      [gzipSync, 1],
    ]) {
      // Without its manifest, a log simply has no index.
      if (damage === 'delete' && file === 0) continue;
      const { path, index } = await newLog('plain.ndjson', pack);
      // The first page of the first block's filter is read by a search.
      DAMAGES[damage](filesOf(index)[file], 0.001);
      const search = () => compared("select n where msg == 'job needle1 done'", path, index);
      expect((await search()).notes).toHaveLength(1);
      const rebuilt = await indexed(path, BLOCK_BYTES, { index });
      expect(rebuilt.newBytes).toBe(rebuilt.bytes);
      const { notes, counts } = await search();
      expect([notes, counts.fromColumns]).toEqual([[], 1]);
    }
  });

  it('reads only what is new', async () => {
    const log = await newLog('entries.log');
    appendFileSync(log.path, log.take(1000));
    expect((await compared(COUNT, log.path, log.index)).counts.fromColumns).toBeGreaterThan(1);
    const { newBytes } = await indexed(log.path, BLOCK_BYTES, log);
    expect(newBytes).toBeLessThan(1000 + 2 * BLOCK_BYTES);
    expect((await indexed(log.path, BLOCK_BYTES, log)).newBytes).toBe(0);
  });

  it('is whole after two builds at once', async () => {
    const log = await newLog('odd.ndjson');
    appendFileSync(log.path, log.take(9000));
    await Promise.all([300, 700].map((bytes) => indexed(log.path, bytes, { index: log.index, session: undefined })));
    const { notes, counts } = await compared(COUNT, log.path, log.index, { exactCounts: true });
    expect([notes, counts.fromColumns > 10]).toEqual([[], true]);
  });
});
