import { expect, it } from 'vitest';
import { mql } from '../support/run.js';
import { describeShared } from '../support/shared.js';

const bytesOf = (text, base64) => (base64 === undefined ? Buffer.from(text) : Buffer.from(base64, 'base64'));

describeShared('awkward inputs', 'inputs/cases.ndjson', (cases) => {
  it.each(cases)('$id: $why', ({ args, stdin, stdinBase64, stdout, stdoutBase64, exit, stderrHas = [] }) => {
    const result = mql(args, { input: bytesOf(stdin, stdinBase64) });
    expect(result.bytes.toString('latin1')).toBe(bytesOf(stdout, stdoutBase64).toString('latin1'));
    expect(result.status).toBe(exit);
    for (const text of stderrHas) expect(result.stderr).toContain(text);
  });
});
