import { Duplex, Transform } from 'node:stream';
import { planFor } from './compile.js';
import { directRow, runOnEvents } from './events.js';
import type { QueryOptions } from './types.js';

/** An object stream that takes events and gives rows, to stand between `ndjson.parse()` and `ndjson.stringify()`. */
export function createTransform(query: string, options: QueryOptions = {}): Duplex {
  const plan = planFor(query, options);
  const row = directRow(plan, options);
  const { signal } = options;
  if (row) return new Transform({ objectMode: true, signal, transform: (event, _, done) => done(null, row(event)) });
  return Duplex.from(async function* (events: AsyncIterable<object>, stream: { signal: AbortSignal }) {
    // A `limit` ends the query early; the events still to come are drained, so that their writer ends cleanly.
    const iterator = events[Symbol.asyncIterator]();
    const unending = { [Symbol.asyncIterator]: () => ({ next: () => iterator.next() }) };
    yield* runOnEvents(plan, unending, {
      ...options,
      signal: signal ? AbortSignal.any([signal, stream.signal]) : stream.signal,
    });
    while (!(await iterator.next()).done);
  } as (events: AsyncIterable<object>) => AsyncGenerator<object>);
}
