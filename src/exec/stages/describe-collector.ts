import { keysOfStep } from '../../core/path.js';
import { identityOf } from '../../plan/expression.js';
import type { DescribeStage } from '../../plan/stages.js';
import { LF } from '../../scan/ascii.js';
import type { Context } from '../context.js';
import { Outlet, type Paced, type Sink } from '../outlet.js';
import type { Collector } from '../site.js';
import type { DescribeWork, Description } from './describe.js';
import { describeRow, type FieldFacts, mergeFacts } from './field-facts.js';

export class DescribeCollector implements Collector {
  readonly isDone = false;
  private readonly fields = new Map<string, FieldFacts>();
  private readonly outlet: Outlet;
  private events = 0;

  constructor(
    private readonly stage: DescribeStage,
    private readonly work: DescribeWork,
    context: Context,
    next: Sink,
  ) {
    this.outlet = new Outlet(context.heap, next);
  }

  write(): void {}

  collect(): void {
    this.collectPacked(this.work.takePacked());
  }

  collectPacked(packed: unknown): void {
    // The same stage's work, on this thread or another, packed this.
    const { events, fields } = packed as Description;
    this.events += events;
    for (const facts of fields) {
      const known = this.fields.get(identityOf(facts.path));
      if (known) mergeFacts(known, facts);
      else this.fields.set(identityOf(facts.path), facts);
    }
  }

  *advance(): Paced {}

  *finish(): Paced {
    const fields = [...this.fields.values()]
      .filter((facts) => facts.events > 0)
      .sort((a, b) => a.firstSeen - b.firstSeen);
    for (const facts of this.stage.leavesOnly ? fields : parentsFirst(fields)) {
      const leaf = () => ({ keys: facts.path.flatMap(keysOfStep), meetsNamesake: facts.meetsNamesake });
      this.outlet.appendJson(this.stage.leavesOnly ? leaf() : describeRow(facts, this.events));
      this.outlet.appendByte(LF);
    }
    this.outlet.flush();
    yield;
  }

  reset(): void {
    this.fields.clear();
    this.events = 0;
  }
}

/** Each field followed by those inside it. */
function parentsFirst(fields: readonly FieldFacts[]): FieldFacts[] {
  const inside = new Map<string, FieldFacts[]>();
  for (const facts of fields) {
    const parent = identityOf(facts.path.slice(0, -1));
    inside.set(parent, [...(inside.get(parent) ?? []), facts]);
  }
  const under = (parent: string): FieldFacts[] =>
    (inside.get(parent) ?? []).flatMap((facts) => [facts, ...under(identityOf(facts.path))]);
  return under(identityOf([]));
}
