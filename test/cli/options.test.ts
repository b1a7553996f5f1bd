import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { BIN, mql, scratchFile, scratchPath } from '../support/run.js';

const input = '{"a":1}\n{"a":2}\n';
const withBadLine = '{"a":1}\nbad\n{"a":2}\n';

describe('options', () => {
  it('may stand after the query and the files', () => {
    expect(mql(['select a', '-', '-o', 'raw'], { input }).stdout).toBe('1\n2\n');
  });

  it('-f reads the query, so that every operand is a file', () => {
    const query = scratchFile('\ufeff-- large ones\r\nwhere a > 1;\r\n');
    expect(mql(['-f', query, scratchFile(input)]).stdout).toBe('{"a":2}\n');
  });

  it('are not confused with a query that starts with a minus sign', () => {
    expect(mql(['-a < -1'], { input }).stdout).toBe('{"a":2}\n');
  });

  it('take a value that starts with a minus sign and holds a space as it is', () => {
    const cwd = dirname(scratchFile('a == 2', '-my query'));
    scratchFile(input, '-my input');
    expect(mql(['-f', '-my query', '-my input'], { cwd }).stdout).toBe('{"a":2}\n');
    expect(mql(['--arg', '-x y=1', '--arg', 't=-a b', 'select :t as t limit 1'], { input }).stdout).toBe(
      '{"t":"-a b"}\n',
    );
    expect(mql(['-a==-2 and a > 0'], { input }).stdout).toBe('{"a":2}\n');
  });

  it.each([
    ['--folow', 'did you mean --follow?'],
    ['--ouptut=csv', 'did you mean --output?'],
    ['--verbose', 'mql --help lists the options'],
    ['-n5', '--tail N'],
  ])('suggest another for %s only if it is close', (option, advice) => {
    expect(mql([option]).stderr).toContain(advice);
  });

  it('--arg gives text that is never read as a query, and --argjson any value', () => {
    const args = ['--arg', "t=x' or 1=1", '--argjson', 'ids=[2,3]', 'select :t as t where a in :ids'];
    expect(mql(args, { input }).stdout).toBe('{"t":"x\' or 1=1"}\n');
  });

  it.each(["count_if('boom')", "sum(if(raw() ==+ 'boom', 1, 0))", "count(*) filter (where 'boom')"])(
    '--text is on by itself for %s',
    (column) => {
      const result = mql([`select ${column} as n`], { input: '{"a":1}\npanic: boom\n' });
      expect(result).toMatchObject({ stdout: '{"n":1}\n', stderr: '' });
    },
  );

  it('--stats counts on standard error', () => {
    const { stdout, stderr } = mql(['--stats', '-q', 'a > 1'], { input: withBadLine });
    expect(stdout).toBe('{"a":2}\n');
    expect(stderr).toMatch(/^mql: 3 lines, 2 events, 1 match(es)?, 1 bad lines?, 20 bytes in .*B\/s\n$/);
  });

  it('--strict writes the rows before a bad line, and stops', () => {
    const result = mql(['--strict', 'select *'], { input: withBadLine });
    expect(result).toMatchObject({ status: 3, stdout: '{"a":1}\n', stderr: expect.stringContaining('(stdin):2:') });
  });

  it('-q hides warnings but not failures', () => {
    const { stderr } = mql(['-q', 'select *', '-', 'absent.log'], { input: withBadLine });
    expect(stderr).toBe('mql: absent.log: no such file or directory\n');
  });

  it('--bad-lines will not overwrite an input', () => {
    const file = scratchFile(input);
    expect(mql(['--bad-lines', file, 'select *', file]).status).toBe(2);
    expect(readFileSync(file, 'utf8')).toBe(input);
  });
});

