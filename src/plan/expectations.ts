// What a query takes for granted about its input. A run watches for each of these, whatever its filter lets through.

import { toNumber } from '../core/number.js';
import { isList, isNull, type Value } from '../core/value.js';
import { AGGREGATES } from '../functions/aggregates/index.js';
import { orderingOf, type Reading } from '../functions/orderings.js';
import { STATEFUL } from '../functions/stateful.js';
import { entryOf } from '../functions/table.js';
import { takesOnlyNumbers } from './arithmetic.js';
import { isTextTime } from './checks.js';
import { type Expr, type Field, identityOf, type Loop, mapParts, partsOf, typeOf } from './expression.js';
import { exprText } from './print.js';
import { membership } from './rules.js';

export type Check =
  /** Some event has the field. `standsAs` tells of a place where a bare word may have been meant as text. */
  | { readonly kind: 'present'; readonly standsAs?: 'text' | 'condition' }
  /** Its values can be read in one of these ways. `literal` is what a test holds them against. */
  | { readonly kind: 'readable'; readonly readings: readonly Reading[]; readonly literal?: Value }
  /** Its values can be compared with, added to or lessened by those of another field. */
  | { readonly kind: 'paired'; readonly operator: '<' | '+' | '-'; readonly other: Field; readonly otherName: string }
  /** It holds a value of the same type as one of these. */
  | { readonly kind: 'same type'; readonly literals: readonly Value[] }
  /** It spells these in the same letter case. */
  | { readonly kind: 'same case'; readonly texts: readonly string[] }
  /** It does not hold both numbers and times. */
  | { readonly kind: 'one order' }
  /** `severity()` or its like finds something. */
  | { readonly kind: 'found' };

export interface Expectation {
  readonly subject: Expr;
  /** The `[*]` within which the subject stands. */
  readonly loops: readonly Loop[];
  /** The subject as the user would write it. */
  readonly name: string;
  readonly check: Check;
}

/** The expressions that read one kind of row. */
export interface Uses {
  readonly named?: readonly Field[];
  readonly conditions?: readonly Expr[];
  readonly values?: readonly Expr[];
  /** The `on` of windows. */
  readonly times?: readonly Expr[];
  readonly gatherings?: readonly { aggregate: string; args: readonly Expr[]; loops: readonly Loop[] }[];
  readonly orderKeys?: readonly Expr[];
}

type Call = Expr & { readonly kind: 'call' };
type Found = Omit<Expectation, 'name'>;

const WANTS_TEXT = /^(?:==|contains$|starts_with$|ends_with$)/;
const CHOICES = ['if', 'coalesce', 'ifnull'];
const MOST_CASE_CHECKS = 16;

/** `nameOf` must know the names of columns, if the expressions have any. */
export function expectationsOf(uses: Uses, nameOf: (expr: Expr) => string = exprText): Expectation[] {
  const { named = [], conditions = [], values = [], times = [], gatherings = [], orderKeys = [] } = uses;
  const found: Found[] = [
    ...named.map((field) => presence(field, conditions)),
    ...[...conditions, ...values, ...times, ...orderKeys].flatMap((expr) => withinRoot(expr, [])),
    ...times.flatMap((expr) => needing(expr, ['time'], [])),
    ...gatherings.flatMap(({ aggregate, args, loops }) => [
      ...args.flatMap((arg) => withinRoot(arg, loops)),
      ...args.flatMap((arg, i) =>
        AGGREGATES.get(aggregate)?.parameters[i] === 'number' ? needing(arg, ['number'], loops) : [],
      ),
    ]),
    ...conditions.flatMap(spellings).slice(0, MOST_CASE_CHECKS),
    ...orderKeys.flatMap((subject): Found[] =>
      subject.kind === 'field' ? [{ subject, loops: [], check: { kind: 'one order' } }] : [],
    ),
  ];
  const expectations = found.filter(isWatchable).map(({ subject, loops, check }) => ({
    subject,
    loops,
    name: writtenName(subject, loops, nameOf),
    check: check.kind === 'paired' ? { ...check, otherName: writtenName(check.other, loops, nameOf) } : check,
  }));
  return [...new Map(expectations.toReversed().map((one) => [keyOf(one), one])).values()].reverse();
}

/** The same for expectations that one look settles together, such as the two ends of a `between`. */
export function keyOf({ name, check }: Expectation): string {
  const isOfKinds = check.kind === 'readable' && !check.readings.includes('text');
  return identityOf([name, isOfKinds ? check.readings : check]);
}

