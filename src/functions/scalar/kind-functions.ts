// Functions that read a value as one of the kinds, or find one in the event.

import { spelledDuration } from '../../core/duration.js';
import { formatInstant, Instant } from '../../core/instant.js';
import { move, parseInterval } from '../../core/interval.js';
import { SEVERITIES } from '../../core/severity.js';
import { readStatedTime, readTime } from '../../core/time.js';
import { isNull, type Value } from '../../core/value.js';
import { ARITHMETIC, millisecondsBetween } from '../arithmetic.js';
import { LEVEL_SOURCES, MESSAGE_SOURCES, TIME_SOURCES } from '../event-fields.js';
import { KINDS } from '../kinds.js';
import type { Constants, FunctionEntry, Implementation, Source } from '../signature.js';
import { Refusal, setting } from './arguments.js';

const instant = new Instant();

/** What a source has read, as a value. */
export function sourceValue(found: Value | Instant): Value {
  return found instanceof Instant ? formatInstant(found.ms, found.nanos) : found;
}

function firstOf(sources: readonly Source[]): Pick<FunctionEntry, 'parameters' | 'sources' | 'bind'> {
  const first: Implementation = (...values) => {
    for (let i = 0; i < values.length; i++) {
      const found = isNull(values[i]) ? null : sources[i].read(values[i]);
      if (found !== null) return sourceValue(found);
    }
    return null;
  };
  return { parameters: [], sources, bind: () => first };
}

function intervalSetting(constants: Constants, index: number) {
  const refusal = (text: string) =>
    new Refusal(`'${text}' is not an interval`, "write it like '90 seconds', '1h30m', '2 days' or '1 month'");
  return setting(constants, index, (text) => parseInterval(text) ?? refusal(text));
}

export const KIND_FUNCTIONS = {
  severity: { ...firstOf(LEVEL_SOURCES), returns: 'string', unit: 'severity', isCostly: true },
  time: { ...firstOf(TIME_SOURCES), returns: 'time' },
  message: { ...firstOf(MESSAGE_SOURCES), returns: 'string' },
  duration: {
    parameters: ['any'],
    returns: 'number',
    unit: 'milliseconds',
    bind: () => (value) => (typeof value === 'string' ? spelledDuration(value) : null),
  },
  // An interval is kept as its text.
  interval: {
    parameters: ['any'],
    returns: 'string',
    unit: 'interval',
    bind(constants) {
      const intervalOf = intervalSetting(constants, 0);
      return (value) => (intervalOf(value) === null ? null : value);
    },
  },
} satisfies Record<string, FunctionEntry>;

function moveTime(direction: number): FunctionEntry {
  const bindInstant = (constants: Constants) => {
    const intervalOf = intervalSetting(constants, 1);
    const moved = new Instant();
    return (time: Value, value: Value) => {
      const interval = intervalOf(value);
      return interval && readTime(time, moved) && move(moved, interval, direction) ? moved : null;
    };
  };
  const bind = (constants: Constants): Implementation => {
    const instantOf = bindInstant(constants);
    return (time, value) => sourceValue(instantOf(time, value));
  };
  return { parameters: ['any', 'any'], returns: 'time', readsTime: true, bindInstant, bind };
}

/** For a right side that is known to be milliseconds. It moves a time, and is a plain number beside anything else. */
function addMilliseconds(operator: '+' | '-'): FunctionEntry {
  const add: Implementation = (left, ms) => {
    if (typeof ms !== 'number' || !readStatedTime(left, instant)) return ARITHMETIC[operator](left, ms);
    return move(instant, { months: 0, ms }, operator === '+' ? 1 : -1) ? sourceValue(instant) : null;
  };
  return { parameters: ['any', 'any'], returns: 'any', bind: () => add };
}

function severityRank(value: Value): Value {
  const rank = KINDS.severity.place(value);
  return Number.isNaN(rank) ? null : rank;
}

const same: FunctionEntry['bind'] = () => (value) => value ?? null;

/** What the planner writes. No query can name these. */
export const HIDDEN_FUNCTIONS = {
  'time +': moveTime(1),
  'time -': moveTime(-1),
  '+ milliseconds': addMilliseconds('+'),
  '- milliseconds': addMilliseconds('-'),
  'time since': {
    parameters: ['any', 'any'],
    returns: 'number',
    unit: 'milliseconds',
    bind: () => millisecondsBetween,
  },
  // The same, but null for two numbers, whose difference may itself be an epoch.
  'stated time since': {
    parameters: ['any', 'any'],
    returns: 'number',
    bind: () => (a, b) => (readStatedTime(a, instant) || readStatedTime(b, instant) ? millisecondsBetween(a, b) : null),
  },
  'time at': {
    parameters: ['number'],
    returns: 'time',
    onBytes: { routine: 'millisecondsText', takes: ['number'], gives: 'text' },
    bind: () => (ms) => (typeof ms === 'number' ? formatInstant(ms) : null),
  },
  'severity rank': { parameters: ['any'], returns: 'number', bind: () => severityRank },
  'severity of rank': {
    parameters: ['any'],
    returns: 'string',
    unit: 'severity',
    bind: () => (rank) => (typeof rank === 'number' ? SEVERITIES[rank] : null),
  },
  // These give a column back the unit that its aggregate had.
  'as severity': { parameters: ['any'], returns: 'string', unit: 'severity', bind: same },
  'as milliseconds': { parameters: ['any'], returns: 'number', unit: 'milliseconds', bind: same },
} satisfies Record<string, FunctionEntry>;
