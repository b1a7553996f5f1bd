import { fstatSync, readSync } from 'node:fs';
import { LF, OPEN_OBJECT } from '../core/ascii.js';
import type { Heap } from '../scan/heap.js';
import { Framer, type FrameSettings } from './framer.js';
import { afterLastLineEnd } from './line-ends.js';
import { identityOf } from './operands.js';
import type { Input, Piece } from './piece.js';
import { withExtents } from './value-extent.js';

/** The last bytes read are checked again, to notice a file that was truncated and has already grown back. */
const MARK_BYTES = 256;

/** Reads one file as it grows, and again from its start when it is truncated. */
export class Tail {
  readonly identity: string;
  lastGrowth = Date.now();
  position = 0;
  private input: Input;
  private framer: Framer;
  private mark = Buffer.alloc(0);
  /** Where the last line read starts, and the position at which it was last looked at. */
  private lineStart = 0;
  private lookedAt = 0;
  /** Whether the last line was ended here, so that its writer's own line end would make a line too many. */
  private isEndedEarly = false;

  constructor(
    readonly descriptor: number,
    input: Input,
    private readonly settings: FrameSettings,
  ) {
    this.identity = identityOf(fstatSync(descriptor, { bigint: true }));
    this.input = { ...input };
    this.framer = new Framer(this.input, settings);
  }

  *readUpTo(size: number, buffer: Buffer): Generator<Piece> {
    for (let count = 1; count > 0; ) {
      const { mark } = this;
      const wanted = mark.length + Math.max(0, Math.min(size - this.position, buffer.length - mark.length));
      count = readSync(this.descriptor, buffer, 0, wanted, this.position - mark.length) - mark.length;
      if (count < 0 || !mark.equals(buffer.subarray(0, mark.length))) {
        yield* this.restart();
        return;
      }
      if (count === 0) break;
      this.position += count;
      this.lastGrowth = Date.now();
      this.mark = Buffer.from(buffer.subarray(Math.max(0, mark.length + count - MARK_BYTES), mark.length + count));
      this.push(buffer.subarray(mark.length, mark.length + count));
      yield* this.framer.take();
    }
    this.framer.flush();
    yield* this.framer.take();
  }

  private push(bytes: Buffer): void {
    const lineEnd = afterLastLineEnd(bytes);
    if (lineEnd > 0) this.lineStart = this.position - bytes.length + lineEnd;
    const repeated = this.isEndedEarly ? /^\r?\n?/.exec(bytes.toString('latin1', 0, 2))?.[0] : undefined;
    this.isEndedEarly = repeated === '\r' && bytes.length === 1;
    this.framer.push(bytes.subarray(repeated?.length));
  }

  /** Ends a last line that holds a whole object. Anything less waits, as its writer may still finish it. */
  endWholeLine(): Piece[] {
    const length = this.position - this.lineStart;
    if (this.lookedAt === this.position || length > this.settings.maxLine || !this.framer.needsLineEnds) return [];
    this.lookedAt = this.position;
    const line = Buffer.alloc(length);
    readSync(this.descriptor, line, 0, length, this.lineStart);
    if (!endsInObject(this.settings.heap, line)) return [];
    this.lineStart = this.position;
    this.isEndedEarly = true;
    this.framer.push(Buffer.of(LF));
    this.framer.flush();
    return this.framer.take();
  }

  private *restart(): Generator<Piece> {
    yield* this.end();
    yield { kind: 'note', input: this.input, message: 'the file was truncated; reading it again from its start' };
    this.input = { ...this.input };
    this.framer = new Framer(this.input, this.settings);
    this.position = this.lineStart = this.lookedAt = 0;
    this.isEndedEarly = false;
    this.mark = Buffer.alloc(0);
  }

  end(): Piece[] {
    this.framer.end();
    return this.framer.take();
  }
}

/** Whether a line is one object, after a prefix if any. */
function endsInObject(heap: Heap, line: Buffer): boolean {
  const start = line.indexOf(OPEN_OBJECT);
  if (start < 0) return false;
  const { isValid, stop } = withExtents(heap, line, (valueAt) => valueAt(start));
  return isValid && line.toString('latin1', stop).trim() === '';
}
