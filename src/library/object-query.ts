// Runs plans on JavaScript objects, without writing them as text.

import { type Backend, Compiler, computeActions } from '../compile/compiler.js';
import { ObjectAccess } from '../compile/object-access.js';
import { compileObjectRow } from '../compile/object-row.js';
import { randomSeed, sampler } from '../compile/sampling.js';
import { scopeOver } from '../compile/scope.js';
import { QueryError } from '../core/errors.js';
import type { JsonObject, Value } from '../core/value.js';
import { backendFor } from '../engine/backend.js';
import { explain, explanationText } from '../plan/explain.js';
import { planQuery } from '../plan/index.js';
import type { Parameters } from '../plan/lower.js';
import { asFilter } from '../plan/set.js';
import { filterOf, type Plan, type Stage } from '../plan/stages.js';
import type { CompiledQuery, CompileOptions, Row } from './types.js';

export function planFor(query: string, { params }: CompileOptions): Plan {
  if (typeof query !== 'string') throw new TypeError('a query must be a string');
  // Parameters are JSON values by contract; anything else compares as the object that it is.
  return planQuery(query, { params: params as Parameters | undefined });
}

export function backendOf({ codegen = true, onWarning }: CompileOptions): Backend {
  return backendFor({ codegen }, (message) => onWarning?.(message));
}

export function objectCompiler(backend: Backend): Compiler<Value> {
  return new Compiler(scopeOver(new ObjectAccess(), Date), backend);
}

function counter(): () => number {
  let count = 0;
  return () => count++;
}

/** A stage's `sample` and `where`, on objects. `position` numbers the event being tested, for a random sample. */
export function compileFilter(
  stage: Stage,
  compiler: Compiler<Value>,
  seed = randomSeed(),
  position = counter(),
): (event: object) => boolean {
  const { sample, where } = filterOf(stage);
  const isSampled = sample && sampler(sample, compiler.scope, { seed, input: () => 0, offset: position });
  const holds = where && compiler.test('where', where);
  const test =
    isSampled && holds ? (event: Value) => isSampled(event) && holds(event) : (isSampled ?? holds ?? (() => true));
  // Any object is read as a JSON one, without a wrapper's cost.
  return test as (event: object) => boolean;
}

function refusing(error: unknown): () => never {
  return () => {
    throw error;
  };
}

function compileMatches(plan: Plan, compiler: Compiler<Value>, seed?: number): CompiledQuery['matches'] {
  let filter: Stage;
  try {
    filter = asFilter(plan);
  } catch (error) {
    return refusing(error);
  }
  return compileFilter(filter, compiler, seed);
}

function compileProject({ stages }: Plan, compiler: Compiler<Value>): CompiledQuery['project'] {
  const [stage] = stages;
  if (stages.length > 1 || stage.kind !== 'select') {
    return refusing(
      new QueryError("this query's rows do not each come from one event", undefined, 'run it with queryEvents'),
    );
  }
  const row = compileObjectRow(stage.columns, compiler) as (event: object) => Row;
  if (stage.computed.length === 0) return row;
  const compute = compiler.actions('compute', computeActions(stage.computed, compiler.scope));
  return (event) => {
    compute(event as JsonObject);
    return row(event);
  };
}

export function compilePlan(plan: Plan, options: CompileOptions): CompiledQuery {
  const compiler = objectCompiler(backendOf(options));
  return {
    matches: compileMatches(plan, compiler, options.seed),
    project: compileProject(plan, compiler),
    explain: () => explanationText(explain(plan, compiler.generates ? 'generated code' : 'closures')),
  };
}
