import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import { checkColumnCount, MOST_COLUMNS } from '../../core/columns.js';
import { RECORD_KEY, RECORD_SHAPE } from '../../kernel/layout.js';
import type { Heap } from '../../scan/heap.js';
import { MemberScanner } from '../../scan/member-scanner.js';
import { ObjectReader } from '../../scan/object-reader.js';
import type { SlotReader } from '../../scan/slot-reader.js';
import type { Collected, Sink } from '../operator.js';
import { type Description, type FieldFacts, newFacts, POSITIONS_A_TASK } from './field-facts.js';

const SHORTEST_MEMBER = '"":0,'.length;

class FieldNode {
  readonly children = new Map<string, FieldNode>();
  members: ObjectReader<FieldNode> | undefined;
  elements: MemberScanner | undefined;
  lastEvent = 0;
  /** Other fields with the same dotted name. */
  sameNamed: FieldNode[] = [];

  constructor(readonly facts: FieldFacts) {}
}

/** Finds the paths that hold anything but an object with members. They are the columns of a csv. */
export class LeafSink implements Sink {
  private readonly heap: Heap;
  private readonly reader: SlotReader;
  private root = new FieldNode(newFacts([]));
  private nodes: FieldNode[] = [];
  private byName = new Map<string, FieldNode[]>();
  private readonly shapesSeen = new Set<number>();
  private readonly leafNames = new Set<string>();
  private events = 0;
  /** Orders the first appearances of fields and values across threads. Each task has a range of positions to itself. */
  private position = 0;

  constructor(input: Layout) {
    this.heap = input.heap;
    this.reader = input.reader;
  }

  push({ records, count, task }: Batch): boolean {
    this.position = Math.max(this.position, task.number * POSITIONS_A_TASK);
    for (let i = 0; i < count; i++) this.visitEvent(this.heap.words[(records >> 2) + i]);
    return true;
  }

  private visitEvent(record: number): void {
    this.events++;
    const shape = this.heap.words[(record + RECORD_SHAPE) >> 2];
    if (shape !== 0 && this.shapesSeen.has(shape)) return;
    if (shape !== 0) this.shapesSeen.add(shape);
    this.visitMembers(this.root, record);
  }

  private childOf(parent: FieldNode, key: string): FieldNode {
    const known = parent.children.get(key);
    if (known) return known;
    const node = new FieldNode(newFacts([...parent.facts.path, { kind: 'key', key }]));
    this.nodes.push(node);
    node.sameNamed = this.byName.get(node.facts.name) ?? [];
    node.sameNamed.push(node);
    this.byName.set(node.facts.name, node.sameNamed);
    parent.children.set(key, node);
    return node;
  }

  private visitMembers(node: FieldNode, slot: number): void {
    if (this.isHuge(node, slot)) {
      // A reader would remember every key, to find those that are repeated.
      for (const record of this.recordsIn(node, slot))
        this.visitMember(this.childOf(node, String(this.reader.value(record + RECORD_KEY))), record);
      return;
    }
    node.members ??= new ObjectReader(this.heap, this.reader, (key) => this.childOf(node, key));
    const { members } = node;
    for (let i = 0, count = members.read(slot); i < count; i++) this.visitMember(members.notes[i], members.records[i]);
  }

  private isHuge(node: FieldNode, slot: number): boolean {
    if (this.heap.lengthOf(slot) < MOST_COLUMNS * SHORTEST_MEMBER) return false;
    let count = 0;
    for (const _ of this.recordsIn(node, slot)) if (++count > MOST_COLUMNS) return true;
    return false;
  }

  private *recordsIn(node: FieldNode, slot: number): Generator<number> {
    node.elements ??= new MemberScanner(this.heap);
    const { elements } = node;
    elements.open(slot);
    for (let count = elements.nextBatch(); count > 0; count = elements.nextBatch())
      for (let i = 0; i < count; i++) yield elements.records + i * elements.recordBytes;
  }

  private meet(node: FieldNode): void {
    if (node.lastEvent === this.events) return;
    node.lastEvent = this.events;
    if (node.facts.events++ > 0) return;
    node.facts.firstSeen = ++this.position;
  }

  private visitMember(node: FieldNode, slot: number): void {
    if (this.heap.kernel.hasMembers(slot)) {
      this.visitMembers(node, slot);
      return;
    }
    if (node.sameNamed.length > 1 && node.sameNamed.some((other) => other.lastEvent === this.events))
      node.facts.hasNameClash = true;
    if (node.facts.events === 0) checkColumnCount(this.leafNames.add(node.facts.name).size);
    this.meet(node);
  }

  collect(): Collected {
    const fields = this.nodes.map(({ facts }) => facts);
    const description: Description = { events: this.events, fields };
    this.root = new FieldNode(newFacts([]));
    this.nodes = [];
    this.byName = new Map();
    this.shapesSeen.clear();
    this.leafNames.clear();
    this.events = 0;
    return { runs: [], description };
  }
}
