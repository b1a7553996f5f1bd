import { QueryIndex } from '../../compile/index/query-index.js';
import { CLOSE_OBJECT, LF } from '../../core/ascii.js';
import type { LineScanner } from '../../scan/line-scanner.js';
import { locator } from '../../scan/locate.js';
import { type Findings, noFindings } from '../../watch/findings.js';
import type { Context } from '../context.js';
import { type Front, Lane } from '../lane.js';
import { Outlet, type Sink } from '../outlet.js';
import { frontStages } from '../pipeline.js';
import { SlotAccess } from '../slot-access.js';
import { anchorsOf, memberAt, type PackedSet } from './packed-set.js';
import { Tagger } from './tagger.js';

/** Beyond this many queries each runs too seldom for generated code to repay its making. */
const MOST_GENERATED = 64;

/** Writes each row as `{"query":ID,"row":ROW}`. */
export function labelledRows(id: string, outlet: () => Outlet): Sink {
  const opening = `{"query":${JSON.stringify(id)},"row":`;
  return {
    write(start, end) {
      const out = outlet();
      for (let row = start; row < end; ) {
        const rowEnd = out.heap.kernel.lineEnd(row);
        out.appendText(opening);
        out.appendRange(row, rowEnd);
        out.appendByte(CLOSE_OBJECT);
        out.appendByte(LF);
        row = rowEnd + 1;
      }
      if (out.isFull) out.flush();
    },
  };
}

/** Offers each event to the queries that the index nominates. */
export class SetFront implements Front {
  readonly place = { position: 0 };
  readonly stopped = false;
  readonly outlet: Outlet;
  readonly lanes: (Lane | undefined)[];
  matches = 0;
  private readonly index: QueryIndex<number>;
  private readonly tagger: Tagger | undefined;

  constructor(
    private readonly set: PackedSet,
    private readonly context: Context,
    rows: Sink,
    private readonly scanner: LineScanner,
  ) {
    this.outlet = new Outlet(context.heap, rows);
    this.lanes = Array.from(set.memberEnds, () => undefined);
    if (this.lanes.length > MOST_GENERATED) context.backend.generates = false;
    for (const path of set.paths) locator(scanner, path);
    const access = new SlotAccess(scanner, context, () => context.source);
    this.index = new QueryIndex(access);
    for (const anchors of anchorsOf(set)) this.index.add(anchors);
    this.tagger = set.tags ? new Tagger(set, access, context, this.outlet) : undefined;
  }

  private laneOf(query: number): Lane {
    const { id, stages } = memberAt(this.set, query);
    const sink = labelledRows(id, () => this.outlet);
    const own = this.set.isOnlyThread ? stages : frontStages(stages);
    this.lanes[query] = new Lane(own, this.context, sink, { scanner: this.scanner, place: this.place });
    return this.lanes[query];
  }

  events(first: number, end: number): void {
    const { index, tagger } = this;
    for (let record = first; record < end; record += this.scanner.recordBytes) {
      const count = index.nominate(record);
      let matched = false;
      for (let i = 0; i < count; i++) {
        const query = index.nominated[i];
        const lane = this.lanes[query] ?? this.laneOf(query);
        if (tagger ? !lane.first.admits(record) : !lane.offer(record)) continue;
        matched = true;
        tagger?.add(query);
      }
      if (!matched) continue;
      this.matches++;
      tagger?.write(record);
    }
    for (const query of this.set.collecting) this.lanes[query]?.first.work.afterBatch?.(end - this.scanner.recordBytes);
  }

  flush(): void {
    this.outlet.flush();
  }

  findings(): Findings {
    return noFindings();
  }

  takePacked(): unknown[] {
    return this.set.collecting.map((query) => this.lanes[query]?.takePacked());
  }
}
