// Builds a log's index beside DuckDB's import. Each is timed once, since it takes many seconds.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DATASETS } from '../../data/datasets.js';
import { databaseOf, importTable } from '../../database.js';
import { indexBytes, indexCache, indexCommand } from '../../indexes.js';
import { duration, ratio, table } from '../../markdown.js';
import { capturePeak, execute, program, withScratch } from '../../processes.js';

const BUDGET = ['--memory', '256MiB'];

function timeBuild(cache, flags, input, store, build, scratch) {
  const before = indexBytes(cache);
  const start = performance.now();
  const peak = capturePeak(indexCommand(cache, [input], build, flags), store, '/dev/null', scratch);
  const seconds = (performance.now() - start) / 1000;
  const bytes = indexBytes(cache) - before;
  if (bytes <= 0) throw new Error('--index stored nothing');
  return { seconds, peak, bytes };
}

/** The log must have no index yet. Its questions then use the one that is built here. */
export function measureBuild({ input }, store, { build, peers }) {
  return withScratch(store, (scratch) => {
    execute(program('read.cjs', input), store);
    const hasDuckdb = peers.includes('duckdb');
    return {
      plainBytes: statSync(store.get(DATASETS[input].from ?? input).path).size,
      index: timeBuild(indexCache(store), [], input, store, build, scratch),
      budgeted: timeBuild(scratch, BUDGET, input, store, build, scratch),
      imported: hasDuckdb
        ? { seconds: importTable(input, store), bytes: statSync(join(store.folder, databaseOf(input))).size }
        : undefined,
    };
  });
}

const megabytes = (count) => count && `${Math.round(count)} MB`;
const size = (stored, plainBytes) =>
  stored && `${megabytes(stored.bytes / 1e6)} (${((100 * stored.bytes) / plainBytes).toFixed(1)}%)`;

export const reportBuilds = (results) =>
  table(results, {
    'plain log': ({ plainBytes }) => megabytes(plainBytes / 1e6) || '',
    '--index': ({ index }) => duration(index?.seconds),
    "DuckDB's import": ({ imported }) => duration(imported?.seconds),
    'import / --index': ({ index, imported }) => ratio(imported?.seconds / index?.seconds),
    'peak memory': ({ index }) => megabytes(index?.peak),
    [BUDGET.join(' ')]: ({ budgeted }) => duration(budgeted?.seconds),
    'its peak': ({ budgeted }) => megabytes(budgeted?.peak),
    index: ({ index, plainBytes }) => size(index, plainBytes),
    "DuckDB's file": ({ imported, plainBytes }) => size(imported, plainBytes),
  });
