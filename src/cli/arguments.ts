import { Command, CommanderError, Option } from 'commander';
import { parseDuration } from '../core/duration.js';
import { nearest, UsageError } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import type { ZoneOptions } from '../core/query-zones.js';
import type { Value } from '../core/value.js';
import type { FormatName } from '../formats/registry.js';
import type { Shard } from '../input/inputs.js';
import type { InputSpec } from '../input/open.js';
import type { Parameters } from '../plan/lower/lowerer.js';
import { namedFieldsOf } from '../plan/named-fields.js';
import type { CodeSettings } from '../runtime/backend.js';
import { LARGEST_MAX_LINE, type RunOptions } from '../runtime/options.js';
import { FORMATS, flagsOf, OPTIONS, type OptionEntry, type SHELLS } from './option-table.js';

export type OutputName = (typeof FORMATS)[number];

/** The options as commander gives them. */
interface Flags {
  readonly output?: OutputName;
  readonly color?: 'auto' | 'always' | 'never';
  readonly completions?: (typeof SHELLS)[number];
  readonly queryFile?: string;
  readonly badLines?: string;
  readonly dumpCode?: string;
  readonly queries?: string;
  readonly input?: FormatName;
  readonly parse?: string[];
  readonly codegen: boolean;
  readonly zone?: string;
  readonly inputZone?: string;
  readonly time?: string;
  readonly level?: string;
  readonly message?: string;
  readonly since?: string;
  readonly until?: string;
  readonly where?: string[];
  readonly interactive?: boolean;
  readonly sort?: boolean;
  readonly pager: boolean;
  readonly text?: boolean;
  readonly follow?: boolean;
  readonly exitStatus?: boolean;
  readonly strict?: boolean;
  readonly anyPrefix?: boolean;
  readonly quiet?: boolean;
  readonly describe?: boolean;
  readonly contrast?: string;
  readonly stats?: boolean;
  readonly explain?: boolean;
  readonly explainCode?: boolean;
  readonly requireCodegen?: boolean;
  readonly tag?: boolean;
  readonly emitState?: boolean;
  readonly merge?: boolean;
  /** `--index` is `buildsIndex`, and `--no-index` makes `index` false. */
  readonly buildsIndex?: boolean;
  readonly index?: boolean;
  readonly dropIndex?: boolean;
  /** `--config` is `configFile`, and `--no-config` makes `config` false. */
  readonly configFile?: string;
  readonly config?: boolean;
  readonly version?: boolean;
  readonly help?: boolean;
  readonly functions?: boolean;
}

type RawOptions = Partial<
  Record<
    | 'threads'
    | 'seed'
    | 'lateness'
    | 'maxLine'
    | 'memory'
    | 'tail'
    | 'context'
    | 'beforeContext'
    | 'afterContext'
    | 'shard',
    string
  > &
    Record<'arg' | 'argjson' | 'source', string[]>
>;

export interface GivenOption {
  readonly name: string;
  readonly value?: string;
}

export interface Arguments extends Flags {
  /** The options as they were written, under their long names. */
  readonly given: readonly GivenOption[];
  readonly operands: readonly string[];
  /** A statement of the `--query-file`, once that is read. */
  readonly queryText?: string;
  /** The moment from which `--since` and `--until` count back, if several statements must share it. */
  readonly now?: number;
  readonly params: Parameters;
  readonly sources: ReadonlyMap<string, InputSpec>;
  readonly threads?: number;
  readonly seed?: number;
  readonly latenessMs?: number;
  readonly maxLine?: number;
  readonly memory?: number;
  readonly tail?: number;
  readonly before: number;
  readonly after: number;
  readonly shard?: Shard;
}

const MOST_THREADS = 256;
const LEAST_MEMORY = 1 << 20;

/** Matches a query that looks like an option, such as `-x > 1`. No option's name has a space in it. */
const NO_OPTION = /^-(?!-[\w-]+=).*\s/s;
/** Put before such a query, so that commander does not see its `-`. No real argument can hold a NUL. */
const MARK = '\0';

