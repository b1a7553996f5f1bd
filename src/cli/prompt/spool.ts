// A pipe can be read only once, so the prompt copies it to a temporary file, which every question reads.

import { createReadStream } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { MqlError, RunError } from '../../core/errors.js';
import { openPath } from '../../input/files/identity.js';
import { type InputSpec, nameOf, STDIN, statsOf } from '../../input/open.js';
import { TemporaryFile } from '../../system/files.js';
import { causeText } from '../../system/system-error.js';

const NEWLINE = 10;
/** A pipe that has been silent for this long has given all that it has for now. */
const SILENCE_MS = 200;
const POLL_MS = 10;

function open(spec: InputSpec): Readable {
  const stats = statsOf(spec);
  const fd = spec.kind === 'file' ? openPath(spec.path) : STDIN;
  return stats?.isFIFO() || stats?.isSocket() ? new Socket({ fd, writable: false }) : createReadStream('', { fd });
}

export class Spool {
  readonly name: string;
  readonly copied: Promise<void>;
  hasEnded = false;
  /** Why the copy stopped before the pipe did. */
  failure: MqlError | undefined;
  private readonly file = new TemporaryFile();
  private readonly stream: Readable;
  private wholeLineBytes = 0;
  private heardAt = Date.now();

  constructor(spec: InputSpec) {
    this.name = nameOf(spec);
    this.stream = open(spec);
    this.copied = this.copy();
  }

  /** While the pipe flows, its last line may be half written, so that is left out. */
  get size(): number {
    return this.hasEnded && !this.failure ? this.file.length : this.wholeLineBytes;
  }

  /** What has come so far. */
  get spec(): InputSpec {
    return { kind: 'rows', descriptor: this.file.descriptor, size: this.size, copyOf: this.name };
  }

  /** Waits until the pipe ends or falls silent, but no longer than `mostMs`. */
  async settled(mostMs: number, signal?: AbortSignal): Promise<void> {
    const end = Date.now() + mostMs;
    const isSilent = () => this.file.length > 0 && Date.now() - this.heardAt > SILENCE_MS;
    while (!this.hasEnded && !isSilent() && Date.now() < end && !signal?.aborted) await sleep(POLL_MS);
  }

  close(): void {
    this.stream.destroy();
    this.file.close();
  }

  private async copy(): Promise<void> {
    try {
      for await (const chunk of this.stream) {
        const [start, lastNewline] = [this.file.length, chunk.lastIndexOf(NEWLINE)];
        this.file.append(chunk);
        if (lastNewline >= 0) this.wholeLineBytes = start + lastNewline + 1;
        this.heardAt = Date.now();
      }
    } catch (error) {
      this.failure = error instanceof MqlError ? error : new RunError(causeText(error));
    }
    this.hasEnded = true;
  }
}
