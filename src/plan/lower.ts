// Turns an expression's syntax into a checked, rewritten Expr.

import { didYouMean, QueryError, type Span } from '../core/errors.js';
import type { Path } from '../core/path.js';
import { isList, type Value } from '../core/value.js';
import { AGGREGATES } from '../functions/aggregates/index.js';
import { isOrdering, timed } from '../functions/operators.js';
import { likeToRegex } from '../functions/regex/index.js';
import { FUNCTIONS } from '../functions/scalar/index.js';
import { ArgumentError, type ParameterType } from '../functions/signature.js';
import { entryOf } from '../functions/table.js';
import type { Comparison, Expression } from '../syntax/tree.js';
import { checkArgumentCount, checkCondition, checkNumber, checkPathSize, isIsoConstant, isTextTime } from './checks.js';
import {
  call,
  constant,
  constantsOf,
  type Expr,
  followedBy,
  identityOf,
  type Loop,
  partsOf,
  typeOf,
} from './expression.js';
import { rewrite } from './rules.js';

export type Call = Expression & { readonly kind: 'call' };
export type Parameters = Readonly<Record<string, Value>>;

/** What a clause makes of the things whose meaning depends on where they stand. */
export interface Clause {
  /** As it is named in messages. */
  readonly name: string;
  /** `path` stops before the first `[*]`. */
  field(path: Path, span: Span): Expr;
  origin(name: EventOrigin, span: Span): Expr;
  aggregate?(node: Call): Expr;
  lag?(lag: Expr): Expr;
}

/** What all expressions of one query share. */
export interface Lowering {
  readonly text: string;
  readonly params: Parameters;
  /** The rules that fired; undefined to leave expressions as written. */
  readonly fired?: Set<string>;
  variables: number;
  repeatedParts: number;
}

export const ORIGINS = ['raw', 'file', 'line', 'prefix'] as const;
export type EventOrigin = (typeof ORIGINS)[number];
export const EVENT_FUNCTIONS = ['has', 'lag'];
const MAX_ARGUMENTS = 1000;
const MAX_REPEATED_PARTS = 100_000;
const TIMES_AS_NUMBERS = ['tick', 'epoch_ms'];

export class Lowerer {
  /** The `[*]` met so far in the condition or value at hand. The same list twice means the same element. */
  private loops = new Map<string, Loop>();

  constructor(
    private readonly shared: Lowering,
    private readonly clause: Clause,
  ) {}

  /** A value, which is a list if it has `[*]`. */
  value(node: Expression): Expr {
    return this.looping('list', () => this.part(node));
  }

  /** A condition, which holds if it does for some element of each `[*]`. */
  condition(node: Expression): Expr {
    return this.looping('any', () => checkCondition(this.part(node), node.span));
  }

  /** Values that move through their `[*]` together. */
  valuesInStep(nodes: readonly Expression[], types: readonly ParameterType[]): [Expr[], Loop[]] {
    return this.withOwnLoops(() => nodes.map((node, i) => this.argument(node, types[i])));
  }

  private looping(kind: 'any' | 'list', lower: () => Expr): Expr {
    const [body, loops] = this.withOwnLoops(lower);
    return loops.length === 0 ? body : { kind, loops, body };
  }

  private withOwnLoops<T>(lower: () => T): [T, Loop[]] {
    const outer = this.loops;
    this.loops = new Map();
    const lowered = lower();
    const loops = [...this.loops.values()];
    this.loops = outer;
    return [lowered, loops];
  }

  private rewritten(expr: Expr): Expr {
    return this.shared.fired ? rewrite(expr, this.shared.fired) : expr;
  }

