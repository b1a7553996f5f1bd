import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { levelled } from '../../../src/cli/prompt/levelling.js';
import { showOverview } from '../../../src/cli/prompt/overview.js';
import { buildIndex } from '../../../src/runtime/build-index.js';
import { askOn, fileSpec, largeLog } from '../../support/ask.js';
import { asFile, ndjson, scratchPath } from '../../support/run.js';

async function overviewOf(inputs, words = [], index = undefined, signal = new AbortController().signal) {
  let text = '';
  await showOverview(askOn(inputs, ['--color', 'never', ...words], index), inputs, (more) => (text += more), signal);
  const lines = text.split('\n');
  expect(lines.length).toBeLessThanOrEqual(22);
  expect(lines.filter((line) => [...line].length > 80)).toEqual([]);
  return text;
}

const LEVELS = ['trace', 'debug', 'info', 'notice', 'warn', 'error', 'fatal', 'error'];
const SMALL = ndjson(LEVELS.map((level, i) => ({ time: `2026-03-01T10:0${i}:00Z`, level })));

describe('the overview', () => {
  const large = largeLog();

  it('is exact for a small input, even a compressed one, and shows times in the zone', async () => {
    const text = await overviewOf([asFile(`${SMALL}{"a":1}\n`), asFile(gzipSync(SMALL))], ['--zone', 'Asia/Tokyo']);
    expect(text).toContain('json, compressed');
    expect(text).toContain('17 events: 2 fatal, 4 error, 2 warn,');
    expect(text).toContain('From 2026-03-01 19:00:00 to 19:07:00 Asia/Tokyo (7m)');
    expect(text).toContain('Without a time, and not drawn: 1');
    expect(text).toContain('fatal + error');
  });

  it('estimates a large input from all over it, and says so', async () => {
    const text = await overviewOf([fileSpec(large)]);
    const [events, errors] = /About ([\d,]+) events: ([\d,]+) error/
      .exec(text)
      .slice(1)
      .map((n) => Number(n.replace(',', '')));
    expect(text).toContain('Estimated from a sample');
    expect(text).toContain('From 2026-03-01 10:00 to 11:39 UTC');
    expect(Math.abs(events / 60_000 - 1)).toBeLessThan(0.1);
    expect(Math.abs(errors / 6000 - 1)).toBeLessThan(0.3);
  });

  it('is exact for a large input that has an index', async () => {
    const index = { folder: scratchPath() };
    await buildIndex([fileSpec(large)], { index, threads: 1 });
    expect(await overviewOf([fileSpec(large)], [], index)).toContain('\n60,000 events: 6,000 error, 54,000 info');
  });

  it('says that it read only the start of a large compressed file, or left it out', async () => {
    const packed = asFile(gzipSync(readFileSync(large).subarray(0, 6e6), { level: 0 }));
    expect(await overviewOf([packed])).toMatch(/Only the start of the file was read.*\nThe first [\d,]+ events/);
    expect(await overviewOf([packed, fileSpec(large)])).toContain('It leaves out compressed files');
  });

  it('copes with no times, no levels and no events', async () => {
    expect(await overviewOf([asFile('{"a":1}\n')])).toMatch(/1 event, with no level found.*\nNo times found/);
    expect(await overviewOf([asFile('')])).toContain('No events.');
  });

  it('sums up many files, and escapes their names', async () => {
    const folder = scratchPath();
    mkdirSync(folder);
    for (let i = 0; i < 600; i++) writeFileSync(join(folder, `${'long'.repeat(30)}${i}\x1b[2J\u202e\n.log`), SMALL);
    const text = await overviewOf([fileSpec(folder)]);
    expect(text).toContain('and 598 more files');
    expect(text).toContain('\\u001b[2J\\u202e\\n.log');
    expect(text).toMatch(/About [45],\d00 events/);
  });

  it('writes nothing once it is cancelled', async () => {
    expect(await overviewOf([asFile(SMALL)], [], undefined, AbortSignal.abort())).toBe('');
  });
});

describe('the bars of an estimate', () => {
  it('lose the differences that chance explains, and keep a burst', () => {
    expect(levelled([2, 8, 4, 6, 60, 3, 7, 5])).toEqual([5, 5, 5, 5, 60, 5, 5, 5]);
  });

  it('do not spread a lone event over the whole time', () => {
    expect(levelled([0, 0, 1, 0])).toEqual([0, 0, 1, 0]);
  });
});
