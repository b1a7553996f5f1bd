import { finiteOrNull, isExactInteger, type Numeric, narrowed, toNumber } from '../core/number.js';
import { Instant, readTextTime } from '../core/time.js';
import type { Value } from '../core/value.js';
import type { ArithmeticOperator } from '../syntax/tree.js';

type Operation = (a: Value, b: Value) => Value;

const later = new Instant();
const earlier = new Instant();
/** What `earlier` was read from, which is often a constant. */
let earlierText: string | undefined;

function operation(
  onDoubles: (a: number, b: number) => number,
  onIntegers: (a: bigint, b: bigint) => bigint | undefined,
): Operation {
  return (left, right) => {
    const a = toNumber(left);
    const b = toNumber(right);
    if (a === null || b === null) return null;
    if (typeof a === 'number' && typeof b === 'number') {
      const result = onDoubles(a, b);
      if (Math.abs(result) <= Number.MAX_SAFE_INTEGER) return result;
    }
    const exact = isExactInteger(a) && isExactInteger(b) ? onIntegers(BigInt(a), BigInt(b)) : undefined;
    return exact === undefined ? finiteOrNull(onDoubles(Number(a), Number(b))) : narrowed(exact);
  };
}

function millisecondsBetween(a: Value, b: Value): Numeric | null {
  if (typeof a !== 'string' || typeof b !== 'string') return null;
  if (b !== earlierText) earlierText = readTextTime(b, earlier) ? b : undefined;
  if (earlierText === undefined || !readTextTime(a, later)) return null;
  const whole = later.ms - earlier.ms;
  return later.nanos === earlier.nanos ? whole : (whole * 1e6 + (later.nanos - earlier.nanos)) / 1e6;
}

const subtract = operation(
  (a, b) => a - b,
  (a, b) => a - b,
);

export const ARITHMETIC: Readonly<Record<ArithmeticOperator, Operation>> = {
  '+': operation(
    (a, b) => a + b,
    (a, b) => a + b,
  ),
  '-': (a, b) => millisecondsBetween(a, b) ?? subtract(a, b),
  '*': operation(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  '/': operation(
    (a, b) => a / b,
    (a, b) => (b !== 0n && a % b === 0n ? a / b : undefined),
  ),
  '%': operation(
    (a, b) => a % b,
    (a, b) => (b === 0n ? undefined : a % b),
  ),
};