/** `--sort` and the context options need one query over the whole input, so they conflict with these options. */
const WITHOUT_EVENT_ORDER = ['describe', 'contrast', 'queries', 'shard', 'emitState', 'merge'];

const CONFLICTS: Readonly<Record<string, string[]>> = {
  ...Object.fromEntries(
    ['sort', 'context', 'before-context', 'after-context'].map((name) => [name, WITHOUT_EVENT_ORDER]),
  ),
  describe: ['queryFile', 'queries', 'emitState', 'merge', 'explain', 'explainCode'],
  contrast: ['describe', 'queryFile', 'queries', 'emitState', 'merge', 'explain', 'explainCode'],
  queries: ['queryFile', 'emitState', 'merge'],
  'emit-state': ['follow', 'output'],
  merge: ['follow', 'shard', 'tail', 'input'],
  shard: ['follow', 'tail'],
  where: ['queries', 'emitState', 'merge'],
  interactive: [
    ...['queryFile', 'queries', 'describe', 'contrast', 'follow', 'badLines'],
    ...['shard', 'emitState', 'merge', 'explain', 'explainCode'],
  ],
  'require-codegen': ['codegen'],
};

/** These do no harm to any command, and may come from an alias. */
const ALWAYS_TAKEN = [
  'quiet',
  'color',
  'no-pager',
  'zone',
  'input-zone',
  'threads',
  'memory',
  'no-codegen',
  'config',
  'no-config',
  'help',
];

/** The commands that run no query, and the other options that each takes. */
const TAKEN_BY: Readonly<Record<string, readonly string[]>> = {
  index: ['input', 'parse', 'text', 'no-text', 'time', 'level', 'message', 'any-prefix', 'max-line'],
  'drop-index': [],
};

/** What to do instead of the commonest options of jq, grep and SQL shells. */
const FOREIGN_OPTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(?:-c?[rj]c?|--raw-output)$/, 'for values without quotes, use -o raw'],
  [/^(?:-c|--compact-output)$/, 'each row is on one line already'],
  [
    /^(?:-n\d*|--lines|--head|--limit)$/,
    'for the last N events, use --tail N; for the first, end the query with limit N',
  ],
  [/^(?:-s|--slurp)$/, 'for one array, use -o json; aggregates such as count(*) need no option'],
  [/^--ignore-case$/, "to ignore letter case, write a ilike '%text%' or a =~ /(?i)text/"],
  [/^--(?:csv|tsv|json|table|raw|pretty|format)$/, `choose a format with -o: ${FORMATS.join(', ')}`],
];

export function specOf(path: string): InputSpec {
  return path === '-' ? { kind: 'stdin' } : { kind: 'file', path };
}

const unmarked = (text: string) => text.replaceAll(MARK, '');

function adviceOn({ code, message }: CommanderError): string {
  const [, unknown] = (code === 'commander.unknownOption' && /'(-[^=]*).*'$/s.exec(message)) || [];
  const foreign = FOREIGN_OPTIONS.find(([flag]) => flag.test(unknown ?? ''))?.[1];
  const meant = unknown?.startsWith('--')
    ? nearest(
        unknown.slice(2),
        OPTIONS.map(({ name }) => name),
      )
    : undefined;
  return foreign ?? (meant ? `did you mean --${meant}?` : 'mql --help lists the options');
}

/**
 * Whether the arguments may name an option. A `--no-` option is always defined, because it sets a default of true. So
 * is `--text`, because otherwise `--no-text` would turn it on by default.
 */
function mayBeAmong(flags: string, { name, short }: OptionEntry): boolean {
  return (
    name.startsWith('no-') || name === 'text' || flags.includes(name) || (short !== undefined && flags.includes(short))
  );
}

