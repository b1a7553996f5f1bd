// Runs and times commands, each given as a list of arguments.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const DEFAULT_RUNS = 3;
export const PROJECT = fileURLToPath(new URL('../', import.meta.url));

/** A build is `{ node, root }`: the Node to run it with, and the folder that holds its `bin` and `dist`. */
export const mql = ({ node, root }, ...args) => [node, join(root, 'bin/mql.cjs'), ...args];
export const program = (name, ...args) => [process.execPath, join(PROJECT, 'bench/programs', name), ...args];

const quote = (word) => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const shellText = (command) => command.map(quote).join(' ');

export const piped = (files, command) => ['sh', '-c', `${shellText(['cat', ...files])} | ${shellText(command)}`];
export const redirected = (file, command) => ['sh', '-c', `exec ${shellText(command)} < ${quote(file)}`];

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

/** As `capture`, but gives the peak megabytes. Undefined without GNU time, which Homebrew calls gtime. */
export function capturePeak(command, store, path, scratch) {
  const time = ['time', 'gtime'].find((name) => spawnSync(name, ['--version']).status === 0);
  const report = join(scratch, 'peak.txt');
  capture(time ? [time, '--format=%M', `--output=${report}`, ...command] : command, store, path);
  return time && (Number(readFileSync(report, 'utf8')) * 1024) / 1e6;
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median time of each command. They take turns, so that a slow spell of the machine falls on all alike. */
export function medianSeconds(commands, store, scratch, runs = DEFAULT_RUNS) {
  const report = join(scratch, 'hyperfine.json');
  const settings = ['--shell=none', '--style=none', '--output=null', '--runs=1', `--export-json=${report}`];
  const rounds = Array.from({ length: commands.length > 0 ? runs : 0 }, () => {
    execute(['hyperfine', ...settings, ...commands.map(shellText)], store);
    return JSON.parse(readFileSync(report, 'utf8')).results;
  });
  return commands.map((_, index) => median(rounds.map((round) => round[index].median)));
}

/** Gives the command one line on its standard input. */
export const typed = (line, command) => ['sh', '-c', `printf '%s\\n' ${quote(line)} | ${shellText(command)}`];
