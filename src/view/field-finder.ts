// `severity()`, `time()` and `message()` of a scanned event, for callers that also need to know which field was read:
// the log view does not show that field a second time, and `--describe` names it.

import { closureOf } from '../compile/closures.js';
import { type Evaluate, scopeOver } from '../compile/scope.js';
import { Instant } from '../core/instant.js';
import { flatName, leadingKeys } from '../core/path.js';
import { SEVERITIES } from '../core/severity.js';
import { isNull, type Value } from '../core/value.js';
import { candidatesWith, EVENT_FUNCTIONS, type EventFunction } from '../functions/event-fields.js';
import { timeInText } from '../functions/logger-values.js';
import type { FieldCandidate } from '../functions/signature.js';
import { ASCII_STRING, NULL, RECORD_SHAPE } from '../kernel/layout.js';
import type { Expr, Field, NamedFields } from '../plan/expression.js';
import { mayHoldEvent } from '../scan/embedded-json.js';
import { type KeyedSlots, type Locate, locator } from '../scan/locate.js';
import { withoutColour } from '../scan/prefix.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { TextMemo } from '../scan/text-memo.js';

/** How a finder reads what it finds. Both give null for a value that is no such thing. */
interface Reading<Found> {
  /** `index` differs between candidates. `second` is the slot of the candidate's second value, or 0. */
  slot(candidate: FieldCandidate, slot: number, index: number, second: number): Found | null;
  /** Takes the result of an expression that the user named, once that has been read as a time, level or message. */
  computed(result: Value | Instant): Found | null;
}

interface Key {
  readonly candidate: FieldCandidate;
  readonly locate: Locate | undefined;
  /** The offsets of the slots that the candidate's numbers stand for. */
  readonly marks: readonly number[];
  readonly unless: readonly number[];
  readonly second: number | undefined;
}

/** Finds the first candidate of a function that applies to an event, and that can be read. */
export class FieldFinder<Found> {
  /** The candidate that `find` last read, and the slot of its value. For a computed value the slot is 0. */
  candidate: FieldCandidate | undefined;
  slot = 0;
  private lastShape = 0;
  private firstInLastShape = 0;
  /** An event has few of the many keys, so the slot of a path's first key is tested before the path is followed. */
  private readonly offsets: Int32Array;
  private readonly keys: readonly Key[];
  private readonly compute: ((record: number) => Value | Instant) | undefined;

  constructor(
    private readonly slots: KeyedSlots,
    reader: SlotReader,
    readonly name: EventFunction,
    given: NamedFields | undefined,
    private readonly read: Reading<Found>,
  ) {
    const { search } = EVENT_FUNCTIONS[name];
    const named = given?.[name];
    const path = named?.kind === 'field' && leadingKeys(named.path).length > 0 ? named.path : undefined;
    const offsetOf = (argument: number) => {
      const from = search.fields[argument];
      return from === 'prefix' ? 0 : slots.offsetOf(leadingKeys(from));
    };
    const offsets: number[] = [];
    this.keys = candidatesWith(search, path).flatMap((candidate) => {
      const { from } = candidate;
      if (from === 'prefix') return [];
      const locate = from.length === 1 && from[0].kind === 'key' ? undefined : locator(slots, from);
      const [marks, unless] = [candidate.marks.map(offsetOf), candidate.unless.map(offsetOf)];
      const second = candidate.second === undefined ? undefined : offsetOf(candidate.second);
      offsets.push(...leadingKeys(from).map((key) => slots.offsetOf([key])));
      return leadingKeys(from).map(() => ({ candidate, locate, marks, unless, second }));
    });
    this.offsets = Int32Array.from(offsets);
    const evaluate = named && !path && evaluator(named, slots, reader);
    this.compute = evaluate ? (record) => search.readNamed(evaluate(record)) : undefined;
  }

