import { type AnyNeedle, keyNeedle } from '../core/needle.js';
import { keysOfStep, type Path } from '../core/path.js';
import { MISSING } from '../kernel/layout.js';
import type { Field } from '../plan/expression.js';
import { isSpeltPlainly, MAX_NEEDLES } from '../plan/needles.js';
import type { Locate } from '../scan/locate.js';
import type { SlotAccess } from './slot-access.js';

/** What one thread's watches have found so far: for each stage, the named fields that it has not seen. */
export type Findings = number[][];

const SAMPLE_BYTES = 256 * 1024;

/** Looks out for the named fields that no event has had yet. Once all have come, it costs nothing. */
export class FieldWatch {
  /** The first events, in which a hint can look for the name that was meant. */
  readonly sample: string[] = [];
  private sampleBytes = 0;
  private watched: { readonly index: number; readonly path: Path; readonly find: Locate }[];

  constructor(
    readonly fields: readonly Field[],
    private readonly access: SlotAccess,
  ) {
    this.watched = fields.flatMap((field, index) => {
      const end = field.path.findIndex((step) => step.kind === 'index');
      const path = end < 0 ? field.path : field.path.slice(0, end);
      return [{ index, path, find: access.locate({ kind: 'field', path }) }];
    });
  }

  /** Places in `fields`. */
  get unseen(): number[] {
    return this.watched.map(({ index }) => index);
  }

  /** Gives true if a field was seen for the first time. */
  look(first: number, end: number): boolean {
    const before = this.watched.length;
    if (before === 0) return false;
    const { heap, reader, recordBytes } = this.access.scanner;
    this.watched = this.watched.filter(({ find }) => {
      for (let record = first; record < end; record += recordBytes)
        if (heap.kindAt(find(record)) !== MISSING) return false;
      return true;
    });
    for (
      let record = first;
      record < end && this.watched.length > 0 && this.sampleBytes < SAMPLE_BYTES;
      record += recordBytes
    ) {
      this.sampleBytes += heap.lengthOf(record);
      if (heap.lengthOf(record) < SAMPLE_BYTES) this.sample.push(reader.text(record, 'utf8'));
    }
    return this.watched.length < before;
  }

  /** Widens lists of needles so that no line with an unseen field is skipped. */
  widen(needles: readonly AnyNeedle[]): AnyNeedle[] {
    const keys = this.watched.map(({ path }) => path.flatMap(keysOfStep).at(-1) ?? '');
    if (!keys.every(isSpeltPlainly)) return [];
    return needles
      .map((anyOf) => [...anyOf, ...keys.map((key) => keyNeedle(key))])
      .filter((anyOf) => anyOf.length <= MAX_NEEDLES);
  }
}
