import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratchPath } from '../support/run.js';

/** A program that has not ended by itself after this long never will. */
const STUCK_MS = 100_000;

/** Runs a module that imports the built library, in a folder of its own. */
export function runProgram(source, nodeFlags = []) {
  const cwd = scratchPath();
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(cwd, 'node_modules/mql-cli'));
  symlinkSync(join(ROOT, 'node_modules/ndjson'), join(cwd, 'node_modules/ndjson'));
  writeFileSync(join(cwd, 'program.mjs'), source);
  const options = { cwd, timeout: STUCK_MS, env: { ...process.env, FORCE_COLOR: undefined } };
  return new Promise((resolve) => {
    execFile(process.execPath, [...nodeFlags, 'program.mjs'], options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
