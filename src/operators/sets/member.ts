import type { TaskInfo } from '../../batch/batch.js';
import { Layout } from '../../batch/layout.js';
import { SlotWriter } from '../../batch/slot-writer.js';
import type { Test } from '../../compile/scope.js';
import type { OperatorPlan, Pipeline } from '../../plan/physical/pipeline.js';
import { Chain, sinkOf } from '../chain.js';
import { type EventPosition, sampleTest } from '../filter.js';
import type { OutputBuffer } from '../output-buffer.js';

const MOST_WAITING = 64;

function testOf(step: OperatorPlan, shared: Layout, places: EventPosition | undefined): Test<number> | undefined {
  if (step.kind === 'filter') return shared.compiler.test('where', step.condition);
  return step.kind === 'sample' && step.isOfInput ? sampleTest(shared, step.sample, places) : undefined;
}

/**
 * The first pipeline of one query of a set. The shared scan's records can gain no slots once it has started, so an
 * event that passes the query's filter is copied to a record of the query's own.
 */
export class RunningQuery {
  readonly tests: Test<number>[] = [];
  private made: { readonly chain: Chain; readonly layout: Layout; readonly copy: Test<number> } | undefined;
  private readonly slots: SlotWriter;
  private filled = 0;

  constructor(
    private readonly shared: Layout,
    private readonly pipeline: Pipeline,
    private readonly outputBuffer: OutputBuffer,
    places: EventPosition | undefined,
  ) {
    this.slots = new SlotWriter(shared);
    for (const step of pipeline.steps) {
      const test = testOf(step, shared, places);
      if (!test) break;
      this.tests.push(test);
    }
  }

  admits(record: number): boolean {
    for (const test of this.tests) if (!test(record)) return false;
    return true;
  }

  /** The query's operators, which are built only when the first event passes its filter. */
  get chain(): Chain | undefined {
    return this.made?.chain;
  }

  private make(): NonNullable<RunningQuery['made']> {
    const { shared, outputBuffer } = this;
    const { id, source, steps, sink } = this.pipeline;
    if (source.kind !== 'scan' || sink.kind === 'set' || sink.kind === 'index')
      throw new TypeError('a query of a set starts with its scan');
    // A query that writes rows directly gets batches of one, so that the output of all queries stays in event order.
    const layout = new Layout(shared.context, shared.reader, undefined, sink.kind === 'output' ? 1 : MOST_WAITING);
    const actions = source.values.map((value) => {
      const offset = layout.addSlot(value);
      return this.slots.actionFor(value, () => layout.records + this.filled * layout.recordBytes + offset, true);
    });
    const copy = shared.compiler.actions('copy the event', actions);
    const chain = new Chain(layout, steps.slice(this.tests.length), (input) => sinkOf(sink, input, outputBuffer), {
      id,
      output: outputBuffer,
    });
    return { chain, layout, copy };
  }

  /**
   * Copies an event into the query's batch. Returns true if it is the first there, so that the caller must call
   * `flush`.
   */
  add(record: number, task: TaskInfo): boolean {
    this.made ??= this.make();
    if (this.made.chain.isDone) return false;
    this.made.copy(record);
    if (++this.filled === this.made.layout.capacity) this.flush(task);
    return this.filled === 1;
  }

  flush(task: TaskInfo): void {
    const { made, filled } = this;
    this.filled = 0;
    if (made && filled > 0) made.chain.emit(made.layout.batchOf(made.layout.records, filled, task));
    this.slots.empty();
  }
}
