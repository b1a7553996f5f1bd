// What a scan's pipeline needs of an index, and which of its tests can be tried on a block before its events are made.

import type { Layout } from '../../batch/layout.js';
import { closureOf } from '../../compile/closures.js';
import { MINUTE_MS } from '../../core/calendar.js';
import { SEVERITIES } from '../../core/severity.js';
import { signatureOf } from '../../functions/aggregates/signatures.js';
import { entryOf } from '../../functions/table.js';
import { inlineColumn } from '../../plan/catalog.js';
import { conjunctsOf } from '../../plan/conditions.js';
import type { Expectation } from '../../plan/expect/checks.js';
import { exprsOfRequirement } from '../../plan/expect/expectations.js';
import {
  call,
  constant,
  type Expr,
  type Field,
  isEventField,
  isStateful,
  mapParts,
  partsOf,
  upToIndex,
} from '../../plan/expression.js';
import { membership } from '../../plan/lower/rules.js';
import { takesWholeEvents } from '../../plan/physical/needs.js';
import type { OperatorPlan, Pipeline, SourcePlan } from '../../plan/physical/pipeline.js';
import { needlesOf } from '../../plan/prefilter/needles.js';
import { predicateOf } from '../../plan/prefilter/predicate.js';
import { timeFinder } from '../../view/field-finder.js';
import { PathList, PREFIX, type Reads } from './reads.js';

export type ScanPlan = SourcePlan & { readonly kind: 'scan' };

/** One `and` term of a filter. An event that fails it cannot add to the result. */
export interface Condition {
  readonly test: Expr;
  readonly reads: Reads;
  /** It matches a regular expression, and the text that it needs is among the scan's needles. */
  readonly hasPattern: boolean;
  /** A test of `severity()` alone has a bit here for the code of each level that passes. */
  readonly levels?: number;
  /** A test of a time passes only within this range. `paths` are those of its field, unless it tests `time()`. */
  readonly range?: { readonly from: number; readonly to: number; readonly paths?: readonly number[] };
}

export interface Aggregating {
  /** What the steps and the aggregate read, and how. */
  readonly reads: Reads;
  /** One event can stand for all that are equal in what is read. */
  readonly isWeighted: boolean;
  /** The aggregate itself reads these paths. They are given only if repeats may be tallied and passed to it later. */
  readonly ownPaths?: readonly number[];
  /** A value's repeats change the result, as they do a count but not a `count(distinct x)`. */
  readonly countsRepeats: boolean;
}

/** What the filters, projections and watches at the start of a pipeline do, in terms of the scan's events. */
interface Steps {
  /** The expressions that they evaluate for each event. */
  readonly exprs: readonly Expr[];
  readonly watched: readonly Expectation[];
  /** Replaces the columns that they define by their definitions. */
  readonly inlined: (expr: Expr) => Expr;
  readonly areAllFilters: boolean;
}

/** These aggregates need each distinct value only once, with the number of its events. */
const WEIGHTED_STATES = ['count', 'least', 'greatest', 'distinctSketch'];

/** Whether an expression may be evaluated for any event, any number of times. */
function isPure(expr: Expr): boolean {
  return !partsOf(expr).some((part) => isStateful(part) || (part.kind === 'call' && part.name === 'fail'));
}

const readsColumn = (expr: Expr) => partsOf(expr).some((part) => part.kind === 'field' && part.column !== undefined);

/** Whether equal values may give other results in another file, as `v == '1.10'` does in a table and in JSON. */
const dependsOnInput = (expr: Expr) => partsOf(expr).some((part) => part.kind === 'origin' || membership(part));

export class IndexNeeds {
  readonly paths: PathList;
  /** What the pipeline reads of each event, and what the scan's watch reads of those that are skipped. */
  readonly pipeline: Reads;
  readonly watched: Reads;
  /** The paths from which `--since` and `--sort` read an event's time. */
  readonly timePaths: readonly number[];
  readonly conditions: Condition[] = [];
  /** It is present if the pipeline does nothing but filter, compute and aggregate. */
  readonly aggregating: Aggregating | undefined;
  /** The pipeline, or a query of its set, may read where events lie in the log, so they cannot be fetched one by one. */
  readonly needsPlaces: boolean;
  /** The fields that some event should have, each with its paths. */
  readonly expected: readonly { readonly expectation: Expectation; readonly paths: readonly number[] }[];

