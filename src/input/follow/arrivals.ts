// Notices the files that appear under a followed directory or glob.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Found, filesUnder, identityOf, reasonToSkip } from '../files/operands.js';
import { currentName, withoutCompression } from '../files/rotation.js';

const POLL_MS = 200;

/** Whether a file is an earlier generation of a log that is there too, so that it will not grow. */
export function isRotated(path: string, isThere: (path: string) => boolean): boolean {
  return currentName(path) !== path && isThere(currentName(path));
}

/** What all the watched operands of a run know. Rotation renames, copies and compresses, but makes no new events. */
export class Arrivals {
  /** The names that are being followed. */
  readonly followed = new Set<string>();
  /** For each operand, the files that it had when it was last looked at. */
  private readonly known = new Map<string, Set<string>>();

  constructor(
    /** The names of the files that the run started with, and of those that came since. */
    private readonly read: Set<string>,
  ) {}

  /** Gives each new file, or why it is skipped. */
  async *under(operand: string, closed: AbortSignal): AsyncGenerator<{ path: string; reason?: string }> {
    for (let isFirst = true; !closed.aborted; isFirst = false) {
      const started = Date.now();
      // An empty file does not show yet whether it is a log.
      const files = filesUnder(operand).filter(
        ({ stats, path }) => stats?.isFile() && (stats.size > 0 || this.read.has(path)),
      );
      const seen = new Set([...this.known.values()].flatMap((identities) => [...identities]));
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
    return (
      this.followed.has(path) ||
      isRotated(path, (name) => this.followed.has(name)) ||
      (plain !== path && this.read.has(plain))
    );
  }
}

const idOf = ({ stats }: Found) => (stats ? identityOf(stats) : '');
