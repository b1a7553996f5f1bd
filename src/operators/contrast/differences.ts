// Chooses the rows of `--contrast` from the counts of all threads.

import { spelledDuration } from '../../core/duration.js';
import { parseJson } from '../../core/json.js';
import { flatName, type Path } from '../../core/path.js';
import type { JsonObject, Value } from '../../core/value.js';
import type { ConditionReads } from '../../plan/contrast.js';
import { identityOf } from '../../plan/expression.js';
import { quote } from '../../syntax/lex/quoting.js';
import { writePath } from '../../syntax/names.js';
import {
  type Bin,
  binsOf,
  type ContrastCounts,
  commonValuesOf,
  type FieldCounts,
  mergeCounts,
  type Sides,
  totalOf,
} from './counts.js';
import { bestRanges, type NumberRange } from './ranges.js';
import { chanceOf, strengthOf } from './statistics.js';

/** The chance that a log in which nothing differs gives any row. It is shared out among all comparisons. */
const FALSE_ALARMS = 0.002;
/** A field's presence, its values and its ranges each get an equal part of the field's share. */
const KINDS_OF_TEST = 3;
/** A large log proves even slight differences. One is shown only if the shares and the odds are this far apart. */
const LEAST_GAP = 0.02;
const LEAST_ODDS_RATIO = 1.5;
const MOST_ROWS = 20;
const MOST_VALUES_A_FIELD = 5;
/** How many rows with equal counts one object may give. */
const MOST_ALIKE = 3;
/** Values that have on average fewer events than this, such as the ids of traces, count only if one is dominant. */
const EVENTS_AN_ID = 20;
const DOMINANT_SHARE = 0.2;

/** These name one request or event, so no value of theirs is a cause. */
const NAMES_AN_EVENT = /(?:^|_)(?:(?:req|request|trace|span|parent|correlation|event|message|msg)_?id|traceparent)$/;
/** The size of such a number means nothing, though one value may be a cause. */
const NAMES_AN_ID = /(?:^|_)(?:id|pid|tid|uid|seq|sequence|offset)s?$/;
/** Epoch times from 2001 to 2099, in seconds. */
const LIKELY_SECONDS = [978e6, 4102e6];
/** A log's times lie within a few years, which tells them from sizes of some gigabytes. */
const WIDEST_EPOCHS = 1.1;
/** A field of times that has no more values than this holds versions or build stamps. */
const MOST_STAMPS = 8;
/** A counter rises at least this often for each time that it falls. */
const FEWEST_RISES = 20;

interface Difference {
  readonly path: Path;
  readonly value: Value;
  readonly condition: string;
  readonly counts: Sides;
  readonly strength: number;
  readonly isPresence?: boolean;
  readonly isEstimate?: boolean;
}

export function contrastOf(
  parts: readonly ContrastCounts[],
  reads: ConditionReads,
): { sides: Sides; rows: JsonObject[] } {
  const sides = totalOf(parts);
  return { sides, rows: sides.includes(0) ? [] : rowsOf(mergeCounts(parts), sides, reads) };
}

function rowsOf(merged: readonly FieldCounts[], all: Sides, reads: ConditionReads): JsonObject[] {
  const readNames = [...reads.names];
  for (const { path, readBy } of merged) if (readBy && reads.calls.includes(readBy)) readNames.push(nameOf(path));
  const isWithin = (inner: string, outer: string) => `${inner}.`.startsWith(`${outer}.`);
  const fields = merged.filter(({ path }) =>
    readNames.every((name) => !isWithin(nameOf(path), name) && !isWithin(name, nameOf(path))),
  );
  const level = FALSE_ALARMS / KINDS_OF_TEST / fields.filter(({ events }) => events[0] + events[1] > 1).length;
  const found = fields.flatMap((field) => new FieldContrast(field, all, level).differences(reads.texts));
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  found.sort((a, b) => b.strength - a.strength || a.path.length - b.path.length || order(a.condition, b.condition));
  return withoutRepeats(found)
    .slice(0, MOST_ROWS)
    .map(({ path, value, counts, condition, isEstimate }) => ({
      field: writePath(path),
      value,
      matching_percent: percentOf(counts[0], all[0]),
      other_percent: percentOf(counts[1], all[1]),
      matching: counts[0],
      other: counts[1],
      condition,
      estimated: isEstimate || undefined,
    }));
}

