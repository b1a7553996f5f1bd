import fc from 'fast-check';
import { expect, it } from 'vitest';
import { QueryError, RunError } from '../../src/core/errors.js';
import { parseJson } from '../../src/core/json.js';
import { evaluate } from '../support/evaluate.js';
import { BYTE_PATHS, INDEX_PATH, indexUse } from '../support/paths.js';
import { lineStage, nested, pipelineInput, stage } from '../support/pipelines.js';
import { comparable } from '../support/rows.js';
import { asFile, TINY } from '../support/run.js';
import { expectSameAsAlone, runSet } from '../support/sets.js';
import { fuzzOver, TIMEOUT } from './dice.js';

const [INPUT, OTHER] = [pipelineInput(50, 1), pipelineInput(20, 2)];
const UNANSWERED = 'the question was not answered';
const options = { timeout: TIMEOUT };

indexUse.expectShares({ skipped: 0.2, fromColumns: 0.5, fetched: 0.4 });

const stagesOf = (minLength) => fc.array(stage, { minLength, maxLength: 3 });
const sourcesOf = (query) => (/\bother\b/.test(query) ? { other: OTHER } : {});

/** A query may read nothing but values of the wrong kind, which is a verdict that every path must share. */
function outputOf(query, input = INPUT, path = 'generated code') {
  return BYTE_PATHS[path]({ query, input, sources: sourcesOf(query) }).catch((cause) => {
    if (cause instanceof RunError && /could not be (read|compared|added|subtracted)/.test(cause.message))
      return UNANSWERED;
    // In a subquery, a column that an earlier stage has dropped is the outer row's, which may be refused.
    fc.pre(!(cause instanceof QueryError && /cannot be compared|cannot read the row around it/.test(cause.message)));
    throw new Error(`${path}: ${query}`, { cause });
  });
}

/** Runs `check` on each list of stages. It gives the output that it compared, which must often have rows. */
async function holdsFor(stages, runs, check) {
  let [cases, withRows] = [0, 0];
  await fuzzOver(stages, runs, 1 / 5, async (drawn) => {
    if ((await check(drawn)).includes('\n')) withRows++;
    cases++;
  });
  expect(withRows).toBeGreaterThan(cases / 2);
}

it('a query gives the rows of the plain evaluator', options, () =>
  holdsFor(stagesOf(1), 150, async (stages) => {
    const query = nested(stages);
    const output = await outputOf(query);
    if (output === UNANSWERED) return output;
    const rows = output
      .split('\n')
      .filter(Boolean)
      .map((line) => parseJson(line));
    expect(comparable(rows), query).toEqual(
      comparable(evaluate(query, INPUT, { sources: sourcesOf(query), rewrite: false })),
    );
    return output;
  }),
);

it('back ends, rewrites, cuts, threads and spills change no byte', options, () =>
  holdsFor(stagesOf(1), 50, async (stages) => {
    const query = nested(stages);
    const output = await outputOf(query);
    for (const path of Object.keys(BYTE_PATHS))
      expect(await outputOf(query, INPUT, path), `${path}: ${query}`).toBe(output);
    return output;
  }),
);

it('an index changes no byte', options, () =>
  holdsFor(stagesOf(1), 800, async (stages) => {
    const query = nested(stages);
    const output = await outputOf(query);
    expect(await outputOf(query, INPUT, INDEX_PATH), query).toBe(output);
    return output;
  }),
);

it('each query of a set writes what it writes alone', options, () => {
  const query = fc.array(lineStage, { minLength: 1, maxLength: 2 }).map(nested);
  const settings = fc.constantFrom({}, { tuning: TINY, codegen: false }, { tuning: TINY, threads: 3 });
  const file = asFile(INPUT);
  return holdsFor(
    fc.tuple(fc.array(query, { minLength: 2, maxLength: 5 }), settings),
    20,
    async ([queries, chosen]) => {
      for (const member of queries) fc.pre((await outputOf(member)) !== UNANSWERED);
      const output = await runSet(queries, file, chosen);
      await expectSameAsAlone(queries, file, output);
      return output;
    },
  );
});
