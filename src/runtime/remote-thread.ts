import { RunError } from '../core/errors.js';
import { kernelModule, outOfMemory } from '../scan/heap.js';
import { hasCode } from '../system/system-error.js';
import { startWorker } from '../system/workers.js';
import type { FromWorker, Job, ToWorker } from './messages.js';

/** A worker thread, as the main thread sees it. */
export class RemoteThread {
  isReady = false;
  /** The pipelines that it has been sent. */
  readonly pipelines = new Set<string>();
  /** A worker answers in the order that it was asked. */
  private readonly awaited: ((answer: never) => void)[] = [];
  private readonly worker = startWorker();
  private isClosed = false;

  constructor(
    job: Job,
    readonly number: number,
    onChange: () => void,
    onFailure: (error: Error) => void,
  ) {
    this.tell({ kind: 'job', job, thread: number, kernel: kernelModule() });
    this.worker.on('message', (message: FromWorker) => {
      if (message.kind === 'error') onFailure(new RunError(message.message, message.hint));
      else if (message.kind === 'ready') this.isReady = true;
      else this.awaited.shift()?.(message.answer as never);
      onChange();
    });
    const fail = (error: unknown) => {
      if (this.isClosed) return;
      const isFull = hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY');
      onFailure(isFull ? outOfMemory() : new RunError(`a worker thread failed: ${error}`));
    };
    this.worker.on('error', fail).on('exit', (status) => fail(`it ended with status ${status}`));
  }

  get load(): number {
    return this.awaited.length;
  }

  tell(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  ask<Answer>(message: ToWorker, answered: (answer: Answer) => void): void {
    this.awaited.push(answered);
    this.tell(message);
  }

  close(): Promise<unknown> {
    this.isClosed = true;
    return this.worker.terminate();
  }
}
