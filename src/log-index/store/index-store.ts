// Where the index of each log is kept, and whether it is still good. What an index holds is opaque here.

import { closeSync, existsSync, fstatSync, openSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { identityOf, peek } from '../../input/files/identity.js';
import { hasCode } from '../../system/system-error.js';
import { Draft } from './draft.js';
import { changing, defaultFolder, makePrivateFolder, ownFolderStats } from './folder.js';
import { isAt, type Log, statsOfLog, stillHolds } from './log-state.js';
import { DAMAGED, entryName, isManifest, type Manifest, type Problem, readManifest, unreadable } from './manifest.js';
import { drop, sweep, type Totals } from './removal.js';

export type { Draft, Log, Problem };

const INCOMPLETE: Problem = { problem: 'a part of it is missing' };

/** An entry with all its segments open, so that no other build or drop can take them away. */
export class Stored {
  readonly contents: Buffer;
  private readonly descriptors = new Map<number, number>();

  private constructor(
    readonly manifest: Manifest,
    readonly hasGrown: boolean,
  ) {
    const { buffer, byteOffset, length } = manifest.contents;
    this.contents = Buffer.from(buffer, byteOffset, length);
  }

  static open(folder: string, manifest: Manifest, log: Log): Stored | Problem {
    const stored = new Stored(manifest, log.size > manifest.log.indexedBytes);
    const problem = stored.openSegments(folder);
    if (problem) stored.close();
    return problem ?? stored;
  }

  /** Any thread may read it, by position, until `close`. */
  descriptorOf(segment: number): number {
    const descriptor = this.descriptors.get(segment);
    if (descriptor === undefined) throw new Error(`segment ${segment} of the index is not open`);
    return descriptor;
  }

  close(): void {
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
    this.descriptors.clear();
  }

  private openSegments(folder: string): Problem | undefined {
    try {
      for (const { number, name, size } of this.manifest.segments) {
        this.descriptors.set(number, openSync(join(folder, name), 'r'));
        if (fstatSync(this.descriptorOf(number)).size !== size) return DAMAGED;
      }
      return undefined;
    } catch (error) {
      return hasCode(error, 'ENOENT') ? INCOMPLETE : unreadable(error);
    }
  }
}

export class IndexStore {
  readonly folder: string;
  private names: ReadonlySet<string> | undefined;

  constructor(folder = defaultFolder()) {
    this.folder = folder && resolve(folder);
  }

  /** Whether the log with this identity has an entry. It lists the folder once, since a query may have thousands of logs. */
  has(identity: string): boolean {
    try {
      this.names ??= new Set(readdirSync(this.folder));
    } catch {
      this.names = new Set();
    }
    return this.names.has(entryName(identity));
  }

  /** Undefined if the log has no entry, or has changed other than by growing. */
  open(log: Log): Stored | Problem | undefined {
    const opened = this.openOnce(log);
    // Another build or a drop may have removed a segment just after the manifest was read.
    return opened === INCOMPLETE ? this.openOnce(log) : opened;
  }

  /** Call this before the log is read. The segments of `earlier` stay usable under their numbers. */
  create(log: Log, earlier?: Stored): Draft {
    changing(this.folder, () => makePrivateFolder(this.folder));
    return new Draft(this.folder, log, earlier?.manifest);
  }

  /**
   * Records the present name and times of a log that was moved or touched. A sweep can then find it in another folder,
   * and a query need not compare its bytes.
   */
  refresh(path: string): void {
    peek(path, (descriptor) => {
      const stats = fstatSync(descriptor, { bigint: true });
      const stored = this.open({ path, descriptor, size: Number(stats.size) });
      if (!(stored instanceof Stored)) return;
      stored.close();
      const { log, segments, contents } = stored.manifest;
      if (isAt(log.path, log) && (stored.hasGrown || log.changed === String(stats.ctimeNs))) return;
      const numbers = segments.map(({ number }) => number);
      this.create({ path, descriptor, size: log.indexedBytes }, stored).commit(contents, numbers);
    });
  }

  /** Removes the entries of logs that are gone, and what killed builds left. The totals are of what remains. */
  sweep(): Totals & { readonly removed: number } {
    if (!ownFolderStats(this.folder)) return { logs: 0, bytes: 0, removed: 0 };
    return changing(this.folder, () => sweep(this.folder));
  }

  /** Removes the entries of these files and of all logs under these directories, or with no paths, all entries. */
  drop(paths: readonly string[] = []): Totals {
    if (!ownFolderStats(this.folder)) return { logs: 0, bytes: 0 };
    return changing(this.folder, () => drop(this.folder, paths));
  }

  private openOnce(log: Log): Stored | Problem | undefined {
    const stats = statsOfLog(log);
    const identity = identityOf(stats);
    const path = join(this.folder, entryName(identity));
    // Most logs have no entry, and an exception is a slow way to learn that.
    const manifest = this.folder && existsSync(path) ? readManifest(path) : undefined;
    if (!isManifest(manifest)) return manifest;
    if (manifest.log.identity !== identity) return DAMAGED;
    if (log.size < manifest.log.indexedBytes || !stillHolds(manifest.log, log.descriptor, stats)) return undefined;
    return Stored.open(this.folder, manifest, log);
  }
}

/** What a query needs of a store. */
export type StoreReader = Pick<IndexStore, 'has' | 'open'>;

/** Reads several folders as one. A log's entry is the first that holds, or else the last folder's answer. */
export function readerOf(folders: readonly string[]): StoreReader {
  const stores = folders.map((folder) => new IndexStore(folder));
  return {
    has: (identity) => stores.some((store) => store.has(identity)),
    open(log) {
      let opened: Stored | Problem | undefined;
      for (const store of stores) if (!(opened instanceof Stored)) opened = store.open(log);
      return opened;
    },
  };
}
