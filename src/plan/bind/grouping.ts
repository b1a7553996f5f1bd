// Splits the expressions of an aggregate query in two: what is gathered from events, and what is then worked out
// from each group's row.

import { keyPath, type Path } from '../../core/path.js';
import { signatureOf } from '../../functions/aggregates/signatures.js';
import { mentions } from '../../syntax/tree.js';
import { type Catalog, columnField, isColumnIn } from '../catalog.js';
import { defaultName, textAt } from '../column-names.js';
import { isNotNull, trueOrNull } from '../conditions.js';
import { type ColumnId, constant, type Expr, type Field, followedBy, identityOf, mapParts } from '../expression.js';
import type { Call } from '../lower/calls.js';
import type { Lowerer } from '../lower/lowerer.js';
import type { PlannedSample } from '../sample.js';
import type { AggregateResult, Aggregation } from '../tree.js';
import { typed, typeOf } from '../types.js';
import { type AggregateCall, lowerAggregate, typeOfAggregate } from './aggregate-call.js';

/** In a saved state, `avg(len(x))` and `sum(length(x))` have an accumulator each, as under any of these other names. */
const SEPARATE_NAMES =
  /^(?:substring|len|char_length|ceiling|power|try_cast|instr|to_timestamp|datediff|ifnull)(?=\s*\(|$)/;

function separateSpellings({ args, filter }: Call, query: string): string {
  const names: string[] = [];
  mentions([args, filter], (found) => {
    if (found.kind === 'call') names.push(textAt(query, found.nameSpan).toLowerCase());
    return false;
  });
  return names.map((name, i) => SEPARATE_NAMES.exec(name)?.[0].concat(`${i}`) ?? '').join('');
}

export class Grouping {
  readonly keys: { readonly id: ColumnId; readonly value: Expr }[] = [];
  readonly aggregations: Aggregation[] = [];
  readonly results: AggregateResult[] = [];
  private readonly resultIds = new Set<ColumnId>();
  private readonly known = new Map<string, Field>();
  private readonly synonyms = new Map<string, Expr>();
  private readonly aggregationsByState = new Map<string, number>();

  constructor(
    private readonly query: string,
    private readonly catalog: Catalog,
    private readonly scale: PlannedSample['scale'],
    /** Gives the text with which the query spells an expression. */
    private readonly textOf: (expr: Expr) => string,
  ) {}

  aggregate(node: Call, lowerer: Lowerer): Expr {
    const lowered = lowerAggregate(node, lowerer);
    const result = typed(
      this.result(lowered, defaultName(node, this.query), separateSpellings(node, this.query)),
      typeOfAggregate(lowered),
    );
    if (lowered.finish) return lowered.finish(result);
    if (!this.scale || !signatureOf(node.name).scales || node.distinct) return result;
    const operands = [result, constant(this.scale.factor), constant(this.scale.threshold)];
    return typed({ kind: 'arithmetic', operands, operators: ['*', '/'] }, typeOf(result));
  }

  private result(
    { name: aggregate, args, loops, distinct, setting }: AggregateCall,
    text: string,
    spellings = '',
  ): Field {
    // In a saved state, count(x) shares its accumulator with count_if(x != null).
    const countsField = aggregate === 'count' && !distinct && args[0].kind === 'field';
    const input = identityOf([countsField ? [trueOrNull(isNotNull(args[0]))] : args, loops, distinct]) + spellings;
    const identity = `${aggregate} ${identityOf(setting ?? null)} ${input}`;
    const known = this.known.get(identity);
    if (known) return known;
    const state = `${signatureOf(aggregate).state} ${input}`;
    const aggregation =
      this.aggregationsByState.get(state) ?? this.aggregations.push({ aggregate, args, loops, distinct }) - 1;
    this.aggregationsByState.set(state, aggregation);
    const id = this.catalog.add(text);
    this.results.push({ id, aggregate, aggregation, setting });
    this.resultIds.add(id);
    this.known.set(identity, columnField(id));
    return columnField(id);
  }

  first(expr: Expr): Expr {
    return this.result({ name: 'first', args: [expr], loops: [], distinct: false }, `FIRST(${this.textOf(expr)})`);
  }

  addKey(value: Expr): void {
    if (this.known.has(this.spellingOf(value))) return;
    const id = this.catalog.add(
      value.kind === 'field' || this.synonyms.has(identityOf(value)) ? this.textOf(value) : 'key',
    );
    this.keys.push({ id, value });
    this.known.set(this.spellingOf(value), columnField(id));
  }

  /** Treats two expressions as one group key, as `web.app` and `app` are in `from web`. */
  equate(expr: Expr, other: Expr): void {
    this.synonyms.set(identityOf(expr), other);
  }

  isKey(expr: Expr): boolean {
    return expr.kind === 'field' && expr.path.length === 0 && this.keys.some(({ id }) => id === expr.column);
  }

  isResult(expr: Expr): boolean {
    return isColumnIn(expr, this.resultIds);
  }

  /**
   * Rewrites an expression to read the aggregate's output row. `later` are the columns that are computed at or above
   * the aggregate, which stay as they are. `ungrouped` replaces a field that is neither a key nor aggregated.
   */
  perGroup(expr: Expr, later: ReadonlySet<ColumnId>, ungrouped: (part: Expr) => Expr): Expr {
    if (expr.kind === 'constant' || this.isResult(expr) || isColumnIn(expr, later)) return expr;
    const key = this.known.get(this.spellingOf(expr));
    if (key) return key;
    if (expr.kind === 'origin') return ungrouped(expr);
    if (expr.kind !== 'field') return mapParts(expr, (part) => this.perGroup(part, later, ungrouped));
    if (expr.variable !== undefined) return expr;
    const found = this.insideKey(expr) ?? this.keyOfSource(expr);
    if (found) return found;
    // `a.b` may be a key of its own beside `a`, so it is read from the group's events and not from the group's `a`.
    return this.insideKey({ ...expr, path: undotted(expr.path) }) ? this.first(expr) : ungrouped(expr);
  }

  private insideKey(field: Field): Expr | undefined {
    const { path } = field;
    for (let length = path.length - 1; length >= (this.catalog.roleOf(field) ? 1 : 0); length--) {
      const key = this.known.get(this.spellingOf({ ...field, path: path.slice(0, length) }));
      if (key) return followedBy(key, path.slice(length));
    }
    return undefined;
  }

  /** In a join, `name` and `u.name` are one key, unless several keys have that name. */
  private keyOfSource(field: Field): Expr | undefined {
    const isBare = (part: Field) => this.catalog.roleOf(part) === 'bare name';
    const [key, other] = this.keys.filter(
      ({ value }) =>
        value.kind === 'field' && isBare(value) !== isBare(field) && identityOf(value.path) === identityOf(field.path),
    );
    return key && !other ? columnField(key.id) : undefined;
  }

  /** Like `identityOf`, but `a.b` and `e['a']['b']` give the same text. */
  spellingOf(expr: Expr): string {
    const spelt = (part: Expr): Expr => {
      const synonym = part.kind === 'case' && this.synonyms.get(identityOf(part));
      if (synonym) return spelt(synonym);
      if (part.kind !== 'field') return mapParts(part, spelt);
      const column = this.catalog.roleOf(part) ? undefined : part.column;
      return { kind: 'field', path: undotted(part.path), variable: part.variable, column };
    };
    return identityOf(spelt(expr));
  }
}

function undotted(path: Path): Path {
  return path.flatMap((step) => (step.kind === 'dotted' ? keyPath(...step.parts) : [step]));
}
