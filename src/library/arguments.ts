// Checks what a caller gave, and puts it in the planner's and the engine's terms.

import { didYouMean, UsageError } from '../core/errors.js';
import { zonesOf } from '../core/query-zones.js';
import { isObject } from '../core/value.js';
import { FORMAT_NAMES } from '../formats/registry.js';
import type { InputSpec } from '../input/open.js';
import { hasEventOptions, type ResolvedEventOptions } from '../plan/event-options.js';
import type { NamedFields } from '../plan/expression.js';
import type { Parameters } from '../plan/lower/lowerer.js';
import { namedFieldsOf } from '../plan/named-fields.js';
import { planTree, type QueryPlan } from '../plan/planner.js';
import { SourceSamples } from '../plan/samples.js';
import { eventOptionsOf } from '../runtime/event-options.js';
import { LARGEST_MAX_LINE } from '../runtime/options.js';
import type { ByteSource, CompileOptions, QueryOptions } from './types.js';

export function planFor(query: string, options: QueryOptions): QueryPlan {
  const { sources = {}, follow, tail, input, zone, inputZone } = options;
  if (typeof query !== 'string') throw new TypeError('a query must be a string');
  return planTree(query, {
    params: parametersOf(options),
    named: namedFieldsFor(options),
    samples: new SourceSamples(new Set(Object.keys(sources))),
    keepsFirstSource: follow || tail !== undefined || input !== undefined || picksEvents(options),
    zone,
    inputZone,
  });
}

function parametersOf({ params }: CompileOptions): Parameters | undefined {
  // Parameters are JSON values or Dates by contract; anything else compares as the object that it is.
  return withDatesAsText(params) as Parameters | undefined;
}

export function namedFieldsFor(options: CompileOptions): NamedFields {
  return namedFieldsOf({ ...options, params: parametersOf(options) }, '');
}

export function eventOptionsFor(options: QueryOptions): ResolvedEventOptions {
  const { context, before = context, after = context, clock = Date.now } = options;
  const isTimed = (options.since ?? options.until) !== undefined;
  return eventOptionsOf({ ...options, before, after }, isTimed ? clock() : 0, '');
}

/** Whether an option picks or orders the events before the query sees them. Throws if one of those is wrong. */
export function picksEvents(options: QueryOptions): boolean {
  return hasEventOptions(eventOptionsFor(options));
}

function withDatesAsText(value: unknown): unknown {
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(withDatesAsText);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withDatesAsText(member)]));
}

export function isIterable(source: unknown): boolean {
  return typeof source === 'object' && source !== null && (Symbol.iterator in source || Symbol.asyncIterator in source);
}

export function specOf(source: string | ByteSource): InputSpec {
  if (typeof source === 'string') return { kind: 'file', path: source };
  if (!isIterable(source)) throw new TypeError('an input must be a path, bytes, or an iterable of chunks');
  return {
    kind: 'stream',
    bytes: source instanceof Uint8Array ? [source] : source,
    isLive: Symbol.asyncIterator in source,
  };
}

/** What an option's value must be, in words and as a test. */
type Rule = readonly [need: string, holds: (value: unknown) => boolean];

const ofType = (type: string, need: string): Rule => [need, (value) => typeof value === type];
const inRange = (need: string, least: number, most = Infinity): Rule => [
  need,
  (value) => typeof value === 'number' && value >= least && value <= most,
];
const wholeFrom = (least: number): Rule => [
  `a whole number from ${least}`,
  (value) => Number.isInteger(value) && Number(value) >= least,
];
const FLAG = ofType('boolean', 'true or false');
const FUNCTION = ofType('function', 'a function');
const OBJECT = ofType('object', 'an object');
const FIELD = ofType('string', 'the text of a field or an expression');
const MOMENT: Rule = [
  'a text, an epoch or a Date',
  (value) => typeof value === 'string' || typeof value === 'number' || value instanceof Date,
];

export const COMPILE_OPTIONS: Readonly<Record<keyof CompileOptions, Rule>> = {
  params: OBJECT,
  codegen: ["true, false or 'required'", (value) => typeof value === 'boolean' || value === 'required'],
  seed: ofType('number', 'a number'),
  zone: ofType('string', "a text, such as 'Europe/Paris'"),
  inputZone: ofType('string', "a text, such as 'Europe/Paris'"),
  time: FIELD,
  level: FIELD,
  message: FIELD,
  onWarning: FUNCTION,
};

export const QUERY_OPTIONS: Readonly<Record<keyof QueryOptions, Rule>> = {
  ...COMPILE_OPTIONS,
  signal: ofType('object', 'an AbortSignal'),
  sources: OBJECT,
  threads: wholeFrom(1),
  memory: inRange('a number of bytes', 1),
  input: [`one of ${FORMAT_NAMES.join(', ')}`, (value) => FORMAT_NAMES.some((name) => name === value)],
  parse: ['a list of texts', (value) => Array.isArray(value) && value.every((each) => typeof each === 'string')],
  text: FLAG,
  tail: wholeFrom(0),
  since: MOMENT,
  until: MOMENT,
  sort: FLAG,
  before: wholeFrom(0),
  after: wholeFrom(0),
  context: wholeFrom(0),
  strict: FLAG,
  anyPrefix: FLAG,
  index: FLAG,
  maxLine: inRange(`from 1 to ${LARGEST_MAX_LINE}`, 1, LARGEST_MAX_LINE),
  latenessMs: inRange('0 or more', 0),
  follow: FLAG,
  clock: FUNCTION,
};

/** Throws a UsageError for an option that `rules` lack, or whose value breaks its rule. Undefined means unset. */
export function checkOptions(options: CompileOptions, rules: Readonly<Record<string, Rule>>): void {
  if (typeof options !== 'object' || options === null) throw new TypeError('options must be an object');
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules);
      throw new UsageError(`unknown option '${name}'`, didYouMean(name, known) ?? `it takes ${known.join(', ')}`);
    }
    const [need, holds] = rules[name];
    if (!holds(value)) throw new UsageError(`${name} must be ${need}`);
  }
  zonesOf(options);
}
