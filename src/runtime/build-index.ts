import type { InputSpec } from '../input/open.js';
import type { IndexTotals } from '../log-index/index-writer.js';
import { defaultThreads, type RunOptions } from './options.js';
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
