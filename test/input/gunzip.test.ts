import { constants, gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { eachChunk, iterableChunks } from '../../src/input/chunks.js';
import { gunzip } from '../../src/input/gunzip.js';
import { ndjson, scratchPath } from '../support/run.js';
import { numbered } from './running.js';

const TEXT = ndjson(numbered(0, 20_000));
const PART_BYTES = 4000;
/** A final block of the reserved type. */
const BAD_BLOCK = Buffer.of(0b111, 0, 0, 0);

const wrongChecksum = gzipSync(TEXT);
wrongChecksum[wrongChecksum.length - 6] ^= 1;
const badBlock = Buffer.concat([
  gzipSync(TEXT.slice(0, 50_000)),
  gzipSync(TEXT.slice(50_000), { finishFlush: constants.Z_SYNC_FLUSH }),
  BAD_BLOCK,
]);

async function readStream(archive: Buffer, mostFiles: number) {
  const pieces = [];
  for (let at = 0; at < archive.length; at += 1500) pieces.push(archive.subarray(at, at + 1500));
  const chunks = gunzip(iterableChunks(pieces), undefined, { partBytes: PART_BYTES, mostFiles });
  let text = '';
  try {
    for await (const chunk of eachChunk(chunks)) text += chunk;
    return { isWhole: text === TEXT };
  } catch (error) {
    return { isWhole: text === TEXT, failure: error.message };
  } finally {
    chunks.close();
  }
}

afterEach(() => void vi.unstubAllEnvs());

describe.each([
  ['fits in temporary files', 100, true],
  ['outgrows its temporary files', 2, true],
  ['has no temporary folder', 100, false],
])('a gzip stream that %s', (_, mostFiles, hasFolder) => {
  it.each([
    ['a wrong checksum', wrongChecksum, expect.stringContaining('damaged')],
    ['a bad block', badBlock, expect.stringContaining('damaged')],
    ['its padding', Buffer.concat([gzipSync(TEXT), Buffer.alloc(5 * PART_BYTES)]), undefined],
  ])('gives every byte before %s', async (_, archive, failure) => {
    if (!hasFolder) vi.stubEnv('TMPDIR', scratchPath());
    expect(archive.length).toBeGreaterThan(5 * PART_BYTES);
    expect(await readStream(archive, mostFiles)).toEqual({ isWhole: true, failure });
  });
});
