// For `node -r`: prints at exit how many workers were started. It leaves out the watchdog of Ctrl-C, the one thread that
// starts from a text and not a file, because that appears only when a run happens to be slow.
const { writeSync } = require('node:fs');
const threads = require('node:worker_threads');

let workers = 0;
threads.Worker = new Proxy(threads.Worker, {
  construct(Worker, [source, options]) {
    if (!options?.eval) workers++;
    return new Worker(source, options);
  },
});
process.on('exit', () => writeSync(1, `workers: ${workers}`));
