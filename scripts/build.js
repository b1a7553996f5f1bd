// Builds the grammar and the kernel from source, then bundles the command, the worker and the library into dist/.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { buildDeclarations } from './declarations.js';
import { buildGrammar, leanOhm } from './grammar.js';
import { buildKernel } from './kernel.js';
import { writeNotices } from './notices.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

// Commander loads child_process for sub-commands, which mql has none of, and that costs milliseconds.
const leanCommander = {
  name: 'lean-commander',
  setup(plugin) {
    plugin.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes('commander') ? { path: 'unused', namespace: 'empty' } : undefined,
    );
    plugin.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

const common = {
  bundle: true,
  // Bundling turns constants into variables, which V8 cannot fold; this writes their values in.
  minifySyntax: true,
  platform: 'node',
  target: 'node20',
  plugins: [leanOhm, leanCommander],
  logLevel: 'warning',
  metafile: true,
  format: 'cjs',
  define: { 'import.meta.url': '__filename', MQL_VERSION: JSON.stringify(version) },
};

/** In the form that bin/load.cjs runs. */
const loadable = {
  ...common,
  minifyWhitespace: true,
  banner: { js: '(function (module, require, __filename) {"use strict";' },
  footer: { js: '})' },
};

/** The loader reads Latin-1, which is quickest, and esbuild leaves other characters in regular expressions. */
function escapeToAscii(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}

/** `import` and `require` share one bundle, so that an error thrown by one is an instance of the other's class. */
function writeModuleEntry() {
  const names = Object.keys(createRequire(import.meta.url)('../dist/index.cjs')).join(', ');
  const library = "createRequire(import.meta.url)('./index.cjs')";
  writeFileSync(
    'dist/index.js',
    `import { createRequire } from 'node:module';\nexport const { ${names} } = ${library};\n`,
  );
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildGrammar(), buildKernel()]);
const bundles = await Promise.all([
  build({ ...loadable, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.cjs' }),
  build({ ...loadable, entryPoints: ['src/engine/worker.ts'], outfile: 'dist/worker.cjs' }),
  build({ ...common, entryPoints: ['src/index.ts'], outfile: 'dist/index.cjs' }),
]);
for (const bundle of ['dist/cli.cjs', 'dist/worker.cjs']) escapeToAscii(bundle);
execFileSync(process.execPath, ['scripts/warm-up.cjs'], {
  input: readFileSync('fixtures/access.ndjson'),
  stdio: ['pipe', 'ignore', 'inherit'],
});
writeModuleEntry();
writeNotices(bundles.map((bundle) => bundle.metafile));
buildDeclarations();