/** Everything that an expectation reads. */
export function fieldsOfExpectation({ subject, loops, check }: Found): Field[] {
  const exprs = [...loops.map((loop) => loop.over), subject, ...(check.kind === 'paired' ? [check.other] : [])];
  return exprs.flatMap((expr) => partsOf(expr)).filter((part) => part.kind === 'field');
}

/**
 * Whether all the input is watched, so that a query none of whose values could be read can be said to have failed.
 * A subject that picks among its inputs may be null for ever, and is watched only at the start.
 */
export function isDecisive({ subject, check }: Expectation): boolean {
  const picks = (part: Expr) =>
    part.kind === 'case' ||
    part.kind === 'origin' ||
    (part.kind === 'call' && (CHOICES.includes(part.name) || entryOf(part.name).parameters.includes('pattern')));
  const parts = partsOf(subject);
  const isOfOneField = new Set(parts.filter((part) => part.kind === 'field').map(identityOf)).size === 1;
  return (check.kind === 'readable' || check.kind === 'paired') && isOfOneField && !parts.some(picks);
}

function isWatchable(found: Found): boolean {
  const hasState = (part: Expr) => part.kind === 'computed' || (part.kind === 'call' && STATEFUL.has(part.name));
  const exprs = [found.subject, ...found.loops.map((loop) => loop.over)];
  return fieldsOfExpectation(found).length > 0 && !exprs.some((expr) => partsOf(expr).some(hasState));
}

function writtenName(subject: Expr, loops: readonly Loop[], nameOf: (expr: Expr) => string): string {
  return loops.reduceRight(
    (name, { over, variable }) => name.replace(new RegExp(`\\$${variable}(?!\\d)`, 'g'), () => `${nameOf(over)}[*]`),
    nameOf(subject),
  );
}

function presence(field: Field, conditions: readonly Expr[]): Found {
  const isThis = (expr: Expr | undefined) => expr?.kind === 'field' && identityOf(expr) === identityOf(field);
  const calls = conditions.flatMap((condition) => partsOf(condition)).filter((part) => part.kind === 'call');
  const isText = calls.some(
    ({ name, args }) => WANTS_TEXT.test(name) && args[0].kind !== 'constant' && isThis(args[1]),
  );
  const isCondition = conditions.some((test) => test.kind === 'call' && test.name === 'truthy' && isThis(test.args[0]));
  const standsAs = isText ? 'text' : isCondition ? 'condition' : undefined;
  return { subject: field, loops: [], check: { kind: 'present', standsAs } };
}

/** Only of the tests that would let more events through if they held more often. */
function spellings(condition: Expr): Found[] {
  if (condition.kind === 'and' || condition.kind === 'or') return condition.operands.flatMap(spellings);
  const test = membership(condition);
  const texts = test?.items.filter((item) => typeof item === 'string').slice(0, MOST_CASE_CHECKS) ?? [];
  return test?.subject.kind === 'field' && texts.length > 0
    ? [{ subject: test.subject, loops: [], check: { kind: 'same case', texts } }]
    : [];
}

/** Whoever asks for a field's `typeof` knows that it has several. */
function withinRoot(root: Expr, loops: readonly Loop[]): Found[] {
  const asked = partsOf(root).flatMap((part) =>
    part.kind === 'call' && part.name === 'typeof' ? part.args.map(identityOf) : [],
  );
  return within(root, loops).filter(({ subject }) => asked.length === 0 || !asked.includes(identityOf(subject)));
}

function within(expr: Expr, outer: readonly Loop[]): Found[] {
  const loops = expr.kind === 'any' || expr.kind === 'list' ? [...outer, ...expr.loops] : outer;
  const found =
    expr.kind === 'call' ? ofCall(expr, loops) : expr.kind === 'arithmetic' ? ofArithmetic(expr, loops) : [];
  mapParts(expr, (part) => {
    for (const one of within(part, 'body' in expr && part !== expr.body ? outer : loops)) found.push(one);
    return part;
  });
  const isChoice = expr.kind === 'or' || expr.kind === 'case' || (expr.kind === 'call' && CHOICES.includes(expr.name));
  return isChoice ? asAlternatives(found) : found;
}

/** `level >= 40 or level >= 'warn'` is content with either kind of level. */
function asAlternatives(found: readonly Found[]): Found[] {
  const merged = new Map<unknown, Found>();
  for (const one of found) {
    const { check } = one;
    const key = check.kind === 'readable' || check.kind === 'same type' ? identityOf([one.subject, check.kind]) : one;
    const known = merged.get(key)?.check;
    if (known?.kind === 'readable' && check.kind === 'readable')
      merged.set(key, { ...one, check: { ...known, readings: [...new Set([...known.readings, ...check.readings])] } });
    else if (known?.kind === 'same type' && check.kind === 'same type')
      merged.set(key, { ...one, check: { ...known, literals: oneOfEachType([...known.literals, ...check.literals]) } });
    else merged.set(key, one);
  }
  return [...merged.values()];
}

