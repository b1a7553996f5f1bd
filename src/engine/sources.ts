import { didYouMean, UsageError } from '../core/errors.js';
import type { InputSpec } from '../input/open.js';
import type { Plan } from '../plan/stages.js';

/**
 * The inputs that a query's `from` stands for. A name without a source of its own is the input: `given` or, if no
 * file was given, `fallback`.
 */
export function inputsOf(
  plan: Plan,
  given: readonly InputSpec[],
  fallback: readonly InputSpec[],
  sources: ReadonlyMap<string, InputSpec>,
): InputSpec[] {
  const joined = plan.stages.flatMap((stage) => (stage.kind === 'join' ? [stage.source] : []));
  const unused = [...sources.keys()].find((name) => !plan.sources.includes(name) && !joined.includes(name));
  const unbound = plan.sources.filter((name) => !sources.has(name));
  const isMisspelt = unused !== undefined && (plan.sources.length === 0 || (unbound.length > 0 && given.length === 0));
  if (isMisspelt) {
    const hint = didYouMean(unused, [...unbound, ...joined]) ?? `name it in the query: from ${unused}`;
    throw new UsageError(`the query does not read the source '${unused}'`, hint);
  }
  if (plan.sources.length > 0 && unbound.length === 0 && given.length > 0) {
    throw new UsageError(
      'every source of the query has its own input, so the files would not be read',
      'give from a name without a --source',
    );
  }
  const input = given.length > 0 ? given : fallback;
  if (plan.sources.length === 0) return [...input];
  return [...new Set(plan.sources)].flatMap((name) => sources.get(name) ?? (name === unbound[0] ? input : []));
}
