// The two ways from an event to a result. A filter with a projection runs on objects directly. Any other query reads
// them as lines, so that groups, windows and joins have one meaning.

import { RunError } from '../core/errors.js';
import { toJson } from '../core/json.js';
import { isObject, type JsonObject, member, type Value } from '../core/value.js';
import { fieldsOf, isWholeEvent, leadingKeys, partsOfStage } from '../plan/reads.js';
import { filterOf, isCollecting, type Plan, type Stage } from '../plan/stages.js';
import type { Convert } from './batches.js';
import { backendOf, compileFilter, compilePlan, objectCompiler } from './object-query.js';
import type { QueryOptions, Row } from './types.js';

function usesOrigin(stage: Stage): boolean {
  return partsOfStage(stage).some((part) => part.kind === 'origin');
}

/** Warns of what is not an object, or throws under `strict`. */
function isEvent(given: unknown, { strict, onWarning }: QueryOptions): given is JsonObject {
  if (isObject(given)) return true;
  if (strict) throw new RunError('an event is not an object');
  onWarning?.('skipped an event that is not an object');
  return false;
}

/** Whether each row comes from one event, with no help from the engine. */
export function isDirect({ stages }: Plan, { sources, clock }: QueryOptions): boolean {
  const [stage] = stages;
  if (stages.length > 1 || stage.kind !== 'select' || sources || clock) return false;
  return !isCollecting(stage) && !stage.having && !usesOrigin(stage);
}

export function eventToRow(plan: Plan, options: QueryOptions): Convert<Row> {
  const { matches, project } = compilePlan(plan, options);
  return (event) => (isEvent(event, options) && matches(event) ? project(event) : undefined);
}

/** Leaves out the events and the keys that the stage has no use for, because writing them is most of the cost. */
export function eventToLine(stage: Stage, options: QueryOptions): Convert<string> {
  const needsEveryEvent =
    filterOf(stage).sample || usesOrigin(stage) || (stage.kind === 'aggregate' && stage.window) || options.clock;
  // The run itself warns of a fall back to closures.
  const backend = backendOf({ codegen: options.codegen });
  const passes = needsEveryEvent ? () => true : compileFilter(stage, objectCompiler(backend));
  const write = writerOfKeysRead(stage);
  return (event) => {
    // A blank line keeps `line()` in step.
    if (!isEvent(event, options)) return '\n';
    return passes(event) ? `${write(event)}\n` : undefined;
  };
}

function writerOfKeysRead(stage: Stage): (event: JsonObject) => string | undefined {
  const fields = fieldsOf(stage);
  if (usesOrigin(stage) || fields.some(isWholeEvent)) return jsonOf;
  const keys = [...new Set(fields.flatMap(({ path }) => leadingKeys(path)))];
  const labels = keys.map((key) => `${JSON.stringify(key)}:`);
  return (event) => {
    let members = '';
    for (let i = 0; i < keys.length; i++) {
      const text = jsonOf(member(event, keys[i]));
      if (text !== undefined) members += (members === '' ? '' : ',') + labels[i] + text;
    }
    return `{${members}}`;
  };
}

function jsonOf(value: Value): string | undefined {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError && error.message.includes('BigInt')) return toJson(value);
    throw error;
  }
}
