// Turns an expression's syntax into a checked, rewritten Expr.

import { didYouMean, QueryError, type Refuse, type Span } from '../../core/errors.js';
import { keysOfStep, nameStep, type Path } from '../../core/path.js';
import type { Value } from '../../core/value.js';
import { AGGREGATES } from '../../functions/aggregates/signatures.js';
import { likeToRegex } from '../../functions/regex/index.js';
import { groupNamesOf } from '../../functions/scalar/patterns.js';
import type { ParameterType } from '../../functions/signature.js';
import { entryOf } from '../../functions/table.js';
import type { Type } from '../../functions/types.js';
import type { Comparison, Expression, OverClause } from '../../syntax/tree.js';
import { mentions } from '../../syntax/tree.js';
import { isAggregate } from '../column-names.js';
import type { NamedFields, Origin, Rewrite } from '../expression.js';
import {
  call,
  constant,
  constantsOf,
  EVENT,
  type Expr,
  followedBy,
  identityOf,
  type Loop,
  mapParts,
} from '../expression.js';
import { typed, typeOf } from '../types.js';
import { arithmeticOf } from './arithmetic.js';
import { type Call, checkCall, checkConstantArguments, isOrigin, plainAggregate } from './calls.js';
import { checkAlternatives, checkCondition, checkNumber, checkPathSize } from './checks.js';
import type { Comparisons, ListOperator } from './comparisons.js';
import { argumentsOfCast, withDecimalsFolded } from './decimals.js';
import { withPartOfLength } from './lengths.js';
import { LoopScope } from './loop-scope.js';

export type Subquery = Expression & { readonly kind: 'scalar' | 'exists' | 'among' };

export type Parameters = Readonly<Record<string, Value>>;

/** How one clause resolves fields, aggregates and subqueries. A method is absent if the clause forbids its use. */
export interface Clause {
  /** The clause's name in messages, such as `where`. */
  readonly name: string;
  /** `path` stops before the first `[*]`. An optional field is the input's, never an alias, and gets no hint. */
  field(path: Path, span: Span, isOptional?: boolean): Expr;
  origin(name: Origin, span: Span): Expr;
  /** The texts that a search looks in. By default that is `raw()`. */
  searched?(span: Span): Expr[];
  /** Its values are worked out for each group, where no field of the input can come before an alias. */
  readonly isOfGroups?: boolean;
  aggregate?(node: Call): Expr;
  lag?(lag: Expr): Expr;
  /** A call with `over`, of any name. Its `filter` is already part of its arguments, as an aggregate's is. */
  over?(node: Call, over: OverClause): Expr;
  /** `operand` is the lowered left side of `in (select ...)`. */
  subquery?(node: Subquery, operand?: Expr): Expr;
}

/** What all expressions of one query share. */
export interface Lowering {
  readonly text: string;
  readonly params: Parameters;
  readonly named: NamedFields;
  readonly refuse: Refuse;
  readonly rewrite: Rewrite;
  readonly comparisons: Comparisons;
  /** The type of each `b - a`, by its identity, since equal expressions may come to share a column. */
  readonly differences: Map<string, Type>;
  variables: number;
}

export class Lowerer {
  private readonly loops: LoopScope;

  constructor(
    readonly shared: Lowering,
    private readonly clause: Clause,
  ) {
    this.loops = new LoopScope(shared);
  }

  /** A value, which is a list if it has `[*]`. */
  value(node: Expression): Expr {
    return this.loops.looping('list', () => this.part(node));
  }

  /** A condition, which holds if it does for some element of each `[*]`. */
  condition(node: Expression): Expr {
    const searched = () => this.clause.searched?.(node.span) ?? [this.clause.origin('raw', node.span)];
    return this.loops.looping('any', () => checkCondition(this.part(node), searched));
  }

