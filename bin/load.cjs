// Loads a bundle with the byte code that the build saved, which spares compiling it at every start.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const cachePath = (name) => join(__dirname, `../dist/${name}.cache`);

function compileBundle(name, cachedData) {
  const filename = join(__dirname, `../dist/${name}.cjs`);
  return { filename, script: new Script(readFileSync(filename, 'latin1'), { filename, cachedData }) };
}

function loadBundle(name) {
  // V8 ignores a cache that another version made.
  const { filename, script } = compileBundle(name, readFileSync(cachePath(name)));
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, require, filename);
  return { exports: bundle.exports, script };
}

module.exports = { cachePath, compileBundle, loadBundle };