function oneOfEachType(literals: readonly Value[]): Value[] {
  const typeOfLiteral = (literal: Value) => (toNumber(literal) === null ? typeof literal : `numeric ${typeof literal}`);
  const scalars = literals.filter((literal) => !isNull(literal) && typeof literal !== 'object');
  return [...new Map(scalars.toReversed().map((literal) => [typeOfLiteral(literal), literal])).values()];
}

function ofCall(expr: Call, loops: readonly Loop[]): Found[] {
  const [left, right] = expr.args;
  if (entryOf(expr.name).sources) return [{ subject: expr, loops: [], check: { kind: 'found' } }];
  const literals = oneOfEachType(membership(expr)?.items ?? []);
  if (literals.length > 0)
    return left.kind === 'field' ? [{ subject: left, loops, check: { kind: 'same type', literals } }] : [];
  if (expr.name === 'time since') return expr.args.flatMap((arg) => needing(arg, ['time'], loops));
  if (expr.name === 'time +' || expr.name === 'time -') return needing(left, ['time'], loops);
  if (/^[+-] milliseconds$/.test(expr.name))
    return [...needing(left, ['number', 'time'], loops), ...needing(right, ['number'], loops)];
  const reading = orderingOf(expr.name)?.reading;
  if (reading === undefined) return [];
  if (right.kind === 'constant')
    return isNull(right.value) || isList(right.value) ? [] : needing(left, [reading], loops, right.value);
  if (reading !== 'number' || expr.args.some((arg) => typeOf(arg) === 'number'))
    return expr.args.flatMap((arg) => needing(arg, [reading], loops));
  return paired('<', left, right, loops);
}

function paired(operator: '<' | '+' | '-', subject: Expr, other: Expr, loops: readonly Loop[]): Found[] {
  const isPair = subject.kind === 'field' && other.kind === 'field';
  return isPair ? [{ subject, loops, check: { kind: 'paired', operator, other, otherName: '' } }] : [];
}

function ofArithmetic(expr: Expr & { kind: 'arithmetic' }, loops: readonly Loop[]): Found[] {
  const { operands, operators } = expr;
  const [operator] = operators;
  const pair =
    operands.length === 2 && (operator === '+' || operator === '-')
      ? paired(operator, operands[0], operands[1], loops)
      : [];
  if (pair.length > 0) return pair;
  return operands.flatMap((operand, i) => {
    const place = Math.max(0, i - 1);
    const partner = operands[i === 0 ? 1 : 0];
    const adds = operators[place] === '+';
    if (takesOnlyNumbers(expr, place) || (adds && typeOf(partner) === 'number'))
      return needing(operand, ['number'], loops);
    if (isTextTime(partner) && i < 2) return needing(operand, adds ? ['duration'] : ['time', 'duration'], loops);
    return needing(operand, ['number', 'time', 'duration'], loops);
  });
}

/** The `x` of `if(test, x)`, which is how an aggregate's `filter` arrives, unless the test looks at `x` itself. */
function filteredValue(expr: Expr): Expr | undefined {
  const isOneBranch = expr.kind === 'case' && expr.branches.length === 1 && typeOf(expr.otherwise) === 'null';
  const isIf = expr.kind === 'call' && expr.name === 'if' && expr.args.length === 2;
  const [test, value] = isOneBranch ? [expr.branches[0].when, expr.branches[0].result] : isIf ? expr.args : [];
  return test && !partsOf(test).some((part) => identityOf(part) === identityOf(value)) ? value : undefined;
}

/** A function that only converts its argument hands the need on to that. */
function needing(subject: Expr, readings: readonly Reading[], loops: readonly Loop[], literal?: Value): Found[] {
  const filtered = filteredValue(subject);
  if (filtered) return needing(filtered, readings, loops, literal);
  const type = typeOf(subject);
  const expectation: Found = { subject, loops, check: { kind: 'readable', readings, literal } };
  if (type === 'number' && !readings.includes('number') && !readings.includes('time')) return [expectation];
  if (subject.kind === 'call') {
    const { name, args } = subject;
    const { readsTime, timeAt = 0, parameters, sources } = entryOf(name);
    if (sources) return [];
    if (name === 'duration') return needing(args[0], ['duration'], loops);
    if (readsTime) return [...needing(args[timeAt], ['time'], loops), ...(type === 'string' ? [expectation] : [])];
    if (parameters[0] === 'number') return needing(args[0], ['number'], loops);
  }
  return type === 'any' || type === 'string' ? [expectation] : [];
}
