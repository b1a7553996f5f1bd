// Builds a temporary index while the user thinks. The builder is a process of its own, so that it can be stopped at
// any moment for a question, and so that its failure is no more than a missing index.

import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { type InputSpec, pathOfDescriptor, STDIN } from '../../input/open.js';
import { buildIndex, unindexed } from '../../runtime/build-index.js';
import type { RunOptions } from '../../runtime/options.js';
import { availableMemory } from '../../system/machine.js';
import { systemPath } from '../../system/paths.js';
import { commandCall } from '../../system/workers.js';
import type { Arguments } from '../arguments.js';
import { silentOptionsOf } from './ask.js';
import { likelyTextBytes, type SizedInput, sized } from './sample.js';

/** Scanning less than this takes no time that the user would notice. */
const WORTHWHILE_BYTES = 32 * 2 ** 20;
const FIRST_CHECK_MS = 300;
/** How often the logs' sizes are looked at. The wait is that much longer for each such number of files. */
const CHECK_MS = 2000;
const FILES_A_CHECK = 200;
/** The descriptor after the three standard ones. */
const FIRST_SHARED = 3;
const LOWEST_PRIORITY = 19;
/** An index takes at most about this part of its logs' text. */
const INDEX_SHARE = 0.25;
/** The index may take this part of a disk's free space, or of the memory if the folder is kept there. */
const DISK_SHARE = 0.5;
const MEMORY_SHARE = 0.1;
/** What Linux calls tmpfs and ramfs. */
const IN_MEMORY = [0x01021994, 0x858458f6];

/**
 * Removes the folder when its standard input ends, which the system sees to however the prompt ends. Each line of that
 * input is the id of the present builder, or is empty. A builder that is stopped could not clean up after itself.
 */
const CLEANER = `trap '' HUP INT TERM
while read -r line; do builder=$line; done
if [ -n "$builder" ]; then kill -9 "$builder"; rm -rf -- "$1"; sleep 1; fi
rm -rf -- "$1"`;

interface Job {
  readonly paths: readonly string[];
  readonly options: RunOptions;
  readonly folder: string;
}

export class BackgroundIndex {
  /** Its `temporaryFolder` is set once there is one, so it may be kept. */
  readonly option: RunOptions['index'];
  private readonly folders: { temporaryFolder?: string } = {};
  private files: readonly SizedInput[] | undefined;
  /** The size of the logs when the last build began. */
  private builtBytes = 0;
  private cleaner: ChildProcess | undefined;
  private builder: ChildProcess | undefined;
  private timer: NodeJS.Timeout | undefined;
  private questions = 0;
  private isOver = false;

  private constructor(
    private readonly inputs: readonly InputSpec[],
    private readonly options: RunOptions,
  ) {
    this.option = options.index === false ? false : this.folders;
  }

  static start(inputs: readonly InputSpec[], args: Arguments): BackgroundIndex {
    const index = new BackgroundIndex([...inputs, ...args.sources.values()], silentOptionsOf(args));
    // Windows can neither stop a process nor run the cleaner.
    if (index.option && process.platform !== 'win32') index.checkIn(FIRST_CHECK_MS);
    return index;
  }

  async pausedDuring<T>(question: () => Promise<T>): Promise<T> {
    if (this.questions++ === 0) this.builder?.kill('SIGSTOP');
    try {
      return await question();
    } finally {
      if (--this.questions === 0) this.builder?.kill('SIGCONT');
    }
  }

  close(): void {
    const { temporaryFolder } = this.folders;
    this.isOver = true;
    clearTimeout(this.timer);
    this.builder?.kill('SIGKILL');
    this.builder = undefined;
    this.folders.temporaryFolder = undefined;
    try {
      if (temporaryFolder) rmSync(temporaryFolder, { recursive: true, force: true });
    } catch {
      // The dying builder may have made a file meanwhile. The cleaner tries again.
    }
    this.cleaner?.stdin?.end('\n');
    this.cleaner = undefined;
  }

