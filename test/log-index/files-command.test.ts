import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { queryFiles } from '../../src/index.js';
import { BIN, mql, run, scratchFile, scratchPath } from '../support/run.js';
import { filesAt, indexed } from './comparing.js';
import { LOGS } from './kinds-of-log.js';

const PLAIN = LOGS['plain.ndjson'];
const COUNT = 'select count(*) as n';
const hasZstd = spawnSync('zstd', ['--version']).status === 0;
const zstd = (input) => spawnSync('zstd', ['-c'], { input }).stdout;

/** A user with a cache of their own, in a directory that holds these logs. */
function userWith(files) {
  const [cwd, caches] = [scratchPath(), scratchPath()];
  mkdirSync(cwd);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const env = { ...process.env, XDG_CACHE_HOME: caches };
  const index = { folder: join(caches, 'mql/index') };
  return {
    cwd,
    env,
    index,
    mql: (...args) => mql(args, { cwd, env }),
    build: (blockBytes) => indexed(cwd, blockBytes, { index }),
    limited: (limit, ...args) =>
      spawnSync('sh', ['-c', `ulimit ${limit}; exec "$@"`, 'sh', process.execPath, BIN, ...args], {
        cwd,
        env,
        encoding: 'utf8',
      }),
  };
}

describe('--explain', () => {
  it('says how each file with an index will be read', async () => {
    const user = userWith({
      'a.log': PLAIN,
      'b.log': '{"n":1}\n',
      'c.gz': gzipSync(PLAIN),
      'd.log': PLAIN,
      'e.log': PLAIN,
    });
    await user.build(1000);
    appendFileSync(join(user.cwd, 'd.log'), '{"n":17}\n');
    writeFileSync(join(user.cwd, 'e.log'), '{"n":17}\n');
    writeFileSync(join(user.cwd, 'f.log'), PLAIN);
    const linesOf = (...args) => user.mql('--explain', ...args).stdout.match(/(?<=^index +(\.\/)?)\w.*/gm);
    expect(linesOf('select msg where n == 17', '.')).toEqual([
      'a.log: of 4 blocks, 3 skipped, 1 read from columns',
      'b.log: the whole file is skipped',
      'c.gz: of 4 blocks, 3 skipped, 1 read from columns',
      'd.log: of 3 blocks, 2 skipped, 1 read from columns; a tail of 89 bytes is scanned',
      'e.log: not used, since the file has changed',
      'f.log: not used, since the file has none',
    ]);
    expect(linesOf('select *', 'a.log')).toEqual(['a.log: not used, since the query needs the text of the lines']);
    expect(linesOf('--follow', 'n == 17', 'a.log')).toEqual(['a.log: not used, since --follow reads the file itself']);
    expect(linesOf('--no-index', 'n == 17', 'a.log')).toBeNull();
    expect(JSON.parse(user.mql('--explain', '-o', 'json', 'n == 17', 'a.log', 'absent.log', '-').stdout).index).toEqual(
      [{ input: 'a.log', blocks: 4, skipped: 3, fromColumns: 0, fetched: 1, scanned: 0, tailBytes: 0 }],
    );
  });
});

describe('--index', () => {
  it('counts the files that it left out', () => {
    const user = userWith({ 'a.log': PLAIN, 'b.log': '', 'c.gz': gzipSync(PLAIN).subarray(0, -9) });
    const { stdout, status } = user.mql('--index', '.');
    expect(stdout).toMatch(/^Indexed 1 file .*\nLeft out 1 empty file.\nCould not index 1 file.\n/);
    expect(status).toBe(3);
  });

  it('keeps the earlier index when the disk is full', async () => {
    const user = userWith({ 'a.log': PLAIN });
    await user.build(1000);
    const before = readdirSync(user.index.folder);
    appendFileSync(join(user.cwd, 'a.log'), PLAIN.repeat(100));
    expect(user.limited('-f 1', '--index', '.')).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('cannot write the index'),
    });
    expect(readdirSync(user.index.folder)).toEqual(before);
    expect(user.mql('--stats', COUNT, '.')).toMatchObject({
      stdout: '{"n":4040}\n',
      stderr: expect.stringContaining('of 3 blocks'),
    });
  });

  it('leaves nothing wrong behind when it is killed', async () => {
    const user = userWith({ 'a.log': PLAIN.repeat(8000) });
    const stored = () => (existsSync(user.index.folder) ? readdirSync(user.index.folder) : []);
    const child = spawn(process.execPath, [BIN, '--index', '--threads', '1', '.'], { ...user, stdio: 'ignore' });
    const exit = once(child, 'exit');
    await vi.waitUntil(() => stored().length > 0, { interval: 2, timeout: 20_000 });
    child.kill('SIGKILL');
    await exit;
    expect(user.mql(COUNT, '.')).toMatchObject({ stdout: '{"n":320000}\n', stderr: '' });
    expect([user.mql('--index', '.').status, stored().length]).toEqual([0, 2]);
  });

  it('takes a thousand files under a low limit on descriptors, and scans the tiny plain ones', () => {
    const contentOf = (n) => (n % 2 ? `{"n":${n}}\n` : gzipSync(`{"n":${n}}\n`));
    const user = userWith(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`s${n}x.log`, contentOf(n)])));
    expect(user.limited('-n 64', '--index', '.')).toMatchObject({ status: 0, stderr: '' });
    expect(user.limited('-n 64', '--stats', 'select sum(n) as n', '.')).toMatchObject({
      stdout: '{"n":499500}\n',
      stderr: expect.stringMatching(/of 500 blocks/),
    });
  });
});

