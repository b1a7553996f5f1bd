// What to write instead, for a value that is not what the query took it for.

import { toNumber } from '../core/number.js';
import { namedSeverity } from '../core/severity.js';
import { isList, isObject, type Value } from '../core/value.js';
import { kindOfLiteral } from '../functions/kinds.js';
import type { ComparedAs } from '../functions/orderings.js';
import { constant } from '../plan/expression.js';
import { exprText } from '../plan/print.js';

function literalText(literal: Value): string {
  return exprText(constant(literal));
}

const SEPARATED =
  /^ *-?(?:\d+,\d+|\d{1,3}(?:[., '’\u00a0\u2009\u202f]\d{2,3})*[., '’\u00a0\u2009\u202f]\d{3}(?:[.,]\d+)?) *$/;

const ACCOUNTING_MINUS = /^(?:\(\d[\d., ]*\)|\d[\d., ]*-|−\d[\d., ]*)$/;

/** Whether it is a number as only a spreadsheet writes it, such as `1,024`, `1.200,50` or `(7)`. */
export function isFormattedNumber(value: Value): boolean {
  return typeof value === 'string' && (SEPARATED.test(value) || ACCOUNTING_MINUS.test(value));
}

function forNumber(name: string, value: Value, isTested: boolean): string {
  if (typeof value === 'string' && ACCOUNTING_MINUS.test(value))
    return 'save negative numbers with a plain minus sign in front, as in -7';
  // Taking out the first run of digits would turn "1,024" or "$1,024" into 1.
  if (
    isFormattedNumber(value) ||
    (typeof value === 'string' && /^\D*\d[\d.]*[, '’\u00a0\u2009\u202f]\d[\d., ]*\D*$/.test(value))
  )
    return `with a decimal point, write number(regexp_replace(${name}, /[^-\\d.]/, '')); with a decimal comma, number(replace(regexp_replace(${name}, /[^-\\d,]/, ''), ',', '.'))`;
  switch (kindOfLiteral(value)) {
    case 'duration':
      return `duration(${name}) gives milliseconds${isTested ? ", or compare with a duration such as '500ms'" : ''}`;
    case 'time':
      return isTested
        ? `compare with a time such as '2027-03-08 10:00', or with timestamp(EPOCH); epoch_ms(${name}) gives a number`
        : `epoch_ms(${name}) gives a number, and ${name} + '5m' a later time`;
    case 'severity':
      return "compare with a name, as in severity() >= 'warn'";
    default:
      if (/^0\d+$/.test(String(value)))
        return `drop its leading zeros with number(regexp_extract(${name}, /[1-9].*|0$/))`;
      return typeof value === 'boolean'
        ? `count_if(${name}) counts where it is true, and if(${name}, 1, 0) gives a number`
        : `take the number out with number(regexp_extract(${name}, /[\\d.]+/))`;
  }
}

export function readingAdvice(name: string, reading: ComparedAs, value: Value, literal: Value): string {
  if (isList(value)) return `${name}[*] stands for its elements, and length(${name}) counts them`;
  if (isObject(value)) return 'name a field inside it';
  switch (reading) {
    case 'number':
      return forNumber(name, value, literal !== undefined);
    case 'time':
      return `give the format with parse_time(${name}, PATTERN), where a pattern is written like 'dd/MM/yyyy HH:mm'`;
    case 'duration':
      return toNumber(value) === null
        ? "a duration is written like '62ms' or '1m10s'"
        : `a bare number has no unit, so use ${name} as a number, in the unit that it has`;
    case 'severity':
      return "severity() knows each logger's levels, as in severity() >= 'warn'";
    case 'address':
      return `take the address out with regexp_extract(${name}, /\\d+(?:\\.\\d+){3}/)`;
    case 'text':
      return kindOfLiteral(value) === 'time'
        ? `write a whole time, as in '2027-03-08 18:59', or compare format_time(${name}, 'HH:mm')`
        : `compare with a number, or write string(${name}) to compare text`;
  }
}

export function pairAdvice(operator: string, value: Value): string {
  if (operator === '+' && kindOfLiteral(value) === 'time') return "a time moves by a duration, such as '5m'";
  const text = operator === '+' ? ', and concat(a, b) joins text' : '';
  return `convert them with number(x), duration(x) or parse_time(x, PATTERN)${text}`;
}

/** Advice for an `==` whose sides have types that can never be equal. */
export function equalityAdvice(name: string, value: Value, literal: Value): string {
  const text = literalText(literal);
  if (isList(value)) return `to look in a list, write ${text} in ${name}`;
  if (isObject(value))
    return `name a field inside it, or search its text with ${name} ==+ ${literalText(String(literal))}`;
  if (typeof value === 'boolean')
    return `write ${name} == ${literal === 0 || /^f/i.test(String(literal)) ? 'false' : 'true'}, without quotes`;
  if (typeof literal === 'boolean' && typeof value === 'string') return `write ${name} == '${literal}', in quotes`;
  if (typeof literal === 'string' && namedSeverity(literal) !== null) return `write severity() == ${text}`;
  if (kindOfLiteral(value) === 'severity') return "write the level's name, as in severity() == 'error'";
  return typeof value === 'string' ? `to look in its text, write ${name} ==+ '${literal}'` : 'compare it with a number';
}
