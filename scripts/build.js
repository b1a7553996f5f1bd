// Builds the grammar and the kernel from source, then bundles the command, the worker and the library into dist/.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { writeBundles } from './bundles.js';
import { buildDeclarations } from './declarations.js';
import { buildGrammar } from './grammar.js';
import { buildKernel } from './kernel.js';
import { writeNotices } from './notices.js';

const ENTRY_POINTS = { cli: 'src/cli/main.ts', worker: 'src/runtime/worker.ts', library: 'src/index.ts' };

function writeLibraryEntries() {
  const require = createRequire(import.meta.url);
  const library = { exports: {} };
  require('../dist/bundles/library.cjs')(library, require);
  const names = Object.keys(library.exports).join(', ');
  writeFileSync(
    'dist/index.cjs',
    "module.exports = require('../bin/library.cjs')(process.getBuiltinModule ?? require);\n",
  );
  writeFileSync(
    'dist/index.js',
    `import { createRequire } from 'node:module';
import open from '../bin/library.cjs';
export const { ${names} } = open(createRequire(process.execPath));
`,
  );
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildGrammar(), buildKernel()]);
writeNotices(await writeBundles(ENTRY_POINTS));
execFileSync(process.execPath, ['scripts/warm-up.cjs'], {
  input: readFileSync('fixtures/access.ndjson'),
  stdio: ['pipe', 'ignore', 'inherit'],
  env: { ...process.env, NODE_DISABLE_COMPILE_CACHE: '1' },
});
writeLibraryEntries();
buildDeclarations();
