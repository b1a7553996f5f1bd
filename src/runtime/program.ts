// What a run can be asked to do, and the pipelines that do it.

import type { IndexTotals } from '../log-index/building/index-writer.js';
import { WHOLE_EVENT } from '../plan/columns.js';
import { conditionsOf } from '../plan/conditions.js';
import type { ConditionReads } from '../plan/contrast.js';
import type { Planning } from '../plan/physical/open-pipeline.js';
import type { OutputFormat, PackedSet, Pipeline, SinkPlan } from '../plan/physical/pipeline.js';
import { type PlannerSettings, planPipelines, planSurvey } from '../plan/physical/planner.js';
import type { QueryPlan } from '../plan/planner.js';
import { soughtTexts } from '../plan/prefilter/texts.js';
import type { TimeRange } from '../plan/streaming-nodes.js';
import { inputScan, type Scan, type Tree } from '../plan/tree.js';
import { scansOf } from '../plan/walk.js';

/** A set, and a description without a plan, have nothing else to hold the range of --since and --until. */
export type Program =
  | {
      readonly kind: 'query';
      readonly plan: Tree & Partial<Pick<QueryPlan, 'catalog' | 'headings'>>;
      readonly format?: OutputFormat;
    }
  | { readonly kind: 'set'; readonly set: PackedSet; readonly range?: TimeRange }
  | {
      readonly kind: 'describe';
      readonly leavesOnly: boolean;
      readonly format?: OutputFormat;
      readonly range?: TimeRange;
      /** Picks the events in place of `range`. */
      readonly plan?: QueryPlan;
      /** Given with a plan from `planContrast`, it makes the rows those of a contrast. */
      readonly contrast?: ConditionReads;
    }
  /** The run adds to `totals` what it has indexed. */
  | { readonly kind: 'index'; readonly totals: IndexTotals };

const NDJSON: OutputFormat = { kind: 'ndjson' };
const INPUT = inputScan();

/** Every event of the input, as it is. */
export const ALL_EVENTS: Tree = { root: INPUT, columns: WHOLE_EVENT };

export function scansOfProgram(program: Program): Scan[] {
  return 'plan' in program && program.plan ? scansOf(program.plan.root) : [INPUT];
}

/** A bad line that holds one of these texts is always shown. */
export function soughtBy(program: Program): string[] {
  const conditions = 'plan' in program && program.plan ? conditionsOf(program.plan) : [];
  const texts = program.kind === 'set' ? program.set.sought : conditions.flatMap(soughtTexts);
  return [...new Set(texts)].filter((text) => text !== '');
}

function scanInto(sink: SinkPlan, isSerial: boolean, { since, until }: TimeRange = {}): Pipeline {
  const times = (since || until) && ({ kind: 'event time', since, until } as const);
  const watched = sink.kind === 'set' ? sink.set.watched : [];
  const source = { kind: 'scan', scan: INPUT, values: [], watched, times, tracksLines: false } as const;
  return { id: 'scan', source, steps: [], sink, isSerial };
}

export function* planProgram(program: Program, plannerSettings: PlannerSettings): Planning<Pipeline> {
  if (program.kind === 'query') return yield* planPipelines(program.plan, program.format ?? NDJSON, plannerSettings);
  if (program.kind === 'set') return scanInto(program, program.set.isSerial, program.range);
  if (program.kind === 'index') return scanInto({ kind: 'index' }, false);
  const { leavesOnly, format = NDJSON, range, plan, contrast } = program;
  const input = plan
    ? yield* planSurvey(plan, contrast, plannerSettings)
    : scanInto({ kind: 'describe', survey: { kind: leavesOnly ? 'leaves' : 'fields' } }, false, range);
  if (input.sink.kind !== 'describe') throw new TypeError('a description is made from a survey');
  const source = { kind: 'description', input, survey: input.sink.survey } as const;
  return { id: 'fields', source, steps: [], sink: { kind: 'output', columns: WHOLE_EVENT, format }, isSerial: true };
}
