import { HOUR_MS } from '../../core/calendar.js';
import { isInTimeRange } from '../../core/instant.js';
import { memoByKey } from '../../core/memo.js';
import { spelledNumber } from '../../core/number.js';
import { formatInstant, Instant, parseDuration, readTime } from '../../core/time.js';
import type { Value } from '../../core/value.js';
import { firstInstantFrom, UTC, type Zone, zoneNamed } from '../../core/zone.js';
import type { Constants, Environment, FunctionEntry, Implementation } from '../signature.js';
import { Refusal, scalarText, setting } from './arguments.js';
import { readTimeFormat } from './time-format.js';
import { readTimeParser } from './time-parse.js';
import { textByWallSpan } from './wall-spans.js';

/** Weeks count from this Monday, as in DuckDB. */
const WEEK_ORIGIN = Date.UTC(2000, 0, 3);
const DURATION_EXAMPLE = "write it like '500ms', '30s', '5m', '1h30m', '1d' or '1w'";

export const TIME_FUNCTIONS = {
  tick: { parameters: [], returns: 'number', volatile: true, bind: (_, environment) => () => environment.now() },
  now: { parameters: [], returns: 'time', volatile: true, bind: bindNow },
  ago: { parameters: ['any'], returns: 'time', volatile: true, bind: bindAgo },
  timestamp: { readsTime: true, parameters: ['any'], returns: 'time', bind: () => timestamp },
  epoch_ms: { readsTime: true, parameters: ['any'], returns: 'number', bind: () => epochMs },
  bucket: { readsTime: true, parameters: ['any', 'any', 'any'], required: 2, returns: 'time', bind: bindBucket },
  parse_time: { parameters: ['any', 'any', 'any'], required: 2, returns: 'time', bind: bindParseTime },
  format_time: {
    readsTime: true,
    parameters: ['any', 'any', 'any'],
    required: 2,
    returns: 'string',
    bind: bindFormatTime,
  },
} satisfies Record<string, FunctionEntry>;

const instant = new Instant();

function timestamp(value: Value): Value {
  return readTime(value, instant) ? formatInstant(instant.ms, instant.nanos) : null;
}

function epochMs(value: Value): Value {
  return readTime(value, instant) ? instant.ms : null;
}

function timeText(ms: number): string | null {
  return isInTimeRange(ms) ? formatInstant(Math.floor(ms)) : null;
}

function bindNow(_: Constants, environment: Environment): Implementation {
  const textAt = memoByKey(timeText);
  return () => textAt(environment.now());
}

function bindAgo(constants: Constants, environment: Environment): Implementation {
  const durationOf = setting(constants, 0, readDuration);
  const textAt = memoByKey(timeText);
  return (value) => {
    const duration = durationOf(value);
    return duration === null ? null : textAt(environment.now() - duration);
  };
}

/** A bare number is seconds, as in `window`. */
function readDuration(text: string): number | Refusal {
  const ms = parseDuration(spelledNumber(text) === null ? text : `${text}s`);
  if (ms !== null) return ms;
  const isCalendar = /\d\s*(?:M$|[mM]o|[yY])/.test(text);
  const hint = isCalendar
    ? "months and years vary in length: use days, or format_time(t, 'yyyy-MM')"
    : DURATION_EXAMPLE;
  return new Refusal(`'${text}' is not a duration`, hint);
}

function readZone(name: string): Zone | Refusal {
  const zone = zoneNamed(name);
  return typeof zone === 'function' ? zone : new Refusal(zone.message, zone.hint);
}

function zoneSetting(constants: Constants): (value: Value) => Zone | null {
  return constants.length > 2 ? setting(constants, 2, readZone) : () => UTC;
}

/**
 * Binds `f(value, setting [, zone])`, where a setting and a zone together give the function of the value.
 * When both are constant that function is found once.
 */
function bindZoned<T>(
  constants: Constants,
  read: (text: string) => ((zone: Zone) => T) | Refusal,
  implement: (configured: T) => (value: Value) => Value,
): Implementation {
  const inZoneOf = setting(constants, 1, read);
  const zoneOf = zoneSetting(constants);
  const configure = (settingValue: Value, zoneValue: Value) => {
    const inZone = inZoneOf(settingValue);
    const zone = zoneOf(zoneValue);
    return inZone === null || zone === null ? () => null : implement(inZone(zone));
  };
  if (constants[1] && (constants.length < 3 || constants[2])) return configure(constants[1].value, constants[2]?.value);
  return (value, settingValue, zoneValue) => configure(settingValue, zoneValue)(value);
}

function ofTime(textAt: (ms: number) => string | null): (value: Value) => Value {
  return (value) => (readTime(value, instant) ? textAt(instant.ms) : null);
}

function bindBucket(constants: Constants): Implementation {
  return bindZoned(constants, readBuckets, ofTime);
}

function readBuckets(text: string): ((zone: Zone) => (ms: number) => string | null) | Refusal {
  const size = readDuration(text);
  if (size instanceof Refusal) return size;
  if (!Number.isSafeInteger(size) || size === 0) {
    return new Refusal('a bucket must last a whole number of milliseconds, at least one', DURATION_EXAMPLE);
  }
  const origin = /w/i.test(text) ? WEEK_ORIGIN : 0;
  return memoByKey((zone: Zone) =>
    textByWallSpan(zone, size, origin, (wall, offset) => {
      if (!isInTimeRange(wall)) return null;
      // When clocks go back, the repeated hour has short buckets of its own, but a day is still one bucket.
      const standsAlone = size <= HOUR_MS && zone(wall - offset) === offset;
      return timeText(standsAlone ? wall - offset : firstInstantFrom(zone, wall));
    }),
  );
}

function bindFormatTime(constants: Constants): Implementation {
  return bindZoned(constants, readTimeFormat, ofTime);
}

function bindParseTime(constants: Constants, environment: Environment): Implementation {
  return bindZoned(
    constants,
    (pattern) => readTimeParser(pattern, environment.now()),
    (parse) => (value) => {
      const text = scalarText(value);
      return text === null ? null : timeText(parse(text));
    },
  );
}
