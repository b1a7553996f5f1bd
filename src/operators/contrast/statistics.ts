// Measures of a two-by-two table: `part` of the `all` events on each side have some trait.

import type { Sides } from './counts.js';

const xLogX = (x: number) => (x > 0 ? x * Math.log(x) : 0);
const entropy = (some: number, all: number) => xLogX(all) - xLogX(some) - xLogX(all - some);

/**
 * How much the trait tells of the side: the logarithm of the likelihood ratio, which is half the G statistic. It is 0
 * unless the trait is commoner among the matching events.
 */
export function strengthOf(matching: number, others: number, all: Readonly<Sides>): number {
  if (matching * all[1] <= others * all[0]) return 0;
  return entropy(matching + others, all[0] + all[1]) - entropy(matching, all[0]) - entropy(others, all[1]);
}

/** Stirling's series, which from 16 on is good to ten digits. */
function logFactorial(n: number): number {
  if (n < 16) return n < 2 ? 0 : Math.log(n) + logFactorial(n - 1);
  return xLogX(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n) - 1 / (360 * n ** 3);
}

const logChoose = (n: number, k: number) => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** Fisher's exact test, one-sided: the chance that so many or more of the events with the trait are matches. */
export function chanceOf([matching, others]: Readonly<Sides>, all: Readonly<Sides>): number {
  if (matching * all[1] <= others * all[0]) return 1;
  const first = logChoose(all[0], matching) + logChoose(all[1], others) - logChoose(all[0] + all[1], matching + others);
  let sum = 0;
  for (let a = matching, b = others, term = 1; term > sum * 1e-12; a++, b--) {
    sum += term;
    term *= ((all[0] - a) * b) / ((a + 1) * (all[1] - b + 1));
  }
  return Math.exp(first) * sum;
}
