// Strings that a matching line must hold. They only nominate lines; the condition still decides.

import { spelledNumber } from '../core/number.js';
import type { Value } from '../core/value.js';
import { type AnyOf, demandedTexts } from './demands.js';
import type { Expr } from './expression.js';
import { membership } from './rules.js';

/** Each needle costs a pass over the input. */
export const MAX_NEEDLES = 6;
const MAX_NEEDLE_LENGTH = 64;

// A line spells these with an escape, or may hold other bytes that decode to them.
const SPELT_OTHERWISE = /[\p{Cc}"\\\ufffd\p{Cs}]/u;
// The text of a list or an object is compact JSON, while the line may have spaces around these.
const SPELT_OTHERWISE_OR_SPACED = /[\p{Cc}"\\\ufffd\p{Cs},:[\]{}]/u;
// The text of a number is its shortest form, and that of NaN is null, however the line spells them.
const PART_OF_A_NUMBER = /^[\d.e+-]*$/;

/** Lists of needles: a line that matches holds one from each list. */
export function requiredNeedles(condition: Expr): AnyOf[] {
  return needlesOf(condition).filter((anyOf) => anyOf.length <= MAX_NEEDLES);
}

function needlesOf(condition: Expr): AnyOf[] {
  switch (condition.kind) {
    case 'and':
      return condition.operands.flatMap(needlesOf);
    case 'or': {
      const alternatives = condition.operands.map((operand) => needlesOf(operand).sort(byPromise)[0]);
      return alternatives.every(Boolean) ? [[...new Set(alternatives.flat())]] : [];
    }
    case 'any':
      return needlesOf(condition.body);
    case 'call':
      return isUntransformed(condition.args[0]) ? needlesOfTest(condition) : [];
    default:
      return [];
  }
}

function byPromise(a: AnyOf, b: AnyOf): number {
  return a.length - b.length || b[0].length - a[0].length;
}

function isUntransformed(subject: Expr | undefined): boolean {
  return subject?.kind === 'field' || (subject?.kind === 'origin' && subject.name === 'raw');
}

function needlesOfTest(test: Expr & { kind: 'call' }): AnyOf[] {
  const items = test.args[0].kind === 'field' ? membership(test)?.items : undefined;
  if (items) return allOrNone(items.map(wholeString));
  return demandedTexts(test).flatMap((anyOf) => allOrNone(anyOf.map(partOfText)));
}

function allOrNone(needles: readonly (string | undefined)[]): AnyOf[] {
  const found = needles.filter((needle) => needle !== undefined);
  return found.length > 0 && found.length === needles.length ? [found] : [];
}

/** A string that spells a number also equals that number, in any of its spellings. */
function wholeString(value: Value): string | undefined {
  if (typeof value !== 'string' || spelledNumber(value) !== null) return undefined;
  return isSpeltPlainly(value) && value.length <= MAX_NEEDLE_LENGTH
    ? `"${value}"`
    : longest(value.split(SPELT_OTHERWISE));
}

export function isSpeltPlainly(text: string): boolean {
  return !SPELT_OTHERWISE.test(text);
}

function partOfText(text: string): string | undefined {
  const pieces = text.split(SPELT_OTHERWISE_OR_SPACED);
  return longest(pieces.filter((piece) => !PART_OF_A_NUMBER.test(piece) && !'null'.includes(piece)));
}

function longest(pieces: readonly string[]): string | undefined {
  const piece = pieces.reduce((best, next) => (next.length > best.length ? next : best), '');
  return piece === '' ? undefined : [...piece].slice(0, MAX_NEEDLE_LENGTH).join('');
}