  find(record: number): Found | null {
    const { offsets } = this;
    const { heap } = this.slots;
    const computed = this.compute ? this.read.computed(this.compute(record)) : null;
    if (computed !== null) {
      this.candidate = undefined;
      this.slot = 0;
      return computed;
    }
    for (let i = this.firstKey(record); i < offsets.length; i++) {
      if (heap.words[(record + offsets[i]) >> 2] === 0 || !this.applies(this.keys[i], record)) continue;
      const { candidate, locate, second } = this.keys[i];
      const slot = locate ? locate(record) : record + offsets[i];
      const found = heap.kindAt(slot) <= NULL ? null : this.read.slot(candidate, slot, i, second ? record + second : 0);
      if (found === null) continue;
      this.candidate = candidate;
      this.slot = slot;
      return found;
    }
    return null;
  }

  /** The candidates that could apply in a log whose events have only these outermost keys. */
  candidatesAmong(hasKey: (key: string) => boolean): FieldCandidate[] {
    const { fields } = EVENT_FUNCTIONS[this.name].search;
    const mayHave = (from: FieldCandidate['from']) => from === 'prefix' || leadingKeys(from).some(hasKey);
    return this.keys
      .map(({ candidate }) => candidate)
      .filter(({ from, marks }) => mayHave(from) && marks.every((mark) => mayHave(fields[mark])));
  }

  private applies({ marks, unless }: Key, record: number): boolean {
    const { heap } = this.slots;
    for (let i = 0; i < marks.length; i++) if (heap.kindAt(record + marks[i]) <= NULL) return false;
    for (let i = 0; i < unless.length; i++) if (heap.kindAt(record + unless[i]) > NULL) return false;
    return true;
  }

  /** Lines of one shape have the same keys, so the search starts at the first candidate whose keys such a line has. */
  private firstKey(record: number): number {
    const { words } = this.slots.heap;
    const shape = words[(record + RECORD_SHAPE) >> 2];
    if (shape === 0) return 0;
    if (shape !== this.lastShape) {
      this.lastShape = shape;
      this.firstInLastShape = this.firstPresent(record);
    }
    return this.firstInLastShape;
  }

  private firstPresent(record: number): number {
    const { offsets, keys } = this;
    const { words } = this.slots.heap;
    for (let i = 0; i < offsets.length; i++) {
      if (words[(record + offsets[i]) >> 2] === 0) continue;
      const { marks } = keys[i];
      let found = 0;
      while (found < marks.length && words[(record + marks[found]) >> 2] !== 0) found++;
      if (found === marks.length) return i;
    }
    return offsets.length;
  }
}

/** Evaluates an expression that reads nothing but an event's fields. */
function evaluator(expr: Expr, slots: KeyedSlots, reader: SlotReader): Evaluate<number> {
  const unused = (): never => {
    throw new TypeError('a named field reads only the fields of its event');
  };
  const read = (field: Field) => {
    const locate = locator(slots, field.path);
    return (record: number) => reader.value(locate(record));
  };
  const code = { valueCode: unused, doubleCode: unused, timeCode: unused, equalsCode: unused };
  return closureOf(expr, scopeOver({ read, iterate: unused, origin: unused, ...code }, Date));
}

const asInstant = (found: Value | Instant) => (found instanceof Instant ? found : null);
const asText = (found: Value | Instant) => (typeof found === 'string' ? found : null);

/** Finds the time in the event's own keys, not in its prefix. The Instant is overwritten by the next read. */
export function timeFinder(slots: KeyedSlots, reader: SlotReader, named?: NamedFields): FieldFinder<Instant> {
  return new FieldFinder(slots, reader, 'time', named, {
    slot: ({ read }, slot, _, second) => asInstant(read(reader.time(slot), second ? reader.value(second) : undefined)),
    computed: asInstant,
  });
}

/** The time of an event whose own keys have none. */
export function timeInPrefix(prefix: Value): Instant | null {
  return timeInText(prefix);
}

