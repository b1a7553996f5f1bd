// What a query takes for granted about its input. A run watches for each of these, whatever its filter lets through.

import { AGGREGATES } from '../../functions/aggregates/signatures.js';
import { entryOf } from '../../functions/table.js';
import { type Expr, type Field, identityOf, isEventField, isStateful, type Loop, partsOf } from '../expression.js';
import { membership } from '../lower/rules.js';
import { searchedTexts } from '../prefilter/demands.js';
import { exprText } from '../print.js';
import { CHOICES, type Need, needing, needsWithin } from './needs.js';

export interface Expectation extends Need {
  /** The subject as the user would write it. */
  readonly name: string;
  /** It cannot fail the run. */
  readonly onlyWarns?: boolean;
}

/** The expressions that read one kind of row. */
export interface Uses {
  readonly named?: readonly Field[];
  readonly sought?: readonly Field[];
  readonly conditions?: readonly Expr[];
  readonly values?: readonly Expr[];
  /** The `on` of windows. */
  readonly times?: readonly Expr[];
  readonly aggregations?: readonly { aggregate: string; args: readonly Expr[]; loops: readonly Loop[] }[];
  readonly orderKeys?: readonly Expr[];
}

const WANTS_TEXT = /^(?:==|contains$|starts_with$|ends_with$)/;
const MOST_CASE_CHECKS = 16;

/** `nameOf` must know the names of columns, if the expressions have any. */
export function expectationsOf(
  uses: Uses,
  nameOf: (expr: Expr) => string = exprText,
  isWanted: (need: Need) => boolean = () => true,
): Expectation[] {
  const { named = [], sought = [], conditions = [], values = [], times = [], aggregations = [], orderKeys = [] } = uses;
  const found: Need[] = [
    ...presences(named, conditions),
    ...sought.map((subject): Need => ({ subject, loops: [], check: { kind: 'present', inAnySource: true } })),
    ...[...conditions, ...values, ...times, ...orderKeys].flatMap((expr) => needsWithin(expr, [])),
    ...times.flatMap((expr) => needing(expr, ['time'], [])),
    ...aggregations.flatMap(({ aggregate, args, loops }) => [
      ...args.flatMap((arg) => needsWithin(arg, loops)),
      ...args.flatMap((arg, i) =>
        AGGREGATES.get(aggregate)?.parameters[i] === 'number' ? needing(arg, ['number'], loops) : [],
      ),
    ]),
    ...conditions.flatMap((condition) => spellings(condition, false)).slice(0, MOST_CASE_CHECKS),
    ...conditions.flatMap((condition) => partsOf(condition)).flatMap(searchedAlternatives),
    ...orderKeys.flatMap((subject): Need[] =>
      subject.kind === 'field' ? [{ subject, loops: [], check: { kind: 'one order' } }] : [],
    ),
  ];
  const expectations = found
    .filter(isWanted)
    .filter(isWatchable)
    .map(({ subject, loops, check }) => ({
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
export function fieldsOfExpectation({ subject, loops, check }: Need): Field[] {
  const exprs = [...loops.map((loop) => loop.over), subject, ...(check.kind === 'paired' ? [check.other] : [])];
  return exprs.flatMap((expr) => partsOf(expr)).filter((part) => part.kind === 'field');
}

/**
 * Whether all the input is watched, so that a query none of whose values could be read can be said to have failed.
 * A subject that picks among its inputs may be null for ever, and is watched only at the start.
 */
export function isDecisive({ subject, check, onlyWarns }: Expectation): boolean {
  if (onlyWarns) return false;
  const picks = (part: Expr) =>
    part.kind === 'case' ||
    part.kind === 'origin' ||
    (part.kind === 'call' && (CHOICES.includes(part.name) || entryOf(part.name).parameters.includes('pattern')));
  const parts = partsOf(subject);
  const isOfOneField = new Set(parts.filter((part) => part.kind === 'field').map(identityOf)).size === 1;
  return (check.kind === 'readable' || check.kind === 'paired') && isOfOneField && !parts.some(picks);
}

function isWatchable(found: Need): boolean {
  const exprs = [found.subject, ...found.loops.map((loop) => loop.over)];
  return fieldsOfExpectation(found).length > 0 && !exprs.some((expr) => partsOf(expr).some(isStateful));
}

function writtenName(subject: Expr, loops: readonly Loop[], nameOf: (expr: Expr) => string): string {
  return loops.reduceRight(
    (name, { over, variable }) => name.replace(new RegExp(`\\$${variable}(?!\\d)`, 'g'), () => `${nameOf(over)}[*]`),
    nameOf(subject),
  );
}

/** A field's place in a condition says what may have been meant by it. */
function presences(named: readonly Field[], conditions: readonly Expr[]): Need[] {
  const present = (subject: Expr | undefined, standsAs?: 'text' | 'condition'): Need[] =>
    subject && (standsAs === undefined || (isEventField(subject) && subject.path.length > 0))
      ? [{ subject, loops: [], check: { kind: 'present', standsAs } }]
      : [];
  const calls = conditions.flatMap((condition) => partsOf(condition)).filter((part) => part.kind === 'call');
  return [
    ...calls.flatMap(({ name, args }) =>
      WANTS_TEXT.test(name) && args[0].kind !== 'constant' ? present(args[1], 'text') : [],
    ),
    ...conditions.flatMap((test) =>
      test.kind === 'call' && test.name === 'truthy' ? present(test.args[0], 'condition') : [],
    ),
    ...named.flatMap((field) => present(field)),
  ];
}

function spellings(condition: Expr, isDenied: boolean): Need[] {
  if (condition.kind === 'not') return spellings(condition.operand, !isDenied);
  if (condition.kind === 'and' || condition.kind === 'or')
    return condition.operands.flatMap((operand) => spellings(operand, isDenied));
  const test = membership(condition);
  const texts = test?.items.filter((item) => typeof item === 'string').slice(0, MOST_CASE_CHECKS) ?? [];
  return test?.subject.kind === 'field' && texts.length > 0
    ? [{ subject: test.subject, loops: [], check: { kind: 'same case', texts, isDenied } }]
    : [];
}

/** In `a == 'x' or 'y'` the second string is a search, which is a slip if `a` is ever `y`. */
function searchedAlternatives(part: Expr): Need[] {
  if (part.kind !== 'or') return [];
  const texts = searchedTexts(part);
  const subject = part.operands.map(membership).find(Boolean)?.subject;
  return subject && isEventField(subject) && texts.length > 0
    ? [{ subject, loops: [], check: { kind: 'none of', texts, standsAs: 'search' } }]
    : [];
}
