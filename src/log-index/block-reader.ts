// Reads the parts of one stored block at a time, and checks each against its checksum.

import { readSync } from 'node:fs';
import type { BlockToRead, Extent } from '../input/stored-blocks.js';
import {
  ENTRY_CHECKSUM,
  ENTRY_FLAGS,
  ENTRY_GREATEST,
  ENTRY_KEY,
  ENTRY_LEAST,
  ENTRY_LENGTH,
  ENTRY_OFFSET,
  ENTRY_VALUES,
  PAGE_BYTES,
  PREFIX_ENTRY,
} from '../kernel/columns/layout.js';
import { DOCKER_LINES } from '../kernel/formats/layout.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import type { Heap } from '../scan/heap.js';
import { PathTree } from '../scan/path-tree.js';
import { ABSENT, ColumnFinder, UNKNOWN } from './column-finder.js';
import { type PathList, UNTYPED } from './planning/reads.js';

/** Thrown where a part of an index is not what was written. Whoever catches it reads the log instead. */
export class DamagedIndex extends Error {}

const DOCKER_KEYS = ['log', 'stream', 'attrs', 'time'];

export const DAMAGE_NOTE = 'its index is damaged, so it was scanned; mql --index rebuilds it';

/** What a block's directory says of a path that some of its events have. */
export interface ColumnEntry {
  readonly flags: number;
  /** How many events have a value that is not null. */
  readonly values: number;
  readonly least: number;
  readonly greatest: number;
  /** It is undefined if the column was too large to store. */
  readonly extent: Extent | undefined;
}

export class BlockReader {
  current!: Pick<BlockToRead, 'block' | 'descriptor' | 'hasTimes'>;
  private readonly directory: ByteBuffer;
  private readonly page: ByteBuffer;
  private readonly tree: PathTree;
  private readonly offsets: number[] = [];
  private finder: ColumnFinder | undefined;
  private isDirectoryRead = false;
  private entries: (ColumnEntry | 'absent' | 'unknown')[] = [];

  /** `paths` must be complete by the first `entryOf`. */
  constructor(
    readonly heap: Heap,
    private readonly paths: PathList,
  ) {
    this.directory = new ByteBuffer(heap);
    this.page = new ByteBuffer(heap);
    this.tree = new PathTree(heap);
  }

  moveTo(current: BlockReader['current']): void {
    this.current = current;
    this.isDirectoryRead = false;
    this.entries = [];
  }

  entryOf(path: number): ColumnEntry | 'absent' | 'unknown' {
    this.entries[path] ??= this.lookUp(path);
    return this.entries[path];
  }

  /** Whether the events can be given the values of all these paths, if only because they have none. */
  canFill(paths: readonly number[]): boolean {
    return paths.every((path) => {
      const entry = this.entryOf(path);
      return entry === 'absent' || (entry !== 'unknown' && entry.extent !== undefined);
    });
  }

  /** A query sees the keys of a Docker record behind the event that it wraps, but a block holds only the event. */
  mayBeInWrapper(path: number): boolean {
    return (this.current.block.formatsMet & DOCKER_LINES) !== 0 && DOCKER_KEYS.includes(this.paths.keys[path][0]);
  }

  private lookUp(path: number): ColumnEntry | 'absent' | 'unknown' {
    const { directory, offsets } = this;
    if (this.mayBeInWrapper(path)) return 'unknown';
    if (!this.finder) {
      for (const keys of this.paths.keys) offsets.push(this.tree.offsetOf(keys));
      this.finder = new ColumnFinder(this.tree);
    }
    if (!this.isDirectoryRead) {
      this.read(this.current.block.directory, directory);
      this.finder.search(directory.start, directory.end);
      this.isDirectoryRead = true;
    }
    const at =
      path <= UNTYPED ? directory.start + (PREFIX_ENTRY + path) * ENTRY_KEY : this.finder.entryAt(offsets[path]);
    if (at === ABSENT) return 'absent';
    if (at === UNKNOWN) return 'unknown';
    const { view } = this.heap;
    const flags = view.getInt32(at + ENTRY_FLAGS, true);
    const length = view.getInt32(at + ENTRY_LENGTH, true);
    if (flags === 0) return 'absent';
    return {
      flags,
      values: view.getInt32(at + ENTRY_VALUES, true),
      least: view.getFloat64(at + ENTRY_LEAST, true),
      greatest: view.getFloat64(at + ENTRY_GREATEST, true),
      extent:
        length > 0
          ? [view.getInt32(at + ENTRY_OFFSET, true), length, view.getInt32(at + ENTRY_CHECKSUM, true)]
          : undefined,
    };
  }

  /** Replaces what the buffer holds. */
  read(extent: Extent, into: ByteBuffer): void {
    readChecked(this.current.descriptor, this.current.block.offset, extent, into);
  }

  /** `gram` is the address of an n-gram from the kernel's `copyGrams`. */
  mayHoldGram(gram: number): boolean {
    const { kernel } = this.heap;
    const { block, descriptor } = this.current;
    const pages = block.filter[1];
    readInto(
      descriptor,
      block.offset + block.filter[0] + kernel.pageOfGram(gram, pages) * PAGE_BYTES,
      PAGE_BYTES,
      this.page,
    );
    const verdict = kernel.pageHoldsGram(this.page.start, gram, pages);
    if (verdict < 0) throw new DamagedIndex();
    return verdict > 0;
  }
}

function readInto(descriptor: number, position: number, length: number, into: ByteBuffer): void {
  into.truncate(0);
  const start = into.reserve(length);
  try {
    into.end = start + readSync(descriptor, into.heap.bytes, start, length, position);
  } catch {
    // The length tells below that the read failed.
  }
  if (into.length !== length) throw new DamagedIndex();
}

export function readChecked(descriptor: number, blockOffset: number, extent: Extent, into: ByteBuffer): void {
  readInto(descriptor, blockOffset + extent[0], extent[1], into);
  if (into.heap.kernel.checksum(into.start, extent[1], 0) !== extent[2]) throw new DamagedIndex();
}
