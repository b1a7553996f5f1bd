// Files are listed first and opened later. This module finds a file again if it was rotated in between.

import { closeSync, fstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { RunError } from '../../core/errors.js';
import {
  type Fingerprint,
  type FoundFile,
  fingerprintOf,
  holds,
  identityOf,
  isCompressed,
  openSame,
  statPath,
  unpackedFingerprint,
} from './identity.js';
import { filesNear } from './listing.js';

/** A regular file as it was when it was listed. */
export interface Listed {
  readonly identity: string;
  readonly fingerprint: Fingerprint;
  /** When it had last changed, by the file system's clock. */
  readonly changedAt: bigint;
  /** When it was last written, in epoch milliseconds. */
  readonly writtenAt: number;
}

/** Lists the first `size` bytes of an open file. `head` is its start, if that has been read already. */
export function listingOf(
  descriptor: number,
  size: number,
  stats = fstatSync(descriptor, { bigint: true }),
  head?: Buffer,
): Listed {
  const fingerprint = fingerprintOf(descriptor, size, head);
  return { identity: identityOf(stats), fingerprint, changedAt: stats.ctimeNs, writtenAt: Number(stats.mtimeMs) };
}

export const GONE = 'was removed or truncated before it was read to its end, and no copy of it was found';

/** A search may miss a file that is renamed meanwhile. */
const SEARCHES = 2;

export function isStillThere(path: string, { identity }: Listed): boolean {
  const { stats } = statPath(path);
  return stats !== undefined && identityOf(stats) === identity;
}

/** Opens the file that was listed at a path: there, under its new name, or in the copy that rotation made of it. */
export async function openListed(path: string, listed: Listed): Promise<number> {
  const { identity, fingerprint } = listed;
  const descriptor = openSame(path, identity);
  if (descriptor !== undefined) {
    if (holds(descriptor, fingerprint)) return descriptor;
    closeSync(descriptor);
  }
  const isSame = ({ stats }: FoundFile) => Number(stats && identityOf(stats) === identity);
  const changedAt = ({ stats }: FoundFile) => Number(stats?.ctimeNs);
  for (let search = 0; search < SEARCHES; search++) {
    const files = filesNear(dirname(path), () => true);
    for (const file of files.sort((a, b) => isSame(b) - isSame(a) || changedAt(b) - changedAt(a))) {
      const found = await openIfHolding(file, listed);
      if (found !== undefined) return found;
    }
  }
  throw new RunError(GONE);
}

async function openIfHolding({ path, stats }: FoundFile, listed: Listed): Promise<number | undefined> {
  // A copy cannot be older than the last change of its original.
  if (!stats || stats.ctimeNs < listed.changedAt) return undefined;
  let descriptor: number | undefined;
  try {
    descriptor = openSame(path, identityOf(stats));
    if (descriptor === undefined || holds(descriptor, listed.fingerprint)) return descriptor;
    const isPacked = isCompressed(fingerprintOf(descriptor, Number(stats.size)));
    if (isPacked && (await unpackedFingerprint(descriptor, [listed.fingerprint])).held.size > 0) return descriptor;
  } catch {
    // What cannot be read is no copy.
  }
  if (descriptor !== undefined) closeSync(descriptor);
  return undefined;
}
