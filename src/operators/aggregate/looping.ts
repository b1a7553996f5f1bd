// The accumulators that take any number of values from each record.

import type { Layout } from '../../batch/layout.js';
import { SlotWriter } from '../../batch/slot-writer.js';
import { nestLoops } from '../../compile/loops.js';
import { OPEN_LIST } from '../../core/ascii.js';
import type { Expr } from '../../plan/expression.js';
import type { Aggregation } from '../../plan/tree.js';
import { argumentsOf } from '../../plan/walk.js';
import { fixedOffset } from '../../scan/locate.js';
import { MemberScanner } from '../../scan/member-scanner.js';
import { ELEMENT_ARGUMENTS, Elements } from './elements.js';
import type { Groups } from './groups.js';
import { stateLoader } from './saving.js';

export interface Looping {
  readonly elements: Elements;
  /** Gives the accumulator the values of one record, whose group is this row. */
  add(record: number, row: number): void;
}

/** For an aggregate over `[*]`. */
export function looper(input: Layout, groups: Groups, index: number, aggregation: Aggregation): Looping {
  const { heap, compiler } = input;
  const args = argumentsOf(aggregation);
  const [value] = args;
  const [{ over, variable }] = aggregation.loops;
  const scanner = new MemberScanner(heap);
  const isPlain = args.length === 1 && aggregation.loops.length === 1 && value.kind === 'field';
  const offset = isPlain && value.variable === variable ? fixedOffset(scanner, value.path) : undefined;
  const elements = new Elements(heap, index, new SlotWriter(input), scanner, offset);

  const actions = args.map((arg, i) =>
    elements.slots.actionFor(arg, () => elements.free + (ELEMENT_ARGUMENTS[i] ?? 0), false),
  );
  const fill = compiler.actions('aggregate loop', actions);
  let group = 0;
  const visit = (record: number) => {
    fill(record);
    elements.add(groups, group);
    return false;
  };
  const loop = nestLoops(aggregation.loops, visit, compiler.scope, (list) => compiler.value('loop', list));
  const findList = offset !== undefined && over.kind === 'field' ? input.access.locate(over) : undefined;
  const add = (record: number, row: number) => {
    const list = findList?.(record) ?? 0;
    group = row;
    if (scanner.bracketOf(list) === OPEN_LIST) elements.addAll(groups, row, list);
    else loop(record);
  };
  return { elements, add };
}

/** For a saved state. */
export function loader(input: Layout, groups: Groups, index: number, aggregation: Aggregation, saved: Expr): Looping {
  const elements = new Elements(input.heap, index, new SlotWriter(input), new MemberScanner(input.heap));
  const read = input.compiler.value('saved state', saved);
  const load = stateLoader(groups, aggregation, index, elements);
  return { elements, add: (record, row) => load(read(record), row) };
}
