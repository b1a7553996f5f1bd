// A manifest is named DEVICE-INODE. A file that a build writes is named DEVICE-INODE.HOST-PROCESS-RANDOM, so that the
// files of a build that was killed can be told from those of one that is still running.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { lazyModule } from '../../core/lazy.js';
import { hasCode } from '../../system/system-error.js';

const os = lazyModule<typeof import('node:os')>('node:os');

const FILE_NAME = /^(-?\d+--?\d+)(?:\.(\w*)-(\d+)-\w+)?$/;
/** A process on another machine cannot be asked, and a process id is reused. So no build is taken to pause this long. */
const LONGEST_PAUSE_MS = 24 * 3_600_000;

const hostName = () => os().hostname().replace(/\W/g, '_').slice(0, 64);

export const uniqueName = (entry: string) =>
  `${entry}.${hostName()}-${process.pid}-${Math.random().toString(36).slice(2)}`;

/** The name of the entry that a file belongs to. Undefined for a file that mql did not write. */
export const entryOf = (name: string) => FILE_NAME.exec(name)?.[1];

function isRunning(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

export function mayBeInUse(folder: string, name: string): boolean {
  const [, , host, processId] = FILE_NAME.exec(name) ?? [];
  if (host === undefined || (host === hostName() && !isRunning(Number(processId)))) return false;
  const stats = statSync(join(folder, name), { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs < LONGEST_PAUSE_MS;
}
