import { expect } from 'vitest';
import type { Value } from '../../src/core/value.js';
import { FUNCTIONS } from '../../src/functions/scalar/index.js';
import { ArgumentError, type Constants, type Implementation } from '../../src/functions/signature.js';

export const NOW = Date.parse('2027-01-03T10:00:00Z');

export function bind(name: string, constants: Constants): Implementation {
  const entry = FUNCTIONS.get(name);
  if (!entry) throw new Error(`no function ${name}`);
  return entry.bind(constants, { now: () => NOW });
}

/** A function of its first argument, with the others constant. */
export function withConstants(name: string, ...rest: Value[]): (value: Value) => Value {
  const implementation = bind(name, [undefined, ...rest.map((value) => ({ value }))]);
  return (value) => implementation(value, ...rest);
}

/** Calls a function with arguments that come from the data. A pattern is always a constant. */
export function callOnData(name: string, ...args: Value[]): Value {
  const parameters = FUNCTIONS.get(name)?.parameters ?? [];
  return bind(
    name,
    args.map((value, index) => (parameters[index] === 'pattern' ? { value } : undefined)),
  )(...args);
}

/** Calls a function on constants and on data, which must agree. */
export function call(name: string, ...args: Value[]): Value {
  const result = bind(
    name,
    args.map((value) => ({ value })),
  )(...args);
  expect(callOnData(name, ...args)).toEqual(result);
  return result;
}

export function refusal(name: string, ...args: Value[]): ArgumentError {
  try {
    bind(
      name,
      args.map((value) => ({ value })),
    );
  } catch (error) {
    if (error instanceof ArgumentError) return error;
    throw error;
  }
  throw new Error(`${name} accepted its arguments`);
}
