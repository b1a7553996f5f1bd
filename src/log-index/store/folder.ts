// The folder of the index. It holds the data of logs, so it is for its owner only.

import { chmodSync, existsSync, mkdirSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { RunError } from '../../core/errors.js';
import { causeText, hasCode } from '../../system/system-error.js';
import { userPath } from '../../system/user-folders.js';

const OWNER_ONLY = 0o700;
const OPEN_TO_OTHERS = 0o077;
const ELSEWHERE = 'XDG_CACHE_HOME names another folder';

/** Empty if the user has no home. `bin/early-worker.cjs` looks in the same place. */
export const defaultFolder = () => userPath('cache', 'index') ?? '';

/** Windows has no user ids, and keeps the folders of a profile private itself. */
export const isOwn = ({ uid }: Stats) => !process.geteuid || uid === process.geteuid();

export const isPrivate = (stats: Stats) => !process.geteuid || (isOwn(stats) && (stats.mode & OPEN_TO_OTHERS) === 0);

/** Undefined unless the folder exists and is the user's own. */
export function ownFolderStats(folder: string): Stats | undefined {
  try {
    const stats = statSync(folder, { throwIfNoEntry: false });
    return stats?.isDirectory() && isOwn(stats) ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** Whether queries may read from the folder: it exists, and is the user's own and private. It costs one `stat`. */
export function isUsable(folder: string): boolean {
  const stats = ownFolderStats(folder);
  return stats !== undefined && isPrivate(stats);
}

/** The folders in which a query looks for an index, in order. */
export function usableFolders(where: { readonly folder?: string; readonly temporaryFolder?: string }): string[] {
  const { folder = defaultFolder(), temporaryFolder } = where;
  return (temporaryFolder ? [temporaryFolder, folder] : [folder]).filter(isUsable);
}

/** Runs an action that changes the folder, and turns a system error into one for the user. */
export function changing<T>(folder: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof RunError) throw error;
    const isFull = hasCode(error, 'ENOSPC') || hasCode(error, 'EDQUOT');
    throw new RunError(
      `cannot write the index in ${folder}: ${causeText(error)}`,
      isFull ? `mql --drop-index frees what is stored, and ${ELSEWHERE}` : ELSEWHERE,
    );
  }
}

export function makePrivateFolder(folder: string): void {
  if (folder === '')
    throw new RunError('there is no home folder to keep the index in', 'set XDG_CACHE_HOME to a folder');
  const refusal = (cause: string, hint: string) => new RunError(`cannot write the index in ${folder}: ${cause}`, hint);
  const missing: string[] = [];
  let nearest = folder;
  for (; !existsSync(nearest) && nearest !== dirname(nearest); nearest = dirname(nearest)) missing.unshift(nearest);
  const stats = statSync(nearest);
  // `sudo` may leave another user's home in HOME. A folder of root's, such as /tmp, is no one's home but root's.
  if (!isOwn(stats) && (stats.uid !== 0 || nearest === folder))
    throw refusal(`${nearest} belongs to another user`, ELSEWHERE);
  if (!stats.isDirectory()) throw refusal(`${nearest} is not a folder`, ELSEWHERE);
  for (const path of missing) {
    // With `recursive`, it is no error that another build has just made it. The umask may have taken rights away.
    if (mkdirSync(path, { mode: OWNER_ONLY, recursive: true })) chmodSync(path, OWNER_ONLY);
  }
  if (!isPrivate(statSync(folder))) throw refusal('other users can open that folder', 'make it private with chmod 700');
}
