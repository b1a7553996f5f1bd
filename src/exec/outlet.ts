import { ByteBuffer } from '../scan/byte-buffer.js';
import type { Heap } from '../scan/heap.js';

/** Takes whole rows from the kernel's memory. They last only for the call. */
export interface Sink {
  write(start: number, end: number): void;
  /** The rows since the last call were one window's. */
  endWindow?(): void;
}

const FULL_BYTES = 256 * 1024;

/** Gathers a stage's rows and hands them on in batches. */
export class Outlet extends ByteBuffer {
  constructor(
    heap: Heap,
    readonly sink: Sink,
  ) {
    super(heap);
  }

  get isFull(): boolean {
    return this.length >= FULL_BYTES;
  }

  flush(): void {
    if (this.length === 0) return;
    // A scan looks one byte past its last line end.
    this.reserve(1);
    this.heap.bytes[this.end] = 0;
    this.sink.write(this.start, this.end);
    this.truncate(0);
  }
}

/** Work that pauses now and then, so that what it has written can be taken away before it writes more. */
export type Paced = Generator<void, void, void>;

export function runToEnd(work: Paced): void {
  while (!work.next().done);
}
