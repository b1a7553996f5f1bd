import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { lazyModule } from '../core/lazy.js';

const threads = lazyModule<typeof import('node:worker_threads')>('node:worker_threads');

/** Not where the library is bundled into another program, which leaves the worker's file behind. */
export function canStartWorkers(): boolean {
  return import.meta.dirname !== undefined;
}

const early: Worker[] = [];

/** Keeps a worker that is already starting, for the next `startWorker` to give. */
export function keepWorker(worker: Worker): void {
  const discard = () => early.splice(0);
  early.push(worker.on('error', discard).on('exit', discard));
}

/** The worker does not hold the process open: whoever waits for it must. */
export function startWorker(): Worker {
  // This file and the bundles are both two folders deep.
  const path = join(import.meta.dirname, '../../bin/worker.cjs');
  // Without the host program's flags: some, such as --input-type, would stop a worker from loading.
  const worker = early.pop() ?? new (threads().Worker)(path, { execArgv: [], stdout: true, stderr: true });
  // The first listener for messages would undo the unref.
  worker.on('message', () => {}).unref();
  return worker;
}

/** The arguments with which Node calls an export of the command's bundle, in a process of its own. */
export function commandCall(name: string): string[] {
  const script = 'require(process.argv[1]).loadBundle("cli").exports[process.argv[2]]().then(() => process.exit())';
  // A run's threads and timers do not hold the process open.
  return ['-e', `setInterval(() => {}, 2 ** 30); ${script}`, join(import.meta.dirname, '../../bin/load.cjs'), name];
}