/** Defining every option takes a millisecond, so the parser gets only those that the arguments may name. */
function parserFor(argv: readonly string[]): Command {
  const flags = argv.filter((word) => word.startsWith('-')).join(' ');
  const command = new Command('mql')
    .argument('[operands...]')
    .helpOption(false)
    .showSuggestionAfterError(false)
    .exitOverride()
    .configureOutput({ outputError() {} });
  for (const entry of OPTIONS.filter((entry) => mayBeAmong(flags, entry))) {
    const { name, value, choices, repeats } = entry;
    const option = new Option(flagsOf({ ...entry, value: value && `<${value}>` })).conflicts(CONFLICTS[name] ?? []);
    // Commander would take `--index` and `--no-index` for the two values of one option.
    if (name === 'index') option.attributeName = () => 'buildsIndex';
    if (name === 'config') option.attributeName = () => 'configFile';
    if (choices) option.choices(choices);
    else if (repeats) option.argParser((next, earlier: string[] = []) => [...earlier, unmarked(next)]);
    else if (value) option.argParser(unmarked);
    command.addOption(option);
  }
  return command;
}

function refuseQueryOptions(command: Command): void {
  const given = command.options
    .filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli')
    .map((option) => option.name());
  const name = given.find((name) => Object.hasOwn(TAKEN_BY, name));
  const other = name && given.find((other) => ![name, ...ALWAYS_TAKEN, ...TAKEN_BY[name]].includes(other));
  if (!other) return;
  const isNegated = other === 'text' && command.getOptionValue('text') === false;
  throw new UsageError(
    `--${name} cannot be used with --${isNegated ? 'no-' : ''}${other}`,
    `it runs no query, and takes only paths${name === 'index' ? ' and the options that say how to read them' : ''}`,
  );
}

export function parseArguments(argv: readonly string[]): Arguments {
  const command = parserFor(argv);
  const given: GivenOption[] = [];
  for (const name of command.options.map((option) => option.name()))
    command.on(`option:${name}`, (value?: string) => given.push({ name, value: value && unmarked(value) }));
  try {
    command.parse(
      argv.map((word) => (NO_OPTION.test(word) ? MARK + word : word)),
      { from: 'user' },
    );
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new UsageError(unmarked(error.message).replace(/^error: /, ''), adviceOn(error));
  }
  const {
    threads,
    seed,
    lateness,
    maxLine,
    memory,
    tail,
    context = '0',
    beforeContext,
    afterContext,
    shard,
    arg = [],
    argjson = [],
    source = [],
    ...flags
  } = command.opts<Flags & RawOptions>();
  if (flags.buildsIndex || flags.dropIndex) refuseQueryOptions(command);
  if (flags.tag && flags.queries === undefined) throw new UsageError('--tag needs --queries');
  if (flags.describe && flags.output === 'chart') throw new UsageError('--describe cannot be charted', 'use -o table');
  const params = [
    ...pairs('--arg', arg),
    ...pairs('--argjson', argjson).map(([name, text]) => [name, jsonOf(name, text)] as const),
  ];
  const sources = new Map(pairs('--source', source).map(([name, path]) => [name, specOf(path)]));
  if (sources.size < source.length)
    throw new UsageError(
      'two --source options have the same name',
      'give each its own, and read them all with: from a, b',
    );
  return {
    ...flags,
    given,
    zone: flags.zone === 'local' ? localZone() : flags.zone,
    inputZone: flags.inputZone === 'local' ? localZone() : flags.inputZone,
    operands: command.args.map(unmarked),
    params: Object.fromEntries(params),
    sources,
    threads: threads === undefined ? undefined : wholeNumber('--threads', threads, 1, MOST_THREADS),
    seed:
      seed === undefined ? undefined : wholeNumber('--seed', seed, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    latenessMs: lateness === undefined ? undefined : durationOf(lateness),
    maxLine: maxLine === undefined ? undefined : Math.min(sizeOf('--max-line', maxLine, 1), LARGEST_MAX_LINE),
    memory: memory === undefined ? undefined : sizeOf('--memory', memory, LEAST_MEMORY),
    before: wholeNumber(beforeContext === undefined ? '-C' : '-B', beforeContext ?? context, 0),
    after: wholeNumber(afterContext === undefined ? '-C' : '-A', afterContext ?? context, 0),
    tail: tail === undefined ? undefined : wholeNumber('--tail', tail, 0),
    shard: shard === undefined ? undefined : shardOf(shard),
  };
}

/** The machine's zone. If TZ holds a rule such as `JST-9`, Intl has no name for it, so its present offset is used. */
function localZone(): string {
  const name: string | undefined = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return name?.includes('/') && name !== 'Etc/Unknown'
    ? name
    : new Date().toTimeString().slice('00:00:00 GMT'.length, '00:00:00 GMT+0000'.length);
}

function pairs(option: string, texts: readonly string[]): (readonly [string, string])[] {
  return texts.map((text) => {
    const equals = text.indexOf('=');
    if (equals < 1) throw new UsageError(`${option} takes NAME=VALUE, not '${text}'`);
    return [text.slice(0, equals), text.slice(equals + 1)];
  });
}

function jsonOf(name: string, text: string): Value {
  try {
    return parseJson(text);
  } catch {
    throw new UsageError(`--argjson ${name} is not JSON`, `for plain text, use --arg ${name}=...`);
  }
}

function wholeNumber(option: string, text: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  const range = least < 0 ? '' : ` from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ' up'}`;
  throw new UsageError(`${option} takes a whole number${range}, not '${text}'`);
}

function durationOf(text: string): number {
  const ms = /^\d+(\.\d+)?$/.test(text) ? 1000 * Number(text) : parseDuration(text);
  if (ms === null) throw new UsageError(`--lateness takes a time such as 500ms, 10s or 1m, not '${text}'`);
  return ms;
}

function sizeOf(option: string, text: string, least: number): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(text) ?? [];
  const bytes = Math.floor(Number(number) * 1024 ** (unit === '' ? 0 : 'kmgt'.indexOf(unit.toLowerCase()) + 1));
  if (bytes >= least) return bytes;
  if (bytes > 0) throw new UsageError(`${option} takes at least ${least} bytes, not '${text}'`);
  throw new UsageError(`${option} takes a size such as 256MiB or 2GiB, not '${text}'`);
}

