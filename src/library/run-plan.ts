import { RunError, UsageError } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { LARGEST_MAX_LINE } from '../engine/options.js';
import { Run } from '../engine/run.js';
import { inputsOf } from '../engine/sources.js';
import type { InputSpec } from '../input/open.js';
import { linesOf } from '../output/standard.js';
import type { Plan } from '../plan/stages.js';
import { copyBytes } from '../scan/heap.js';
import type { ByteSource, QueryOptions, QueryResult, Row } from './types.js';

export function isIterable(source: unknown): boolean {
  return typeof source === 'object' && source !== null && (Symbol.iterator in source || Symbol.asyncIterator in source);
}

export function specOf(source: string | ByteSource): InputSpec {
  if (typeof source === 'string') return { kind: 'file', path: source };
  if (!isIterable(source)) throw new TypeError('an input must be a path, bytes, or an iterable of chunks');
  return {
    kind: 'stream',
    bytes: source instanceof Uint8Array ? [source] : source,
    isLive: Symbol.asyncIterator in source,
  };
}

export function checkOptions({ threads, maxLine, latenessMs }: QueryOptions): void {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1))
    throw new UsageError('threads must be a whole number from 1');
  if (maxLine !== undefined && !(maxLine >= 1 && maxLine <= LARGEST_MAX_LINE))
    throw new UsageError(`maxLine must be from 1 to ${LARGEST_MAX_LINE}`);
  if (latenessMs !== undefined && !(latenessMs >= 0)) throw new UsageError('latenessMs must be 0 or more');
}

/** Runs a plan. Each chunk lasts until the next is asked for. */
export async function* runPlan(
  plan: Plan,
  given: readonly InputSpec[],
  options: QueryOptions,
): AsyncGenerator<Uint8Array> {
  const { threads, maxLine, onWarning, signal, strict, anyPrefix, latenessMs, follow, clock, seed, codegen } = options;
  const sources = new Map(Object.entries(options.sources ?? {}).map(([name, source]) => [name, specOf(source)]));
  const settings = { threads, maxLine, signal, strict, anyPrefix, latenessMs, follow, clock, seed, codegen };
  const run = new Run({ kind: 'query', stages: plan.stages }, inputsOf(plan, given, [], sources), {
    ...settings,
    sources,
    together: plan.sources.length > 1,
    observer: { warn: onWarning },
  });
  yield* run.output();
  if (run.ledger.failures.length > 0) throw new RunError(run.ledger.failures.join('\n'));
}

export function resultOf(
  { signal }: QueryOptions,
  chunks: () => AsyncIterable<Uint8Array>,
  batches: () => AsyncIterable<Row[]> = () => parsed(chunks()),
): QueryResult {
  return {
    async *[Symbol.asyncIterator]() {
      for await (const batch of batches()) {
        for (const row of batch) {
          yield row;
          signal?.throwIfAborted();
        }
      }
    },
    async *bytes() {
      for await (const chunk of chunks()) {
        const copy = Buffer.allocUnsafe(chunk.length);
        copyBytes(chunk, copy, 0);
        yield copy;
        signal?.throwIfAborted();
      }
    },
    async toArray() {
      const rows: Row[] = [];
      for await (const batch of batches()) for (const row of batch) rows.push(row);
      return rows;
    },
  };
}

async function* parsed(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Row[]> {
  // Every line that a run writes is an object.
  for await (const chunk of chunks) yield linesOf(chunk).map((line) => parseJson(line) as Row);
}
