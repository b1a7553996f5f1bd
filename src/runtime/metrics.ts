import { counted, RunError } from '../core/errors.js';
import type { BadLines } from '../formats/bad-lines.js';
import { formatsIn } from '../formats/registry.js';
import { excerptFinder } from '../functions/search.js';
import type { Input } from '../input/piece.js';
import { TEXT_LINES, UNTYPED_LINES } from '../kernel/formats/layout.js';
import { mergeTimes, noTimes } from '../operators/event-times.js';
import type { TimesSeen } from '../operators/operator.js';
import { type Findings, mergeTally } from '../watch/findings.js';
import type { Found } from '../watch/found.js';
import { reportOf } from '../watch/report.js';
import { type BadLine, type IndexCounts, MOST_REPORTED, noIndexCounts, type ScanCounts } from './messages.js';
import type { InputContent } from './unread-inputs.js';

export interface Observer {
  /** Something was skipped or is in doubt, and the run goes on. */
  warn?(message: string): void;
  /** An input could not be read whole. The run goes on, and has failed. */
  fail?(message: string): void;
  /** With this, every line is checked, and each bad one is given as it was. */
  badLine?(bytes: Uint8Array): void;
}

/** What a run has read and met so far. It is up to date at each call of its observer, and final once its output ends. */
export interface RunReport {
  readonly lines: number;
  readonly events: number;
  readonly matches: number;
  /** How many events a contrast compared the matches with. */
  readonly unmatched: number;
  readonly badLines: number;
  /** The lines that were skipped unparsed, since they held no needle. */
  readonly skipped: number;
  readonly bytes: number;
  /** How the blocks of indexes were read, by all the query's scans. */
  readonly index: Readonly<IndexCounts>;
  /** The names of the formats that were met, such as `syslog`. */
  readonly formatsMet: readonly string[];
  readonly failures: readonly string[];
  readonly findings: Readonly<Findings>;
  /** By the input's name. */
  readonly times: ReadonlyMap<string, TimesSeen>;
  /** Some input was not read to its end. */
  readonly hasStoppedEarly: boolean;
  /** `--tail` left out some events. */
  readonly isCutByTail: boolean;
  /** The inputs that held anything, but for one that was left half read. */
  readonly contents: readonly InputContent[];
  /** For `severity`, `time` and `message`, if the query calls them: the inputs of which they could read no event. */
  readonly unread: ReadonlyMap<string, readonly InputContent[]>;
}

function addCounts(into: IndexCounts, counts: IndexCounts): IndexCounts {
  for (const name of Object.keys(counts) as (keyof IndexCounts)[]) into[name] += counts[name];
  return into;
}

/** Counts what a run has read and reports its faults, in input order, which is where line numbers become known. */
export class ScanMetrics implements RunReport {
  lines = 0;
  events = 0;
  matches = 0;
  unmatched = 0;
  badLines = 0;
  skipped = 0;
  bytes = 0;
  private readonly ownIndex = noIndexCounts();
  private readonly notes = new Set<string>();
  readonly failures: string[] = [];
  readonly findings: Findings = new Map();
  hasStoppedEarly = false;
  isCutByTail = false;
  /** The metrics of the query's other scans. */
  readonly others: ScanMetrics[] = [];
  private readonly contentOf = new Map<string, InputContent>();
  private lastInput: Input | undefined;
  /** For each function, the names of the inputs in which it read an event. */
  private readonly foundIn = new Map<string, Set<string>>();
  private readonly linesOf = new WeakMap<Input, number>();
  /** By the input's name. */
  private readonly badLinesOf = new Map<string, number>();
  private readonly excerptOf: ((line: string) => string | undefined) | undefined;
  private reports = 0;
  private isShort = false;
  private hasTable = false;
  private kindsMet = 0;
  private readonly tablesMet = new Set<string>();

  constructor(
    private readonly observer: Observer,
    private readonly isStrict: boolean,
    /** A bad line that holds one of these texts is always shown. */
    readonly sought: readonly string[],
    readonly times = new Map<string, TimesSeen>(),
  ) {
    this.excerptOf = sought.length > 0 ? excerptFinder(sought) : undefined;
  }

  get contents(): InputContent[] {
    return [this, ...this.others].flatMap(({ ownContents }) => ownContents);
  }

  get ownContents(): InputContent[] {
    const halfRead = this.hasStoppedEarly ? this.lastInput?.name : undefined;
    return [...this.contentOf.values()].filter(({ name }) => name !== halfRead);
  }

  get unread(): Map<string, InputContent[]> {
    const unread = new Map<string, InputContent[]>();
    for (const { foundIn, ownContents } of [this, ...this.others])
      for (const [call, names] of foundIn)
        unread.set(call, (unread.get(call) ?? []).concat(ownContents.filter(({ name }) => !names.has(name))));
    return unread;
  }

  get index(): IndexCounts {
    return [this, ...this.others].reduce((sum, { ownIndex }) => addCounts(sum, ownIndex), noIndexCounts());
  }

  get formatsMet(): string[] {
    return [...formatsIn(this.kindsMet), ...this.tablesMet];
  }

  linesBefore(input: Input): number {
    return this.linesOf.get(input) ?? 0;
  }