function shardOf(text: string): Shard {
  const [index, count] = (/^(\d{1,9})\/(\d{1,9})$/.exec(text) ?? []).slice(1).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new UsageError(`--shard takes I/N, with I from 1 to N, not '${text}'`);
}

export function zoneOptionsOf({ zone, inputZone, merge }: Arguments): ZoneOptions {
  return { zone, inputZone, allowsMisleading: merge };
}

/** Whether the rows are about the input's fields, in place of a query's. */
export function isSurvey({ describe, contrast }: Pick<Arguments, 'describe' | 'contrast'>): boolean {
  return describe === true || contrast !== undefined;
}

export function codeSettingsOf({ requireCodegen, codegen, dumpCode }: Arguments): CodeSettings {
  return { codegen: requireCodegen ? 'required' : codegen, dumpFolder: dumpCode };
}

/** The options that pass unchanged to the engine. `wantsText` is the default of `--text`. */
export function runOptionsOf(args: Arguments, wantsText: RunOptions['text']): RunOptions {
  const { threads, memory, strict, anyPrefix, maxLine, seed, latenessMs, follow, tail, shard, sources } = args;
  const reading = {
    format: args.input,
    parse: args.parse,
    text: args.text ?? wantsText,
    follow,
    tail,
    strict,
    anyPrefix,
    maxLine,
  };
  const resources = { threads, memory, wantsFewRows: args.output === 'chart' };
  return {
    ...reading,
    ...resources,
    seed,
    latenessMs,
    shard,
    sources,
    index: args.index === false ? false : undefined,
    exactCounts: args.stats,
    named: namedFieldsOf(args, '--'),
    ...zoneOptionsOf(args),
  };
}