/** The keys of a path, without its steps into lists. */
const nameOf = (path: Path) => flatName(path.filter(({ kind }) => kind !== 'each'));

/** Only none is 0, and only all is 100. */
function percentOf(count: number, all: number): number {
  const percent = (100 * count) / all;
  if (percent < 1) return Number(percent.toPrecision(2));
  return count === all ? 100 : Math.min(99.9, Math.round(10 * percent) / 10);
}

/** The fields in an object often come, go and change together. The first rows about them then speak for the rest. */
function withoutRepeats(found: readonly Difference[]): Difference[] {
  const keyOf = (path: Path, { value, counts }: Difference) => identityOf([path, value, counts]);
  const presences = new Set(found.filter(({ isPresence }) => isPresence).map((one) => keyOf(one.path, one)));
  const alike = new Map<string, number>();
  return found.filter((one) => {
    const { path, counts, isPresence } = one;
    if (isPresence && path.some((_, depth) => presences.has(keyOf(path.slice(0, depth), one)))) return false;
    const group = identityOf([path.slice(0, -1).slice(0, 2), counts]);
    alike.set(group, (alike.get(group) ?? 0) + 1);
    return path.length === 1 || (alike.get(group) ?? 0) <= MOST_ALIKE;
  });
}

class FieldContrast {
  private readonly name: string;
  /** The field's keys in lower case, with `_` between all words. */
  private readonly words: string;
  private readonly isInList: boolean;
  private readonly bins: readonly Bin[];

  constructor(
    private readonly field: FieldCounts,
    private readonly all: Sides,
    private readonly level: number,
  ) {
    this.name = writePath(field.path);
    this.words = nameOf(field.path)
      .replace(/([a-z])(?=[A-Z])/g, '$1_')
      .replace(/\W/g, '_')
      .toLowerCase();
    this.bins = binsOf(field);
    this.isInList = field.path.some(({ kind }) => kind === 'each');
  }

  differences(sought: readonly string[]): Difference[] {
    const presence = this.presence();
    if (this.isTimeOrCounter() || NAMES_AN_EVENT.test(this.words)) return presence;
    const isSought = ({ value }: Difference) => sought.some((text) => String(value).toLowerCase().includes(text));
    const values = this.values(presence.length > 0);
    if (values.some(isSought)) return values.filter((value) => !isSought(value)).slice(0, MOST_VALUES_A_FIELD);
    const ranges = this.hasComparableNumbers() ? bestRanges(this.bins, this.isInList) : [];
    const found = ranges.reduce((kept, range) => this.withRange(range, kept) ?? kept, values);
    // A row that holds for the same matches says all that the field's presence does.
    const isImplied = ({ value }: Difference) =>
      value === '(present)' && found.some(({ counts }) => counts[0] === this.field.events[0]);
    return [...presence.filter((one) => !isImplied(one)), ...found.slice(0, MOST_VALUES_A_FIELD)];
  }

  /** A bare number has no unit, so it cannot share a range with durations. */
  private hasComparableNumbers(): boolean {
    const { durations } = this.field;
    const numbers = this.bins.reduce((sum, { counts }) => sum + counts[0] + counts[1], 0);
    return !NAMES_AN_ID.test(this.words) && (durations === 0 || durations >= numbers);
  }

  private isTimeOrCounter(): boolean {
    const { readBy, hasStrings, hasOnlyTimes, rises, falls } = this.field;
    const { bins } = this;
    if (readBy === 'time()') return true;
    if (hasStrings && hasOnlyTimes && bins.length === 0) return commonValuesOf(this.field).distinct > MOST_STAMPS;
    if (rises >= FEWEST_RISES * Math.max(1, falls)) return true;
    let [least, greatest] = [Infinity, -Infinity];
    for (const bin of bins) [least, greatest] = [Math.min(least, bin.least), Math.max(greatest, bin.greatest)];
    const areEpochsIn = (unit: number) => least >= LIKELY_SECONDS[0] * unit && greatest < LIKELY_SECONDS[1] * unit;
    const mayBeTimes = rises >= FEWEST_RISES && greatest < WIDEST_EPOCHS * least && !NAMES_AN_ID.test(this.words);
    return mayBeTimes && [1, 1e3, 1e6, 1e9].some(areEpochsIn);
  }

