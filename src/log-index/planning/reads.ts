// What some expressions read of an event, in the terms of a block: columns, and the codes of minutes and levels.

import { MINUTE_MS } from '../../core/calendar.js';
import { parseDuration } from '../../core/duration.js';
import { formsOf, keysOfStep } from '../../core/path.js';
import { EVENT_FUNCTIONS } from '../../functions/event-fields.js';
import { isOrdering, orderingOf } from '../../functions/orderings.js';
import { Refusal } from '../../functions/scalar/arguments.js';
import { readUnit } from '../../functions/time/units.js';
import {
  type Expr,
  type Field,
  identityOf,
  isEventField,
  mapParts,
  type NamedFields,
  partsOf,
} from '../../plan/expression.js';

/** The paths that a query reads are numbered, after these two, which are no paths of keys. */
export const PREFIX = 0;
export const UNTYPED = 1;

/** A field, `time()` or `severity()`, where the result depends on less than its columns' values. */
export interface CoarseUse {
  readonly subject: 'field' | 'time' | 'severity';
  readonly paths: readonly number[];
  /** Of a time, all that matters is its minute or, if this is given, on which side of this epoch millisecond it lies. */
  readonly bound?: number;
}

export interface Reads {
  /** Every path that is read. */
  readonly paths: readonly number[];
  /** The paths whose values matter in full. */
  readonly exact: readonly number[];
  readonly coarse: readonly CoarseUse[];
  /** The paths that are only read as numbers, so a number there needs no text. */
  readonly unspelt: readonly number[];
  /** The whole event is read, or its place in the log. */
  readonly needsText: boolean;
}

/** Whether these functions of a time give one result for a whole minute, given their first constant. */
const BY_MINUTE: Readonly<Record<string, (setting: string) => boolean>> = {
  bucket: (size) => (parseDuration(size) ?? 1) % MINUTE_MS === 0,
  date_trunc(name) {
    const unit = readUnit(name);
    return !(unit instanceof Refusal) && (unit.ms ?? MINUTE_MS) >= MINUTE_MS;
  },
  ...Object.fromEntries(['date', 'year', 'month', 'day', 'hour', 'minute'].map((name) => [name, () => true])),
};

const isNumber = (expr: Expr) => expr.kind === 'constant' && typeof expr.value === 'number';
const isFixed = (expr: Expr) => partsOf(expr).every(({ kind }) => kind === 'constant' || kind === 'call');

/** Numbers the paths of one pipeline, and works out what its expressions read. */
export class PathList {
  readonly keys: (readonly string[])[] = [[], []];
  /** Each path's keys as JSON, which is how a block's summary names it. */
  readonly names = ['', ''];
  private readonly numbers = new Map<string, number>();

  /** `timeOf` gives the epoch milliseconds of an expression that reads no event. */
  constructor(
    private readonly named: NamedFields | undefined,
    private readonly timeOf: (fixed: Expr) => number | undefined,
  ) {}

  numberOf(keys: readonly string[]): number {
    const name = JSON.stringify(keys);
    const known = this.numbers.get(name);
    if (known !== undefined) return known;
    this.numbers.set(name, this.keys.length);
    this.names.push(name);
    return this.keys.push(keys) - 1;
  }

  /** `a.b` may be one key or two, so a field has several paths. */
  pathsOf(field: Field): number[] {
    return formsOf(field.path).forms.map(({ keys }) => this.numberOf(keys));
  }

  /** Paths under which any value is the field's own. `pathsOf` may stop short of it, at an object that lacks it. */
  spellingsOf({ path }: Field): number[] {
    const { forms, after } = formsOf(path);
    return forms.map(({ keys, rest }) => this.numberOf([...keys, ...rest, ...after.flatMap(keysOfStep)]));
  }

  /** Whether the field's value is that of one of its paths, and not something inside that. */
  isWhole({ path }: Field): boolean {
    const { forms, after } = formsOf(path);
    return after.length === 0 && forms.every(({ rest }) => rest.length === 0);
  }

