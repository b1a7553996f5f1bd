import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { parseArguments } from '../../../src/cli/arguments.js';
import { BackgroundIndex } from '../../../src/cli/prompt/background-index.js';
import { defaultFolder } from '../../../src/log-index/store/folder.js';
import { planTree } from '../../../src/plan/planner.js';
import { buildIndex } from '../../../src/runtime/build-index.js';
import { QueryExecution } from '../../../src/runtime/query-execution.js';
import { TemporaryFile } from '../../../src/system/files.js';
import { askOn, fileSpec, largeLog } from '../../support/ask.js';
import { asFile, scratchPath } from '../../support/run.js';

import { hasPty, startInTerminal } from '../pty.js';

const until = (test) => vi.waitUntil(test, { timeout: 60_000, interval: 10 });

async function errorsIn(inputs, index) {
  const plan = planTree("select count(*) as n where level == 'error'", {});
  const run = new QueryExecution({ kind: 'query', plan }, inputs, { index, threads: 1 });
  let text = '';
  for await (const chunk of run.output()) text += Buffer.from(chunk);
  return { n: JSON.parse(text).n, usedIndex: Object.values(run.report.index).some((count) => count > 0) };
}

function processes() {
  return readdirSync('/proc').flatMap((id) => {
    try {
      const [state, parent] = readFileSync(`/proc/${id}/stat`, 'latin1').split(') ')[1].split(' ');
      return { id: Number(id), parent: Number(parent), state, command: readFileSync(`/proc/${id}/cmdline`, 'utf8') };
    } catch {
      return [];
    }
  });
}

describe.skipIf(process.platform === 'win32')('the temporary index', () => {
  const large = fileSpec(largeLog());
  let temporary: string;
  let index: BackgroundIndex | undefined;
  const start = (inputs, words = []) => (index = BackgroundIndex.start(inputs, parseArguments(words)));
  const built = (inputs) => until(() => askOn(inputs, [], index.option).unindexed(inputs).length === 0);

  beforeEach(() => {
    temporary = scratchPath();
    mkdirSync(temporary);
    vi.stubEnv('TMPDIR', temporary);
    vi.stubEnv('XDG_CACHE_HOME', scratchPath());
  });
  afterEach(() => {
    index?.close();
    vi.unstubAllEnvs();
  });

  it('is private, serves beside the stored index, leaves that alone, and goes when it is closed', async () => {
    const stored = asFile('{"level":"error"}\n');
    await buildIndex([stored], {});
    const before = readdirSync(defaultFolder());
    const { option } = start([stored, large]);
    await built([stored, large]);
    expect(statSync(option.temporaryFolder).mode & 0o777).toBe(0o700);
    expect(await errorsIn([stored, large], option)).toEqual({ n: 6001, usedIndex: true });
    expect(await errorsIn([stored], { folder: option.temporaryFolder })).toEqual({ n: 1, usedIndex: false });
    expect(readdirSync(defaultFolder())).toEqual(before);
    index.close();
    expect(readdirSync(temporary)).toEqual([]);
  });

  it('covers the copy of a pipe, which has no name and grows', async () => {
    const file = new TemporaryFile();
    const copy = () => [{ kind: 'rows', descriptor: file.descriptor, size: file.length, copyOf: '(stdin)' }];
    const { option } = start(copy());
    file.append(readFileSync(large.path));
    await built(copy());
    file.append(Buffer.from('{"level":"error"}\n'));
    expect(await errorsIn(copy(), option)).toEqual({ n: 6001, usedIndex: true });
    index.close();
    file.close();
  });

  it('is not built for a small input, under --no-index, during a question, or where it cannot be kept', async () => {
    const others = [start([asFile('{}\n')]), start([large], ['--no-index'])];
    await start([large]).pausedDuring(() => sleep(400));
    expect(readdirSync(temporary)).toEqual([]);
    vi.stubEnv('TMPDIR', scratchPath());
    await sleep(400);
    expect(existsSync(process.env.TMPDIR)).toBe(false);
    expect(await errorsIn([large], index.option)).toEqual({ n: 6000, usedIndex: false });
    for (const other of others) other.close();
  });

  it.skipIf(!hasPty || process.platform !== 'linux').each(['SIGTERM', 'SIGHUP', 'SIGKILL'])(
    'is built despite Ctrl-C, is stopped during a question, and goes with its builder at %s',
    async (signal) => {
      const terminal = startInTerminal(['-i', '-q', large.path], { env: { XDG_STATE_HOME: scratchPath() } });
      await terminal.shows(/mql>$/);
      const cleaner = await until(() => processes().find(({ command }) => command.includes(`${temporary}/mql-index`)));
      const builder = await until(() =>
        processes().find(({ parent, id }) => parent === cleaner.parent && id !== cleaner.id),
      );
      const stateOfBuilder = () => processes().find(({ id }) => id === builder.id)?.state;
      terminal.type('\x03select count(*) from stream a, stream b where length(a.time) + length(b.time) < 0\r');
      await until(() => stateOfBuilder() === 'T');
      process.kill(cleaner.parent, signal);
      await until(() => readdirSync(temporary).length === 0 && [undefined, 'Z'].includes(stateOfBuilder()));
    },
  );
});
