// The entry point of a worker thread.

import { parentPort, workerData } from 'node:worker_threads';
import { MqlError } from '../core/errors.js';
import { Context } from '../exec/context.js';
import { frontOf } from '../exec/program.js';
import { TemporaryFile } from '../output/files.js';
import { Heap, kernelModule } from '../scan/heap.js';
import { LineScanner } from '../scan/line-scanner.js';
import { backendFor } from './backend.js';
import type { FromWorker, Job, ToWorker } from './job.js';
import { withMemoryExplained } from './memory.js';
import { TaskRows, TaskRunner } from './task-runner.js';

const { job, kernel }: { job: Job; kernel: WebAssembly.Module } = workerData;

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
    const error = withMemoryExplained(caught);
    if (!(error instanceof MqlError)) throw error;
    parentPort?.postMessage({ kind: 'error', message: error.message, hint: error.hint } satisfies FromWorker);
  }
}

answer(() => {
  kernelModule(kernel);
  // The main thread has compiled the same code, and given any warning.
  const backend = backendFor(job.code, () => {});
  const context = new Context(new Heap(), backend, job.settings, () => new TemporaryFile());
  const scanner = new LineScanner(context.heap);
  const rows = new TaskRows(context);
  const front = frontOf(job.program, context, rows, scanner);
  const runner = new TaskRunner(job.scan, context, scanner, rows, front);
  parentPort?.on('message', (message: ToWorker) => {
    answer(() =>
      message.kind === 'task'
        ? { kind: 'result', result: runner.run(message.task) }
        : { kind: 'collected', packed: front.takePacked() },
    );
  });
  return { kind: 'ready' };
});
