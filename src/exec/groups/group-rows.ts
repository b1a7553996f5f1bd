import { CLOSE_OBJECT, LF, OPEN_OBJECT } from '../../core/ascii.js';
import { listOf } from '../../functions/aggregates/lists.js';
import type { AggregateStage } from '../../plan/stages.js';
import type { Heap } from '../../scan/heap.js';
import type { Outlet, Paced } from '../outlet.js';
import { Label } from '../rows/label.js';
import type { GroupTable } from './group-table.js';
import { sortedBy } from './positions.js';

export function allGroups(table: GroupTable): Int32Array {
  const groups = new Int32Array(table.count);
  for (let group = 0; group < groups.length; group++) groups[group] = group;
  return groups;
}

/** Writes groups as rows, in order of first appearance. */
export class GroupRows {
  private readonly labels: Label[];
  /** Where each part of the key at hand starts, and where a further one would. */
  private readonly keyStarts: Int32Array;

  constructor(
    private readonly stage: AggregateStage,
    private readonly heap: Heap,
  ) {
    this.labels = stage.outputs === 'events' ? [] : stage.outputs.map(({ name }) => new Label(heap, name));
    this.keyStarts = new Int32Array(stage.keys.length + 1);
  }

  *write(table: GroupTable, groups: Int32Array, out: Outlet): Paced {
    const { outputs } = this.stage;
    if (outputs === 'events') {
      for (const group of groups) yield* writeEvents(table, group, out);
    } else {
      const results = outputs.map((output) =>
        output.kind === 'key' ? output.key : table.resultOf(output.aggregate, output.gathering, output.percent),
      );
      const ordered = sortedBy(groups, table.firstSeen);
      for (let done = 0; done < ordered.length; ) {
        while (done < ordered.length && !out.isFull) this.writeRow(table, ordered[done++], results, out);
        if (!out.isFull) break;
        out.flush();
        yield;
      }
    }
    out.flush();
  }

  private writeRow(
    table: GroupTable,
    group: number,
    results: readonly (number | ReturnType<GroupTable['resultOf']>)[],
    out: Outlet,
  ): void {
    const { keyStarts, labels } = this;
    const start = table.keys.start(group);
    keyStarts[0] = start;
    for (let part = 1; part < keyStarts.length - 1; part++)
      keyStarts[part] = this.heap.kernel.lineEnd(keyStarts[part - 1]) + 1;
    keyStarts[keyStarts.length - 1] = start + table.keys.lengthAt(start) + Number(keyStarts.length <= 2);
    out.appendByte(OPEN_OBJECT);
    for (let i = 0; i < results.length; i++) {
      const result = results[i];
      labels[i].write(out);
      if (typeof result === 'number') out.appendRange(keyStarts[result], keyStarts[result + 1] - 1);
      else out.appendJson(result(group));
    }
    out.appendByte(CLOSE_OBJECT);
    out.appendByte(LF);
  }
}

function* writeEvents(table: GroupTable, group: number, out: Outlet): Paced {
  for (const bytes of listOf(table.states[0], group)) {
    const text = String(bytes);
    const at = out.reserve(text.length);
    out.end = at + out.heap.bytes.write(text, at, 'latin1');
    out.appendByte(LF);
    if (!out.isFull) continue;
    out.flush();
    yield;
  }
}
