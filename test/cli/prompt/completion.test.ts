import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Completer } from '../../../src/cli/prompt/completion.js';
import { askOn, fileSpec, largeLog } from '../../support/ask.js';
import { asFile, ndjson, scratchFile } from '../../support/run.js';

const EXTRA = { commands: ['.where', '.view', '.output'], views: ['slow', 'failed'] };
const event = (level, status) => ({
  level,
  http: { status },
  'user name': "O'Neil x",
  end: true,
  items: [{ sku: 'pen' }],
});
const EVENTS = ndjson([event('warn', 200), event('info', 200), event('info', 503)]);

describe('completion', () => {
  const completer = new Completer(askOn([asFile(EVENTS)]));

  it.each([
    ['.w', ['.where'], '.w'],
    ['.output cs', ['csv'], 'cs'],
    ['select * from s', ['slow'], 's'],
    ['sele', ['select'], 'sele'],
    ['SELE', ['SELECT'], 'SELE'],
    ['select epoch_m', ['epoch_ms('], 'epoch_m'],
    ['select count(http.s', ['http.status'], 'http.s'],
    ['.where user', ['`user name`'], 'user'],
    ['`user n', ['`user name`'], '`user n'],
    ['level == ', ["'info'", "'warn'"], ''],
    ['level=w', ["'warn'"], 'w'],
    ["level != 'i", ["'info'"], "'i"],
    ['level == "i', ["'info'"], '"i'],
    ['level in (', ["'info'", "'warn'"], ''],
    ["level NOT IN ('info', ", ["'warn'"], ''],
    ['severity() == w', ["'warn'"], 'w'],
    ['http.status == 5', ['503'], '5'],
    ['`end` = ', ['true'], ''],
    ['items[*].sku == ', ["'pen'"], ''],
    ["`user name` == 'O''Neil ", ["'O''Neil x'"], "'O''Neil "],
    ["msg like 'lev", [], "'lev"],
    ['nothing == ', [], ''],
    ['select == ', [], ''],
  ])('completes %s', async (line, matches, replaced) => {
    expect(await completer.complete(line, EXTRA)).toEqual([matches, replaced]);
  });

  it('offers hostile values as harmless literals that match them, and leaves out huge ones', async () => {
    const values = ['\x1b]0;x\x07', 'a\u202eb', "' or 1=1 --", 'a\\n\n', '\x9b2J', 'tag\u{e0041}', 'back\\', '😀', ''];
    const ask = askOn([
      asFile(ndjson([...values, 'x'.repeat(5000)].map((v) => ({ v, '\x1b[2Jkey': 1, 'k\u202e': 1 })))),
    ]);
    const [matches] = await new Completer(ask).complete('v == ', EXTRA);
    expect(matches.join('')).toMatch(/^[ -~😀]+$/u);
    const found = await Promise.all(
      matches.map(async (literal) => (await ask.query(`select v where v == ${literal}`)).rows),
    );
    expect(found).toEqual(values.map((v) => [{ v }]));
    expect(await new Completer(ask).complete('select ', EXTRA)).toEqual([['v'], '']);
  });

  it('finds what only the end of a large log has, and the values of compressed files and tables', async () => {
    const table = fileSpec(scratchFile(gzipSync('city,n\nOslo,1\n'), 'a.csv.gz'));
    const large = new Completer(askOn([fileSpec(largeLog()), table]));
    expect(await large.complete('late == ', EXTRA)).toEqual([["'yes'"], '']);
    expect(await large.complete('city == ', EXTRA)).toEqual([["'Oslo'"], '']);
  });
});
