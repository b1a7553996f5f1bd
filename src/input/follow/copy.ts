// Finds the copy that rotation made of a log before it truncated it.

import { openSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { bytesAt } from '../files/operands.js';
import { possibleOrigins } from '../files/rotation.js';

/** Opens the newest generation beside a log that was made after `since` and has `mark` just before `position`. */
export function openCopy(path: string, since: number, mark: Buffer, position: number): number | undefined {
  try {
    const [newest] = readdirSync(dirname(path))
      .filter((name) => possibleOrigins(name).includes(basename(path)))
      .map((name) => join(dirname(path), name))
      .map((copy) => ({ copy, stats: statSync(copy) }))
      .filter(
        ({ copy, stats }) =>
          stats.isFile() &&
          stats.ctimeMs >= since &&
          mark.equals(bytesAt(copy, position - mark.length).subarray(0, mark.length)),
      )
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    return newest && mark.length > 0 ? openSync(newest.copy, 'r') : undefined;
  } catch {
    return undefined;
  }
}
