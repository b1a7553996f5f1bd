// How an index takes part in reading a file. The index itself is in log-index/.

import type { Listed } from './files/moved.js';
import type { Opened } from './open.js';
import type { Input, Piece } from './piece.js';
import type { Blocks } from './stored-blocks.js';

/** A regular file among a query's inputs. */
export interface ListedInput {
  readonly input: Input;
  readonly path: string;
  readonly listed: Listed;
}

/** A file whose turn has come. */
export interface IndexedFile extends ListedInput {
  /** The next input is the log's next file, and may hold the rest of a line. */
  readonly isContinued: boolean;
  open(): Promise<Opened>;
  /** Reads the file as if it had no index. A file that can be cut may be read from where an earlier range ended. */
  scan(from?: number): AsyncGenerator<Piece>;
  /** Whether the last scan ended inside one of a container's split lines. */
  endedInLine(): boolean;
  /** Closes the file, unless a scan has run to its end. */
  release(): void;
}

/** How many of a piece's blocks were scanned, and how long all took. */
export interface BlockCosts {
  readonly scanned: number;
  readonly ms: number;
}

export interface FileIndex {
  /** No line may go on from one of a log's files into the next, as when each gets an index of its own. */
  readonly readsFilesAlone?: boolean;
  /** Gives all the file's pieces. */
  read(file: IndexedFile): AsyncGenerator<Piece>;
  /** Whether none of a compressed file will be read, so that it need not be decompressed ahead. */
  replaces(file: IndexedFile): Promise<boolean>;
  /** Is told what each piece of blocks turned out to cost, so that it can suit the later ones to that. */
  learn?(piece: Blocks, costs: BlockCosts): void;
  /** Closes what it still has open. */
  close(): void;
}
