// What `--contrast` counts of each field, and how the counts of threads add up.

import type { Path } from '../../core/path.js';
import { MOST_EXACT_VALUES, SKETCH_WIDTH } from '../../kernel/fields/layout.js';
import { identityOf } from '../../plan/expression.js';

export const CONTRAST_COLUMNS = [
  'field',
  'value',
  'matching_percent',
  'other_percent',
  'matching',
  'other',
  'condition',
  'estimated',
];

export type Sides = [matching: number, others: number];

export interface Bin {
  readonly counts: Sides;
  least: number;
  greatest: number;
}

export interface FieldCounts {
  readonly path: Path;
  /** The events in which it is not null. */
  readonly events: Sides;
  /** From each thread, three numbers for each value: its hash, and its count on each side. */
  readonly values: Float64Array[];
  /** By hash, the canonical JSON of the values that are common among the matching events. */
  readonly texts: Map<number, string>;
  /** Counts that add to those of `values`, laid out as in the kernel. */
  sketch: Uint32Array | undefined;
  /** From each thread, five numbers for each bin: its number, its count on each side, its least and its greatest. */
  readonly bins: Float64Array[];
  /** How many of the numbers in the bins are the milliseconds of a duration. */
  durations: number;
  rises: number;
  falls: number;
  /** Whether every string is a time. */
  hasOnlyTimes: boolean;
  hasStrings: boolean;
  /** Whether some of its keys were not counted. */
  readonly isCrowded: boolean;
  /** The function that reads this field, if one does: `time()`, `severity()` or `message()`. */
  readBy: string | undefined;
}

export interface ContrastCounts {
  readonly events: Sides;
  /** The first is the event itself. */
  readonly fields: readonly FieldCounts[];
}

export function addSides(sum: Sides, more: Readonly<Sides>): Sides {
  sum[0] += more[0];
  sum[1] += more[1];
  return sum;
}

export function totalOf(parts: readonly ContrastCounts[]): Sides {
  return parts.reduce<Sides>((sum, { events }) => addSides(sum, events), [0, 0]);
}

/** Adds up the threads' counts. A field that some thread had no room for is left out, since its count is unknown. */
export function mergeCounts(parts: readonly ContrastCounts[]): FieldCounts[] {
  const byPath = parts.map(({ fields }) => new Map(fields.map((field) => [identityOf(field.path), field])));
  const isCountedIn = (fields: Map<string, FieldCounts>, path: Path): boolean =>
    path.every((step, depth) => {
      if (!fields.get(identityOf(path.slice(0, depth)))?.isCrowded) return true;
      return step.kind === 'key' && fields.has(identityOf(path.slice(0, depth + 1)));
    });
  const merged = new Map<string, FieldCounts>();
  for (const [identity, field] of byPath.flatMap((fields) => [...fields])) {
    const known = merged.get(identity);
    if (known) mergeField(known, field);
    else merged.set(identity, field);
  }
  const crowded = byPath.filter((fields) => [...fields.values()].some(({ isCrowded }) => isCrowded));
  return [...merged.values()].filter(
    ({ path }) => path.length > 0 && crowded.every((fields) => isCountedIn(fields, path)),
  );
}

function mergeField(field: FieldCounts, more: FieldCounts): void {
  addSides(field.events, more.events);
  field.values.push(...more.values);
  field.bins.push(...more.bins);
  for (const [hash, text] of more.texts) field.texts.set(hash, text);
  const { sketch } = field;
  field.sketch = sketch && more.sketch ? more.sketch.map((count, i) => count + sketch[i]) : (sketch ?? more.sketch);
  field.durations += more.durations;
  field.rises += more.rises;
  field.falls += more.falls;
  field.hasOnlyTimes &&= more.hasOnlyTimes;
  field.hasStrings ||= more.hasStrings;
  field.readBy ??= more.readBy;
}

/** Bins and values take much room as objects, so they are unpacked for one field at a time. */
export function binsOf(field: FieldCounts): Bin[] {
  const bins = new Map<number, Bin>();
  for (const packed of field.bins)
    for (let i = 0; i < packed.length; i += 5) {
      const bin = bins.get(packed[i]) ?? { counts: [0, 0], least: Infinity, greatest: -Infinity };
      addSides(bin.counts, [packed[i + 1], packed[i + 2]]);
      bin.least = Math.min(bin.least, packed[i + 3]);
      bin.greatest = Math.max(bin.greatest, packed[i + 4]);
      bins.set(packed[i], bin);
    }
  return [...bins.values()];
}

function valuesOf(field: FieldCounts): Map<number, Sides> {
  const values = new Map<number, Sides>();
  for (const packed of field.values)
    for (let i = 0; i < packed.length; i += 3)
      values.set(packed[i], addSides([packed[i + 1], packed[i + 2]], values.get(packed[i]) ?? [0, 0]));
  return values;
}

/** A value's two cells in a sketch, as the kernel chooses them. */
function cellsOf(hash: number, side: number): number[] {
  const cell = side * SKETCH_WIDTH + (hash % SKETCH_WIDTH);
  return [cell, cell ^ (((hash / 2 ** 32) & 15) | 1)];
}

export interface CommonValues {
  readonly values: readonly { readonly text: string; readonly counts: Sides }[];
  /** How many different values there are. For a sketch it is infinite. */
  readonly distinct: number;
  /** How many values might have turned out to differ, which the test must allow for. */
  readonly comparisons: number;
}

/** The values whose texts are known. In a field with very many values their counts are estimates. */
export function commonValuesOf(field: FieldCounts): CommonValues {
  const { sketch, events } = field;
  const values = valuesOf(field);
  const named = Array.from(field.texts, ([hash, text]) => ({
    hash,
    text,
    counts: values.get(hash) ?? ([0, 0] as Sides),
  }));
  if (!sketch && values.size <= MOST_EXACT_VALUES)
    return {
      values: named,
      distinct: values.size,
      comparisons: [...values.values()].filter((counts) => counts[0] + counts[1] > 1).length,
    };
  const cells = sketch?.slice() ?? new Uint32Array(2 * SKETCH_WIDTH);
  for (const [hash, counts] of values)
    for (const side of [0, 1]) for (const cell of cellsOf(hash, side)) cells[cell] += counts[side];
  // Each cell also counts other values. The lesser of a typical value's two cells lies near this quantile of all cells.
  const noise = [0, 1].map(
    (side) => cells.slice(side * SKETCH_WIDTH, (side + 1) * SKETCH_WIDTH).sort()[SKETCH_WIDTH >> 2],
  );
  const estimate = (hash: number, side: number) =>
    Math.max(0, Math.min(...cellsOf(hash, side).map((cell) => cells[cell])) - noise[side]);
  return {
    values: named.map(({ hash, text }) => ({
      text,
      counts: [Math.min(events[0], estimate(hash, 0)), Math.min(events[1], estimate(hash, 1))],
    })),
    distinct: Infinity,
    comparisons: events[0] + events[1],
  };
}
