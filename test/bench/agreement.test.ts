import { expect, it } from 'vitest';
import { outputsAgree } from '../../bench/agreement.js';
import { scratchFile } from '../support/run.js';

const agree = (ours, theirs, benchmark) =>
  outputsAgree(scratchFile(`${ours.join('\n')}\n`), { path: scratchFile(`${theirs.join('\n')}\n`) }, benchmark);

// More than is read at once.
const ROWS = Array.from({ length: 150_000 }, (_, id) => `{"id":${id},"mean":0.3,"name":"a"}`);
const LAST = ROWS.length - 1;

it.each([
  ['another spelling', ROWS.with(7, '{"name":"\\u0061","id":7.0,"mean":0.30000000000000004,"none":null}'), true, true],
  ['another order', ROWS.toReversed(), false, true],
  ['a row less', ROWS.slice(0, -1), false, false],
  ['a row twice', [...ROWS, ROWS[0]], false, false],
  ['another text', ROWS.with(LAST, `{"id":${LAST},"mean":0.3,"name":"b"}`), false, false],
  ['another fraction', ROWS.with(7, '{"id":7,"mean":0.3001,"name":"a"}'), false, false],
])('the benchmark judges an output with %s', (_, rows, inOrder, inAnyOrder) => {
  expect(agree(rows, ROWS, {})).toBe(inOrder);
  expect(agree(rows, ROWS, { anyOrder: true })).toBe(inAnyOrder);
});
