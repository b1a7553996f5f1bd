// An entry being built. No reader sees any of it until its manifest is renamed into place.

import { closeSync, existsSync, fchmodSync, openSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAll } from '../../system/files.js';
import { uniqueName } from './file-names.js';
import { changing, makePrivateFolder } from './folder.js';
import { type Log, type LogState, stateOf, statsOfLog, stillHolds } from './log-state.js';
import { encodeManifest, entryName, isManifest, type Manifest, readManifest, type Segment } from './manifest.js';

const OWNER_ONLY = 0o600;

/** After an error, the draft has been abandoned and the earlier entry is whole. */
export class Draft {
  /** The number of the segment that `append` writes. */
  readonly segment: number;
  private readonly state: LogState;
  private readonly entry: string;
  private readonly name: string;
  private readonly manifestName: string;
  private readonly inherited: readonly Segment[];
  private readonly isEarlierValid: boolean;
  private descriptor: number | undefined;
  private size = 0;
  private isOver = false;

  constructor(
    private readonly folder: string,
    private readonly log: Log,
    earlier: Manifest | undefined,
  ) {
    this.state = stateOf(log);
    this.isEarlierValid = !earlier || stillHolds(earlier.log, log.descriptor, statsOfLog(log));
    this.entry = entryName(this.state.identity);
    this.name = uniqueName(this.entry);
    this.manifestName = uniqueName(this.entry);
    this.inherited = earlier?.segments ?? [];
    this.segment = Math.max(-1, ...this.inherited.map(({ number }) => number)) + 1;
  }

  /** Gives the offset of the bytes in the segment. */
  append(bytes: Uint8Array): number {
    this.writing(() => writeAll(this.openSegment(), bytes));
    this.size += bytes.length;
    return this.size - bytes.length;
  }

  /**
   * The log must still be open. Gives false, and stores nothing, if the log has changed other than by growing, or if
   * another process has removed a segment that is used.
   */
  commit(contents: Uint8Array, usedSegments: readonly number[]): boolean {
    return this.writing(() => {
      const own = { number: this.segment, name: this.name, size: this.size };
      const segments = [...this.inherited, own].filter(({ number }) => usedSegments.includes(number));
      if (segments.includes(own)) this.openSegment();
      this.closeFile();
      this.descriptor = this.createFile(this.manifestName);
      writeAll(this.descriptor, encodeManifest({ log: this.state, segments, contents }));
      this.closeFile();
      const replaced = readManifest(this.pathOf(this.entry));
      const isValid =
        this.isEarlierValid &&
        stillHolds(this.state, this.log.descriptor, statsOfLog(this.log), true) &&
        [this.manifestName, ...segments.map(({ name }) => name)].every((name) => existsSync(this.pathOf(name)));
      if (!isValid) {
        this.abandon();
        return false;
      }
      renameSync(this.pathOf(this.manifestName), this.pathOf(this.entry));
      this.isOver = true;
      for (const { name } of [own, ...(isManifest(replaced) ? replaced.segments : [])])
        if (!segments.some((used) => used.name === name)) this.remove(name);
      return true;
    });
  }

  /** Does nothing after a commit. */
  abandon(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.remove(this.name);
    this.remove(this.manifestName);
    this.closeFile();
  }

  private writing<T>(action: () => T): T {
    if (this.isOver) throw new Error('the draft has been committed or abandoned');
    try {
      return changing(this.folder, action);
    } catch (error) {
      this.abandon();
      throw error;
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, name);
  }

  private openSegment(): number {
    this.descriptor ??= this.createFile(this.name);
    return this.descriptor;
  }

  private createFile(name: string): number {
    // A drop may have removed the folder since the draft began.
    makePrivateFolder(this.folder);
    const descriptor = openSync(this.pathOf(name), 'wx', OWNER_ONLY);
    // The umask may have taken the owner's rights away.
    fchmodSync(descriptor, OWNER_ONLY);
    return descriptor;
  }

  private closeFile(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  private remove(name: string): void {
    try {
      rmSync(this.pathOf(name), { force: true });
    } catch {
      // The next sweep removes it, or says why it cannot.
    }
  }
}
