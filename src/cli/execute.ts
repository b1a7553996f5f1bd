// Runs a request to its end, and gives the exit status.

import { openSync, statSync } from 'node:fs';
import { RunError, UsageError } from '../core/errors.js';
import type { CodeSettings } from '../engine/backend.js';
import type { RunObserver, RunOptions } from '../engine/options.js';
import { Run } from '../engine/run.js';
import { packSet } from '../exec/sets/packed-set.js';
import { type InputSpec, isLive, statsOf } from '../input/open.js';
import { causeText } from '../input/system-error.js';
import { writeAll } from '../output/files.js';
import { ClosedPipe, isTerminal, STDIN } from '../output/standard.js';
import { checkSplittable } from '../plan/split.js';
import { isCollecting, type Stage } from '../plan/stages.js';
import type { Arguments } from './arguments.js';
import { arrivalWindowHint, fieldHints, wholeMatchHint } from './hints.js';
import { EXAMPLES } from './option-table.js';
import { presentationOf } from './presentation.js';
import type { Reporter } from './reporter.js';
import type { Request } from './request.js';

export const Status = { done: 0, noRows: 1, badUsage: 2, failed: 3, interrupted: 130 } as const;

const STREAM_HINTS_MS = 3000;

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
  return (bytes) => explained(() => writeAll(descriptor, bytes));
}

async function start(request: Request, args: Arguments, formatting: readonly Stage[], options: RunOptions) {
  if (args.shard) {
    (await import('../engine/state/coverage.js')).checkShardable(request.inputs);
    for (const { stages } of request.kind === 'set' ? request.set.members : [request.plan]) checkSplittable(stages);
  }
  if (request.kind === 'query' && (args.emitState || args.merge)) {
    const { startStateRun } = await import('../engine/state/state-run.js');
    const state = { query: request.text, params: args.params, stages: request.plan.stages, formatting };
    return startStateRun(
      { ...state, emits: args.emitState ?? false, merges: args.merge ?? false },
      request.inputs,
      options,
    );
  }
  const program =
    request.kind === 'set'
      ? { kind: 'set' as const, set: packSet(request.set) }
      : { kind: 'query' as const, stages: [...request.plan.stages, ...formatting] };
  const run = new Run(program, request.inputs, options);
  return { run, output: () => run.output() };
}

export async function execute(
  request: Request,
  args: Arguments,
  code: CodeSettings,
  reporter: Reporter,
): Promise<number> {
  const { inputs } = request;
  const plan = request.kind === 'query' ? request.plan : undefined;
  const isOwnChoice = args.operands.includes('-') || [...args.sources.values()].some((spec) => spec.kind === 'stdin');
  if (inputs.some((spec) => spec.kind === 'stdin') && !isOwnChoice && isTerminal(STDIN)) {
    throw new UsageError('no input: name a file, or pipe events in', `for example: ${EXAMPLES[2][0]}`);
  }
  const allInputs = [...inputs, ...args.sources.values()];
  const hasStream = !args.merge && (args.follow || allInputs.some((spec) => isLive(spec, statsOf(spec))));
  const { threads, strict, anyPrefix, maxLine, seed, latenessMs, follow, shard, sources } = args;
  const { presenter, stages, waitsForEnd } = await presentationOf(args, plan, hasStream, {
    options: { threads, ...code },
    note: reporter.warn,
  });
  reporter.clearScreen = presenter.clear;
  if (!hasStream) await reporter.enableProgress();

  const startedAt = Date.now();
  let hintsAt = hasStream && !args.quiet ? startedAt + STREAM_HINTS_MS : Infinity;
  const giveHints = (isRunning: boolean) => {
    const hints = args.quiet || args.merge || shard ? new Map() : fieldHints(run, isRunning);
    for (const [field, hint] of hints) reporter.hint(hint, field);
    const isFruitless = hints.size === 0 && run.ledger.matches === 0 && run.ledger.events > 0 && !shard;
    if (isFruitless && request.kind === 'query') reporter.hint(wholeMatchHint(request.text));
  };
  const observer: RunObserver = {
    warn: reporter.warn,
    fail: (text) => run.isInterrupted || reporter.say(text),
    badLine: args.badLines === undefined ? undefined : badLineWriter(args.badLines, allInputs),
    preview: presenter.preview,
    progress(doneBytes, totalBytes) {
      reporter.progress(doneBytes, totalBytes);
      presenter.idle?.();
      if (Date.now() < hintsAt || run.ledger.events === 0) return;
      hintsAt = Infinity;
      giveHints(true);
    },
  };
  const together = (plan?.sources.length ?? 0) > 1;
  const options = {
    ...code,
    threads,
    strict,
    anyPrefix,
    maxLine,
    seed,
    latenessMs,
    follow,
    shard,
    sources,
    together,
    observer,
    exactCounts: args.stats,
  };
  const { run, output } = await start(request, args, stages, options);

  // With nothing held back, Ctrl-C keeps its usual effect, which also ends a write that is blocked.
  const holdsRows =
    waitsForEnd ||
    (request.kind === 'set' ? request.set.members : [request.plan]).some((query) => query.stages.some(holdsBack));
  if (holdsRows) process.once('SIGINT', () => run.interrupt());
  let hasRows = false;
  try {
    for await (const chunk of output()) {
      hasRows = true;
      reporter.clearProgress();
      presenter.write(chunk);
    }
  } catch (error) {
    reporter.clearProgress();
    presenter.clear?.();
    if (hasRows && !(error instanceof ClosedPipe)) await presenter.end();
    throw error;
  }
  // Ctrl-C also ends the program that feeds this one, and its end of input may be noticed before the signal.
  if (holdsRows && hasStream) await new Promise((resolve) => setTimeout(resolve, 1));
  process.removeAllListeners('SIGINT');
  reporter.clearProgress();
  await presenter.end();
  reporter.clearScreen = undefined;

  if (plan) reporter.hint(arrivalWindowHint(plan, hasStream));
  giveHints(false);
  if (args.stats) reporter.stats(run.ledger, Date.now() - startedAt);
  if (run.isInterrupted) {
    reporter.say('interrupted: the result is partial');
    return Status.interrupted;
  }
  if (run.ledger.failures.length > 0) return Status.failed;
  return args.exitStatus && !hasRows ? Status.noRows : Status.done;
}

function holdsBack(stage: Stage): boolean {
  return stage.kind === 'select' ? stage.orderBy.length > 0 : isCollecting(stage);
}