  private checkIn(ms: number): void {
    const check = () =>
      this.buildIfGrown().then(
        () =>
          this.isOver || this.checkIn(this.files ? CHECK_MS * (1 + this.files.length / FILES_A_CHECK) : FIRST_CHECK_MS),
        () => this.close(),
      );
    this.timer = setTimeout(check, ms).unref();
  }

  private async buildIfGrown(): Promise<void> {
    if (this.builder || this.questions > 0) return;
    this.files ??= sized(this.inputs, this.options);
    let bytes = 0;
    for (const file of this.files) {
      const stats = await stat(systemPath(pathOf(file.spec))).catch(() => undefined);
      bytes += likelyTextBytes({ ...file, size: stats?.size ?? 0 });
    }
    if (this.isOver || this.questions > 0 || Math.abs(bytes - this.builtBytes) < WORTHWHILE_BYTES) return;
    const wanted = INDEX_SHARE * Math.max(0, bytes - this.builtBytes);
    const folder = this.folders.temporaryFolder ?? this.makeFolder(wanted);
    this.builtBytes = bytes;
    if (folder && hasRoom(folder, wanted))
      this.build(
        this.files.map(({ spec }) => spec),
        folder,
      );
  }

  /** A temporary folder that is kept in memory gives way to /var/tmp, which is meant for large files. */
  private makeFolder(bytes: number): string | undefined {
    const place = [tmpdir(), ...(process.env.TMPDIR ? [] : ['/var/tmp'])].find((place) => hasRoom(place, bytes));
    if (place === undefined) return undefined;
    const folder = mkdtempSync(join(place, 'mql-index-'));
    this.folders.temporaryFolder = folder;
    this.cleaner = this.spawned('/bin/sh', ['-c', CLEANER, 'mql', folder]).on('exit', () => this.close());
    return folder;
  }

  private build(specs: readonly InputSpec[], folder: string): void {
    // The copy of a pipe has no name, so the builder inherits its descriptor.
    const shared = specs.flatMap((spec) => (spec.kind === 'rows' ? spec.descriptor : []));
    const paths = specs.map((spec) =>
      spec.kind === 'rows' ? pathOfDescriptor(FIRST_SHARED + shared.indexOf(spec.descriptor)) : pathOf(spec),
    );
    const job: Job = { paths, options: this.options, folder };
    const builder = this.spawned(process.execPath, commandCall('buildInBackground'), shared);
    if (builder.pid === undefined) return;
    this.builder = builder;
    this.cleaner?.stdin?.write(`${builder.pid}\n`);
    setPriority(builder.pid, LOWEST_PRIORITY);
    builder.stdin?.end(serialize(job));
    builder.on('exit', (status) => {
      this.builder = undefined;
      this.cleaner?.stdin?.write('\n');
      // The disk may be full, and the questions need it more.
      if (status !== 0) this.close();
    });
  }

  /** The process is detached from the terminal, so that Ctrl-C does not reach it. */
  private spawned(program: string, args: readonly string[], shared: readonly number[] = []): ChildProcess {
    const child = spawn(program, args, { detached: true, stdio: ['pipe', 'ignore', 'ignore', ...shared] });
    child.on('error', () => this.close()).unref();
    child.stdin?.on('error', () => {});
    return child;
  }
}

const pathOf = (spec: InputSpec) =>
  spec.kind === 'rows' ? pathOfDescriptor(spec.descriptor) : spec.kind === 'file' ? spec.path : '';

function hasRoom(folder: string, bytes: number): boolean {
  try {
    const { type, bavail, bsize } = statfsSync(folder);
    return (
      bytes <= DISK_SHARE * bavail * bsize && (!IN_MEMORY.includes(type) || bytes <= MEMORY_SHARE * availableMemory())
    );
  } catch {
    return false;
  }
}

/** What the builder's process does. It leaves out the files that have a good index in the user's cache. */
export async function buildInBackground(): Promise<void> {
  const { paths, options, folder }: Job = deserialize(readFileSync(STDIN));
  const inputs = unindexed(
    paths.map((path) => ({ kind: 'file', path })),
    options,
  );
  await buildIndex(inputs, { ...options, index: { folder } });
}
