// A worker takes as long to start as the command does, so for a large file it starts before the command loads.
const { existsSync, statSync } = require('node:fs');
const { isAbsolute, join } = require('node:path');

const LARGE_BYTES = 24 * 2 ** 20;

/** The file's stats, if it is large. */
function largeFileAt(path) {
  try {
    return statSync(path).size >= LARGE_BYTES ? statSync(path, { bigint: true }) : undefined;
  } catch {
    return undefined;
  }
}

/** The place and the name are those of src/log-index/store. An index makes most questions too small for a worker. */
function hasIndex({ dev, ino }) {
  const { XDG_CACHE_HOME = '', HOME = '', LOCALAPPDATA = '' } = process.env;
  const usual = { win32: LOCALAPPDATA, darwin: join(HOME, 'Library/Caches') }[process.platform] ?? join(HOME, '.cache');
  const caches = [XDG_CACHE_HOME, usual].find(isAbsolute);
  return caches !== undefined && existsSync(join(caches, 'mql', 'index', `${dev}-${ino}`));
}

/** Only a guess from the last two arguments. A run starts its own workers, and leaves this one idle if it needs none. */
module.exports = (argv) => {
  const file = largeFileAt(argv.at(-1)) ?? largeFileAt(argv.at(-2));
  if (!file || argv.some((argument) => argument.startsWith('--threads') || argument === '--drop-index'))
    return undefined;
  if (!argv.includes('--no-index') && !argv.includes('--index') && hasIndex(file)) return undefined;
  if (require('node:os').availableParallelism() === 1) return undefined;
  const { Worker } = require('node:worker_threads');
  return new Worker(`${__dirname}/worker.cjs`, { execArgv: [], stdout: true, stderr: true });
};
