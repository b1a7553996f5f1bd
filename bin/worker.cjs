/** A worker is stopped without notice, so it saves once it has had its job and a task or two. */
const SAVE_AFTER_MESSAGES = 3;

const { save } = require('./load.cjs').loadBundle('worker');
let messages = 0;
if (save) require('node:worker_threads').parentPort.on('message', () => ++messages === SAVE_AFTER_MESSAGES && save());
