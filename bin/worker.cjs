/** A worker is stopped without notice, so it saves once it has had time to run a few tasks. */
const SAVE_AFTER_MS = 30;

const { save } = require('./load.cjs').loadBundle('worker');
if (save) setTimeout(save, SAVE_AFTER_MS).unref();
