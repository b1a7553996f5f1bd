import { closeSync, fstatSync, readSync } from 'node:fs';
import { LF, OPEN_OBJECT } from '../../core/ascii.js';
import { withExtents } from '../../formats/json/value-extent.js';
import { afterLastLineEnd } from '../../formats/lines/line-ends.js';
import type { Heap } from '../../scan/heap.js';
import { identityOf } from '../files/operands.js';
import type { Piece } from '../piece.js';
import { Framer, type Source } from '../streams/framer.js';
import { openCopy } from './copy.js';

/** The last bytes read are checked again, to notice a file that was truncated and has already grown back. */
const MARK_BYTES = 256;

/** Another reading of the same name, whose lines are numbered afresh. */
export function fromItsStart(source: Source): Source {
  return { ...source, input: { ...source.input, startsAt: undefined }, layout: undefined };
}

/** Reads one file as it grows, and again from its start when it is truncated. */
export class GrowingFile {
  readonly identity: string;
  lastGrowth = Date.now();
  position: number;
  private readingSince = Date.now();
  private framer: Framer;
  private mark = Buffer.alloc(0);
  /** Where the last line read starts, and the position at which it was last looked at. */
  private lineStart: number;
  private lookedAt = 0;
  /** Whether the last line was ended here, so that its writer's own line end would make a line too many. */
  private isEndedEarly = false;

  constructor(
    readonly descriptor: number,
    private source: Source,
  ) {
    this.identity = identityOf(fstatSync(descriptor, { bigint: true }));
    this.position = this.lineStart = source.input.startsAt ?? 0;
    this.framer = new Framer(source);
  }

  *readUpTo(size: number, buffer: Buffer): Generator<Piece> {
    for (let count = 1; count > 0; ) {
      const { mark } = this;
      const wanted = mark.length + Math.max(0, Math.min(size - this.position, buffer.length - mark.length));
      count = readSync(this.descriptor, buffer, 0, wanted, this.position - mark.length) - mark.length;
      if (count < 0 || !mark.equals(buffer.subarray(0, mark.length))) {
        yield* this.readRestOfCopy(buffer);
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
    if (this.lookedAt === this.position || length > this.source.settings.maxLine || !this.framer.needsLineEnds)
      return [];
    this.lookedAt = this.position;
    const line = Buffer.alloc(length);
    readSync(this.descriptor, line, 0, length, this.lineStart);
    if (!endsInObject(this.source.settings.heap, line)) return [];
    this.lineStart = this.position;
    this.isEndedEarly = true;
    this.framer.push(Buffer.of(LF));
    this.framer.flush();
    return this.framer.take();
  }

  /** What was not yet read when the file was copied and truncated is only in the copy. */
  private *readRestOfCopy(buffer: Buffer): Generator<Piece> {
    const copy = openCopy(this.source.input.name, this.readingSince, this.mark, this.position);
    if (copy === undefined) return;
    try {
      for (;;) {
        const count = readSync(copy, buffer, 0, buffer.length, this.position);
        if (count === 0) return;
        this.position += count;
        this.push(buffer.subarray(0, count));
        yield* this.framer.take();
      }
    } finally {
      closeSync(copy);
    }
  }

  private *restart(): Generator<Piece> {
    yield* this.end();
    yield {
      kind: 'note',
      input: this.source.input,
      message: 'the file was truncated; reading it again from its start',
    };
    this.source = fromItsStart(this.source);
    this.framer = new Framer(this.source);
    this.position = this.lineStart = this.lookedAt = 0;
    this.isEndedEarly = false;
    this.mark = Buffer.alloc(0);
    this.readingSince = Date.now();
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
