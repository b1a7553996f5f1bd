import { describe, expect, it } from 'vitest';
import { compile, QuerySet, queryBytes, queryEvents } from '../../src/index.js';

const [EARLY, LATE] = ['2027-03-08T10:00:00.000Z', '2027-03-08T10:00:01.500Z'];
const [early, late] = [new Date(EARLY), new Date(LATE)];
const event = { ts: early, done: late, request: { at: early }, times: [early, late], never: new Date(Number.NaN) };
const params = { early, late, both: [early, late] };

describe.each([true, false])('a Date is a time, with codegen %s', (codegen) => {
  it.each([
    ['ts < done', true],
    ['ts > done', false],
    ['ts == request.at', true],
    [`ts == '${EARLY}'`, true],
    [`ts != '${EARLY}'`, false],
    ["ts >= '2027-03-08 10:00'", true],
    ["request.at < '2027-03-08'", false],
    ['ts == :early', true],
    ['ts == :late', false],
    ['ts in :both', true],
    ['done between :early and :late', true],
    ['times[*] > :early', true],
    ['done - ts == 1500', true],
    ["format_time(done, 'HH:mm:ss') == '10:00:01'", true],
    ['ts', true],
    ['never is null', true],
    ['never < :late', false],
  ])('in %s', async (test, holds) => {
    const options = { params, codegen };
    expect(compile(test, options).matches(event)).toBe(holds);
    expect(new QuerySet(options).add('q', test).match(event)).toEqual(holds ? ['q'] : []);
    const counted = queryEvents(`select count_if(${test}) as n`, [event], options);
    expect(await counted.toArray()).toEqual([{ n: Number(holds) }]);
  });

  it('in a parameter that bytes are compared with', async () => {
    const lines = `{"ts":${early.getTime()}}\n{"ts":"2027-03-08T11:00:02+01:00"}\n`;
    const rows = await queryBytes('ts > :late', lines, { params, codegen }).toArray();
    expect(rows).toEqual([{ ts: '2027-03-08T11:00:02+01:00' }]);
  });

  it('in an aggregate', async () => {
    const rows = await queryEvents('select max(ts) as last', [{ ts: late }, { ts: early }], { codegen }).toArray();
    expect(rows).toEqual([{ last: LATE }]);
  });
});
