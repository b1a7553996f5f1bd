import type { Batch, Emit } from '../batch/batch.js';
import type { Layout } from '../batch/layout.js';
import type { Expectation } from '../plan/expectations.js';
import { mergeFindings, noFindings } from '../watch/findings.js';
import { Watch } from '../watch/watch.js';
import type { Operator, Report } from './operator.js';

export function reportFindings(watch: Watch, report: Report): void {
  const findings = watch.take();
  if (findings) report.findings = mergeFindings(report.findings ?? noFindings(), findings);
}

/** Watches the columns of the operator just before it, whose records lie one after another. */
export class Watching implements Operator {
  private readonly watch: Watch;

  constructor(
    readonly layout: Layout,
    expectations: readonly Expectation[],
    place: string,
  ) {
    this.watch = new Watch(expectations, layout.access, layout.context, place);
  }

  push(batch: Batch, emit: Emit): boolean {
    const first = this.layout.heap.words[batch.records >> 2];
    this.watch.look(first, first + batch.count * this.layout.recordBytes);
    return emit(batch);
  }

  report(report: Report): void {
    reportFindings(this.watch, report);
  }
}
