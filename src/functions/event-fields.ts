// What `severity()`, `time()` and `message()` mean. The table of loggers gives each a list of candidates, and the first
// one that applies to the event, and can be read, gives the result.

import { formatInstant, Instant } from '../core/instant.js';
import { follow, keyPath, nameStep, type Path } from '../core/path.js';
import { isNull, isObject, type Value } from '../core/value.js';
import { parseLogfmt } from './logfmt.js';
import { anyLevel, anyTime, journalText, levelLetter, textOrNumber, timeInText } from './logger-values.js';
import { LOGGERS, type Logger } from './loggers.js';
import { parseJsonValue } from './scalar/values.js';
import type { FieldCandidate, FieldSearch, FunctionEntry, Implementation, ReadField } from './signature.js';

export type EventFunction = 'severity' | 'time' | 'message';

/** An instant as its ISO text, and any other value as it is. */
export function plainValue(found: Value | Instant): Value {
  return found instanceof Instant ? formatInstant(found.ms, found.nanos) : found;
}

/** Whether the event has the keys that the candidate's logger is known by, and none that rule it out. */
export function applies({ marks, unless }: FieldCandidate, has: (argument: number) => boolean): boolean {
  return marks.every(has) && !unless.some(has);
}

/** Reads an event, given a reader for each argument of the call. It reads no more arguments than it needs. */
export function firstReadable<Event>(
  { fields, candidates, readNamed }: FieldSearch,
  args: readonly ((event: Event) => Value)[],
): (event: Event) => Value {
  const named = args.at(fields.length);
  return (event) => {
    let found = named ? readNamed(named(event)) : null;
    for (let i = 0; found === null && i < candidates.length; i++) {
      const { argument, second, read } = candidates[i];
      const value = args[argument](event);
      if (!isNull(value) && applies(candidates[i], (mark) => !isNull(args[mark](event))))
        found = read(value, second === undefined ? undefined : args[second](event));
    }
    return plainValue(found);
  };
}

/** The candidates, led by the field that the user named, if there is one. */
export function candidatesWith(search: FieldSearch, from: Path | undefined): readonly FieldCandidate[] {
  return from ? [unconditional(from, search.fields.length, search.readNamed), ...search.candidates] : search.candidates;
}

function unconditional(from: Path | 'prefix', argument: number, read: ReadField): FieldCandidate {
  return { from, read, argument, second: undefined, marks: [], unless: [], isCarried: false };
}

const TWO_PAIRS = /^ *[^\s="]+=(?:"|\S* +[^\s="]+=)/;

/** The event that a text holds, as JSON or logfmt. `mayHoldEvent` is the quick test for this on bytes. */
export function innerEvent(value: Value | Instant): Value {
  const text = journalText(value) ?? '';
  return /^ *\{/.test(text) ? parseJsonValue(text) : TWO_PAIRS.test(text) ? parseLogfmt(text) : null;
}

/** Carriers may be stacked, as when journald's output is sent to CloudWatch. */
const MOST_CARRIERS = 3;
let depth = 0;

/** Reads the event inside a value by the same function. */
function inside(name: EventFunction, open: (value: Value | Instant) => Value): ReadField {
  let read: ((event: Value) => Value) | undefined;
  return (value) => {
    const event = depth < MOST_CARRIERS ? open(value) : null;
    if (!isObject(event)) return null;
    const { search } = EVENT_FUNCTIONS[name];
    read ??= firstReadable(
      search,
      search.fields.map((from) => (from === 'prefix' ? () => null : follow(from))),
    );
    depth++;
    try {
      return read(event);
    } finally {
      depth--;
    }
  };
}

function pathOf(key: string): Path {
  return key.startsWith('"') ? keyPath(key.slice(1, -1)) : [nameStep(key.split('.'))];
}

function searchFor(name: EventFunction, readNamed: ReadField): FieldSearch {
  const keys: string[] = [];
  const fields: (Path | 'prefix')[] = [];
  const argumentOf = (key: string) => {
    if (!keys.includes(key)) fields[keys.push(key) - 1] = pathOf(key);
    return keys.indexOf(key);
  };
  const candidateOf = (spelling: string, read: ReadField, logger?: Logger): FieldCandidate => {
    const [key, second] = spelling.split('+');
    const others = (list?: string) => (list?.split(' ') ?? []).filter((other) => other !== key).map(argumentOf);
    const argument = argumentOf(key);
    const conditions = { marks: others(logger?.marks), unless: others(logger?.unless) };
    return { from: fields[argument], read, argument, second: others(second)[0], ...conditions, isCarried: false };
  };
  const candidates: FieldCandidate[] = [];
  for (const logger of LOGGERS) {
    if (logger.carries && name !== 'time')
      candidates.push({ ...candidateOf(logger.carries, inside(name, innerEvent), logger), isCarried: true });
    for (const [list, read] of Object.entries(logger[name] ?? {}))
      for (const key of list.split(' ')) candidates.push(candidateOf(key, read, logger));
  }
  if (name === 'time') candidates.push(unconditional('prefix', fields.push('prefix') - 1, timeInText));
  return { fields, candidates, readNamed };
}

function searching(name: EventFunction, readNamed: ReadField) {
  let search: FieldSearch | undefined;
  return {
    parameters: [],
    // It is built on first use, since most queries call none of these functions.
    get search(): FieldSearch {
      search ??= searchFor(name, readNamed);
      return search;
    },
    bind(constants: readonly unknown[]): Implementation {
      const read = firstReadable<Value[]>(
        this.search,
        constants.map((_, i) => (values) => values[i]),
      );
      return (...values) => read(values);
    },
  };
}

/** Queries, the log view, `--since` and `--describe` all take their candidates from here. */
export const EVENT_FUNCTIONS = {
  severity: Object.assign(
    searching(
      'severity',
      (value) => anyLevel(value) ?? levelLetter(typeof value === 'string' ? value.toUpperCase() : null),
    ),
    { returns: 'severity', isCostly: true } as const,
  ),
  time: Object.assign(searching('time', anyTime), { returns: 'time' } as const),
  message: Object.assign(searching('message', textOrNumber), { returns: 'string' } as const),
} satisfies Record<EventFunction, FunctionEntry>;
