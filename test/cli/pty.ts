// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what a terminal reads
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { BIN, ROOT } from '../support/run.js';

const python = spawnSync('python3', ['-c', 'import pty, sys; print(sys.executable)'], { encoding: 'utf8' });
export const hasPty = python.status === 0;

/** The lines that a terminal would be left showing. It knows the few commands that redrawing takes, and no wrapping. */
function screenOf(output) {
  const lines = [''];
  let [row, column] = [0, 0];
  for (const [text, count, command] of output.matchAll(/\x1b\[\??([\d;]*)([a-zA-Z])|[\r\n]|[^\x1b\r\n]+/g)) {
    if (text === '\r') column = 0;
    else if (text === '\n') row++;
    else if (command === 'A') row = Math.max(0, row - Number(count || 1));
    else if (command === 'B') row += Number(count || 1);
    else if (command === 'E') [row, column] = [row + 1, 0];
    else if (command === 'G') column = Number(count || 1) - 1;
    else if (command === 'K') lines[row] = count === '2' ? '' : lines[row].slice(0, column);
    else if (command === 'J') lines.splice(row, Infinity, lines[row].slice(0, column));
    else if (!command) {
      lines[row] = lines[row].padEnd(column).slice(0, column) + text + lines[row].slice(column + text.length);
      column += text.length;
    }
    while (lines.length <= row) lines.push('');
  }
  return lines.join('\n').trimEnd().split('\n');
}

/** Starts the command in a pseudo-terminal. With `redirect` '<' it reads `pipe`, and with '>' it writes there. */
export function startInTerminal(args, { columns = 80, rows = 24, redirect = '', env = {}, node = [] } = {}) {
  const relay = [join(ROOT, 'test/cli/pty-relay.py'), String(columns), String(rows), redirect];
  const child = spawn(python.stdout.trim(), [...relay, process.execPath, ...node, BIN, ...args], {
    cwd: ROOT,
    env: { ...process.env, NO_COLOR: undefined, FORCE_COLOR: undefined, TERM: 'xterm', PAGER: '', ...env },
    stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
  });
  onTestFinished(() => void child.stdin.destroy());
  const session = {
    output: '',
    pipe: child.stdio[3].on('error', () => {}).resume(),
    status: once(child, 'close').then(([status]) => status),
    get screen() {
      return screenOf(session.output);
    },
    type: (keys) => child.stdin.write(`type ${Buffer.from(keys).toString('hex')}\n`),
    resize: (columns, rows) => child.stdin.write(`resize ${columns} ${rows}\n`),
    shows: (pattern) =>
      vi.waitFor(() => expect(session.screen.join('\n')).toMatch(pattern), { timeout: 60_000, interval: 20 }),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    session.output += text;
  });
  return session;
}

export async function inTerminal(args, options = {}) {
  const session = startInTerminal(args, options);
  const status = await session.status;
  return { status, output: session.output, screen: session.screen };
}
