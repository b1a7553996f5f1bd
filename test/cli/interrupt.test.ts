import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { RunningCommand, until } from '../input/running.js';
import { ndjson, scratchFile, scratchPath } from '../support/run.js';

/** One Ctrl-C must be enough. A shell reports death by SIGINT as 130 too. */
async function expectInterrupted({ child }) {
  child.kill('SIGINT');
  await until(() => child.exitCode !== null || child.signalCode !== null);
  expect([130, 'SIGINT']).toContain(child.exitCode ?? child.signalCode);
}

describe('Ctrl-C', () => {
  const events = () => scratchFile(ndjson(Array.from({ length: 100_000 }, (_, id) => ({ id }))));

  it.each(['select *', 'select id, count(*) group by id', 'order by id desc'])(
    'ends `%s` while nobody reads its output',
    async (query) => {
      const command = new RunningCommand([query, events()]);
      await once(command.child.stdout, 'data');
      command.child.stdout.pause();
      await sleep(300);
      await expectInterrupted(command);
    },
  );

  it('says why a union over a pipe waits, and gives its rows so far', async () => {
    const command = new RunningCommand(['select a union all select a']);
    command.child.stdin.write('{"a":1}\n');
    await until(() => command.stderr.includes('reads its input twice'));
    await expectInterrupted(command);
    await until(() => command.stdout === '{"a":1}\n{"a":1}\n');
  });

  it('ends a run that is writing millions of windows', async () => {
    const command = new RunningCommand([
      'select count(*) as n window 1d 10ms on ts',
      scratchFile('{"ts":1798970400}\n'),
    ]);
    await once(command.child.stdout, 'data');
    let bytes = 0;
    command.child.stdout.removeAllListeners('data').on('data', (text) => {
      bytes += text.length;
    });
    await expectInterrupted(command);
    // All 8.64 million rows would take 750 MB.
    expect(bytes).toBeLessThan(300e6);
  });

  it.each(['select *', 'select count(*)'])('ends `%s` on a FIFO with no writer', async (query) => {
    const fifo = scratchPath();
    execFileSync('mkfifo', [fifo]);
    const command = new RunningCommand([query, fifo]);
    await sleep(1000);
    await expectInterrupted(command);
  });
});
