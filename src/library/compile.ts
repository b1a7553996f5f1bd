import { planFor } from './arguments.js';
import { compilePlan } from './object-query.js';
import type { CompiledQuery, CompileOptions } from './types.js';

/** Compiles a query for single events. Throws a QueryError if it does not parse or type-check. */
export function compile(query: string, options: CompileOptions = {}): CompiledQuery {
  return compilePlan(planFor(query, options), options);
}
