// Which element each `[*]` stands on. Within one comparison or computed value, a list named twice means the same one.

import { type Expr, identityOf, type Loop, mapParts, partsOf } from '../expression.js';

export class LoopScope {
  /** The `[*]` met so far in the condition or value at hand. */
  private loops = new Map<number, Loop>();
  /** The variable of each list. The tests inside `if` and `case` share them with the value that they stand in. */
  private variables = new Map<string, number>();
  private isInBranch = false;

  constructor(private readonly counter: { variables: number }) {}

  elementOf(over: Expr): Expr {
    const identity = identityOf(over);
    const variable = this.variables.get(identity) ?? this.counter.variables++;
    this.variables.set(identity, variable);
    this.loops.set(variable, { over, variable });
    return over.kind === 'field' ? { kind: 'field', path: [], variable } : { kind: 'element', variable };
  }

  /** A test of any element, or the list of a value for each. */
  looping(kind: 'any' | 'list', lower: () => Expr): Expr {
    const [body, loops] = this.apart(kind === 'any' && this.isInBranch, lower);
    return loops.length === 0 ? body : { kind, loops, body: pairedWith(loops, body) };
  }

  inStep(lower: () => Expr[]): [Expr[], Loop[]] {
    const [values, loops] = this.apart(false, lower);
    return [values.map((value) => pairedWith(loops, value)), loops];
  }

  /** Lowers the parts of an `if` or a `case`. A list that both a condition and a result test joins the value's loops. */
  branching(lowerConditions: () => Expr[], lowerResults: () => Expr[]): [conditions: Expr[], results: Expr[]] {
    const { isInBranch } = this;
    this.isInBranch = true;
    const [conditions, results] = [lowerConditions(), lowerResults()];
    this.isInBranch = isInBranch;
    if (this.variables.size === 0) return [conditions, results];
    const inResults = new Set(testedLoops(results).map(({ variable }) => variable));
    for (const loop of testedLoops(conditions)) if (inResults.has(loop.variable)) this.loops.set(loop.variable, loop);
    return [conditions, results];
  }

  private apart<T>(sharesVariables: boolean, lower: () => T): [T, Loop[]] {
    const { loops: outer, variables, isInBranch } = this;
    this.loops = new Map();
    if (!sharesVariables) this.variables = new Map();
    this.isInBranch = sharesVariables;
    const lowered = lower();
    const loops = [...this.loops.values()];
    this.loops = outer;
    this.variables = variables;
    this.isInBranch = isInBranch;
    return [lowered, loops];
  }
}

function testedLoops(exprs: readonly Expr[]): Loop[] {
  return exprs.flatMap((expr) => partsOf(expr)).flatMap((part) => (part.kind === 'any' ? part.loops : []));
}

/** Makes the tests inside a loop's body read its element, where they would have looked through the same list anew. */
function pairedWith(outer: readonly Loop[], expr: Expr): Expr {
  if (outer.length === 0) return expr;
  const paired = mapParts(expr, (part) => pairedWith(outer, part));
  if (paired.kind !== 'any') return paired;
  const loops = paired.loops.filter((loop) => !outer.some(({ variable }) => variable === loop.variable));
  return loops.length === 0 ? paired.body : { ...paired, loops };
}
