// What the planner knows of each aggregate.
import type { ParameterType } from '../signature.js';

/** Aggregates with the same state and arguments share one aggregation. */
export type StateName =
  | 'count'
  | 'sum'
  | 'spread'
  | 'covariance'
  | 'least'
  | 'greatest'
  | 'leastBy'
  | 'greatestBy'
  | 'first'
  | 'last'
  | 'list'
  | 'events'
  | 'numbers'
  | 'distinctSketch'
  | 'quantileSketch';

export interface AggregateSignature {
  /** The values that are gathered. */
  readonly parameters: readonly ParameterType[];
  /** A constant after those: from 0 to 100, from 0 to 1, or a text. */
  readonly settingType?: 'percent' | 'fraction' | 'separator';
  /** The setting, where the query gives none. */
  readonly setting?: number | string;
  readonly state: StateName;
  /** A sample with `"extrapolate"` scales it. */
  readonly scales?: boolean;
}

function percentile(setting: number): AggregateSignature {
  return { parameters: ['number'], state: 'numbers', setting };
}

/** Those that a query may call. */
export const AGGREGATES: ReadonlyMap<string, AggregateSignature> = new Map<string, AggregateSignature>([
  ['count', { parameters: ['any'], state: 'count', scales: true }],
  ['count_if', { parameters: ['condition'], state: 'count', scales: true }],
  ['sum', { parameters: ['number'], state: 'sum', scales: true }],
  ['average', { parameters: ['number'], state: 'sum' }],
  ['avg', { parameters: ['number'], state: 'sum' }],
  ['stddev', { parameters: ['number'], state: 'spread' }],
  ['corr', { parameters: ['number', 'number'], state: 'covariance' }],
  ['min', { parameters: ['any'], state: 'least' }],
  ['max', { parameters: ['any'], state: 'greatest' }],
  ['min_by', { parameters: ['any', 'any'], state: 'leastBy' }],
  ['max_by', { parameters: ['any', 'any'], state: 'greatestBy' }],
  ['first', { parameters: ['any'], state: 'first' }],
  ['last', { parameters: ['any'], state: 'last' }],
  ['list', { parameters: ['any'], state: 'list' }],
  ['array_agg', { parameters: ['any'], state: 'list' }],
  ['string_agg', { parameters: ['any'], settingType: 'separator', setting: ',', state: 'list' }],
  ['percentile', { parameters: ['number'], settingType: 'percent', state: 'numbers' }],
  ['quantile', { parameters: ['number'], settingType: 'fraction', state: 'numbers' }],
  ['median', percentile(50)],
  ...[1, 5, 10, 25, 50, 75, 90, 95, 99].map((percent) => [`p${percent}`, percentile(percent)] as const),
  ['p995', percentile(99.5)],
  ['approx_count_distinct', { parameters: ['any'], state: 'distinctSketch' }],
  ['approx_percentile', { parameters: ['number'], settingType: 'percent', state: 'quantileSketch' }],
]);

/** The events of a window without aggregates. */
const EVENTS: AggregateSignature = { parameters: ['any'], state: 'events' };

export function signatureOf(name: string): AggregateSignature {
  const signature = name === 'events' ? EVENTS : AGGREGATES.get(name);
  if (!signature) throw new TypeError(`no aggregate is named ${name}`);
  return signature;
}
