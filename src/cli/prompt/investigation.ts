// What the dot commands have set. With it, each question becomes the arguments of an ordinary command, and those are
// what runs. So the command that `.command` prints cannot differ from what the prompt did.

import { resolve } from 'node:path';
import { MINUTE_MS } from '../../core/calendar.js';
import { didYouMean, UsageError } from '../../core/errors.js';
import { compareInstants, formatInstant, type Instant } from '../../core/instant.js';
import { zonesOf } from '../../core/query-zones.js';
import { namedFieldsOf } from '../../plan/named-fields.js';
import { planCondition } from '../../plan/narrowing.js';
import { type PlanOptions, planTree } from '../../plan/planner.js';
import type { Scan } from '../../plan/tree.js';
import { leadingScansOf, readsInput, scansOf } from '../../plan/walk.js';
import { momentOf } from '../../runtime/event-options.js';
import { isWithin } from '../../system/paths.js';
import { type Arguments, type GivenOption, type OutputName, zoneOptionsOf } from '../arguments.js';
import { QUERY_SIGNS } from '../operands.js';
import { onOneLine } from './entries.js';
import { checkViewName, type View, withViews } from './views.js';

export const BOUNDS = ['since', 'until'] as const;
export type Bound = (typeof BOUNDS)[number];

export interface Narrowing {
  readonly conditions: readonly string[];
  readonly since?: Instant;
  readonly until?: Instant;
}

export type Question = { readonly kind: 'query' | 'describe' | 'contrast'; readonly text: string };

/** These are not passed on as they were given. The dot commands change some, and the defaults are spelt out. */
const OWN_OPTIONS = ['interactive', 'config', 'no-config', 'where', 'since', 'until', 'output'];
/** These mean something only to a query's rows. */
const OF_QUERIES = ['sort', 'context', 'before-context', 'after-context'];

function wordsOf({ name, value }: GivenOption): string[] {
  if (value === undefined) return [`--${name}`];
  return value.startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, value];
}

export class Investigation {
  narrowing: Narrowing = { conditions: [] };
  views: readonly View[] = [];
  output: OutputName | undefined;
  private readonly earlier: Narrowing[] = [];
  private readonly planOptions: PlanOptions;

  constructor(private readonly args: Arguments) {
    this.planOptions = { ...zoneOptionsOf(args), params: args.params, named: namedFieldsOf(args, '--') };
    this.output = args.output;
    for (const bound of BOUNDS) if (args[bound] !== undefined) this.setBound(bound, args[bound], Date.now(), '--');
    for (const condition of args.where ?? []) this.addCondition(condition);
  }

  addCondition(text: string): void {
    planCondition(text, this.planOptions);
    const condition = onOneLine(text).replace(/^where /i, '');
    this.narrow({ conditions: [...new Set([...this.narrowing.conditions, condition])] });
  }

  /** A time such as `15m` is read once, so that all later questions are about the same events. */
  setBound(bound: Bound, text: string, now: number, sign = '.'): Instant {
    const moment = momentOf(sign + bound, text, now, zonesOf(this.args));
    const { since, until }: Narrowing = { ...this.narrowing, [bound]: moment };
    if (since && until && compareInstants(since, until) > 0)
      throw new UsageError(
        `the range would start at ${this.timeText(since)}, after its end at ${this.timeText(until)}`,
      );
    this.narrow({ [bound]: moment });
    return moment;
  }

  narrow(change: Partial<Narrowing>): void {
    this.earlier.push(this.narrowing);
    this.narrowing = { ...this.narrowing, ...change };
  }

  undo(): void {
    const narrowing = this.earlier.pop();
    if (!narrowing) throw new UsageError('there is no .where, .since or .until to undo');
    this.narrowing = narrowing;
  }

  /** A view that is named again keeps its place, so that the views which read it get the new one. */
  setView(name: string, text: string): void {
    checkViewName(name);
    if (this.args.sources.has(name)) throw new UsageError(`'${name}' is the name of a --source`);
    const known = this.views.findIndex((view) => view.name === name);
    const place = known < 0 ? this.views.length : known;
    const plan = planTree(withViews(text, this.views.slice(0, place)), { ...this.planOptions, allowsFiles: true });
    const unknown = plan.sources.find((source) => source !== 'stream' && !this.args.sources.has(source));
    if (unknown !== undefined)
      throw new UsageError(
        `'${unknown}' is neither a source nor an earlier view`,
        'without from, a view reads the input',
      );
    this.views = this.views.toSpliced(place, 1, { name, query: onOneLine(text) });
  }