  /** Must be called in the query's zones, before the layout's first batch. */
  constructor(
    private readonly layout: Layout,
    { steps, sink }: Pipeline,
    readonly source: ScanPlan,
  ) {
    const { named } = layout.context.settings;
    const paths = new PathList(named, (fixed) => {
      const ms = this.valueOf(call('epoch_ms', fixed));
      return typeof ms === 'number' ? ms : undefined;
    });
    this.paths = paths;
    const watched = [...source.watched, ...steps.flatMap((step) => (step.kind === 'watch' ? step.watched : []))];
    this.watched = this.readsWith(source.watched);
    const reads = paths.readsOf([...source.values, ...watched.flatMap(exprsOfRequirement)]);
    this.needsPlaces =
      sink.kind === 'set' ||
      steps.some((step) => step.kind === 'sample' && step.sample.kind !== 'sticky') ||
      source.values.some((value) => value.kind === 'origin' && value.name === 'line');
    const needsText = reads.needsText || this.needsPlaces || takesWholeEvents(sink);
    this.pipeline = { ...reads, needsText };
    const timePaths = new Set([PREFIX]);
    const offsetOf = (keys: readonly string[]) => timePaths.add(paths.numberOf(keys)).size;
    if (source.times) timeFinder({ heap: layout.heap, offsetOf }, layout.reader, named);
    this.timePaths = [...timePaths];
    this.expected = watched
      .filter(isOfEventField)
      .map((expectation) => ({ expectation, paths: paths.spellingsOf(upToIndex(expectation.subject)) }))
      .filter((own) => own.paths.every((path) => paths.keys[path].length > 0));
    const followed = this.followSteps(steps, source.watched);
    this.aggregating = followed && this.aggregatingOf(sink, followed);
  }

  /** Gives what the pipeline reads, if one event can stand for all that are equal in that. */
  get weightedReads(): Reads | undefined {
    return this.aggregating?.isWeighted && !this.pipeline.needsText ? this.aggregating.reads : undefined;
  }

  private valueOf(fixed: Expr) {
    return closureOf(fixed, this.layout.compiler.scope)(0);
  }

  /** Gathers the conditions. It stops, and gives undefined, at a step that must see every event that reaches it. */
  private followSteps(steps: readonly OperatorPlan[], atScan: readonly Expectation[]): Steps | undefined {
    const exprs: Expr[] = [];
    const watched = [...atScan];
    let inlined = (expr: Expr) => expr;
    for (const step of steps) {
      if (step.kind === 'filter') {
        for (const test of conjunctsOf(inlined(step.condition))) {
          if (!isPure(test) || readsColumn(test)) return undefined;
          // A watch between two filters must see the events that the second one drops.
          if (watched.length === atScan.length) this.addCondition(test);
          exprs.push(test);
        }
      } else if (step.kind === 'project') {
        for (const definition of step.definitions) {
          if (!('value' in definition) || !isPure(definition.value)) return undefined;
          const earlier = inlined;
          const value = inlined(definition.value);
          inlined = (expr) => inlineColumn(earlier(expr), definition.id, value);
        }
      } else if (step.kind === 'watch') {
        const own = inlined;
        exprs.push(...step.watched.flatMap(exprsOfRequirement).filter(readsColumn).map(own));
        watched.push(...step.watched);
      } else return undefined;
    }
    return { exprs, watched, inlined, areAllFilters: steps.every(({ kind }) => kind === 'filter') };
  }

