import { isExactInteger, type Numeric, narrowed, toNumber } from '../../core/number.js';
import { isNull, type Value } from '../../core/value.js';
import { ARITHMETIC } from '../arithmetic.js';
import { compareValues } from '../compare.js';
import type { FunctionEntry, Implementation } from '../signature.js';
import { wholeNumber } from './arguments.js';
import { roundDecimal } from './rounding.js';

/** Math.pow may be off in its last place, which below this is far less than one. */
const SURELY_EXACT_POWER = 2 ** 48;

export const NUMBER_FUNCTIONS = {
  abs: ofOneNumber((value) => {
    const number = toNumber(value);
    return number === null ? null : jsonNumber(number < 0 ? -number : number);
  }),
  floor: ofOneNumber((value) => {
    const number = toNumber(value);
    return typeof number === 'number' ? jsonNumber(Math.floor(number)) : number;
  }),
  ceil: ofOneNumber((value) => {
    const number = toNumber(value);
    return typeof number === 'number' ? jsonNumber(Math.ceil(number)) : number;
  }),
  sqrt: ofOneNumber((value) => jsonNumber(Math.sqrt(toDouble(value)))),
  ln: ofOneNumber((value) => jsonNumber(Math.log(toDouble(value)))),
  log10: ofOneNumber((value) => jsonNumber(Math.log10(toDouble(value)))),
  pow: { parameters: ['number', 'number'], returns: 'number', bind: () => pow },
  mod: {
    parameters: ['number', 'number'],
    returns: 'number',
    bind: () => (a, b) => jsonNumber(toNumber(ARITHMETIC['%'](a, b))),
  },
  round: {
    parameters: ['number', 'number'],
    required: 1,
    returns: 'number',
    bind: (constants) => (constants.length > 1 ? round : (value) => round(value, 0)),
  },
  least: { parameters: ['any'], variadic: true, returns: 'any', bind: () => extreme(-1) },
  greatest: { parameters: ['any'], variadic: true, returns: 'any', bind: () => extreme(1) },
} satisfies Record<string, FunctionEntry>;

function ofOneNumber(implementation: Implementation): FunctionEntry {
  return { parameters: ['number'], returns: 'number', bind: () => implementation };
}

/** Keeps NaN, the infinities and -0 out of results. */
export function jsonNumber(number: Numeric | null): Numeric | null {
  if (typeof number !== 'number') return number;
  return Number.isFinite(number) ? number + 0 : null;
}

function toDouble(value: Value): number {
  return Number(toNumber(value) ?? Number.NaN);
}

function pow(baseValue: Value, exponentValue: Value): Value {
  const base = toNumber(baseValue);
  const exponent = toNumber(exponentValue);
  if (base === null || exponent === null) return null;
  if (!isExactInteger(base) || !Number.isSafeInteger(exponent)) return jsonNumber(Number(base) ** Number(exponent));
  const power = integerPower(base, Math.abs(Number(exponent)));
  if (exponent >= 0) return jsonNumber(power);
  return jsonNumber(Number.isFinite(Number(power)) ? 1 / Number(power) : Number(base) ** Number(exponent));
}

/** Exact as far as a double's range reaches, which bounds the work. */
function integerPower(base: Numeric, exponent: number): Numeric {
  const estimate = Number(base) ** exponent;
  if (Math.abs(estimate) < SURELY_EXACT_POWER || !Number.isFinite(estimate)) return Math.round(estimate);
  return narrowed(BigInt(base) ** BigInt(exponent));
}

function round(value: Value, digitsValue: Value): Value {
  const number = jsonNumber(toNumber(value));
  const digits = wholeNumber(digitsValue);
  return number === null || digits === null ? null : jsonNumber(roundDecimal(number, digits));
}

function extreme(direction: 1 | -1): Implementation {
  return (...values) => {
    let best: Value = null;
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (!isNull(value) && (best === null || compareValues(value, best) * direction > 0)) best = value;
    }
    const number = toNumber(best);
    return number === null ? best : jsonNumber(number);
  };
}
