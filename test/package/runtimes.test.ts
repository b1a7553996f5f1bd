// One build, on this Node and on those that MQL_TEST_NODES lists as PATH does. MQL_TEST_BUN is the path of Bun.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { hasProgram } from '../input/running.js';
import { BIN, ROOT, scratchFile, scratchPath } from '../support/run.js';

const NODES = [process.execPath, ...(process.env.MQL_TEST_NODES ?? '').split(delimiter).filter(Boolean)];
const BUN = process.env.MQL_TEST_BUN;

const ERROR = `{"app":"api","status":503,"pad":"${'é'.repeat(100)}"}\n`;
const PAIR = `{"app":"web","status":200,"pad":"${'x'.repeat(200)}"}\n${ERROR}`;
/** Enough to start a worker. */
const PAIRS = 70_000;
const small = scratchFile(PAIR);
const large = scratchFile(PAIR.repeat(PAIRS));
const GROUPS = 'select app, count(*) as n, max(status) as worst group by app order by app';
const groups = (n) => `{"app":"api","n":${n},"worst":503}\n{"app":"web","n":${n},"worst":200}\n`;

const program = scratchFile(
  `import { compile, queryEvents, queryFiles } from '${pathToFileURL(join(ROOT, 'dist/index.js'))}';
  console.log(compile('status >= 500').matches({ status: 503 }) ? 'matches' : 'does not match');
  const results = [
    queryFiles('${GROUPS}', process.argv[2], { threads: 2 }),
    queryEvents('${GROUPS}', [{ app: 'web', status: 200 }, { app: 'api', status: 503 }]),
  ];
  for (const rows of results) for await (const row of rows) console.log(JSON.stringify(row));`,
  'program.mjs',
);

const env = { ...process.env, XDG_CACHE_HOME: scratchPath() };

function output(runtime, args, input = '') {
  const { status, stdout, stderr } = spawnSync(runtime, args, { input, env, maxBuffer: 1 << 30, timeout: 100_000 });
  expect({ status, stderr: String(stderr) }).toEqual({ status: 0, stderr: '' });
  return String(stdout);
}

describe.each(NODES.map((node) => [String(spawnSync(node, ['--version']).stdout).trim(), node]))(
  'on Node %s',
  (_, node) => {
    const mql = (args, input = '') => output(node, [BIN, ...args], input);

    it('a file is filtered, on the first run and on those that find saved byte code', () => {
      for (let i = 0; i < 4; i++) expect(mql(['status >= 500', small])).toBe(ERROR);
    });

    it('a large file and a large pipe are read on two threads', () => {
      const threaded = ['-r', join(import.meta.dirname, 'count-workers.cjs'), BIN, '--threads', '2'];
      expect(output(node, [...threaded, GROUPS, large])).toBe(`${groups(PAIRS)}workers: 1`);
      const piped = output(node, [...threaded, 'status >= 500'], readFileSync(large));
      expect(piped === `${ERROR.repeat(PAIRS)}workers: 1`).toBe(true);
    });

    it('gzip is read from a file and from a pipe', () => {
      const compressed = gzipSync(PAIR.repeat(5000));
      expect(mql([GROUPS, scratchFile(compressed)])).toBe(groups(5000));
      expect(mql([GROUPS], compressed)).toBe(groups(5000));
    });

    it.skipIf(!hasProgram('zstd'))('zstd that is cut off anywhere in a later frame fails (needs zstd)', () => {
      const frame = spawnSync('zstd', ['-cq'], { input: PAIR }).stdout;
      expect(mql(['status >= 500'], Buffer.concat([frame, frame]))).toBe(ERROR.repeat(2));
      for (const length of [1, 3, 6]) {
        const input = Buffer.concat([frame, frame.subarray(0, length)]);
        const { status, stdout } = spawnSync(node, [BIN, 'status >= 500'], { input, env });
        expect([status, String(stdout)]).toEqual([3, ERROR]);
      }
    });

    it('a state that this Node wrote is merged from a pipe', () => {
      const state = output(process.execPath, [BIN, '--emit-state', GROUPS, small]);
      expect(mql(['--merge', GROUPS], state)).toBe(groups(1));
    });

    it('the library runs', () => {
      expect(output(node, [program, large])).toBe(`matches\n${groups(PAIRS)}${groups(1)}`);
    });
  },
);

describe.skipIf(!BUN)('on Bun (needs MQL_TEST_BUN)', () => {
  it('the command refuses at once', () => {
    const { status, stdout, stderr } = spawnSync(BUN, [BIN, 'status >= 500'], { input: PAIR, encoding: 'utf8' });
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toContain('does not run on Bun');
  });

  it('the library runs', () => {
    expect(output(BUN, [program, large])).toBe(`matches\n${groups(PAIRS)}${groups(1)}`);
  });
});
