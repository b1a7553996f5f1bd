import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';
import { parseRows, ROOT } from './run.js';

/** Data that is kept beside the project, not in it. */
export const sharedPath = (name) => join(ROOT, '../shared', name);

/** A suite over a file of shared cases. Without the file, it is one skipped test that says so. */
export function describeShared(title, name, define) {
  describe(title, () => {
    if (existsSync(sharedPath(name))) define(parseRows(readFileSync(sharedPath(name), 'utf8')));
    else it.skip(`needs ../shared/${name}, which is absent`);
  });
}
