// Usage: read.cjs FILE
// Only reads the file, on all cores, each thread into one buffer that stays in its cache.
const { fstatSync, openSync, readSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

const CHUNK = 256 * 1024;

function readChunks({ file, size, next }) {
  const buffer = Buffer.allocUnsafe(CHUNK);
  const claim = () => Atomics.add(next, 0, 1) * CHUNK;
  for (let position = claim(); position < size; position = claim()) readSync(file, buffer, 0, CHUNK, position);
}

if (isMainThread) {
  const file = openSync(process.argv[2], 'r');
  const job = { file, size: fstatSync(file).size, next: new Int32Array(new SharedArrayBuffer(4)) };
  for (let thread = 1; thread < availableParallelism(); thread++) new Worker(__filename, { workerData: job });
  readChunks(job);
} else {
  readChunks(workerData);
}
