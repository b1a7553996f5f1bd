// Opens the library for dist/index.js and dist/index.cjs. They share one copy, so that an error thrown by one is an
// instance of the other's class.

function loadInPlace() {
  const { exports, save } = require('./load.cjs').loadBundle('library');
  if (save) process.once('exit', save);
  return exports;
}

/** Uses only `require` calls that a bundler can follow. With no folder, the library starts no workers. */
function loadEmbedded(requireBuiltin) {
  const packages = require('../dist/packages.cjs');
  const loaded = new Map();
  const evaluate = (define) => {
    const bundle = { exports: {} };
    define(bundle, requireForBundle, process.execPath);
    return bundle.exports;
  };
  function requireForBundle(name) {
    if (!loaded.has(name)) loaded.set(name, name in packages ? evaluate(packages[name]()) : requireBuiltin(name));
    return loaded.get(name);
  }
  return evaluate(require('../dist/bundles/library.cjs'));
}

let library;

/** A bundler's ES module output has no `require` for Node's own modules, so each entry point brings one. */
module.exports = (requireBuiltin) => {
  // A bundler, or a test runner with a sandbox, gives each file a `module` of its own making.
  const isInPlace = module instanceof requireBuiltin('node:module') && !process.versions.bun;
  library ??= isInPlace ? loadInPlace() : loadEmbedded(requireBuiltin);
  return library;
};