  private aggregatingOf(
    sink: Pipeline['sink'],
    { exprs, watched, inlined, areAllFilters }: Steps,
  ): Aggregating | undefined {
    if (sink.kind !== 'aggregate') return undefined;
    const { window, keys, aggregations, loads } = sink.aggregate;
    if (loads || (window && window.kind !== 'event') || aggregations.some(({ loops }) => loops.length > 0))
      return undefined;
    const argumentsOf = (areNumbers: boolean) =>
      aggregations.flatMap(({ aggregate, args }) =>
        args.filter((_, i) => (signatureOf(aggregate).parameters[i] === 'number') === areNumbers).map(inlined),
      );
    const values = [...keys.map(({ value }) => inlined(value)), ...argumentsOf(false)];
    const numbers = argumentsOf(true);
    const times = window ? [inlined(window.on)] : [];
    const own = [...values, ...numbers, ...times];
    if (!own.every((expr) => isPure(expr) && !readsColumn(expr))) return undefined;
    const isByMinute = window && window.sizeMs % MINUTE_MS === 0 && window.shiftMs % MINUTE_MS === 0;
    const states = aggregations
      .filter(({ distinct }) => !distinct)
      .map(({ aggregate }) => signatureOf(aggregate).state);
    const isWeighted = states.every((state) => WEIGHTED_STATES.includes(state));
    const reads = isByMinute
      ? this.readsWith(watched, [...exprs, ...values], times, numbers)
      : this.readsWith(watched, [...exprs, ...values, ...times], [], numbers);
    const canTally = isWeighted && areAllFilters && !own.some(dependsOnInput);
    return {
      reads,
      isWeighted,
      ownPaths: canTally ? this.paths.readsOf(own).paths : undefined,
      countsRepeats: states.includes('count'),
    };
  }

  /** A watch sees the same whichever events of one minute it is shown, if it only asks whether their times can be read. */
  private readsWith(
    watched: readonly Expectation[],
    exprs: Expr[] = [],
    minutes: Expr[] = [],
    numbers: Expr[] = [],
  ): Reads {
    const asksForTime = ({ check, loops, subject }: Expectation) =>
      loops.length === 0 &&
      (check.kind === 'readable'
        ? check.readings.includes('time')
        : check.kind === 'found' && this.paths.subjectOf(subject) === 'time');
    const asksForNumber = ({ check, loops }: Expectation) =>
      loops.length === 0 && check.kind === 'readable' && check.readings.join() === 'number';
    const others = watched.filter((one) => !asksForTime(one) && !asksForNumber(one) && !isOfEventField(one));
    const numeric = watched.filter(asksForNumber).map(({ subject }) => subject);
    const times = watched.filter(asksForTime).map(({ subject }) => subject);
    return this.paths.readsOf(
      [...exprs, ...others.flatMap(exprsOfRequirement)],
      [...minutes, ...times],
      [...numbers, ...numeric],
    );
  }

  private addCondition(test: Expr): void {
    const { paths } = this;
    const reads = paths.readsOf([test]);
    if (reads.needsText) return;
    const range = this.rangeOf(test, reads);
    const isMatch = test.kind === 'call' && entryOf(test.name).parameters.includes('pattern');
    const hasPattern = isMatch && needlesOf(predicateOf(test)).length > 0;
    this.conditions.push({ test, reads, range, hasPattern, levels: this.passingLevels(test) });
  }

  private rangeOf(test: Expr, reads: Reads): Condition['range'] {
    const timeTest = this.paths.timeTestOf(test);
    if (!timeTest) return undefined;
    const subject = this.paths.subjectOf(timeTest.time);
    if (subject !== 'field' && subject !== 'time') return undefined;
    return {
      from: timeTest.operator.startsWith('>') ? timeTest.bound : -Infinity,
      to: timeTest.operator.startsWith('<') ? timeTest.bound : Infinity,
      paths: subject === 'field' ? reads.coarse[0].paths : undefined,
    };
  }

  private passingLevels(test: Expr): number | undefined {
    const withLevel = (expr: Expr, level: string | null): Expr =>
      this.paths.subjectOf(expr) === 'severity' ? constant(level) : mapParts(expr, (part) => withLevel(part, level));
    if (!partsOf(test).some((part) => part.kind === 'call' && part.name === 'severity')) return undefined;
    const tests = [null, ...SEVERITIES].map((level) => withLevel(test, level));
    if (partsOf(tests[0]).some(({ kind }) => kind === 'field' || kind === 'origin')) return undefined;
    return tests.reduce((bits, fixed, code) => (this.valueOf(fixed) === true ? bits | (1 << code) : bits), 0);
  }
}

/** Whether it expects some event to have a field, which the directories of an index can tell. */
export function isOfEventField(expectation: Expectation): expectation is Expectation & { subject: Field } {
  const { check, subject, loops } = expectation;
  return check.kind === 'present' && loops.length === 0 && isEventField(subject);
}
