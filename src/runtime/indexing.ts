// Joins a run's scans to the index: to read it for a query, or to write it for `--index`. It loads only if there is one.

import type { ReadSettings } from '../input/entry-reader.js';
import type { ListedInput } from '../input/file-index.js';
import type { TextDefault } from '../input/text-default.js';
import { type IndexTotals, IndexWriter, type WriterObserver } from '../log-index/building/index-writer.js';
import { FilePlanner, NEEDS_LINES } from '../log-index/planning/file-planner.js';
import { IndexExplainer } from '../log-index/planning/index-explainer.js';
import { IndexReader } from '../log-index/reading/index-reader.js';
import { IndexStore, readerOf, type StoreReader } from '../log-index/store/index-store.js';
import type { Expectation } from '../plan/expect/checks.js';
import { keyOf } from '../plan/expect/expectations.js';
import type { IndexExplanation } from '../plan/explanation/log-index.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import type { Findings } from '../watch/findings.js';
import { BlockDecoder } from './block-decoder.js';
import type { ScanInputs } from './inputs-by-scan.js';
import type { ScanSettings } from './messages.js';
import type { Thread } from './thread.js';

/** What one scan brings. */
export interface IndexedScan {
  readonly main: Thread;
  readonly pipeline: Pipeline;
  readonly own: ScanInputs;
  readonly settings: ScanSettings;
}

export class Indexing {
  private readonly store: StoreReader;

  /** With `totals`, the run writes the index, in the first folder. `findings` are the run's, as they grow. */
  constructor(
    private readonly folders: readonly string[],
    private readonly findings: Findings,
    private readonly totals?: IndexTotals,
  ) {
    this.store = readerOf(folders);
  }

  private covered(files: readonly ListedInput[]): ListedInput[] {
    return files.filter(({ listed }) => this.store.has(listed.identity));
  }

  /** How many bytes of these files may have an index. */
  coveredBytes(files: readonly ListedInput[]): number {
    return this.covered(files).reduce((sum, { listed }) => sum + listed.fingerprint.size, 0);
  }

  writer({ main, own, settings }: IndexedScan, observer: WriterObserver): IndexWriter | undefined {
    const { totals } = this;
    if (!totals) return undefined;
    const store = new IndexStore(this.folders[0]);
    totals.empty += own.inputs.files.filter(({ listed }) => listed.fingerprint.size === 0).length;
    return new IndexWriter(store, main.context.heap, { ...own.options, maxLine: settings.maxLine }, totals, observer);
  }

  /** Gives undefined if an index could spare the pipeline nothing. */
  reader(scan: IndexedScan): ReadSettings['indexFor'] {
    const plannerFor = this.planner(scan);
    return plannerFor && ((textDefault) => new IndexReader(plannerFor(textDefault)));
  }

  /** Plans the reading of each file, and reads none. The scan's other inputs must be empty. */
  async explain(scan: IndexedScan, reading: ReadSettings): Promise<IndexExplanation[]> {
    const { inputs, options, isShard } = scan.own;
    const plannerFor = this.planner(scan);
    const option = options.follow ? '--follow' : options.tail !== undefined ? '--tail' : isShard && '--shard';
    const notUsed = option ? `${option} reads the file itself` : NEEDS_LINES.reason;
    if (option || !plannerFor) return this.covered(inputs.files).map(({ input }) => ({ input: input.name, notUsed }));
    const files: IndexExplanation[] = [];
    for await (const _ of inputs.pieces({
      ...reading,
      indexFor: (text) => new IndexExplainer(plannerFor(text), files),
    }));
    return files;
  }

  private planner({ main, pipeline, own, settings }: IndexedScan): ((text?: TextDefault) => FilePlanner) | undefined {
    const decoder = main.define({ pipeline }).piece?.decoder;
    if (!(decoder instanceof BlockDecoder) || !decoder.judge.pruner.isUseful) return undefined;
    return (textDefault) =>
      new FilePlanner(this.store, decoder.judge, {
        ...own.options,
        maxLine: settings.maxLine,
        wantsBadLines: settings.stopsAtBadLine || settings.keepsBadLines,
        searchesBadLines: settings.sought.length > 0,
        files: own.inputs.files,
        expected: decoder.judge.needs.expected.filter(({ expectation }) => !this.isInOtherSource(expectation)),
        settleText: (piece) => textDefault?.settle(piece),
      });
  }

  /** Whether it is a bare name of a join, which a source that was read earlier has. */
  private isInOtherSource(sought: Expectation): boolean {
    if (sought.check.kind !== 'present' || !sought.check.inAnySource) return false;
    return [...this.findings.values()].some(({ expectation, isMet }) => isMet && keyOf(expectation) === keyOf(sought));
  }
}