  /** Throws at a bad line under `--strict`, unless the rows before it have settled the result. */
  addResult(input: Input, bytes: number, result: ScanCounts, matches: number, isSettled: boolean): void {
    if (isSettled && this.isStrict && result.badLines > 0) return;
    const before = this.linesBefore(input);
    this.addLines(input, result.lines);
    this.hasTable ||= (input.lineKinds & UNTYPED_LINES) !== 0;
    const { formatsMet = 0 } = result;
    if (!input.table) this.kindsMet |= formatsMet;
    else if (result.events > 0) this.tablesMet.add(input.table);
    this.bytes += bytes;
    this.events += result.events;
    this.matches += matches;
    this.addBadLines(input, result.badLines);
    this.addContent(input, result.events + result.skipped, result.badLines, formatsMet);
    this.skipped += result.skipped;
    if (result.badBytes.length > 0) this.observer.badLine?.(Buffer.concat(result.badBytes));
    for (const bad of result.reported) this.report(input, before + bad.index + 1, bad);
    if (result.index) addCounts(this.ownIndex, result.index);
    const note = result.note && `${input.name}: ${result.note}`;
    if (note && this.notes.size < this.notes.add(note).size) this.warn(note);
    if (result.failure) this.fail(`${input.name}: ${result.failure}`);
  }

  addFindings(findings: Findings): void {
    for (const [key, tally] of findings) mergeTally(this.findings, key, tally);
  }

  addFound({ name }: Input, found: Found): void {
    for (const [call, isFound] of found) {
      const names = this.foundIn.get(call) ?? new Set();
      this.foundIn.set(call, isFound ? names.add(name) : names);
    }
  }

  private addContent(input: Input, events: number, badLines: number, formatsMet = 0): void {
    const { name } = input;
    const known = this.contentOf.get(name);
    this.lastInput = input;
    if (events + badLines === 0) return;
    const hasEvents = known?.hasEvents || events > 0;
    const hasPlainLines = known?.hasPlainLines || (formatsMet & TEXT_LINES) !== 0 || badLines > 0;
    this.contentOf.set(name, { name, hasEvents, hasPlainLines, formatsMet: (known?.formatsMet ?? 0) | formatsMet });
  }

  addTimes({ name }: Input, seen: TimesSeen): void {
    this.times.set(name, mergeTimes(this.times.get(name) ?? noTimes(), seen));
  }

  addUnscanned(
    input: Input,
    { cause, line = this.linesBefore(input) + 1, lines, bytes, isTooLong = false }: BadLines,
  ): void {
    this.addLines(input, lines);
    this.addBadLines(input, lines);
    this.addContent(input, 0, lines);
    if (bytes) this.observer.badLine?.(bytes);
    const excerpt =
      bytes &&
      this.excerptOf?.(
        Buffer.from(bytes)
          .toString()
          .replace(/\s*[\r\n]\s*/g, ' '),
      );
    if (cause || excerpt) this.report(input, line, { cause: cause ?? 'part of a damaged record', isTooLong, excerpt });
  }

  private addBadLines({ name }: Input, count: number): void {
    if (count > 0) this.badLinesOf.set(name, (this.badLinesOf.get(name) ?? 0) + count);
    this.badLines += count;
  }

  private addLines(input: Input, lines: number): void {
    this.linesOf.set(input, this.linesBefore(input) + lines);
    this.lines += lines;
  }

  // A line that is too long may be a good event, so losing it fails the run.
  private report({ name, startsAt }: Input, line: number, { cause, isTooLong, excerpt }: Omit<BadLine, 'index'>): void {
    const place = `${name}${startsAt ? ` (from byte ${startsAt})` : ''}:${line}`;
    const message = `${place}: ${cause}${excerpt ? `; it holds the searched text: ${excerpt}` : ''}`;
    if (this.isStrict) throw new RunError(message);
    const isShown = this.reports++ < MOST_REPORTED || excerpt !== undefined;
    if (isTooLong && (isShown || !this.isShort)) this.fail(message);
    else if (isShown) this.observer.warn?.(message);
    this.isShort ||= isTooLong;
  }

  warn(message: string): void {
    this.observer.warn?.(message);
  }

  fail(message: string): void {
    if (this.failures.includes(message)) return;
    this.failures.push(message);
    this.observer.fail?.(message);
  }

  /** `isWhole` is false for a shard, which may rightly hold nothing but a bad line. */
  close(isWhole: boolean): void {
    const { failures, warnings } = reportOf(this.findings, {
      hasReadAll: isWhole && !this.hasStoppedEarly,
      isStrict: this.isStrict,
      hasTable: this.hasTable,
    });
    for (const warning of warnings.values()) this.observer.warn?.(warning);
    for (const failure of failures.values()) this.fail(failure);
    if (this.badLines === 0) return;
    const names = [...this.badLinesOf.keys()];
    const each = [...this.badLinesOf].map(([name, lines]) => `${lines} in ${name}`);
    const places = names.length > 1 ? `: ${each.join(', ')}` : ` in ${names[0]}`;
    const count = `${this.skipped > 0 ? 'at least ' : ''}${counted(this.badLines, 'bad line')}${places}`;
    if (this.events === 0 && isWhole) this.fail(`skipped ${count}, and found no event`);
    else this.observer.warn?.(`skipped ${count}`);
  }
}
