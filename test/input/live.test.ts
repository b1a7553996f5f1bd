import { appendFileSync, closeSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { createGzip } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ndjson, scratchFile } from '../support/run.js';
import { numbered, RunningCommand, until } from './running.js';

describe('a live pipe', () => {
  it.each([
    ['lines', '', (n) => `{"n":${n}}\n`],
    ['lines after a banner', 'starting\n', (n) => `{"n":${n}}\r\n`],
    ['prefixed lines', '', (n) => `[pod/api/app] {"n":${n}}\n`],
    ['lines with any prefix', '', (n) => `[main] INFO {"n":${n}}\n`],
    ['CRI lines', '', (n) => `2027-01-03T10:00:00Z stdout F {"n":${n}}\n`],
    ['pretty objects', '', (n) => `{\n  "n": ${n}\n}\n`],
    ['pretty objects amid text', '', (n) => `retrying\n{\n  "n": ${n}\n}\n`],
    ['an array', '[\n', (n) => `{"n":${n}},\n`],
    ['an array on each line', '', (n) => `[{"n":${n}}]\n`],
  ])('of %s gives each row before the next is written', async (_, opening, record) => {
    const command = new RunningCommand(['--any-prefix', 'select *']);
    command.child.stdin.write(opening);
    for (let n = 0; n < 3; n++) {
      command.child.stdin.write(record(n));
      expect(await command.rowsOnceThereAre(n + 1)).toEqual(numbered(0, n + 1));
    }
  });

  it('of gzip gives each row that has been flushed', async () => {
    const command = new RunningCommand(['select *']);
    const gzip = createGzip();
    gzip.pipe(command.child.stdin);
    for (let n = 0; n < 3; n++) {
      gzip.write(ndjson([{ n }]));
      gzip.flush();
      expect(await command.rowsOnceThereAre(n + 1)).toEqual(numbered(0, n + 1));
    }
  });
});

describe('--follow', () => {
  async function following(firstText = '{"n":0}\n') {
    const path = scratchFile(firstText);
    const command = new RunningCommand(['--follow', 'select *', path]);
    await command.rowsOnceThereAre(1);
    return { path, command };
  }

  it('sees each line once, in order, through renames under a fast writer', async () => {
    const { path, command } = await following();
    let written = 1;
    for (let turn = 0; turn < 12; turn++) {
      const first = written;
      const descriptor = openSync(path, 'a');
      const write = (count: number) => {
        for (const end = written + count; written < end; written++) writeSync(descriptor, `{"n":${written}}\n`);
      };
      write(500);
      // A file that comes and goes before any look at its name cannot be followed.
      await command.rowsOnceThereAre(first + 1);
      write(1000);
      renameSync(path, `${path}.${turn}`);
      writeFileSync(path, '');
      write(500);
      closeSync(descriptor);
    }
    expect(await command.rowsOnceThereAre(written)).toEqual(numbered(0, written));
    expect(command.stderr).toBe('');
  });

  it.each([
    ['shorter', 2],
    ['longer', 9],
  ])('reports a truncation, and reads the %s text that follows it', async (_, end) => {
    const { path, command } = await following('{"n":0}        \n');
    writeFileSync(path, ndjson(numbered(1, end)));
    expect(await command.rowsOnceThereAre(end)).toEqual(numbered(0, end));
    await until(() => command.stderr.includes('truncated'));
  });

  it('holds a half-written line until it is whole', async () => {
    const { path, command } = await following('{"n":0}\n{"n"');
    appendFileSync(path, ':1}\n');
    expect(await command.rowsOnceThereAre(2)).toEqual(numbered(0, 2));
    expect(command.stderr).toBe('');
  });

  it.each(['', 'web-1  | '])("gives a rotated file's unterminated last object at once, behind %j", async (prefix) => {
    const { path, command } = await following(`{"n":0}\n${prefix}{"n":1}`);
    renameSync(path, `${path}.1`);
    writeFileSync(path, '{"n":2}\n');
    expect(await command.rowsOnceThereAre(3)).toEqual(numbered(0, 3));
    expect(command.stderr).toBe('');
  });

  it('lets the writer of a rotated file finish its line, and keeps count of lines', async () => {
    const path = scratchFile('{"n":0}\n{"n":2,"in":{}');
    const command = new RunningCommand(['--follow', 'select n, line() as line', path]);
    await command.rowsOnceThereAre(1);
    renameSync(path, `${path}.1`);
    writeFileSync(path, '{"n":1}\n');
    await command.rowsOnceThereAre(2);
    appendFileSync(`${path}.1`, '}');
    await command.rowsOnceThereAre(3);
    appendFileSync(`${path}.1`, '\r\n{"n":3}\n');
    expect(await command.rowsOnceThereAre(4)).toEqual([1, 1, 2, 3].map((line, n) => ({ n, line })));
    expect(command.stderr).toBe('');
  });

  it('takes up a file that is removed and made again', async () => {
    const { path, command } = await following();
    rmSync(path);
    writeFileSync(path, '{"n":1}\n');
    expect(await command.rowsOnceThereAre(2)).toEqual(numbered(0, 2));
  });

  it('reads several files as each grows, even one that starts empty', async () => {
    const paths = [scratchFile(''), scratchFile('')];
    const command = new RunningCommand(['--follow', 'select n, file() as file, line() as line', ...paths]);
    for (let n = 0; n < 4; n++) {
      const file = paths[(n + 1) % 2];
      appendFileSync(file, ndjson([{ n }]));
      expect((await command.rowsOnceThereAre(n + 1))[n]).toEqual({ n, file, line: 1 + (n >> 1) });
    }
  });
});
