// Builds the grammar and the kernel from source, then bundles the command, the worker and the library into dist/.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildGrammar, leanOhm } from './grammar.js';
import { buildKernel } from './kernel.js';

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
};
const commonJs = {
  ...common,
  format: 'cjs',
  define: { 'import.meta.url': '__filename', MQL_VERSION: JSON.stringify(version) },
};

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildGrammar(), buildKernel()]);
await Promise.all([
  build({
    ...commonJs,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    minifyWhitespace: true,
    banner: { js: '(function (module, require, __filename) {"use strict";' },
    footer: { js: '})' },
  }),
  build({ ...commonJs, entryPoints: ['src/engine/worker.ts'], outfile: 'dist/worker.cjs' }),
  build({ ...common, format: 'esm', entryPoints: ['src/index.ts'], outfile: 'dist/index.js' }),
]);
execFileSync(process.execPath, ['scripts/warm-up.cjs'], {
  input: readFileSync('fixtures/access.ndjson'),
  stdio: ['pipe', 'ignore', 'inherit'],
});
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'scripts/tsconfig.types.json'], {
  stdio: 'inherit',
});
