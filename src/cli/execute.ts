// Runs a request to its end, and gives the exit status.

import { fstatSync, openSync, statSync } from 'node:fs';
import { counted, QueryError, RunError, UsageError } from '../core/errors.js';
import { markAsOutput } from '../input/files/operands.js';
import { type InputSpec, isLive, statsOf } from '../input/open.js';
import { ClosedPipe, isTerminal, STDIN, STDOUT, writeError } from '../output/standard.js';
import { packSet } from '../plan/physical/packed-set.js';
import type { OutputFormat } from '../plan/physical/pipeline.js';
import { isCollecting } from '../plan/streaming.js';
import type { Tree } from '../plan/tree.js';
import { nodesOf, scansOf } from '../plan/walk.js';
import type { CodeSettings } from '../runtime/backend.js';
import { hintsOfPlan, hintsOfRun, waitingHint } from '../runtime/hints.js';
import { withMemoryExplained } from '../runtime/memory.js';
import type { RunReport } from '../runtime/metrics.js';
import type { RunObserver, RunOptions } from '../runtime/options.js';
import type { Program } from '../runtime/program.js';
import { QueryExecution } from '../runtime/query-execution.js';
import { missedAll, timeNotesOf } from '../runtime/time-notes.js';
import { writeAll } from '../system/files.js';
import { causeText } from '../system/system-error.js';
import { reportOf } from '../watch/report.js';
import { type Arguments, isSurvey, runOptionsOf } from './arguments.js';
import { Delivery, type Host } from './delivery.js';
import { PARTIAL } from './interruption.js';
import { errorText } from './messages.js';
import { EXAMPLES } from './option-table.js';
import { type Presentation, presentationOf } from './presentation.js';
import type { Reporter } from './reporter.js';
import type { Request } from './request.js';
import { missedRangeHint } from './time-filter.js';

export const Status = { done: 0, noRows: 1, badUsage: 2, failed: 3, interrupted: 130 } as const;

/** Shows an error, and gives the exit status for it. */
export async function statusOf(caught: unknown): Promise<number> {
  // Presenters and saved states allocate outside QueryExecution, so their memory errors are explained here.
  const error = withMemoryExplained(caught);
  if (error instanceof ClosedPipe) return Status.done;
  writeError(await errorText(error));
  return error instanceof QueryError || error instanceof UsageError ? Status.badUsage : Status.failed;
}

const STREAM_HINTS_MS = 3000;
/** The largest input that is read a second time, to explain why a time filter matched nothing. */
const MOST_REREAD_BYTES = 256 * 2 ** 20;

/** What the parts of one execution share. */
interface Execution extends Presentation {
  readonly request: Request;
  readonly args: Arguments;
  readonly reporter: Reporter;
  readonly hasStream: boolean;
  readonly delivery: Delivery;
}

interface Started {
  readonly run: QueryExecution;
  output(): AsyncIterable<Uint8Array>;
}

export async function execute(
  request: Request,
  args: Arguments,
  code: CodeSettings & Pick<RunOptions, 'session'>,
  reporter: Reporter,
  host?: Host,
): Promise<number> {
  refuseKeyboardInput(request, args);
  const allInputs = [...request.inputs, ...request.input, ...args.sources.values()];
  const hasStream = !args.merge && (args.follow || allInputs.some(isLive));
  const presentation = await presentationOf(args, request, hasStream, {
    options: { threads: args.threads, zone: args.zone, ...code },
    note: reporter.warn,
  });
  const delivery = new Delivery(presentation.presenter, args, reporter, host);
  const execution = { ...presentation, request, args, reporter, hasStream, delivery };
  if (!hasStream) await reporter.enableProgress();

  const options = { ...code, ...runOptionsOf(args, request.wantsText), ...host?.options };
  const startedAt = Date.now();
  const observer = observerOf(execution, allInputs, () => started.run);
  const started: Started = await start(execution, { ...options, observer });
  const areHeld = presentation.waitsForEnd || Boolean(isSurvey(args) || args.sort) || treesOf(request).some(holdsBack);
  await delivery.deliver({ chunks: started.output(), areHeld, hasStream, interrupt: () => started.run.interrupt() });
  if (args.describe) nameFormats(started.run.report.formatsMet, reporter);
  if (args.describe && !delivery.hasRows && started.run.report.events > 0)
    reporter.warn('no event matches, so there is nothing to describe');
  if (args.contrast !== undefined && !delivery.hasRows) reporter.warn(noContrastText(started.run.report));
  giveHints(execution, started.run, false);
  await hintAtTimeRange(execution, started.run, options);
  if (args.stats) reporter.stats(started.run.report, Date.now() - startedAt);
  return conclude(execution, started.run);
}

/** JSON alone goes without saying. */
function nameFormats(names: readonly string[], reporter: Reporter): void {
  if (names.some((name) => name !== 'json')) reporter.warn(`formats met: ${names.join(', ')}`);
}

function noContrastText({ matches, unmatched }: RunReport): string {
  if (matches === 0) return 'no event matches the condition, so there is nothing to contrast';
  if (unmatched === 0) return 'every event matches the condition, so there are no others to contrast them with';
  return `no field sets the ${counted(matches, 'matching event')} apart from the ${counted(unmatched, 'other')} by more than chance; texts are compared whole`;
}

function refuseKeyboardInput({ input }: Request, { operands, sources }: Arguments): void {
  const isAskedFor = operands.includes('-') || [...sources.values()].some((spec) => spec.kind === 'stdin');
  if (input.some((spec) => spec.kind === 'stdin') && !isAskedFor && isTerminal(STDIN)) {
    throw new UsageError(
      'no input: name a file, or pipe events in',
      `for example: ${EXAMPLES[2][0]}; mql -h shows more`,
    );
  }
}

