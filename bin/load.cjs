// Loads a bundle with saved byte code, which spares compiling it at every start. The build saves it for the Node that
// builds; on any other Node, runs save it for their user.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');
const byteCode = require('./byte-code.cjs');

const BUILT_BYTE_CODE = join(__dirname, '../dist/byte-code');

// A run compiles only the functions that it calls. So the first few runs each add theirs, and then one an hour.
const EARLY_SAVES = 3;
const RESAVE_MS = 3_600_000;

/** The file is `module.exports=(function ...)//STAMP`. */
function readBundle(path) {
  const filename = join(__dirname, '../dist', path);
  const text = readFileSync(filename, 'latin1');
  const source = text.slice(text.indexOf('('));
  return { filename, source, stamp: source.slice(source.lastIndexOf('/') + 1).trim() };
}

function evaluate(script, filename, load = requireForBundle) {
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, load, filename, dirname(filename));
  return bundle.exports;
}

const packages = new Map();

function requireForBundle(name) {
  if (name.startsWith('node:')) return require(name);
  if (!packages.has(name)) {
    const { filename, source } = readBundle(`packages/${name}.cjs`);
    packages.set(name, evaluate(new Script(source, { filename }), filename, require));
  }
  return packages.get(name);
}

function compileBundle(name) {
  const { filename, source, stamp } = readBundle(`bundles/${name}.cjs`);
  const savedName = byteCode.fileNameFor(name, stamp);
  const built = byteCode.read(BUILT_BYTE_CODE, savedName);
  const saved = built ?? byteCode.readForUser(savedName);
  const script = new Script(source, { filename, cachedData: saved?.data });
  // V8 rejects what was saved under other flags.
  return { filename, script, savedName, isBuilt: Boolean(built), used: script.cachedDataRejected ? undefined : saved };
}

/** Gives the bundle's exports, and `save` if its byte code should be saved once it has done some work. */
function loadBundle(name) {
  const { filename, script, savedName, isBuilt, used } = compileBundle(name);
  const fullest = () => {
    const data = script.createCachedData();
    // In a long run, V8 discards the byte code of functions that have not been called lately.
    return {
      data: used && used.data.length > data.length ? used.data : data,
      saves: Math.min((used?.saves ?? 0) + 1, EARLY_SAVES),
    };
  };
  const isFresh = isBuilt || (used?.saves === EARLY_SAVES && Date.now() - used.savedAt < RESAVE_MS);
  const save = isFresh ? undefined : () => byteCode.saveForUser(savedName, fullest);
  return { exports: evaluate(script, filename), save };
}

module.exports = { BUILT_BYTE_CODE, compileBundle, evaluate, loadBundle };
