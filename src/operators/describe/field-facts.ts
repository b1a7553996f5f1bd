import { formatInstant, Instant } from '../../core/instant.js';
import { parseJson } from '../../core/json.js';
import type { Numeric } from '../../core/number.js';
import { flatName, type Path } from '../../core/path.js';
import { readTime } from '../../core/time.js';
import type { JsonObject, Value } from '../../core/value.js';
import { MOST_VALUES } from '../../kernel/fields/layout.js';
import { writePath } from '../../syntax/names.js';

export const TYPES = ['string', 'number', 'boolean', 'object', 'list', 'null'] as const;
export const VALUES_SHOWN = 5;
export const POSITIONS_A_TASK = 2 ** 24;
export const MOST_FIELDS = 2000;
/** An object with more keys than this is taken for a map, and its further keys are described together as `[*]`. */
export const MOST_KEYS = 500;

export const DESCRIBE_COLUMNS = [
  'field',
  'types',
  'count',
  'percent',
  'distinct',
  'min',
  'max',
  'values',
  'examples',
  'use',
];

const NAMES_A_TIME = /(?:time|stamp|date|(?:\b|_)(?:ts|at|created|updated|expires))(?:_?(?:ms|millis|unix_?nano))?$/i;
/** A number is taken for a time only if it falls from 2001 to 2099. */
const LIKELY_MS = [978e9, 4102e9];
/** A list that holds this share of all values is taken for the real events, and `unnest` is suggested for it. */
const WRAPPED_SHARE = 0.75;

export type Range = [least: Numeric, greatest: Numeric];

/** What `--describe` knows of one path. */
export interface FieldFacts {
  readonly path: Path;
  readonly name: string;
  firstSeen: number;
  events: number;
  /** How many values were of each of TYPES. */
  readonly types: number[];
  /** How many strings spelt numbers, and how many were times, until the first that did not. */
  spelledNumbers: number;
  times: number;
  readonly numberRange: Range;
  readonly spelledRange: Range;
  readonly timeRange: Range;
  /** How often each value occurred, by its canonical JSON. */
  readonly values: Map<string, number>;
  /**
   * The position at which each of the first few values appeared. These serve as examples because, unlike the capped
   * counts, they do not depend on how the input was split among threads.
   */
  readonly firstValues: Map<string, number>;
  hasUncounted: boolean;
  /** Whether a thread stopped counting its values. */
  hasManyValues: boolean;
  /** Whether some event has two fields with this dotted name, as `{"a.b":1,"a":{"b":2}}` does. */
  hasNameClash: boolean;
  /** The function that reads this field, if one does: `time()`, `severity()` or `message()`. */
  readBy?: string;
}

export function newFacts(path: Path): FieldFacts {
  const range = (): Range => [Infinity, -Infinity];
  return {
    path,
    name: flatName(path),
    firstSeen: Infinity,
    events: 0,
    types: TYPES.map(() => 0),
    spelledNumbers: 0,
    times: 0,
    numberRange: range(),
    spelledRange: range(),
    timeRange: range(),
    values: new Map(),
    firstValues: new Map(),
    hasUncounted: false,
    hasManyValues: false,
    hasNameClash: false,
  };
}

export function widen(range: Range, [least, greatest]: Range): void {
  if (least < range[0]) range[0] = least;
  if (greatest > range[1]) range[1] = greatest;
}

function earliest(sightings: [value: string, position: number][]): Map<string, number> {
  const first = new Map<string, number>();
  for (const [value, position] of sightings.sort((a, b) => a[1] - b[1])) {
    if (first.size < VALUES_SHOWN && !first.has(value)) first.set(value, position);
  }
  return first;
}

