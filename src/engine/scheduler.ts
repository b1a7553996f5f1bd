// Hands pieces of input to threads, and takes their results back in input order.
//
// The main thread runs a task itself whenever no worker has room for it. Only so many tasks are under way, and
// none is started while output is being taken, so a slow reader holds the input back.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { JoinWork } from '../exec/stages/join.js';
import { bytesOf, type Envelopes } from '../input/envelope.js';
import type { Piece } from '../input/piece.js';
import { Bell } from '../input/waiting.js';
import type { Job, Task, TaskResult } from './job.js';
import type { Ledger } from './ledger.js';
import type { MainThread } from './main-thread.js';
import { checkMemory } from './memory.js';
import type { RunObserver, Tuning } from './options.js';
import { Pool, TASKS_A_WORKER } from './pool.js';

/** How many times the usual size a task may be. */
const LARGE_TASK = 4;

/** What the scheduler is fed: input, lines of a joined stream (none at its end), and the end of the input. */
export type Item =
  Piece | { readonly kind: 'joined'; readonly join: JoinWork; readonly lines?: Uint8Array } | { readonly kind: 'end' };

/** Something that happens in input order, once it is ready. */
interface Turn {
  isReady(): boolean;
  take(): Iterable<Uint8Array>;
}

export interface Schedule {
  readonly job: Job;
  readonly main: MainThread;
  readonly ledger: Ledger;
  readonly envelopes: Envelopes;
  readonly observer: RunObserver;
  readonly tuning: Tuning;
  readonly clock: () => number;
  readonly totalBytes: number | undefined;
  mostWorkers(): number;
  /** Whether windows may close before the end. */
  readonly advances: boolean;
  /** Whether what the threads gathered is wanted on this tick of the clock, and what is then done with it. */
  readonly onTick?: { isWanted(): boolean; afterCollect(): void };
}

export class Scheduler {
  readonly bell = new Bell();
  readonly pool = new Pool(this.bell.ring);
  /** Set to stop reading. What has been read is still taken in. */
  isStopping = false;
  isTickDue = false;
  private readonly turns: Turn[] = [];
  private next: IteratorResult<Item> | undefined;
  private failure: { error: unknown } | undefined;
  private hasEnded = false;
  private isCollecting = false;
  private givesFewRows = false;
  private position = 0;
  private mainHeapBytes = 0;

  constructor(private readonly schedule: Schedule) {}

  fail(error: unknown): void {
    this.failure ??= { error };
    this.bell.ring();
  }

  /** Runs until the input is used up or the result is settled, and every thread's state is with the main one. */
  async *run(items: AsyncIterator<Item>): AsyncGenerator<Uint8Array> {
    const { main, totalBytes, tuning } = this.schedule;
    this.growPool(totalBytes ?? 0);
    this.pull(items);
    let isLastTurnQueued = false;
    while (!main.back.isDone && !(isLastTurnQueued && this.turns.length === 0)) {
      if (this.failure || this.pool.failure) throw this.failure ? this.failure.error : this.pool.failure;
      const isOver = this.isStopping || (this.hasEnded && !main.joins.some((join) => join.isWaiting));
      const hasRoom =
        this.turns.length < 2 * TASKS_A_WORKER * this.pool.size + 1 &&
        !(tuning.bytesPerWorker === 0 && this.pool.isStarting);
      if (this.turns[0]?.isReady()) {
        for (const chunk of this.turns.shift()?.take() ?? []) yield chunk;
      } else if (isOver && !isLastTurnQueued) {
        isLastTurnQueued = true;
        this.queueCollect(() => []);
      } else if (!isOver && this.isTickDue && !this.isCollecting) {
        this.tick();
      } else if (!isOver && this.next && !this.next.done && hasRoom) {
        const ranHere = this.start(this.next.value);
        this.pull(items);
        // Workers' answers, timers and signals get their turn only between tasks.
        if (ranHere) await nextTurn();
      } else {
        await this.bell.wait();
      }
    }
  }

  /** Tasks that give few rows can be larger, which saves messages, until the end is near and threads must finish together. */
  readonly rangeBytes = (): number => {
    const { tuning, totalBytes = 0 } = this.schedule;
    const share = Math.floor((totalBytes - this.position) / (2 * TASKS_A_WORKER * (this.pool.size + 1)));
    const most = (this.givesFewRows ? LARGE_TASK : 1) * tuning.rangeBytes;
    return Math.min(most, Math.max(share, Math.ceil(tuning.rangeBytes / 2)));
  };

  /** While the threads keep up with a long stream, reading it is what takes the time, and messages slow that. */
  readonly chunkBytes = (): number => {
    const { chunkBytes, bytesPerWorker } = this.schedule.tuning;
    const isLong = this.position > 2 * bytesPerWorker;
    return (isLong && this.turns.length < TASKS_A_WORKER ? LARGE_TASK : 1) * chunkBytes;
  };

