// Drops the events of a block that fail the pipeline's conditions, before their other columns or their lines are read.

import type { Layout } from '../../batch/layout.js';
import type { Test } from '../../compile/scope.js';
import type { BlockReader } from '../block-reader.js';
import type { Condition } from '../planning/needs.js';
import type { Reads } from '../planning/reads.js';
import type { BlockRows, Rows } from './block-rows.js';

/** Trying a test on each event pays only if it keeps less than this share of them. */
const SHARE_WORTH_TESTING = 0.5;
/** Later blocks may differ, so what a test kept is halved over every eight blocks on which it is not tried. */
const FORGETTING = 2 ** (1 / 8);

interface Trial {
  readonly reads: Reads;
  readonly passes: Test<number>;
  /** How many events it was last tried on one by one, and how many of those it kept. */
  tried: number;
  kept: number;
}

export class Narrower {
  private readonly trials: readonly Trial[];

  constructor(
    layout: Layout,
    conditions: readonly Condition[],
    private readonly reader: BlockReader,
    private readonly rows: BlockRows,
  ) {
    this.trials = conditions.map(({ test, reads }) => ({
      reads,
      passes: layout.compiler.test('where', test),
      tried: 0,
      kept: 0,
    }));
  }

  /**
   * Gives whether every condition was tried. `filled` are the paths that the remaining events will be given, unless
   * their lines will be read instead. The tests that work on classes cost least, so they go first.
   */
  narrow(rows: Rows, filled: readonly number[] | undefined): boolean {
    const withoutClasses: Trial[] = [];
    let tried = 0;
    for (const trial of this.trials) {
      if (rows.count === 0 || !this.reader.canFill(trial.reads.paths)) continue;
      if (this.rows.keepClasses(rows, trial.reads, trial.passes)) tried++;
      else withoutClasses.push(trial);
    }
    for (const trial of withoutClasses) {
      if (rows.count === 0 || !this.pays(trial, filled)) {
        trial.kept /= FORGETTING;
        continue;
      }
      trial.tried = rows.count;
      this.rows.keepEach(rows, trial.reads, trial.passes);
      trial.kept = rows.count;
      tried++;
    }
    return tried === this.trials.length;
  }

  /** The filter tests the remaining events again, so a trial must spare the reading of something else. */
  private pays({ reads, tried, kept }: Trial, filled: readonly number[] | undefined): boolean {
    const isFurther = (path: number) => !reads.paths.includes(path) && this.reader.entryOf(path) !== 'absent';
    return (!filled || filled.some(isFurther)) && kept <= SHARE_WORTH_TESTING * tried;
  }
}