export function mergeFacts(facts: FieldFacts, more: FieldFacts): void {
  facts.firstSeen = Math.min(facts.firstSeen, more.firstSeen);
  facts.events += more.events;
  for (const [type, count] of more.types.entries()) facts.types[type] += count;
  facts.spelledNumbers += more.spelledNumbers;
  facts.times += more.times;
  widen(facts.numberRange, more.numberRange);
  widen(facts.spelledRange, more.spelledRange);
  widen(facts.timeRange, more.timeRange);
  for (const [value, count] of more.values) {
    const known = facts.values.get(value);
    if (known !== undefined || facts.values.size <= MOST_VALUES) facts.values.set(value, (known ?? 0) + count);
  }
  const first = earliest([...facts.firstValues, ...more.firstValues]);
  facts.firstValues.clear();
  for (const [value, position] of first) facts.firstValues.set(value, position);
  facts.hasUncounted ||= more.hasUncounted;
  facts.hasManyValues ||= more.hasManyValues;
  facts.hasNameClash ||= more.hasNameClash;
  facts.readBy ??= more.readBy;
}

function rangeOf(facts: FieldFacts): Value[] {
  const [strings, numbers] = facts.types;
  if (strings > 0 && numbers === 0 && facts.times === strings)
    return facts.timeRange.map((ms) => formatInstant(Number(ms)));
  const range: Range = [...facts.numberRange];
  if (facts.spelledNumbers === strings) widen(range, facts.spelledRange);
  return range[0] <= range[1] ? (asTimes(range, facts) ?? range) : [];
}

/** The time range of a field that holds epoch numbers. Only a name such as `ts` tells those from ids or sizes. */
function asTimes(range: Range, { name, readBy }: FieldFacts): string[] | undefined {
  const isTime = readBy === 'time()';
  if (!isTime && !NAMES_A_TIME.test(name.replace(/[a-z](?=[A-Z])/g, '$&_'))) return undefined;
  const instant = new Instant();
  const times = range.map((epoch) => (readTime(epoch, instant) ? instant.ms : Number.NaN));
  const areTimes = times.every((ms) => (isTime ? !Number.isNaN(ms) : ms >= LIKELY_MS[0] && ms < LIKELY_MS[1]));
  return areTimes ? times.sort((a, b) => a - b).map((ms) => formatInstant(ms)) : undefined;
}

/** The name of the list of objects that the events only wrap, as in `{"Records":[...]}`, if there is one. */
export function wrappedList(fields: readonly FieldFacts[]): string | undefined {
  const scalarsIn = (some: readonly FieldFacts[]) =>
    some.reduce((sum, { types }) => sum + types[0] + types[1] + types[2], 0);
  const listOf = ({ path }: FieldFacts) => {
    const each = path.findIndex((step) => step.kind === 'each');
    return each > 0 && each < path.length - 1 ? writePath(path.slice(0, each)) : undefined;
  };
  const inside = new Map<string | undefined, FieldFacts[]>();
  for (const facts of fields) inside.set(listOf(facts), [...(inside.get(listOf(facts)) ?? []), facts]);
  if (fields.some(({ readBy }) => readBy === 'message()')) return undefined;
  return [...inside].find(([, some]) => scalarsIn(some) >= WRAPPED_SHARE * scalarsIn(fields))?.[0];
}

export function describeRow(facts: FieldFacts, events: number, wrapped: string | undefined): JsonObject {
  const [min, max] = rangeOf(facts);
  const isFew = !facts.hasManyValues && facts.values.size <= MOST_VALUES;
  const isCounted = isFew && !facts.hasUncounted;
  const commonest = [...facts.values].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, VALUES_SHOWN);
  const types = TYPES.filter((_, i) => facts.types[i] > 0).sort(
    (a, b) => facts.types[TYPES.indexOf(b)] - facts.types[TYPES.indexOf(a)],
  );
  const share = (100 * facts.events) / events;
  const field = writePath(facts.path);
  return {
    field,
    types: types.join(', '),
    count: facts.events,
    percent: share < 1 ? Number(share.toPrecision(1)) : Math.floor(10 * share) / 10,
    distinct: isCounted && commonest.length > 0 ? facts.values.size : undefined,
    min,
    max,
    values: isFew && commonest.length > 0 ? commonest.map(([text]) => parseJson(text)) : undefined,
    examples: !isFew && min === undefined ? Array.from(facts.firstValues.keys(), (text) => parseJson(text)) : undefined,
    use: field === wrapped && facts.types[TYPES.indexOf('list')] > 0 ? `unnest ${field}` : facts.readBy,
  };
}

export interface Description {
  readonly events: number;
  readonly fields: readonly FieldFacts[];
}