  private pull(items: AsyncIterator<Item>): void {
    this.next = undefined;
    items.next().then(
      (next) => {
        this.next = next;
        this.bell.ring();
      },
      (error) => this.fail(error),
    );
  }

  private growPool(bytes: number): void {
    const { tuning, job, mostWorkers } = this.schedule;
    const worthwhile = tuning.bytesPerWorker === 0 ? Infinity : Math.floor(bytes / tuning.bytesPerWorker);
    while (this.pool.size < worthwhile && this.pool.size < mostWorkers()) this.pool.grow(job);
  }

  private queueNow(action: () => void): false {
    const take = () => {
      action();
      return [];
    };
    this.turns.push({ isReady: () => true, take });
    return false;
  }

  /** Gives true if it kept this thread busy. */
  private start(item: Item): boolean {
    const { ledger, observer } = this.schedule;
    switch (item.kind) {
      case 'range':
      case 'lines':
        return this.startTask(item);
      case 'joined':
        return this.feedJoin(item.join, item.lines);
      case 'end':
        this.hasEnded = true;
        return false;
      case 'damage':
        return this.queueNow(() => ledger.addDamage(item.input, item));
      case 'failure':
        return this.queueNow(() => ledger.fail(`${item.input.name}: ${item.message}`));
      case 'note':
        return this.queueNow(() => observer.warn?.(`${item.input.name}: ${item.message}`));
      case 'close':
        return this.queueNow(item.close);
    }
  }

  private startTask(piece: Task['piece']): boolean {
    const { main, ledger, envelopes, clock, totalBytes } = this.schedule;
    const bytes = piece.kind === 'range' ? piece.end - piece.start : piece.envelope.length;
    const task: Task = {
      piece,
      position: this.position,
      linesBefore: ledger.linesBefore(piece.input),
      time: clock(),
      rows: envelopes.take(),
    };
    this.position += bytes;
    // A stream's size is unknown, and one that has come this far is likely to go on.
    this.growPool(totalBytes === undefined ? 4 * this.position : this.position);
    let result: TaskResult | undefined;
    const isWithWorker = this.pool.offer(task, (answer) => {
      result = answer;
    });
    if (!isWithWorker) {
      this.expireJoins(task.time);
      result = main.runner.run(task);
      this.mainHeapBytes = result.heapBytes || this.mainHeapBytes;
    }
    this.turns.push({
      isReady: () => result !== undefined,
      take: () => (result ? this.finishTask(task, bytes, result) : []),
    });
    return !isWithWorker;
  }

  private *finishTask({ piece, time }: Task, bytes: number, result: TaskResult): Generator<Uint8Array> {
    const { main, ledger, envelopes, observer, totalBytes } = this.schedule;
    if (piece.kind === 'lines') envelopes.giveBack(piece.envelope);
    this.givesFewRows = 16 * result.rows.length < bytes;
    yield* this.rowsOf(result, time);
    ledger.addResult(piece.input, bytes, result, main.back.isDone);
    if (result.heapBytes > 0) checkMemory(this.mainHeapBytes + this.pool.heapBytes);
    observer.progress?.(ledger.bytes, totalBytes);
  }

  private *rowsOf({ rows }: TaskResult, time: number): Generator<Uint8Array> {
    const { main, envelopes, advances } = this.schedule;
    main.context.time = time;
    yield* main.absorb(bytesOf(rows));
    envelopes.giveBack(rows);
    yield* main.drain(advances ? main.back.advance(false) : []);
  }

  private expireJoins(time: number): void {
    const { context, joins } = this.schedule.main;
    context.time = time;
    for (const join of joins) join.expire();
  }

  private feedJoin(join: JoinWork, lines: Uint8Array | undefined): true {
    const { main, envelopes, clock } = this.schedule;
    const time = clock();
    this.expireJoins(time);
    const result = main.runner.collecting(envelopes.take(), () => (lines ? join.addRight(lines) : join.endRight()));
    this.turns.push({ isReady: () => true, take: () => this.rowsOf(result, time) });
    return true;
  }

  private tick(): void {
    const { main, clock, onTick, observer, ledger, totalBytes, advances } = this.schedule;
    this.isTickDue = false;
    const time = clock();
    this.expireJoins(time);
    observer.progress?.(ledger.bytes, totalBytes);
    if (!advances || !onTick?.isWanted()) return;
    this.queueCollect(function* () {
      main.context.time = time;
      yield* main.drain(main.back.advance(true));
      onTick.afterCollect();
    });
  }

  private queueCollect(then: () => Iterable<Uint8Array>): void {
    const packs: unknown[] = [];
    const expected = this.schedule.main.back.gathers ? this.pool.collect((packed) => packs.push(packed)) : 0;
    this.isCollecting = true;
    const take = () => {
      this.isCollecting = false;
      if (this.hasEnded && this.turns.length === 0) this.pool.close();
      for (const packed of packs.splice(0)) this.schedule.main.back.collectPacked(packed);
      return then();
    };
    this.turns.push({ isReady: () => packs.length === expected, take });
  }
}
