// Runs and times commands, each given as a list of arguments.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const DEFAULT_RUNS = 3;
const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const mql = (...args) => [process.execPath, inProject('bin/mql.cjs'), ...args];
export const program = (name, ...args) => [process.execPath, inProject(`bench/programs/${name}`), ...args];

const quote = (word) => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const shellText = (command) => command.map(quote).join(' ');

export const piped = (files, command) => ['sh', '-c', `${shellText(['cat', ...files])} | ${shellText(command)}`];

/** Gives `work` a folder for outputs, and removes it afterwards. */
export async function withScratch(store, work) {
  const scratch = mkdtempSync(join(store.folder, 'scratch-'));
  try {
    return await work(scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Gives the command's stdout, unless that goes to a descriptor, and throws when it fails. */
export function execute([file, ...args], store, stdout = 'pipe') {
  const stdio = ['ignore', stdout, 'pipe'];
  const ended = spawnSync(file, args, { cwd: store.folder, stdio, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (ended.error) throw ended.error;
  if (ended.status === 0) return ended.stdout;
  const lines = ended.stderr.trim().split('\n');
  const cause = lines.find((line) => /^(\w*Error|mql):/.test(line)) ?? lines[0];
  throw new Error(`ended with ${ended.signal ?? ended.status}: ${cause.slice(0, 300)}`);
}

/** Runs once with the output saved at `path`, and gives the seconds taken. */
export function capture(command, store, path) {
  const output = openSync(path, 'w');
  try {
    const start = performance.now();
    execute(command, store, output);
    return (performance.now() - start) / 1000;
  } finally {
    closeSync(output);
  }
}

export function medianSeconds(command, store, scratch, runs = DEFAULT_RUNS) {
  const report = join(scratch, 'hyperfine.json');
  const settings = ['--shell=none', '--style=none', '--output=null', `--runs=${runs}`, `--export-json=${report}`];
  execute(['hyperfine', ...settings, shellText(command)], store);
  return JSON.parse(readFileSync(report, 'utf8')).results[0].median;
}

/** Undefined without GNU time, which Homebrew calls gtime. */
export function peakMegabytes(command, store, scratch) {
  const time = ['time', 'gtime'].find((name) => spawnSync(name, ['--version']).status === 0);
  if (time === undefined) return undefined;
  const report = join(scratch, 'peak.txt');
  execute([time, '--format=%M', `--output=${report}`, ...command], store, 'ignore');
  return (Number(readFileSync(report, 'utf8')) * 1024) / 1e6;
}
