// Ctrl-C ends a run within a second. In that time it writes as much of its result as it can.

import { lazyModule } from '../core/lazy.js';
import { message } from './messages.js';

const threads = lazyModule<typeof import('node:worker_threads')>('node:worker_threads');

export const PARTIAL = 'interrupted: the result is partial';

/** From then on no further rows are written; and at the latter, the process is ended wherever it stands. */
const LAST_ROWS_MS = 650;
const LAST_MOMENT_MS = 850;

// On a thread of its own, since the main one may be blocked or busy. Standard error may be blocked too.
const WATCHDOG = `
  const { deadline, note } = require('node:worker_threads').workerData;
  const end = () => process.kill(process.pid, 'SIGINT');
  setTimeout(() => require('node:fs').write(2, note, end), deadline - Date.now());
  setTimeout(end, deadline + 50 - Date.now());
`;

/** Starts the clock, and gives the time by which rows must stop. Nothing may listen for SIGINT any more. */
export function startDeadline(): number {
  const now = Date.now();
  const workerData = { deadline: now + LAST_MOMENT_MS, note: message(PARTIAL) };
  new (threads().Worker)(WATCHDOG, { eval: true, workerData }).unref();
  return now + LAST_ROWS_MS;
}
