// The blocks of an index, as pieces of input. log-index/ makes and reads them.

/** A part of a block: its offset in the block, its length and its checksum. */
export type Extent = readonly [offset: number, length: number, checksum: number];

/** The times of a block's events, as `--since` reads them. */
export interface BlockTimes {
  /** How many events have a time, and whether the first one has. */
  readonly events: number;
  readonly startsWithTime: boolean;
  /** These two are in epoch milliseconds. */
  readonly earliest: number;
  readonly latest: number;
  readonly last: readonly [ms: number, nanos: number];
  /** The paths, each a list of keys as JSON, whose every value is the time of its event. */
  readonly paths: readonly string[];
  /** A code for each event, which is the same for those of one minute. */
  readonly minutes?: Extent;
}

/** What is known of a block without reading it. */
export interface BlockSummary {
  readonly lines: number;
  readonly events: number;
  readonly badLines: number;
  /** No bad line would have a time of its own, if a query took it for plain text. */
  readonly badLinesLackTimes: boolean;
  /** The first few bad lines, by their index in the block, and all that are too long. */
  readonly reported: readonly { readonly index: number; readonly cause: string; readonly isTooLong: boolean }[];
  readonly formatsMet: number;
  readonly length: number;
  readonly checksum: number;
  readonly directory: Extent;
  readonly filter: readonly [offset: number, pages: number];
  /** How far each event's line starts from the one before, if single events can be fetched. */
  readonly lineSteps?: Extent;
  /** A bit for each code in `severities`. An event's code is 0 if it has no level, and else its level's rank plus one. */
  readonly levels: number;
  readonly severities: Extent;
  readonly times?: BlockTimes;
}

export interface StoredBlock extends BlockSummary {
  /** Its bytes in the log, after any decompression. */
  readonly start: number;
  readonly end: number;
  /** Where it lies in the index. */
  readonly segment: number;
  readonly offset: number;
}

/** A block, and what the main thread has found out about it. */
export interface BlockToRead {
  readonly block: StoredBlock;
  /** The block's segment is open under this descriptor. */
  readonly descriptor: number;
  /** Its times and levels were read as this query reads them. */
  readonly hasTimes: boolean;
  /** Its columns do not show the lines as this query takes them, as when only one of the two has `--text`. */
  readonly needsText: boolean;
  /** None of its events can add to the result. */
  readonly isRuledOut: boolean;
  /** It was ruled out since none of its lines has the texts that a match needs. */
  readonly lacksNeedles: boolean;
  /** All its events, or none, lie within `--since` and `--until`. */
  readonly inRange?: boolean;
}

/** Consecutive blocks of an index. Any thread can read them. */
export interface Blocks {
  readonly kind: 'blocks';
  readonly blocks: readonly BlockToRead[];
  /** So many further blocks follow as ordinary ranges, since the index would spare them nothing. */
  readonly left: number;
  /** On a log's first piece: how many of its bytes will probably be read as text. */
  readonly bytesToScan?: number;
  /** So many bytes of the file hold one byte of these blocks. It is below 1 if the file is compressed. */
  readonly packing: number;
  /** It is absent if the log cannot be read from the middle, as when it is compressed. */
  readonly log?: { readonly descriptor: number; readonly size: number };
}
