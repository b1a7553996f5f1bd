// This runs before each test file. Files share a process and its modules, so each must leave them as it found them.
import { afterAll, vi } from 'vitest';
import { IS_FULL } from './effort.js';
import { removeScratchFiles, scratchPath } from './scratch.js';

// Node parses these certificates every time it starts, and only the installs of a full run use the network.
if (!IS_FULL) delete process.env.NODE_EXTRA_CA_CERTS;

// No test may use or change the user's own index.
process.env.XDG_CACHE_HOME = scratchPath('caches');

afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  removeScratchFiles();
});
