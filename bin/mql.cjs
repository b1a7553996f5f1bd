#!/usr/bin/env node
// Bun lacks parts of Node that reading a pipe depends on, and would hang or lose rows.
if (process.versions.bun) {
  require('node:fs').writeSync(2, 'mql: the command does not run on Bun\n  run it with Node 20.15 or later\n');
  process.exit(2);
}

const argv = process.argv.slice(2);
const worker = require('./early-worker.cjs')(argv);
const { exports: command, save } = require('./load.cjs').loadBundle('cli');

function exit(status) {
  if (status === 0) save?.();
  process.exit(status);
}

// A run's threads and timers do not hold the process open.
setInterval(() => {}, 2 ** 30);
process.on('uncaughtException', (error) => command.statusOf(error).then(exit));
command.main(argv, worker).then(exit);
