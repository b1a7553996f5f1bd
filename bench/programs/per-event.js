// Usage: per-event.js CASE IMPLEMENTATION
// Prints the cost of one call on parsed events. A process measures one function, so its call site stays monomorphic.
import { createHash } from 'node:crypto';
import { getHeapSpaceStatistics } from 'node:v8';
import { times } from '../data/random.js';
import { linesOf } from '../data/recipes.js';
import { PER_EVENT_CASES } from '../suites/per-event-cases.js';

const WARM_UP_MS = 200;
const MEASURE_MS = 400;

const [name, implementation] = process.argv.slice(2);
const benchmark = PER_EVENT_CASES.find((candidate) => candidate.name === name);
const library = implementation === 'by hand' ? undefined : await import('../../dist/index.js');
const call = benchmark.implementations[implementation](library);
const nextLine = linesOf(benchmark.lines);
const events = times(benchmark.events, () => JSON.parse(nextLine()));

// Results escape here, so that the compiler cannot drop the work of making them.
const results = new Array(events.length).fill(null);

function pass() {
  for (let index = 0; index < events.length; index++) results[index] = call(events[index]);
}

function medianPassMs(budget) {
  const passes = [];
  for (const end = performance.now() + budget; performance.now() < end; ) {
    const start = performance.now();
    pass();
    passes.push(performance.now() - start);
  }
  return passes.sort((a, b) => a - b)[passes.length >> 1];
}

const youngBytes = () => getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_used_size;

/** Sound while one pass fits in the young generation, which the caller makes large. */
function bytesAllocated(work) {
  globalThis.gc({ type: 'minor' });
  const before = youngBytes();
  work();
  return youngBytes() - before;
}

medianPassMs(WARM_UP_MS);
const nanoseconds = (medianPassMs(MEASURE_MS) * 1e6) / events.length;
const leastAllocated = (work) => Math.min(...times(5, () => bytesAllocated(work)));
const bytes = Math.max(0, leastAllocated(pass) - leastAllocated(() => {})) / events.length;
const answer = createHash('sha1').update(JSON.stringify(results)).digest('hex');
const varies = new Set(results.map((result) => JSON.stringify(result))).size > 1;
console.log(JSON.stringify({ nanoseconds, bytes, answer, varies }));
