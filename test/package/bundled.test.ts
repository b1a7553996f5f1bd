import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { ROOT, scratchFile, scratchPath } from '../support/run.js';

const LINES = 130_000;
/** Large enough for a worker, where there can be one. */
const log = scratchFile(`{"n":1,"pad":"${'x'.repeat(200)}"}\n`.repeat(LINES), 'large.log');

// The pattern and the glob each need a package that is loaded on first use.
const BODY = `
  const query = "select format_time(t, 'EEEE QQQ') as day where s =~ /^(a|aa)+$/";
  Promise.all([
    mql.compile('n == 1').matches({ n: 1 }),
    mql.queryFiles('select sum(n) as n', ${JSON.stringify(log.replace(/log$/, '*'))}, { threads: 2 }).toArray(),
    mql.queryEvents(query, [{ t: '2027-01-03T10:00:00Z', s: 'aaa' }]).toArray(),
  ]).then((results) => console.log(JSON.stringify(results)));`;

const PROGRAMS = {
  'imports.mjs': `import * as mql from 'mql-cli';${BODY}`,
  'requires.cjs': `const mql = require('mql-cli');${BODY}`,
};

describe('the library, bundled with esbuild', () => {
  it.each([
    ['imports.mjs', 'esm', false],
    ['imports.mjs', 'cjs', true],
    ['requires.cjs', 'cjs', false],
    // Node 20.15 gives such a bundle no way to its own modules.
    ...(process.getBuiltinModule ? [['requires.cjs', 'esm', true]] : []),
  ])('runs from %s as %s, far from its package', async (entry, format, minify) => {
    const project = scratchPath();
    mkdirSync(join(project, 'node_modules'), { recursive: true });
    symlinkSync(ROOT, join(project, 'node_modules/mql-cli'));
    writeFileSync(join(project, entry), PROGRAMS[entry]);
    const outfile = join(scratchPath(), format === 'esm' ? 'out.mjs' : 'out.cjs');
    const options = { bundle: true, platform: 'node', logLevel: 'silent', format, minify, outfile };
    const { warnings } = await build({ ...options, entryPoints: [join(project, entry)] });
    expect(warnings).toEqual([]);
    const { stdout, stderr } = spawnSync(process.execPath, [outfile], { encoding: 'utf8' });
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual([true, [{ n: LINES }], [{ day: 'Sunday Q1' }]]);
  });
});
