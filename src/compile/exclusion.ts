import { keysFrom } from '../core/follow.js';
import { nameStep, type Path } from '../core/path.js';

/** What `except` does to a member: drops it, keeps it whole, or looks for these paths inside it. */
export type Exclusion = 'drop' | 'keep' | readonly Path[];

function verdict(remainders: readonly Path[]): Exclusion {
  if (remainders.some((path) => path.length === 0)) return 'drop';
  return remainders.length === 0 ? 'keep' : remainders;
}

/** A dotted name is excluded in every form that it may be found in. */
export function exclusionOfKey(paths: readonly Path[], key: string): Exclusion {
  return verdict(
    paths.flatMap(([step, ...rest]): Path[] => {
      if (step.kind !== 'dotted')
        return step.kind === 'each' || (step.kind === 'key' && step.key === key) ? [rest] : [];
      const used = keysFrom(step.parts, 0).indexOf(key) + 1;
      return used === 0 ? [] : [used === step.parts.length ? rest : [nameStep(step.parts.slice(used)), ...rest]];
    }),
  );
}

export function exclusionOfElement(paths: readonly Path[], index: number, length: number): Exclusion {
  return verdict(
    paths.flatMap(([step, ...rest]) => {
      const matches =
        step.kind === 'each' || (step.kind === 'index' && (step.index === index || step.index === index - length));
      return matches ? [rest] : [];
    }),
  );
}
