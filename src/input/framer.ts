import { RunError } from '../core/errors.js';
import type { Heap } from '../scan/heap.js';
import { Chunker, type ChunkSettings } from './chunker.js';
import { CriJoiner } from './cri.js';
import { DocumentSplitter } from './documents.js';
import { MAGIC_BYTES, refusalOf } from './encoding.js';
import { appendTo } from './envelope.js';
import { chooseFraming, type Framing, LONGEST_HEAD } from './framing.js';
import type { Damage, Input, Lines, Piece } from './piece.js';

export interface FrameSettings extends ChunkSettings {
  readonly heap: Heap;
  /** Whether the query asks where each multi-line record started. */
  readonly tracksLines: boolean;
}

interface Splitter {
  push(bytes: Buffer): void;
  flush(): void;
  end(): void;
}

/** Turns one stream's bytes into pieces, once their start has shown the framing. */
export class Framer {
  private pieces: Piece[] = [];
  private head: Buffer[] = [];
  private headBytes = 0;
  private triedAt = 0;
  private splitter: Splitter | undefined;

  constructor(
    private readonly input: Input,
    private readonly settings: FrameSettings,
  ) {}

  push(bytes: Buffer): void {
    if (this.splitter) {
      this.splitter.push(bytes);
      return;
    }
    this.head.push(Buffer.from(bytes));
    this.headBytes += bytes.length;
    if (this.headBytes >= Math.min(2 * this.triedAt, LONGEST_HEAD)) this.choose('soon');
  }

  /** The stream has gone quiet, so what is whole should not wait for more. */
  flush(): void {
    if (!this.splitter) this.choose('later');
    this.splitter?.flush();
  }

  /** Whether an event waits for its line end. Multi-line records do not. */
  get needsLineEnds(): boolean {
    return !(this.splitter instanceof DocumentSplitter);
  }

  end(): void {
    if (!this.splitter) this.choose('never');
    this.splitter?.end();
  }

  take(): Piece[] {
    const { pieces } = this;
    this.pieces = [];
    return pieces;
  }

  private choose(more: 'soon' | 'later' | 'never'): void {
    const head = Buffer.concat(this.head);
    this.head = [head];
    this.triedAt = head.length;
    const refusal = refusalOf(head);
    if (refusal) throw new RunError(refusal);
    const isTooShort = more === 'soon' && head.length < MAGIC_BYTES;
    const framing = isTooShort
      ? undefined
      : chooseFraming(this.settings.heap, head.subarray(0, LONGEST_HEAD), head.length > LONGEST_HEAD ? 'soon' : more);
    if (!framing) return;
    this.splitter = this.splitterFor(framing);
    this.head = [];
    this.splitter.push(head);
  }

  private splitterFor(framing: Framing): Splitter {
    const { settings, input } = this;
    const give = (piece: Lines | Damage) => this.pieces.push({ ...piece, input });
    if (framing === 'documents') return new DocumentSplitter(settings.heap, settings, give);
    if (framing === 'lines') return new Chunker(settings, give);
    const joiner = new CriJoiner(settings.maxLine);
    const chunker = new Chunker(settings, (piece) => {
      if (piece.kind === 'lines') joiner.join(piece);
      give(piece);
    });
    return {
      push: (bytes) => chunker.push(bytes),
      flush: () => chunker.flush(),
      end() {
        chunker.end();
        const envelope = settings.envelopes.take();
        appendTo(envelope, joiner.rest());
        give({ kind: 'lines', envelope, offset: 0, wereDocuments: false });
      },
    };
  }
}
