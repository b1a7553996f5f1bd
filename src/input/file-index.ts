// How an index takes part in reading a file. The index itself is in log-index/.

import type { Listed } from './files/moved.js';
import type { Opened } from './open.js';
import type { Input, Piece } from './piece.js';

/** A file of a query's input, as an index gets it. */
export interface IndexedFile {
  readonly input: Input;
  readonly path: string;
  readonly listed: Listed;
  /** The next input is the log's next file, and may hold the rest of a line. */
  readonly isContinued: boolean;
  open(): Promise<Opened>;
  /** Reads the file as if it had no index. A file that can be cut may be read from where an earlier range ended. */
  scan(from?: number): AsyncGenerator<Piece>;
  /** Whether the last scan ended inside one of a container's split lines. */
  endedInLine(): boolean;
  /** Closes the file, if `open` was called and no scan ran to its end. */
  release(): void;
}

export interface FileIndex {
  /** No line may go on from one of a log's files into the next, as when each gets an index of its own. */
  readonly readsFilesAlone?: boolean;
  /** Gives all the file's pieces. */
  read(file: IndexedFile): AsyncGenerator<Piece>;
  /** Closes what it still has open. */
  close(): void;
}
