import type { Worker } from 'node:worker_threads';
import { RunError } from '../core/errors.js';
import { type InputSpec, statsOf } from '../input/open.js';
import { kernelModule, outOfMemory } from '../scan/heap.js';
import { hasCode } from '../system/system-error.js';
import { startWorker } from '../system/workers.js';
import type { FromWorker, Job, Task, TaskResult, ToWorker } from './job.js';
import { defaultThreads, TUNING } from './options.js';

/** Enough that a worker stays busy while the main thread runs a task of its own. */
export const TASKS_A_WORKER = 3;

interface Member {
  readonly worker: Worker;
  isReady: boolean;
  heapBytes: number;
  /** A worker answers in the order that it was asked. */
  readonly awaited: ((answer: FromWorker) => void)[];
}

const early: Worker[] = [];

/** If some input is large, lets a worker load while the query is still being compiled. The next run takes it. */
export function prepareWorker(inputs: readonly InputSpec[], mostThreads: number | undefined): void {
  const isLarge = inputs.some((spec) => (statsOf(spec)?.size ?? 0) >= TUNING.bytesPerWorker);
  if (!isLarge || (mostThreads ?? defaultThreads()) === 1) return;
  const worker = startWorker();
  const discard = () => early.splice(0);
  worker.on('error', discard).on('exit', discard);
  early.push(worker);
}

/** The worker threads of one run. */
export class Pool {
  failure: unknown;
  private readonly members: Member[] = [];
  private stopping: Promise<unknown> = Promise.resolve();

  constructor(private readonly onChange: () => void) {}

  get size(): number {
    return this.members.length;
  }

  get isStarting(): boolean {
    return this.members.some((member) => !member.isReady);
  }

  get heapBytes(): number {
    return this.members.reduce((sum, member) => sum + member.heapBytes, 0);
  }

  grow(job: Job): void {
    const worker = early.pop() ?? startWorker();
    worker.postMessage({ kind: 'job', job, kernel: kernelModule() } satisfies ToWorker);
    const member: Member = { worker, isReady: false, heapBytes: 0, awaited: [] };
    this.members.push(member);
    worker.on('message', (message: FromWorker) => {
      if (message.kind === 'error') this.failure ??= new RunError(message.message, message.hint);
      else if (message.kind === 'ready') member.isReady = true;
      else member.awaited.shift()?.(message);
      this.onChange();
    });
    const fail = (error: unknown) => {
      const isFull = hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY');
      if (this.members.includes(member))
        this.failure ??= isFull ? outOfMemory() : new RunError(`a worker thread failed: ${error}`);
      this.onChange();
    };
    worker.on('error', fail);
    worker.on('exit', (status) => fail(`it ended with status ${status}`));
  }

  /** Gives the task to the least busy worker, unless all are busy enough. */
  offer(task: Task, done: (result: TaskResult) => void): boolean {
    const ready = this.members.filter((member) => member.isReady && member.awaited.length < TASKS_A_WORKER);
    if (ready.length === 0) return false;
    const member = ready.reduce((a, b) => (b.awaited.length < a.awaited.length ? b : a));
    this.ask(member, { kind: 'task', task }, (answer) => {
      if (answer.kind !== 'result') return;
      member.heapBytes = answer.result.heapBytes || member.heapBytes;
      done(answer.result);
    });
    return true;
  }

  /** Asks every worker for what it has gathered from the tasks given so far. Gives how many will answer. */
  collect(take: (packed: unknown) => void): number {
    const ready = this.members.filter((member) => member.isReady);
    for (const member of ready)
      this.ask(member, { kind: 'collect' }, (answer) => take(answer.kind === 'collected' && answer.packed));
    return ready.length;
  }

  private ask(member: Member, message: ToWorker, answered: (answer: FromWorker) => void): void {
    member.awaited.push(answered);
    member.worker.postMessage(message);
  }

  /** May be called early, so that the workers end while the main thread finishes. */
  close(): Promise<unknown> {
    const stopped = this.members.splice(0).map(({ worker }) => worker.terminate());
    this.stopping = Promise.all([this.stopping, ...stopped]);
    return this.stopping;
  }
}
