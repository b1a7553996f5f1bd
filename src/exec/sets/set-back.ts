import type { Context } from '../context.js';
import type { GroupCollector } from '../groups/group-collector.js';
import { Outlet, type Paced, type Sink } from '../outlet.js';
import { type Back, type Inlet, Pipeline } from '../pipeline.js';
import { memberAt, type PackedSet } from './packed-set.js';
import { labelledRows, SetFront } from './set-front.js';

/** Keeps a pipeline for each query of a set that collects. */
export class SetBack implements Back {
  readonly front: SetFront;
  readonly passesThrough = true;
  readonly isDone = false;
  readonly runs = [];
  private readonly pipelines: Pipeline[];
  private readonly results: Outlet;
  /** Rows made while events are read keep their place among the events' other rows. */
  private outlet: Outlet;

  constructor(set: PackedSet, context: Context, results: Sink, inlet: Inlet & { rows: Sink }) {
    this.front = new SetFront(set, context, inlet.rows, inlet.scanner);
    this.results = new Outlet(context.heap, results);
    this.outlet = this.front.outlet;
    this.pipelines = set.collecting.map((query) => {
      const { id, stages } = memberAt(set, query);
      const rows = labelledRows(id, () => this.outlet);
      const pipeline = new Pipeline(stages, context, rows, { ...inlet, rows: undefined, place: this.front.place });
      this.front.lanes[query] = pipeline.front;
      return pipeline;
    });
  }

  get gathers(): boolean {
    return this.pipelines.length > 0;
  }

  get groupCollectors(): GroupCollector[] {
    return this.pipelines.flatMap((pipeline) => pipeline.groupCollectors);
  }

  write(start: number, end: number): void {
    this.results.sink.write(start, end);
  }

  collectPacked(packed: unknown): void {
    const parts: unknown[] = Array.isArray(packed) ? packed : [];
    parts.forEach((part, i) => {
      if (part !== undefined) this.pipelines[i].collectPacked(part);
    });
  }

  advance(hasAll: boolean): Paced {
    return this.onEach((pipeline) => pipeline.advance(hasAll));
  }

  finish(): Paced {
    return this.onEach((pipeline) => pipeline.finish());
  }

  private *onEach(step: (pipeline: Pipeline) => Paced): Paced {
    this.outlet = this.results;
    for (const pipeline of this.pipelines) yield* step(pipeline);
    this.results.flush();
    this.outlet = this.front.outlet;
  }
}
