// Guesses at why a query found less than its writer hoped. They are made only from what the run has noted anyway.

import type { QueryPlan } from '../plan/planner.js';
import { canPreview, hasArrivalWindow, reasonToWait } from '../plan/streaming.js';
import { nodesOf } from '../plan/walk.js';
import { reportOf, SOUGHT } from '../watch/report.js';
import type { Dashes } from './event-options.js';
import type { RunReport } from './metrics.js';
import { missedAll } from './time-notes.js';
import { missedLinesHint, namesOf, unreadAdvice } from './unread-inputs.js';

export type RunOutcome = Pick<RunReport, 'findings' | 'events' | 'matches' | 'times' | 'hasStoppedEarly'> &
  Partial<Pick<RunReport, 'unread' | 'contents' | 'isCutByTail'>>;

const ONE_WINDOW =
  "a file has no arrival times, so it is one window; use the events' own time with on, as in: window 1m on time()";

/** The hints that need no input. */
export function hintsOfPlan(plan: QueryPlan, hasStream: boolean): readonly string[] {
  return hasArrivalWindow(plan) && !hasStream ? [ONE_WINDOW, ...plan.hints] : plan.hints;
}

/** The hints that a run's report gives, by keys that stay the same as the run goes on, so that each is given once. */
export function hintsOfRun(
  plan: QueryPlan | undefined,
  { findings, events, matches, times, hasStoppedEarly, unread, contents = [], isCutByTail }: RunOutcome,
  {
    isRunning,
    isStrict,
    dashes,
  }: { readonly isRunning?: boolean; readonly isStrict?: boolean; readonly dashes: Dashes },
): Map<string, string> {
  const { hints, failures, caseHint } = reportOf(findings, { hasReadAll: !isRunning && !hasStoppedEarly, isStrict });
  for (const [call, inputs] of unread ?? []) {
    // At the end, `timeNotesOf` names the same inputs.
    if (inputs.length === 0 || (call === 'time' && times.size > 0 && !isRunning)) continue;
    const place = `${isRunning ? 'so far ' : ''}in ${isCutByTail ? 'the last events of ' : ''}${namesOf(inputs)}`;
    hints.set(
      `found ${call}()`,
      `${call}() found no ${SOUGHT[call]} ${place}; ${unreadAdvice(SOUGHT[call], inputs, dashes)}`,
    );
  }
  const missedLines = missedLinesHint(contents, dashes);
  if (missedLines) hints.set('missed lines', missedLines);
  if (isCutByTail && matches === 0 && !isRunning && !hasStoppedEarly)
    hints.set(
      'tail',
      `nothing matched, and ${dashes}tail cut the input before the query saw it; leave it out to search all events`,
    );
  const reason = plan?.narrowTest ?? caseHint;
  const matchedNothing = matches === 0 && events > 0 && !missedAll(times);
  const isExplained = hints.size > 0 || failures.size > 0;
  return matchedNothing && reason && !isExplained ? new Map([[reason, `nothing matched, and ${reason}`]]) : hints;
}

/** For someone who watches a stream, and has seen nothing yet. */
export function waitingHint(plan: QueryPlan, isRedrawn: boolean): string | undefined {
  if (nodesOf(plan.root).some((node) => node.kind === 'aggregate' && node.window))
    return "a window's rows come once it has closed; Ctrl-C shows what there is so far";
  return reasonToWait(plan) && !(isRedrawn && canPreview(plan))
    ? 'the result comes at the end of the input; Ctrl-C shows what there is so far'
    : undefined;
}
