// Each option is defined once, here. The parser, the help, the man page and the completions are made from this.

import { FORMAT_NAMES } from '../formats/registry.js';

export const FORMATS = [
  'log',
  'ndjson',
  'json',
  'pretty',
  'table',
  'markdown',
  'csv',
  'tsv',
  'logfmt',
  'raw',
  'original',
  'chart',
] as const;
export const SHELLS = ['bash', 'zsh', 'fish'] as const;

export interface OptionEntry {
  readonly name: string;
  readonly short?: string;
  /** What its value is called, if it takes one. FILE and DIR complete as paths. */
  readonly value?: string;
  readonly choices?: readonly string[];
  readonly repeats?: boolean;
  readonly summary: string;
  /** Shown in the one-screen help. */
  readonly isCommon?: boolean;
}

export const OPTION_GROUPS: Readonly<Record<string, readonly OptionEntry[]>> = {
  Query: [
    { name: 'interactive', short: 'i', summary: 'open a prompt, to ask many questions of the files', isCommon: true },
    { name: 'query-file', short: 'f', value: 'FILE', summary: 'read the query from a file, or several parted by ;' },
    { name: 'arg', value: 'NAME=TEXT', repeats: true, summary: 'give :NAME a text value' },
    { name: 'argjson', value: 'NAME=JSON', repeats: true, summary: 'give :NAME a JSON value' },
    { name: 'source', value: 'NAME=FILE', repeats: true, summary: 'name an input for from and join' },
    { name: 'describe', summary: "list the input's fields; a condition may stand in the query's place" },
    { name: 'contrast', value: 'CONDITION', summary: 'show how the events that match differ from the others' },
    { name: 'queries', value: 'FILE', summary: 'run many queries in one pass: lines of {"id":...,"query":...}' },
    { name: 'tag', summary: 'with --queries, write each matching event once, with the ids' },
    { name: 'seed', value: 'N', summary: 'repeat a random sample' },
    {
      name: 'lateness',
      value: 'TIME',
      summary: "how long a stream's event-time window waits for stragglers; 10s by default",
    },
  ],
  'Choosing events': [
    { name: 'follow', short: 'F', summary: 'keep reading as files grow, rotate or appear', isCommon: true },
    { name: 'tail', value: 'N', summary: 'read only the last N events of each file', isCommon: true },
    { name: 'since', value: 'TIME', summary: 'only events from then on: a time, or so long ago: 15m', isCommon: true },
    { name: 'until', value: 'TIME', summary: 'only events up to then' },
    { name: 'where', value: 'CONDITION', repeats: true, summary: 'only events that pass it, whatever the query' },
    { name: 'sort', summary: 'put the events of all inputs in order of time', isCommon: true },
    { name: 'context', short: 'C', value: 'N', summary: 'also give the N events around each match', isCommon: true },
    { name: 'before-context', short: 'B', value: 'N', summary: 'also give the N events before each match' },
    { name: 'after-context', short: 'A', value: 'N', summary: 'also give the N events after each match' },
  ],
  Reading: [
    { name: 'input', value: 'FORMAT', choices: FORMAT_NAMES, summary: `read as ${FORMAT_NAMES.join(', ')}` },
    { name: 'parse', value: 'REGEX', repeats: true, summary: "make an event of each line's named groups" },
    { name: 'text', summary: 'read a plain line as {"text":...}; on by itself for a search, text or no query' },
    { name: 'no-text', summary: 'take plain lines for bad ones, whatever the query' },
    { name: 'time', value: 'FIELD', summary: "the field or expression that gives an event's time" },
    { name: 'level', value: 'FIELD', summary: 'the field or expression that gives its level' },
    { name: 'message', value: 'FIELD', summary: 'the field or expression that gives its message' },
    { name: 'strict', summary: 'fail on a bad line, or a field that no event has' },
    { name: 'bad-lines', value: 'FILE', summary: 'check every line, and write the skipped ones there' },
    { name: 'any-prefix', summary: 'read the object at the end of a line, whatever stands before it' },
    { name: 'input-zone', value: 'NAME', summary: 'the zone of times that have no offset; that of --zone by default' },
    { name: 'max-line', value: 'SIZE', summary: 'the longest line to read; 256MiB by default' },
  ],
  Writing: [
    { name: 'output', short: 'o', value: 'FORMAT', choices: FORMATS, summary: FORMATS.join(' '), isCommon: true },
    {
      name: 'color',
      value: 'WHEN',
      choices: ['auto', 'always', 'never'],
      summary: 'auto, always or never; NO_COLOR and FORCE_COLOR count too',
    },
    {
      name: 'zone',
      value: 'NAME',
      summary: 'the zone, or local, in which times are shown and days begin; UTC by default',
    },
    { name: 'no-pager', summary: 'write long output straight to the terminal, not through $PAGER' },
    { name: 'exit-status', short: 'e', summary: 'exit with 1 when no row came out' },
    { name: 'quiet', short: 'q', summary: 'no warnings, hints or progress' },
    { name: 'stats', summary: 'report lines, events, matches, bad lines, bytes, time and throughput' },
  ],
  Indexing: [
    { name: 'index', summary: 'index the files instead of running a query, so that later queries read less' },
    { name: 'drop-index', summary: 'remove the index of the files, or with none, of all files' },
    { name: 'no-index', summary: 'scan the files, even those that have an index' },
  ],
  'Threads, memory and machines': [
    { name: 'threads', value: 'N', summary: 'use at most N threads; one for each core, up to 16, by default' },
    { name: 'memory', value: 'SIZE', summary: 'past this, groups, sorts and joins move to temporary files' },
    { name: 'shard', value: 'I/N', summary: 'read only the I-th of N parts of the files' },
    { name: 'emit-state', summary: 'write a partial result, for --merge' },
    { name: 'merge', summary: 'read partial results instead of events' },
  ],
  Inspecting: [
    { name: 'explain', summary: 'print the plan and read nothing; with -o json, for programs' },
    { name: 'explain-code', summary: 'print the generated JavaScript and read nothing' },
    { name: 'dump-code', value: 'DIR', summary: 'save the generated JavaScript where a debugger or profiler finds it' },
    { name: 'no-codegen', summary: 'run on closures instead of generated code' },
    { name: 'require-codegen', summary: 'fail instead of falling back to closures' },
  ],
  Defaults: [
    { name: 'config', value: 'FILE', summary: 'read default options, one a line; $MQL_CONFIG by default' },
    { name: 'no-config', summary: 'read no default options' },
  ],
  Help: [
    { name: 'help', short: 'h', summary: 'explain every option; -h is a guide of one screen' },
    { name: 'functions', summary: 'list the functions and aggregates' },
    { name: 'completions', value: 'SHELL', choices: SHELLS, summary: 'print completions for bash, zsh or fish' },
    { name: 'version', short: 'V', summary: 'print the version' },
  ],
};

export const OPTIONS = Object.values(OPTION_GROUPS).flat();

export const USAGE = 'mql [options] [QUERY] [FILE...]';
export const SUMMARY = 'read and query logs with SQL';

export const EXAMPLES: readonly (readonly [command: string, meaning: string])[] = [
  ['mql app.log', 'read a log'],
  [`mql "'timeout' and severity() >= 'warn'" app.log`, 'search and filter, keeping whole events'],
  ['kubectl logs -f api | mql "select path, status where status >= 500"', 'pick fields from a live stream'],
  ['mql --describe app.log', 'see what fields there are'],
  ['mql "select app, count(*), p99(ms) group by app" access.log.gz', 'count and measure by group'],
  [`mql -o chart "select count(*) window 1m on ts where ts > ago('1h')" app.log`, 'chart the last hour'],
];

export function flagsOf({ name, short, value }: OptionEntry): string {
  return `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`;
}
