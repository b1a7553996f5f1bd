import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { peek } from '../../src/input/files/identity.js';
import { IndexStore } from '../../src/log-index/store/index-store.js';
import { mql, scratchFile, scratchPath } from '../support/run.js';

const LINES = '{"a":1}\n{"a":2}\n';

/** A user with a cache of their own, and a directory of two logs. */
function newUser() {
  const [caches, logs] = [scratchPath(), scratchPath()];
  mkdirSync(logs);
  for (const name of ['a.log', 'b.log']) writeFileSync(join(logs, name), LINES);
  const run = (...args) => mql(args, { env: { XDG_CACHE_HOME: caches } });
  return { logs, run, folder: join(caches, 'mql/index') };
}

const addEntry = (store, path) =>
  peek(path, (descriptor) => store.create({ path, descriptor, size: LINES.length }).commit(Buffer.from('x'), []));

describe('--index', () => {
  it('says what was new and what is stored, and forgets logs that are gone', () => {
    const { logs, run, folder } = newUser();
    const first = run('--index', logs);
    expect(first).toMatchObject({ status: 0, stderr: '' });
    expect(first.stdout).toMatch(/^Indexed 2 files of 32 B; all of it was new\.\nThe index of 2 files takes /);
    expect(first.stdout).toContain(folder);
    expect(run('--index', logs).stdout).toContain('nothing was new');
    rmSync(join(logs, 'b.log'));
    appendFileSync(join(logs, 'a.log'), LINES);
    expect(run('--index', logs).stdout).toContain('Removed the outdated index of 1 file.\nThe index of 1 file takes');
    for (const options of [[], ['--no-index']])
      expect(run(...options, 'select sum(a) as n', logs)).toMatchObject({ stdout: '{"n":6}\n', stderr: '' });
  });

  it('indexes the other files when one cannot be read', () => {
    const { logs, run } = newUser();
    const { status, stdout, stderr } = run('--index', 'absent.log', logs);
    expect([status, stdout.slice(0, 15)]).toEqual([3, 'Indexed 2 files']);
    expect(stderr).toContain('absent.log');
  });

  it.each([
    [['--index'], 'needs the files'],
    [['--index', '-'], 'only a regular file'],
    [['--index', '/dev/null'], 'only a regular file'],
    [['--index', 'a > 1', 'x.log'], 'takes no query'],
    [['--index', '-F', 'x.log'], '--index cannot be used with --follow'],
    [['--index', '--no-index', 'x.log'], '--index cannot be used with --no-index'],
    [['--no-index', '--index', 'x.log'], '--index cannot be used with --no-index'],
    [['--index', '--drop-index', 'x.log'], '--index cannot be used with --drop-index'],
    [['--drop-index', '--since', '1h'], '--drop-index cannot be used with --since'],
    [['--drop-index', ''], 'takes the paths'],
  ])('and --drop-index refuse %j', (args, message) => {
    const { run, folder } = newUser();
    expect(run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(existsSync(folder)).toBe(false);
  });
});

describe('--drop-index', () => {
  it('removes the index of a glob, of the logs that a directory links to, or of all', () => {
    const { logs, run, folder } = newUser();
    const [links, linked] = [scratchPath(), scratchFile(LINES)];
    mkdirSync(links);
    symlinkSync(linked, join(links, 'c.log'));
    for (const path of [join(logs, 'a.log'), join(logs, 'b.log'), linked]) addEntry(new IndexStore(folder), path);
    for (const [paths, left] of [
      [[join(logs, 'a.*')], 2],
      [[links], 1],
    ]) {
      expect(run('--drop-index', ...paths).stdout).toMatch(/^Removed the index of 1 file,/);
      expect(readdirSync(folder)).toHaveLength(left);
    }
    expect(run('--drop-index').stdout).toMatch(/^Removed the index of 1 file,/);
    expect(run('--drop-index')).toMatchObject({ status: 0, stdout: 'There was no index to remove.\n' });
  });
});

describe.skipIf(availableParallelism() === 1)('the early worker (needs two cores)', () => {
  it.each(['XDG_CACHE_HOME', 'HOME'])('is not started for a log with an index under %s', async (variable) => {
    vi.stubEnv('XDG_CACHE_HOME', '');
    vi.stubEnv(variable, scratchPath());
    const path = scratchFile(LINES);
    truncateSync(path, 30 << 20);
    const starts = async (...options) => {
      const worker = createRequire(import.meta.url)('../../bin/early-worker.cjs')([...options, path]);
      await worker?.terminate();
      return worker !== undefined;
    };
    expect(await starts()).toBe(true);
    addEntry(new IndexStore(), path);
    expect([await starts(), await starts('--no-index'), await starts('--index')]).toEqual([false, true, true]);
  });
});
