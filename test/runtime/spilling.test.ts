import { mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { asFile, mql, ndjson, run, scratchFile, scratchPath } from '../support/run.js';

const COUNT = 20_000;
const events = ndjson(
  Array.from({ length: COUNT }, (_, i) => ({
    id: `k${(i * 7919) % COUNT}`,
    user: (i * 31) % 5003,
    app: i % 7,
    ms: i / 8,
  })),
);
const SMALL = { memory: 200_000, tuning: { rangeBytes: 50_000, bytesPerWorker: 0 } };

describe.each([
  'select id, count(*), max(ms), list(app) group by id',
  'select app, count(distinct user), p99(ms), sum(distinct user) group by app',
  'select distinct user, app',
  'select * order by user desc, app',
  'select a.id, b.ms from stream a join stream b on a.user = b.user and a.app = b.app where a.ms < 2000',
  'select a.id, b.id as other from stream a full join stream b on a.ms = b.user',
  'select id, rank() over (partition by user order by ms desc) as place',
])('%s', (query) => {
  it('gives the same bytes under a small budget, on one thread or several', async () => {
    const input = asFile(events);
    const whole = await run(query, input);
    expect(whole.rows.length).toBeGreaterThan(6);
    for (const threads of [1, 3])
      expect((await run(query, input, { ...SMALL, threads })).text === whole.text).toBe(true);
  });

  it('needs temporary files only under that budget', () => {
    const [path, env] = [scratchFile(events), { TMPDIR: scratchPath() }];
    expect(mql([query, path], { env }).status).toBe(0);
    const refused = mql(['--memory', '1MiB', '--threads', '8', query, path], { env });
    expect(refused).toMatchObject({ status: 3, stderr: expect.stringContaining('cannot use a temporary file') });
  });
});

it('reads a pipe twice through a copy, reports its bad lines once, and leaves no file', () => {
  const folder = scratchPath();
  mkdirSync(folder);
  const input = '{"a":1,"b":2}\n{"a":\n{"a":2,"b":3}\n';
  const { stdout, stderr } = mql(['select a where a in (select b)'], { input, env: { TMPDIR: folder } });
  expect(stdout).toBe('{"a":2}\n');
  expect(stderr.match(/\(stdin\):2/g)).toHaveLength(1);
  expect(readdirSync(folder)).toEqual([]);
});
