import { RunError } from '../core/errors.js';
import { TemporaryFile } from '../system/files.js';
import { eachChunk, fileChunks } from './chunks.js';

export interface BacklogLimits {
  /** What is gathered in memory before it moves to a temporary file. */
  readonly partBytes: number;
  readonly mostFiles: number;
}

/** Keeps the latest bytes of a stream, so that they can be read again. */
export class Backlog {
  private files: TemporaryFile[] = [];
  private recent: Buffer[] = [];
  private recentBytes = 0;

  constructor(private readonly limits: BacklogLimits) {}

  add(chunk: Buffer): void {
    this.recent.push(Buffer.from(chunk));
    this.recentBytes += chunk.length;
  }

  /** Gives up the oldest bytes if there is no room for them. They must be read to their end. */
  makeRoom(): AsyncIterable<Buffer> | undefined {
    if (this.recentBytes < this.limits.partBytes) return undefined;
    const { recent } = this;
    this.recent = [];
    this.recentBytes = 0;
    const file = stored(recent);
    if (!file) return drained(this.files.splice(0), recent);
    this.files.push(file);
    return this.files.length > this.limits.mostFiles ? drained(this.files.splice(0, 1), []) : undefined;
  }

  bytes(): AsyncIterable<Buffer> {
    return bytesIn(this.files, this.recent);
  }

  close(): void {
    for (const file of this.files.splice(0)) file.close();
  }
}

/** Undefined if the temporary folder is full or cannot be written, which must not stop a sound stream. */
function stored(chunks: readonly Buffer[]): TemporaryFile | undefined {
  let file: TemporaryFile | undefined;
  try {
    file = new TemporaryFile();
    for (const chunk of chunks) file.append(chunk);
    return file;
  } catch (error) {
    file?.close();
    if (error instanceof RunError) return undefined;
    throw error;
  }
}

async function* bytesIn(files: readonly TemporaryFile[], recent: readonly Buffer[]): AsyncGenerator<Buffer> {
  for (const file of files) yield* eachChunk(fileChunks(file.descriptor, 0, () => {}));
  yield* recent;
}

async function* drained(files: readonly TemporaryFile[], recent: readonly Buffer[]): AsyncGenerator<Buffer> {
  try {
    yield* bytesIn(files, recent);
  } finally {
    for (const file of files) file.close();
  }
}
