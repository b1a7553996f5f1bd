import { checkOptions, isIterable, planFor, specOf } from './arguments.js';
import { runOnEvents } from './events.js';
import { resultOf } from './result.js';
import { runPlan } from './run-plan.js';
import type { ByteSource, Events, QueryOptions, QueryResult } from './types.js';

function queryInputs(query: string, inputs: readonly (string | ByteSource)[], options: QueryOptions): QueryResult {
  checkOptions(options);
  const plan = planFor(query, options);
  const specs = inputs.map(specOf);
  return resultOf(options, () => runPlan(plan, specs, options));
}

/** Runs a query over files, as the command does. A bad query throws at once. */
export function queryFiles(query: string, paths: string | readonly string[], options: QueryOptions = {}): QueryResult {
  return queryInputs(query, [paths].flat(), options);
}

/** Runs a query over JSON text, which may be compressed. A bad query throws at once. */
export function queryBytes(query: string, bytes: string | ByteSource, options: QueryOptions = {}): QueryResult {
  return queryInputs(query, [typeof bytes === 'string' ? [bytes] : bytes], options);
}

/** Runs any query over objects, which it never changes. A bad query throws at once. */
export function queryEvents(query: string, events: Events, options: QueryOptions = {}): QueryResult {
  if (!isIterable(events)) throw new TypeError('events must be an iterable or an async iterable of objects');
  checkOptions(options);
  return runOnEvents(planFor(query, options), events, options);
}
