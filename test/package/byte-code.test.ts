import { execFile } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { ROOT, scratchFile, scratchPath } from '../support/run.js';

const log = scratchFile('{"a":1}\n{"a":2}\n');
const OTHER_USER = 12345;
const isRoot = process.geteuid() === 0;

/** A copy of the build, with a cache folder of its own. */
function installed({ hasByteCode = false, env = {} } = {}) {
  const [root, caches] = [scratchPath(), scratchPath()];
  for (const name of ['bin', 'dist']) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  const built = join(root, 'dist/byte-code');
  if (!hasByteCode) rmSync(built, { recursive: true });
  const options = { cwd: root, timeout: 60_000, env: { PATH: process.env.PATH, XDG_CACHE_HOME: caches, ...env } };
  const node = (...args) => promisify(execFile)(process.execPath, args, options);
  const ask = (name) => `String(Boolean(require('./bin/load.cjs').compileBundle('${name}').used))`;
  return {
    root,
    built,
    caches,
    node,
    folder: join(caches, 'mql'),
    query: async () => expect(await node('bin/mql.cjs', 'a == 2', log)).toEqual({ stdout: '{"a":2}\n', stderr: '' }),
    usesByteCode: async (name = 'cli') => (await node('-p', ask(name))).stdout === 'true\n',
  };
}

const fileIn = (folder, bundle = 'cli') =>
  join(
    folder,
    readdirSync(folder).find((name) => name.startsWith(bundle)),
  );

const DAMAGE = [
  ['empty', () => Buffer.alloc(0)],
  ['cut off', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['overwritten in the middle', (bytes) => bytes.fill(0xa5, 5000, 90_000)],
];

describe("the build's byte code", () => {
  it('serves the Node that made it, which then saves none', async () => {
    const mql = installed({ hasByteCode: true });
    await mql.query();
    for (const name of ['cli', 'library', 'worker']) expect(await mql.usesByteCode(name)).toBe(true);
    expect(existsSync(mql.caches)).toBe(false);
  });

  it.each(DAMAGE)('is not used when it is %s', async (_, damage) => {
    const mql = installed({ hasByteCode: true });
    writeFileSync(fileIn(mql.built), damage(readFileSync(fileIn(mql.built))));
    expect(await mql.usesByteCode()).toBe(false);
    await mql.query();
  });

  it('is not used for a bundle other than its own, even of the same length', async () => {
    const mql = installed({ hasByteCode: true });
    const bundle = join(mql.root, 'dist/bundles/cli.cjs');
    const text = readFileSync(bundle, 'latin1');
    const [stamp, other] = [text.slice(-17, -1), '0'.repeat(16)];
    writeFileSync(bundle, text.replace(stamp, other));
    expect(await mql.usesByteCode()).toBe(false);
    renameSync(fileIn(mql.built), fileIn(mql.built).replace(stamp, other));
    expect(await mql.usesByteCode()).toBe(false);
  });
});

describe("a user's byte code", () => {
  it('is saved in private, whole, by runs that start together', async () => {
    const mql = installed();
    await Promise.all([1, 2, 3, 4].map(mql.query));
    expect(readdirSync(mql.folder)).toEqual([expect.stringContaining(process.version)]);
    expect([mql.folder, fileIn(mql.folder)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(await mql.usesByteCode()).toBe(true);
  });

  it('is saved for the library and for its workers too', async () => {
    const mql = installed();
    const large = scratchFile(`{"n":1,"pad":"${'x'.repeat(100)}"}\n`.repeat(10_000));
    // An endless stream, so that the worker gets tasks however late it starts.
    const program = `
      const { existsSync, readdirSync, readFileSync } = require('node:fs');
      const [folder, chunk] = [process.argv[1], readFileSync(process.argv[2])];
      async function* chunks() {
        while (!existsSync(folder) || !readdirSync(folder).some((name) => name.startsWith('worker'))) yield chunk;
      }
      require('./dist/index.cjs').queryBytes('select sum(n)', chunks(), { threads: 2 }).toArray();`;
    await mql.node('-e', program, mql.folder, large);
    for (const name of ['library', 'worker']) expect(await mql.usesByteCode(name)).toBe(true);
  });

  it('is left alone after the first few runs, and replaced when damaged', async () => {
    const mql = installed();
    for (let i = 0; i < 3; i++) await mql.query();
    const { ino, mtimeMs } = statSync(fileIn(mql.folder));
    await mql.query();
    expect(statSync(fileIn(mql.folder))).toMatchObject({ ino, mtimeMs });
    writeFileSync(fileIn(mql.folder), readFileSync(fileIn(mql.folder)).fill(0xa5, 5000, 90_000));
    expect(await mql.usesByteCode()).toBe(false);
    await mql.query();
    expect(await mql.usesByteCode()).toBe(true);
  });

  it.for([
    ['others may write the file', (folder) => chmodSync(fileIn(folder), 0o666)],
    ['others may write the folder', (folder) => chmodSync(folder, 0o777)],
    ['another user owns the file', (folder) => chownSync(fileIn(folder), OTHER_USER, 0)],
    ['another user owns the folder', (folder) => chownSync(folder, OTHER_USER, 0)],
    [
      'the file is a link',
      (folder) => {
        const [file, moved] = [fileIn(folder), scratchPath()];
        renameSync(file, moved);
        symlinkSync(moved, file);
      },
    ],
  ])('is not used when %s', async ([name, expose], { skip }) => {
    skip(name.includes('owns') && !isRoot, 'only root can give a file away');
    const mql = installed();
    await mql.query();
    expose(mql.folder);
    expect(await mql.usesByteCode()).toBe(false);
    await mql.query();
  });

  it.skipIf(!isRoot)("is not saved in another user's home (needs root)", async () => {
    const mql = installed();
    mkdirSync(mql.caches);
    chownSync(mql.caches, OTHER_USER, 0);
    await mql.query();
    expect(readdirSync(mql.caches)).toEqual([]);
  });

  it('is done without where it cannot be saved, or is switched off', async () => {
    await installed({ env: { XDG_CACHE_HOME: join(log, 'below-a-file') } }).query();
    const mql = installed({ env: { NODE_DISABLE_COMPILE_CACHE: '1' } });
    await mql.query();
    expect(existsSync(mql.caches)).toBe(false);
  });

  it('pushes out the oldest, so that the folder stays small', async () => {
    const mql = installed();
    mkdirSync(mql.folder, { recursive: true, mode: 0o700 });
    mkdirSync(join(mql.folder, 'index'));
    for (let i = 0; i < 30; i++) writeFileSync(join(mql.folder, `old-${i}`), '');
    await mql.query();
    expect(readdirSync(mql.folder)).toContain('index');
    expect(readdirSync(mql.folder)).toHaveLength(12 + 1);
    expect(await mql.usesByteCode()).toBe(true);
  });
});
