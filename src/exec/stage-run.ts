import { Compiler } from '../compile/compiler.js';
import { sampler } from '../compile/sampling.js';
import { scopeOver, type Test } from '../compile/scope.js';
import { RunError } from '../core/errors.js';
import { expectationsOf, type Uses } from '../plan/expectations.js';
import { type Filter, filterOf, type Stage } from '../plan/stages.js';
import { LineScanner, type LineVisitor } from '../scan/line-scanner.js';
import { Watch } from '../watch/watch.js';
import type { Context, Source } from './context.js';
import { AggregateWork } from './groups/aggregate-work.js';
import { Outlet, type Sink } from './outlet.js';
import type { Site, Work } from './site.js';
import { SlotAccess } from './slot-access.js';
import { cellsWork } from './stages/cells.js';
import { DescribeWork } from './stages/describe.js';
import { JoinWork } from './stages/join.js';
import { selectWork } from './stages/select.js';
import { unnestWork } from './stages/unnest.js';

function workOf(stage: Stage, site: Site): Work {
  switch (stage.kind) {
    case 'select':
      return selectWork(stage, site);
    case 'aggregate':
      return new AggregateWork(stage, site);
    case 'join':
      return new JoinWork(stage, site);
    case 'unnest':
      return unnestWork(stage, site);
    case 'cells':
      return cellsWork(stage, site);
    case 'describe':
      return new DescribeWork(stage, site);
  }
}

export function usesOf(stage: Stage): Uses {
  const { named, where } = filterOf(stage);
  const uses = { named, conditions: where ? [where] : [] };
  if (stage.kind === 'aggregate') {
    const times = stage.window?.kind === 'event' ? [stage.window.on] : [];
    return { ...uses, values: stage.keys, gatherings: stage.gatherings, times };
  }
  if (stage.kind !== 'select') return uses;
  const values = stage.columns.flatMap((column) => (column.kind === 'named' ? [column.value] : []));
  return { ...uses, values, orderKeys: stage.orderBy.map((key) => key.value) };
}

/** One stage on one thread: it scans lines, filters them, and gives those that pass to its work. */
export class StageRun implements Sink, LineVisitor {
  readonly work: Work;
  readonly watch: Watch;
  readonly scanner: LineScanner;
  matches = 0;
  private readonly outlet: Outlet;
  private readonly filter: Filter;
  private readonly passes: Test<number> | undefined;
  private readonly usesNeedles: boolean;
  private hasSeenEvent = false;
  /** For a stage that reads an earlier one's rows. */
  private readonly rowsSource = {
    name: null,
    index: 0,
    offsetShift: 0,
    lineAt: (index: number) => this.linesRead + index + 1,
  };
  private linesRead = 0;
  private bytesRead = 0;

  /** `inputScanner` is given to the stage that reads the input itself. */
  constructor(
    readonly stage: Stage,
    context: Context,
    place: Site['place'],
    next: Sink,
    inputScanner?: LineScanner,
  ) {
    this.scanner = inputScanner ?? new LineScanner(context.heap);
    const source = (): Source => (inputScanner ? context.source : this.rowsSource);
    const access = new SlotAccess(this.scanner, context, source);
    const compiler = new Compiler(scopeOver(access, context), context.backend);
    this.outlet = new Outlet(context.heap, next);
    const site: Site = { context, access, compiler, outlet: this.outlet, place };
    this.filter = filterOf(stage);
    const { sample, where, needles } = this.filter;
    const offset = (record: number) => context.heap.startOf(record) + source().offsetShift;
    const isSampled =
      sample && sampler(sample, compiler.scope, { seed: context.settings.seed, input: () => source().index, offset });
    const holds = where && compiler.test('where', where);
    this.passes = isSampled && holds ? (record) => isSampled(record) && holds(record) : (isSampled ?? holds);
    this.work = workOf(stage, site);
    this.watch = new Watch(expectationsOf(usesOf(stage)), access, context, inputScanner ? 'input' : 'rows');
    const needsEveryEvent = sample?.kind === 'rate' || this.work.afterBatch !== undefined;
    this.usesNeedles = needles.length > 0 && !needsEveryEvent && !(inputScanner && context.settings.checksEveryLine);
  }

  get stopped(): boolean {
    return this.work.isDone?.() ?? false;
  }

  write(start: number, end: number): void {
    this.rowsSource.offsetShift = this.bytesRead - start;
    this.scanner.scan(start, end, this);
    this.bytesRead += end - start;
    this.linesRead += this.scanner.lines;
  }

  events(first: number, end: number): void {
    const sawNewField = this.watch.look(first, end);
    // Needles wait for a first event, so that input with none is told from input with no match.
    if (this.usesNeedles && (sawNewField || !this.hasSeenEvent))
      this.scanner.needles.offer(this.watch.widen(this.filter.needles));
    this.hasSeenEvent = true;
    this.matches += acceptEach(first, end, this.scanner.recordBytes, this.passes, this.work.accept);
    this.work.endBatch?.();
    this.work.afterBatch?.(end - this.scanner.recordBytes);
    if (this.outlet.isFull) this.flush();
  }

  admits(record: number): boolean {
    return this.passes?.(record) ?? true;
  }

  badLine(record: number): void {
    throw new RunError(`a row that the query made cannot be read back: ${this.scanner.causeOf(record)}`);
  }

  flush(): void {
    this.work.beforeFlush?.();
    this.outlet.flush();
  }
}

function acceptEach(
  first: number,
  end: number,
  step: number,
  passes: Test<number> | undefined,
  accept: Work['accept'],
): number {
  let matches = 0;
  for (let record = first; record < end; record += step) {
    if (passes !== undefined && !passes(record)) continue;
    matches++;
    accept(record);
  }
  return matches;
}
