import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ALL = 'dist/all-types';
const PUBLIC = 'dist/types';

/** Writes the declarations that `index.d.ts` leads to, and no others. */
export function buildDeclarations() {
  const args = ['node_modules/typescript/bin/tsc', '-p', 'scripts/tsconfig.types.json', '--outDir', ALL];
  execFileSync(process.execPath, args, { stdio: 'inherit' });
  const reached = new Set(['index.d.ts']);
  for (const file of reached) {
    const text = readFileSync(join(ALL, file), 'utf8');
    for (const [, module] of text.matchAll(/['"](\.[^'"]*)\.js['"]/g))
      reached.add(join(dirname(file), `${module}.d.ts`));
    mkdirSync(dirname(join(PUBLIC, file)), { recursive: true });
    writeFileSync(join(PUBLIC, file), text);
  }
  rmSync(ALL, { recursive: true });
  // CommonJS declarations serve both `import` and `require`.
  writeFileSync(join(PUBLIC, 'package.json'), '{ "type": "commonjs" }\n');
}
