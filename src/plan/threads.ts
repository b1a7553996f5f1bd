// Which stages may run on several threads, or machines, at once.

import { partsOfStage } from './reads.js';
import { isCollecting, type Stage } from './stages.js';

/** Why a stage must see its events in input order on one thread, if it must. */
export function reasonForOrder(stage: Stage, isFirst: boolean): string | undefined {
  if (stage.kind === 'aggregate' && stage.window?.kind === 'count') return 'a count window counts events in order';
  if (stage.kind === 'select' || stage.kind === 'aggregate') {
    if (stage.sample?.kind === 'rate') return 'an RPS sample counts events in order';
    if (stage.sample?.kind === 'random' && !isFirst) return 'a random sample of made events counts them in order';
  }
  for (const part of partsOfStage(stage)) {
    if (part.kind === 'origin' && part.name === 'line') return 'line() counts the lines before each event';
    if (part.kind === 'call' && part.name === 'lag') return 'lag() needs the event before';
    if (part.kind === 'call' && part.name === 'anomaly mad') return 'anomaly needs the rows before';
  }
  return undefined;
}

export interface Division {
  /** How many of the first stages read any part of the input on any thread. */
  readonly shared: number;
  /** Why the next stage is not among them, unless it only finishes what they collected. */
  readonly reason?: string;
}

export function divide(stages: readonly Stage[]): Division {
  for (const [i, stage] of stages.entries()) {
    const reason = reasonForOrder(stage, i === 0);
    if (reason) return { shared: i, reason };
    if (isCollecting(stage)) return { shared: i + 1 };
  }
  return { shared: stages.length };
}

/** Whether the result so far can be worked out again and again while the input runs. */
export function canPreview(stages: readonly Stage[]): boolean {
  const hasNoMemory = stages.every(
    (stage, i) => !reasonForOrder(stage, i === 0) && !(stage.kind === 'aggregate' && stage.window),
  );
  return hasNoMemory && stages.find(isCollecting)?.kind === 'aggregate';
}
