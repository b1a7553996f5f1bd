// Checks what a caller gave, and puts it in the planner's and the engine's terms.

import { UsageError } from '../core/errors.js';
import { LARGEST_MAX_LINE } from '../engine/options.js';
import type { InputSpec } from '../input/open.js';
import { planQuery } from '../plan/index.js';
import type { Parameters } from '../plan/lower.js';
import type { Plan } from '../plan/stages.js';
import type { ByteSource, CompileOptions, QueryOptions } from './types.js';

export function planFor(query: string, { params }: CompileOptions): Plan {
  if (typeof query !== 'string') throw new TypeError('a query must be a string');
  // Parameters are JSON values by contract; anything else compares as the object that it is.
  return planQuery(query, { params: params as Parameters | undefined });
}

export function isIterable(source: unknown): boolean {
  return typeof source === 'object' && source !== null && (Symbol.iterator in source || Symbol.asyncIterator in source);
}

export function specOf(source: string | ByteSource): InputSpec {
  if (typeof source === 'string') return { kind: 'file', path: source };
  if (!isIterable(source)) throw new TypeError('an input must be a path, bytes, or an iterable of chunks');
  return {
    kind: 'stream',
    bytes: source instanceof Uint8Array ? [source] : source,
    isLive: Symbol.asyncIterator in source,
  };
}

export function checkOptions({ threads, maxLine, latenessMs }: QueryOptions): void {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1))
    throw new UsageError('threads must be a whole number from 1');
  if (maxLine !== undefined && !(maxLine >= 1 && maxLine <= LARGEST_MAX_LINE))
    throw new UsageError(`maxLine must be from 1 to ${LARGEST_MAX_LINE}`);
  if (latenessMs !== undefined && !(latenessMs >= 0)) throw new UsageError('latenessMs must be 0 or more');
}
