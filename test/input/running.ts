import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { BIN, parseRows } from '../support/run.js';

export const hasProgram = (name: string) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status === 0;

export const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });

export const numbered = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => ({ n: from + i }));

/** Runs a bash script in which `mql` is the built command, and `$1` onwards are `args`. */
export function inShell(script: string, args: string[] = []) {
  const env = { ...process.env, MQL_NODE: process.execPath, MQL_BIN: BIN };
  const whole = `mql() { "$MQL_NODE" "$MQL_BIN" "$@"; }; ${script}`;
  return spawnSync('bash', ['-c', whole, 'bash', ...args], { env, encoding: 'utf8', timeout: 90_000 });
}

/** The built command, running beside the test and ended with it. */
export class RunningCommand {
  stdout = '';
  stderr = '';
  readonly child: ChildProcessWithoutNullStreams;
  /** The exit status and the signal. */
  readonly ended: Promise<unknown[]>;

  constructor(args: string[], env = {}) {
    this.child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
    this.ended = once(this.child, 'close');
    this.child.stdin.on('error', () => {});
    for (const name of ['stdout', 'stderr'] as const) {
      this.child[name].setEncoding('utf8').on('data', (text) => {
        this[name] += text;
      });
    }
    onTestFinished(() => void this.child.kill('SIGKILL'));
  }

  get rows() {
    return parseRows(this.stdout.slice(0, this.stdout.lastIndexOf('\n') + 1));
  }

  async rowsOnceThereAre(count: number) {
    await until(() => this.stdout.split('\n').length > count || this.child.exitCode !== null);
    return this.rows;
  }
}