function observerOf(execution: Execution, inputs: readonly InputSpec[], run: () => QueryExecution): RunObserver {
  const { request, args, reporter, presenter, hasStream, delivery } = execution;
  let hintsAt = hasStream ? Date.now() + STREAM_HINTS_MS : Infinity;
  return {
    warn: reporter.warn,
    fail: (text) => run().isInterrupted || reporter.say(text),
    badLine: args.badLines === undefined ? undefined : badLineWriter(args.badLines, inputs),
    preview: presenter.preview,
    progress(doneBytes, totalBytes) {
      delivery.progress(doneBytes, totalBytes);
      if (Date.now() < hintsAt || (run().report.events === 0 && !run().isCopying)) return;
      hintsAt = Infinity;
      giveHints(execution, run(), true);
      if (args.sort && !args.follow) reporter.hint('--sort waits for the end of the input; with --follow it does not');
      else if (run().isCopying)
        reporter.hint('the query reads its input twice, so it waits for the end; Ctrl-C ends it there');
      else if (request.kind === 'query' && !delivery.hasRows && isTerminal(STDOUT))
        reporter.hint(waitingHint(request.plan, presenter.preview !== undefined));
    },
  };
}

function treesOf(request: Request): readonly Tree[] {
  return request.kind === 'set' ? request.set.members.map(({ tree }) => tree) : [request.plan];
}

function holdsBack({ root }: Tree): boolean {
  if (scansOf(root).length > 1) return true;
  return nodesOf(root).some((node) => node.kind === 'over' || (node.kind !== 'limit' && isCollecting(node)));
}

export function programOf(request: Request, args: Arguments, format?: OutputFormat): Program {
  const { range } = request;
  if (request.kind === 'set') return { kind: 'set', set: packSet(request.set), range };
  const { plan, contrast } = request;
  return isSurvey(args)
    ? { kind: 'describe', leavesOnly: false, format, plan, contrast }
    : { kind: 'query', plan, format };
}

async function start({ request, args, format }: Execution, given: RunOptions): Promise<Started> {
  const options = { ...given, replayOf: request.replayOf };
  if (args.shard || args.emitState || args.merge) {
    const { checkShardable, startStateRun } = await import('../runtime/state/state-run.js');
    if (args.shard) checkShardable(request.kind === 'set' ? request.plans : [request.plan], request.inputs, options);
    if (request.kind === 'query' && (args.emitState || args.merge)) {
      const state = { query: request.text, params: args.params, plan: request.plan, range: request.range, format };
      return startStateRun(
        { ...state, emits: args.emitState ?? false, merges: args.merge ?? false },
        request.input,
        options,
      );
    }
  }
  const run = new QueryExecution(programOf(request, args, format), request.input, options);
  return { run, output: () => run.output() };
}

function giveHints(
  { request, args, reporter, hasStream }: Execution,
  { report }: QueryExecution,
  isRunning: boolean,
): void {
  if (args.quiet || args.merge) return;
  const plan = request.kind === 'query' ? request.plan : undefined;
  for (const hint of plan ? hintsOfPlan(plan, hasStream) : []) reporter.hint(hint);
  // The remaining hints are about absent fields, and a field that this shard lacks may be in another.
  if (args.shard) return;
  // These warnings normally come at the end of the input, which a stream may never reach.
  if (isRunning)
    for (const warning of reportOf(report.findings, { hasReadAll: false }).warnings.values()) reporter.warn(warning);
  for (const [key, hint] of hintsOfRun(plan, report, { isRunning, isStrict: args.strict, dashes: '--' }))
    reporter.hint(hint, key);
}

async function hintAtTimeRange(execution: Execution, run: QueryExecution, options: RunOptions): Promise<void> {
  const { request, args, reporter, hasStream } = execution;
  const { matches, events, bytes, failures, times, hasStoppedEarly } = run.report;
  const hasReadAll = !(run.isInterrupted || hasStoppedEarly || args.shard || args.merge) && failures.length === 0;
  const canReread = !hasStream && bytes <= MOST_REREAD_BYTES && request.inputs.every(({ kind }) => kind === 'file');
  if (request.kind !== 'query' || args.quiet || matches > 0 || events === 0) return;
  if (!hasReadAll || !canReread || missedAll(times)) return;
  reporter.hint(await missedRangeHint(request, args, options));
}

function conclude({ args, reporter, delivery }: Execution, run: QueryExecution): number {
  if (run.isInterrupted) {
    reporter.say(PARTIAL);
    return Status.interrupted;
  }
  const { failure, warning, ambiguity, hint } = timeNotesOf(run.report, args, '--');
  if (failure) reporter.say(failure);
  if (warning) reporter.warn(warning);
  if (ambiguity) reporter.warn(ambiguity);
  reporter.hint(hint);
  if (failure || run.report.failures.length > 0) return Status.failed;
  return args.exitStatus && !delivery.hasRows ? Status.noRows : Status.done;
}

function badLineWriter(path: string, inputs: readonly InputSpec[]): (bytes: Uint8Array) => void {
  const explained = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      throw new RunError(`cannot write ${path}: ${causeText(error)}`);
    }
  };
  const existing = explained(() => statSync(path, { throwIfNoEntry: false }));
  if (
    existing?.isFile() &&
    inputs.map(statsOf).some((stats) => stats?.ino === existing.ino && stats.dev === existing.dev)
  ) {
    throw new UsageError(`--bad-lines would overwrite the input ${path}`);
  }
  const descriptor = explained(() => openSync(path, 'w'));
  markAsOutput(fstatSync(descriptor, { bigint: true }));
  return (bytes) => explained(() => writeAll(descriptor, bytes));
}
