import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { asFile, BIN, mql, ndjson, run, scratchFile, TINY } from '../support/run.js';
import { sharedPath } from '../support/shared.js';
import { emitShards, merge } from './states.js';

const ACCESS = 'fixtures/access.ndjson';

describe('the command', () => {
  it("merges shards in a tree to the single run's rows", () => {
    const query = ['--argjson', 'least=400', 'select app, count(*), p95(latency) where status >= :least group by app'];
    const [a, b, c] = [1, 2, 3].map((i) => mql(['--emit-state', '--shard', `${i}/3`, ...query, ACCESS]).stdout);
    const left = mql(['--merge', '--emit-state', ...query], { input: a + b }).stdout;
    const merged = mql(['--merge', ...query, scratchFile(left), scratchFile(c)]);
    expect(merged).toMatchObject({ status: 0, stderr: '', stdout: mql([...query, ACCESS]).stdout });
    expect(mql(['--merge', '-o', 'csv', ...query], { input: left })).toMatchObject({
      status: 3,
      stdout: '',
      stderr: expect.stringContaining('missing shard 3/3'),
    });
  });

  it('gives each line to exactly one shard', () => {
    const parts = [1, 2].map((i) => mql(['--shard', `${i}/2`, 'select *', ACCESS]).stdout);
    expect(parts).not.toContain('');
    expect(parts.join('')).toBe(mql(['select *', ACCESS]).stdout);
  });

  it.each([
    [['--shard', '1/2', 'select *'], 'regular files'],
    [['--shard', '3/2', 'select *', ACCESS], '--shard'],
    [['--shard', '1/2', 'select lag(a)', ACCESS], 'cannot be split'],
  ])('refuses %j as bad usage', (args, cause) => {
    expect(mql(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });

  const small = [asFile('{"k":"a","n":1}\n{"k":"b","n":2}\n{"k":"a","n":3,"late":true}\n')];
  const sums = 'select k, sum(n) as s group by k';
  it.each([
    ['csv', sums, 'k,s\na,4\nb,2\n'],
    ['raw', sums, 'a\t4\nb\t2\n'],
    ['csv', 'select *', 'k,n,late\na,1,\nb,2,\na,3,true\n'],
    ['tsv', 'select k order by n desc limit 2', 'k\na\nb\n'],
    ['json', sums, expect.stringMatching(/^\[\s*\{"k":"a","s":4\},\s*\{"k":"b","s":2\}\s*\]\n$/)],
    ['table', sums, expect.stringMatching(/a\W+4\W+b\W+2/)],
  ])('writes a merge as %s: %s', async (format, query, stdout) => {
    const input = Buffer.concat(await emitShards(query, small, 2));
    expect(mql(['--merge', '-o', format, query], { input })).toMatchObject({ status: 0, stdout });
  });

  it('tells at the merge of bad lines that shards skipped', async () => {
    const states = await emitShards(sums, [asFile('{"k":"a","n":1}\nnot json at all, and long\n')], 3);
    expect(mql(['--merge', sums], { input: Buffer.concat(states) })).toMatchObject({
      status: 0,
      stdout: '{"k":"a","s":1}\n',
      stderr: expect.stringContaining('1 bad line'),
    });
    await expect(merge(sums, await emitShards(sums, [asFile('not json\n')], 2))).rejects.toThrow('no event');
  });
});

it('saves the groups of worker threads too', async () => {
  const query = 'select k, list(n), count(distinct n), last(n) group by k';
  const input = [asFile(ndjson(Array.from({ length: 6000 }, (_, n) => ({ k: n % 2500, n }))))];
  const states = await emitShards(query, input, 2, {
    threads: 2,
    tuning: { ...TINY, rangeBytes: 4000, partBytes: 999 },
  });
  expect(await merge(query, states)).toBe((await run(query, input)).text);
});

describe("GNU parallel gives the single run's rows on real logs", () => {
  const hasParallel = /GNU parallel/.test(spawnSync('parallel', ['--version']).stdout);
  if (!hasParallel || !existsSync(sharedPath('logs'))) {
    it.skip('needs GNU parallel and ../shared/logs, and one is absent');
    return;
  }
  const recipe = 'seq 3 | parallel -k -q --halt now,fail=1 "$MQL" --shard {}/3 --emit-state -f "$QUERY" "$LOG"';
  describe.each([
    ['nginx-access', 'select status, count(*), p95(request_time), last(uri) window 60 on time group by status'],
    ['go-test', "select Package, Test, Elapsed where Action == 'pass' order by Elapsed desc limit 10"],
  ])('%s', (name, query) => {
    it('with --shard', async () => {
      const LOG = sharedPath(`logs/${name}.ndjson`);
      const env = { ...process.env, LOG, MQL: BIN, QUERY: scratchFile(query) };
      const { stdout } = spawnSync('sh', ['-c', `${recipe} | "$MQL" --merge -f "$QUERY"`], { env });
      expect(stdout.length).toBeGreaterThan(0);
      expect(String(stdout)).toBe((await run(query, { kind: 'file', path: LOG })).text);
    });
  });
});
