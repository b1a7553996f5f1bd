import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { availableCores, availableMemory, cpuQuota, memoryLimit } from '../../src/system/machine.js';
import { scratchPath } from '../support/run.js';

const GIB = 2 ** 30;

function machine(groups, files) {
  const root = scratchPath();
  const limits = Object.entries(files).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  for (const [name, text] of [['proc/self/cgroup', groups], ...limits]) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), `${text}\n`);
  }
  return root;
}

const VERSION_1 = '7:cpuset:/other\n5:memory:/docker/c1\n4:cpu,cpuacct:/docker/c1\n1:name=systemd:/docker/c1\n0::/';

describe('the limits of a control group', () => {
  it.each([
    ['a version 2 container', '0::/', { 'cpu.max': '150000 100000', 'memory.max': GIB }, 1.5, GIB],
    ['version 2 without limits', '0::/', { 'cpu.max': 'max 100000', 'memory.max': 'max' }, Infinity, Infinity],
    ['a throttled version 2 group', '0::/', { 'memory.max': 2 * GIB, 'memory.high': GIB }, Infinity, GIB],
    [
      'nested version 2 groups, of which the tightest counts',
      '0::/pods/a:b',
      {
        'pods/cpu.max': '200000 100000',
        'pods/a:b/cpu.max': '200000 50000',
        'pods/other/cpu.max': '1000 100000',
        'pods/memory.max': 4 * GIB,
        'pods/a:b/memory.max': 3 * GIB,
      },
      2,
      3 * GIB,
    ],
    [
      'a version 1 container, which sees its group at the top',
      VERSION_1,
      { 'cpu/cpu.cfs_quota_us': 50000, 'cpu/cpu.cfs_period_us': 100000, 'memory/memory.limit_in_bytes': GIB },
      0.5,
      GIB,
    ],
    [
      'a version 1 host',
      VERSION_1,
      {
        'cpu/cpu.cfs_quota_us': -1,
        'cpu/cpu.cfs_period_us': 100000,
        'cpu/docker/c1/cpu.cfs_quota_us': 300000,
        'cpu/docker/c1/cpu.cfs_period_us': 100000,
        'cpu/other/cpu.cfs_quota_us': 1000,
        'cpu/other/cpu.cfs_period_us': 100000,
        'memory/memory.limit_in_bytes': '9223372036854771712',
        'memory/docker/c1/memory.limit_in_bytes': 2 * GIB,
      },
      3,
      2 * GIB,
    ],
    ['files that make no sense', '0::/../..\nnonsense', { 'cpu.max': 'x', 'memory.max': '' }, Infinity, Infinity],
  ])('are read for %s', (_, groups, files, cores, bytes) => {
    const root = machine(groups, files);
    expect([cpuQuota(root), memoryLimit(root)]).toEqual([cores, bytes]);
  });

  it('are absent on a system that has no control groups', () => {
    expect([cpuQuota(scratchPath()), memoryLimit(scratchPath())]).toEqual([Infinity, Infinity]);
  });

  it('leave this process a whole number of cores and some memory, within what the machine has', () => {
    expect(Array.from({ length: availableParallelism() }, (_, i) => i + 1)).toContain(availableCores());
    expect(availableMemory()).toBeGreaterThan(2 ** 24);
    expect(availableMemory()).toBeLessThanOrEqual(totalmem());
  });
});
