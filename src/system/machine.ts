// What the machine, or the container that this process runs in, allows it to use.

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lazyModule } from '../core/lazy.js';

const os = lazyModule<typeof import('node:os')>('node:os');

function textOf(...path: string[]): string {
  try {
    return readFileSync(join(...path), 'latin1');
  } catch {
    return '';
  }
}

/**
 * The folders of this process's control group and of those above it, whose limits all apply. A container sees its own
 * group at the top of the mount, whatever path the process is said to have.
 */
function groupFolders(root: string, controller: string): string[] {
  return textOf(root, 'proc/self/cgroup')
    .split('\n')
    .flatMap((line) => {
      const [, controllers, path] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
      // Version 2 has one hierarchy, which names no controllers.
      if (path === undefined || (controllers !== '' && !controllers.split(',').includes(controller))) return [];
      const groups = [join(path)];
      while (groups[0] !== '/') groups.unshift(dirname(groups[0]));
      return groups.map((group) => join(root, 'sys/fs/cgroup', controllers && controller, group));
    });
}

/** No limit is written as `max`, as -1, or by having no file. */
function least(limits: readonly number[]): number {
  return Math.min(...limits.filter((limit) => limit > 0));
}

/** In cores, or Infinity. `root` is where /proc and /sys are. */
export function cpuQuota(root = '/'): number {
  const quotaOf = (folder: string) => {
    const text =
      textOf(folder, 'cpu.max') || `${textOf(folder, 'cpu.cfs_quota_us')} ${textOf(folder, 'cpu.cfs_period_us')}`;
    const [quota, period] = text.split(' ').map(Number);
    return quota / period;
  };
  return least(groupFolders(root, 'cpu').map(quotaOf));
}

/** In bytes, or Infinity. `root` is where /proc and /sys are. */
export function memoryLimit(root = '/'): number {
  const limitsOf = (folder: string) =>
    ['memory.max', 'memory.high', 'memory.limit_in_bytes'].map((file) => Number(textOf(folder, file)));
  return least(groupFolders(root, 'memory').flatMap(limitsOf));
}

let cores: number | undefined;
let memory: number | undefined;

/** How many threads can be kept busy. A part of a core counts as one. */
export function availableCores(): number {
  cores ??= Math.min(os().availableParallelism(), Math.ceil(cpuQuota()));
  return cores;
}

/** In bytes, counting what is in use. */
export function availableMemory(): number {
  memory ??= Math.min(os().totalmem(), memoryLimit());
  return memory;
}
