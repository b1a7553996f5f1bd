import { textOf, toJson } from '../../core/json.js';
import { memoByKey } from '../../core/memo.js';
import { toNumber } from '../../core/number.js';
import { isNull, type Value } from '../../core/value.js';
import { ArgumentError, type Constants, type FunctionEntry } from '../signature.js';

/** The text of a string, number or boolean; null for a list, an object or null. */
export function scalarText(value: Value): string | null {
  if (typeof value === 'string') return value;
  return typeof value !== 'object' || value instanceof Date ? textOf(value) : null;
}

/** A function from one text to a text, or to what `returns` says. */
export function ofText(convert: (text: string) => Value, returns: FunctionEntry['returns'] = 'string'): FunctionEntry {
  const bind = () => (value: Value) => {
    const text = scalarText(value);
    return text === null ? null : convert(text);
  };
  return { parameters: ['any'], returns, bind };
}

/** A position or a count: any number, less its fraction. */
export function wholeNumber(value: Value): number | null {
  const number = toNumber(value);
  return number === null ? null : Math.trunc(Number(number));
}

/** Why a setting cannot be used. */
export class Refusal {
  constructor(
    readonly message: string,
    readonly hint: string,
  ) {}
}

/**
 * Reads an argument that configures a function, such as a duration, a zone or a range. A constant is read once and
 * refused if it is bad; a value from the data is read once for each spelling and gives null if it is bad.
 */
export function setting<T>(
  constants: Constants,
  index: number,
  read: (text: string) => T | Refusal,
): (value: Value) => T | null {
  const constant = constants[index];
  if (constant !== undefined) {
    const known = isNull(constant.value) ? null : read(scalarText(constant.value) ?? toJson(constant.value));
    if (known instanceof Refusal) throw new ArgumentError(index, known.message, known.hint);
    return () => known;
  }
  const remembered = memoByKey(read);
  return (value) => {
    const text = scalarText(value);
    const found = text === null ? null : remembered(text);
    return found instanceof Refusal ? null : found;
  };
}
