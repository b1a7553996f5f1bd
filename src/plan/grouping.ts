// Splits the expressions of an aggregate query in two: what is gathered from events, and what is then worked out
// from each group's row.

import { QueryError, type Span } from '../core/errors.js';
import { keyPath, type Path } from '../core/path.js';
import { aggregateOf } from '../functions/aggregates/index.js';
import { type Call, checkArgumentCount } from './calls.js';
import { defaultName } from './column-names.js';
import {
  call,
  constant,
  type Expr,
  followedBy,
  hiddenKey,
  identityOf,
  isEventField,
  isWindowBound,
  keyField,
  type Loop,
  mapParts,
} from './expression.js';
import type { Lowerer } from './lower.js';
import { exprText } from './print.js';
import type { PlannedSample } from './sample.js';
import type { Gathering, GroupOutput } from './stages.js';

export class Grouping {
  readonly gatherings: Gathering[] = [];
  readonly outputs: GroupOutput[] = [];
  readonly keys: Expr[] = [];
  private readonly known = new Map<string, Expr>();
  private readonly results = new Map<string, GroupOutput>();
  /** For each input, the gatherings that read it. */
  private readonly byInput = new Map<string, number[]>();

  constructor(
    private readonly query: string,
    private readonly scale: PlannedSample['scale'],
  ) {}

  /** Keys are added last, so this is known once `select`, `having` and `order by` are lowered. */
  get hasAggregates(): boolean {
    return this.gatherings.length > 0;
  }

  aggregate(node: Call, lowerer: Lowerer): Expr {
    const { parameters, scales } = aggregateOf(node.name);
    if (node.star && (node.name !== 'count' || node.distinct)) {
      throw new QueryError('* stands only in count(*)', node.span, `name a field, as in ${node.name}(ms)`);
    }
    if (!node.star) checkArgumentCount(node, parameters.length);
    // Repeats cannot change which event has the least or greatest key.
    const distinct = node.distinct && parameters[1] !== 'any';
    const types = parameters.map((type) => (type === 'percent' ? 'any' : type));
    const [values, loops] = node.star ? [[constant(true)], []] : lowerer.valuesInStep(node.args, types);
    const percent = parameters[1] === 'percent' ? percentOf(values.splice(1)[0], node.args[1].span) : 0;
    if (parameters[0] === 'condition') values[0] = trueOrNull(values[0]);
    // Counting needs only to know that a value is there, which spares decoding it.
    else if (node.name === 'count' && !node.distinct && values[0].kind === 'field') {
      values[0] = trueOrNull({ kind: 'not', operand: call('==', values[0], constant(null)) });
    }
    const result = this.result(node.name, values, loops, distinct, percent, defaultName(node, this.query));
    if (!this.scale || !scales || node.distinct) return result;
    const operands = [result, constant(this.scale.factor), constant(this.scale.threshold)];
    return { kind: 'arithmetic', operands, operators: ['*', '/'] };
  }

  private result(
    aggregate: string,
    args: Expr[],
    loops: Loop[],
    distinct: boolean,
    percent: number,
    text: string,
  ): Expr {
    const input = identityOf([args, loops, distinct]);
    const identity = `${aggregate} ${percent} ${input}`;
    const known = this.known.get(identity);
    if (known) return known;
    const { accumulator } = aggregateOf(aggregate);
    const siblings = this.byInput.get(input) ?? [];
    let gathering = siblings.find((i) => aggregateOf(this.gatherings[i].aggregate).accumulator === accumulator);
    if (gathering === undefined) {
      gathering = this.gatherings.push({ aggregate, args, loops, distinct, text }) - 1;
      this.byInput.set(input, [...siblings, gathering]);
    }
    const field = this.output({ kind: 'aggregate', name: this.nameFor(text), aggregate, gathering, percent });
    this.known.set(identity, field);
    return field;
  }

  private nameFor(text: string): string {
    return hiddenKey(this.results.has(hiddenKey(text)) ? `${text} ${this.outputs.length}` : text);
  }

  private output(output: GroupOutput): Expr {
    this.outputs.push(output);
    this.results.set(output.name, output);
    return keyField(output.name);
  }

  addKey(key: Expr): void {
    if (this.known.has(spellingOf(key))) return;
    const index = this.keys.push(key) - 1;
    this.known.set(spellingOf(key), this.output({ kind: 'key', name: this.nameFor(exprText(key)), key: index }));
  }

  isKey(expr: Expr): boolean {
    return isEventField(expr) && expr.path.length === 1 && this.outputAt(expr.path)?.kind === 'key';
  }

  /** The same value, read from a group's row. `ungrouped` stands in for what is neither a key nor an aggregate. */
  perGroup(expr: Expr, ungrouped: (part: Expr) => Expr): Expr {
    if (expr.kind === 'constant' || this.readsResult(expr)) return expr;
    const key = this.known.get(spellingOf(expr)) ?? (isEventField(expr) ? this.insideKey(expr.path) : undefined);
    if (key) return key;
    // `a.b` may be a key of its own beside `a`, so it is read from the group's events and not from the group's `a`.
    if (isEventField(expr) && this.insideKey(undotted(expr.path))) return this.first(expr);
    const isOfEvent = isEventField(expr) || (expr.kind === 'origin' && !isWindowBound(expr));
    return isOfEvent ? ungrouped(expr) : mapParts(expr, (part) => this.perGroup(part, ungrouped));
  }

  first(expr: Expr): Expr {
    return this.result('first', [expr], [], false, 0, `FIRST(${exprText(expr)})`);
  }

  readsResult(expr: Expr): boolean {
    return isEventField(expr) && this.outputAt(expr.path) !== undefined;
  }

  private outputAt([first]: Path): GroupOutput | undefined {
    return first?.kind === 'key' ? this.results.get(first.key) : undefined;
  }

  private insideKey(path: Path): Expr | undefined {
    for (let length = path.length - 1; length > 0; length--) {
      const key = this.known.get(spellingOf({ kind: 'field', path: path.slice(0, length) }));
      if (key) return followedBy(key, path.slice(length));
    }
    return undefined;
  }
}

/** Like an identity, but `a.b` and `e['a']['b']` are the same. */
function spellingOf(expr: Expr): string {
  const spelt = (part: Expr): Expr =>
    part.kind === 'field' ? { ...part, path: undotted(part.path) } : mapParts(part, spelt);
  return identityOf(spelt(expr));
}

function undotted(path: Path): Path {
  return path.flatMap((step) => (step.kind === 'dotted' ? keyPath(...step.parts) : [step]));
}

function trueOrNull(when: Expr): Expr {
  return { kind: 'case', branches: [{ when, result: constant(true) }], otherwise: constant(null) };
}

function percentOf(expr: Expr, span: Span): number {
  if (expr.kind === 'constant' && typeof expr.value === 'number' && expr.value >= 0 && expr.value <= 100)
    return expr.value;
  throw new QueryError('a percentile is a constant from 0 to 100', span, 'for example percentile(ms, 99.9)');
}
