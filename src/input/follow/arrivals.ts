// Notices the files that appear under a followed directory or glob.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Found, filesUnder, identityOf, reasonToSkip } from '../files/operands.js';
import { currentName, isDated, possibleOrigins, withoutCompression } from '../files/rotation.js';

const POLL_MS = 200;
/** Compressed data is read only once, so its writer is given this long to add more. */
const SETTLE_MS = 1000;

/** Whether a file is an earlier generation of a log that is there too, so that it will not grow. */
export function isRotated(path: string, modifiedAt: ReadonlyMap<string, number>): boolean {
  const current = currentName(path);
  const [own, its] = [modifiedAt.get(path) ?? 0, modifiedAt.get(current)];
  return current !== path && its !== undefined && !(isDated(path) && own > its);
}

/** What all the watched operands of a run know. Rotation renames, copies and compresses, but makes no new events. */
export class Arrivals {
  /** The names that are being followed. */
  readonly followed = new Set<string>();
  /** For each operand, the files that it had when it was last looked at. */
  private readonly known = new Map<string, Set<string>>();

  constructor(
    /** The names of the files that the run started with, of those that came since, and those they were given later. */
    private readonly read: Set<string>,
  ) {}

  /** Gives each new file, or why it is skipped. */
  async *under(operand: string, closed: AbortSignal): AsyncGenerator<{ path: string; reason?: string }> {
    for (let isFirst = true; !closed.aborted; isFirst = false) {
      const started = Date.now();
      const seen = new Set([...this.known.values()].flatMap((identities) => [...identities]));
      const files = filesUnder(operand).filter(
        (file) => file.stats?.isFile() && (this.read.has(file.path) || seen.has(idOf(file)) || isReady(file)),
      );
      for (const file of files) if (seen.has(idOf(file)) && !this.followed.has(file.path)) this.read.add(file.path);
      const fresh = files.filter((file) => !seen.has(idOf(file)));
      this.known.set(operand, new Set(files.map(idOf)));
      for (const file of fresh) if (isFirst ? this.read.has(file.path) : this.isCopy(file.path)) seen.add(idOf(file));
      for (const file of fresh) {
        if (seen.has(idOf(file)) || this.isCopy(file.path)) continue;
        seen.add(idOf(file));
        const reason = reasonToSkip(file);
        if (!reason) this.read.add(file.path);
        if (!reason || !isFirst) yield { path: file.path, reason };
      }
      await sleep(Math.max(POLL_MS, 20 * (Date.now() - started)), undefined, { ref: false });
    }
  }

  private isCopy(name: string): boolean {
    // Kubernetes compresses into a file with this ending.
    const path = name.replace(/\.tmp$/, '');
    const plain = withoutCompression(path);
    if (this.followed.has(path) || (plain !== path && this.read.has(plain))) return true;
    const current = currentName(path);
    // Where a dated file is being written, the next date is its successor.
    if (isDated(path) && [...this.followed].some((other) => isDated(other) && currentName(other) === current))
      return false;
    // A plain `app-1.log` may be another worker's log, and to miss that is worse than to read a copy.
    const origins = plain === path ? [current] : possibleOrigins(path);
    return origins.some((origin) => this.followed.has(origin));
  }
}

/** An empty file does not show yet whether it is a log. */
function isReady({ path, stats }: Found): boolean {
  if (!stats?.size) return false;
  return withoutCompression(path) === path || Math.abs(Date.now() - Number(stats.mtimeMs)) >= SETTLE_MS;
}

// A new file often gets the inode of one that was just deleted.
const idOf = ({ stats }: Found) => (stats ? `${identityOf(stats)} ${stats.birthtimeNs}` : '');
