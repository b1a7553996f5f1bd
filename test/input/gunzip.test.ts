import { constants, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { GZIP } from '../../src/input/compression/decompress.js';
import { inflateAll } from '../../src/input/compression/replay.js';
import { eachChunk, iterableChunks } from '../../src/input/streams/chunks.js';
import { ndjson } from '../support/run.js';
import { numbered } from './running.js';

/** A final block of the reserved type. */
const BAD_BLOCK = Buffer.of(0b111, 0, 0, 0);

async function read(archive: Buffer, size: number, mostKeptBytes = undefined) {
  const pieces = [];
  for (let at = 0; at < archive.length; at += size) pieces.push(archive.subarray(at, at + size));
  const chunks = inflateAll(GZIP, iterableChunks(pieces), undefined, mostKeptBytes);
  let text = '';
  try {
    for await (const chunk of eachChunk(chunks)) text += chunk;
    return { text };
  } catch (error) {
    return { text, failure: error.message };
  } finally {
    chunks.close();
  }
}

const some = ndjson(numbered(0, 20_000));

describe.each([
  ['a few lines', ndjson(numbered(0, 3))],
  ['more than its buffers hold', some.repeat(110)],
  ['just what a buffer holds', some.repeat(20).slice(0, 4 << 20)],
])('gzip data of %s', (_, text) => {
  const whole = gzipSync(text, { level: 1 });
  const wrongChecksum = Buffer.from(whole);
  wrongChecksum[wrongChecksum.length - 6] ^= 1;
  const rest = gzipSync(text.slice(10), { level: 1, finishFlush: constants.Z_SYNC_FLUSH });
  const badBlock = Buffer.concat([gzipSync(text.slice(0, 10)), rest, BAD_BLOCK]);

  it.each([
    ['a wrong checksum', wrongChecksum, expect.stringContaining('damaged')],
    ['a bad block', badBlock, expect.stringContaining('damaged')],
    ['a cut', whole.subarray(0, -8), expect.stringContaining('cut off')],
    ['its padding', Buffer.concat([whole, Buffer.alloc(20_000)]), undefined],
  ])('gives every byte before %s, and no other', async (_, archive, failure) => {
    for (const size of [15_000, archive.length]) {
      const reading = await read(archive, size);
      expect([reading.text.length, reading.text === text, reading.failure]).toEqual([text.length, true, failure]);
    }
  });

  it('that is too long to keep gives every byte before a wrong checksum, and all but a few before a bad block', async () => {
    expect((await read(wrongChecksum, 1 << 20, 0)).text === text).toBe(true);
    const reading = await read(badBlock, 1 << 20, 0);
    expect([text.startsWith(reading.text), reading.failure]).toEqual([true, expect.stringContaining('damaged')]);
    expect(text.length - reading.text.length).toBeLessThanOrEqual(32);
  });
});
