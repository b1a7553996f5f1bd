import { canonicalJson } from '../core/json.js';
import { toNumber } from '../core/number.js';
import { detached, type Value } from '../core/value.js';
import type { FunctionEntry, Implementation } from './signature.js';

function lag(): Implementation {
  let last: Value = null;
  return (value) => {
    const previous = last;
    last = value ?? null;
    return previous;
  };
}

function lagByKey(): Implementation {
  const byText = new Map<string, { last: Value }>();
  const byOther = new Map<string, { last: Value }>();
  return (value, key) => {
    const cells = typeof key === 'string' ? byText : byOther;
    const name = typeof key === 'string' ? key : canonicalJson(key);
    let cell = cells.get(name);
    if (!cell) {
      cell = { last: null };
      cells.set(detached(name), cell);
    }
    const previous = cell.last;
    cell.last = detached(value ?? null);
    return previous;
  };
}

function anomaly(): Implementation {
  let estimate: number | undefined;
  return (value, alpha, beta) => {
    const number = toNumber(value);
    if (number === null) return false;
    const x = Number(number);
    estimate = estimate === undefined ? x : estimate + (estimate < x ? Number(alpha) : -Number(alpha));
    return Number(beta) * estimate < x;
  };
}

/** Functions that remember earlier events. Each must be called exactly once an event, in input order. */
export const STATEFUL: ReadonlyMap<string, FunctionEntry> = new Map<string, FunctionEntry>([
  [
    'lag',
    {
      parameters: ['whole', 'whole'],
      required: 1,
      returns: 'any',
      volatile: true,
      bind: (constants) => (constants.length > 1 ? lagByKey() : lag()),
    },
  ],
  ['anomaly mad', { parameters: ['whole', 'number', 'number'], returns: 'boolean', volatile: true, bind: anomaly }],
]);
