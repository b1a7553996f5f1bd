// Reads the lines of some of a block's events from the log, and puts them side by side for a scan.

import { LF } from '../../core/ascii.js';
import type { ReadAt } from '../../input/files/range-reader.js';
import type { Extent } from '../../input/stored-blocks.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { BlockReader } from '../block-reader.js';
import type { Rows } from './block-rows.js';

/** Reading on past this many bytes is quicker than a new read. */
const LONGEST_GAP = 4096;

export class LineFetcher {
  /** The lines of the last `fetch`. A zero byte follows them, as a scan needs. */
  readonly lines: ByteBuffer;
  private readonly steps: ByteBuffer;

  constructor(private readonly reader: BlockReader) {
    this.lines = new ByteBuffer(reader.heap);
    this.steps = new ByteBuffer(reader.heap);
  }

  /** Fetches events of the reader's current block. Returns false if the log no longer has all their lines. */
  fetch(rows: Rows, lineSteps: Extent, readAt: ReadAt, logSize: number): boolean {
    const { reader, lines, steps } = this;
    const { heap } = reader;
    const { block } = reader.current;
    reader.read(lineSteps, steps);
    const listed = heap.words.subarray(rows.list >> 2, (rows.list >> 2) + rows.count);
    const spans = spansOf(listed, new Uint16Array(heap.bytes.buffer, steps.start, block.events + 1));
    lines.truncate(0);
    for (let first = 0, end = 0; first < spans.length; first = end) {
      end = first + 2;
      while (end < spans.length && spans[end] - spans[end - 1] <= LONGEST_GAP) end += 2;
      if (!this.appendSpans(spans, first, end, readAt)) return false;
    }
    // The span of the block's last event lacks its line end, which is in the log unless the log ends there.
    if (listed[rows.count - 1] === block.events - 1)
      this.endLastLine(readAt, block.start + spans[spans.length - 1], logSize);
    heap.bytes[lines.end] = 0;
    return true;
  }

  /** Takes neighbouring spans in one read, and then closes the gaps between them. */
  private appendSpans(spans: Int32Array, first: number, end: number, readAt: ReadAt): boolean {
    const { lines } = this;
    const { heap, current } = this.reader;
    const length = spans[end - 1] - spans[first];
    const to = lines.reserve(length + 2);
    if (readAt(heap.bytes.subarray(to, to + length), current.block.start + spans[first]) < length) return false;
    for (let i = first; i < end; i += 2) {
      heap.kernel.move(lines.end, to + spans[i] - spans[first], spans[i + 1] - spans[i]);
      lines.end += spans[i + 1] - spans[i];
    }
    return true;
  }

  private endLastLine(readAt: ReadAt, position: number, logSize: number): void {
    const { lines } = this;
    const { heap } = lines;
    const to = lines.reserve(3);
    if (position < logSize) lines.end += readAt(heap.bytes.subarray(to, to + 1), position);
    if (lines.end === to || heap.bytes[to] !== LF) lines.appendByte(LF);
  }
}

/** Gives the start and the end of each listed event's lines within its block, one after another. */
function spansOf(rows: Int32Array, steps: Uint16Array): Int32Array {
  const spans = new Int32Array(2 * rows.length);
  for (let i = 0, row = 0, start = steps[0]; i < rows.length; i++) {
    while (row < rows[i]) start += steps[++row];
    spans[2 * i] = start;
    spans[2 * i + 1] = start + steps[row + 1];
  }
  return spans;
}
