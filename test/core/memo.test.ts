import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { memoByInteger, memoByKey } from '../../src/core/memo.js';

describe.each([
  ['memoByKey', memoByKey<number, string>],
  ['memoByInteger', memoByInteger<string>],
])('%s', (_name, memo) => {
  it('never gives the answer for another key', () => {
    const remembered = memo(String);
    const colliding = fc.integer({ min: -9, max: 9 }).map((n) => n * 2 ** 32);
    fc.assert(
      fc.property(fc.oneof(fc.maxSafeInteger(), colliding), (n) => remembered(n) === String(n)),
      { seed: 1, numRuns: 5000 },
    );
  });

  it('stops computing once it has seen a small set of keys a few times', () => {
    const compute = vi.fn((n: number) => String(n));
    const remembered = memo(compute);
    const visitAll = () => Array.from({ length: 500 }, (_, n) => remembered((n * 7) % 500));
    for (let pass = 0; pass < 4; pass++) visitAll();
    compute.mockClear();
    visitAll();
    expect(compute).not.toHaveBeenCalled();
  });
});
