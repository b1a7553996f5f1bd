import { RunError } from '../core/errors.js';
import { Run } from '../engine/run.js';
import { inputsOf } from '../engine/sources.js';
import type { InputSpec } from '../input/open.js';
import { expandOperands } from '../input/operands.js';
import { testsWholeText } from '../plan/demands.js';
import { filterOf, type Plan } from '../plan/stages.js';
import { canStartWorkers } from '../system/workers.js';
import { specOf } from './arguments.js';
import type { QueryOptions } from './types.js';

function wantsText({ stages }: Plan): boolean {
  return stages.flatMap((stage) => filterOf(stage).where ?? []).some(testsWholeText);
}

/** Runs a plan. Each chunk lasts until the next is asked for. */
export async function* runPlan(
  plan: Plan,
  given: readonly InputSpec[],
  options: QueryOptions,
): AsyncGenerator<Uint8Array> {
  const { maxLine, onWarning, signal, strict, anyPrefix, latenessMs, follow, clock, seed, codegen } = options;
  const { memory, input: format, text = wantsText(plan), tail } = options;
  const threads = canStartWorkers() ? options.threads : 1;
  const sources = new Map(Object.entries(options.sources ?? {}).map(([name, source]) => [name, specOf(source)]));
  const settings = { threads, maxLine, signal, strict, anyPrefix, latenessMs, follow, clock, seed, codegen, memory };
  const files = expandOperands(given, { follow, note: onWarning });
  const run = new Run({ kind: 'query', stages: plan.stages }, inputsOf(plan, files, [], sources), {
    ...settings,
    format,
    text,
    tail,
    sources,
    together: plan.sources.length > 1,
    observer: { warn: onWarning },
  });
  yield* run.output();
  if (run.ledger.failures.length > 0) throw new RunError(run.ledger.failures.join('\n'));
}
