// Loads the bundled command with the byte code that the build saved, which spares compiling it at every start.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const BUNDLE = join(__dirname, '../dist/cli.cjs');
const CODE_CACHE = join(__dirname, '../dist/cli.cache');

function loadCommand() {
  // V8 ignores a cache that another version made.
  const script = new Script(readFileSync(BUNDLE, 'latin1'), { filename: BUNDLE, cachedData: readFileSync(CODE_CACHE) });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, require, BUNDLE);
  return { exports: bundle.exports, script };
}

module.exports = { loadCommand, CODE_CACHE };
