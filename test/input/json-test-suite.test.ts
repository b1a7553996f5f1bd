import { expect, it } from 'vitest';
import { readLine } from '../../src/scan/general-reader.js';
import { mql, run } from '../support/run.js';
import { describeShared } from '../support/shared.js';

describeShared('JSONTestSuite', 'inputs/json-test-suite.ndjson', (cases) => {
  const texts = cases.map(({ name, valid, base64 }) => {
    const line = Buffer.concat([Buffer.from('{"v":'), Buffer.from(base64, 'base64'), Buffer.from('}')]);
    return { name, line, event: valid ? JSON.parse(line.toString()) : undefined };
  });

  it('the general reader gives each text its verdict and value', () => {
    for (const { name, line, event } of texts) {
      expect(readLine(line.toString()), name).toEqual(event ? { event } : { cause: expect.any(String) });
    }
  });

  it.each(['select *', 'select v'])('the kernel gives each text its verdict and value under %s', async (query) => {
    for (const { name, line, event } of texts) {
      const running = run(query, line, { strict: true });
      if (!event) await expect(running, name).rejects.toThrow('(stream):1: ');
      else expect((await running).rows, name).toEqual([query === 'select v' && event.v === null ? {} : event]);
    }
  });

  it('the command gives a row and status 0, or nothing and status 3', () => {
    for (const { name, line, event } of texts.filter((_, i) => i % 60 === 0)) {
      const { status, stdout } = mql(['--strict', 'select *'], { input: line });
      expect([status, stdout], name).toEqual(event ? [0, `${line}\n`] : [3, '']);
    }
  });
});
