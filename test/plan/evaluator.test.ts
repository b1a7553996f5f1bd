import { expect, it } from 'vitest';
import { QueryError } from '../../src/core/errors.js';
import { evaluate } from '../support/evaluate.js';
import { comparable } from '../support/rows.js';
import { describeShared } from '../support/shared.js';

// The language sorts strings that spell numbers by value, which Mantis does not.
const DIFFERENT = ['order-by-13'];

describeShared("the plain evaluator, on Mantis's answers", 'conformance/cases.ndjson', (cases) => {
  it.each(cases.filter(({ id }) => !DIFFERENT.includes(id)))('$id holds with and without rules', (sample) => {
    const { query, input = '', sources, output, ordered, mayRefuse } = sample;
    for (const rewrite of [false, true]) {
      try {
        expect(comparable(evaluate(query, input, { sources, rewrite }), ordered), query).toEqual(
          comparable(output, ordered),
        );
      } catch (error) {
        if (!(mayRefuse && error instanceof QueryError)) throw error;
      }
    }
  });
});
