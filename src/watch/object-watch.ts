import { ObjectAccess } from '../compile/object-access.js';
import { scopeOver } from '../compile/scope.js';
import { RunError } from '../core/errors.js';
import type { Value } from '../core/value.js';
import { type Expectation, keyOf } from '../plan/expect/expectations.js';
import { Examiner } from './examiner.js';
import { noFindings } from './findings.js';
import { reportOf } from './report.js';

/** The watch for a query that runs on JavaScript objects. */
export class ObjectWatch {
  private readonly examiners: readonly Examiner<Value>[];

  constructor(expectations: readonly Expectation[]) {
    const scope = scopeOver(new ObjectAccess(), Date);
    this.examiners = expectations
      .filter(({ check }) => check.kind === 'readable' || check.kind === 'paired')
      .map((expectation) => new Examiner(expectation, scope));
  }

  /** Tells whether the event was of interest. */
  look(event: Value): boolean {
    let wasWanted = false;
    for (const examiner of this.examiners) {
      if (!examiner.wantsEvents) continue;
      examiner.examine(event);
      wasWanted = true;
    }
    return wasWanted;
  }

  /** For when all events have been seen. Throws a RunError if the query was not answered. */
  conclude(warn?: (message: string) => void): void {
    const findings = noFindings();
    for (const examiner of this.examiners) {
      const tally = examiner.take();
      if (tally) findings.tallies.set(keyOf(examiner.expectation), tally);
    }
    const { warnings, failures } = reportOf(findings, { hasReadAll: true });
    for (const warning of warnings.values()) warn?.(warning);
    if (failures.size > 0) throw new RunError([...failures.values()].join('\n'));
  }
}
