import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { ndjson, scratchFile } from '../support/run.js';
import { hasPty, inTerminal, startInTerminal } from './pty.js';

const events = (count, more = {}) => ndjson(Array.from({ length: count }, (_, id) => ({ id, ...more })));
const env = { PAGER: "sed 's/^/paged /'", NO_COLOR: '1' };
const lacksLess = spawnSync('less', ['--version']).status !== 0;

describe.skipIf(!hasPty)('the pager (skipped without python3)', () => {
  it('gets all of an output that is longer than the screen, and messages come after it', async () => {
    const { screen, status } = await inTerminal(['--stats', scratchFile(events(30))], { env });
    expect(screen.filter((line) => line.startsWith('paged '))).toEqual(
      events(30)
        .trim()
        .split('\n')
        .map((line) => `paged ${line}`),
    );
    expect([status, ...screen.slice(30)]).toEqual([0, expect.stringContaining('30 events')]);
  });

  it('counts the rows that long lines wrap to', async () => {
    const { screen } = await inTerminal([scratchFile(events(10, { a: 'x'.repeat(200) }))], { env });
    expect(screen[0]).toMatch(/^paged/);
  });

  it.each([
    ['output that fits', [], 23, env],
    ['--no-pager', ['--no-pager'], 30, env],
    ['an empty PAGER', [], 30, { ...env, PAGER: '' }],
  ])('is not started for %s', async (_, args, count, env) => {
    const { screen } = await inTerminal([...args, scratchFile(events(count))], { env });
    expect(screen).toEqual(events(count).trim().split('\n'));
  });

  it('is not started for a stream', async () => {
    const session = startInTerminal([], { env, redirect: '<' });
    session.pipe.end(events(30));
    await session.status;
    expect(session.screen).toEqual(events(30).trim().split('\n'));
  });

  it('loses nothing if it cannot be run', async () => {
    const { screen } = await inTerminal([scratchFile(events(30))], { env: { ...env, PAGER: 'no-such-pager' } });
    expect(screen.slice(1)).toEqual(events(30).trim().split('\n'));
  });

  it.skipIf(lacksLess).each([
    ['q', 0],
    ['\x03', 130],
  ])('is less by default, which %j leaves (skipped without it)', async (key, status) => {
    const session = startInTerminal([scratchFile(events(100_000))], { env: { PAGER: undefined, LESS: undefined } });
    await session.shows(/"id":22/);
    session.type(key);
    expect(await session.status).toBe(status);
    expect(session.output).not.toMatch(/ESC|99999/);
  });
});