/** Finds the message. It gives true if the field is a plain string, which needs no decoding. */
export function messageFinder(slots: KeyedSlots, reader: SlotReader, named?: NamedFields): FieldFinder<string | true> {
  const { heap } = slots;
  return new FieldFinder<string | true>(slots, reader, 'message', named, {
    slot({ read, isCarried }, slot) {
      if (!isCarried && heap.kindAt(slot) >= ASCII_STRING) return true;
      return isCarried && !mayHoldEvent(heap, slot) ? null : asText(read(reader.value(slot)));
    },
    computed: asText,
  });
}

export interface FoundLevel {
  /** Its index in `SEVERITIES`. */
  readonly rank: number;
  /** Whether the level's name can replace the event's value with no loss. It cannot for `emerg`, `INFO+2` or 35. */
  readonly saysAll: boolean;
}

const RANKS = new Map<unknown, number>(SEVERITIES.map((name, rank) => [name, rank]));
/** Every possible result. A memo keeps no objects, so it remembers an index in this list. */
const LEVELS: readonly FoundLevel[] = SEVERITIES.flatMap((_, rank) =>
  [false, true].map((saysAll) => ({ rank, saysAll })),
);

function indexInLevels(name: Value | Instant, value: Value): number {
  const rank = RANKS.get(name) ?? -1;
  return rank < 0 ? -1 : 2 * rank + Number(nameSaysAll(SEVERITIES[rank], value));
}

function nameSaysAll(name: string, value: Value): boolean {
  if (isNull(value)) return false;
  if (typeof value === 'number') return value > 0 && value % 10 === 0;
  const word = withoutColour(String(value)).trim().toLowerCase();
  return /^[a-z]+$/.test(word) && word[0] === name[0] && (word.length <= 3 || word.startsWith(name));
}

export function levelFinder(slots: KeyedSlots, reader: SlotReader, named?: NamedFields): FieldFinder<FoundLevel> {
  const memo = new TextMemo(slots.heap, true);
  const learn = (candidate: FieldCandidate, value: Value) => memo.keep(indexInLevels(candidate.read(value), value));
  const levelAt = (at: number) => (at < 0 ? null : LEVELS[at]);
  return new FieldFinder(slots, reader, 'severity', named, {
    slot(candidate, slot, index) {
      if (candidate.isCarried && !mayHoldEvent(slots.heap, slot)) return null;
      return levelAt(Number(memo.recall(slot, index) ?? learn(candidate, reader.value(slot))));
    },
    computed: (name) => levelAt(indexInLevels(name, null)),
  });
}

const nameOfCandidate = ({ from }: FieldCandidate) => (from === 'prefix' ? '' : flatName(from));

/** Notes which fields the three functions read in the events that it is shown. */
export class KeysInUse {
  /** `unused` has the candidates that the log may have, under names that the function has not yet read. */
  private readonly uses: readonly { finder: FieldFinder<unknown>; used: Set<string>; unused: FieldCandidate[] }[];

  constructor(slots: KeyedSlots, reader: SlotReader, named?: NamedFields) {
    const finders = [timeFinder, levelFinder, messageFinder];
    this.uses = finders.map((make) => ({ finder: make(slots, reader, named), used: new Set(), unused: [] }));
  }

  /** Must be told of the events' outermost keys before it looks at them. It stops looking once it can learn no more. */
  expect(hasKey: (key: string) => boolean): void {
    for (const use of this.uses)
      use.unused = use.finder.candidatesAmong(hasKey).filter((one) => !use.used.has(nameOfCandidate(one)));
  }

  look(record: number): void {
    for (const use of this.uses) {
      const { finder, unused } = use;
      if (unused.length === 0 || finder.find(record) === null) continue;
      if (!finder.candidate || !unused.includes(finder.candidate)) continue;
      const name = nameOfCandidate(finder.candidate);
      use.used.add(name);
      use.unused = unused.filter((one) => nameOfCandidate(one) !== name);
    }
  }

  /** The call that reads the field of this dotted name, if any does. */
  callOn(name: string): string | undefined {
    const use = this.uses.find(({ used }) => used.has(name));
    return use && `${use.finder.name}()`;
  }
}
