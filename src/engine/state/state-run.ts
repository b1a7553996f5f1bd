// `--emit-state` and `--merge`: runs whose output, or input, is a state.

import { RunError } from '../../core/errors.js';
import { parseJson, toJson } from '../../core/json.js';
import type { GroupCollector } from '../../exec/groups/group-collector.js';
import type { InputSpec } from '../../input/open.js';
import { linesOf } from '../../output/standard.js';
import type { Parameters } from '../../plan/lower.js';
import { splitPlan } from '../../plan/split.js';
import type { Stage } from '../../plan/stages.js';
import { TemporaryFile } from '../../system/files.js';
import type { RunOptions } from '../options.js';
import { Run } from '../run.js';
import { coverageOf } from './coverage.js';
import { fingerprintOf, StateWriter } from './format.js';
import { StateReader, type TakeEntries } from './reader.js';

const GROUPS_A_CHUNK = 1024;

export interface StateRequest {
  readonly query: string;
  readonly params: Parameters;
  readonly stages: readonly Stage[];
  /** Stages that put the final rows in their output format. */
  readonly formatting: readonly Stage[];
  readonly emits: boolean;
  readonly merges: boolean;
}

export interface StateRun {
  readonly run: Run;
  output(): AsyncGenerator<Uint8Array>;
}

export async function startStateRun(
  request: StateRequest,
  specs: readonly InputSpec[],
  options: RunOptions,
): Promise<StateRun> {
  const { query, params, emits, merges } = request;
  const { holds, emit, remerge, merge } = splitPlan(request.stages);
  const identity = { fingerprint: fingerprintOf(query, params), holds };
  const stages = !merges ? emit : emits ? remerge : [...merge, ...request.formatting];
  const keepsGroups = emits && holds === 'groups';
  const ownShards = options.shard ? [coverageOf(specs, options.shard)] : [];
  let reader: StateReader | undefined;
  const read = async (take: TakeEntries) => {
    reader = new StateReader(identity, take);
    await reader.read(specs);
    if (emits) return;
    reader.coverage.checkComplete();
    if (reader.badLines === 0) return;
    const badLines = `${reader.badLines} bad ${reader.badLines === 1 ? 'line' : 'lines'}`;
    if (reader.events === 0) throw new RunError(`the states were made from ${badLines} and no event`);
    options.observer?.warn?.(`the states were made with at least ${badLines} skipped`);
  };

  // No row may come out before every state is known to be whole, so saved events wait in a file.
  const spool = merges && holds === 'events' ? new TemporaryFile() : undefined;
  const inputs = spool ? [spooledRows(spool)] : merges ? [] : specs;
  const load = (collector: GroupCollector) => read(spool ? eventLoader(spool) : groupLoader(collector));
  const loadGroups = merges ? load : undefined;
  const run = new Run({ kind: 'query', stages }, inputs, { ...options, keepsGroups, loadGroups });

  async function* state(): AsyncGenerator<Uint8Array> {
    const writer = new StateWriter();
    // Written before any work, so that a run that dies leaves a cut-off state among the others, and not nothing.
    yield writer.header({ ...identity, query });
    for await (const rows of run.output()) yield writer.entries(linesOf(rows, 'latin1').map((row) => `[${row}]`));
    const collector = keepsGroups ? run.main?.back.groupCollectors[0] : undefined;
    if (collector) for (const lines of savedLines(collector)) yield writer.entries(lines);
    // A state without its end is refused by every merge.
    if (run.ledger.failures.length > 0 || run.isInterrupted) return;
    const { events, badLines } = reader ?? run.ledger;
    yield writer.end({ events, bad_lines: badLines, shards: reader?.coverage.all ?? ownShards });
  }
  return { run, output: emits ? state : () => run.output() };
}

function* savedLines(collector: GroupCollector): Generator<string[]> {
  let lines: string[] = [];
  const asBytes = () => linesOf(Buffer.from(lines.map((line) => `${line}\n`).join('')), 'latin1');
  for (const group of collector.savedGroups()) {
    if (lines.push(toJson(group)) < GROUPS_A_CHUNK) continue;
    yield asBytes();
    lines = [];
  }
  yield asBytes();
}

/** The file is filled after the run is made, and before the run opens it. */
function spooledRows(file: TemporaryFile): InputSpec {
  return {
    kind: 'rows',
    descriptor: file.descriptor,
    get size() {
      return file.length;
    },
  };
}

function eventLoader(file: TemporaryFile): TakeEntries {
  return (lines) => file.append(Buffer.from(lines.map((line) => `${line.slice(1, -1)}\n`).join(''), 'latin1'));
}

function groupLoader(collector: GroupCollector): TakeEntries {
  return (lines) => collector.loadGroups(lines.map((line) => parseJson(Buffer.from(line, 'latin1').toString())));
}
