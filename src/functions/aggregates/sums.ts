// What comes of the sums that the kernel keeps. Each sum of fractions is two doubles, the second for what rounding lost.
import { finiteOrNull, type Numeric, narrowed } from '../../core/number.js';

export interface Sum {
  readonly count: number;
  readonly whole: Numeric;
  readonly fraction: number;
  readonly lost: number;
}

class Compensated {
  constructor(
    private sum = 0,
    private lost = 0,
  ) {}

  add(x: number): this {
    const before = this.sum;
    this.sum += x;
    const taken = this.sum - before;
    this.lost += before - (this.sum - taken) + (x - taken);
    return this;
  }

  /** Adds a * b, with the part that rounding would lose (Dekker's product). */
  addProduct(a: number, b: number): this {
    const [aHigh, bHigh] = [highHalf(a), highHalf(b)];
    this.add(a * b);
    this.lost += aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
    return this;
  }

  get total(): number {
    return this.sum + this.lost;
  }
}

function highHalf(x: number): number {
  const spread = x * 134217729;
  return spread - (spread - x);
}

export function totalOf({ whole, fraction, lost }: Sum): Numeric | null {
  if (fraction === 0 && lost === 0) return whole;
  return finiteOrNull(new Compensated(fraction, lost).add(Number(whole)).total);
}

export function averageOf(sum: Sum): Numeric | null {
  const { count } = sum;
  const total = totalOf(sum);
  if (count === 0 || total === null) return null;
  return typeof total === 'bigint' && total % BigInt(count) === 0n
    ? narrowed(total / BigInt(count))
    : finiteOrNull(Number(total) / count);
}

// Moments are a count, and then the sums of x, of its squares, and perhaps of y, of its squares, and of the products.
const [X, XX, Y, YY, XY] = [1, 3, 5, 7, 9];

/** Below this share of the sum of squares, a spread is rounding error. */
const NOISE = 1e-28;

/** n Σab - Σa Σb, at twice a double's precision. */
function scatter(moments: readonly number[], a: number, b: number, products: number): number {
  const [count] = moments;
  const { total } = new Compensated()
    .addProduct(count, moments[products])
    .addProduct(-moments[a], moments[b])
    .addProduct(count, moments[products + 1])
    .addProduct(-moments[a], moments[b + 1])
    .addProduct(-moments[a + 1], moments[b])
    .addProduct(-moments[a + 1], moments[b + 1]);
  return a === b && total <= NOISE * count * moments[products] && Number.isFinite(total) ? 0 : total;
}

export function sampleDeviationOf(moments: readonly number[]): number | null {
  const [count] = moments;
  return count < 2 ? null : finiteOrNull(Math.sqrt(scatter(moments, X, X, XX) / (count * (count - 1))));
}

export function correlationOf(moments: readonly number[]): number | null {
  const spreads = Math.sqrt(scatter(moments, X, X, XX)) * Math.sqrt(scatter(moments, Y, Y, YY));
  return spreads > 0 ? finiteOrNull(Math.max(-1, Math.min(scatter(moments, X, Y, XY) / spreads, 1))) : null;
}
