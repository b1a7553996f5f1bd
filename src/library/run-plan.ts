import { RunError } from '../core/errors.js';
import { inZones, zonesOf } from '../core/query-zones.js';
import { expandOperands } from '../input/files/operands.js';
import type { InputSpec } from '../input/open.js';
import { textDefaultOf } from '../plan/conditions.js';
import { withEventOptions } from '../plan/event-options.js';
import type { QueryPlan } from '../plan/planner.js';
import { hintsOfPlan, hintsOfRun, type RunOutcome } from '../runtime/hints.js';
import { QueryExecution } from '../runtime/query-execution.js';
import { Sampler } from '../runtime/sampler.js';
import type { Session } from '../runtime/session.js';
import { inputsOf } from '../runtime/sources.js';
import { timeNotesOf } from '../runtime/time-notes.js';
import { canStartWorkers } from '../system/workers.js';
import { eventOptionsFor, namedFieldsFor, specOf } from './arguments.js';
import type { QueryOptions } from './types.js';

/** Runs a plan. A chunk's memory is reused when the next chunk is requested. */
export async function* runPlan(
  plan: QueryPlan,
  given: readonly InputSpec[],
  options: QueryOptions,
  session?: Session,
): AsyncGenerator<Uint8Array> {
  const { onWarning, follow, zone, input: format, text = textDefaultOf([plan]), tail, ...others } = options;
  const threads = canStartWorkers() ? options.threads : 1;
  const sources = new Map(Object.entries(options.sources ?? {}).map(([name, source]) => [name, specOf(source)]));
  const index = options.index === false ? options.index : undefined;
  const settings = {
    ...others,
    index,
    follow,
    zone,
    threads,
    format,
    text,
    sources,
    session,
    named: namedFieldsFor(options),
  };
  const files = expandOperands(given, { follow, zone, inputZone: options.inputZone, note: onWarning });
  const sampler = new Sampler(files, settings);
  try {
    const sampled = await sampler.settle(plan);
    const settled = inZones(zonesOf(options), () => withEventOptions(sampled, eventOptionsFor(options), sources));
    const run = new QueryExecution({ kind: 'query', plan: settled }, inputsOf(settled, files, [], sources), {
      ...settings,
      tail,
      replayOf: sampler.replayOf,
      observer: { warn: onWarning },
    });
    yield* run.output();
    const { report } = run;
    const { failure, warning, ambiguity, hint } = timeNotesOf(report, options, '');
    if (warning) onWarning?.(warning);
    if (ambiguity) onWarning?.(ambiguity);
    giveHints(settled, report, run.hasStream, options, hint);
    const failures = report.failures.concat(failure ?? []);
    if (failures.length > 0) throw new RunError(failures.join('\n'));
  } finally {
    sampler.close();
  }
}

/** Gives a finished run's hints to `onWarning`, in the command's words. */
export function giveHints(
  plan: QueryPlan,
  report: RunOutcome,
  hasStream: boolean,
  { onWarning, strict }: QueryOptions,
  timeHint?: string,
): void {
  if (!onWarning) return;
  const hints = [
    ...hintsOfPlan(plan, hasStream),
    ...hintsOfRun(plan, report, { isStrict: strict, dashes: '' }).values(),
  ];
  for (const hint of hints.concat(timeHint ?? [])) onWarning(`hint: ${hint}`);
}
