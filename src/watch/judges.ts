import { toNumber } from '../core/number.js';
import { RANK_NUMBER, RANK_TIME } from '../core/ranks.js';
import { isBlank, isNull, type Value } from '../core/value.js';
import { ARITHMETIC } from '../functions/arithmetic.js';
import { order, rankOf } from '../functions/compare.js';
import { KINDS } from '../functions/kinds.js';
import { compareWithNumber, compareWithText, type Reading } from '../functions/orderings.js';
import type { Check } from '../plan/expect/needs.js';

/** Whether a value is as expected; undefined if it says nothing either way. */
export type Judge = (value: Value, other?: Value) => boolean | undefined;

function isAbsent(value: Value): boolean {
  return isNull(value) || isBlank(value);
}

function canRead(reading: Reading, value: Value, literal: Value): boolean {
  if (reading === 'number') return !Number.isNaN(compareWithNumber(value, toNumber(literal) === null ? 0 : literal));
  if (reading !== 'text') return !Number.isNaN(KINDS[reading].place(value));
  return !Number.isNaN(compareWithText(value, typeof literal === 'string' ? literal : ''));
}

function couldEqual(value: Value, literal: Value): boolean {
  return typeof value === typeof literal || (toNumber(value) !== null && toNumber(literal) !== null);
}

export function judgeOf(check: Check): Judge {
  switch (check.kind) {
    case 'present':
      return (value) => value !== undefined;
    case 'found':
      return (value) => !isNull(value);
    case 'readable':
      return (value) =>
        isAbsent(value) ? undefined : check.readings.some((reading) => canRead(reading, value, check.literal));
    case 'paired': {
      const { operator } = check;
      return (value, other) => {
        if (isAbsent(value) || isAbsent(other)) return undefined;
        return operator === '<' ? !Number.isNaN(order(value, other)) : ARITHMETIC[operator](value, other) !== null;
      };
    }
    case 'same type':
      return (value) =>
        check.literals.some((literal) => couldEqual(value, literal)) || (isAbsent(value) ? undefined : false);
    case 'same case': {
      const folded = check.texts.map((text) => text.toLowerCase());
      return (value) =>
        typeof value === 'string' && folded.includes(value.toLowerCase()) ? check.texts.includes(value) : undefined;
    }
    case 'none of':
      return (value) => (typeof value === 'string' && check.texts.includes(value) ? false : undefined);
    // A hint is due if this is both met and missed.
    case 'one order':
      return (value) => {
        const rank = rankOf(value);
        return rank === RANK_NUMBER || rank === RANK_TIME ? rank === RANK_NUMBER : undefined;
      };
  }
}
