// Builds the output of `--explain`: the plan's tree, in which rows flow upward.
import { toJson } from '../../core/json.js';
import type { Path } from '../../core/path.js';
import { insertWatches } from '../expect/insert-watches.js';
import type { Expr } from '../expression.js';
import type { QueryPlan } from '../planner.js';
import { anchorsText } from '../prefilter/anchors.js';
import { type ColumnNames, columnText, pathText } from '../print.js';
import type { SetPlan } from '../query-set.js';
import { rangeText } from '../streaming-nodes.js';
import type { Node } from '../tree.js';
import { eventFieldsOf, exprsOf, exprsOfColumns, inputsOf } from '../walk.js';
import { type IndexExplanation, indexText } from './log-index.js';
import { type Line, OperatorPrinter } from './operators.js';

export type BackendName = 'generated code' | 'closures';

type Lines = readonly (readonly [string, string])[];

export interface OperatorExplanation {
  readonly operator: string;
  readonly text: string;
  /** Further lines about the operator, each a label and a text. */
  readonly details: Lines;
  readonly inputs: readonly OperatorExplanation[];
}

export interface Explanation {
  readonly plan: OperatorExplanation;
  readonly rules: readonly string[];
  readonly threads?: string;
  readonly backend: BackendName;
  readonly index?: readonly IndexExplanation[];
}

const MOST_IDS_SHOWN = 10;

function fieldText(path: Path): string {
  return path.length === 0 ? '*' : pathText(path);
}

function present(lines: readonly Line[]): Lines {
  return lines.flatMap(([label, text]) => (text ? [[label, text] as const] : []));
}

/** A column is `#name`, with a number if an earlier one has that name. */
function columnNames({ catalog }: QueryPlan): ColumnNames {
  const ids = new Map<string, number[]>();
  return (id) => {
    const name = catalog.nameOf(id);
    const same = ids.get(name) ?? [];
    if (!same.includes(id)) same.push(id);
    ids.set(name, same);
    return `#${name}${same[0] === id ? '' : `_${same.indexOf(id) + 1}`}`;
  };
}

export function explain(plan: QueryPlan, backend: BackendName, threads?: string): Explanation {
  const names = columnNames(plan);
  const printer = new OperatorPrinter(names);
  /** `above` are the expressions that can read this node's event. */
  const explained = (node: Node, above: readonly Expr[]): OperatorExplanation => {
    const [[operator, text], ...details] = printer.linesOf(node);
    const fields = () => eventFieldsOf(above).map(({ path }) => fieldText(path));
    const readsOf = (i: number): readonly Expr[] => {
      if (node.kind === 'union') return node.inputs[i].values;
      if (node.kind === 'join' && i === 1) return [];
      return [...exprsOf(node), ...(node.kind === 'aggregate' ? [] : above)];
    };
    return {
      operator,
      text,
      details: present([['fields', node.kind === 'scan' && (fields().join(', ') || 'none')], ...details]),
      inputs: inputsOf(node).map((input, i) => explained(input, readsOf(i))),
    };
  };
  const text = plan.columns.map((column) => columnText(column, names)).join(', ');
  const inputs = [explained(insertWatches(plan, plan.catalog).root, exprsOfColumns(plan.columns))];
  return { plan: { operator: 'select', text, details: [], inputs }, rules: plan.rules, threads, backend };
}

function aligned(lines: Lines): string {
  return lines.map(([label, text]) => `${label.padEnd(12)} ${text}\n`).join('');
}

function indexLines(files: readonly IndexExplanation[] = []): Lines {
  return files.map((file) => ['index', indexText(file)]);
}

/** A single input is printed straight below its operator. Several inputs are drawn as branches. */
function treeLines({ operator, text, details, inputs }: OperatorExplanation): string[] {
  const below = inputs.flatMap((input, i) => {
    if (inputs.length === 1) return treeLines(input);
    const [branch, rest] = i < inputs.length - 1 ? ['├─ ', '│  '] : ['└─ ', '   '];
    return treeLines(input).map((line, at) => (at === 0 ? branch : rest) + line);
  });
  return [`${operator} ${text}`.trimEnd(), ...details.map(([label, detail]) => `  ${label} ${detail}`), ...below];
}

export function explanationText({ plan, rules, threads, backend, index }: Explanation): string {
  const notes = present([
    ['rules', rules.join(', ') || 'none'],
    ['threads', threads],
    ['back end', backend],
    ...indexLines(index),
  ]);
  return `${treeLines(plan).join('\n')}\n\n${aligned(notes)}`;
}

export interface SetExplanation {
  readonly fields: readonly string[];
  readonly eventTime?: string;
  /** The ids of the indexed queries, grouped by the lookups that find them. */
  readonly indexed: readonly { readonly by: string; readonly queries: readonly string[] }[];
  readonly testedOnEveryEvent: readonly string[];
  readonly threads: string;
  readonly index?: readonly IndexExplanation[];
}

export function explainSet({ members, paths, range }: SetPlan, threads = 'all'): SetExplanation {
  const groups = new Map<string | undefined, string[]>();
  for (const { id, anchors } of members) {
    const by = anchorsText(anchors);
    const ids = groups.get(by) ?? [];
    ids.push(id);
    groups.set(by, ids);
  }
  return {
    fields: paths.map(fieldText),
    eventTime: rangeText(range) || undefined,
    indexed: [...groups].flatMap(([by, queries]) => (by === undefined ? [] : [{ by, queries }])),
    testedOnEveryEvent: groups.get(undefined) ?? [],
    threads,
  };
}

export function setExplanationText({
  fields,
  eventTime,
  indexed,
  testedOnEveryEvent,
  threads,
  index,
}: SetExplanation): string {
  const list = (ids: readonly string[]) =>
    ids.slice(0, MOST_IDS_SHOWN).map(toJson).join(', ') +
    (ids.length > MOST_IDS_SHOWN ? ` and ${ids.length - MOST_IDS_SHOWN} more` : '');
  return aligned([
    ['fields', fields.join(', ') || 'none'],
    ...present([['event time', eventTime]]),
    ...indexed.map(({ by, queries }) => ['indexed', `by ${by}: ${list(queries)}`] as const),
    ['not indexed', testedOnEveryEvent.length > 0 ? `tested on every event: ${list(testedOnEveryEvent)}` : 'none'],
    ['threads', threads],
    ...indexLines(index),
  ]);
}
