import { expect, vi } from 'vitest';
import { Framer } from '../../src/input/streams/framer.js';
import { buildIndex } from '../../src/runtime/build-index.js';
import { hintsOfRun } from '../../src/runtime/hints.js';
import { Session } from '../../src/runtime/session.js';
import { run, scratchPath } from '../support/run.js';

const INDEX_NOTE = /mql --index rebuilds it/;
/** Runs that share their memory start sooner. */
const session = new Session();
const { push } = Framer.prototype;

export const filesAt = (paths) => [paths].flat().map((path) => ({ kind: 'file', path }));

/** Gives the totals, and the `index` option with which a query finds what was built. */
export async function indexed(paths, blockBytes, options = {}) {
  const { index = { folder: scratchPath() } } = options;
  const tuning = blockBytes ? { blockBytes } : {};
  // A stream is cut into blocks only between its reads, which are larger than these files.
  const slicing = vi.spyOn(Framer.prototype, 'push').mockImplementation(function (bytes) {
    const step = blockBytes ?? bytes.length;
    for (let at = 0; at < bytes.length; at += step) push.call(this, bytes.subarray(at, at + step));
  });
  try {
    return { index, ...(await buildIndex(filesAt(paths), { threads: 1, tuning, session, ...options, index })) };
  } finally {
    slicing.mockRestore();
  }
}

/** A scan that skips lines reports only the bad ones that it happens to parse, so warnings count only with `exactCounts`. */
async function outcomeOf(query, paths, { keepsBadLines, ...options }) {
  const [warnings, badLines] = [[], []];
  const observer = {
    warn: (message) => warnings.push(message),
    badLine: keepsBadLines ? (bytes) => badLines.push(Buffer.from(bytes).toString('latin1')) : undefined,
  };
  const result = await run(query, filesAt(paths), { seed: 1, session, ...options, observer }).catch((error) => ({
    error,
  }));
  const { index, failures, events, lines } = result.metrics ?? {};
  const answer = {
    output: result.bytes?.toString('latin1'),
    error: result.error?.message,
    failures: options.exactCounts ? failures : failures?.length > 0,
    badLines: badLines.join(''),
    hints: options.exactCounts &&
      result.metrics && [...hintsOfRun(undefined, result.metrics, { dashes: '--' }).values()],
    ...(options.exactCounts && { events, lines, warnings: warnings.filter((text) => !INDEX_NOTE.test(text)) }),
  };
  return { answer, counts: index, notes: warnings.filter((text) => INDEX_NOTE.test(text)) };
}

/** Runs the query through the index and as a scan. Gives the former's answer, its counts of blocks and its notes. */
export async function compared(query, paths, index, options = {}, label = '') {
  const scanned = await outcomeOf(query, paths, { ...options, index: false });
  const outcome = await outcomeOf(query, paths, { ...options, index });
  expect(outcome.answer, `${label} ${query} ${JSON.stringify(options)}`).toEqual(scanned.answer);
  return outcome;
}