  private part(node: Expression): Expr {
    switch (node.kind) {
      case 'literal':
        return constant(node.value);
      case 'regex':
        throw new QueryError('a /pattern/ cannot stand here', node.span, 'use it after =~, or in regexp_extract(...)');
      case 'parameter':
        return this.parameter(node.name, node.span);
      case 'field':
        return this.along(node.path, node.span, (head) => this.clause.field(head, node.span));
      case 'access':
        return this.along(node.path, node.span, (head) => this.rewritten(followedBy(this.part(node.target), head)));
      case 'list':
        throw new QueryError('a list cannot stand here', node.span);
      case 'call':
        return this.call(node);
      case 'not': {
        const operand = this.condition(node.operand);
        return this.rewritten(typeOf(operand) === 'boolean' ? { kind: 'not', operand } : call('!', operand));
      }
      case 'negate':
        return this.rewritten({
          kind: 'arithmetic',
          operands: [constant(0), this.argument(node.operand, 'number')],
          operators: ['-'],
        });
      case 'and':
      case 'or':
        return this.rewritten({ kind: node.kind, operands: node.operands.map((operand) => this.condition(operand)) });
      case 'compare':
        return this.looping('any', () => this.comparison(node.operator, node.left, node.right));
      case 'between':
        return this.looping('any', () => {
          const operand = this.part(node.operand);
          this.noteRepeats(operand, 1, node.span);
          const operands = [
            this.compared('>=', operand, this.part(node.low)),
            this.compared('<=', operand, this.part(node.high)),
          ];
          return this.rewritten({ kind: 'and', operands });
        });
      case 'arithmetic':
        return this.arithmetic(node);
      case 'case': {
        const branches = node.branches.map(({ when, result }) => ({
          when: this.condition(when),
          result: this.part(result),
        }));
        return { kind: 'case', branches, otherwise: node.otherwise ? this.part(node.otherwise) : constant(null) };
      }
    }
  }

  private parameter(name: string, span: Span): Expr {
    const { params } = this.shared;
    if (Object.hasOwn(params, name)) return constant(params[name] ?? null);
    const hint = didYouMean(name, Object.keys(params)) ?? `give it with --arg ${name}=TEXT or --argjson ${name}=JSON`;
    throw new QueryError(`parameter :${name} has no value`, span, hint);
  }

  private along(path: Path, span: Span, start: (head: Path) => Expr): Expr {
    checkPathSize(path, span);
    const wildcard = path.findIndex((step) => step.kind === 'each');
    if (wildcard < 0) return start(path);
    let expr = start(path.slice(0, wildcard));
    for (const step of path.slice(wildcard))
      expr = step.kind === 'each' ? this.elementOf(expr) : followedBy(expr, [step]);
    return expr;
  }

  private elementOf(over: Expr): Expr {
    const identity = identityOf(over);
    const loop = this.loops.get(identity) ?? { over, variable: this.shared.variables++ };
    this.loops.set(identity, loop);
    const { variable } = loop;
    return over.kind === 'field' ? { kind: 'field', path: [], variable } : { kind: 'element', variable };
  }

  private arithmetic(node: Expression & { kind: 'arithmetic' }): Expr {
    const operands = node.operands.map((operand) => this.part(operand));
    const subtractsTimes =
      node.operators[0] === '-' && operands.slice(0, 2).every((operand) => typeOf(operand) !== 'number');
    operands.forEach((operand, i) => {
      if (!(i < 2 && subtractsTimes && isTextTime(operand))) checkNumber(operand, node.operands[i].span);
    });
    return this.rewritten({ kind: 'arithmetic', operands, operators: node.operators });
  }

  private comparison(operator: Comparison, left: Expression, right: Expression): Expr {
    switch (operator) {
      case '!=':
        return this.rewritten({ kind: 'not', operand: this.comparison('==', left, right) });
      case 'in':
      case '==+':
      case '==*':
        return this.amongItems(operator, this.part(left), right);
      case '==~':
      case '=~':
        return this.checkedCall(operator, [left, right]);
      case 'like':
      case 'ilike': {
        const source = likeToRegex(this.constantText(right, `the pattern of ${operator}`), operator === 'ilike');
        return this.checkedCall('==~', [left, { kind: 'regex', source, span: right.span }]);
      }
      default:
        return this.compared(operator, this.part(left), this.part(right));
    }
  }

  private compared(operator: string, left: Expr, right: Expr): Expr {
    const isTime = (side: Expr, other: Expr) =>
      isIsoConstant(side) ||
      typeOf(side) === 'time' ||
      (side.kind === 'call' && TIMES_AS_NUMBERS.includes(side.name) && typeOf(other) !== 'number');
    const asInstants = (operator === '==' || isOrdering(operator)) && (isTime(left, right) || isTime(right, left));
    return this.rewritten(call(asInstants ? timed(operator) : operator, left, right));
  }

