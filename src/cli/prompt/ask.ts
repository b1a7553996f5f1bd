// Runs the queries that the prompt asks for itself. They print nothing, and ignore what the user has narrowed.

import { parseJson } from '../../core/json.js';
import { type QueryZones, zonesOf } from '../../core/query-zones.js';
import type { Value } from '../../core/value.js';
import { linesOf } from '../../formats/lines/line-ends.js';
import type { InputSpec } from '../../input/open.js';
import { planTree } from '../../plan/planner.js';
import { unindexed } from '../../runtime/build-index.js';
import type { RunOptions } from '../../runtime/options.js';
import type { Program } from '../../runtime/program.js';
import { QueryExecution } from '../../runtime/query-execution.js';
import type { Session } from '../../runtime/session.js';
import { type Arguments, runOptionsOf, zoneOptionsOf } from '../arguments.js';
import { headOf, type Sample, type SizedInput, sampleOf } from './sample.js';

export interface AskOptions {
  /** What to read instead of all the prompt's inputs, such as a part of the sample. */
  readonly inputs?: readonly InputSpec[];
  readonly signal?: AbortSignal;
}

export interface Answer {
  readonly rows: readonly Value[];
  /** The names of the formats that were met. Only a description gives them. */
  readonly formats: readonly string[];
  /** Some input could not be read to its end. */
  readonly hasFailed: boolean;
}

export interface Ask {
  readonly args: Arguments;
  readonly zones: QueryZones;
  query(text: string, options?: AskOptions): Promise<Answer>;
  describe(options?: AskOptions): Promise<Answer>;
  /** The names of the formats at the start of a file. */
  formatsOf(file: SizedInput, signal?: AbortSignal): Promise<readonly string[]>;
  /** The same sample is given for a while, so it can be the key of a cache. `listed` spares listing the inputs again. */
  sample(listed?: readonly InputSpec[]): Promise<Sample>;
  /** Those of these inputs that a question would have to scan. */
  unindexed(inputs: readonly InputSpec[]): InputSpec[];
}

const DESCRIPTION: Program = { kind: 'describe', leavesOnly: false };

/** A sample is taken anew after this long, since logs grow. A small input may be a pipe that has only just begun. */
const SAMPLE_LIFE_MS = 60_000;
const WHOLE_LIFE_MS = 2000;

/** How the prompt reads when it works for itself: every event counts, and a bad line stops nothing. */
export function silentOptionsOf(args: Arguments): RunOptions {
  const unlimited = { follow: undefined, tail: undefined, shard: undefined, sources: undefined };
  return {
    ...runOptionsOf(args, 'other events'),
    ...unlimited,
    strict: false,
    exactCounts: false,
    codegen: args.codegen,
  };
}

export function askOf(
  args: Arguments,
  inputs: () => readonly InputSpec[],
  session: Session,
  index: () => RunOptions['index'],
): Ask {
  const options = silentOptionsOf(args);
  const run = async (program: Program, { inputs: own = inputs(), signal }: AskOptions = {}): Promise<Answer> => {
    const execution = new QueryExecution(program, own, { ...options, session, index: index(), signal });
    const rows: Value[] = [];
    for await (const chunk of execution.output()) for (const line of linesOf(chunk)) rows.push(parseJson(line));
    return { rows, formats: execution.report.formatsMet, hasFailed: execution.report.failures.length > 0 };
  };
  let kept: { sample: Sample; until: number } | undefined;
  return {
    args,
    zones: zonesOf(zoneOptionsOf(args)),
    query: async (text, how) =>
      run({ kind: 'query', plan: planTree(text, { named: options.named, ...zoneOptionsOf(args) }) }, how),
    describe: (how) => run(DESCRIPTION, how),
    formatsOf: async (file, signal) =>
      (await run(DESCRIPTION, { inputs: [await headOf(file, options)], signal })).formats,
    async sample(listed) {
      if (kept && Date.now() < kept.until) return kept.sample;
      const sample = await sampleOf(listed ?? inputs(), options);
      kept = { sample, until: Date.now() + (sample.isWhole ? WHOLE_LIFE_MS : SAMPLE_LIFE_MS) };
      return sample;
    },
    unindexed: (specs) => unindexed(specs, { ...options, index: index() }),
  };
}