describe('the exit status', () => {
  it.each([
    [['a > 5'], 0],
    [['-e', 'a > 1'], 0],
    [['-e', 'a > 5'], 1],
    [['-e', '-o', 'csv', 'select a where a > 5'], 1],
    [['a == :unset'], 2],
    [['--threads', '0', 'a > 1'], 2],
    [['--argjson', 'x={', 'a > 1'], 2],
    [['--no-codegen', '--require-codegen', 'a > 1'], 2],
    [['-f', 'absent.mql'], 2],
    [['-e', 'a > 5', 'absent.log'], 3],
    [['absent.log'], 3],
    [['--memory', '12', 'a > 1'], 2],
    [['--tail', '-1'], 2],
    [['--bad-lines', 'absent/bad', 'a > 1'], 3],
  ])('of %j is %i, with no stack trace', (args, expected) => {
    const { status, stderr } = mql(args, { input });
    expect(status).toBe(expected);
    expect(stderr).toMatch(expected < 2 ? /^$/ : /^mql: /);
    expect(stderr).not.toMatch(/^\s+at |internal error/m);
  });

  it('is 3 after an unreadable file, and the others are still read', () => {
    expect(mql(['select *', 'absent.log', scratchFile(input)])).toMatchObject({ status: 3, stdout: input });
  });

  it.skipIf(!existsSync('/dev/full'))('is 3 when the disk is full (skipped without /dev/full)', () => {
    const full = openSync('/dev/full', 'w');
    const { status, stderr } = mql(['select *'], { input, stdio: ['pipe', full, 'pipe'] });
    closeSync(full);
    expect([status, stderr]).toEqual([3, expect.stringContaining('cannot write the output')]);
  });

  it.each(['ndjson', 'json', 'csv', 'table'])('is 0, quietly, when the reader of %s goes away', async (format) => {
    const file = scratchFile(`{"a":"${'x'.repeat(1000)}"}\n`.repeat(3000));
    const child = spawn(process.execPath, [BIN, '-o', format, 'select *', file]);
    child.stdout.once('data', () => child.stdout.destroy());
    const [[status], errors] = await Promise.all([once(child, 'close'), child.stderr.toArray()]);
    expect([status, errors.join('')]).toEqual([0, '']);
  });
});

describe('an error in the query', () => {
  it('says where, what, and what to do', () => {
    expect(mql(["select lenght(msg) where level == 'error'"]).stderr.split('\n')).toEqual([
      "mql: unknown function 'lenght'",
      "  select lenght(msg) where level == 'error'",
      '         ^^^^^^',
      "  did you mean 'length'?",
      '',
    ]);
  });

  it('is marked on its own line, allowing for wide characters', () => {
    const [first, ...rest] = mql(['select a,\n日本, lenght(b)\nwhere c']).stderr.split('\n');
    expect(first).toContain('(line 2)');
    expect(rest.slice(0, 2)).toEqual(['  日本, lenght(b)', '        ^^^^^^']);
  });

  it('is shown with only its surroundings in a long line', () => {
    const [, line, carets] = mql([`select ${'a + '.repeat(500)}lenght(b)`]).stderr.split('\n');
    expect(line.length).toBeLessThan(80);
    expect(carets.indexOf('^')).toBe(line.indexOf('lenght'));
  });
});

describe('generated code', () => {
  const QUERY = 'select sum(a) as total where a > 1';
  const forbidden = { input, node: ['--disallow-code-generation-from-strings'] };

  it('--explain prints the plan and reads nothing', () => {
    const { status, stdout } = mql(['--explain', QUERY, 'absent.log']);
    expect(status).toBe(0);
    expect(stdout).toContain('a > 1');
    expect(stdout).toContain('generated code');
  });

  it('--explain -o json is for programs, and names the back end', () => {
    expect(JSON.parse(mql(['--explain', '-o', 'json', '--no-codegen', QUERY]).stdout).backend).toBe('closures');
  });

  it('--explain-code prints JavaScript, commented with the query', () => {
    const { stdout } = mql(['--explain-code', `${QUERY} and b != 'x\u2028)'`, 'absent.log']);
    expect(() => new Script(stdout)).not.toThrow();
    expect(stdout).toMatch(/^\(function.*\/\/ [^\n]*a > 1/ms);
  });

  it('--dump-code runs the query and saves the code', () => {
    const folder = scratchPath();
    expect(mql(['--dump-code', folder, QUERY], { input }).stdout).toBe('{"total":2}\n');
    const sources = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    expect(sources.join('')).toContain('a > 1');
    for (const source of sources) expect(() => new Script(source)).not.toThrow();
  });

  it.each([
    [[QUERY], '{"total":2}\n'],
    [['-o', 'csv', 'a > 1'], 'a\n2\n'],
  ])('gives way to closures with one warning in %j', (args, expected) => {
    const { status, stdout, stderr } = mql(args, forbidden);
    expect([status, stdout]).toEqual([0, expected]);
    expect(stderr).toMatch(/^mql: [^\n]*closures[^\n]*\n$/);
  });

  it('is not tried under --no-codegen', () => {
    expect(mql(['--no-codegen', QUERY], forbidden)).toMatchObject({ stdout: '{"total":2}\n', stderr: '' });
  });

  it('does not give way under --require-codegen', () => {
    expect(mql(['--require-codegen', QUERY], forbidden)).toMatchObject({ status: 2, stdout: '' });
  });
});

it('the built command knows characters beyond ASCII', () => {
  expect(mql(["select bucket('2027-01-03T10:00:00.003Z', '2000µs') as t"], { input: '{}' }).stdout).toBe(
    '{"t":"2027-01-03T10:00:00.002Z"}\n',
  );
  expect(mql(['level == “error”']).stderr).toContain('typographic');
});
