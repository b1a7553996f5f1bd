// Each package is built from a copy of the sources, so the checkout's own dist is never touched.
import { execFile } from 'node:child_process';
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, type ExpectStatic, it } from 'vitest';
import { IS_FULL } from '../support/effort.js';
import { ROOT, scratchFile, scratchPath } from '../support/run.js';

const INSTALL_MS = 900_000;
const SOURCES = ['bin', 'docs', 'fixtures', 'scripts', 'src', '.gitignore', 'CHANGELOG.md', 'LICENSE'];
const SETTINGS = ['package.json', 'package-lock.json', 'tsconfig.json'];

// `npm test` passes down settings that name the checkout.
const NAMES_CHECKOUT = /^(?:npm_(?:package|lifecycle|config_local_prefix)|git_|init_cwd)/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NAMES_CHECKOUT.test(name)));

async function output(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

function copyOfSources() {
  const folder = scratchPath();
  for (const name of [...SOURCES, ...SETTINGS]) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  return folder;
}

async function installed(spec) {
  const folder = scratchPath();
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{"private":true}');
  await output(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', spec);
  return folder;
}

const MOST_BYTES = 8_000_000;

/** Nothing is installed beside mql, and it stays small, counted in the blocks that it takes on the disk. */
function expectToBeSmall(modules, expect: ExpectStatic) {
  expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['mql-cli']);
  const paths = readdirSync(modules, { recursive: true });
  const bytes = paths.reduce((sum, path) => sum + 512 * lstatSync(join(modules, path)).blocks, 0);
  expect(bytes).toBeLessThan(MOST_BYTES);
}

async function expectToWorkGlobally(spec, expect: ExpectStatic) {
  const prefix = scratchPath();
  mkdirSync(prefix);
  await output(prefix, 'npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', spec);
  expectToBeSmall(join(prefix, 'lib/node_modules'), expect);
  expect(await output(prefix, join(prefix, 'bin/mql'), 'a == 1', scratchFile('{"a":1}\n{"a":2}\n'))).toBe('{"a":1}\n');
}

const PADDING = 'x'.repeat(200);
const PAIRS = 70_000;
/** Large enough to start a worker. */
const largeLog = () =>
  scratchFile(`{"status":200,"pad":"${PADDING}"}\n{"status":503,"pad":"${PADDING}"}\n`.repeat(PAIRS));

// The pattern needs re2js, which is loaded on first use.
const LAZY_QUERY = `select format_time(t, 'EEEE QQQ HH:mm', 'Asia/Tokyo') as local where s =~ /^(a|aa)+$/`;

const PROGRAM = `
  import { createRequire } from 'node:module';
  import { compile, QueryError, queryEvents, queryFiles } from 'mql-cli';
  const required = createRequire(import.meta.url)('mql-cli');
  console.log(JSON.stringify([
    compile('status >= 500').matches({ status: 503 }),
    required.QueryError === QueryError,
    await queryFiles('select count(*) as n', process.argv[2], { threads: 2 }).toArray(),
    await queryEvents(${JSON.stringify(LAZY_QUERY)}, [{ t: '2027-01-03T10:00:00Z', s: 'aaa' }]).toArray(),
  ]));`;

const CONSUMER = `
  import { compile, createTransform, QueryError, QuerySet, queryBytes, queryFiles, type Row } from 'mql-cli';
  export const isMatch: boolean = compile('a == :a', { params: { a: 1 } }).matches({ a: 1 });
  export const ids: string[] = new QuerySet().add('one', 'a == 1').match({ a: 1 });
  export const rows: Promise<Row[]> = queryFiles('a', 'log', { signal: AbortSignal.abort() }).toArray();
  export const chunks: AsyncIterable<Uint8Array> = queryBytes('a', new Uint8Array()).bytes();
  export const start: number | undefined = new QueryError('bad').span?.start;
  createTransform('a').pipe(process.stdout);
  // @ts-expect-error
  compile(7);`;

async function expectToWork(folder, expect: ExpectStatic) {
  expectToBeSmall(join(folder, 'node_modules'), expect);
  const files = { 'program.mjs': PROGRAM, 'use.mts': CONSUMER, 'use.cts': CONSUMER };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const node = (...args) => output(folder, process.execPath, ...args);
  const log = largeLog();

  const command = ['node_modules/.bin/mql', '--threads', '2', 'select count(*) as n where status >= 500', log];
  expect(await node('-r', join(import.meta.dirname, 'count-workers.cjs'), ...command)).toBe(
    `{"n":${PAIRS}}\nworkers: 1`,
  );
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(await output(folder, join(folder, 'node_modules/.bin/mql'), '--version')).toContain(version);
  expect(JSON.parse(await node('program.mjs', log))).toEqual([
    true,
    true,
    [{ n: 2 * PAIRS }],
    [{ local: 'Sunday Q1 19:00' }],
  ]);
  mkdirSync(join(folder, 'node_modules/@types'));
  symlinkSync(join(ROOT, 'node_modules/@types/node'), join(folder, 'node_modules/@types/node'));
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await node(tsc, '--noEmit', '--strict', '--module', 'nodenext', 'use.mts', 'use.cts')).toBe('');
}

describe.concurrent('the package', { timeout: INSTALL_MS }, () => {
  it.runIf(IS_FULL)(
    'holds only what users need, and works when installed from its tarball (needs MQL_TEST_FULL)',
    async ({ expect }) => {
      const copy = copyOfSources();
      symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
      const tarball = join(copy, (await output(copy, 'npm', 'pack', '--silent')).trim());
      const folder = await installed(tarball);

      const paths = readdirSync(join(folder, 'node_modules/mql-cli'), { recursive: true });
      const needed = ['LICENSE', 'CHANGELOG.md', 'docs/library.md', 'dist/mql.1', 'dist/NOTICES.md'];
      expect(paths).toEqual(expect.arrayContaining(needed));
      expect(paths.filter((path) => !/^(?:bin|dist|docs|LICENSE|CHANGELOG\.md|package\.json)\b/.test(path))).toEqual(
        [],
      );
      expect(paths.filter((path) => /^dist\/types\/(?:plan|engine|exec|scan)/.test(path))).toEqual([]);
      const notices = readFileSync(join(folder, 'node_modules/mql-cli/dist/NOTICES.md'), 'utf8');
      for (const name of ['ohm-js', 'commander', 'chalk', 're2js', 'tinyglobby'])
        expect(notices).toContain(`## ${name} `);
      await expectToWork(folder, expect);
      await expectToWorkGlobally(tarball, expect);
    },
  );

  it.runIf(IS_FULL)(
    'builds itself, and works, when installed from a git URL (needs MQL_TEST_FULL)',
    async ({ expect }) => {
      const copy = copyOfSources();
      const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
      const git = (...args) => output(copy, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
      await git('init');
      await git('add', '.');
      await git('commit', '--no-verify', '--message', 'Add the sources');
      const url = `git+${pathToFileURL(copy)}`;
      await expectToWork(await installed(url), expect);
      await expectToWorkGlobally(url, expect);
    },
  );

  it('has a lock file that names no registry and agrees with package.json', ({ expect }) => {
    const [manifest, lock] = ['package.json', 'package-lock.json'].map((name) =>
      JSON.parse(readFileSync(join(ROOT, name), 'utf8')),
    );
    expect(Object.keys(lock.packages).filter((path) => lock.packages[path].resolved)).toEqual([]);
    expect(lock.packages[''].dependencies).toEqual(manifest.dependencies);
    expect(lock.packages[''].devDependencies).toEqual(manifest.devDependencies);
  });
});
