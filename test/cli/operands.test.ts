import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mql, scratchFile, scratchPath } from '../support/run.js';

const [A, B, PIPED] = ['{"id":1,"err":true}\n', '{"id":2}\n', '{"id":3,"syslog":true}\n'];
mkdirSync(scratchPath('logs'));
const cwd = dirname(scratchFile(A, 'a.log'));
for (const [name, text] of Object.entries({ 'logs/b.log': B, syslog: B, 'syslog.1': A, err: '', 'day=1': B }))
  scratchFile(text, name);

describe('the first operand', () => {
  it.each([
    [[], PIPED],
    [['-'], PIPED],
    [['a.log'], A],
    [['a.log', '-', 'logs'], A + PIPED + B],
    [['*.log'], A],
    [['sys*'], A + B],
    [['syslog', 'syslog.1'], B + A],
    [['./syslog'], B],
    [['err', 'a.log', 'logs'], A],
    [['where syslog'], PIPED],
    [['id*1==2', 'logs'], B],
    [['a.log', 'id=1'], A],
    [['a.log', 'logs', 'id / 2 == 1'], B],
    [['syslog', "where id or '/a.log' == 'b'", 'a.log'], B + A],
    [['err', 'select count(*) as n'], '{"n":0}\n'],
    [['-', 'select *'], PIPED],
    [['a.log', 'day=*'], A + B],
  ])('of %j is told to be a query or a file', (args, stdout) => {
    expect(mql(args, { cwd, input: PIPED })).toMatchObject({ status: 0, stdout, stderr: '' });
  });

  it.each([
    [['syslog'], PIPED, 'write ./syslog'],
    [['logs'], B, 'write "where logs"'],
    [['syslog', 'a.log'], B + A, 'write "where syslog"'],
  ])('of %j could be either, and a note says which it was taken for', (args, stdout, note) => {
    expect(mql(args, { cwd, input: PIPED })).toMatchObject({ stdout, stderr: expect.stringContaining(note) });
  });

  it('is named if it is a mistyped file before a query', () => {
    expect(mql(['a.lgo', 'select id'], { cwd }).stderr).toMatch(/a\.lgo: no such file/);
  });

  it('is a file of a bare name when nothing is piped in', () => {
    expect(mql(['syslog'], { cwd, input: undefined, stdio: ['ignore', 'pipe', 'pipe'] }).stdout).toBe(B);
  });

  it.each(['b.log', 'logs/c', 'b.log.1'])('is a missing file, and no field, as %s', (path) => {
    expect(mql([path], { cwd })).toMatchObject({ status: 3, stderr: `mql: ${path}: no such file or directory\n` });
  });
});

it.each(['my logs/b', 'day=2/b', 'b (1).log', "ann's.log", 'error'])('a later operand %s is a missing file', (path) => {
  expect(mql(['a.log', path], { cwd })).toMatchObject({ status: 3, stdout: A, stderr: expect.stringContaining(path) });
});
