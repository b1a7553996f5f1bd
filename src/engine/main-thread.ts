import type { Backend } from '../compile/compiler.js';
import { Context } from '../exec/context.js';
import type { Back } from '../exec/pipeline.js';
import { backOf } from '../exec/program.js';
import { JoinWork } from '../exec/stages/join.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import { Heap } from '../scan/heap.js';
import { LineScanner } from '../scan/line-scanner.js';
import { TemporaryFile } from '../system/files.js';
import type { Job } from './job.js';
import { TaskRows, TaskRunner } from './task-runner.js';

/** The main thread's share of a run: a front like any worker's, and the back that all fronts feed. */
export class MainThread {
  readonly context: Context;
  readonly back: Back;
  readonly runner: TaskRunner;
  readonly joins: readonly JoinWork[];
  private readonly results: ByteBuffer;
  private readonly incoming: ByteBuffer;
  private readonly spillFiles: TemporaryFile[] = [];

  constructor(job: Job, backend: Backend, isOnlyThread: boolean) {
    const heap = new Heap();
    const openSpillFile = () => this.spillFiles[this.spillFiles.push(new TemporaryFile()) - 1];
    this.context = new Context(heap, backend, job.settings, openSpillFile);
    this.results = new ByteBuffer(heap);
    this.incoming = new ByteBuffer(heap);
    const scanner = new LineScanner(heap);
    const rows = new TaskRows(this.context);
    const results = { write: (start: number, end: number) => this.results.appendRange(start, end) };
    this.back = backOf(job.program, this.context, results, { scanner, rows, isOnlyThread });
    this.runner = new TaskRunner(job.scan, this.context, scanner, rows, this.back.front);
    this.joins = this.back.runs.flatMap(({ work }) => (work instanceof JoinWork ? [work] : []));
  }

  /** Takes one task's rows, in input order, and gives what comes of them. */
  *absorb(rows: Buffer): Generator<Uint8Array> {
    if (rows.length === 0) return;
    if (this.back.passesThrough) {
      yield rows;
      return;
    }
    const { incoming } = this;
    incoming.truncate(0);
    incoming.appendBytes(rows);
    incoming.appendByte(0);
    this.back.write(incoming.start, incoming.end - 1);
  }

  /** Gives the results as the work writes them. Each chunk lasts until the next is asked for. */
  *drain(work: Iterable<void>): Generator<Uint8Array> {
    for (const _ of work) yield* this.takeResults();
    yield* this.takeResults();
  }

  private *takeResults(): Generator<Uint8Array> {
    if (this.results.length === 0) return;
    yield this.results.view();
    this.results.truncate(0);
  }

  close(): void {
    for (const file of this.spillFiles) file.close();
  }
}
