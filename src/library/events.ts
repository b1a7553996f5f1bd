import type { Plan, Stage } from '../plan/stages.js';
import { batchesOf } from './batches.js';
import { eventToLine, eventToRow, isDirect } from './conversions.js';
import { resultOf } from './result.js';
import { runPlan } from './run-plan.js';
import type { Events, QueryOptions, QueryResult } from './types.js';

export function runOnEvents(plan: Plan, events: Events, options: QueryOptions): QueryResult {
  const directRows = () => batchesOf(events, eventToRow(plan, options), options.signal);
  return resultOf(options, () => runAsLines(plan, events, options), isDirect(plan, options) ? directRows : undefined);
}

/** The options for reading bytes do not apply to the lines that events are written as. */
const AS_WRITTEN = { input: undefined, text: false, tail: undefined };

function tellsStreamsFromFiles(stage: Stage): boolean {
  return stage.kind === 'join' || (stage.kind === 'aggregate' && stage.window !== undefined);
}

async function* runAsLines(plan: Plan, events: Events, options: QueryOptions): AsyncGenerator<Uint8Array> {
  const { signal } = options;
  signal?.throwIfAborted();
  const stopping = new AbortController();
  // AbortSignal.any would leave a trace of every run on a signal that outlives them.
  const forwardAbort = () => stopping.abort(signal?.reason);
  async function* lines() {
    try {
      const batches = batchesOf(events, eventToLine(plan.stages[0], options), stopping.signal);
      for await (const batch of batches) yield batch.join('');
    } catch (error) {
      // The engine would reword the caller's error as a failed input, and write an aggregate of the part before it.
      stopping.abort(error);
    }
  }
  // Live lines do not wait for a chunk to fill, so `limit` can end an endless generator.
  const isLive = Symbol.asyncIterator in events || !plan.stages.some(tellsStreamsFromFiles);
  signal?.addEventListener('abort', forwardAbort);
  try {
    yield* runPlan(plan, [{ kind: 'stream', bytes: lines(), isLive }], {
      ...options,
      ...AS_WRITTEN,
      signal: stopping.signal,
    });
    stopping.signal.throwIfAborted();
  } finally {
    signal?.removeEventListener('abort', forwardAbort);
    stopping.abort();
  }
}
