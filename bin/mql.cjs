#!/usr/bin/env node
const { loadBundle } = require('./load.cjs');

const { main, statusOf } = loadBundle('cli').exports;
const exit = (status) => process.exit(status);
process.on('uncaughtException', (error) => statusOf(error).then(exit));
main(process.argv.slice(2)).then(exit);
