import { Inputs } from '../input/inputs.js';
import type { InputSpec } from '../input/open.js';
import type { IndexTotals } from '../log-index/building/index-writer.js';
import { timingOf } from '../log-index/contents.js';
import { openIndex } from '../log-index/open-index.js';
import { usableFolders } from '../log-index/store/folder.js';
import { readerOf } from '../log-index/store/index-store.js';
import { DEFAULT_MAX_LINE, defaultThreads, type RunOptions } from './options.js';
import { QueryExecution } from './query-execution.js';

/** About what one thread needs while it makes a block. */
const BYTES_A_THREAD = 96 * 2 ** 20;

/** Indexes what is new in these files. Plain lines are events in a file that starts with no others, as for `--describe`. */
export async function buildIndex(
  inputs: readonly InputSpec[],
  options: RunOptions,
): Promise<IndexTotals & { readonly failures: readonly string[] }> {
  const { memory = Infinity, threads = defaultThreads(), observer } = options;
  const totals = { files: 0, empty: 0, bytes: 0, newBytes: 0 };
  const run = new QueryExecution({ kind: 'index', totals }, inputs, {
    ...options,
    text: options.text ?? 'other events',
    threads: Math.max(1, Math.min(threads, Math.floor(memory / BYTES_A_THREAD))),
    // Bad lines are reported by the queries that meet them.
    observer: { progress: observer?.progress, fail: observer?.fail },
  });
  for await (const _ of run.output());
  return { ...totals, failures: run.report.failures };
}

/** An index is still good while it covers this part of a log that has grown. */
const LEAST_COVERED = 0.9;

/** Those of these inputs that have no good index for the way in which they are read. None may be a directory or a glob. */
export function unindexed(inputs: readonly InputSpec[], options: RunOptions): InputSpec[] {
  const folders = options.index === false ? [] : usableFolders(options.index ?? {});
  if (folders.length === 0) return [...inputs];
  const store = readerOf(folders);
  const reading = { ...options, maxLine: options.maxLine ?? DEFAULT_MAX_LINE };
  return inputs.filter((spec) => {
    const [file] = new Inputs([spec], options).files;
    const index = file && openIndex(store, file, reading);
    if (!index || 'reason' in index) return true;
    index.close();
    const { contents, stored, log } = index;
    return contents.timing !== timingOf(reading) || stored.manifest.log.indexedBytes < LEAST_COVERED * log.size;
  });
}