  /** Lowers values that share their loops, so that `max_by(a[*].x, a[*].y)` reads both from the same element. */
  valuesInStep(nodes: readonly Expression[], types: readonly ParameterType[]): [Expr[], Loop[]] {
    return this.loops.inStep(() => nodes.map((node, i) => this.argument(node, types[i])));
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
        return this.along(node.path, node.span, (head) => this.field(node, head));
      case 'access':
        return this.along(node.path, node.span, (head) =>
          this.shared.rewrite(followedBy(this.namedGroups(node.target) ?? this.part(node.target), head)),
        );
      case 'list':
        throw new QueryError('a list cannot stand here', node.span);
      case 'call':
        return this.call(node);
      case 'scalar':
      case 'exists':
      case 'among':
        return this.subquery(node);
      case 'not':
        return this.negation(node.operand);
      case 'negate':
        return this.shared.rewrite({
          kind: 'arithmetic',
          operands: [constant(0), this.argument(node.operand, 'number')],
          operators: ['-'],
        });
      case 'and':
      case 'or': {
        const operands = node.operands.map((operand) => this.condition(operand));
        if (node.kind === 'or') checkAlternatives(node.operands, operands, this.shared);
        return this.shared.rewrite({ kind: node.kind, operands });
      }
      case 'compare':
        return this.loops.looping('any', () =>
          this.allOf(this.comparison(node.operator, node.left, node.right), this.addressTests(node)),
        );
      case 'between':
        return this.loops.looping('any', () =>
          this.shared.comparisons.between(
            this.part(node.operand),
            this.part(node.low),
            this.part(node.high),
            node.span,
          ),
        );
      case 'arithmetic': {
        const { operands, operators } = withDecimalsFolded(node);
        const spans = operands.map(({ span }) => span);
        const parts = operands.map((operand) => this.part(operand));
        return this.traced(arithmeticOf(parts, operators, spans, this.shared));
      }
      case 'case':
        return this.case(node);
    }
  }

  /** Lowers `not`. A value that is no address fails both `in_cidr` and its negation, so each call gets a guard. */
  private negation(node: Expression): Expr {
    const { rewrite } = this.shared;
    if (node.kind === 'not' && mentions(node, isRangeTest)) return this.condition(node.operand);
    if ((node.kind === 'and' || node.kind === 'or') && mentions(node, isRangeTest)) {
      const operands = node.operands.map((operand) => this.negation(operand));
      return rewrite({ kind: node.kind === 'and' ? 'or' : 'and', operands });
    }
    const negated = rewrite({ kind: 'not', operand: this.condition(node) });
    const guards = rangeTestsOf(node).map((test) => this.loops.looping('any', () => this.addressTests(test)[0]));
    return this.allOf(negated, guards);
  }

  private addressTests(node: Expression): Expr[] {
    return rangeTestsOf(node).map(({ args }) => this.shared.rewrite(call('is address', this.part(args[0]))));
  }

  private allOf(test: Expr, others: readonly Expr[]): Expr {
    return others.length === 0 ? test : this.shared.rewrite({ kind: 'and', operands: [test, ...others] });
  }

  /** Lowers one side of a comparison. A boolean function there shares the comparison's loops over `[*]`. */
  private side(node: Expression): Expr {
    return node.kind === 'call' ? this.call(node, true) : this.part(node);
  }

  /** The value whose members `.*` spreads. */
  spread(node: Expression): Expr {
    return this.loops.looping('list', () => this.namedGroups(node) ?? this.part(node));
  }

  /** The names of the groups that a `regexp_extract` without a third argument has. */
  groupNames(node: Expression): string[] | undefined {
    if (node.kind !== 'call' || node.name !== 'regexp_extract' || node.args.length !== 2) return undefined;
    const args = [EVENT, this.argument(node.args[1], 'pattern')];
    checkConstantArguments(node.name, args, node.args);
    return groupNamesOf(constantsOf(args));
  }

  /** Alone, a pattern with one named group gives that group's text. Before `.*` or `.name` it gives an object. */
  private namedGroups(node: Expression): Expr | undefined {
    const names = this.groupNames(node);
    if (node.kind !== 'call' || names?.length !== 1) return undefined;
    const [text, pattern] = node.args;
    return this.shared.rewrite(call(node.name, this.part(text), this.argument(pattern, 'pattern'), constant(names)));
  }

  /** Tags `b - a` with a shared type, so that a later use of it as a duration can mark this subtraction. */
  private traced(expr: Expr): Expr {
    if (expr.kind !== 'arithmetic' || expr.operators.length > 1 || typeOf(expr) !== 'difference') return expr;
    const { differences } = this.shared;
    const type = differences.get(identityOf(expr)) ?? { subtractions: [{ isOfTimes: false }] };
    differences.set(identityOf(expr), type);
    return typed(expr, type);
  }

  private case({ branches, otherwise }: Expression & { kind: 'case' }): Expr {
    const [whens, results] = this.loops.branching(
      () => branches.map(({ when }) => this.condition(when)),
      () => [...branches.map(({ result }) => this.part(result)), otherwise ? this.part(otherwise) : constant(null)],
    );
    return {
      kind: 'case',
      branches: whens.map((when, i) => ({ when, result: results[i] })),
      otherwise: results[whens.length],
    };
  }

  private field(node: Expression & { kind: 'field' }, path: Path): Expr {
    const { span, earlier } = node;
    const { clause } = this;
    if (!earlier) return clause.field(path, span, node.isOptional);
    const isOfRows = mentions(
      earlier.expression,
      (found) => isAggregate(found) || (found.kind === 'call' && !!found.over),
    );
    if (isOfRows && !clause.aggregate) return clause.field(path, span);
    const [, ...parts] = keysOfStep(path[0]);
    const rest = parts.length > 0 ? [nameStep(parts), ...path.slice(1)] : path.slice(1);
    const column = this.shared.rewrite(followedBy(this.value(earlier.expression), rest));
    if (isOfRows || clause.isOfGroups) return column;
    // As in SQL, the input's own field comes before an alias.
    const own = clause.field(path, span, true);
    return {
      kind: 'case',
      branches: [{ when: this.shared.rewrite(call('has', own)), result: own }],
      otherwise: column,
    };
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
      expr = step.kind === 'each' ? this.loops.elementOf(expr) : followedBy(expr, [step]);
    return expr;
  }

  private comparison(operator: Comparison, left: Expression, right: Expression): Expr {
    switch (operator) {
      case '!=':
        return this.shared.rewrite({ kind: 'not', operand: this.comparison('==', left, right) });
      case 'in':
      case '==+':
      case '==*':
        return this.among(operator, this.side(left), right);
      case '==~':
      case '=~':
        return this.checkedCall(operator, [left, right]);
      case 'like':
      case 'ilike': {
        const source = likeToRegex(this.constantText(right, `the pattern of ${operator}`), operator === 'ilike');
        return this.checkedCall('==~', [left, { kind: 'regex', source, span: right.span }]);
      }
      default:
        return this.shared.comparisons.compare(operator, this.side(left), this.side(right), right.span);
    }
  }

  private among(operator: ListOperator, subject: Expr, right: Expression): Expr {
    const { comparisons } = this.shared;
    if (right.kind === 'list')
      return comparisons.among(
        operator,
        subject,
        right.items.map((item) => this.part(item)),
        right.span,
      );
    const list = operator === 'in' ? this.value(right) : this.part(right);
    return list.kind === 'constant'
      ? comparisons.among(operator, subject, [list], right.span)
      : this.shared.rewrite(call(operator, subject, list));
  }

  private subquery(node: Subquery): Expr {
    if (!this.clause.subquery) throw new QueryError(`a subquery cannot stand in ${this.clause.name}`, node.span);
    if (node.kind !== 'among') return this.clause.subquery(node);
    const operand = this.value(node.operand);
    if (operand.kind !== 'list') return this.clause.subquery(node, operand);
    const hint = 'unnest the list first: unnest tags as tag where tag in (select ...)';
    throw new QueryError('[*] cannot stand before in (select ...)', node.operand.span, hint);
  }

  private windowCall(node: Call, over: OverClause): Expr {
    if (this.clause.over) return this.clause.over(node, over);
    const hint = 'put it after select, or test it in qualify';
    throw new QueryError(`a window function cannot stand in ${this.clause.name}`, node.span, hint);
  }

  private call(written: Call, isCompared = false): Expr {
    const node = AGGREGATES.has(written.name) ? plainAggregate(written, this.shared) : written;
    const { name } = node;
    if ((node.filter || node.orderBy) && !AGGREGATES.has(name)) {
      throw new QueryError(
        `${node.filter ? 'filter' : 'order by'} belongs to an aggregate, and ${name}() is not one`,
        node.span,
      );
    }
    if (node.over) return this.windowCall(node, node.over);
    if (AGGREGATES.has(name)) {
      if (this.clause.aggregate) return this.clause.aggregate(node);
      const hint =
        this.clause.name === 'where'
          ? 'put it after select, or test it in having, which runs after grouping'
          : undefined;
      throw new QueryError(`the aggregate ${written.name}() cannot stand in ${this.clause.name}`, node.span, hint);
    }
    checkCall(node);
    if (isOrigin(name)) return this.clause.origin(name, node.span);
    const { search } = entryOf(name);
    if (search) {
      const named = new Map(Object.entries(this.shared.named)).get(name);
      const fields = search.fields.map((from) => this.implied(from, node.span));
      return call(name, ...fields, ...(named ? [this.onRow(named, node.span)] : []));
    }
    const lower = () => this.checkedCall(name, argumentsOfCast(node, this.shared.text) ?? node.args);
    if (name !== 'lag')
      return entryOf(name).returns === 'boolean' && !isCompared ? this.loops.looping('any', lower) : lower();
    if (this.clause.lag) return this.clause.lag(lower());
    const hint = 'select it under a name, and use that name in having or in an outer query';
    throw new QueryError(`lag() cannot stand in ${this.clause.name}`, node.span, hint);
  }

  /** Lowers an implicit argument, such as the field `level` that `severity()` reads. */
  private implied(from: Path | 'prefix', span: Span): Expr {
    return from === 'prefix' ? this.clause.origin(from, span) : this.clause.field(from, span, true);
  }

  /** Makes an expression on an event read this clause's row instead. */
  private onRow(expr: Expr, span: Span): Expr {
    return expr.kind === 'field' ? this.implied(expr.path, span) : mapParts(expr, (part) => this.onRow(part, span));
  }

  private checkedCall(name: string, nodes: readonly Expression[]): Expr {
    const { parameters } = entryOf(name);
    const lower = (from: number, to = nodes.length) =>
      nodes
        .slice(from, to)
        .map((node, i) => this.argument(node, parameters[Math.min(from + i, parameters.length - 1)]));
    const args =
      parameters[0] === 'condition'
        ? this.loops
            .branching(
              () => lower(0, 1),
              () => lower(1),
            )
            .flat()
        : lower(0);
    checkConstantArguments(name, args, nodes);
    return this.shared.rewrite(
      withPartOfLength({ kind: 'call', name, args }, nodes[nodes.length - 1]?.span, this.shared.refuse),
    );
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
        return checkNumber(this.part(node), node.span, this.shared.refuse);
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

function isRangeTest(node: Expression): node is Call {
  return node.kind === 'call' && node.name === 'in_cidr';
}

/** The calls of `in_cidr` that a test is, or compares. */
function rangeTestsOf(node: Expression): Call[] {
  return (node.kind === 'compare' ? [node.left, node.right] : [node]).filter(isRangeTest);
}
