import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { EXAMPLES, flagsOf, OPTIONS } from '../../src/cli/option-table.js';
import { callableNames } from '../../src/plan/lower/calls.js';
import { mql, ROOT, scratchFile } from '../support/run.js';

const FLAGS = OPTIONS.map(({ name }) => `--${name}`);
const MAN_PAGE = join(ROOT, 'dist/mql.1');

const flagsIn = (text) => text.match(/--[a-z-]+/g);
const outputOf = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout;
const lacks = (program) => spawnSync(program, ['--version']).status !== 0;
const completions = (shell) => scratchFile(mql(['--completions', shell]).stdout);

describe('the help', () => {
  it('fits one 80x24 screen under -h, with a line left for the prompt', () => {
    const { status, stdout } = mql(['-h']);
    const lines = stdout.trimEnd().split('\n');
    expect(status).toBe(0);
    expect(lines.length).toBeLessThan(24);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
  });

  it('explains every option under --help, in groups and within 80 columns', () => {
    const { stdout } = mql(['--help']);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
    expect(stdout).toMatch(/\n\nReading\n {2}--input FORMAT/);
    for (const option of OPTIONS) expect(stdout.replace(/\s+/g, ' ')).toContain(`${flagsOf(option)} ${option.summary}`);
  });

  it('lists every function under --functions, with its meaning', () => {
    const { stdout } = mql(['--functions']);
    expect(callableNames().filter((name) => !new RegExp(`\\b${name}\\b`).test(stdout))).toEqual([]);
    expect(stdout).toMatch(/^ {2}trim\(s.* +The text without/m);
    expect(stdout).toMatch(/^ {2}count\(\*\)/m);
    expect(stdout).toMatch(/^ {2}row_number\(\)/m);
    expect(stdout).not.toMatch(/`|\.md|Exchanges/);
  });

  it.each(EXAMPLES.flatMap(([command]) => /"(.*)"/.exec(command)?.[1] ?? []))('has a valid query in %s', (query) => {
    expect(mql([query])).toMatchObject({ status: 0, stderr: '' });
  });

  it("--version is the package's", () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(mql(['--version']).stdout).toBe(`mql ${version}\n`);
  });
});

describe('the man page', () => {
  it('holds every option', () => {
    expect(flagsIn(readFileSync(MAN_PAGE, 'utf8').replaceAll('\\-', '-'))).toEqual(expect.arrayContaining(FLAGS));
  });

  it.skipIf(lacks('groff'))('is set by groff without a warning (skipped without groff)', () => {
    const { stdout, stderr } = spawnSync('groff', ['-man', '-ww', '-Tascii', '-P-cbou', MAN_PAGE], {
      encoding: 'utf8',
    });
    expect(stderr).toBe('');
    expect(stdout).toContain(EXAMPLES[1][0]);
  });
});

describe('completions', () => {
  it.skipIf(lacks('bash'))('offer every option, and their choices, in bash (skipped without it)', () => {
    const script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mql; declare -p COMPREPLY';
    const file = completions('bash');
    expect(flagsIn(outputOf('bash', '-c', script, file, 'mql', '--'))).toEqual(FLAGS);
    expect(outputOf('bash', '-c', script, file, 'mql', '-o', 't').match(/"\w+"/g)).toEqual(['"table"', '"tsv"']);
  });

  it.skipIf(lacks('zsh'))('give zsh every option (skipped without it)', () => {
    const script = 'compdef() { $1 }; _arguments() { print -rl -- "$@" }; source "$0"';
    const specs = outputOf('zsh', '-fc', script, completions('zsh'));
    expect(specs.match(/(?<=^\*?)--[a-z-]+(?=\[.*\])/gm)).toEqual(FLAGS);
  });

  it.skipIf(lacks('fish'))('offer every option, and their choices, in fish (skipped without it)', () => {
    const file = completions('fish');
    const offered = (line) =>
      outputOf('fish', '--no-config', '-c', 'source $argv[1]; complete -C $argv[2]', file, line).match(/^\S+/gm);
    expect(offered('mql --').sort()).toEqual([...FLAGS].sort());
    expect(offered('mql -o t')).toEqual(['table', 'tsv']);
  });
});
