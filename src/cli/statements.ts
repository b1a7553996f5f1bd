// Runs a query file that holds several statements: it checks them all, and then runs each as a command of its own.

import { MqlError, QueryError, UsageError } from '../core/errors.js';
import { type InputSpec, isLive, nameOf } from '../input/open.js';
import { isTerminal, STDIN, STDOUT, writeOut } from '../output/standard.js';
import { namedFieldsOf } from '../plan/named-fields.js';
import { planTree } from '../plan/planner.js';
import { SourceSamples } from '../plan/samples.js';
import type { TableRef } from '../plan/tree.js';
import { readsInput, scansOf } from '../plan/walk.js';
import { copyInput } from '../runtime/inputs-by-scan.js';
import { Session } from '../runtime/session.js';
import { type Statement, statementsOf } from '../syntax/statements.js';
import { TemporaryFile } from '../system/files.js';
import { type Arguments, specOf, zoneOptionsOf } from './arguments.js';
import { Status } from './execute.js';
import { originalFormat } from './presentation.js';
import { Reporter } from './reporter.js';
import { type Request, readText, requestOf } from './request.js';

type Answer = (request: Request, args: Arguments, reporter: Reporter, session?: Session) => Promise<number>;

interface Checked {
  readonly statement: Statement;
  /** Has only the files and the sources that the statement reads. */
  readonly args: Arguments;
  readonly readsFiles: boolean;
}

const SLOW_PIPE_MS = 3000;
const FOR_ONE_QUERY = { follow: '--follow', emitState: '--emit-state', merge: '--merge', badLines: '--bad-lines' };
/** Programs read these as one stream of rows, which a blank line could break. */
const STREAM_FORMATS = ['ndjson', 'logfmt', 'original'];

const pathOf = (spec: InputSpec) => (spec.kind === 'file' ? spec.path : '-');
const namesOf = (source: TableRef) => (source.kind === 'named' ? source.names : []);

class QueryFile {
  readonly text: string;

  constructor(readonly path: string) {
    this.text = readText(path);
  }

  /** Makes an error of the action name the file and its line. */
  async at<T>({ start, text }: Statement, action: () => T | Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof MqlError)) throw error;
      const span = error instanceof QueryError && error.query === text ? error.span : undefined;
      const before = this.text.slice(0, start + (span?.start ?? 0)).split(/\r\n?|\n/);
      const message = `${this.path === '-' ? '(stdin)' : this.path}:${before.length}: ${error.message}`;
      if (!span) throw Object.assign(error, { message });
      const column = before[before.length - 1].length;
      const placed = new QueryError(message, { start: column, end: column + span.end - span.start }, error.hint);
      placed.query = this.text.split(/\r\n?|\n/)[before.length - 1];
      throw placed;
    }
  }
}

/** Finds the mistakes that show without any input, so that they need not wait for a pipe to end. */
function check(statement: Statement, args: Arguments): Checked {
  const plan = planTree(statement.text, {
    params: args.params,
    named: namedFieldsOf(args, '--'),
    samples: new SourceSamples(args.sources),
    arrivalBounds: args.output === 'chart',
    allowsFiles: true,
    hasStream: false,
    ...zoneOptionsOf(args),
  });
  if (args.output === 'original') originalFormat(plan, args);
  const read = scansOf(plan.root).map(({ source }) => source);
  for (const source of read) {
    if (source.kind === 'file' && isLive({ kind: 'file', path: source.path }))
      throw new UsageError(`'${source.path}' can be read only once`, 'give it on the command line, or with --source');
  }
  const sources = new Map([...args.sources].filter(([name]) => read.flatMap(namesOf).includes(name)));
  const readsFiles = read.some((source) => readsInput(source, sources));
  // Each result would open a pager of its own.
  const own = { ...args, queryText: statement.text, sources, operands: readsFiles ? args.operands : [], pager: false };
  return { statement, args: own, readsFiles };
}

