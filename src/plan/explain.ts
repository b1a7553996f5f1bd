import { toJson } from '../core/json.js';
import { needleText } from '../core/needle.js';
import { anchorsText } from './anchors.js';
import { columnText, exprText, nameText, pathText } from './print.js';
import { fieldsOf } from './reads.js';
import type { SetPlan } from './set.js';
import {
  type AggregateStage,
  filterOf,
  type Plan,
  type Sample,
  type SelectStage,
  type Stage,
  type Window,
} from './stages.js';
import { divide } from './threads.js';

export type BackendName = 'generated code' | 'closures';

export interface StageExplanation {
  readonly stage: string;
  /** What the stage does, in order: each step's name and text. */
  readonly steps: readonly (readonly [string, string])[];
  readonly fields: readonly string[];
  /** A line is skipped unless it holds a needle from each list. */
  readonly needles: readonly (readonly string[])[];
  readonly threads: string;
}

export interface Explanation {
  readonly stages: readonly StageExplanation[];
  readonly rules: readonly string[];
  readonly backend: BackendName;
}

type Step = readonly [string, string | undefined | false];

function sampleText(sample: Sample): string {
  if (sample.kind === 'rate') return `at most ${sample.perSecond} events a second`;
  const share = `${sample.threshold} in ${sample.factor}`;
  return sample.kind === 'random'
    ? `${share}, at random`
    : `${share}, sticky by ${sample.keys.map(exprText).join(', ')} with salt ${sample.salt}`;
}

function windowText(window: Window): string {
  if (window.kind === 'count') return `every ${window.size} events`;
  const shape =
    window.sizeMs === window.shiftMs ? 'tumbling' : `sliding every ${window.shiftMs / 1000} s over shared panes`;
  return `${window.sizeMs / 1000} s, ${shape}, by ${window.kind === 'event' ? `event time ${exprText(window.on)}` : 'arrival time'}`;
}

function selectSteps(stage: SelectStage): Step[] {
  const scope = stage.perWindow ? ', within each window' : '';
  const order = stage.orderBy.map(({ value, descending }) => exprText(value) + (descending ? ' desc' : '')).join(', ');
  return [
    ...stage.computed.map((expr, i): Step => ['compute', `#${i} = ${exprText(expr)}`]),
    ['select', stage.columns.map(columnText).join(', ')],
    ['having', stage.having && exprText(stage.having)],
    ['distinct', stage.distinct && `the first of equal rows${scope}`],
    ['order by', order !== '' && order + scope],
    [
      'limit',
      stage.limit !== undefined && `${stage.limit}${order ? ' (top-N: only that many rows are kept)' : ''}${scope}`,
    ],
  ];
}

function aggregateSteps({ window, keys, gatherings, outputs }: AggregateStage): Step[] {
  return [
    ['window', window && windowText(window)],
    ['group by', keys.map(exprText).join(', ')],
    ['aggregate', gatherings.map(({ text }) => text).join(', ')],
    ['output', outputs !== 'events' && outputs.map(({ name }) => nameText(name)).join(', ')],
  ];
}

function stepsOf(stage: Stage): Step[] {
  switch (stage.kind) {
    case 'select':
      return selectSteps(stage);
    case 'aggregate':
      return aggregateSteps(stage);
    case 'join':
      return [
        [
          'join',
          `${stage.source} on ${exprText(stage.on)}; a stream within ${stage.withinMs / 1000} s, a file as a lookup table`,
        ],
      ];
    case 'unnest':
      return [
        ['unnest', exprText(stage.list) + (stage.alias === undefined ? '' : ` as ${nameText(stage.alias)}`)],
        ['keep', stage.parent.map(columnText).join(', ')],
      ];
    case 'cells':
      return [['write', stage.format]];
    case 'describe':
      return [['describe', 'every field']];
  }
}

export function explain({ stages, rules }: Plan, backend: BackendName): Explanation {
  const { shared, reason } = divide(stages);
  const explained = stages.map((stage, i): StageExplanation => {
    const { sample, where, needles } = filterOf(stage);
    const steps: Step[] = [
      ['sample', sample && sampleText(sample)],
      ['where', where && exprText(where)],
      ...stepsOf(stage),
    ];
    const joinNote =
      stage.kind === 'join'
        ? ', or one if the joined source is a stream, whose events must meet in order of arrival'
        : '';
    return {
      stage: stage.kind,
      steps: steps.flatMap(([name, text]) => (text ? [[name, text] as const] : [])),
      fields: fieldsOf(stage).map(({ path }) => (path.length === 0 ? '*' : pathText(path))),
      needles: needles.map((anyOf) => anyOf.map(needleText)),
      threads:
        i < shared
          ? `all${joinNote}`
          : `one thread, because ${(i === shared && reason) || 'it reads the merged rows of the stage before'}`,
    };
  });
  return { stages: explained, rules, backend };
}

function aligned(rows: readonly (readonly [string, string])[], indent: string): string {
  return rows.map(([name, text]) => `${indent}${name.padEnd(12 - indent.length)} ${text}\n`).join('');
}

export function explanationText({ stages, rules, backend }: Explanation): string {
  const parts = stages.map(({ stage, steps, fields, needles, threads }, i) => {
    const needleList = needles.map((anyOf) => anyOf.map((needle) => `'${needle}'`).join(' or ')).join('; and ');
    const rows = [
      ['fields', fields.join(', ') || 'none'],
      ['needles', needleList || 'none'],
      ...steps,
      ['threads', threads],
    ] as const;
    return `stage ${i + 1}: ${stage}\n${aligned(rows, '  ')}`;
  });
  return (
    parts.join('') +
    aligned(
      [
        ['rules', rules.join(', ') || 'none'],
        ['back end', backend],
      ],
      '',
    )
  );
}

export interface SetExplanation {
  readonly fields: readonly string[];
  /** Query ids, by the lookups that nominate them. */
  readonly indexed: readonly { readonly by: string; readonly queries: readonly string[] }[];
  readonly testedOnEveryEvent: readonly string[];
  readonly threads: string;
}

export function explainSet({ members, paths, reasonForOneThread }: SetPlan): SetExplanation {
  const groups = new Map<string | undefined, string[]>();
  for (const { id, anchors } of members) {
    const by = anchorsText(anchors);
    const ids = groups.get(by) ?? [];
    ids.push(id);
    groups.set(by, ids);
  }
  return {
    fields: paths.map((path) => (path.length === 0 ? '*' : pathText(path))),
    indexed: [...groups].flatMap(([by, queries]) => (by === undefined ? [] : [{ by, queries }])),
    testedOnEveryEvent: groups.get(undefined) ?? [],
    threads: reasonForOneThread ? `one thread, because ${reasonForOneThread}` : 'all',
  };
}

const MOST_IDS_SHOWN = 10;

export function setExplanationText({ fields, indexed, testedOnEveryEvent, threads }: SetExplanation): string {
  const list = (ids: readonly string[]) =>
    ids.slice(0, MOST_IDS_SHOWN).map(toJson).join(', ') +
    (ids.length > MOST_IDS_SHOWN ? ` and ${ids.length - MOST_IDS_SHOWN} more` : '');
  return aligned(
    [
      ['fields', fields.join(', ') || 'none'],
      ...indexed.map(({ by, queries }) => ['indexed', `by ${by}: ${list(queries)}`] as const),
      ['not indexed', testedOnEveryEvent.length > 0 ? `tested on every event: ${list(testedOnEveryEvent)}` : 'none'],
      ['threads', threads],
    ],
    '',
  );
}