describe('a query', () => {
  it('gives the rows and messages of a scan under the options of the command', async () => {
    const user = userWith({ 'a.log': LOGS['odd.ndjson'], 'b.gz': gzipSync(LOGS['mixed.log']) });
    await user.build(600);
    for (const args of [
      ['--describe', '.'],
      ['--since', '2027-01-03T10:30:00Z', '-o', 'log', '-C', '1', "level == 'error'", '.'],
      ['--source', 'a=a.log', '--source', 'b=b.gz', 'select a.n from a join b on a.n == b.n'],
    ]) {
      const scanned = user.mql('--no-index', ...args);
      expect([scanned.status, scanned.stdout.length > 0]).toEqual([0, true]);
      expect(user.mql(...args)).toEqual(scanned);
    }
  });

  it('uses the index in the library', async () => {
    const user = userWith({ 'a.log': PLAIN });
    await user.build(1000);
    vi.stubEnv('XDG_CACHE_HOME', user.env.XDG_CACHE_HOME);
    const [, segment] = readdirSync(user.index.folder).toSorted();
    writeFileSync(join(user.index.folder, segment), '');
    const [rows, warnings] = [[], []];
    for await (const row of queryFiles(COUNT, [user.cwd], { onWarning: (text) => warnings.push(text) })) rows.push(row);
    expect([rows, warnings]).toEqual([[{ n: 40 }], [expect.stringContaining('its index was not used')]]);
  });

  it.skipIf(!hasZstd)('starts no program for a file that its index replaces', async () => {
    const user = userWith({ 'b.zst': zstd(PLAIN), 'c.zst': zstd(PLAIN) });
    await user.build();
    writeFileSync(join(user.cwd, 'a.gz'), gzipSync(PLAIN));
    const tools = scratchPath();
    mkdirSync(tools);
    writeFileSync(join(tools, 'zstd'), `#!/bin/sh\n: > ${tools}/started\n`, { mode: 0o755 });
    const started = (...args) => {
      const { stdout } = mql(['--threads', '4', ...args, '.'], { cwd: user.cwd, env: { ...user.env, PATH: tools } });
      return [stdout, existsSync(join(tools, 'started'))];
    };
    expect(started(COUNT)).toEqual(['{"n":120}\n', false]);
    expect(started('--index', '-q')).toEqual(['', false]);
  });

  it.skipIf(!hasZstd || process.platform !== 'linux')('leaves nothing open when it stops early', async () => {
    const paths = [PLAIN, gzipSync(PLAIN), zstd(PLAIN.repeat(500)), LOGS['pretty.json']].map((bytes) =>
      scratchFile(bytes),
    );
    const { index } = await indexed(paths, 20_000);
    const held = () => [
      readdirSync('/proc/self/fd').length,
      readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8'),
    ];
    const runAll = async () => {
      for (const query of ['select n limit 1', 'select n limit 50', 'select * where n == 3 limit 4', COUNT])
        await run(query, filesAt(paths), { index });
      const stopper = new AbortController();
      const aborted = { signal: stopper.signal, observer: { progress: () => stopper.abort() } };
      await expect(run('select n', filesAt(paths), { index, ...aborted })).rejects.toThrow();
      await expect(indexed(paths, 500, aborted)).rejects.toThrow();
    };
    await vi.waitUntil(() => held()[1] === '');
    const [before] = held();
    await runAll();
    await vi.waitFor(() => expect([held()[0] <= before, held()[1]]).toEqual([true, '']));
  });
});
