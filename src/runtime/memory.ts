// Ends a query whose state outgrows memory with a message, before V8 or the system ends it without one.

import { MqlError } from '../core/errors.js';
import { lazyModule } from '../core/lazy.js';
import { outOfMemory } from '../scan/heap.js';
import { availableMemory } from '../system/machine.js';
import { hasCode } from '../system/system-error.js';

const v8 = lazyModule<typeof import('node:v8')>('node:v8');

/** V8's limit counts its young generation, where lasting state cannot stay. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;
const HEAP_SHARE = 0.7;
const MEMORY_SHARE = 0.8;

/** For the state that is not held in runs, such as what `lag()` and a join of streams remember. */
export function checkMemory(): void {
  const lasting = v8()
    .getHeapSpaceStatistics()
    .reduce((sum, space) => sum + (space.space_name.startsWith('new_') ? 0 : space.space_used_size), 0);
  const heapLimit = v8().getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES;
  if (lasting > HEAP_SHARE * heapLimit || process.memoryUsage.rss() > MEMORY_SHARE * availableMemory())
    throw outOfMemory();
}

/** Puts the many ways of running out of memory as one error. */
export function withMemoryExplained(error: unknown): unknown {
  if (error instanceof MqlError || !(error instanceof Error)) return error;
  const isKernelFull = error instanceof WebAssembly.RuntimeError && error.message.includes('unreachable');
  const isTooLarge =
    error instanceof RangeError &&
    /allocat|Invalid (?:string|array|typed array) length|maximum size/i.test(error.message);
  return isKernelFull || isTooLarge || hasCode(error, 'ERR_STRING_TOO_LONG') ? outOfMemory() : error;
}
