import type { Stage } from '../plan/stages.js';
import { divide } from '../plan/threads.js';
import type { LineScanner } from '../scan/line-scanner.js';
import type { Context } from './context.js';
import { type Front, Lane } from './lane.js';
import type { Sink } from './outlet.js';
import { type Back, frontStages, type Inlet, Pipeline } from './pipeline.js';
import type { PackedSet } from './sets/packed-set.js';
import { SetBack } from './sets/set-back.js';
import { SetFront } from './sets/set-front.js';

/** What a run does with its input: one query's stages, or a set of queries. Threads are sent a copy. */
export type Program =
  { readonly kind: 'query'; readonly stages: readonly Stage[] } | { readonly kind: 'set'; readonly set: PackedSet };

export function needsOneThread(program: Program): boolean {
  return program.kind === 'set' ? program.set.isOnlyThread : divide(program.stages).shared === 0;
}

export function frontOf(program: Program, context: Context, rows: Sink, scanner: LineScanner): Front {
  if (program.kind === 'set') return new SetFront(program.set, context, rows, scanner);
  return new Lane(frontStages(program.stages), context, rows, { scanner });
}

export function backOf(program: Program, context: Context, results: Sink, inlet: Inlet & { rows: Sink }): Back {
  return program.kind === 'set'
    ? new SetBack(program.set, context, results, inlet)
    : new Pipeline(program.stages, context, results, inlet);
}
