// Queries over objects. A filter with a projection runs on them directly; any other query reads them as lines,
// so that there is one meaning for groups, windows and joins.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { toJson } from '../core/json.js';
import { isObject, type JsonObject, member, type Value } from '../core/value.js';
import { Bell } from '../input/waiting.js';
import { fieldsOf, leadingKeys, partsOfStage } from '../plan/reads.js';
import { filterOf, isCollecting, type Plan, type Stage } from '../plan/stages.js';
import { compileFilter, compilePlan, objectCompiler, planFor } from './compile.js';
import { resultOf, runPlan } from './query.js';
import type { QueryOptions, QueryResult, Row } from './types.js';

export type Events = Iterable<object> | AsyncIterable<object>;

const BATCH = 1024;

/** What has come so far, without waiting for a batch to fill. Reads ahead by at most one batch. */
async function* batchesOf<Item>(
  events: Events,
  convert: (event: object) => Item | undefined,
  signal?: AbortSignal,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let seen = 0;
  let outcome: { error?: unknown; failed?: boolean } | undefined;
  const [filled, emptied] = [new Bell(), new Bell()];
  const add = (event: object) => {
    const item = convert(event);
    if (item !== undefined) batch.push(item);
    filled.ring();
    return ++seen >= BATCH;
  };
  const pump = async () => {
    if (Symbol.asyncIterator in events) {
      for await (const event of events) {
        if (!outcome && add(event)) await emptied.wait();
        if (outcome) return;
      }
    } else {
      for (const event of events) {
        if (add(event)) await emptied.wait();
        if (outcome) return;
      }
    }
  };
  const settle = (result: NonNullable<typeof outcome>) => {
    outcome ??= result;
    filled.ring();
    emptied.ring();
  };
  const abort = () => settle({ error: signal?.reason, failed: true });
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);
  pump().then(
    () => settle({}),
    (error) => settle({ error, failed: true }),
  );
  try {
    while (!outcome || seen > 0) {
      if (seen === 0) await filled.wait();
      await nextTurn();
      signal?.throwIfAborted();
      const ready = batch;
      [batch, seen] = [[], 0];
      emptied.ring();
      if (ready.length > 0) yield ready;
    }
    if (outcome.failed) throw outcome.error;
  } finally {
    signal?.removeEventListener('abort', abort);
    settle({});
  }
}

function usesOrigin(stage: Stage): boolean {
  return partsOfStage(stage).some((part) => part.kind === 'origin');
}

function jsonOf(value: Value): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError && error.message.includes('BigInt')) return toJson(value);
    throw error;
  }
}

/** Writes the parts of an event that the first stage reads; undefined if its `where` would turn the event away. */
function lineWriter(stage: Stage, options: QueryOptions): (event: object) => string | undefined {
  const fields = fieldsOf(stage);
  const keys = fields.some(({ path }) => path.length === 0)
    ? undefined
    : [...new Set(fields.flatMap(({ path }) => leadingKeys(path)))];
  const labels = keys?.map((key) => `${JSON.stringify(key)}:`) ?? [];
  const seesEveryEvent =
    filterOf(stage).sample || usesOrigin(stage) || (stage.kind === 'aggregate' && stage.window) || options.clock;
  const passes = seesEveryEvent ? undefined : compileFilter(stage, objectCompiler({ codegen: options.codegen }));
  return (given) => {
    const event = given as JsonObject;
    if (!isObject(event)) return `${jsonOf(event ?? null)}\n`;
    if (passes && !passes(event)) return undefined;
    if (!keys) return `${jsonOf(event)}\n`;
    let members = '';
    for (let i = 0; i < keys.length; i++) {
      const text = jsonOf(member(event, keys[i]));
      if (text !== undefined) members += (members === '' ? '' : ',') + labels[i] + text;
    }
    return `{${members}}\n`;
  };
}

/** For a query whose each row comes from one event: that row, or undefined. */
export function directRow(plan: Plan, options: QueryOptions): ((event: object) => Row | undefined) | undefined {
  const [stage] = plan.stages;
  const isDirect =
    plan.stages.length === 1 && stage.kind === 'select' && !isCollecting(stage) && !stage.having && !usesOrigin(stage);
  if (!isDirect || options.sources || options.clock || options.strict) return undefined;
  const { matches, project } = compilePlan(plan, options);
  return (event) => {
    if (isObject(event as Value)) return matches(event) ? project(event) : undefined;
    options.onWarning?.('skipped an event that is not an object');
    return undefined;
  };
}

export function runOnEvents(plan: Plan, events: Events, options: QueryOptions): QueryResult {
  const chunks = () => {
    let failure: { error: unknown } | undefined;
    const stop = new AbortController();
    async function* lines() {
      try {
        for await (const batch of batchesOf(events, lineWriter(plan.stages[0], options), stop.signal))
          yield batch.join('');
      } catch (error) {
        failure = { error };
        stop.abort(error);
      }
    }
    const signal = options.signal ? AbortSignal.any([options.signal, stop.signal]) : stop.signal;
    return (async function* () {
      try {
        yield* runPlan(plan, [{ kind: 'stream', bytes: lines(), isLive: Symbol.asyncIterator in events }], {
          ...options,
          signal,
        });
        if (failure) throw failure.error;
      } finally {
        stop.abort();
      }
    })();
  };
  const row = directRow(plan, options);
  return resultOf(chunks, row && (() => batchesOf(events, row, options.signal)));
}

/** Runs any query over objects, which it never changes. A bad query throws at once. */
export function queryEvents(query: string, events: Events, options: QueryOptions = {}): QueryResult {
  return runOnEvents(planFor(query, options), events, options);
}
