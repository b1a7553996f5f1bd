// Runs a request to its end, and gives the exit status.

import { UsageError } from '../core/errors.js';
import type { CodeSettings } from '../engine/backend.js';
import type { RunObserver, RunOptions } from '../engine/options.js';
import { Run } from '../engine/run.js';
import { packSet } from '../exec/sets/packed-set.js';
import { type InputSpec, isLive, statsOf } from '../input/open.js';
import { isTerminal, STDIN, STDOUT } from '../output/standard.js';
import { checkSplittable } from '../plan/split.js';
import { filterOf, type Stage } from '../plan/stages.js';
import type { Arguments } from './arguments.js';
import { badLineWriter } from './bad-lines.js';
import { letterCaseHint } from './case-hint.js';
import { Delivery } from './delivery.js';
import { arrivalWindowHint, fieldHints, fractionHint, holdsBack, narrowTestHint, waitingHint } from './hints.js';
import { PARTIAL } from './interruption.js';
import { EXAMPLES } from './option-table.js';
import { type Presentation, presentationOf } from './presentation.js';
import type { Reporter } from './reporter.js';
import type { Request } from './request.js';
import { runOptionsOf } from './run-options.js';

export const Status = { done: 0, noRows: 1, badUsage: 2, failed: 3, interrupted: 130 } as const;

const STREAM_HINTS_MS = 3000;

/** What the parts of one execution share. */
interface Execution extends Presentation {
  readonly request: Request;
  readonly args: Arguments;
  readonly reporter: Reporter;
  readonly hasStream: boolean;
  readonly delivery: Delivery;
}

interface Started {
  readonly run: Run;
  output(): AsyncIterable<Uint8Array>;
}

export async function execute(
  request: Request,
  args: Arguments,
  code: CodeSettings,
  reporter: Reporter,
): Promise<number> {
  refuseKeyboardInput(request, args);
  const allInputs = [...request.inputs, ...args.sources.values()];
  const hasStream = !args.merge && (args.follow || allInputs.some((spec) => isLive(spec, statsOf(spec))));
  const presentation = await presentationOf(args, request, hasStream, {
    options: { threads: args.threads, ...code },
    note: reporter.warn,
  });
  const delivery = new Delivery(presentation.presenter, args, reporter);
  const execution = { ...presentation, request, args, reporter, hasStream, delivery };
  if (!hasStream) await reporter.enableProgress();

  const startedAt = Date.now();
  const observer = observerOf(execution, allInputs, () => started.run);
  const started: Started = await start(execution, { ...code, ...optionsOf(execution), observer });
  const areHeld = presentation.waitsForEnd || queriesOf(request).some((query) => query.stages.some(holdsBack));
  await delivery.deliver({ chunks: started.output(), areHeld, hasStream, interrupt: () => started.run.interrupt() });
  giveHints(execution, started.run, false);
  if (args.stats) reporter.stats(started.run.ledger, Date.now() - startedAt);
  return conclude(execution, started.run);
}

function refuseKeyboardInput({ inputs }: Request, { operands, sources }: Arguments): void {
  const isOwnChoice = operands.includes('-') || [...sources.values()].some((spec) => spec.kind === 'stdin');
  if (inputs.some((spec) => spec.kind === 'stdin') && !isOwnChoice && isTerminal(STDIN)) {
    throw new UsageError(
      'no input: name a file, or pipe events in',
      `for example: ${EXAMPLES[2][0]}; mql -h shows more`,
    );
  }
}

function optionsOf({ request, args }: Execution): RunOptions {
  const together = request.kind === 'query' && request.plan.sources.length > 1;
  return { ...runOptionsOf(args, request.wantsText), together };
}

function observerOf(execution: Execution, inputs: readonly InputSpec[], run: () => Run): RunObserver {
  const { request, args, reporter, presenter, hasStream, delivery } = execution;
  let hintsAt = hasStream ? Date.now() + STREAM_HINTS_MS : Infinity;
  return {
    warn: reporter.warn,
    fail: (text) => run().isInterrupted || reporter.say(text),
    badLine: args.badLines === undefined ? undefined : badLineWriter(args.badLines, inputs),
    preview: presenter.preview,
    progress(doneBytes, totalBytes) {
      delivery.progress(doneBytes, totalBytes);
      if (Date.now() < hintsAt || run().ledger.events === 0) return;
      hintsAt = Infinity;
      giveHints(execution, run(), true);
      if (request.kind === 'query' && !delivery.hasRows && isTerminal(STDOUT))
        reporter.hint(waitingHint(request.plan, presenter.preview !== undefined));
    },
  };
}

function queriesOf(request: Request): readonly { readonly stages: readonly Stage[] }[] {
  return request.kind === 'set' ? request.set.members : [request.plan];
}

async function start({ request, args, stages: formatting }: Execution, options: RunOptions): Promise<Started> {
  if (args.shard) {
    (await import('../engine/state/coverage.js')).checkShardable(request.inputs);
    for (const { stages } of queriesOf(request)) checkSplittable(stages);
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

function giveHints({ request, args, reporter, hasStream }: Execution, run: Run, isRunning: boolean): void {
  if (args.quiet || args.merge) return;
  if (request.kind === 'query') {
    reporter.hint(arrivalWindowHint(request.plan, hasStream));
    reporter.hint(fractionHint(request.plan));
  }
  // A field may be in another shard.
  if (args.shard) return;
  const hints = fieldHints(run, isRunning);
  for (const [field, hint] of hints) reporter.hint(hint, field);
  const isFruitless = hints.size === 0 && run.ledger.matches === 0 && run.ledger.events > 0;
  if (!isFruitless || request.kind !== 'query') return;
  const { text, plan, inputs } = request;
  reporter.hint(narrowTestHint(text) ?? letterCaseHint(filterOf(plan.stages[0]).where, inputs[0]));
}

function conclude({ args, reporter, delivery }: Execution, run: Run): number {
  if (run.isInterrupted) {
    reporter.say(PARTIAL);
    return Status.interrupted;
  }
  if (run.ledger.failures.length > 0) return Status.failed;
  return args.exitStatus && !delivery.hasRows ? Status.noRows : Status.done;
}
