// Joins a run's scans to the index: to read it for a query, or to write it for `--index`. It loads only if there is one.

import type { Listed } from '../input/files/moved.js';
import type { TextDefault } from '../input/text-default.js';
import { IndexReader } from '../log-index/index-reader.js';
import { type IndexTotals, IndexWriter, type WriterObserver } from '../log-index/index-writer.js';
import { IndexStore } from '../log-index/store/index-store.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import { BlockDecoder } from './block-decoder.js';
import type { ScanSettings } from './messages.js';
import type { RunOptions } from './options.js';
import type { Thread } from './thread.js';

/** What one scan brings. */
export interface IndexedScan {
  readonly main: Thread;
  readonly pipeline: Pipeline;
  readonly options: RunOptions;
  readonly settings: ScanSettings;
}

export class Indexing {
  private readonly stores: readonly IndexStore[];

  /** With `totals`, the run writes to the first folder. */
  constructor(
    folders: readonly string[],
    readonly totals?: IndexTotals,
  ) {
    this.stores = folders.map((folder) => new IndexStore(folder));
  }

  /** How many bytes of these files may have an index. */
  coveredBytes(files: readonly Listed[]): number {
    const covered = files.filter(({ identity }) => this.stores.some((store) => store.has(identity)));
    return covered.reduce((sum, { fingerprint }) => sum + fingerprint.size, 0);
  }

  writer({ main, options, settings }: IndexedScan, observer: WriterObserver): IndexWriter | undefined {
    const { totals, stores } = this;
    const own = { ...options, maxLine: settings.maxLine };
    return totals && new IndexWriter(stores[0], main.context.heap, own, totals, observer);
  }

  /** Gives undefined if an index could spare the pipeline nothing. */
  reader({ main, pipeline, options, settings }: IndexedScan): ((text?: TextDefault) => IndexReader) | undefined {
    const decoder = main.define({ pipeline }).piece?.decoder;
    if (!(decoder instanceof BlockDecoder) || !decoder.judge.pruner.isUseful) return undefined;
    return (textDefault) =>
      new IndexReader(this.stores, decoder.judge, {
        ...options,
        maxLine: settings.maxLine,
        wantsBadLines: settings.stopsAtBadLine || settings.keepsBadLines,
        searchesBadLines: settings.sought.length > 0,
        settleText: (piece) => textDefault?.settle(piece),
      });
  }
}
