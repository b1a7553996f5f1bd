import { readSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';

/** A stream of bytes. Each chunk is good until the next is asked for. */
export interface Chunks {
  /** Undefined at the end. Gives what came before a failure, and then rejects. */
  next(): Buffer | undefined | Promise<Buffer | undefined>;
  close(): void;
}

const AHEAD_BYTES = 16 * 1024 * 1024;
const FILE_CHUNK_BYTES = 1024 * 1024;

/** Reads a regular file from `start`, or from wherever its descriptor stands. */
export function fileChunks(descriptor: number, start: number | null, close: () => void): Chunks {
  const buffer = Buffer.allocUnsafeSlow(FILE_CHUNK_BYTES);
  let position = start;
  return {
    next() {
      const count = readSync(descriptor, buffer, 0, buffer.length, position);
      if (position !== null) position += count;
      return count === 0 ? undefined : buffer.subarray(0, count);
    },
    close,
  };
}

export function iterableChunks(iterable: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>): Chunks {
  const iterator = Symbol.asyncIterator in iterable ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]();
  return {
    async next() {
      const { done, value } = await iterator.next();
      if (done) return undefined;
      if (typeof value === 'string') return Buffer.from(value);
      if (!(value instanceof Uint8Array)) throw new TypeError('a byte stream must give bytes or strings');
      return Buffer.from(value.buffer, value.byteOffset, value.length);
    },
    close: () => release(iterable, iterator),
  };
}

export async function* eachChunk(chunks: Chunks): AsyncGenerator<Buffer> {
  for (let chunk = await chunks.next(); chunk; chunk = await chunks.next()) yield chunk;
}

/** Stops an iteration without waiting: a generator, such as a Node stream's, would wait for its next item first. */
export function release(source: object, iterator: Iterator<unknown> | AsyncIterator<unknown>): void {
  if ('destroy' in source && typeof source.destroy === 'function') source.destroy();
  new Promise((resolve) => resolve(iterator.return?.())).catch(() => {});
}

/** The chunks, with one that was already taken put back. */
export function withHead(head: Buffer, rest: Chunks): Chunks {
  let first: Buffer | undefined = head;
  return {
    next() {
      const chunk = first;
      first = undefined;
      return chunk ?? rest.next();
    },
    close: () => rest.close(),
  };
}

/** Reads a Node stream ahead, up to a bound. Unlike the stream's own iterator, it keeps what came before an error. */
export class ReadAhead implements Chunks {
  private readonly queue: Buffer[] = [];
  private bytes = 0;
  private outcome: { error?: unknown } | undefined;
  private wake: (() => void) | undefined;

  constructor(
    private readonly stream: Readable,
    private readonly hooks: { onClose?(): void; explain?(error: Error): unknown } = {},
  ) {
    stream.on('data', (chunk: Buffer) => {
      this.queue.push(chunk);
      this.bytes += chunk.length;
      if (this.bytes >= AHEAD_BYTES) stream.pause();
      this.wake?.();
    });
    stream.on('error', (error) => this.end(hooks.explain?.(error) ?? error));
  }

  end(error?: unknown): void {
    this.stream.removeAllListeners('data');
    for (let chunk = this.stream.read(); chunk !== null; chunk = this.stream.read()) this.queue.push(chunk);
    this.outcome ??= { error };
    this.wake?.();
  }

  next(): Buffer | undefined | Promise<Buffer | undefined> {
    const chunk = this.queue.shift();
    if (chunk) {
      this.bytes -= chunk.length;
      if (this.bytes < AHEAD_BYTES && !this.outcome) this.stream.resume();
      return chunk;
    }
    if (this.outcome) return this.outcome.error ? Promise.reject(this.outcome.error) : undefined;
    return new Promise((resolve) => {
      this.wake = () => {
        this.wake = undefined;
        resolve(this.next());
      };
    });
  }

  close(): void {
    this.stream.destroy();
    this.hooks.onClose?.();
    this.end();
  }
}

export function streamChunks(stream: Readable): Chunks {
  const chunks = new ReadAhead(stream);
  stream.on('end', () => chunks.end());
  return chunks;
}

/** Each write ends before the next begins, and before the end, which zlib would otherwise join to it and may fail. */
export async function feed(from: Chunks, to: Writable, afterWrite?: (chunk: Buffer) => void): Promise<void> {
  while (!to.destroyed) {
    const chunk = await from.next();
    if (!chunk || to.destroyed) break;
    await new Promise((written) => to.write(chunk, written));
    afterWrite?.(chunk);
  }
  to.end();
}