  /** Which of a block's summaries speaks for an expression, if any does. */
  subjectOf(expr: Expr): CoarseUse['subject'] | undefined {
    if (isEventField(expr)) return expr.path.length > 0 && this.isWhole(expr) ? 'field' : undefined;
    if (expr.kind !== 'call' || (expr.name !== 'time' && expr.name !== 'severity')) return undefined;
    const { fields } = EVENT_FUNCTIONS[expr.name].search;
    const isOwn = (from: (typeof fields)[number], arg: Expr | undefined) =>
      from === 'prefix'
        ? arg?.kind === 'origin'
        : arg && isEventField(arg) && identityOf(arg.path) === identityOf(from);
    const isOfEvent = fields.every((from, i) => isOwn(from, expr.args[i]));
    return isOfEvent && identityOf(expr.args[fields.length]) === identityOf(this.named?.[expr.name])
      ? expr.name
      : undefined;
  }

  /** Splits a test such as `ts >= ago('1h')` into its time, its operator and its bound. */
  timeTestOf(expr: Expr): { time: Expr; operator: string; bound: number } | undefined {
    const ordering = expr.kind === 'call' ? orderingOf(expr.name) : undefined;
    if (expr.kind !== 'call' || ordering?.reading !== 'time' || !isFixed(expr.args[1])) return undefined;
    const bound = this.timeOf(expr.args[1]);
    return bound === undefined ? undefined : { time: expr.args[0], operator: ordering.operator, bound };
  }

  /** Of `minutes`, only the minute matters. `numbers` are only read as numbers. */
  readsOf(exprs: readonly Expr[], minutes: readonly Expr[] = [], numbers: readonly Expr[] = []): Reads {
    const paths = new Set([UNTYPED]);
    const exact = new Set([UNTYPED]);
    const coarse: CoarseUse[] = [];
    const spelt = new Set<number>();
    let needsText = false;
    const ownPaths = (part: Expr): number[] => {
      if (part.kind === 'origin') {
        if (part.name === 'prefix') return [PREFIX];
        needsText ||= part.name !== 'file';
        return [];
      }
      const own = isEventField(part) ? this.pathsOf(part) : [];
      needsText ||= own.some((path) => this.keys[path].length === 0);
      return own;
    };
    const allPaths = (expr: Expr) => {
      const found = partsOf(expr).flatMap(ownPaths);
      for (const path of found) paths.add(path);
      return found;
    };
    const visitTime = (time: Expr, bound?: number) => {
      const subject = this.subjectOf(time);
      if (subject === 'field' || subject === 'time') coarse.push({ subject, paths: allPaths(time), bound });
      else visit(time);
    };
    const visitNumber = (expr: Expr): Expr => {
      if (this.subjectOf(expr) !== 'field') return visit(expr);
      for (const path of ownPaths(expr)) exact.add(path);
      return expr;
    };
    const visit = (expr: Expr): Expr => {
      const test = this.timeTestOf(expr);
      const time = bucketedTime(expr);
      if (test) visitTime(test.time, test.bound);
      else if (time) visitTime(time);
      else if (expr.kind === 'call' && this.subjectOf(expr) === 'severity')
        coarse.push({ subject: 'severity', paths: allPaths(expr) });
      else {
        for (const path of ownPaths(expr)) {
          exact.add(path);
          spelt.add(path);
        }
        const isOfNumbers = expr.kind === 'call' && isOrdering(expr.name) && expr.args.some(isNumber);
        mapParts(expr, isOfNumbers ? visitNumber : visit);
      }
      return expr;
    };
    for (const expr of exprs) visit(expr);
    for (const time of minutes) visitTime(time);
    for (const expr of numbers) visitNumber(expr);
    for (const path of coarse.flatMap((use) => use.paths)) spelt.add(path);
    const unspelt = [...exact].filter((path) => !spelt.has(path));
    return { paths: [...new Set([...paths, ...exact])], exact: [...exact], coarse, unspelt, needsText };
  }
}

/** The time in a call such as `date_trunc('hour', ts)`, whose result is the same throughout a minute. */
function bucketedTime(expr: Expr): Expr | undefined {
  if (expr.kind !== 'call' || !Object.hasOwn(BY_MINUTE, expr.name)) return undefined;
  const times = expr.args.filter(({ kind }) => kind !== 'constant');
  const setting = expr.args.find((arg) => arg.kind === 'constant');
  const isInPlace = times.length === 1 && expr.args[expr.name === 'date_trunc' ? 1 : 0] === times[0];
  return isInPlace && BY_MINUTE[expr.name](String(setting?.value)) ? times[0] : undefined;
}
