import type { Emit, TaskInfo } from '../../batch/batch.js';
import type { Context } from '../../batch/context.js';
import { Layout } from '../../batch/layout.js';
import { keysOfStep, type Path } from '../../core/path.js';
import type { JsonObject } from '../../core/value.js';
import { identityOf } from '../../plan/expression.js';
import type { SurveyPlan } from '../../plan/physical/pipeline.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import { PathTree } from '../../scan/path-tree.js';
import type { Source } from '../operator.js';
import {
  type Description,
  describeRow,
  type FieldFacts,
  MOST_FIELDS,
  MOST_KEYS,
  mergeFacts,
  newFacts,
  wrappedList,
} from './field-facts.js';

/** What each thread has found of the fields, or the finished rows of a contrast. */
export type SurveyResult = { readonly descriptions: readonly Description[] } | { readonly rows: readonly JsonObject[] };

/** Emits the rows of a survey as events. Those of a description are its fields, or its leaves for a csv's columns. */
export class DescriptionSource implements Source<SurveyResult> {
  readonly layout: Layout;
  private readonly tree: PathTree;
  private readonly text: ByteBuffer;

  constructor(
    context: Context,
    private readonly survey: SurveyPlan,
  ) {
    this.tree = new PathTree(context.heap);
    this.layout = new Layout(context, undefined, { tree: this.tree });
    this.text = new ByteBuffer(context.heap);
  }

  read(result: SurveyResult, task: TaskInfo, emit: Emit): boolean {
    const { layout, text } = this;
    const { heap, records } = layout;
    return ('rows' in result ? result.rows : this.rowsOf(result.descriptions)).every((row) => {
      text.truncate(0);
      text.appendJson(row);
      heap.kernel.scanValue(this.tree.cursor, text.start);
      return emit(layout.batchOf(records, 1, task));
    });
  }

  private rowsOf(descriptions: readonly Description[]): JsonObject[] {
    const merged = new Map<string, FieldFacts>();
    for (const facts of descriptions.flatMap(({ fields }) => fields)) {
      const known = merged.get(identityOf(facts.path));
      if (known) mergeFacts(known, facts);
      else merged.set(identityOf(facts.path), facts);
    }
    const events = descriptions.reduce((sum, description) => sum + description.events, 0);
    const fields = [...merged.values()]
      .filter((facts) => facts.events > 0)
      .sort((a, b) => a.firstSeen - b.firstSeen || a.path.length - b.path.length);
    if (this.survey.kind === 'leaves')
      return fields.map(({ path, hasNameClash }) => ({ keys: path.flatMap(keysOfStep), hasNameClash }));
    const wrapped = wrappedList(fields);
    return parentsFirst(withinBounds(fields, events)).map((facts) => describeRow(facts, events, wrapped));
  }
}

/**
 * Applies MOST_KEYS and MOST_FIELDS again after merging, since each thread may have kept different keys of a large
 * object. The later keys are described together as `[*]`, whose count is then only an upper bound. `fields` must be in
 * order of first appearance, so that parents come first.
 */
function withinBounds(fields: readonly FieldFacts[], events: number): FieldFacts[] {
  const kept = new Map<string, FieldFacts>();
  const keptAs = new Map<string, FieldFacts>();
  const keyCounts = new Map<FieldFacts | undefined, number>();
  for (const facts of fields) {
    const parent = keptAs.get(identityOf(facts.path.slice(0, -1)));
    const pathWith = (step: Path[number]): Path => [...(parent?.path ?? []), step];
    let path = pathWith(facts.path[facts.path.length - 1]);
    if (path.at(-1)?.kind === 'key' && !kept.has(identityOf(path))) {
      const keys = keyCounts.get(parent) ?? 0;
      if (keys < MOST_KEYS && kept.size < MOST_FIELDS) keyCounts.set(parent, keys + 1);
      else path = pathWith({ kind: 'each' });
    }
    const target = kept.get(identityOf(path)) ?? newFacts(path);
    mergeFacts(target, facts);
    target.events = Math.min(target.events, events);
    kept.set(identityOf(path), target);
    keptAs.set(identityOf(facts.path), target);
  }
  return [...kept.values()];
}

/** Orders the fields so that each is followed by those inside it: `a`, `a.b`, `c`. */
function parentsFirst(fields: readonly FieldFacts[]): FieldFacts[] {
  const inside = new Map<string, FieldFacts[]>();
  for (const facts of fields) {
    const parent = identityOf(facts.path.slice(0, -1));
    const siblings = inside.get(parent) ?? [];
    siblings.push(facts);
    inside.set(parent, siblings);
  }
  const under = (parent: string): FieldFacts[] =>
    (inside.get(parent) ?? []).flatMap((facts) => [facts, ...under(identityOf(facts.path))]);
  return under(identityOf([]));
}
