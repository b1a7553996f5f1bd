import type { EventFilter } from '../plan/single-event.js';
import type { Compiler } from './compiler.js';
import { type SamplePlace, sampler } from './sampling.js';
import type { Test } from './scope.js';

/** A query's `sample`, then its `where`. Undefined if it has neither. */
export function filterTest<Event>(
  { sample, where }: EventFilter,
  compiler: Compiler<Event>,
  place: SamplePlace<Event>,
): Test<Event> | undefined {
  const isSampled = sample && sampler(sample, compiler.scope, place);
  const holds = where && compiler.test('where', where);
  return isSampled && holds ? (event) => isSampled(event) && holds(event) : (isSampled ?? holds);
}
