import { LF } from '../../core/ascii.js';
import { keysOfStep, type Path } from '../../core/path.js';
import { identityOf } from '../../plan/expression.js';
import type { DescribeStage } from '../../plan/stages.js';
import type { Context } from '../context.js';
import { Outlet, type Paced, type Sink } from '../outlet.js';
import type { Collector } from '../site.js';
import type { DescribeWork, Description } from './describe.js';
import {
  describeRow,
  type FieldFacts,
  MOST_FIELDS,
  MOST_KEYS,
  mergeFacts,
  newFacts,
  wrappedList,
} from './field-facts.js';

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
      .sort((a, b) => a.firstSeen - b.firstSeen || a.path.length - b.path.length);
    const wrapped = wrappedList(fields);
    for (const facts of this.stage.leavesOnly ? fields : parentsFirst(withinBounds(fields, this.events))) {
      const leaf = () => ({ keys: facts.path.flatMap(keysOfStep), meetsNamesake: facts.meetsNamesake });
      this.outlet.appendJson(this.stage.leavesOnly ? leaf() : describeRow(facts, this.events, wrapped));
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

/**
 * Each thread keeps its own first keys of a crowded object, so together they may have too many. The later ones join
 * `[*]`, whose count is then only an upper bound. `fields` are in order of first appearance, so parents come first.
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

/** Each field followed by those inside it. */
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
