// Guesses at why a query found less than its writer hoped. They are made only from what the run has noted anyway.

import type { Run } from '../engine/run.js';
import { narrowTestOf } from '../plan/narrow-tests.js';
import { isCollecting, type Plan, type Stage } from '../plan/stages.js';
import { canPreview } from '../plan/threads.js';
import { parseQuery } from '../syntax/parse.js';
import { mergeFindings } from '../watch/findings.js';
import { type Report, reportOf } from '../watch/report.js';

/** What the watches suggest, by keys that are the same at each call. */
export function fieldHints({ main, ledger, isInterrupted }: Run, isRunning: boolean): Map<string, string> {
  const hasReadAll = !isRunning && !isInterrupted && !main?.back.isDone;
  for (const { watch } of main?.back.runs ?? []) mergeFindings(ledger.findings, watch.take());
  return reportOf(ledger.findings, { hasReadAll }).hints;
}

/** The hints that a run's report gives, by keys that are the same at each call. */
export function reportHints(
  report: Report,
  matchedNothing: boolean,
  narrowTest: string | undefined,
): Map<string, string> {
  const reason = narrowTest ?? report.caseHint;
  const isExplained = report.hints.size > 0 || report.failures.size > 0;
  return matchedNothing && reason && !isExplained
    ? new Map([[reason, `nothing matched, and ${reason}`]])
    : report.hints;
}

/** For a query that matched nothing. */
export function narrowTestHint(query: string): string | undefined {
  // Most queries are spared a second parse.
  if (!/==~|like|\d-\d\d['"]/i.test(query)) return undefined;
  const reason = narrowTestOf(parseQuery(query).where);
  return reason && `nothing matched, and ${reason}`;
}

/** SQL's percentiles take a fraction, and few people want one between the 0.5th and the 1st. */
export function fractionHint({ stages }: Plan): string | undefined {
  const percent = stages
    .flatMap((stage) => (stage.kind === 'aggregate' && stage.outputs !== 'events' ? stage.outputs : []))
    .map((output) => (output.kind === 'aggregate' ? output.percent : 0))
    .find((given) => given >= 0.5 && given < 1);
  if (percent === undefined) return undefined;
  return `percentile takes a percentage, so ${percent} is near the minimum; did you mean ${Number((100 * percent).toPrecision(12))}?`;
}

export function arrivalWindowHint({ stages }: Plan, hasStream: boolean): string | undefined {
  const isArrival = stages.some((stage) => stage.kind === 'aggregate' && stage.window?.kind === 'arrival');
  return isArrival && !hasStream
    ? "a file has no arrival times, so it is one window; use the events' own time with on, as in: window 60 on ts"
    : undefined;
}

export function holdsBack(stage: Stage): boolean {
  return stage.kind === 'select' ? stage.orderBy.length > 0 : isCollecting(stage);
}

/** For someone who watches a stream, and has seen nothing yet. */
export function waitingHint({ stages }: Plan, isRedrawn: boolean): string | undefined {
  if (stages.some((stage) => stage.kind === 'aggregate' && stage.window))
    return "a window's rows come once it has closed; Ctrl-C shows what there is so far";
  return stages.some(holdsBack) && !(isRedrawn && canPreview(stages))
    ? 'the result comes at the end of the input; Ctrl-C shows what there is so far'
    : undefined;
}
