import { RunError } from '../core/errors.js';
import { Run } from '../engine/run.js';
import { inputsOf } from '../engine/sources.js';
import type { InputSpec } from '../input/open.js';
import type { Plan } from '../plan/stages.js';
import { specOf } from './arguments.js';
import type { QueryOptions } from './types.js';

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
