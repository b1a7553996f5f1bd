// Checks the values of one expectation, and counts what it finds.

import { closureOf } from '../compile/closures.js';
import { nestLoops } from '../compile/loops.js';
import type { Evaluate, Scope } from '../compile/scope.js';
import { toJson } from '../core/json.js';
import { toNumber } from '../core/number.js';
import { RANK_NUMBER, RANK_TIME } from '../core/ranks.js';
import { detached, isBlank, isList, isNull, isObject, type Value } from '../core/value.js';
import { ARITHMETIC } from '../functions/arithmetic.js';
import { order, rankOf } from '../functions/compare.js';
import { KINDS } from '../functions/kinds.js';
import { type ComparedAs, compareWithNumber, compareWithText } from '../functions/orderings.js';
import type { Check, Expectation } from '../plan/expect/checks.js';
import { isOfValues, lastKeyOf } from '../plan/expect/expectations.js';
import type { Expr } from '../plan/expression.js';
import { isFormattedNumber } from './advice.js';
import { type Example, MOST_SAMPLED, type Tally } from './findings.js';

const FIRST_EVENTS = 1024;
const LONGEST_EXAMPLE = 60;
const SAMPLE_BYTES = 256 * 1024;

function shortened(text: string): string {
  return detached(text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE).toWellFormed()}...` : text);
}

function exampleOf(value: Value, other: Value): Example {
  const texts = (other === undefined ? [value] : [value, other]).map((part) => shortened(toJson(part)));
  const small = typeof value === 'string' ? shortened(value) : isList(value) ? [] : isObject(value) ? {} : value;
  return { value: small, text: texts.join(' and ') };
}

function isAbsent(value: Value): boolean {
  return isNull(value) || isBlank(value);
}

function canRead(reading: ComparedAs, value: Value, literal: Value): boolean {
  if (reading === 'number') return !Number.isNaN(compareWithNumber(value, toNumber(literal) === null ? 0 : literal));
  if (reading !== 'text') return !Number.isNaN(KINDS[reading].place(value));
  return !Number.isNaN(compareWithText(value, typeof literal === 'string' ? literal : ''));
}

function couldEqual(value: Value, literal: Value): boolean {
  return typeof value === typeof literal || (toNumber(value) !== null && toNumber(literal) !== null);
}

/** Whether a value is as expected; undefined if it says nothing either way. */
export function meets(check: Check, value: Value, other?: Value): boolean | undefined {
  switch (check.kind) {
    case 'present':
      return value !== undefined;
    case 'found':
      return !isNull(value);
    case 'readable':
      return isAbsent(value) ? undefined : check.readings.some((reading) => canRead(reading, value, check.literal));
    case 'paired':
      if (isAbsent(value) || isAbsent(other)) return undefined;
      return check.operator === '<'
        ? !Number.isNaN(order(value, other))
        : ARITHMETIC[check.operator](value, other) !== null;
    case 'same type':
      return check.literals.some((literal) => couldEqual(value, literal)) || (isAbsent(value) ? undefined : false);
    case 'same case': {
      const folded = typeof value === 'string' && value.toLowerCase();
      return check.texts.some((text) => text.toLowerCase() === folded)
        ? check.texts.includes(String(value))
        : undefined;
    }
    // A number meets this check and a time misses it. A hint is given if both happen.
    case 'one order': {
      const rank = rankOf(value);
      return rank === RANK_NUMBER || rank === RANK_TIME ? rank === RANK_NUMBER : undefined;
    }
  }
}

export class Monitor<Event> {
  /** Checks one event. Tells whether that changed the tally. */
  readonly check: (event: Event) => boolean;
  readonly tally: Tally;
  /** How many events the one at hand stands for. */
  weight = 1;
  private hasNews = false;
  private changes = 0;
  private events = 0;
  private sampled = { events: 0, bytes: 0 };
  /** Finds the key of a field that must be present, in any letter case, in JSON read as UTF-8 or as Latin-1. */
  readonly keyPattern: RegExp | undefined;

  /** If `compile` is given, it is used for a subject that is in no `[*]` loop. */
  constructor(
    readonly expectation: Expectation,
    scope: Scope<Event>,
    compile?: (expr: Expr) => Evaluate<Event>,
  ) {
    const { subject, loops, check } = expectation;
    this.tally = { expectation, isMet: false, misses: 0, sample: [] };
    const closure = (expr: Expr) => closureOf(expr, scope);
    const value = (compile && loops.length === 0 ? compile : closure)(subject);
    const other = check.kind === 'paired' ? closure(check.other) : undefined;
    const once = (event: Event) => {
      this.note(value(event), other?.(event));
      return false;
    };
    const each = loops.length === 0 ? once : nestLoops(loops, once, scope, closure);
    this.check = (event) => {
      const before = this.changes;
      this.events++;
      each(event);
      return this.changes > before;
    };
    const key = check.kind === 'present' ? lastKeyOf(expectation) : undefined;
    this.keyPattern = key === undefined ? undefined : new RegExp(`${key.replace(/\W+/g, '[^"]{1,64}')}"\\s*:`, 'i');
  }

  get isAtStart(): boolean {
    return this.events < FIRST_EVENTS;
  }

  /** Whether later events can still change the verdict, or the count of unreadable values. */
  get isOpen(): boolean {
    const { check } = this.expectation;
    if (isOfValues(check) || check.kind === 'one order') return true;
    return !this.tally.isMet && (this.isAtStart || check.kind === 'present' || check.kind === 'same type');
  }

  note(value: Value, other?: Value): boolean | undefined {
    const { tally } = this;
    const verdict = meets(this.expectation.check, value, other);
    if (verdict === undefined || (verdict && tally.isMet)) return verdict;
    this.hasNews = true;
    this.changes++;
    tally.isMet ||= verdict;
    if (verdict) return verdict;
    tally.misses += this.weight;
    if (!tally.hasLostNumber && isFormattedNumber(value)) [tally.example, tally.hasLostNumber] = [undefined, true];
    tally.example ??= value === undefined ? undefined : exampleOf(value, other);
    return verdict;
  }

  get wantsSample(): boolean {
    return this.sampled.events < MOST_SAMPLED && this.sampled.bytes < SAMPLE_BYTES;
  }

  /**
   * Keeps an event that lacks the field. Once the sample is full, it takes only those with the key in some letter case.
   */
  sample(json: string): boolean {
    const { sampled, tally } = this;
    const isClose =
      sampled.events < 2 * MOST_SAMPLED && sampled.bytes < 8 * SAMPLE_BYTES && this.keyPattern?.test(json);
    if (!isClose && !this.wantsSample) return false;
    sampled.events++;
    sampled.bytes += json.length;
    tally.sample.push(json);
    this.hasNews = true;
    return true;
  }

  /** What it has seen since it was last asked, if anything. */
  take(): Tally | undefined {
    if (!this.hasNews) return undefined;
    const taken = { ...this.tally };
    Object.assign(this.tally, { misses: 0, sample: [] });
    this.hasNews = false;
    return taken;
  }
}