  private difference(value: Value, condition: string, counts: Sides): Difference {
    return { path: this.field.path, value, condition, counts, strength: strengthOf(...counts, this.all) };
  }

  private differs(counts: Sides, among: Sides, comparisons: number): boolean {
    const [p, q] = [counts[0] / among[0], counts[1] / among[1]];
    const isLarge = p - q >= LEAST_GAP && p * (1 - q) >= LEAST_ODDS_RATIO * q * (1 - p);
    // What only one event has is not counted as a comparison, so it must not be tested.
    return counts[0] > 1 && isLarge && chanceOf(counts, among) * comparisons <= this.level;
  }

  private presence(): Difference[] {
    const { all, name } = this;
    const { events } = this.field;
    const isPresent = `${name} is not null`;
    return [
      this.difference('(present)', isPresent, events),
      this.difference('(missing)', this.isInList ? `not (${isPresent})` : `${name} is null`, [
        all[0] - events[0],
        all[1] - events[1],
      ]),
    ]
      .filter(({ counts }) => this.differs(counts, all, 2))
      .map((one) => ({ ...one, isPresence: true }));
  }

  /** Where the field's presence differs, all its values do, so a value must then say more than that. */
  private values(presenceDiffers: boolean): Difference[] {
    const { events } = this.field;
    const { values, distinct, comparisons } = commonValuesOf(this.field);
    const saysMore = (counts: Sides) =>
      this.differs(counts, events, comparisons) || (2 * counts[0] > events[0] && counts[1] <= events[1] * 0.1);
    const isOnlyValue = (counts: Sides) => String(counts) === String(events);
    const areIds = distinct > 50 && events[0] + events[1] < EVENTS_AN_ID * distinct;
    return values
      .filter(({ counts }) => !areIds || counts[0] >= DOMINANT_SHARE * this.all[0])
      .filter(({ counts }) => this.differs(counts, this.all, comparisons))
      .filter(({ counts }) => !presenceDiffers || saysMore(counts) || isOnlyValue(counts))
      .map(({ text, counts }) => {
        const value = parseJson(text);
        return this.difference(
          value,
          `${this.name} == ${typeof value === 'string' ? quote(value, "'") : text}`,
          counts,
        );
      })
      .map((one) => ({ ...one, isEstimate: distinct === Infinity }))
      .sort((a, b) => b.strength - a.strength || (a.condition < b.condition ? -1 : 1));
  }

  /** The range in place of the values within it, unless one or two of those tell as much. */
  private withRange(range: NumberRange, values: readonly Difference[]): Difference[] | undefined {
    const { least, greatest, counts, comparisons } = range;
    if (least === greatest || !this.differs(counts, this.all, comparisons)) return undefined;
    if (!this.differs(counts, range.among, comparisons)) return undefined;
    const { name } = this;
    const hasDurations = this.field.durations > 0;
    const shown = [least, greatest].map((edge) => `${edge}${hasDurations ? 'ms' : ''}`);
    const [from, to] = hasDurations ? shown.map((edge) => `'${edge}'`) : shown;
    const condition = range.isHighest
      ? `${name} >= ${from}`
      : range.isLowest
        ? `${name} <= ${to}`
        : `${name} between ${from} and ${to}`;
    const whole = this.difference(shown.join(' to '), condition, counts);
    const sizeOf = (value: Value) => (hasDurations ? (spelledDuration(String(value)) ?? Number.NaN) : Number(value));
    const isInside = ({ value }: Difference) => sizeOf(value) >= least && sizeOf(value) <= greatest;
    const best = values.filter(isInside).slice(0, this.isInList ? 1 : 2);
    const [matching, others] = [0, 1].map((side) => best.reduce((sum, one) => sum + one.counts[side], 0));
    if (strengthOf(matching, others, this.all) >= 0.9 * whole.strength) return undefined;
    return [whole, ...values.filter((value) => !isInside(value))];
  }
}
