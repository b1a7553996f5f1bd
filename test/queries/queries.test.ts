// Runs the queries of each .txt file in this folder down the paths that `pathsFor` gives.
// Blank lines divide a file into blocks:
//
//   input            and then lines of events: the input of the queries that follow
//   source NAME      the same, for `from NAME` and `join NAME`
//   params           and then one object
//   # ...            a remark
//   QUERY            on any number of lines, and then its rows byte for byte, or `no rows`, or `refused: PATTERN`.
//                    In a refused query, « and » may mark the place that the error must point to.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { QueryError } from '../../src/index.js';
import { BYTE_PATHS, indexUse, OBJECT_PATHS, pathsFor } from '../support/paths.js';
import { comparable } from '../support/rows.js';
import { parseRows, ROOT } from '../support/run.js';

const FOLDER = join(ROOT, 'test/queries');
const ANSWER = /^(?=\{|no rows$|refused: )/m;
/** Objects have no text and no line. */
const READS_TEXT = /\b(raw|line)\(/;

function samplesOf(text) {
  const given = { input: '', sources: {}, params: {} };
  return text.split(/\n{2,}/).flatMap((block) => {
    const [head, ...lines] = block.trim().split('\n');
    const body = lines.map((line) => `${line}\n`).join('');
    if (head === 'input') given.input = body;
    else if (head === 'params') given.params = JSON.parse(body);
    else if (head.startsWith('source ')) given.sources[head.slice('source '.length)] = body;
    else if (!head.startsWith('#')) {
      const [query, ...answer] = `${block.trim()}\n`.split(ANSWER);
      const named = Object.entries(given.sources).filter(([name]) =>
        new RegExp(`(from|join|,) ${name}\\b`).test(query),
      );
      return { ...given, sources: Object.fromEntries(named), query: query.trim(), answer: answer.join('') };
    }
    return [];
  });
}

async function expectRefusal({ query: marked, answer, ...sample }) {
  const error = await BYTE_PATHS.closures({ ...sample, query: marked.replace(/[«»]/g, '') }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(QueryError);
  expect(error.message).toMatch(new RegExp(answer.slice('refused: '.length).trim()));
  if (marked.includes('«')) expect(error.span).toEqual({ start: marked.indexOf('«'), end: marked.indexOf('»') - 1 });
}

async function expectRows(sample, index) {
  expect(sample.answer).not.toBe('');
  const expected = sample.answer === 'no rows\n' ? '' : sample.answer;
  for (const [path, outputOf] of pathsFor(index, BYTE_PATHS)) expect(await outputOf(sample), path).toBe(expected);
  if (Object.keys(sample.sources).length > 0 || READS_TEXT.test(sample.query)) return;
  for (const [path, rowsOf] of pathsFor(index, OBJECT_PATHS)) {
    expect(comparable(await rowsOf(sample)), path).toEqual(comparable(parseRows(expected)));
  }
}

indexUse.expectShares({ skipped: 0.05, fromColumns: 0.5, weighted: 0.02, fetched: 0.005 });

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith('.txt')))('%s', (name) => {
  for (const [index, sample] of samplesOf(readFileSync(join(FOLDER, name), 'utf8')).entries()) {
    it(sample.query.replace(/\s+/g, ' '), () =>
      (sample.answer.startsWith('refused: ') ? expectRefusal : expectRows)(sample, index),
    );
  }
});
