// Runs plans on JavaScript objects, without writing them as text.

import { type Backend, Compiler, computeActions } from '../compile/compiler.js';
import { filterTest } from '../compile/filter.js';
import { ObjectAccess } from '../compile/object-access.js';
import { compileObjectRow } from '../compile/object-row.js';
import { randomSeed } from '../compile/sampling.js';
import { scopeOver } from '../compile/scope.js';
import { QueryError } from '../core/errors.js';
import type { JsonObject, Value } from '../core/value.js';
import { backendFor } from '../engine/backend.js';
import { explain, explanationText } from '../plan/explain.js';
import { asFilter } from '../plan/set.js';
import { filterOf, type Plan, type Stage } from '../plan/stages.js';
import type { CompiledQuery, CompileOptions } from './types.js';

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
  const test = filterTest(filterOf(stage), compiler, { seed, input: () => 0, offset: position }) ?? (() => true);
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
  const row = compileObjectRow(stage.columns, compiler);
  const compute =
    stage.computed.length > 0 && compiler.actions('compute', computeActions(stage.computed, compiler.scope));
  const project = !compute
    ? row
    : (event: JsonObject) => {
        compute(event);
        return row(event);
      };
  // Any object is read as a JSON one, without a wrapper's cost.
  return project as CompiledQuery['project'];
}

export function compilePlan(plan: Plan, options: CompileOptions): CompiledQuery {
  const compiler = objectCompiler(backendOf(options));
  return {
    matches: compileMatches(plan, compiler, options.seed),
    project: compileProject(plan, compiler),
    explain: () => explanationText(explain(plan, compiler.generates ? 'generated code' : 'closures')),
  };
}
