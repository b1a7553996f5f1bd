// A worker takes as long to start as the command does, so for a large file it starts before the command loads.
const { statSync } = require('node:fs');

const LARGE_BYTES = 24 * 2 ** 20;

function isLarge(path) {
  try {
    return statSync(path).size >= LARGE_BYTES;
  } catch {
    return false;
  }
}

/** Only a guess from the last argument. A run starts its own workers, and leaves this one idle if it needs none. */
module.exports = (argv) => {
  if (!isLarge(argv.at(-1)) || argv.some((argument) => argument.startsWith('--threads'))) return undefined;
  if (require('node:os').availableParallelism() === 1) return undefined;
  const { Worker } = require('node:worker_threads');
  return new Worker(`${__dirname}/worker.cjs`, { execArgv: [], stdout: true, stderr: true });
};
