import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SYNTAX = fileURLToPath(new URL('../src/syntax/', import.meta.url));

/** Writes the grammar's pre-built recipe and its types beside it. */
export async function buildGrammar() {
  const cli = createRequire(import.meta.url).resolve('@ohm-js/cli');
  const args = [cli, 'generateBundles', '--esm', '--withTypes', 'mql.ohm'];
  await promisify(execFile)(process.execPath, args, { cwd: SYNTAX });
}

const LEAN_ENTRY = `
  export { makeRecipe } from './src/main-kernel.js';
  import { Grammar } from './src/Grammar.js';
  import { Semantics } from './src/Semantics.js';
  Semantics.BuiltInSemantics = Semantics.createSemantics(Grammar.BuiltInRules, null);`;

// The grammar names no Unicode class, but Ohm's built-in rules need these three to exist.
const NO_UNICODE = `
  export const UnicodeCategories = { Ll: null, Lu: null, Ltmo: null };
  export const UnicodeBinaryProperties = {};`;

/**
 * An esbuild plugin that leaves out what Ohm does at load and a pre-built grammar does not need: its own grammar,
 * its Unicode tables, the checks that `buildGrammar` has already run, and each rule's place in the source.
 */
export const leanOhm = {
  name: 'lean-ohm',
  setup(build) {
    build.onLoad({ filter: /ohm-js.index\.mjs$/ }, () => ({ contents: LEAN_ENTRY }));
    build.onLoad({ filter: /ohm-js.src.unicode\.js$/ }, () => ({ contents: NO_UNICODE }));
    build.onLoad({ filter: /ohm-js.src.pexprs-assert\w+\.js$/ }, ({ path }) => {
      const [check] = path.match(/assert\w+(?=\.js$)/);
      return { contents: `import { PExpr } from './pexprs-main.js'; PExpr.prototype.${check} = () => {};` };
    });
    build.onLoad({ filter: /(\.ohm-bundle|ohm-js.dist.built-in-rules)\.js$/ }, async ({ path }) => {
      const recipe = await readFile(path, 'utf8');
      return { contents: recipe.replace(/\{"sourceInterval":\[\d+,\d+\]\}|\{"source":"(?:[^"\\]|\\.)*"\}/g, 'null') };
    });
  },
};
