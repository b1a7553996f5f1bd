// The entry point of a worker thread.

import { parentPort } from 'node:worker_threads';
import { MqlError } from '../core/errors.js';
import { Context } from '../exec/context.js';
import type { Front } from '../exec/lane.js';
import { frontOf } from '../exec/program.js';
import { Heap, kernelModule } from '../scan/heap.js';
import { LineScanner } from '../scan/line-scanner.js';
import { TemporaryFile } from '../system/files.js';
import { backendFor } from './backend.js';
import type { FromWorker, Job, ToWorker } from './job.js';
import { withMemoryExplained } from './memory.js';
import { TaskRows, TaskRunner } from './task-runner.js';

/** The arrays' memory, which can be handed over instead of copied. */
function buffersIn(value: unknown, found = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) return value.buffer instanceof ArrayBuffer ? found.add(value.buffer) : found;
  if (typeof value !== 'object' || value === null) return found;
  for (const [key, part] of Object.entries(value)) if (key !== 'values') buffersIn(part, found);
  return found;
}

function answer(make: () => FromWorker): void {
  try {
    const message = make();
    parentPort?.postMessage(message, message.kind === 'collected' ? [...buffersIn(message.packed)] : []);
  } catch (caught) {
    // A WebAssembly error loses its class on the way to the main thread.
    const error = withMemoryExplained(caught);
    if (!(error instanceof MqlError)) throw error;
    parentPort?.postMessage({ kind: 'error', message: error.message, hint: error.hint } satisfies FromWorker);
  }
}

function start(job: Job): { front: Front; runner: TaskRunner } {
  // The main thread has compiled the same code, and given any warning.
  const backend = backendFor(job.code, () => {});
  const context = new Context(new Heap(), backend, job.settings, () => new TemporaryFile());
  const scanner = new LineScanner(context.heap);
  const rows = new TaskRows(context);
  const front = frontOf(job.program, context, rows, scanner);
  return { front, runner: new TaskRunner(job.scan, context, scanner, rows, front) };
}

let started: ReturnType<typeof start>;

function handle(message: ToWorker): FromWorker {
  switch (message.kind) {
    case 'job':
      kernelModule(message.kernel);
      started = start(message.job);
      return { kind: 'ready' };
    case 'task':
      return { kind: 'result', result: started.runner.run(message.task) };
    case 'collect':
      return { kind: 'collected', packed: started.front.takePacked() };
  }
}

parentPort?.on('message', (message: ToWorker) => answer(() => handle(message)));
