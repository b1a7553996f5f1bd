// Files that have an index, and a check that the index is really used.

import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect } from 'vitest';
import { buildIndex } from '../../src/runtime/build-index.js';
import { scratchFile, scratchPath } from './scratch.js';

/** The options of a run that uses these indexes. Fetching costs it nothing, since tiny blocks would never repay that. */
export const withIndex = (tuning = {}) => ({
  index: { folder: scratchPath('indexes') },
  tuning: { fetchBytes: 0, ...tuning },
});

export async function indexedAnew(content, blockBytes, options = {}, name = undefined) {
  const file = { kind: 'file', path: scratchFile(content, name) };
  const { failures } = await buildIndex([file], { threads: 1, ...withIndex({ blockBytes }), ...options });
  expect(failures).toEqual([]);
  return file;
}

const files = new Map();

/** Many samples have the same input, so they share its file and its index. */
export async function indexedFile(text, blockBytes) {
  const key = `${blockBytes} ${text}`;
  if (!files.has(key) || !existsSync(files.get(key).path)) files.set(key, await indexedAnew(text, blockBytes));
  return files.get(key);
}

/** With fewer runs than this, as when one test is picked by its name, shares say nothing. */
const ENOUGH_RUNS = 50;

/** Keeps the counts of `report.index` from many runs. */
export class IndexUse {
  private runs = [];

  add(counts) {
    this.runs.push(counts);
  }

  /** Fails the suite unless each of these counts was above 0 in at least that share of its runs. */
  expectShares(shares) {
    beforeAll(() => {
      this.runs = [];
    });
    afterAll(() => {
      const { runs } = this;
      for (const [way, share] of runs.length < ENOUGH_RUNS ? [] : Object.entries(shares)) {
        expect(runs.filter((counts) => counts[way] > 0).length / runs.length, way).toBeGreaterThan(share);
      }
    });
  }
}