function refuseUnread(checked: readonly Checked[], { sources, operands }: Arguments): void {
  const unread = [...sources.keys()].find((name) => !checked.some(({ args }) => args.sources.has(name)));
  if (unread !== undefined)
    throw new UsageError(`no statement reads the source '${unread}'`, `name it in a query: from ${unread}`);
  if (operands.length > 0 && !checked.some(({ readsFiles }) => readsFiles))
    throw new UsageError('no statement would read the files', 'give from a name without a --source');
}

/** Copies each input that can be read only once, and gives what stands in for an input. */
async function copyPipes(checked: readonly Checked[], args: Arguments, reporter: Reporter) {
  const readsStandardInput = args.operands.length === 0 && !isTerminal(STDIN) && checked.some((one) => one.readsFiles);
  const specs = [...(readsStandardInput ? ['-'] : args.operands).map(specOf), ...args.sources.values()];
  const pipes = new Map(
    specs.filter((spec) => spec.kind === 'stdin' || isLive(spec)).map((spec) => [pathOf(spec), spec]),
  );
  const copies = new Map<string, InputSpec>();
  const slow = setTimeout(() => reporter.hint('several statements wait for the end of the input'), SLOW_PIPE_MS);
  const copy = async ([path, spec]: [string, InputSpec]) => {
    const file = new TemporaryFile();
    await copyInput(spec, file);
    copies.set(path, { kind: 'rows', descriptor: file.descriptor, size: file.length, copyOf: nameOf(spec) });
  };
  await Promise.all([...pipes].map(copy)).finally(() => clearTimeout(slow));
  return (spec: InputSpec) => copies.get(pathOf(spec)) ?? spec;
}

/** What is written before the first result, between two, and after the last. */
function framingOf({ output, explain, explainCode }: Arguments): readonly [string, string, string] {
  if (output === 'json' && !explainCode) return ['[\n', ',\n', ']\n'];
  const isStream = STREAM_FORMATS.includes(output ?? (explain || explainCode ? '' : 'ndjson'));
  return ['', isStream && !isTerminal(STDOUT) ? '' : '\n', ''];
}

async function runSeveral(file: QueryFile, statements: readonly Statement[], given: Arguments, answer: Answer) {
  for (const [key, flag] of Object.entries(FOR_ONE_QUERY)) {
    if (given[key as keyof typeof FOR_ONE_QUERY])
      throw new UsageError(`${flag} takes one query, and ${file.path} has ${statements.length} statements`);
  }
  const reporter = new Reporter(given.quiet ?? false, { warnsOnce: true });
  const args = { ...given, now: Date.now() };
  const checked: Checked[] = [];
  for (const statement of statements) checked.push(await file.at(statement, () => check(statement, args)));
  refuseUnread(checked, args);

  const standIn = args.explain || args.explainCode ? undefined : await copyPipes(checked, args, reporter);
  const runs = [];
  for (const { statement, args } of checked) {
    const own = { ...args, sources: new Map([...args.sources].map(([name, spec]) => [name, standIn?.(spec) ?? spec])) };
    runs.push({
      statement,
      args: own,
      request: await file.at(statement, () => requestOf(own, reporter.warn, standIn)),
    });
  }

  const [opening, between, closing] = framingOf(args);
  const session = new Session();
  const statuses: number[] = [];
  try {
    for (const { statement, request, args } of runs) {
      writeOut(statuses.length === 0 ? opening : between);
      statuses.push(await file.at(statement, () => answer(request, args, reporter, session)));
      if (statuses.at(-1) === Status.interrupted) break;
    }
  } finally {
    writeOut(closing);
  }
  // For `--exit-status`, one statement with rows is enough.
  const others = statuses.filter((status) => status !== Status.noRows);
  return others.length === 0 ? Status.noRows : others.reduce((worst, status) => Math.max(worst, status));
}

/** Gives the exit status. */
export async function runQueryFile(path: string, args: Arguments, reporter: Reporter, answer: Answer): Promise<number> {
  const file = new QueryFile(path);
  const statements = await file.at({ start: 0, text: file.text }, () => statementsOf(file.text));
  if (statements.length > 1) return runSeveral(file, statements, args, answer);
  // A saved state names its query by the whole text of the file.
  const own = { ...args, queryText: file.text };
  return answer(await requestOf(own, reporter.warn), own, reporter);
}
