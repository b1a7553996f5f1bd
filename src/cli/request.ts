// Turns the command's arguments into a request: the plan to run, and its inputs.

import { fstatSync, readFileSync } from 'node:fs';
import { MqlError, QueryError, UsageError } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { keyPath } from '../core/path.js';
import { inZones, zonesOf } from '../core/query-zones.js';
import { member, type Value } from '../core/value.js';
import { statPath } from '../input/files/identity.js';
import { expandOperands, markAsOutput } from '../input/files/operands.js';
import { type InputSpec, isLive } from '../input/open.js';
import { CONTRAST_COLUMNS } from '../operators/contrast/counts.js';
import { DESCRIBE_COLUMNS } from '../operators/describe/field-facts.js';
import { isTerminal, STDERR, STDIN, STDOUT } from '../output/standard.js';
import { textDefaultOf } from '../plan/conditions.js';
import { type ConditionReads, planContrast } from '../plan/contrast.js';
import { fillsWindows, hasEventOptions, withEventOptions } from '../plan/event-options.js';
import { namedFieldsOf } from '../plan/named-fields.js';
import { planCondition } from '../plan/narrowing.js';
import { planTree, type QueryPlan } from '../plan/planner.js';
import { planMember, planSet, type SetMember, type SetPlan } from '../plan/query-set.js';
import { SourceSamples } from '../plan/samples.js';
import type { TimeRange } from '../plan/streaming-nodes.js';
import { nodesOf, scansOf } from '../plan/walk.js';
import { eventOptionsOf } from '../runtime/event-options.js';
import type { RunOptions } from '../runtime/options.js';
import { inputsOf, specsOf } from '../runtime/sources.js';
import { causeText } from '../system/system-error.js';
import { type Arguments, isSurvey, runOptionsOf, specOf, zoneOptionsOf } from './arguments.js';
import { type Operands, splitContrasted, splitDescribed, splitOperands } from './operands.js';

export type Request = {
  /** `input` is the files on the command line, or standard input. `inputs` is what the first scan really reads. */
  readonly input: readonly InputSpec[];
  readonly inputs: readonly InputSpec[];
  /** Whether plain lines are events, unless an option says otherwise. */
  readonly wantsText: RunOptions['text'];
  readonly range: TimeRange;
  readonly replayOf?: RunOptions['replayOf'];
} & (
  | { readonly kind: 'query'; readonly text: string; readonly plan: QueryPlan; readonly contrast?: ConditionReads }
  | { readonly kind: 'set'; readonly set: SetPlan /** Only with `--shard`. */; readonly plans: readonly QueryPlan[] }
);

/** `standIn` lets a caller give its copy of a pipe in the pipe's place. */
export async function requestOf(
  args: Arguments,
  note: (message: string) => void,
  standIn = (spec: InputSpec) => spec,
): Promise<Request> {
  const { params, sources, follow, queries, zone, inputZone } = args;
  const { query, files: paths } = queryAndFiles(args, note);
  markOutputs(args);
  const files = expandOperands(paths.map(specOf).map(standIn), { follow, note, zone, inputZone });
  const standardInput = [standIn(specOf('-'))];
  const given = files.length > 0 ? files : standardInput;
  const named = namedFieldsOf(args, '--');
  const where = args.where?.map((text) => planCondition(text, { params, named, ...zoneOptionsOf(args) }));
  const eventOptions = { ...eventOptionsOf(args, args.now ?? Date.now(), '--'), where };
  const range = { since: eventOptions.since, until: eventOptions.until };
  if (queries !== undefined) {
    const { set, plans } = inZones(zonesOf(args), () => readSet(queries, args, range));
    const wantsText = textDefaultOf(set.members.map(({ tree }) => tree));
    return { kind: 'set', set, plans, input: given, inputs: given, wantsText, range };
  }
  const text = query ?? 'select *';
  const hasStream = !args.merge && (follow || [...given, ...sources.values()].some(isLive));
  const keepsFirstSource =
    follow || hasEventOptions(eventOptions) || [args.input, args.tail, args.shard].some((set) => set !== undefined);
  const options = { params, arrivalBounds: args.output === 'chart', allowsFiles: true, hasStream, keepsFirstSource };
  const samples = new SourceSamples(sources);
  const planOptions = {
    ...options,
    showsGroupKeys: showsGroupKeys(args),
    named,
    ...zoneOptionsOf(args),
    samples,
  };
  const first =
    isSurvey(args) && query !== undefined
      ? planCondition(text, planOptions, args.describe ? undefined : 'be contrasted')
      : planTree(text, planOptions);
  const readsText = textDefaultOf([first, ...(where ?? [])]);
  const wantsText = args.describe ? readsText || 'other events' : query === undefined || readsText;
  const { planned, replayOf } = await sampled(first, given, args, wantsText);
  const { plan: narrowed, contrast } = inZones(zonesOf(args), () =>
    args.contrast === undefined
      ? { plan: withEventOptions(planned, eventOptions, sources), contrast: undefined }
      : planContrast(planned, eventOptions, sources),
  );
  const plan = isSurvey(args)
    ? { ...narrowed, headings: headingsOf(contrast ? CONTRAST_COLUMNS : DESCRIBE_COLUMNS) }
    : narrowed;
  if (args.merge && hasEventOptions(range) && !nodesOf(plan.root).some(fillsWindows))
    throw new UsageError(
      'with --merge, --since and --until only say which windows fill covers',
      'give them together with --emit-state, where the events are read',
    );
  const input = args.merge ? given : inputsOf(plan, files, standardInput, sources);
  const inputs = args.merge ? input : specsOf(scansOf(plan.root)[0].source, input, sources);
  return { kind: 'query', text, plan, contrast, input, inputs, wantsText, range, replayOf };
}

