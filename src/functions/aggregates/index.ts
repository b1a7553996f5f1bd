import type { Value } from '../../core/value.js';
import type { ParameterType } from '../signature.js';
import { listOf, VALUES } from './lists.js';
import { NUMBERS, percentileOf } from './percentiles.js';
import { FIRST, GREATEST, GREATEST_BY, LAST, LEAST, LEAST_BY, pickedValue } from './picks.js';
import type { Accumulator, State } from './state.js';
import { averageOf, COUNT, countOf, SPREAD, SUM, sampleDeviationOf, sumOf } from './sums.js';

export interface AggregateEntry {
  /** A `percent` is a constant from 0 to 100, and reaches `finish`. */
  readonly parameters: readonly (ParameterType | 'percent')[];
  /** Aggregates with the same accumulator and arguments share one state. */
  readonly accumulator: Accumulator;
  finish(state: State, group: number, percent: number): Value;
  /** A sample with `"extrapolate"` scales it. */
  readonly scales?: boolean;
}

const average: AggregateEntry = { parameters: ['number'], accumulator: SUM, finish: averageOf };

function percentile(percent: number): AggregateEntry {
  return {
    parameters: ['number'],
    accumulator: NUMBERS,
    finish: (state, group) => percentileOf(state, group, percent),
  };
}

export const AGGREGATES: ReadonlyMap<string, AggregateEntry> = new Map<string, AggregateEntry>([
  ['count', { parameters: ['any'], accumulator: COUNT, finish: countOf, scales: true }],
  ['count_if', { parameters: ['condition'], accumulator: COUNT, finish: countOf, scales: true }],
  ['sum', { parameters: ['number'], accumulator: SUM, finish: sumOf, scales: true }],
  ['average', average],
  ['avg', average],
  ['stddev', { parameters: ['number'], accumulator: SPREAD, finish: sampleDeviationOf }],
  ['min', { parameters: ['any'], accumulator: LEAST, finish: pickedValue }],
  ['max', { parameters: ['any'], accumulator: GREATEST, finish: pickedValue }],
  ['min_by', { parameters: ['any', 'any'], accumulator: LEAST_BY, finish: pickedValue }],
  ['max_by', { parameters: ['any', 'any'], accumulator: GREATEST_BY, finish: pickedValue }],
  ['first', { parameters: ['any'], accumulator: FIRST, finish: pickedValue }],
  ['last', { parameters: ['any'], accumulator: LAST, finish: pickedValue }],
  ['list', { parameters: ['any'], accumulator: VALUES, finish: listOf }],
  ['percentile', { parameters: ['number', 'percent'], accumulator: NUMBERS, finish: percentileOf }],
  ['median', percentile(50)],
  ...[1, 5, 10, 25, 50, 75, 90, 95, 99].map((percent) => [`p${percent}`, percentile(percent)] as const),
  ['p995', percentile(99.5)],
]);

export function aggregateOf(name: string): AggregateEntry {
  const entry = AGGREGATES.get(name);
  if (!entry) throw new TypeError(`no aggregate is named ${name}`);
  return entry;
}