  timeText({ ms, nanos }: Instant): string {
    const offsetMs = zonesOf(this.args).zone(ms);
    // An old offset with seconds in it cannot be written after a time.
    if (offsetMs === 0 || offsetMs % MINUTE_MS !== 0) return formatInstant(ms, nanos).replace('.000Z', 'Z');
    const offset = (offsetMs < 0 ? '-' : '+') + formatInstant(Math.abs(offsetMs)).split('T')[1].slice(0, 5);
    return formatInstant(ms + offsetMs, nanos).replace(/(?:\.000)?Z$/, offset);
  }

  /** The arguments of the command that answers a question. */
  argumentsOf({ kind, text }: Question): string[] {
    const { args, output } = this;
    const query = kind === 'query' ? withViews(text, this.views) : undefined;
    const { names, readsOperands, isNarrowed } = this.sourcesOf(query);
    const isPassedOn = ({ name, value = '' }: GivenOption) =>
      name === 'source'
        ? names.includes(value.split('=')[0])
        : !OWN_OPTIONS.includes(name) && (kind === 'query' || !OF_QUERIES.includes(name));
    const hasOutput = output !== undefined && (kind === 'query' || (output !== 'chart' && output !== 'original'));
    const options: GivenOption[] = [
      ...(process.env.MQL_CONFIG ? [{ name: 'no-config' }] : []),
      ...args.given.filter(isPassedOn),
      ...(hasOutput ? [{ name: 'output', value: output }] : []),
      ...(isNarrowed ? this.narrowingOptions() : []),
      ...(kind === 'contrast' ? [{ name: kind, value: text }] : []),
      ...(kind === 'describe' ? [{ name: kind }] : []),
    ];
    // The space keeps a question such as `err` from being taken for a file.
    const first = kind === 'describe' ? text : query;
    const words = first ? [QUERY_SIGNS.test(first) ? first : `${first} `] : [];
    const operands = [...words, ...(readsOperands ? args.operands : [])];
    return [...options.flatMap(wordsOf), ...(operands.some((word) => /^-./.test(word)) ? ['--'] : []), ...operands];
  }

  private narrowingOptions(): GivenOption[] {
    const { narrowing } = this;
    return [
      ...BOUNDS.flatMap((name) => {
        const moment = narrowing[name];
        return moment ? { name, value: this.timeText(moment) } : [];
      }),
      ...narrowing.conditions.map((value) => ({ name: 'where', value })),
    ];
  }

  /** The command refuses a source or a file that its query does not read, but a question need not read them all. */
  private sourcesOf(query: string | undefined): {
    names: readonly string[];
    readsOperands: boolean;
    isNarrowed: boolean;
  } {
    const { sources, operands } = this.args;
    if (query === undefined || !/from|join/i.test(query)) return { names: [], readsOperands: true, isNarrowed: true };
    const plan = planTree(query, { ...this.planOptions, allowsFiles: true, keepsFirstSource: true });
    const hasInput = (scans: readonly Scan[]) => scans.some(({ source }) => readsInput(source, sources));
    const isRead = hasInput(scansOf(plan.written.root));
    const unknown = plan.sources.find((name) => name !== 'stream' && !sources.has(name));
    const views = this.views.map(({ name }) => name);
    // Any other name stands for the input, so a misremembered view would give the wrong rows.
    if (unknown !== undefined && views.length > 0)
      throw new UsageError(
        `there is no view '${unknown}'`,
        didYouMean(unknown, views) ?? `use ${views.join(', ')}, or stream for the input`,
      );
    if (isRead && (this.narrowing.since || this.narrowing.until) && !hasInput(leadingScansOf(plan.written.root)))
      throw new UsageError(
        '.since and .until apply to the source after from, and here that is not the input',
        'start with from stream, and join the other source to it',
      );
    const readsOperands = isRead || (operands.length === 0 && sources.size > 0);
    const isNarrowed = readsOperands || leadingScansOf(plan.written.root).some((scan) => this.namesInputFile(scan));
    return { names: plan.sources, readsOperands, isNarrowed };
  }

  /** Whether it reads one of the input's files by its path, or through a `--source`. */
  private namesInputFile({ source }: Scan): boolean {
    const { sources, operands } = this.args;
    const specs = source.kind === 'named' ? source.names.map((name) => sources.get(name)) : [source];
    const places = new Set(operands.map((operand) => resolve(operand)));
    return specs.some((spec) => spec?.kind === 'file' && isWithin(resolve(spec.path), places));
  }
}
