import type { FormatName } from '../formats/registry.js';

/** A row of a result. An integer beyond 2^53 is a bigint. */
export type Row = Record<string, unknown>;

export interface CompileOptions {
  /** The values of `:name` parameters, which are never parsed as query text. */
  readonly params?: Readonly<Record<string, unknown>>;
  /** By default, code is generated where the runtime allows it. `false` runs closures; `required` throws instead. */
  readonly codegen?: boolean | 'required';
  /** Repeats a random sample. */
  readonly seed?: number;
  /** The zone of days and months: an IANA name or an offset. By default UTC. */
  readonly zone?: string;
  /** The zone of times without an offset. By default `zone`. */
  readonly inputZone?: string;
  /** The field or expression that `time()`, `since`, `until` and `sort` read before any logger's keys. */
  readonly time?: string;
  /** The same for `severity()`. */
  readonly level?: string;
  /** The same for `message()`. */
  readonly message?: string;
  /** Told of skipped lines and values, of a fall back to closures, and of hints, which start with `hint: `. The library itself prints nothing. */
  readonly onWarning?: (message: string) => void;
}

export interface CompiledQuery {
  /** Whether the event passes `sample` and `where`. */
  readonly matches: (event: object) => boolean;
  /** The event's row, whether or not it matches. `select *` gives the event itself. */
  readonly project: (event: object) => Row;
  explain(): string;
}

/** Objects whose values are JSON values, bigints or Dates. */
export type Events = Iterable<object> | AsyncIterable<object>;

/** JSON text, whole or in chunks such as a Node readable stream gives. */
export type ByteSource = Uint8Array | AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

export interface QueryOptions extends CompileOptions {
  /** Stops the query, which then throws the signal's reason. */
  readonly signal?: AbortSignal;
  /** The inputs that `from` and `join` name: file paths or streams of bytes. */
  readonly sources?: Readonly<Record<string, string | ByteSource>>;
  /** Counting the calling thread. By default, one for each core. */
  readonly threads?: number;
  /** In bytes. Past it, groups, sorts and joins use temporary files. By default, a share of what the machine allows. */
  readonly memory?: number;
  /** How to read files and bytes. By default, by a file's extension and by how each line looks. */
  readonly input?: FormatName;
  /** Regular expressions whose named groups make an event of a line. The first that matches reads it. */
  readonly parse?: readonly string[];
  /** Reads a line of plain text as the event `{"text":"..."}`. By default, only if the query searches or tests `raw()`. */
  readonly text?: boolean;
  /** Reads only so many events at the end of each file or source of bytes. */
  readonly tail?: number;
  /** Only the events from this time on. Text is read as `--since` reads it, such as `'15m'`. A number is an epoch. */
  readonly since?: string | number | Date;
  /** Only the events up to this time, inclusive. */
  readonly until?: string | number | Date;
  /** Puts the events of all inputs in order of time. */
  readonly sort?: boolean;
  /** Also gives so many events before each match. */
  readonly before?: number;
  /** Also gives so many events after each match. */
  readonly after?: number;
  /** The default of both `before` and `after`. */
  readonly context?: number;
  /** Throws at the first bad line. */
  readonly strict?: boolean;
  readonly anyPrefix?: boolean;
  /** False scans every file, even one that `mql --index` has indexed. */
  readonly index?: boolean;
  /** In bytes. */
  readonly maxLine?: number;
  /** How long an event-time window over a stream waits for stragglers. */
  readonly latenessMs?: number;
  /** Keeps reading files as they grow, until `signal` aborts or iteration stops. */
  readonly follow?: boolean;
  /** Gives the time in epoch ms, for windows, joins and `now()`. */
  readonly clock?: () => number;
}

/** A query's rows. Each iteration runs the query; leaving one early stops it and its threads. */
export interface QueryResult extends AsyncIterable<Row> {
  /** The rows as NDJSON, in chunks of whole lines: the fastest form, and the one that keeps spellings. */
  bytes(): AsyncGenerator<Uint8Array>;
  toArray(): Promise<Row[]>;
}

/** Each of these throws at once for a bad query, and reads nothing until its result is iterated. */
export interface Queries {
  /** Runs a query over files, as the command does. */
  readonly queryFiles: (query: string, paths: string | readonly string[], options?: QueryOptions) => QueryResult;
  /** Runs a query over text, which may be compressed. */
  readonly queryBytes: (query: string, bytes: string | ByteSource, options?: QueryOptions) => QueryResult;
  /** Runs any query over objects, which it never changes. */
  readonly queryEvents: (query: string, events: Events, options?: QueryOptions) => QueryResult;
}

export interface QuerySession extends Queries {
  /** Ends the session's threads. An open session does not keep the process running. */
  close(): Promise<void>;
}
