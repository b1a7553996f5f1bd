// Sessions in terms of other operators, for input that ends.
import { columnField } from '../catalog.js';
import { type ColumnId, call, constant, type Expr } from '../expression.js';
import type { Aggregate, Gathering, Node, OverCall, Windowing } from '../tree.js';
import { ascending } from './flow.js';

type Sessions = Windowing & { readonly kind: 'session' };

// A number alone would be read as seconds or milliseconds by its size.
const EPOCH = constant('1970-01-01T00:00:00Z');

/** Window functions find each event's session, whose bounds are then two more group keys. */
export function sessionsAsGroups(node: Aggregate, window: Sessions, newColumn: (name: string) => ColumnId): Node {
  const [time, first, last, start, end] = ['time', 'start', 'end', 'start', 'end'].map((name) => newColumn(name));
  const bound = (id: ColumnId, name: string): OverCall => ({
    id,
    name,
    args: [columnField(time)],
    distinct: false,
    setting: window.gapMs,
    frame: { unit: 'rows', from: 0, to: 0, isTimed: false },
  });
  const bounded: Node = {
    kind: 'over',
    input: { kind: 'project', input: node.input, definitions: [{ id: time, value: call('epoch_ms', window.on) }] },
    partitionBy: node.keys.map(({ value }) => value),
    orderBy: [ascending(columnField(time))],
    calls: [bound(first, 'session start'), bound(last, 'session end')],
  };
  const keys = [{ id: start, value: columnField(first) }, { id: end, value: columnField(last) }, ...node.keys];
  const groups: Node = { ...node, input: bounded, window: undefined, keys };
  const asText = (id: ColumnId): Expr => call('+ milliseconds', EPOCH, columnField(id));
  return {
    kind: 'project',
    input: { kind: 'sort', input: groups, keys: [ascending(columnField(end))] },
    definitions: [
      { id: window.start, value: asText(start) },
      { id: window.end, value: asText(end) },
      // Only sessions without keys are arranged one by one, and no two of those end together.
      { id: window.index, value: call('coalesce', columnField(end), constant(Number.MAX_SAFE_INTEGER)) },
      { id: window.late, value: constant(null) },
      { id: window.partial, value: constant(null) },
    ],
  };
}

/** On a live stream, each group also gathers the times of its first and last events. */
export function withEventTimes(gatherings: readonly Gathering[], { on }: Sessions): Gathering[] {
  const args = [call('epoch_ms', on)];
  return [
    ...gatherings,
    ...['min', 'max'].map((aggregate) => ({ aggregate, args, loops: [], distinct: false, text: aggregate })),
  ];
}
