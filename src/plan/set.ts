// Many queries over one scan.

import { QueryError } from '../core/errors.js';
import type { Path } from '../core/path.js';
import { type Alternatives, anchorsOfStage } from './anchors.js';
import { type Field, keyField } from './expression.js';
import { fieldsOf, isWholeEvent, uniqueFields } from './reads.js';
import { type Column, isCollecting, type Plan, type Stage, selectStage, WHOLE_EVENT } from './stages.js';
import { divide } from './threads.js';

export interface SetMember {
  readonly id: string;
  readonly stages: readonly Stage[];
  readonly anchors: Alternatives;
  /** With `--tag`, the parts of an event that the query needs. */
  readonly needs?: readonly Column[];
}

export interface SetPlan {
  readonly members: readonly SetMember[];
  readonly tags: boolean;
  /** Every path that some query reads from the input. */
  readonly paths: readonly Path[];
  readonly reasonForOneThread?: string;
}

/** The query as a filter of whole events. Throws if its `where` is about other events than the input's. */
export function asFilter({ stages }: Plan): Stage {
  const [first] = stages;
  const isFilter = (stage: Stage) =>
    (stage.kind === 'select' || stage.kind === 'aggregate') && (stage.where ?? stage.sample);
  if ((first.kind !== 'select' && first.kind !== 'aggregate') || stages.slice(1).some(isFilter)) {
    throw new QueryError(
      "this query's where tests the events that it makes, so it cannot pick out events of the input",
    );
  }
  return selectStage({ sample: first.sample, where: first.where, columns: [] });
}

export function planMember(id: string, plan: Plan, tags: boolean): SetMember {
  if (plan.sources.length > 1 || plan.stages.some((stage) => stage.kind === 'join')) {
    throw new QueryError('the queries of a set share one input, so none can join or read several sources');
  }
  const [first] = plan.stages;
  const anchors = anchorsOfStage(first);
  return tags ? { id, stages: [asFilter(plan)], anchors, needs: needsOf(first) } : { id, stages: plan.stages, anchors };
}

function needsOf(stage: Stage): readonly Column[] {
  const prefixes = stage.kind === 'select' ? stage.columns.filter((column) => column.kind === 'prefix') : [];
  const named =
    stage.kind === 'select'
      ? { ...stage, columns: stage.columns.filter((column) => column.kind !== 'prefix'), distinct: [] }
      : stage;
  const fields = fieldsOf(named).map((field): Field => {
    const index = field.path.findIndex((step) => step.kind === 'index');
    return index < 0 ? field : { ...field, path: field.path.slice(0, index) };
  });
  if (fields.some(isWholeEvent)) return WHOLE_EVENT;
  return [...uniqueFields(fields).map((value): Column => ({ kind: 'path', value })), ...prefixes];
}

export function planSet(members: readonly SetMember[], tags: boolean): SetPlan {
  const fields = members.flatMap(({ stages: [first], needs = [] }): Field[] => {
    const columns = first.kind === 'select' ? first.columns : first.kind === 'unnest' ? first.parent : [];
    const replaced = columns.some((column) => column.kind === 'star')
      ? columns.flatMap((column) => (column.kind === 'named' ? [column.name] : []))
      : [];
    return [
      ...fieldsOf(first),
      ...replaced.map(keyField),
      ...needs.flatMap((column) => (column.kind === 'path' ? [column.value] : [])),
    ];
  });
  const reasons = members.flatMap(({ id, stages }) => {
    const cutsRows =
      stages.find(isCollecting)?.kind === 'select'
        ? 'its distinct, order by or limit needs its rows in order'
        : undefined;
    const reason = divide(stages).reason ?? cutsRows;
    return reason ? [`in '${id}', ${reason}`] : [];
  });
  return { members, tags, paths: uniqueFields(fields).map((field) => field.path), reasonForOneThread: reasons[0] };
}