  private amongItems(operator: 'in' | '==+' | '==*', subject: Expr, right: Expression): Expr {
    const items = (right.kind === 'list' ? right.items : [right]).flatMap((node) => {
      const item = operator === 'in' && right.kind !== 'list' ? this.value(node) : this.part(node);
      return item.kind === 'constant' && isList(item.value) ? item.value.map(constant) : [item];
    });
    if (right.kind !== 'list' && items.some((item) => item.kind !== 'constant')) {
      return this.rewritten(call(operator, subject, items[0]));
    }
    const standsAlone = (item: Expr) =>
      item.kind !== 'constant' || (operator === 'in' && (isIsoConstant(item) || typeOf(subject) === 'time'));
    const alone = items.filter(standsAlone);
    this.noteRepeats(subject, alone.length, right.span);
    const operands = alone.map((item) => this.compared(operator === 'in' ? '==' : operator, subject, item));
    const values = items.flatMap((item) => (item.kind === 'constant' && !standsAlone(item) ? [item.value] : []));
    if (values.length > 0 || operands.length === 0)
      operands.unshift(this.rewritten(call(operator, subject, constant(values))));
    return operands.length === 1 ? operands[0] : this.rewritten({ kind: 'or', operands });
  }

  /** A test that repeats its subject would grow exponentially if it stood within the subjects of others. */
  private noteRepeats(subject: Expr, repeats: number, span: Span): void {
    if (repeats > 0) this.shared.repeatedParts += repeats * (partsOf(subject).length - 1);
    if (this.shared.repeatedParts <= MAX_REPEATED_PARTS) return;
    const hint = 'name the value in a subquery: from (select ... as x)';
    throw new QueryError('the value is too large to repeat in each of these comparisons', span, hint);
  }

  private call(node: Call): Expr {
    const { name } = node;
    if (AGGREGATES.has(name)) {
      if (this.clause.aggregate) return this.clause.aggregate(node);
      const hint = this.clause.name === 'where' ? 'test it in having, which runs after grouping' : undefined;
      throw new QueryError(`the aggregate ${name}() cannot stand in ${this.clause.name}`, node.span, hint);
    }
    const origin = ORIGINS.find((known) => known === name);
    if (!origin && !FUNCTIONS.has(name) && !EVENT_FUNCTIONS.includes(name)) {
      const known = [...FUNCTIONS.keys(), ...AGGREGATES.keys(), ...ORIGINS, ...EVENT_FUNCTIONS];
      throw new QueryError(`unknown function '${name}'`, node.nameSpan, didYouMean(name, known));
    }
    if (node.star || node.distinct) {
      throw new QueryError(
        `${node.star ? '*' : 'distinct'} belongs in an aggregate, and ${name}() is not one`,
        node.span,
      );
    }
    if (origin) {
      checkArgumentCount(name, node.args.length, 0, 0, node.span);
      return this.clause.origin(origin, node.span);
    }
    const { parameters, required = parameters.length, variadic, returns } = entryOf(name);
    checkArgumentCount(name, node.args.length, required, variadic ? MAX_ARGUMENTS : parameters.length, node.span);
    if (name === 'has' && node.args[0].kind !== 'field' && node.args[0].kind !== 'access') {
      throw new QueryError('has() takes a field', node.args[0].span, 'name it without quotes, as in has(error)');
    }
    const lower = () => this.checkedCall(name, node.args);
    if (name !== 'lag') return returns === 'boolean' ? this.looping('any', lower) : lower();
    if (this.clause.lag) return this.clause.lag(lower());
    const hint = 'select it under a name, and use that name in having or in an outer query';
    throw new QueryError(`lag() cannot stand in ${this.clause.name}`, node.span, hint);
  }

  private checkedCall(name: string, nodes: readonly Expression[]): Expr {
    const entry = entryOf(name);
    const args = nodes.map((node, i) =>
      this.argument(node, entry.parameters[Math.min(i, entry.parameters.length - 1)]),
    );
    try {
      entry.bind(constantsOf(args), Date);
    } catch (error) {
      throw error instanceof ArgumentError
        ? new QueryError(error.message, nodes[error.index]?.span, error.hint)
        : error;
    }
    return this.rewritten({ kind: 'call', name, args });
  }

  private argument(node: Expression, type: ParameterType): Expr {
    switch (type) {
      case 'any':
        return this.part(node);
      case 'whole':
        return this.value(node);
      case 'condition':
        return this.condition(node);
      case 'number':
        return checkNumber(this.part(node), node.span);
      case 'pattern':
        return constant(node.kind === 'regex' ? node.source : this.constantText(node, 'a pattern'));
    }
  }

  private constantText(node: Expression, what: string): string {
    const expr = this.part(node);
    if (expr.kind === 'constant' && typeof expr.value === 'string') return expr.value;
    throw new QueryError(
      `${what} must be known before reading`,
      node.span,
      "write it in quotes, as 'text', or pass a :parameter",
    );
  }
}
