import { execFile } from 'node:child_process';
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