/**
 * Samples the sources that the binder asked about. `--merge` skips this: it reads only states, and the sources may no
 * longer exist.
 */
async function sampled(
  plan: QueryPlan,
  given: readonly InputSpec[],
  args: Arguments,
  wantsText: RunOptions['text'],
): Promise<{ planned: QueryPlan } & Pick<Request, 'replayOf'>> {
  if (plan.samples.missing.length === 0 || args.merge) return { planned: plan };
  const { Sampler } = await import('../runtime/sampler.js');
  // A terminal is not sampled, because the command later refuses to read events from the keyboard.
  const input = given.filter(({ kind }) => kind !== 'stdin' || args.operands.includes('-') || !isTerminal(STDIN));
  const sampler = new Sampler(input, runOptionsOf(args, wantsText));
  return { planned: await sampler.settle(plan), replayOf: sampler.replayOf };
}

/** Only a person gets columns that the query does not ask for. A saved state must be of the query as it is written. */
function showsGroupKeys({ output = 'table', emitState }: Arguments): boolean {
  const isForPeople = output === 'chart' || output === 'markdown' || (output === 'table' && isTerminal(STDOUT));
  return isForPeople && !emitState;
}

function markOutputs({ badLines }: Arguments): void {
  for (const descriptor of [STDOUT, STDERR]) markAsOutput(fstatSync(descriptor, { bigint: true }));
  // A `--bad-lines` file that is not empty may be a log. It stays an input, so that overwriting it is refused.
  const stats = badLines === undefined ? undefined : statPath(badLines).stats;
  if (stats?.size === 0n) markAsOutput(stats);
}

function queryAndFiles(args: Arguments, note: (message: string) => void): Operands {
  const { operands, queryText } = args;
  if (args.describe) return splitDescribed(operands, note);
  if (args.contrast !== undefined) return splitContrasted(args.contrast, operands);
  if (args.queries !== undefined) return { query: undefined, files: operands };
  if (queryText !== undefined) return { query: queryText, files: operands };
  const split = splitOperands(operands, note);
  if (split.query === undefined && args.merge) throw new UsageError('--merge needs the query that the states are of');
  return split;
}

function headingsOf(names: readonly string[]): QueryPlan['headings'] {
  return names.map((name) => ({ name, path: keyPath(name), isGroupKey: false, type: 'any' as const }));
}

export function readText(path: string): string {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path === '-' ? STDIN : path));
  } catch (error) {
    throw new UsageError(`${path}: ${causeText(error)}`);
  }
  if (text.includes('\0')) throw new UsageError(`${path}: is not UTF-8 text`, 'save it as UTF-8');
  return text;
}

function entryOf(line: string): { id: Value; query: Value } {
  try {
    const entry = parseJson(line);
    return { id: member(entry, 'id'), query: member(entry, 'query') };
  } catch {
    return { id: undefined, query: undefined };
  }
}

function readSet(path: string, args: Arguments, range: TimeRange): { set: SetPlan; plans: QueryPlan[] } {
  const { params, shard, tag = false } = args;
  const named = namedFieldsOf(args, '--');
  const plans: QueryPlan[] = [];
  const members = new Map<string, SetMember>();
  for (const [index, line] of readText(path)
    .split(/\r\n?|\n/)
    .entries()) {
    if (line.trim() === '') continue;
    const place = `${path}:${index + 1}`;
    const { id, query } = entryOf(line);
    if (typeof id !== 'string' || typeof query !== 'string')
      throw new UsageError(`${place}: each line must be {"id":"...","query":"..."}`);
    if (members.has(id)) throw new QueryError(`${place}: the id '${id}' is used twice`);
    try {
      const plan = planTree(query, { ...zoneOptionsOf(args), params, named, isOfSet: true });
      members.set(id, planMember(id, plan, tag));
      if (shard) plans.push(plan);
    } catch (error) {
      if (error instanceof MqlError) error.message = `${place}: in query '${id}': ${error.message}`;
      throw error;
    }
  }
  if (members.size === 0) throw new UsageError(`${path}: holds no query`);
  return { set: planSet([...members.values()], tag, range), plans };
}
